//! The command line of `grimsey call`. Options that are not its own go on to the VM.

use std::ffi::OsString;
use std::time::Duration;

use grimsey::run::options::{parse_seconds, takes_value, unknown_option};

use super::HELP;
use super::confine::Allowed;

const VALUED: [&str; 6] = ["--args", "--receiver", "--as-caller", "--allow-read", "--allow-write", "--env"];
const CLASS_PATH_PROPERTY: &str = "-Djava.class.path=";

#[derive(Default)]
pub struct Options {
    /// All of them, for the worker to parse again.
    pub words: Vec<String>,
    pub class_path: Option<OsString>,
    pub vm: Vec<String>,
    /// Those of `vm` that take a value, with it.
    pub valued: Vec<(String, String)>,
    /// A variable without a value has the caller's.
    pub environment: Vec<(String, Option<String>)>,
    pub method: Option<String>,
    pub arguments: Vec<String>,
    pub json_arguments: Option<String>,
    pub receiver: Option<String>,
    pub caller: Option<String>,
    pub starts_app: bool,
    pub is_batch: bool,
    pub is_json: bool,
    pub allowed: Allowed,
}

impl Options {
    /// What an option of the VM was last given.
    pub fn value_of(&self, option: &str) -> Option<&str> {
        self.valued.iter().rfind(|(name, _)| name == option).map(|(_, value)| &**value)
    }

    /// The VM reports a mistake in it.
    pub fn timeout(&self) -> Option<Duration> {
        parse_seconds(self.value_of("--timeout")?.trim()).ok()
    }

    pub fn prints_json(&self) -> bool {
        self.is_json || self.is_batch
    }
}

fn variable(text: &str) -> Result<(String, Option<String>), String> {
    let (name, value) = text.split_once('=').map_or((text, None), |(name, value)| (name, Some(value.to_owned())));
    match name.trim() {
        "" => Err("--env needs NAME or NAME=VALUE".to_owned()),
        name => Ok((name.to_owned(), value)),
    }
}

pub fn is_valued(option: &std::ffi::OsStr) -> bool {
    takes_value(option) || VALUED.iter().any(|valued| option == *valued)
}

/// `None` if help is wanted.
pub fn parse(args: Vec<OsString>) -> Result<Option<Options>, String> {
    let words = args.into_iter().map(|arg| arg.into_string().map_err(|arg| format!("{} is not UTF-8", arg.display())));
    let words = words.collect::<Result<Vec<_>, _>>()?;
    let mut options = Options { words: words.clone(), vm: vec!["--android".to_owned()], ..Options::default() };
    let mut words = words.into_iter();
    while let Some(word) = words.next() {
        let (name, attached) = match word.split_once('=') {
            Some((name, value)) if is_valued(name.as_ref()) && name.starts_with("--") => (name, Some(value.to_owned())),
            _ => (&*word, None),
        };
        let value = || attached.or_else(|| words.next()).ok_or_else(|| format!("{name} needs a value"));
        match name {
            "-h" | "-help" | "--help" => return Ok(None),
            "-cp" | "-classpath" | "--class-path" => options.class_path = Some(value()?.into()),
            "-jar" => return Err("-jar names a program: use -cp".to_owned()),
            "--args" => options.json_arguments = Some(value()?),
            "--receiver" => options.receiver = Some(value()?),
            "--as-caller" => options.caller = Some(value()?),
            "--start-app" => options.starts_app = true,
            "--batch" => options.is_batch = true,
            "--json" => options.is_json = true,
            "--no-android" => options.vm.retain(|option| option != "--android"),
            "--env" => options.environment.push(variable(&value()?)?),
            "--allow-read" => options.allowed.readable.push(value()?.into()),
            "--allow-write" => options.allowed.folders.push(value()?.into()),
            "--allow-net" => options.allowed.network = true,
            "--allow-exec" => options.allowed.processes = true,
            "--allow-all" => options.allowed.everything = true,
            _ if name.starts_with(CLASS_PATH_PROPERTY) => {
                options.class_path = name.strip_prefix(CLASS_PATH_PROPERTY).map(Into::into)
            }
            _ if takes_value(name.as_ref()) => {
                let value = value()?;
                options.valued.push((name.to_owned(), value.clone()));
                options.vm.extend([name.to_owned(), value]);
            }
            _ if name.starts_with("--") && !grimsey::run::HELP.split([' ', ',']).any(|known| known == name) => {
                return Err(unknown_option(name, &[HELP, grimsey::run::HELP]));
            }
            _ if name.starts_with('-') => options.vm.push(word),
            _ => {
                options.method = Some(word);
                break;
            }
        }
    }
    options.arguments = words.collect();
    let has_arguments = !options.arguments.is_empty();
    match (&options.method, options.is_batch, &options.json_arguments) {
        (None, false, _) => Err("no method is given".to_owned()),
        (_, true, json) if has_arguments || json.is_some() => {
            Err("--batch takes its arguments from standard input".to_owned())
        }
        (_, _, Some(_)) if has_arguments => Err("--args takes the place of the arguments after the method".to_owned()),
        _ => Ok(Some(options)),
    }
}
