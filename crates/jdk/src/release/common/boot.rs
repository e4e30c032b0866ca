//! The steps of the library's start that every release has.

use grimsey_runtime::{KnownMethod, Result, Thread, errors};

use crate::release::{Archive, Step};

pub const CORE_CLASSES: Step =
    Step::Initialize(&["java/lang/String", "java/lang/System", "java/lang/Class", "java/lang/ThreadGroup"]);
pub const UNSAFE_CONSTANTS: Step = Step::SetConstants("jdk/internal/misc/UnsafeConstants", unsafe_constant);
pub const REFLECTION_CLASSES: Step = Step::Initialize(&["java/lang/reflect/Method", "java/lang/ref/Finalizer"]);
/// These are thrown by instructions that may run with little stack left.
pub const EARLY_ERRORS: Step = Step::Initialize(&[
    errors::NULL_POINTER,
    errors::CLASS_CAST,
    errors::ARRAY_STORE,
    errors::ARITHMETIC,
    errors::ILLEGAL_MONITOR_STATE,
]);

pub static PHASE_1: KnownMethod = KnownMethod::new("java/lang/System", "initPhase1", "()V");
static PHASE_2: KnownMethod = KnownMethod::new("java/lang/System", "initPhase2", "(ZZ)I");
pub static PHASE_3: KnownMethod = KnownMethod::new("java/lang/System", "initPhase3", "()V");

pub fn start_modules(t: &mut Thread) -> Result<bool> {
    let (on_stderr, with_trace) = (true, false);
    Ok(PHASE_2.call(t, &[on_stderr.into(), with_trace.into()])?.int() == 0)
}

fn unsafe_constant(field: &[u8]) -> u64 {
    match field {
        b"ADDRESS_SIZE0" => size_of::<usize>() as u64,
        b"PAGE_SIZE" => grimsey_os::page_size() as u64,
        b"UNALIGNED_ACCESS" => 1,
        _ => 0,
    }
}

pub fn archive_modules(t: &mut Thread) -> Result<()> {
    static ARCHIVE: KnownMethod = KnownMethod::new("java/lang/Module$ArchivedData", "archive", "()V");
    ARCHIVE.call(t, &[]).map(drop)
}

pub const fn archive() -> Archive {
    Archive {
        roots: &[
            ("java/util/ImmutableCollections", "archivedObjects"),
            ("java/lang/Module$ArchivedData", "archivedData"),
            ("java/lang/module/Configuration", "EMPTY_CONFIGURATION"),
            ("java/lang/ModuleLayer", "EMPTY_LAYER"),
            ("jdk/internal/loader/ArchivedClassLoaders", "archivedClassLoaders"),
            ("jdk/internal/module/ArchivedBootLayer", "archivedBootLayer"),
        ],
        prepare: archive_modules,
        collections: "java/util/ImmutableCollections",
        left_out_of_loaders: &[b"ucp", b"classLoaderValueMap"],
        graph_package: b"jdk/internal/module/",
    }
}
