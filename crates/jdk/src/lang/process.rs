//! A process that the `bin/java` of a `grimsey jdk-home` has started runs `grimsey --as-java HOME/bin/java ARGS`. To
//! `ProcessHandle` it shows as `HOME/bin/java ARGS`, since programs start further VMs from what they read there.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use grimsey_runtime::{Handle, Implementation, KnownField, Result, Thread};

use crate::natives::around;
use crate::platform_text;

pub const AS_JAVA: &str = "--as-java";
const INFO: &str = "java/lang/ProcessHandleImpl$Info";

static COMMAND: KnownField<Handle> = KnownField::new(INFO, "command");
static COMMAND_LINE: KnownField<Handle> = KnownField::new(INFO, "commandLine");
static ARGUMENTS: KnownField<Handle> = KnownField::new(INFO, "arguments");

/// What takes the place of `ProcessHandleImpl.Info.info`.
pub(crate) fn describer() -> Implementation {
    around(|t, original, arguments| {
        let info = t.call(original, arguments)?;
        if !COMMAND.get(t, info.handle()).is_null() {
            describe(t, info.handle(), arguments[0].long())?;
        }
        Ok(info)
    })
}

fn describe(t: &mut Thread, info: Handle, pid: i64) -> Result<()> {
    let line = t.stopped(|| std::fs::read(format!("/proc/{pid}/cmdline")).unwrap_or_default());
    let words = line.strip_suffix(b"\0").unwrap_or_default().split(|&byte| byte == 0).map(OsStr::from_bytes);
    let words: Vec<&OsStr> = words.collect();
    let [_, marker, script, arguments @ ..] = &words[..] else { return Ok(()) };
    if *marker != AS_JAVA {
        return Ok(());
    }
    let Ok(java) = Path::new(&format!("/proc/{pid}/cwd")).join(script).canonicalize() else { return Ok(()) };
    let line = [&[java.as_os_str()], arguments].concat().join(OsStr::new(" "));
    for (field, text) in [(&COMMAND, java.as_os_str()), (&COMMAND_LINE, &line)] {
        let text = platform_text::string(t, text)?;
        field.set(t, info, text);
    }
    let arguments = platform_text::strings(t, arguments)?;
    ARGUMENTS.set(t, info, arguments);
    Ok(())
}
