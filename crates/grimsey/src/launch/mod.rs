//! Running a program's `main`, as the `java` launcher does.

use std::cell::Cell;
use std::convert::Infallible;
use std::ffi::OsString;
use std::path::PathBuf;

use grimsey_classpath::{ClassPath, Image, Jdk};
use grimsey_runtime::jdk17::THROWABLE_MESSAGE;
use grimsey_runtime::{Hooks, KnownMethod, Library, Options, Result, Thread, Vm, events, gc, limits};

use crate::boot_path::BootPath;
use crate::dex_path::DexPath;
use crate::jar_path::JarPath;
use crate::library::{JDK, Jdk17, jdk};
use crate::{
    Assertions, Behavior, BootStore, Errand, Mapping, Support, allocator, boot, bundles, errand, jni, main_class,
    platform_text, threads, timeout,
};

static EXPORT_OR_OPEN: KnownMethod =
    KnownMethod::new("sun/launcher/LauncherHelper", "addExportsOrOpens", "(Ljava/lang/String;Z)V");
static SHUT_DOWN: KnownMethod = KnownMethod::new("java/lang/Shutdown", "shutdown", "()V");

pub struct Launch {
    pub jdk: Jdk,
    pub image: &'static Image,
    pub class_path: ClassPath,
    /// The sets of grimsey's own classes that follow the class path.
    pub support: Vec<Support>,
    pub mapping: Option<Mapping>,
    /// How long `main` and its threads may take.
    pub timeout: Option<std::time::Duration>,
    /// Whether the process is another program's, which Java code must not end.
    pub is_hosted: bool,
    pub options: Options,
    pub behavior: Behavior,
    pub properties: Vec<(OsString, OsString)>,
    pub assertions: Assertions,
    /// `module/package` names from a JAR's manifest, each with whether it is opened or only exported.
    pub manifest_packages: Vec<(String, bool)>,
    pub errand: Errand,
    /// `-XshowSettings`, as it was typed.
    pub show_settings: Option<String>,
    /// With dots or slashes. If the property `jdk.module.main` is set, it is `MODULE` or `MODULE/CLASS`.
    pub main_class: String,
    /// The file of `-jar`. If there is no main class, the JDK reads the manifest.
    pub jar: Option<PathBuf>,
    pub arguments: Vec<OsString>,
    /// The main class or JAR and its arguments, for `sun.java.command`.
    pub command: OsString,
    /// The options as they were typed, for `RuntimeMXBean`.
    pub vm_arguments: Vec<OsString>,
    pub boot_store: Option<&'static dyn BootStore>,
    /// Runs last, however the program ends. After the boot, its thread does not hold up a safepoint.
    pub at_exit: Box<dyn Fn() + Send + Sync>,
}

impl Launch {
    pub(crate) fn has_property(&self, key: &str) -> bool {
        self.properties.iter().any(|property| property.0 == key)
    }
}

/// Runs the program and ends the process. Returns only with the reason why the program could not start.
pub fn launch(
    launch: Launch,
    hooks: impl FnOnce(&'static dyn Library) -> Hooks + Send + 'static,
) -> std::result::Result<Infallible, String> {
    allocator::grow_in_large_steps();
    // As HotSpot does. Each JAR that is searched stays open.
    if launch.behavior.raises_file_limit {
        let _ = rlimit::increase_nofile_limit(u64::MAX);
    }
    // The first thread's stack has whatever size the shell allows, so `-Xss` needs another.
    let builder = std::thread::Builder::new().stack_size(Thread::os_stack_size(launch.options.stack_size));
    let main = builder
        .spawn(|| {
            allocator::prefer_huge_pages();
            run_main(&mut start(launch, hooks)?)
        })
        .map_err(|error| format!("cannot start the main thread{}: {error}", limits::note()))?;
    main.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

type Prelude = Box<dyn Fn(&'static Launch) -> std::result::Result<(), String> + Send + Sync>;

/// Runs once native libraries can be loaded, and before the VM exists.
pub static PRELUDE: std::sync::OnceLock<Prelude> = std::sync::OnceLock::new();

/// Creates the VM and boots the JDK, with the calling thread as its main thread.
pub fn start(
    mut launch: Launch,
    hooks: impl FnOnce(&'static dyn Library) -> Hooks,
) -> std::result::Result<Thread, String> {
    if launch.class_path.elements().iter().any(|element| !element.parts.is_empty()) {
        launch.support.push(Support::ARCHIVES);
    }
    let dex_path = DexPath::new(&launch.class_path)?;
    jni::start(launch.jdk.home())?;
    let (image, boot_path) = (launch.image, BootPath::new(&launch)?);
    let library = JDK.get_or_init(|| Jdk17 { jar_path: JarPath::new(&launch), launch, image, boot_path, dex_path });
    PRELUDE.get().map_or(Ok(()), |prelude| prelude(&library.launch))?;
    let attached = Vm::create(library.launch.options.clone(), hooks(library)).and_then(|()| Thread::attach());
    let mut t = attached.map_err(|error| format!("cannot start the VM: {error}"))?;
    t.limit_stack(library.launch.options.stack_size);
    match boot::run(&mut t).and_then(|has_booted| {
        if has_booted { bundles::add_parts(&mut t).and_then(|()| open_packages(&mut t)) } else { exit(1) }
    }) {
        Ok(()) => {
            grimsey_runtime::vm().tiering.finish_boot();
            events::post(|observer| observer.booted(&mut t));
            Ok(t)
        }
        Err(_) => {
            Err(format!("{}: the JDK failed to start: {}", library.launch.jdk.home().display(), describe_exception(&t)))
        }
    }
}

pub(crate) fn exit(status: i32) -> ! {
    // Another thread that exits meanwhile waits here for the end of the process.
    static EXITING: parking_lot::ReentrantMutex<Cell<bool>> = parking_lot::ReentrantMutex::new(Cell::new(false));
    let has_begun = EXITING.lock();
    // An agent may exit again in its last event.
    if !has_begun.replace(true) {
        events::post(|observer| observer.exiting());
    }
    (jdk().launch.at_exit)();
    crate::crash::wait_if_reporting();
    std::process::exit(status)
}

fn run_main(t: &mut Thread) -> std::result::Result<Infallible, String> {
    let launch = &jdk().launch;
    launch.timeout.map_or(Ok(()), timeout::start_watchdog).map_err(|error| format!("--timeout: {error}"))?;
    gc::start_stress(t);
    errand::answer(t, launch).map_err(|_| describe_exception(t))?;
    if launch.errand == Errand::Usage {
        return Err("no main class or -jar FILE is given".into());
    }
    if !launch.errand.needs_program() {
        t.stopped(|| exit(0))
    }
    let main = main_class::find(t, launch).inspect_err(|_| t.stopped(|| events::post(|observer| observer.exiting())));
    let main = main.map_err(|cause| format!("main class {}: {cause}", launch.main_class))?;
    for entry in launch.class_path.passed_over().iter().filter(|entry| entry.is_android()) {
        eprintln!("grimsey: warning: passed over {}", entry.error);
    }
    if launch.errand == Errand::DryRun {
        t.stopped(|| exit(0))
    }
    let outcome = t.scope(|t| {
        let arguments = platform_text::strings(t, &launch.arguments)?;
        main.0.initialize(t)?;
        t.invoke(main.1, &[arguments.into()]).and_then(|_| t.poll_and_throw())
    });
    threads::finish_current(t);
    threads::wait_for_user_threads(t);
    // Hooks that fail have said so, and the exit status is `main`'s.
    let _ = threads::adopt_current(t, "DestroyJavaVM").and_then(|()| SHUT_DOWN.call(t, &[]));
    t.stopped(|| exit(outcome.is_err().into()))
}

fn open_packages(t: &mut Thread) -> Result<()> {
    for (package, is_opened) in &jdk().launch.manifest_packages {
        let package = t.new_string(package)?;
        EXPORT_OR_OPEN.call(t, &[package.into(), (*is_opened).into()])?;
    }
    Ok(())
}

/// One line for the pending exception, made without running Java.
pub(crate) fn describe_exception(t: &Thread) -> String {
    let exception = t.take_exception().obj(t);
    let message =
        THROWABLE_MESSAGE.of(exception).map(|message| format!(": {}", message.string_lossy().replace('\n', " ")));
    exception.class().java_name() + &message.unwrap_or_default()
}
