//! A process that the `bin/java` of a `grimsey jdk-home` has started runs `grimsey --as-java HOME/bin/java ARGS`. To
//! `ProcessHandle` it shows as `HOME/bin/java ARGS`, since programs start further VMs from what they read there.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

pub const AS_JAVA: &str = "--as-java";

/// `None` for any other process.
pub(super) fn command_line(pid: i64) -> Option<Vec<OsString>> {
    let line = std::fs::read(format!("/proc/{pid}/cmdline")).ok()?;
    let mut words = line.strip_suffix(b"\0")?.split(|&byte| byte == 0).map(OsStr::from_bytes).skip(1);
    if words.next()? != AS_JAVA {
        return None;
    }
    let java = Path::new(&format!("/proc/{pid}/cwd")).join(words.next()?).canonicalize().ok()?;
    Some([java.into()].into_iter().chain(words.map(Into::into)).collect())
}
