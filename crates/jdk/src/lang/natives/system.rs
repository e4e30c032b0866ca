//! `System`, `Runtime`, and the JDK's small questions about the VM.

use std::time::{SystemTime, UNIX_EPOCH};

use grimsey_runtime::gc::{self, Collection};
use grimsey_runtime::jdk17::STRING;
use grimsey_runtime::vm;
use grimsey_runtime::{Handle, Implementation, KnownMethod, Result, Thread};

use super::{array_copy, nothing, unsupported};
use crate::library::jdk;
use crate::{boot_state, container, launch, platform_text, properties};

const NANOS_PER_SECOND: i64 = 1_000_000_000;

static ALLOCATE_BUFFER: KnownMethod = KnownMethod::new("java/nio/ByteBuffer", "allocate", "(I)Ljava/nio/ByteBuffer;");
static NEW_DIRECT_BUFFER: KnownMethod = KnownMethod::new("java/nio/DirectByteBuffer", "<init>", "(JI)V");

pub fn implement(class: &str, name: &str) -> Option<Implementation> {
    Some(match (class, name) {
        ("java/lang/System", "arraycopy") => {
            native!(|t, source: Handle, from: i32, target: Handle, to: i32, count: i32| array_copy::copy(
                t, source, from, target, to, count
            )?)
        }
        ("java/lang/System", "currentTimeMillis") => native!(|_| wall_millis()),
        ("java/lang/System", "nanoTime") | ("jdk/internal/perf/Perf", "highResCounter") => {
            native!(|_| monotonic_nanos())
        }
        ("java/lang/System", "identityHashCode") => {
            native!(|t, object: Handle| object.get(t).map_or(0, |object| t.identity_hash(object)))
        }

        ("java/lang/Runtime", "availableProcessors") => {
            native!(|_| container::processors())
        }
        ("java/lang/Runtime", "freeMemory") => native!(|t| {
            let usage = gc::usage(t);
            (usage.capacity - usage.used) as i64
        }),
        ("java/lang/Runtime", "totalMemory") => native!(|t| gc::usage(t).capacity as i64),
        ("java/lang/Runtime", "maxMemory") => native!(|t| gc::usage(t).max as i64),
        ("java/lang/Runtime", "gc") if !jdk().launch.behavior.allows_explicit_gc => nothing(),
        ("java/lang/Runtime", "gc") => native!(|t| {
            gc::collect(t, Collection::Major);
            vm().collector.pending_references.wait_for_handler(t)
        }),
        ("java/lang/Shutdown", "beforeHalt") | ("jdk/internal/misc/VM", "initialize") => nothing(),
        ("java/lang/Shutdown", "halt0") => native!(|t, status: i32| t.stopped::<()>(|| launch::exit(status))),

        ("jdk/internal/util/SystemProps$Raw", "vmProperties") => {
            native!(|t| platform_text::strings(
                t,
                &properties::of(&jdk().launch).into_iter().flat_map(<[_; 2]>::from).collect::<Vec<_>>()
            )?)
        }
        ("jdk/internal/misc/VM", "getRuntimeArguments") => {
            native!(|t| platform_text::strings(t, &jdk().launch.vm_arguments)?)
        }
        ("jdk/internal/misc/VM", "getNanoTimeAdjustment") => native!(|_, base: i64| {
            let now = wall_clock();
            let seconds = (now.as_secs() as i64).checked_sub(base).filter(|seconds| seconds.unsigned_abs() < 1 << 32);
            seconds.map_or(-1, |seconds| seconds * NANOS_PER_SECOND + i64::from(now.subsec_nanos()))
        }),
        ("jdk/internal/misc/VM", "latestUserDefinedLoader0") => native!(|t| {
            let classes = t.activations().map(|frame| frame.method.class);
            let mut callers =
                classes.filter(|class| !class.extends_boot_class("jdk/internal/reflect/MagicAccessorImpl"));
            callers.find(|class| !class.loader.is_privileged()).map_or(Handle::NULL, |class| class.loader.handle())
        }),
        ("jdk/internal/jimage/NativeImageBuffer", "getNativeMap") => native!(|t, path: Handle| image_buffer(t, path)?),
        ("java/util/concurrent/atomic/AtomicLong", "VMSupportsCS8") => native!(|_| true),

        // There is no class data archive of HotSpot's, though the module system's objects may be restored.
        ("jdk/internal/misc/CDS", "isDumpingClassList0" | "isDumpingArchive0" | "isSharingEnabled0") => {
            native!(|_| false)
        }
        ("jdk/internal/misc/CDS", "getRandomSeedForDumping") => native!(|_| 0i64),
        ("jdk/internal/misc/CDS", "initializeFromArchive") => native!(|t, class: Handle| {
            let class = class.as_class(t)?;
            boot_state::initialize_class(t, class)?
        }),
        ("jdk/internal/misc/CDS", "defineArchivedModules") => native!(|t| boot_state::define_modules(t)?),

        // Nothing outside the process can read the counters, so plain buffers serve.
        ("jdk/internal/perf/Perf", "createLong") => native!(|t| ALLOCATE_BUFFER.call(t, &[8.into()])?),
        ("jdk/internal/perf/Perf", "highResFrequency") => native!(|_| NANOS_PER_SECOND),
        ("jdk/internal/perf/Perf" | "jdk/internal/misc/CDS" | "jdk/internal/misc/ScopedMemoryAccess", _) => {
            unsupported()
        }
        _ => return None,
    })
}

/// The VM's own mapping, if `path` is the JDK's image, and otherwise null. The JDK only reads it.
fn image_buffer(t: &mut Thread, path: Handle) -> Result<Handle> {
    let (path, bytes) = (path.non_null(t)?.obj(t).string_lossy(), jdk().image.bytes());
    match i32::try_from(bytes.len()) {
        Ok(length) if jdk().launch.jdk.home().join("lib/modules") == std::path::Path::new(&path) => {
            NEW_DIRECT_BUFFER.construct(t, &[(bytes.as_ptr() as i64).into(), length.into()])
        }
        _ => Ok(Handle::NULL),
    }
}

pub extern "C" fn wall_millis() -> i64 {
    wall_clock().as_millis() as i64
}

pub fn wall_clock() -> std::time::Duration {
    SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default()
}

pub extern "C" fn monotonic_nanos() -> i64 {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: `time` is a place for the result.
    unsafe { libc::clock_gettime(libc::CLOCK_MONOTONIC, &mut time) };
    time.tv_sec * NANOS_PER_SECOND + time.tv_nsec
}

pub fn strings(t: &mut Thread, texts: &[String]) -> Result<Handle> {
    let class = STRING.get(t)?;
    t.new_array_from(class, texts, |t, text| t.new_string(text))
}
