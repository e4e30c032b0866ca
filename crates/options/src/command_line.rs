//! The launcher's stage: what to run, and the words that go on to the VM.

use std::collections::VecDeque;
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;

use crate::settings::module_property;
use crate::words::{after, joined, name_and_value, split_variable};
use crate::{Host, Result, argfile, mistake};

const VARIABLE: &str = "JDK_JAVA_OPTIONS";
const VALUED: [&str; 9] =
    ["-cp", "-classpath", "--class-path", "-p", "--source", "-d", "--describe-module", "-m", "--module"];

#[derive(Debug, Default, PartialEq, Eq)]
pub enum Program {
    #[default]
    None,
    Class(OsString),
    Jar(OsString),
    /// `MODULE` or `MODULE/CLASS`
    Module(OsString),
    Source(OsString),
}

/// A question that ends the command line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Query {
    Help,
    Version,
    FullVersion,
}

#[derive(Debug, Default)]
pub struct CommandLine {
    pub program: Program,
    pub arguments: Vec<OsString>,
    /// One word each: an option's value follows a `=`.
    pub vm_options: Vec<OsString>,
    pub query: Option<Query>,
    /// The option that asks for the version. One with two dashes is answered on stdout.
    pub version: Option<String>,
    pub show_settings: Option<String>,
    pub describe_module: Option<String>,
    pub lists_modules: bool,
    pub validates_modules: bool,
    pub is_dry_run: bool,
    pub is_source: bool,
    /// Whether a program has started the VM through JNI.
    pub is_of_host: bool,
    is_jar: bool,
}

/// Whether the value of one of `java`'s options may be the next argument.
pub fn is_valued(option: &OsStr) -> bool {
    option.to_str().is_some_and(|option| VALUED.contains(&option) || module_property(option).is_some())
}

/// An option and its value as the one word that the VM takes.
pub(crate) fn vm_word(option: &str, value: &OsStr) -> OsString {
    match option {
        "-cp" | "-classpath" => joined("--class-path=", value),
        "-p" => joined("--module-path=", value),
        _ => joined(&format!("{option}="), value),
    }
}

impl CommandLine {
    /// Reads `JDK_JAVA_OPTIONS` and then `args`, with their `@files`. `takes_value` must include [`is_valued`].
    pub fn read(
        args: Vec<OsString>,
        takes_value: &dyn Fn(&OsStr) -> bool,
        host: &dyn Host,
        notes: &mut Vec<String>,
    ) -> Result<CommandLine> {
        let mut words = Vec::new();
        if let Some(text) = host.variable(VARIABLE) {
            notes.push(format!("NOTE: Picked up {VARIABLE}: {}", text.display()));
            words = argfile::expand(split_variable(text.as_bytes(), VARIABLE)?, takes_value, host)?;
            let alone = CommandLine::parse(words.clone(), takes_value, host);
            if alone.is_ok_and(|it| it.program != Program::None || it.query.is_some() || it.is_jar || it.is_dry_run) {
                return mistake(format!("{VARIABLE} may not name the program, nor have an option that ends the run"));
            }
        }
        words.extend(argfile::expand(args, takes_value, host)?);
        CommandLine::parse(words, takes_value, host)
    }

    /// Takes the words as they are.
    pub fn parse(args: Vec<OsString>, takes_value: &dyn Fn(&OsStr) -> bool, host: &dyn Host) -> Result<CommandLine> {
        let (mut args, mut line) = (VecDeque::from(args), CommandLine::default());
        while line.program == Program::None && line.query.is_none() {
            let Some(arg) = args.pop_front() else { break };
            // The kernel passes all the options of a script's `#!` line as one.
            if arg.as_bytes().starts_with(b"--source ") {
                let words = arg.as_bytes().split(u8::is_ascii_whitespace).filter(|word| !word.is_empty());
                for word in words.rev() {
                    args.push_front(OsStr::from_bytes(word).into());
                }
                continue;
            }
            let (option, value) = if arg.as_bytes().starts_with(b"--") { name_and_value(&arg) } else { (&*arg, None) };
            if !arg.as_bytes().starts_with(b"-") {
                line.name_program(arg, host);
            } else if takes_value(option) {
                let name = option.to_string_lossy();
                match value.map(OsStr::to_owned).or_else(|| args.pop_front()) {
                    Some(value) => line.set(&name, value)?,
                    None => return mistake(format!("{name} needs a value")),
                }
            } else {
                line.switch(arg);
            }
        }
        if line.is_source && (line.is_jar || matches!(line.program, Program::Module(_))) {
            return mistake("-jar and --module cannot be used with --source");
        }
        if line.query.is_none() {
            line.arguments = args.into();
        }
        Ok(line)
    }

    /// With no launcher, there are only the VM's options, and no program.
    pub fn of_host(vm_options: Vec<OsString>) -> CommandLine {
        CommandLine { vm_options, is_of_host: true, ..CommandLine::default() }
    }

    fn name_program(&mut self, name: OsString, host: &dyn Host) {
        // A class `a.java` is still found where no such file is.
        self.program = if self.is_jar {
            Program::Jar(name)
        } else if self.is_source || name.as_bytes().ends_with(b".java") && host.exists(&name) {
            Program::Source(name)
        } else {
            Program::Class(name)
        }
    }

    fn set(&mut self, option: &str, value: OsString) -> Result<()> {
        match option {
            "-m" | "--module" | "--source" if value.is_empty() => return mistake(format!("{option} needs a value")),
            "-m" | "--module" => {
                let module = value.as_bytes().split(|&byte| byte == b'/').next().unwrap_or_default();
                self.vm_options.push(joined("-Djdk.module.main=", OsStr::from_bytes(module)));
                self.program = Program::Module(value);
            }
            "--source" => {
                self.is_source = true;
                self.vm_options.push(joined("-Djdk.internal.javac.source=", &value));
            }
            "-d" | "--describe-module" => self.describe_module = Some(value.to_string_lossy().trim().into()),
            _ => self.vm_options.push(vm_word(option, &value)),
        }
        Ok(())
    }

    fn switch(&mut self, option: OsString) {
        let name = option.to_string_lossy().into_owned();
        let mut pass = |word: &str| self.vm_options.push(word.into());
        match &*name {
            "-jar" => self.is_jar = true,
            "-h" | "-?" | "-help" | "--help" | "-X" | "--help-extra" => self.query = Some(Query::Help),
            "-version" | "--version" => (self.query, self.version) = (Some(Query::Version), Some(name)),
            "-fullversion" | "--full-version" => (self.query, self.version) = (Some(Query::FullVersion), Some(name)),
            "-showversion" | "--show-version" => self.version = Some(name),
            "--list-modules" => self.lists_modules = true,
            "--dry-run" => self.is_dry_run = true,
            "--validate-modules" => {
                pass("-Djdk.module.validation=true");
                self.validates_modules = true;
            }
            "--show-module-resolution" => pass("-Djdk.module.showModuleResolution=true"),
            "-Xdiag" => pass("-Dsun.java.launcher.diag=true"),
            "-verbosegc" => pass("-verbose:gc"),
            "-debug" => pass("-Xdebug"),
            "-noclassgc" => pass("-Xnoclassgc"),
            "-verify" => pass("-Xverify:all"),
            "-verifyremote" => pass("-Xverify:remote"),
            "-noverify" => pass("-Xverify:none"),
            // These mean nothing to `java` either.
            "-server" | "-client" | "--show-resolved-modules" | "-XXaltjvm=server" => {}
            _ if name == "-XshowSettings" || name.starts_with("-XshowSettings:") => self.show_settings = Some(name),
            _ if matches!(
                name.as_bytes(),
                [b'-', b'm', b'x' | b's', b'0'..=b'9', ..] | [b'-', b's', b's', b'0'..=b'9', ..]
            ) =>
            {
                self.vm_options.extend(after(&option, "-").map(|rest| joined("-X", rest)))
            }
            _ => self.vm_options.push(option),
        }
    }
}
