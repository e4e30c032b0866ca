//! Finding the program's `main`. The usual case is served here, since the JDK's `LauncherHelper` is slow to start.

use std::ffi::OsStr;
use std::path::Path;

use grimsey_apps::app;
use grimsey_bytecode::mutf8;
use grimsey_classpath::suggestion;
use grimsey_jdk::bind::{jdk, platform_text};
use grimsey_jdk::lang::loading;
use grimsey_jdk::release::common::launcher::{CHECK_AND_LOAD, COMPILER_PACKAGE, FROM_CLASS, FROM_JAR, FROM_MODULE};
use grimsey_runtime::{Class, Result, Thread, errors};

use super::main_method::Main;
use super::other_jdk;
use super::setup::describe_exception;

const JAVAFX_APPLICATION: &[u8] = b"javafx/application/Application";

pub fn find(t: &mut Thread, main_class: &str, jar: Option<&Path>) -> std::result::Result<Main, String> {
    let path = Some(app().class_path().to_property().to_string_lossy().into_owned()).filter(|path| !path.is_empty());
    let path = path.unwrap_or("the current folder".into());
    let class = match load(t, main_class, jar).or_else(|_| t.catch(errors::CLASS_NOT_FOUND).map(|_| None)) {
        Ok(Some(class)) => class,
        Ok(None) if main_class.ends_with(".class") => {
            return Err(format!("not found in {path}; give the name without .class"));
        }
        Ok(None) if main_class.starts_with(COMPILER_PACKAGE) => {
            return Err(format!(
                "{} has no compiler: a source file needs a whole JDK",
                jdk().config.installation.home().display()
            ));
        }
        Ok(None) => {
            let suggestion = suggestion(main_class, app().class_path().class_names());
            return Err(format!("not found in {path}{}{suggestion}", passed_over()));
        }
        Err(_) => {
            let advice = other_jdk::advice(t).map_or_else(passed_over, |advice| format!("; {advice}"));
            return Err(format!("cannot be loaded from {path}: {}{advice}", describe_exception(t)));
        }
    };
    Ok(Main::of(class)?)
}

fn passed_over() -> String {
    app().class_path().passed_over().iter().map(|entry| format!("; passed over {}", entry.error)).collect()
}

fn load(t: &mut Thread, main_class: &str, jar: Option<&Path>) -> Result<Option<&'static Class>> {
    if jdk().config.has_property("jdk.module.main") || jar.is_some() && main_class.is_empty() {
        return ask_the_jdk(t, main_class, jar).map(Some);
    }
    let name = main_class.replace('.', "/");
    let name = app().mapping().map_or(name.clone(), |mapping| mapping.shipped_class(&name));
    match loading::application_loader(t)?.load(t, &mutf8::encode(&name))? {
        Some(class) if class.ancestry().any(|it| it.name == JAVAFX_APPLICATION) => {
            ask_the_jdk(t, main_class, jar).map(Some)
        }
        class => Ok(class),
    }
}

/// If anything is wrong, the JDK says so, and exits.
fn ask_the_jdk(t: &mut Thread, main_class: &str, jar: Option<&Path>) -> Result<&'static Class> {
    let (mode, what) = match jar {
        Some(jar) => (FROM_JAR, jar.as_os_str()),
        None if jdk().config.has_property("jdk.module.main") => (FROM_MODULE, OsStr::new(main_class)),
        None => (FROM_CLASS, OsStr::new(main_class)),
    };
    let (on_stderr, what) = (true, platform_text::string(t, what)?);
    CHECK_AND_LOAD.call(t, &[on_stderr.into(), mode.into(), what.into()])?.handle().as_class(t)
}
