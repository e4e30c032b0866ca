//! Starting the class library, in the order that its own initialisers expect.

mod library;
mod state;

use std::sync::LazyLock;

use grimsey_runtime::{Handle, KnownMethod, Loader, Result, Thread, errors, vm};

use crate::lang::natives::{management, signal};
use crate::lang::threads;

static NEW_SYSTEM_GROUP: KnownMethod = KnownMethod::new("java/lang/ThreadGroup", "<init>", "()V");
static NEW_GROUP: KnownMethod =
    KnownMethod::new("java/lang/ThreadGroup", "<init>", "(Ljava/lang/Void;Ljava/lang/ThreadGroup;Ljava/lang/String;)V");
static PHASE_1: KnownMethod = KnownMethod::new("java/lang/System", "initPhase1", "()V");
static PHASE_2: KnownMethod = KnownMethod::new("java/lang/System", "initPhase2", "(ZZ)I");
static PHASE_3: KnownMethod = KnownMethod::new("java/lang/System", "initPhase3", "()V");

/// Returns false if the module system has failed to start, and has said why.
pub fn run(t: &mut Thread) -> Result<bool> {
    LazyLock::force(&management::STARTED);
    signal::replace_default_actions();
    state::open();
    vm().classes.bootstrap(t)?;
    initialize(t, &["java/lang/String", "java/lang/System", "java/lang/Class", "java/lang/ThreadGroup"])?;
    let system = NEW_SYSTEM_GROUP.construct(t, &[])?;
    let name = t.new_string("main")?;
    let main = NEW_GROUP.construct(t, &[Handle::NULL.into(), system.into(), name.into()])?;
    threads::start_main(t, system, main)?;
    initialize(t, &["java/lang/Module"])?;
    set_unsafe_constants(t)?;
    initialize(t, &["java/lang/reflect/Method", "java/lang/ref/Finalizer"])?;
    PHASE_1.call(t, &[])?;
    // These are thrown by instructions that may run with little stack left.
    initialize(
        t,
        &[
            errors::NULL_POINTER,
            errors::CLASS_CAST,
            errors::ARRAY_STORE,
            errors::ARITHMETIC,
            errors::ILLEGAL_MONITOR_STATE,
        ],
    )?;
    t.prepare_resource_errors()?;
    grimsey_runtime::vm().classes.finish_core();
    if PHASE_2.call(t, &[true.into(), false.into()])?.int() != 0 {
        return Ok(false);
    }
    state::close(t)?;
    PHASE_3.call(t, &[]).map(|_| true)
}

fn initialize(t: &mut Thread, classes: &[&str]) -> Result<()> {
    classes.iter().try_for_each(|name| Loader::boot().resolve(t, name.as_bytes())?.initialize(t))
}

/// The class's initialiser sets placeholders, which the VM is to overwrite.
fn set_unsafe_constants(t: &mut Thread) -> Result<()> {
    let class = Loader::boot().resolve(t, b"jdk/internal/misc/UnsafeConstants")?;
    class.initialize(t)?;
    for field in class.fields() {
        let value = match field.name {
            b"ADDRESS_SIZE0" => size_of::<usize>() as u64,
            b"PAGE_SIZE" => 4096,
            b"UNALIGNED_ACCESS" => 1,
            _ => 0,
        };
        field.store(class.object(t), value);
    }
    Ok(())
}
