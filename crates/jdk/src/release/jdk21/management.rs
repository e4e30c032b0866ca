//! Dumps of all threads, virtual ones too.

use grimsey_runtime::KnownMethod;

const DUMPER: &str = "jdk/internal/vm/ThreadDumper";

pub static DUMP_THREADS: KnownMethod = KnownMethod::new(DUMPER, "dumpThreads", "(Ljava/lang/String;Z)[B");
pub static DUMP_THREADS_TO_JSON: KnownMethod = KnownMethod::new(DUMPER, "dumpThreadsToJson", "(Ljava/lang/String;Z)[B");
