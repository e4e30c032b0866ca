//! The command line of `grimsey call`. Options that are not its own go on to the VM.

use std::ffi::OsString;

use grimsey::run::options::{takes_value, unknown_option};

use super::HELP;
use super::confine::Allowed;

const VALUED: [&str; 4] = ["--args", "--receiver", "--as-caller", "--allow-write"];

#[derive(Default)]
pub struct Options {
    pub class_path: Option<OsString>,
    pub vm: Vec<String>,
    /// The value of `--cache`, which is in `vm` too.
    pub cache: Option<OsString>,
    pub method: Option<String>,
    pub arguments: Vec<String>,
    pub json_arguments: Option<String>,
    pub receiver: Option<String>,
    pub caller: Option<String>,
    pub is_batch: bool,
    pub is_json: bool,
    pub allowed: Allowed,
}

pub fn is_valued(option: &std::ffi::OsStr) -> bool {
    takes_value(option) || VALUED.iter().any(|valued| option == *valued)
}

/// `None` if help is wanted.
pub fn parse(args: Vec<OsString>) -> Result<Option<Options>, String> {
    let words = args.into_iter().map(|arg| arg.into_string().map_err(|arg| format!("{} is not UTF-8", arg.display())));
    let mut words = words.collect::<Result<Vec<_>, _>>()?.into_iter();
    let mut options = Options { vm: vec!["--android".to_owned()], ..Options::default() };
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
            "--batch" => options.is_batch = true,
            "--json" => options.is_json = true,
            "--no-android" => options.vm.retain(|option| option != "--android"),
            "--allow-write" => options.allowed.folders.push(value()?.into()),
            "--allow-net" => options.allowed.network = true,
            "--allow-exec" => options.allowed.processes = true,
            "--allow-all" => options.allowed.everything = true,
            _ if takes_value(name.as_ref()) => {
                let value = value()?;
                options.cache = (name == "--cache").then(|| value.clone().into()).or(options.cache);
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
