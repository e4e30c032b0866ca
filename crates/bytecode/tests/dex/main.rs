//! Tests of the DEX front end, on files that `smali` (Debian's `libsmali-java`) assembles.

mod classes;
mod lowering;
mod programs;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use grimsey_bytecode::ClassDef;
use grimsey_bytecode::dex::DexClasses;
use grimsey_dex::DexFile;

fn scratch(name: &str) -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("dex-front-end-{name}"))
}

/// Assembles a file, or a folder of them. `name` is unique among these tests.
fn assemble(name: &str, source: &Path) -> Vec<u8> {
    let dex = scratch(name).with_extension("dex");
    fs::write(&dex, "").unwrap();
    let output = Command::new("smali").args(["assemble", "--api", "28", "--output"]).arg(&dex).arg(source).output();
    let output = output.expect("smali is missing: install libsmali-java");
    let bytes = fs::read(dex).unwrap();
    // smali exits with 0 after a syntax error.
    assert!(!bytes.is_empty(), "{}", String::from_utf8_lossy(&output.stderr));
    bytes
}

fn assemble_text(name: &str, classes: &[&str]) -> Vec<u8> {
    let folder = scratch(name);
    fs::create_dir_all(&folder).unwrap();
    for (index, text) in classes.iter().enumerate() {
        fs::write(folder.join(format!("{index}.smali")), text).unwrap();
    }
    assemble(name, &folder)
}

fn open(bytes: Vec<u8>) -> &'static DexClasses<'static> {
    Box::leak(Box::new(DexClasses::new(DexFile::parse("test.dex", bytes.leak()).unwrap()).unwrap()))
}

fn class(classes: &'static DexClasses, name: &str) -> ClassDef<'static> {
    classes.class(classes.find(name.as_bytes()).unwrap()).unwrap()
}

fn method(class: &ClassDef, name: &str) -> usize {
    class.methods.iter().position(|method| method.name == name.as_bytes()).unwrap()
}
