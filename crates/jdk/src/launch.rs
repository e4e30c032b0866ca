//! Running a program's `main`, as the `java` launcher does.

use std::convert::Infallible;

use grimsey_bytecode::access;
use grimsey_classpath::{ClassPath, Image, Jdk};
use grimsey_runtime::jdk17::{STRING, THROWABLE_MESSAGE};
use grimsey_runtime::jit::Compiler;
use grimsey_runtime::{KnownMethod, Loader, Method, Options, Result, Thread, Vm, errors, gc, text};

use crate::dex_path::DexPath;
use crate::library::{JDK, Jdk17, jdk};
use crate::{Assertions, boot, jni, threads};

static SYSTEM_LOADER: KnownMethod =
    KnownMethod::new("java/lang/ClassLoader", "getSystemClassLoader", "()Ljava/lang/ClassLoader;");
static EXPORT_OR_OPEN: KnownMethod =
    KnownMethod::new("sun/launcher/LauncherHelper", "addExportsOrOpens", "(Ljava/lang/String;Z)V");
static SHUT_DOWN: KnownMethod = KnownMethod::new("java/lang/Shutdown", "shutdown", "()V");

pub struct Launch {
    pub jdk: Jdk,
    pub class_path: ClassPath,
    pub options: Options,
    pub properties: Vec<(String, String)>,
    pub assertions: Assertions,
    /// `module/package` names from a JAR's manifest, each with whether it is opened or only exported.
    pub manifest_packages: Vec<(String, bool)>,
    /// With dots or slashes.
    pub main_class: String,
    pub arguments: Vec<String>,
    /// The main class or JAR and its arguments, for `sun.java.command`.
    pub command: String,
    /// The options as they were typed, for `RuntimeMXBean`.
    pub vm_arguments: Vec<String>,
    /// Runs last, however the program ends.
    pub at_exit: Box<dyn Fn() + Send + Sync>,
}

/// Runs the program and ends the process. Returns only with the reason why the program could not start.
pub fn launch(launch: Launch, compiler: Box<dyn Compiler>) -> std::result::Result<Infallible, String> {
    // The first thread's stack has whatever size the shell allows, so `-Xss` needs another.
    let builder = std::thread::Builder::new().stack_size(Thread::os_stack_size(launch.options.stack_size));
    let main = builder
        .spawn(|| run_main(&mut start(launch, compiler)?))
        .map_err(|error| format!("cannot start the main thread: {error}"))?;
    main.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

/// Creates the VM and boots the JDK, with the calling thread as its main thread.
pub fn start(launch: Launch, compiler: Box<dyn Compiler>) -> std::result::Result<Thread, String> {
    let image = Image::open(&launch.jdk).map_err(|error| error.to_string())?;
    let dex_path = DexPath::new(&launch.class_path)?;
    jni::start(launch.jdk.home())?;
    let library = JDK.get_or_init(|| Jdk17 { launch, image, dex_path });
    let attached = Vm::create(library.launch.options.clone(), library, compiler).and_then(|()| Thread::attach());
    let mut t = attached.map_err(|error| format!("cannot start the VM: {error}"))?;
    match boot::run(&mut t).and_then(|has_booted| if has_booted { open_packages(&mut t) } else { exit(1) }) {
        Ok(()) => Ok(t),
        Err(_) => {
            Err(format!("{}: the JDK failed to start: {}", library.launch.jdk.home().display(), describe_exception(&t)))
        }
    }
}

pub(crate) fn exit(status: i32) -> ! {
    // Another thread that exits meanwhile waits here for the end of the process.
    static EXITING: parking_lot::Mutex<()> = parking_lot::Mutex::new(());
    let _exiting = EXITING.lock();
    (jdk().launch.at_exit)();
    std::process::exit(status)
}

fn run_main(t: &mut Thread) -> std::result::Result<Infallible, String> {
    let launch = &jdk().launch;
    gc::start_stress(t);
    let main = find_main(t).map_err(|cause| format!("main class {}: {cause}", launch.main_class))?;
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
    exit(outcome.is_err().into())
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
    let name = text::from_utf16(launch.main_class.replace('.', "/").encode_utf16());
    let path = Some(launch.class_path.to_property().to_string_lossy().into_owned()).filter(|path| !path.is_empty());
    let path = path.unwrap_or("the current folder".into());
    let loaded = SYSTEM_LOADER.call(t, &[]).and_then(|loader| Loader::of(t, loader.handle()).load(t, &name));
    let class = match loaded.or_else(|_| t.catch(errors::CLASS_NOT_FOUND).map(|_| None)) {
        Ok(Some(class)) => class,
        Ok(None) if launch.main_class.ends_with(".class") => {
            return Err(format!("not found in {path}; give the name without .class"));
        }
        Ok(None) => return Err(format!("not found in {path}")),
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
