//! `grimsey test`: finds the test classes, and has `grimsey run` start the runner that grimsey supplies.

use std::collections::HashSet;
use std::ffi::OsString;
use std::io::Write;
use std::process::ExitCode;

use grimsey::run::options::{takes_value, unknown_option};
use grimsey::run::{self, Origin};
use grimsey_bytecode::{ClassDef, Format, PoolEntry};
use grimsey_probe::Pattern;

use crate::inspect::{Program, dotted};

pub const HELP: &str = include_str!("help.txt");

const OWN_OPTIONS: [&str; 5] = ["--app", "-cp", "-classpath", "--class-path", "--junit-xml"];
/// They mention JUnit, and have no tests of the user's.
const FRAMEWORKS: [&str; 9] = [
    "org/junit/",
    "junit/",
    "org/hamcrest/",
    "org/mockito/",
    "androidx/test/",
    "android/",
    "kotlin/",
    "kotlinx/",
    "org/assertj/",
];

#[derive(Default)]
struct Options {
    app: Option<OsString>,
    tests: Option<OsString>,
    report: Option<OsString>,
    wanted: Pattern,
    vm: Vec<OsString>,
    is_recording: bool,
}

pub fn run(args: Vec<OsString>) -> ExitCode {
    let (message, status) = match parse(args) {
        Ok(None) => return u8::from(std::io::stdout().write_all(HELP.as_bytes()).is_err()).into(),
        Ok(Some(options)) => match command_line(options) {
            Ok(words) => return run::run(words, Origin::default()),
            Err(error) => (error, 1),
        },
        Err(mistake) => (format!("{mistake} (see grimsey test --help)"), 2),
    };
    eprintln!("grimsey: {message}");
    ExitCode::from(status)
}

/// `None` if help is wanted.
fn parse(args: Vec<OsString>) -> Result<Option<Options>, String> {
    let is_valued = |word: &std::ffi::OsStr| takes_value(word) || OWN_OPTIONS.iter().any(|own| word == *own);
    let words = grimsey_options::argfile::expand(args, is_valued, &grimsey_options::Process);
    let (mut options, mut words) = (Options::default(), words.map_err(|error| error.to_string())?.into_iter());
    while let Some(word) = words.next() {
        let text = word.to_string_lossy().into_owned();
        let (name, attached) = match text.split_once('=') {
            Some((name, value)) if name.starts_with("--") => (name, Some(OsString::from(value))),
            _ => (&*text, None),
        };
        let value = || attached.or_else(|| words.next()).ok_or_else(|| format!("{name} needs a value"));
        options.is_recording |= name == "--save-profile";
        match name {
            "-h" | "-help" | "--help" => return Ok(None),
            "--app" => options.app = Some(value()?),
            "-cp" | "-classpath" | "--class-path" => options.tests = Some(value()?),
            "--junit-xml" => options.report = Some(value()?),
            _ if takes_value(name.as_ref()) => options.vm.extend([name.into(), value()?]),
            _ if name.starts_with("--") && !run::HELP.split([' ', ',']).any(|known| known == name) => {
                return Err(unknown_option(name, &[HELP, run::HELP]));
            }
            _ if name.starts_with('-') => options.vm.push(word),
            _ => options.wanted.add(name),
        }
    }
    if options.tests.is_none() {
        return Err("-cp must name the tests and JUnit".to_owned());
    }
    Ok(Some(options))
}

fn command_line(options: Options) -> Result<Vec<OsString>, String> {
    let Options { app, tests, report, wanted, vm, is_recording } = options;
    let tests = tests.unwrap_or_default();
    // An earlier report must not pass for this run's.
    if let Some(report) = &report
        && let Err(error) = std::fs::remove_file(report)
        && error.kind() != std::io::ErrorKind::NotFound
    {
        return Err(format!("--junit-xml {}: {error}", report.display()));
    }
    if let Some(entry) =
        app.as_deref().map(grimsey_classpath::ClassPath::open).iter().flat_map(|it| it.passed_over()).next()
    {
        return Err(format!("--app: {}", entry.error));
    }
    let classes = candidates(&Program::open(&tests, None)?, &wanted);
    let mut words = vec!["--android".into(), "--junit".into(), "-ea".into()];
    if let Some(app) = app.clone().filter(|_| is_recording) {
        words.extend(["--include-classes".into(), app]);
    }
    let class_path = app.into_iter().chain([tests]).collect::<Vec<_>>().join(std::ffi::OsStr::new(":"));
    words.extend(vm);
    words.extend(["-cp".into(), class_path, "grimsey.testing.Runner".into(), report.unwrap_or_default()]);
    words.extend(classes.into_iter().map(Into::into));
    Ok(words)
}

/// The classes that may have tests. One whose own file mentions JUnit has a `+` before it, and must load.
fn candidates(program: &Program, wanted: &Pattern) -> Vec<String> {
    let is_users = |class: &&ClassDef| !FRAMEWORKS.iter().any(|package| class.name.starts_with(package.as_bytes()));
    let marked: HashSet<_> =
        program.classes().filter(is_users).filter(|class| mentions_junit(class)).map(|it| it.name).collect();
    let elements = program.by_element().filter(|classes| classes.iter().any(|class| marked.contains(class.name)));
    let classes = elements
        .flatten()
        .filter(is_users)
        .filter(|class| wanted.is_empty() || wanted.matches_name(&dotted(class.name)));
    let is_marked = |class: &ClassDef<'static>| program.supertypes(class.name).iter().any(|name| marked.contains(name));
    let mut names: Vec<_> = classes.map(|class| (dotted(class.name), is_marked(class))).collect();
    names.sort();
    names.into_iter().map(|(name, is_marked)| if is_marked { format!("+{name}") } else { name }).collect()
}

/// In an annotation, or as its superclass.
fn mentions_junit(class: &ClassDef) -> bool {
    let source = &class.source;
    // A DEX class gets its constants as its annotations are read.
    if class.format == Format::Dex {
        let _ = source.details();
        for index in 0..class.methods.len() {
            let _ = source.method_details(index);
        }
    }
    let is_there =
        |index: &u16| *index < source.pool_size() || class.format == Format::Dex && source.pool_entry(*index).is_some();
    let mut constants = (1..u16::MAX).take_while(is_there).filter_map(|index| source.pool_entry(index));
    class.superclass == Some(b"junit/framework/TestCase")
        || constants.any(|entry| matches!(entry, PoolEntry::Utf8(text) if text.starts_with(b"Lorg/junit/")))
}
