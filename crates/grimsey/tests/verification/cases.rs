//! Reads the tables of cases, and assembles each case into a class that extends `Base`.
//!
//! `NEW(Class)` makes an object, `OF` calls `Base.of`, and a line that starts with `METHOD(...)` starts another method.
//! In DEX they work on `v0`.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::matrix;
use crate::support::{cache, files_of_type, in_repository, tools};

#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    Class,
    Dex,
}

pub struct Case {
    pub name: String,
    pub outcome: String,
    superclass: String,
    interface: Option<String>,
    code: String,
}

impl Format {
    fn name(self) -> &'static str {
        if self == Format::Class { "class" } else { "dex" }
    }

    pub fn cases(self) -> Vec<Case> {
        let table = fs::read_to_string(in_repository(&format!("tests/verification/{}.cases", self.name()))).unwrap();
        let case = |text: &str| {
            let (heading, code) = text.split_once('\n').unwrap();
            let (class, outcome) = heading.split_once(": ").unwrap();
            let after = |word| class.split_once(word).map(|parts| parts.1.to_owned());
            let (superclass, interface) = (after(" extends ").unwrap_or("Base".into()), after(" implements "));
            let name = class.split(' ').next().unwrap().into();
            Case { name, outcome: outcome.into(), superclass, interface, code: code.into() }
        };
        let matrix = if self == Format::Class { matrix::table() } else { String::new() };
        (table + &matrix).split("\n== ").skip(1).map(case).collect()
    }

    fn folder(self) -> PathBuf {
        let (sources, name) = (in_repository("tests/verification"), format!("verification.{}", self.name()));
        cache::built(&name, &[&sources], concat!(include_str!("cases.rs"), include_str!("matrix.rs")), |folder| {
            self.build(&sources, folder)
        })
    }

    pub fn class_path(self) -> String {
        let (folder, file) = (self.folder(), if self == Format::Class { "" } else { "cases.dex" });
        format!("{}:{}", folder.join(file).display(), folder.display())
    }

    /// The file that has the class `Specimen` alone.
    pub fn specimen(self) -> PathBuf {
        self.folder().join(if self == Format::Class { "Specimen.class" } else { "specimen/classes.dex" })
    }

    fn build(self, sources: &Path, folder: &Path) {
        let odd = folder.join("Odd.java");
        fs::write(&odd, matrix::classes()).unwrap();
        tools::javac(&[], &[files_of_type(sources, "java"), vec![odd]].concat(), folder);
        if self == Format::Dex {
            let alone = folder.join("specimen");
            fs::create_dir(&alone).unwrap();
            fs::copy(folder.join("Specimen.class"), alone.join("Specimen.class")).unwrap();
            tools::d8(&["--release"], &alone, &alone);
        }
        let write = |case: &Case| {
            let file = folder.join(format!("{}.txt", case.name));
            fs::write(&file, self.source(case)).unwrap();
            file
        };
        let files: Vec<PathBuf> = self.cases().iter().map(write).collect();
        match self {
            Format::Class => tools::output_of(Command::new("jasmin").arg("-d").arg(folder).args(files)),
            Format::Dex => tools::output_of(
                Command::new("smali").args(["assemble", "--output"]).arg(folder.join("cases.dex")).args(files),
            ),
        };
    }

    fn source(self, Case { name, superclass, interface, code, .. }: &Case) -> String {
        let (mut text, limits) = match self {
            Format::Class => {
                let interface =
                    interface.iter().map(|interface| format!(".implements {interface}\n")).collect::<String>();
                let header =
                    format!(".class public {name}\n.super {superclass}\n{interface}.field own Ljava/lang/Object;\n");
                (header, ".limit stack 8\n.limit locals 4")
            }
            Format::Dex => (format!(".class public L{name};\n.super L{superclass};\n"), ".locals 4"),
        };
        text += &format!(".method public static run()Ljava/lang/Object;\n{limits}\n");
        for line in code.lines().flat_map(|line| line.split(" | ")) {
            let argument = |name: &str| line.strip_prefix(name)?.strip_prefix('(')?.strip_suffix(')');
            text += &match (self, argument("NEW"), argument("METHOD")) {
                (_, _, Some(method)) => format!(".end method\n.method public {method}\n{limits}"),
                (Format::Class, Some(class), _) => format!("new {class}\ndup\ninvokespecial {class}/<init>()V"),
                (Format::Dex, Some(class), _) => {
                    format!("new-instance v0, L{class};\ninvoke-direct {{v0}}, L{class};-><init>()V")
                }
                (Format::Class, ..) if line == "OF" => "invokestatic Base/of(LBase;)Ljava/lang/String;".into(),
                (Format::Dex, ..) if line == "OF" => {
                    "invoke-static {v0}, LBase;->of(LBase;)Ljava/lang/String;\nmove-result-object v0".into()
                }
                _ => line.into(),
            };
            text.push('\n');
        }
        text + ".end method\n"
    }
}
