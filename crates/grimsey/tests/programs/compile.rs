//! Turns a test program into the file that goes on the class path.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use grimsey_classpath::RELEASES;

use crate::program::{Form, Program};
use crate::support::tools::{self, Tools};
use crate::support::{cache, files_of_type, in_repository};

const RECIPE: &str = include_str!("compile.rs");

pub fn artifact(program: &Program, form: Form) -> PathBuf {
    let is_portable = program.since == RELEASES[0] && !program.uses_preview;
    let tools = if is_portable { &*tools::PORTABLE } else { &*tools::CURRENT };
    let support = in_repository("tests/programs/support");
    let name = format!("{}.{}.{}", program.name, form.name(), tools.jdk.version());
    let built = |file: &str, build: &dyn Fn(&Path, &Path)| {
        cache::built(&name, &[&program.source, &support], RECIPE, |folder| build(folder, &folder.join(file))).join(file)
    };
    let dexed = |options: &[&str]| {
        let compiled = artifact(program, Form::Class);
        built("program.apk", &|folder, apk| {
            let dex = folder.join("dex");
            tools.d8(options, &compiled.with_file_name("classes"), &dex);
            tools.jar(&["--no-manifest"], &[&dex, &compiled.with_file_name("resources")], apk);
        })
    };
    match form {
        Form::Class => built("program.jar", &|folder, jar| compile(tools, program, folder, jar)),
        Form::Dex => dexed(&["--release"]),
        Form::DexIndy => dexed(&["--debug", "--no-desugaring"]),
        Form::Smali => built("program.dex", &|_, dex| assemble(&program.source, dex)),
    }
}

fn compile(tools: &Tools, program: &Program, folder: &Path, jar: &Path) {
    let (classes, resources) = (folder.join("classes"), folder.join("resources"));
    let concat =
        if program.keeps_invokedynamic { "-XDstringConcat=indyWithConstants" } else { "-XDstringConcat=inline" };
    let sources = program.source.parent().unwrap().to_str().unwrap();
    let names = if program.names_variables { "-g" } else { "-g:source,lines" };
    let mut options = vec![concat, names, "-XDignore.symbol.file", "-sourcepath", sources];
    options.extend(program.javac_options.iter().map(String::as_str));
    tools.javac(&options, &[&program.source], &classes);

    let class_file = |name: &str| classes.join(format!("{name}.class"));
    for name in &program.deleted {
        fs::remove_file(class_file(name)).unwrap();
    }
    for pair in program.replaced.chunks(2) {
        let [old, new] = pair else { panic!("`replace` takes pairs of classes") };
        fs::write(class_file(old), renamed(fs::read(class_file(new)).unwrap(), new, old)).unwrap();
        fs::remove_file(class_file(new)).unwrap();
    }
    fs::create_dir(&resources).unwrap();
    for name in &program.as_resources {
        fs::rename(class_file(name), resources.join(format!("{name}.bin"))).unwrap();
    }
    tools.jar(&["--no-manifest"], &[&classes, &resources], jar);
}

fn renamed(mut class_file: Vec<u8>, from: &str, to: &str) -> Vec<u8> {
    assert_eq!(from.len(), to.len(), "{from} and {to} must be equally long, so that the class file keeps its layout");
    for at in 0..class_file.len() {
        if class_file[at..].starts_with(from.as_bytes()) {
            class_file[at..][..to.len()].copy_from_slice(to.as_bytes());
        }
    }
    class_file
}

fn assemble(source: &Path, dex: &Path) {
    let mut smali = Command::new("smali");
    smali.args(["assemble", "--api", "28", "--output"]).arg(dex).args(files_of_type(source, "smali"));
    tools::output_of(&mut smali);
    // smali exits with 0 after a syntax error.
    assert!(dex.exists(), "{smali:?} wrote nothing");
}
