//! Arguments, properties and paths are bytes, which `java` reads in the locale's encoding.

use std::ffi::{CStr, OsStr};
use std::os::unix::ffi::OsStrExt;

use grimsey_bytecode::descriptor::Kind;
use grimsey_runtime::known::STRING;
use grimsey_runtime::{Handle, KnownMethod, Result, Thread};

use super::state::jdk;

static IS_SUPPORTED: KnownMethod = KnownMethod::new("java/nio/charset/Charset", "isSupported", "(Ljava/lang/String;)Z");
static DECODE: KnownMethod = KnownMethod::new("java/lang/String", "<init>", "([BLjava/lang/String;)V");

/// Call only once the JDK has set the locale, which it does before it asks for the VM's properties.
pub fn string(t: &mut Thread, text: &OsStr) -> Result<Handle> {
    // Android has UTF-8 in every locale, and a host passes Rust's strings.

    if text.is_ascii() || jdk().config.application.is_android() || jdk().config.is_hosted {
        return t.new_string(&text.to_string_lossy());
    }
    // SAFETY: the result ends in a zero, and is copied at once.
    let encoding = unsafe { CStr::from_ptr(libc::nl_langinfo(libc::CODESET)) }.to_string_lossy().into_owned();
    let encoding = t.new_string(&encoding)?;
    if IS_SUPPORTED.call(t, &[encoding.into()])?.int() == 0 {
        return t.new_string(&text.to_string_lossy());
    }
    let bytes = t.new_primitive_array(Kind::Byte, text.as_bytes())?;
    DECODE.construct(t, &[bytes.into(), encoding.into()])
}

pub fn strings(t: &mut Thread, texts: &[impl AsRef<OsStr>]) -> Result<Handle> {
    let class = STRING.get(t)?;
    t.new_array_from(class, texts, |t, text| string(t, text.as_ref()))
}
