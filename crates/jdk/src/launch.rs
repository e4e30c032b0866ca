//! Running a program's `main`, as the `java` launcher does.

use std::cell::Cell;
use std::convert::Infallible;

use grimsey_bytecode::access;
use grimsey_classpath::{ClassPath, Image, Jdk, suggestion};
use grimsey_runtime::jdk17::{STRING, THROWABLE_MESSAGE};
use grimsey_runtime::jit::Compilers;
use grimsey_runtime::{KnownMethod, Method, Options, Result, Thread, Vm, errors, events, gc, text};

use crate::dex_path::DexPath;
use crate::jar_path::JarPath;
use crate::library::{JDK, Jdk17, jdk};
use crate::{
    Assertions, BootStore, Errand, Mapping, Support, allocator, boot, bundles, errand, host, jni, threads, timeout,
};

static EXPORT_OR_OPEN: KnownMethod =
    KnownMethod::new("sun/launcher/LauncherHelper", "addExportsOrOpens", "(Ljava/lang/String;Z)V");
static MODULE_MAIN: KnownMethod =
    KnownMethod::new("sun/launcher/LauncherHelper", "loadModuleMainClass", "(Ljava/lang/String;)Ljava/lang/Class;");
static SHUT_DOWN: KnownMethod = KnownMethod::new("java/lang/Shutdown", "shutdown", "()V");

pub struct Launch {
    pub jdk: Jdk,
    pub class_path: ClassPath,
    /// The sets of grimsey's own classes that follow the class path.
    pub support: Vec<Support>,
    pub mapping: Option<Mapping>,
    /// How long `main` and its threads may take.
    pub timeout: Option<std::time::Duration>,
    /// Whether the process is another program's, which Java code must not end.
    pub is_hosted: bool,
    pub options: Options,
    pub properties: Vec<(String, String)>,
    pub assertions: Assertions,
    /// `module/package` names from a JAR's manifest, each with whether it is opened or only exported.
    pub manifest_packages: Vec<(String, bool)>,
    pub errand: Errand,
    /// `-XshowSettings`, as it was typed.
    pub show_settings: Option<String>,
    /// With dots or slashes. If the property `jdk.module.main` is set, it is `MODULE` or `MODULE/CLASS`.
    pub main_class: String,
    pub arguments: Vec<String>,
    /// The main class or JAR and its arguments, for `sun.java.command`.
    pub command: String,
    /// The options as they were typed, for `RuntimeMXBean`.
    pub vm_arguments: Vec<String>,
    pub boot_store: Option<&'static dyn BootStore>,
    /// Runs last, however the program ends. After the boot, its thread does not hold up a safepoint.
    pub at_exit: Box<dyn Fn() + Send + Sync>,
}

/// Runs the program and ends the process. Returns only with the reason why the program could not start.
pub fn launch(launch: Launch, compilers: Compilers) -> std::result::Result<Infallible, String> {
    allocator::grow_in_large_steps();
    // As HotSpot does. Each JAR that is searched stays open.
    let _ = rlimit::increase_nofile_limit(u64::MAX);
    // The first thread's stack has whatever size the shell allows, so `-Xss` needs another.
    let builder = std::thread::Builder::new().stack_size(Thread::os_stack_size(launch.options.stack_size));
    let main = builder
        .spawn(|| {
            allocator::prefer_huge_pages();
            run_main(&mut start(launch, compilers)?)
        })
        .map_err(|error| format!("cannot start the main thread: {error}"))?;
    main.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

type Prelude = Box<dyn Fn(&'static Launch) -> std::result::Result<(), String> + Send + Sync>;

/// Runs once native libraries can be loaded, and before the VM exists.
pub static PRELUDE: std::sync::OnceLock<Prelude> = std::sync::OnceLock::new();

/// Creates the VM and boots the JDK, with the calling thread as its main thread.
pub fn start(mut launch: Launch, compilers: Compilers) -> std::result::Result<Thread, String> {
    if launch.class_path.elements().iter().any(|element| !element.parts.is_empty()) {
        launch.support.push(Support::ARCHIVES);
    }
    let image = Image::open(&launch.jdk).map_err(|error| error.to_string())?;
    let dex_path = DexPath::new(&launch.class_path)?;
    jni::start(launch.jdk.home())?;
    let library = JDK.get_or_init(|| Jdk17 { jar_path: JarPath::new(&launch), launch, image, dex_path });
    PRELUDE.get().map_or(Ok(()), |prelude| prelude(&library.launch))?;
    let attached = Vm::create(library.launch.options.clone(), library, compilers).and_then(|()| Thread::attach());
    let mut t = attached.map_err(|error| format!("cannot start the VM: {error}"))?;
    match boot::run(&mut t).and_then(|has_booted| {
        if has_booted { bundles::add_parts(&mut t).and_then(|()| open_packages(&mut t)) } else { exit(1) }
    }) {
        Ok(()) => {
            grimsey_runtime::vm().jit.finish_boot();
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
    if !launch.errand.needs_program() {
        t.stopped(|| exit(0))
    }
    let main = find_main(t).inspect_err(|_| t.stopped(|| events::post(|observer| observer.exiting())));
    let main = main.map_err(|cause| format!("main class {}: {cause}", launch.main_class))?;
    if launch.errand == Errand::DryRun {
        t.stopped(|| exit(0))
    }
    let outcome = t.scope(|t| {
        let string = STRING.get(t)?;
        let arguments = t.new_array_from(string, &launch.arguments, |t, argument| t.new_string(argument))?;
        main.0.initialize(t)?;
        t.invoke(main.1, &[arguments.into()])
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

/// The class that was named, and its `main`, which may be inherited.
fn find_main(t: &mut Thread) -> std::result::Result<(&'static grimsey_runtime::Class, &'static Method), String> {
    let launch = &jdk().launch;
    let name = launch.main_class.replace('.', "/");
    let name = text::from_utf16(
        launch.mapping.as_ref().map_or(name.clone(), |mapping| mapping.shipped_class(&name)).encode_utf16(),
    );
    let path = Some(launch.class_path.to_property().to_string_lossy().into_owned()).filter(|path| !path.is_empty());
    let path = path.unwrap_or("the current folder".into());
    let loaded = if launch.properties.iter().any(|property| property.0 == "jdk.module.main") {
        // The JDK says what is wrong, and exits.
        let main = t.new_string(&launch.main_class).and_then(|main| MODULE_MAIN.call(t, &[main.into()]));
        main.and_then(|class| class.handle().as_class(t).map(Some))
    } else {
        host::application_loader(t).and_then(|loader| loader.load(t, &name))
    };
    let class = match loaded.or_else(|_| t.catch(errors::CLASS_NOT_FOUND).map(|_| None)) {
        Ok(Some(class)) => class,
        Ok(None) if launch.main_class.ends_with(".class") => {
            return Err(format!("not found in {path}; give the name without .class"));
        }
        Ok(None) => {
            return Err(format!(
                "not found in {path}{}",
                suggestion(&launch.main_class, launch.class_path.class_names())
            ));
        }
        Err(_) => {
            return Err(format!("cannot be loaded from {path}: {}", describe_exception(t)));
        }
    };
    let main = class
        .find_method(b"main", b"([Ljava/lang/String;)V")
        .filter(|main| main.is_static() && main.flags & access::PUBLIC != 0);
    Ok((class, main.ok_or("it has no method public static void main(String[])")?))
}

/// One line for the pending exception, made without running Java.
fn describe_exception(t: &Thread) -> String {
    let exception = t.take_exception().obj(t);
    let message =
        THROWABLE_MESSAGE.of(exception).map(|message| format!(": {}", message.string_lossy().replace('\n', " ")));
    exception.class().java_name() + &message.unwrap_or_default()
}
