//! `/tmp/perf-PID.map`, from which Linux `perf` names generated code.

use std::fs::File;
use std::io::Write;
use std::sync::Arc;

use grimsey_runtime::code::CodeView;
use grimsey_runtime::events::Observer;

use crate::output::create_named;

pub struct PerfMap(File);

impl PerfMap {
    pub fn create() -> Result<PerfMap, String> {
        create_named(format!("/tmp/perf-{}.map", std::process::id()).as_ref()).map(PerfMap)
    }
}

impl Observer for PerfMap {
    fn code_installed(&self, code: &Arc<CodeView>) {
        let line = format!("{:x} {:x} {}\n", code.addresses.start, code.addresses.len(), code.name());
        // A full disk costs only names in a profile.
        let _ = (&self.0).write_all(line.as_bytes());
    }
}
