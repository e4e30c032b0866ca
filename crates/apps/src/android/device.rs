//! The JDK's methods that answer otherwise on a device. With Android's classes, they answer as they do there.

use grimsey_jdk::release::common::reflection::{FIELD, IS_ACCESSIBLE};
use grimsey_jdk::release::common::system::PATTERN_FLAGS;
use std::ffi::OsString;

use grimsey_bytecode::access;
use grimsey_bytecode::descriptor::{self, Kind};
use grimsey_jdk::lang::reflect::{boxing, field_of};
use grimsey_runtime::{Arguments, Implementation, KnownMethod, Method, Result, Thread, Value, errors};

use super::memory_files;
use crate::relay::{wrap, wrap_if};
use crate::support;

const ANDROID_PROJECT: &str = "The Android Project";
/// The versions of Java stay the JDK's, since libraries choose their code by them.
const PROPERTIES: [(&str, &str); 9] = [
    ("java.vm.name", "Dalvik"),
    ("java.vm.version", "2.1.0"),
    ("java.vm.vendor", ANDROID_PROJECT),
    ("java.vm.specification.name", "Dalvik Virtual Machine Specification"),
    ("java.vm.specification.vendor", ANDROID_PROJECT),
    ("java.vendor", ANDROID_PROJECT),
    ("java.runtime.name", "Android Runtime"),
    ("java.specification.name", "Dalvik Core Library"),
    ("java.specification.vendor", ANDROID_PROJECT),
];
const PROVIDERS: [&str; 3] = ["BC", "AndroidOpenSSL", "Conscrypt"];
/// `Pattern.UNICODE_CHARACTER_CLASS` and `UNICODE_CASE`.
const UNICODE: i32 = 0x100 | 0x40;

static SET_PROPERTY: KnownMethod =
    KnownMethod::new("java/lang/System", "setProperty", "(Ljava/lang/String;Ljava/lang/String;)Ljava/lang/String;");
static CURRENT_THREAD: KnownMethod = KnownMethod::new("java/lang/Thread", "currentThread", "()Ljava/lang/Thread;");

pub fn set_properties(t: &mut Thread, given: &[(OsString, OsString)]) -> Result<()> {
    for (key, value) in PROPERTIES {
        let own = given.iter().rfind(|property| property.0 == key).map(|property| property.1.to_string_lossy());
        let (key, value) = (t.new_string(key)?, t.new_string(own.as_deref().unwrap_or(value))?);
        SET_PROPERTY.call(t, &[key.into(), value.into()])?;
    }
    Ok(())
}

/// `method` is the boot loader's.
pub fn intercept(method: &'static Method, own: Option<Implementation>) -> Option<Implementation> {
    Some(match (method.class.name, method.name) {
        (b"java/lang/Throwable", b"getOurStackTrace") => wrap(own, |t, inner, arguments| {
            let frames = t.call(inner, arguments)?;
            support::call(t, "grimsey/android/Device", "reshape", &[frames])
        }),
        (b"java/lang/Thread", b"getStackTrace") => wrap(own, |t, inner, arguments| {
            let (frames, current) = (t.call(inner, arguments)?, CURRENT_THREAD.call(t, &[])?);
            let is_own = current.handle().get(t) == arguments[0].handle().get(t);
            support::call(t, "grimsey/android/Device", if is_own { "reshapeOwn" } else { "reshape" }, &[frames])
        }),
        (b"java/util/regex/Pattern", b"compile") if !method.is_static() => wrap(own, compile_for_unicode),
        (b"java/lang/reflect/Field", [b's', b'e', b't', ..])
            if method.descriptor.starts_with(b"(Ljava/lang/Object;") =>
        {
            wrap_if(own, is_opened_constant, set_constant)
        }
        (b"javax/crypto/Cipher", b"init")
            if method.descriptor.ends_with(b"ParameterSpec;Ljava/security/SecureRandom;)V") =>
        {
            wrap(own, |t, inner, arguments| {
                let mut arguments = arguments.to_vec();
                arguments[3] = support::call(t, "grimsey/android/Ciphers", "adapt", &[arguments[0], arguments[3]])?;
                t.call(inner, &arguments)
            })
        }
        (class, b"getInstance")
            if (class.starts_with(b"javax/crypto/") || class.starts_with(b"java/security/"))
                && method.descriptor.starts_with(b"(Ljava/lang/String;Ljava/lang/String;)") =>
        {
            let plain = [b"(Ljava/lang/String;)", descriptor::result(method.descriptor)].concat();
            let Some(plain) = method.class.declared_method(method.name, &plain) else { return own };
            wrap_if(own, names_androids_provider, move |t, _, arguments| t.call(plain, &arguments[..1]))
        }
        _ => return memory_files::intercept(method, own),
    })
}

/// ICU's character classes and case folding are always Unicode's. `flags` goes on saying what was asked for.
fn compile_for_unicode(t: &mut Thread, inner: &'static Method, arguments: &[Value]) -> Result<Value> {
    let pattern = arguments[0].handle();
    let asked = PATTERN_FLAGS.get(t, pattern);
    PATTERN_FLAGS.set(t, pattern, asked | UNICODE);
    let outcome = t.call(inner, arguments);
    PATTERN_FLAGS.set(t, pattern, PATTERN_FLAGS.get(t, pattern) & !UNICODE | asked & UNICODE);
    outcome
}

fn names_androids_provider(t: &Thread, arguments: Arguments) -> bool {
    arguments.object(t, 1).is_some_and(|provider| PROVIDERS.contains(&&*provider.string_lossy()))
}

/// Whether a `Field` is a static final one of DEX code, and has been made accessible.
fn is_opened_constant(t: &Thread, arguments: Arguments) -> bool {
    let constant = u32::from(access::STATIC | access::FINAL);
    arguments.object(t, 0).is_some_and(|field| {
        FIELD.modifiers.of(field) & constant == constant
            && IS_ACCESSIBLE.of(field) != 0
            && FIELD.owner.of(field).is_some_and(|class| class.as_class().is_dex())
    })
}

fn set_constant(t: &mut Thread, setter: &'static Method, arguments: &[Value]) -> Result<Value> {
    let field = field_of(t, arguments[0].handle())?;
    let boxed = boxing::boxed(t, setter.argument_kinds().last(), arguments[2])?;
    field.class.initialize(t)?;
    let value = if field.kind == Kind::Reference {
        let wanted = field.class.loader.resolve_type(t, field.descriptor)?;
        if let Some(given) = boxed.get(t).map(|it| it.class()).filter(|given| !given.is_subtype_of(wanted)) {
            let message = format!("the field has type {}, got {}", wanted.java_name(), given.java_name());
            return Err(t.throw(errors::ILLEGAL_ARGUMENT, message));
        }
        boxed.into()
    } else {
        boxing::unbox_as(t, boxed, field.kind)?
    };
    super::store(t, field, field.class.handle(), value);
    Ok(().into())
}

/// OpenJDK's name for a transformation that Android's providers know by another.
pub fn jdk_cipher_name(written: &str) -> Option<String> {
    let upper = written.to_ascii_uppercase();
    Some(match upper.split('/').map(str::trim).collect::<Vec<_>>()[..] {
        ["RSA"] => "RSA/ECB/NoPadding".to_owned(),
        ["RSA", "NONE", padding] => format!("RSA/ECB/{padding}"),
        ["ARC4"] | ["ARC4" | "RC4", "NONE" | "ECB", "NOPADDING"] => "RC4".to_owned(),
        ["CHACHA20", "POLY1305", "NOPADDING"] => "ChaCha20-Poly1305".to_owned(),
        [cipher, mode, "PKCS7PADDING"] => format!("{cipher}/{mode}/PKCS5Padding"),
        _ => return None,
    })
}
