//! `System`, `Runtime`, and the JDK's small questions about the VM.

use grimsey_runtime::gc::{self, Collection};
use grimsey_runtime::known::STRING;
use grimsey_runtime::{Handle, Implementation, KnownMethod, Result, Thread, vm};

use super::array_copy;
use crate::bind::clock::{NANOS_PER_SECOND, monotonic_nanos, wall_clock, wall_millis};
use crate::bind::{container, jdk, nothing, platform_text, unsupported};
use crate::lang::properties;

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
        ("java/lang/Runtime", "gc") if !jdk().config.behavior.allows_explicit_gc => nothing(),
        ("java/lang/Runtime", "gc") => native!(|t| {
            gc::collect(t, Collection::Major);
            vm().collector.pending_references.wait_for_handler(t)
        }),
        ("java/lang/Shutdown", "beforeHalt") | ("jdk/internal/misc/VM", "initialize") => nothing(),
        ("java/lang/Shutdown", "halt0") => native!(|t, status: i32| t.stopped::<()>(|| jdk().config.host.exit(status))),

        ("jdk/internal/util/SystemProps$Raw", "vmProperties") => {
            native!(|t| platform_text::strings(
                t,
                &properties::of(&jdk().config).into_iter().flat_map(<[_; 2]>::from).collect::<Vec<_>>()
            )?)
        }
        ("jdk/internal/misc/VM", "getRuntimeArguments") => {
            native!(|t| platform_text::strings(t, &jdk().config.vm_arguments)?)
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
    let (path, bytes) = (path.non_null(t)?.obj(t).string_lossy(), jdk().config.image.bytes());
    match i32::try_from(bytes.len()) {
        Ok(length) if jdk().config.installation.home().join("lib/modules") == std::path::Path::new(&path) => {
            NEW_DIRECT_BUFFER.construct(t, &[(bytes.as_ptr() as i64).into(), length.into()])
        }
        _ => Ok(Handle::NULL),
    }
}

pub fn strings(t: &mut Thread, texts: &[String]) -> Result<Handle> {
    let class = STRING.get(t)?;
    t.new_array_from(class, texts, |t, text| t.new_string(text))
}
