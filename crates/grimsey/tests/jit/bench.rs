//! A VM inside the test, in which no collection happens unless the test asks for one.

use std::path::PathBuf;
use std::process::Command;

use grimsey::launch::Setup;
use grimsey_apps::Sources;
use grimsey_baseline::Baseline;
use grimsey_bytecode::classfile;
use grimsey_classpath::ClassPath;
use grimsey_optimizer::Optimizer;
use grimsey_runtime::compiler::Compilers;
use grimsey_runtime::gc::{self, Collection};
use grimsey_runtime::{Class, Definition, Handle, KnownMethod, Loader, Method, Options, Thread, Tier};

use crate::support::{self, cache, tools, vm};

const CHILD: &str = "GRIMSEY_TEST_TIER";

static SYSTEM_LOADER: KnownMethod =
    KnownMethod::new("java/lang/ClassLoader", "getSystemClassLoader", "()Ljava/lang/ClassLoader;");
static NEW_LOADER: KnownMethod = KnownMethod::new("java/security/SecureClassLoader", "<init>", "()V");

fn classes() -> PathBuf {
    let sources = support::in_repository("tests/jit");
    cache::built("jit", &[&sources], "javac", |folder| {
        tools::javac(&[], &support::files_of_type(&sources, "java"), folder)
    })
}

/// A process has only one VM, so the calling test runs again in a new process for each tier.
pub fn in_vm(tiers: &[Tier], scenario: impl FnOnce(&mut Thread)) {
    for (tier, outcome) in outcomes_in_vm(tiers, scenario) {
        assert!(outcome.exit_code() == Some(0) && outcome.stdout.contains("1 passed"), "{tier:?}: {outcome}");
    }
}

/// For a scenario that may end its process. Empty in that process itself.
pub fn outcomes_in_vm(tiers: &[Tier], scenario: impl FnOnce(&mut Thread)) -> Vec<(Tier, vm::Outcome)> {
    let Ok(wanted) = std::env::var(CHILD) else {
        let test = std::thread::current().name().unwrap().to_owned();
        let run = |&tier: &Tier| {
            let mut child = vm::poisoning(Command::new(std::env::current_exe().unwrap()));
            (tier, vm::run(child.args(["--exact", &test, "--nocapture"]).env(CHILD, format!("{tier:?}"))))
        };
        return tiers.iter().map(run).collect();
    };
    // The other threads of a scenario would wait for one that has failed.
    std::panic::set_hook(Box::new(|panic| {
        eprintln!("{panic}");
        std::process::exit(1)
    }));
    let options = Options {
        initial_heap: 256 << 20,
        max_heap: 512 << 20,
        gc_tuning: Default::default(),
        idle_time: None,
        soft_life_per_mib: std::time::Duration::from_secs(1),
        stack_size: 1 << 20,
        max_trace_depth: 1024,
        shows_carrier_frames: false,
        tier: *tiers.iter().find(|tier| format!("{tier:?}") == wanted).unwrap(),
        eager: true,
        // Stress is never started, but asking for it moves every object and poisons what it leaves.
        gc_stress: Some(1),
        deopt_stress: None,
        print_ir: None,
        code_cache_size: 64 << 20,
        verify_heap: true,
        self_verify: false,
        verbose_class: false,
        verbose_gc: false,
        finalizes: true,
        is_portable: false,
    };
    let jdk = tools::JDK.clone();
    let setup = Setup {
        image: Box::leak(Box::new(grimsey_classpath::Image::open(&jdk).unwrap())),
        installation: jdk,
        sources: Sources {
            class_path: ClassPath::open(classes().as_os_str()),
            support: Vec::new(),
            mapping: None,
            steering: None,
        },
        options,
        behavior: Default::default(),
        properties: Vec::new(),
        assertions: Default::default(),
        manifest_grants: Vec::new(),
        command: Default::default(),
        vm_arguments: Vec::new(),
        is_hosted: false,
        compilers: Compilers { baseline: Box::new(Baseline), optimizer: Box::new(Optimizer::default()) },
        agents: Default::default(),
        observers: Vec::new(),
        advisors: Vec::new(),
        class_store: None,
        boot_store: None,
        at_exit: Box::new(|| ()),
    };
    scenario(&mut setup.start().unwrap());
    Vec::new()
}

pub fn app_loader(t: &mut Thread) -> &'static Loader {
    let loader = SYSTEM_LOADER.call(t, &[]).unwrap();
    Loader::of(t, loader.handle())
}

/// A loader that lives as long as the current handle scope, or its classes' instances.
pub fn new_loader(t: &mut Thread) -> &'static Loader {
    let loader = NEW_LOADER.construct(t, &[]).unwrap();
    Loader::of(t, loader)
}

/// A copy of the class, in a loader that the current handle scope keeps alive.
pub fn doomed(t: &mut Thread, name: &str) -> &'static Class {
    let loader = new_loader(t);
    copy_of(t, name, loader)
}

pub fn class(t: &mut Thread, name: &str) -> &'static Class {
    let class = app_loader(t).resolve(t, name.as_bytes()).unwrap();
    class.initialize(t).unwrap();
    class
}

/// A new class from the same file, with call sites of its own.
pub fn copy_of(t: &mut Thread, name: &str, loader: &'static Loader) -> &'static Class {
    static FOLDER: std::sync::LazyLock<PathBuf> = std::sync::LazyLock::new(classes);
    let def = classfile::parse(std::fs::read(FOLDER.join(format!("{name}.class"))).unwrap().leak()).unwrap();
    let class = Class::define(t, def, Definition { hidden: true, ..Definition::new(loader, name) }).unwrap();
    class.initialize(t).unwrap();
    class
}

/// An instance of the shape whose `id()` is `id`.
pub fn shape(t: &mut Thread, id: i32) -> Handle {
    let class = class(t, &format!("Shape{id}"));
    t.new_object(class).unwrap()
}

pub fn method(class: &'static Class, name: &str) -> &'static Method {
    class.methods().iter().find(|method| method.name == name.as_bytes()).unwrap()
}

/// The names of the classes in the method's one inline cache, and whether it is megamorphic.
pub fn receivers(t: &Thread, method: &Method) -> (Vec<String>, bool) {
    let [cache] = method.inline_caches() else { panic!("{} has not exactly one cache", method.describe()) };
    let seen = cache.receivers(t);
    (seen.classes.iter().map(|class| String::from_utf8_lossy(class.name).into_owned()).collect(), seen.is_megamorphic)
}

/// Makes everything old, and every card clean.
pub fn age_everything(t: &mut Thread) {
    gc::collect(t, Collection::Major);
}

/// Collects, and checks that the class has moved.
#[track_caller]
pub fn move_class(t: &mut Thread, class: &'static Class, kind: Collection) {
    let before = class.object(t).address();
    gc::collect(t, kind);
    assert_ne!(class.object(t).address(), before);
}
