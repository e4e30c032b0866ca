//! A test program, and the settings in the comment lines at its top.

use std::fs;
use std::path::{Path, PathBuf};

use grimsey_classpath::RELEASES;

use crate::support::{files_of_type, in_repository, tools};

const DEFAULT_GC_STRESS: u32 = 2000;

#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    Class,
    /// As an Android build makes it: optimised, with lambdas and the like turned into classes.
    Dex,
    /// Not desugared, so that `invokedynamic` becomes `invoke-custom`.
    DexIndy,
    Smali,
}

impl Form {
    pub fn name(self) -> &'static str {
        match self {
            Form::Class => "class",
            Form::Dex => "dex",
            Form::DexIndy => "dex-indy",
            Form::Smali => "smali",
        }
    }
}

#[derive(Default)]
pub struct Program {
    pub name: String,
    pub main_class: String,
    /// A Java file, or a folder of smali files.
    pub source: PathBuf,
    pub forms: Vec<Form>,
    /// The first release of the JDK that it runs on, and the last.
    pub since: u16,
    until: Option<u16>,
    pub uses_preview: bool,
    pub javac_options: Vec<String>,
    pub options: Vec<String>,
    pub args: Vec<String>,
    pub gc_stress: u32,
    pub exit_code: i32,
    pub expected_stdout: PathBuf,
    pub expected_stderr: Option<PathBuf>,
    pub keeps_invokedynamic: bool,
    pub names_variables: bool,
    pub deleted: Vec<String>,
    /// Pairs of a class, and the class that takes its place and name.
    pub replaced: Vec<String>,
    pub as_resources: Vec<String>,
}

/// Those that `GRIMSEY_TEST_PROGRAMS` names, or else all, if they run on the JDK under test.
pub fn chosen() -> Vec<Program> {
    let mut programs = all();
    if let Ok(names) = std::env::var("GRIMSEY_TEST_PROGRAMS") {
        let names: Vec<&str> = names.split_whitespace().collect();
        for name in &names {
            assert!(programs.iter().any(|program| program.name == *name), "there is no test program {name}");
        }
        programs.retain(|program| names.contains(&&*program.name));
    }
    let release = tools::JDK.release();
    programs.retain(|program| program.since <= release && program.until.is_none_or(|last| release <= last));
    programs
}

fn all() -> Vec<Program> {
    let top = in_repository("tests/programs");
    let java = files_of_type(&top, "java").into_iter().filter(|file| file.parent() == Some(&top));
    let mut smali = files_of_type(&in_repository("tests/smali"), "txt");
    smali.retain(|file| file.ends_with("expected.txt"));
    java.map(|file| Program::java(&file)).chain(smali.iter().map(|expected| Program::smali(expected))).collect()
}

impl Program {
    fn new(source: &Path, expected_stdout: PathBuf, forms: Vec<Form>) -> Program {
        let name = source.file_stem().unwrap().to_str().unwrap().to_owned();
        let (main_class, source) = (name.clone(), source.to_owned());
        let (since, gc_stress) = (RELEASES[0], DEFAULT_GC_STRESS);
        Program { name, main_class, source, forms, expected_stdout, since, gc_stress, ..Program::default() }
    }

    fn java(file: &Path) -> Program {
        let mut program = Program::new(file, file.with_extension("out"), vec![Form::Class, Form::Dex]);
        program.read_header(file, "//");
        if program.keeps_invokedynamic && program.forms.contains(&Form::Dex) {
            program.forms.push(Form::DexIndy);
        }
        program
    }

    fn smali(expected: &Path) -> Program {
        let mut program = Program::new(expected.parent().unwrap(), expected.to_owned(), vec![Form::Smali]);
        program.main_class = "Main".to_owned();
        program.read_header(&expected.with_file_name("Main.smali"), "##");
        program
    }

    fn read_header(&mut self, file: &Path, marker: &str) {
        let text = fs::read_to_string(file).unwrap_or_else(|error| panic!("{}: {error}", file.display()));
        for line in text.lines().map_while(|line| line.strip_prefix(marker)) {
            assert!(self.set(line).is_some(), "{}: `{line}` is not a setting; see tests/README.md", file.display());
        }
    }

    fn set(&mut self, line: &str) -> Option<()> {
        let (key, value) = line.split_once(':').unwrap_or((line, ""));
        let release = || value.trim().parse().ok().filter(|release| RELEASES.contains(release));
        let words = value.split_whitespace().map(str::to_owned);
        match (key.trim(), value.trim()) {
            ("forms", "class") => self.forms = vec![Form::Class],
            ("forms", "debug") => (self.forms, self.names_variables) = (vec![Form::Class, Form::DexIndy], true),
            ("since", _) => self.since = release()?,
            ("until", _) => self.until = Some(release()?),
            ("preview", "") => {
                self.uses_preview = true;
                self.javac_options.push("--enable-preview".to_owned());
                self.options.push("--enable-preview".to_owned());
            }
            ("modules", modules) => {
                self.javac_options.push(format!("--add-modules={modules}"));
                self.options.push(format!("--add-modules={modules}"));
            }
            ("options", _) => self.options.extend(words),
            ("args", _) => self.args.extend(words),
            ("gc-stress", number) => self.gc_stress = number.parse().ok()?,
            ("exit", number) => self.exit_code = number.parse().ok()?,
            ("stderr", "compare") => self.expected_stderr = Some(self.expected_stdout.with_extension("err")),
            ("invokedynamic", "keep") => self.keeps_invokedynamic = true,
            ("delete", _) => self.deleted.extend(words),
            ("replace", _) => self.replaced.extend(words),
            ("as-resource", _) => self.as_resources.extend(words),
            _ => return None,
        }
        Some(())
    }
}
