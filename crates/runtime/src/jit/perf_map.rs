//! `/tmp/perf-PID.map`, from which Linux `perf` names generated code.

use std::fs::File;
use std::io::{self, Write};
use std::os::unix::fs::OpenOptionsExt;

use super::Code;
use crate::text;

pub(super) struct PerfMap(File);

impl PerfMap {
    pub fn create() -> io::Result<PerfMap> {
        let path = format!("/tmp/perf-{}.map", std::process::id());
        let file = File::options().write(true).create(true).truncate(true).custom_flags(libc::O_NOFOLLOW).open(&path);
        file.map(PerfMap).map_err(|error| io::Error::new(error.kind(), format!("{path}: {error}")))
    }

    pub fn record(&self, code: &Code) {
        let method = code.method;
        let name =
            format!("{}.{}{}", method.holder.java_name(), text::display(method.name), text::display(method.descriptor));
        // A name may hold a line end, which must not start an entry.
        let line = format!("{:x} {:x} {}\n", code.start, code.size, name.replace(char::is_control, "\u{fffd}"));
        // A full disk costs only names in a profile.
        let _ = (&self.0).write_all(line.as_bytes());
    }
}
