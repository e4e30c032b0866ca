//! Finding the program's `main`. The usual case is served here, since the JDK's `LauncherHelper` is slow to start.

use std::ffi::OsStr;

use grimsey_bytecode::access;
use grimsey_classpath::suggestion;
use grimsey_runtime::{Class, KnownMethod, Method, Result, Thread, errors, text};

use crate::launch::describe_exception;
use crate::{Launch, host, platform_text};

const JAVAFX_APPLICATION: &[u8] = b"javafx/application/Application";
/// The modes of `LauncherHelper`.
const FROM_CLASS: i32 = 1;
const FROM_JAR: i32 = 2;
const FROM_MODULE: i32 = 3;

static CHECK_AND_LOAD: KnownMethod =
    KnownMethod::new("sun/launcher/LauncherHelper", "checkAndLoadMain", "(ZILjava/lang/String;)Ljava/lang/Class;");

/// The class to initialise, and its `main`, which may be inherited.
pub fn find(t: &mut Thread, launch: &Launch) -> std::result::Result<(&'static Class, &'static Method), String> {
    let path = Some(launch.class_path.to_property().to_string_lossy().into_owned()).filter(|path| !path.is_empty());
    let path = path.unwrap_or("the current folder".into());
    let class = match load(t, launch).or_else(|_| t.catch(errors::CLASS_NOT_FOUND).map(|_| None)) {
        Ok(Some(class)) => class,
        Ok(None) if launch.main_class.ends_with(".class") => {
            return Err(format!("not found in {path}; give the name without .class"));
        }
        Ok(None) if launch.main_class.starts_with("com.sun.tools.javac.") => {
            return Err(format!("{} has no compiler: a source file needs a whole JDK", launch.jdk.home().display()));
        }
        Ok(None) => {
            let suggestion = suggestion(&launch.main_class, launch.class_path.class_names());
            return Err(format!("not found in {path}{}{suggestion}", passed_over(launch)));
        }
        Err(_) => {
            return Err(format!("cannot be loaded from {path}: {}{}", describe_exception(t), passed_over(launch)));
        }
    };
    let main = class
        .find_method(b"main", b"([Ljava/lang/String;)V")
        .filter(|main| main.is_static() && main.flags & access::PUBLIC != 0);
    Ok((class, main.ok_or("it has no method public static void main(String[])")?))
}

fn passed_over(launch: &Launch) -> String {
    launch.class_path.passed_over().iter().map(|entry| format!("; passed over {}", entry.error)).collect()
}

fn load(t: &mut Thread, launch: &Launch) -> Result<Option<&'static Class>> {
    if launch.has_property("jdk.module.main") || launch.jar.is_some() && launch.main_class.is_empty() {
        return ask_the_jdk(t, launch).map(Some);
    }
    let name = launch.main_class.replace('.', "/");
    let name = launch.mapping.as_ref().map_or(name.clone(), |mapping| mapping.shipped_class(&name));
    match host::application_loader(t)?.load(t, &text::from_utf16(name.encode_utf16()))? {
        Some(class) if class.ancestry().any(|it| it.name == JAVAFX_APPLICATION) => ask_the_jdk(t, launch).map(Some),
        class => Ok(class),
    }
}

/// If anything is wrong, the JDK says so, and exits.
fn ask_the_jdk(t: &mut Thread, launch: &Launch) -> Result<&'static Class> {
    let (mode, what) = match &launch.jar {
        Some(jar) => (FROM_JAR, jar.as_os_str()),
        None if launch.has_property("jdk.module.main") => (FROM_MODULE, OsStr::new(&launch.main_class)),
        None => (FROM_CLASS, OsStr::new(&launch.main_class)),
    };
    let (on_stderr, what) = (true, platform_text::string(t, what)?);
    CHECK_AND_LOAD.call(t, &[on_stderr.into(), mode.into(), what.into()])?.handle().as_class(t)
}
