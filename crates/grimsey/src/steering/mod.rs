//! Seeing and steering a program's calls: `--trace-calls`, `--return` and `--save-dex`.

mod describe;
mod returns;
mod trace;

use std::ffi::OsString;
use std::io::Write;
use std::path::PathBuf;

use grimsey_apps::Given;
use grimsey_bytecode::MemberRef;
use grimsey_probe::Pattern;
use grimsey_runtime::events::Observer;
use grimsey_runtime::{Class, Implementation, Method, Obj};

use returns::Return;

pub const VALUED: [&str; 3] = ["--trace-calls", "--return", "--save-dex"];

#[derive(Default)]
pub struct Steering {
    traced: Pattern,
    returns: Vec<Return>,
    dex_folder: Option<PathBuf>,
}

impl Steering {
    /// Takes one of [`VALUED`].
    pub fn set(&mut self, option: &str, value: OsString) -> Result<(), String> {
        let text = value.to_string_lossy();
        match option {
            _ if text.trim().is_empty() => return Err(format!("{option} needs a value")),
            "--trace-calls" => self.traced.add(&text),
            "--return" => self.returns.push(Return::parse(&text).map_err(|cause| format!("--return {text}: {cause}"))?),
            _ => self.dex_folder = Some(value.into()),
        }
        Ok(())
    }

    /// Compiled code has some of the JDK's methods built in, and no event for a caught exception.
    pub fn needs_interpreter(&self) -> bool {
        !self.traced.is_empty() || self.returns.iter().any(Return::may_be_built_in)
    }

    pub fn is_needed(&self) -> bool {
        !self.traced.is_empty() || !self.returns.is_empty() || self.dex_folder.is_some()
    }

    pub fn start(self) -> Result<Option<&'static Steering>, String> {
        if let Some(folder) = &self.dex_folder {
            std::fs::create_dir_all(folder).map_err(|error| format!("--save-dex {}: {error}", folder.display()))?;
        }
        Ok(self.is_needed().then(|| &*Box::leak(Box::new(self))))
    }

    /// The last that fits wins.
    fn return_for(&'static self, class: &'static Class, member: &MemberRef) -> Option<&'static Return> {
        self.returns.iter().rfind(|given| given.covers(class, member))
    }
}

impl grimsey_apps::Steering for Steering {
    fn intercept(&'static self, method: &'static Method, mut own: Option<Implementation>) -> Option<Implementation> {
        if method.class.name.starts_with(b"grimsey/") && method.is_native() {
            return own;
        }
        let member = MemberRef { class: method.class.name, name: method.name, descriptor: method.descriptor };
        if let Some(given) = self.return_for(method.class, &member) {
            own = Some(given.in_place_of(method, own));
        }
        // A library binds its function to the method itself, which a wrapper would hide.
        let can_wrap = own.is_some() || !method.is_native() && !method.is_abstract();
        if can_wrap && !method.is_signature_polymorphic() && self.traced.matches(method) {
            own = Some(trace::traced(method, own));
        }
        own
    }

    fn given(&'static self, named: &'static Class, member: &MemberRef) -> Option<Given> {
        let given = self.return_for(named, member)?;
        Some(Box::new(|t, loader, wanted| given.value(t, loader, wanted)))
    }

    /// The name comes from the content, so the code has no say in it, and a file that is loaded twice is saved once.
    fn dex_opened(&self, bytes: &[u8]) {
        let Some(folder) = &self.dex_folder else { return };
        let file = folder.join(format!("{:016x}.dex", xxhash_rust::xxh3::xxh3_64(bytes)));
        let save = || {
            let mut draft = tempfile::NamedTempFile::new_in(folder)?;
            draft.write_all(bytes)?;
            draft.persist(&file).map_err(|failure| failure.error)
        };
        match save() {
            Ok(_) => eprintln!("grimsey: saved {} ({} bytes)", file.display(), bytes.len()),
            Err(error) => eprintln!("grimsey: warning: --save-dex: {}: {error}", file.display()),
        }
    }
}

impl Observer for Steering {
    fn exception_caught(&self, method: &'static Method, pc: u32, exception: Obj) {
        if self.traced.matches(method) {
            trace::caught(method, pc, exception);
        }
    }

    /// A mistyped name must not look like a method that does not matter.
    fn exiting(&self) {
        for pattern in self.traced.unused() {
            eprintln!("grimsey: warning: --trace-calls {pattern}: no such method was called");
        }
        for given in self.returns.iter().filter(|given| !given.was_used()) {
            eprintln!("grimsey: warning: --return {}: no such member was used", given.written);
        }
    }
}
