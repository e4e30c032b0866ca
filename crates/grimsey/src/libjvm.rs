//! Starting the VM for a program that has loaded the `libjvm.so` of a `grimsey jdk-home`.

use std::ffi::{OsStr, OsString, c_void};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::sync::Mutex;

use grimsey_jdk::bind::Jdk;
use grimsey_jni::{Status, Text};

use crate::launch::host_hooks::{ABORT_HOOK, EXIT_HOOK};
use crate::launch::raise_file_limit;
use crate::run::{self, Origin, options};

/// JNI's `JavaVMInitArgs`.
#[repr(C)]
pub struct InitArguments {
    version: i32,
    count: i32,
    options: *const VmOption,
    ignores_unrecognized: u8,
}

#[repr(C)]
struct VmOption {
    text: Text,
    hook: *const c_void,
}

impl InitArguments {
    /// Those of JNI 1.1 have another layout.
    pub fn has_known_version(&self) -> bool {
        grimsey_jni::VERSIONS[1..].contains(&self.version)
    }

    fn options(&self) -> &[VmOption] {
        // SAFETY: only C makes these, with so many options.
        unsafe { grimsey_jni::c_slice(self.options, self.count) }
    }

    /// The options that are no hooks.
    fn words(&self) -> Vec<OsString> {
        let texts = self.options().iter().filter_map(|option| option.text.get());
        let words = texts.filter(|&text| !matches!(text, b"exit" | b"abort" | b"vfprintf"));
        let ignore = (self.ignores_unrecognized != 0).then_some(&b"-XX:+IgnoreUnrecognizedVMOptions"[..]);
        ignore.into_iter().chain(words).map(|word| OsStr::from_bytes(word).into()).collect()
    }

    fn hook(&self, name: &str) -> Option<*const c_void> {
        let option = self.options().iter().rfind(|option| option.text.get() == Some(name.as_bytes()))?;
        Some(option.hook).filter(|hook| !hook.is_null())
    }

    fn set_hooks(&self) {
        if let Some(hook) = self.hook("exit") {
            // SAFETY: JNI gives the hook this type.
            let _ = EXIT_HOOK.set(unsafe { std::mem::transmute::<*const c_void, extern "C" fn(i32)>(hook) });
        }
        if let Some(hook) = self.hook("abort") {
            // SAFETY: as above.
            let _ = ABORT_HOOK.set(unsafe { std::mem::transmute::<*const c_void, extern "C" fn()>(hook) });
        }
    }
}

/// Makes the calling thread the VM's main thread. After a mistake in the options, the host may try again.
pub fn create(arguments: &InitArguments) -> Result<(), Status> {
    static CREATING: Mutex<()> = Mutex::new(());
    let Ok(_alone) = CREATING.try_lock() else { return Err(Status::VM_EXISTS) };
    if Jdk::get().is_some() {
        return Err(if grimsey_jni::has_vm() { Status::VM_EXISTS } else { Status::ERROR });
    }
    if !arguments.has_known_version() {
        return Err(Status::WRONG_VERSION);
    }
    let refuse = |cause: String, status| {
        eprintln!("grimsey: {cause}");
        status
    };
    let request = options::of_host(arguments.words(), &origin()).map_err(|it| refuse(it, Status::INVALID))?;
    request.print_flags();
    let mut setup = run::prepare(request, run::compilers()).map_err(|it| refuse(it.to_string(), Status::ERROR))?.setup;
    setup.command = None;
    arguments.set_hooks();
    run::abort_on_panic();
    raise_file_limit(&setup);
    let mut t = setup.start().map_err(|cause| {
        grimsey_jni::forget_vm();
        refuse(cause, Status::ERROR)
    })?;
    grimsey_runtime::gc::start_stress(&mut t);
    grimsey_jni::give_to_host(t);
    Ok(())
}

/// The host has named `HOME/lib/server/libjvm.so`, unless it has followed that link itself.
fn origin() -> Origin {
    let file = grimsey_os::own_file();
    let folder = file.parent().filter(|_| file.ends_with("libjvm.so")).and_then(|folder| folder.canonicalize().ok());
    Origin::in_home(folder.and_then(|folder| folder.ancestors().nth(2).map(Path::to_owned)))
}
