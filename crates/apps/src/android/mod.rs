//! Where code reaches for a part of Android that is not here: standing in for it, or saying what is missing.

pub mod absent;
pub mod blocked;
pub mod device;
pub mod memory_files;
pub mod stand_ins;

use grimsey_bytecode::{MemberRef, Symbol, access};
use grimsey_classpath::ClassPath;
use grimsey_jdk::bind::around;
use grimsey_runtime::known::THROWABLE_MESSAGE;
use grimsey_runtime::{Field, Handle, Implementation, Method, Result, Thread, Value, errors, text};
use grimsey_support::Set as Support;

use crate::platform::is_platform_class;

/// In the syntax that `grimsey call` takes.
fn signature(member: &MemberRef) -> String {
    let separator = if member.descriptor.starts_with(b"(") { "" } else { ":" };
    let [class, name, descriptor] = [member.class, member.name, member.descriptor].map(text::display);
    format!("L{class};->{name}{separator}{descriptor}")
}

/// How to get a class of the platform that the class path lacks; `None` for any other class.
pub fn advice_for_class(name: &[u8]) -> Option<&'static str> {
    is_platform_class(name).then(|| match grimsey_support::find(&[Support::ANDROID], name) {
        Some(_) => "grimsey supplies this class with --android",
        None => "grimsey does not supply this Android class: put your own on the class path",
    })
}

fn use_by(caller: &Method, wanted: &str) -> String {
    let caller = signature(&MemberRef { class: caller.class.name, name: caller.name, descriptor: caller.descriptor });
    format!("{caller} uses {wanted}; ")
}

const MEMBER_ADVICE: &str =
    "grimsey does not supply this member: say what it gives with --return, or put your own class on the class path";

fn lack_of_member(caller: Option<&Method>) -> String {
    caller.map(|caller| use_by(caller, "it")).unwrap_or_default() + MEMBER_ADVICE
}

/// Writes a field, final or not. `holder` is the class object for a static one, and the value fits the field.
pub fn store(t: &mut Thread, field: &'static Field, holder: Handle, value: Value) {
    field.store(holder.obj(t), value.bits());
    if field.is_static() && field.flags & access::FINAL != 0 {
        field.note_late_write(t);
    }
}

/// What to add to the message of the `error` that linking `symbol` has thrown.
pub fn explain(t: &Thread, caller: &'static Method, symbol: &Symbol, error: Handle) -> Option<String> {
    let (class, wanted) = match symbol {
        Symbol::Field { member, .. } | Symbol::Method { member, .. } => (member.class, signature(member)),
        Symbol::Instantiated(name) => (*name, format!("L{};-><init>", text::display(name))),
        Symbol::Class(name) => (&**name, text::dotted(name)),
        _ => (&b""[..], "a constant or call site".to_owned()),
    };
    let advice = match str::from_utf8(error.obj(t).class().name).ok()? {
        errors::NO_CLASS_DEF_FOUND => advice_for_class(&THROWABLE_MESSAGE.of(error.obj(t))?.string_mutf8())?.to_owned(),
        errors::NO_SUCH_METHOD | errors::NO_SUCH_FIELD if is_platform_class(class) => MEMBER_ADVICE.to_owned(),
        _ => return None,
    };
    blocked::note(caller, &wanted);
    Some(use_by(caller, &wanted) + &advice)
}

/// What takes the place of `ClassLoader.loadLibrary(Class, String)`, to say why an archive's own library is of no use.
pub fn library_loader(class_path: &'static ClassPath) -> Implementation {
    around(|t, original, arguments| {
        t.call(original, arguments).or_else(|_| {
            let error = t.catch(errors::UNSATISFIED_LINK)?;
            let file = format!("lib{}.so", arguments[1].handle().obj(t).string_lossy());
            let abis = class_path.abis_of(&file);
            if !abis.is_empty() {
                add_to_message(t, error, &why_unusable(&file, &abis))?;
            }
            Err(t.throw_object(error))
        })
    })
}

/// What takes the place of `Cipher.tokenizeTransformation`. Apps ask for ciphers by the names of Android's providers.
pub fn cipher_synonyms() -> Implementation {
    around(|t, original, arguments| {
        let written = arguments[0].handle().get(t).map(|text| text.string_lossy()).unwrap_or_default();
        match device::jdk_cipher_name(&written) {
            Some(known) => {
                let known = t.new_string(&known)?;
                t.call(original, &[known.into()])
            }
            None => t.call(original, arguments),
        }
    })
}

fn why_unusable(file: &str, abis: &[String]) -> String {
    let obstacle = if abis.iter().all(|abi| abi.starts_with("arm")) {
        "only for ARM, and grimsey runs x86-64 code"
    } else {
        "only for Android, whose C library is not here"
    };
    let remedy = "build it for x86-64 Linux, and name its folder in -Djava.library.path";
    format!("the app has {file} for {}: {obstacle}; {remedy}", abis.join(", "))
}

pub fn add_to_message(t: &mut Thread, error: Handle, note: &str) -> Result<()> {
    let message = THROWABLE_MESSAGE.of(error.obj(t)).map(|message| message.string_lossy()).unwrap_or_default();
    let message = t.new_string(&format!("{message} ({note})"))?;
    THROWABLE_MESSAGE.set(t, error, message);
    Ok(())
}
