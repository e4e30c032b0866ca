//! The places that the VM takes options from, and their order. A later option wins.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;

use crate::command_line::vm_word;
use crate::words::{after, split_flags, split_variable};
use crate::{CommandLine, Flags, Host, Mistake, Program, Result, check_count, mistake};

const OPTIONS_FILE: &str = "-XX:VMOptionsFile=";
pub(crate) const FLAGS_FILE: &str = "-XX:Flags=";

pub struct Sources {
    pub(crate) words: Vec<OsString>,
}

impl Sources {
    /// `JAVA_TOOL_OPTIONS`, the command line and `_JAVA_OPTIONS`.
    pub fn gather(
        line: &CommandLine,
        takes_value: &dyn Fn(&OsStr) -> bool,
        host: &dyn Host,
        notes: &mut Vec<String>,
    ) -> Result<Sources> {
        let mut read = |name| {
            let text = host.variable(name).unwrap_or_default();
            if !text.is_empty() {
                notes.push(format!("Picked up {name}: {}", text.display()));
            }
            split_variable(text.as_bytes(), name).map(|words| attach_values(words, takes_value))
        };
        let (first, last) = (read("JAVA_TOOL_OPTIONS")?, read("_JAVA_OPTIONS")?);
        Sources::between(first, line, last, host)
    }

    /// The command line alone.
    pub fn of(line: &CommandLine, host: &dyn Host) -> Result<Sources> {
        Sources::between(Vec::new(), line, Vec::new(), host)
    }

    fn between(mut words: Vec<OsString>, line: &CommandLine, last: Vec<OsString>, host: &dyn Host) -> Result<Sources> {
        // The launcher always names a class path, though it may be only the default.
        words.retain(|word| after(word, "-Djava.class.path=").is_none());
        words.extend(line.vm_options.iter().cloned());
        match &line.program {
            Program::Jar(_) => words.retain(|word| !names_class_path(word)),
            Program::Source(_) => words.push("--add-modules=ALL-DEFAULT".into()),
            _ => {}
        }
        words.extend(last);
        Ok(Sources { words: expand_files(words, host)? })
    }

    /// The value of the last `--name=value`.
    pub fn value_of(&self, name: &str) -> Option<&OsStr> {
        self.words.iter().rev().find_map(|word| after(after(word, name)?, "="))
    }

    /// Puts the options that `jlink --add-options` has stored before all others.
    pub fn add_from_image(&mut self, text: &[u8], release: u16, host: &dyn Host) -> Result<()> {
        let words = expand_files(split_variable(text, "the options in the JDK's image")?, host)?;
        // A vendor's image may have flags that only its own VM knows, and that no user can take out.
        let is_known = |flag| !matches!(Flags::default().set(flag, release), Err(Mistake::UnknownFlag(_)));
        let words =
            words.iter().filter(|word| after(word, FLAGS_FILE).is_some() || after(word, "-XX:").is_none_or(is_known));
        self.words.splice(..0, words.cloned());
        Ok(())
    }

    /// The entries of the last `-XX:Flags` file, such as `+UseSerialGC`.
    pub(crate) fn flags_file(&self, host: &dyn Host) -> Result<Vec<OsString>> {
        let file = self.words.iter().rev().find_map(|word| after(word, FLAGS_FILE));
        file.map_or(Ok(Vec::new()), |file| Ok(split_flags(&host.read(file)?)))
    }
}

fn names_class_path(word: &OsStr) -> bool {
    after(word, "--class-path=").or(after(word, "-Djava.class.path=")).is_some()
}

/// A variable may spell an option as the command line does, in two words.
fn attach_values(words: Vec<OsString>, takes_value: &dyn Fn(&OsStr) -> bool) -> Vec<OsString> {
    let (mut words, mut attached) = (words.into_iter(), Vec::new());
    while let Some(word) = words.next() {
        let value = if takes_value(&word) { words.next() } else { None };
        attached.push(match value {
            Some(value) => vm_word(&word.to_string_lossy(), &value),
            None => word,
        });
    }
    attached
}

fn expand_files(words: Vec<OsString>, host: &dyn Host) -> Result<Vec<OsString>> {
    let mut expanded = Vec::with_capacity(words.len());
    for word in words {
        let Some(file) = after(&word, OPTIONS_FILE) else {
            expanded.push(word);
            continue;
        };
        let inner = split_variable(&host.read(file)?, &file.to_string_lossy())?;
        if inner.iter().any(|word| after(word, OPTIONS_FILE).is_some()) {
            return mistake(format!("{}: a file of VM options may not name another", file.display()));
        }
        expanded.extend(inner);
        check_count(expanded.len())?;
    }
    Ok(expanded)
}
