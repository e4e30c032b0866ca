//! The programs of `tests/smali`, whole and damaged.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::LazyLock;

use grimsey_bytecode::dex::DexClasses;
use grimsey_bytecode::verify;
use grimsey_bytecode::{Body, Result};
use grimsey_dex::{DexFile, Opcode};

use crate::{assemble, classes};

static PROGRAMS: LazyLock<Vec<Vec<u8>>> = LazyLock::new(|| {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/smali");
    let paths: BTreeSet<_> = folder.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    let programs = paths.iter().filter(|path| path.join("expected.txt").exists());
    programs.map(|path| assemble(&format!("program-{}", path.file_name().unwrap().display()), path)).collect()
});

#[test]
fn every_opcode_is_in_some_program() {
    let mut missing: BTreeSet<_> = Opcode::ALL.iter().map(|opcode| opcode.mnemonic()).collect();
    for bytes in PROGRAMS.iter() {
        let dex = DexFile::parse("program.dex", bytes).unwrap();
        dex.verify_checksum().unwrap();
        for class in dex.class_defs() {
            for code in dex.class_data(&class).unwrap().methods().filter_map(|method| dex.code(method).unwrap()) {
                for instruction in code.instructions() {
                    missing.remove(instruction.unwrap().opcode.mnemonic());
                }
            }
        }
    }
    assert!(missing.is_empty(), "no program in tests/smali uses {missing:?}");
}

/// Asks for everything that a file can tell, and passes on what became of each method with code.
fn read_everything(bytes: &[u8], mut lowered: impl FnMut(Result<Body>)) -> Result<()> {
    let classes = DexClasses::new(DexFile::parse("program.dex", bytes)?)?;
    for index in 0..classes.dex().class_count() {
        let class = classes.class(index)?;
        classes.find(class.name);
        for (at, method) in class.methods.iter().enumerate() {
            if method.flags & grimsey_bytecode::access::ABSTRACT == 0 {
                let subject = verify::Subject::of(&class, at);
                let verified = |mut body| verify::method(&mut body, subject, &mut |_| None).map(|_| body);
                lowered(class.source.lower(at).and_then(verified));
            }
            class.source.line(at, 3);
            class.source.method_details(at)?;
        }
        for field in 0..class.fields.len() {
            class.source.field_details(field)?;
        }
        class.source.details()?;
    }
    Ok(())
}

#[test]
fn every_method_lowers_to_a_sound_body() {
    for bytes in PROGRAMS.iter() {
        read_everything(bytes, |body| body.unwrap().check().unwrap()).unwrap();
    }
}

#[test]
fn a_damaged_file_gives_an_error_or_a_sound_body() {
    let mut state = 0x9e37_79b9_7f4a_7c15_u64;
    let mut random = |bound: usize| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (state >> 33) as usize % bound
    };
    let mut refused = 0;
    for original in PROGRAMS.iter().chain([&*classes::ANNOTATED]) {
        for _ in 0..1000 {
            let mut bytes = original.clone();
            for _ in 0..=random(8) {
                let at = random(bytes.len());
                bytes[at] ^= if random(2) == 0 { 1 << random(8) } else { random(256) as u8 };
            }
            let verdict = read_everything(&bytes, |body| match body {
                Ok(body) => body.check().unwrap_or_else(|error| panic!("{error}\n{body}")),
                Err(_) => refused += 1,
            });
            refused += usize::from(verdict.is_err());
        }
    }
    assert!(refused > 1000, "the damage went unnoticed");
}
