//! Input of absurd size works or is refused, at once.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use flate2::write::DeflateEncoder;
use rawzip::{CompressionMethod, DataDescriptorOutput, ZipArchiveWriter};

use crate::support::{cache, tools, vm};

/// A release build on an idle machine needs less than a second.
const PATIENCE: Duration = Duration::from_secs(15);
const DEPTH: usize = 1000;
const PRINT: &str = "sget-object v1, Ljava/lang/System;->out:Ljava/io/PrintStream;
    invoke-virtual {v1, v0}, Ljava/io/PrintStream;->println(I)V";

fn run(options: &str, class_path: &Path) -> vm::Outcome {
    let started = Instant::now();
    let outcome = vm::run(vm::command().args(options.split_whitespace()).arg("-cp").arg(class_path).arg("Main"));
    println!("{options} {}: {:?}", class_path.display(), started.elapsed());
    assert!(started.elapsed() < PATIENCE, "{outcome}");
    outcome
}

#[track_caller]
fn assert_prints(options: &str, class_path: &Path, expected: &str) {
    for mode in ["", "--eager"] {
        let outcome = run(&format!("{options} {mode}"), class_path);
        assert_eq!((outcome.exit_code(), &*outcome.stdout), (Some(0), expected), "{outcome}");
    }
}

/// `command` gets a file for each of the `classes`, and runs in the folder that this returns.
fn assembled(name: &str, command: &str, classes: impl Iterator<Item = String>) -> PathBuf {
    cache::built(name, &[], include_str!("limits.rs"), |folder| {
        let write = |(number, text)| {
            fs::write(folder.join(format!("{number}.txt")), text).unwrap();
            format!("{number}.txt")
        };
        let (files, words): (Vec<_>, Vec<_>) = (classes.enumerate().map(write).collect(), command.split(' ').collect());
        tools::output_of(Command::new(words[0]).args(&words[1..]).args(files).current_dir(folder));
    })
}

/// A class whose `sum` adds up 60,000 registers, with a branch before every `block` of them.
fn many_registers(block: usize) -> PathBuf {
    let fill: String = (2..60_000).map(|register| format!("move/16 v{register}, v1\n")).collect();
    let add = |register| {
        let branch =
            if register % block == 0 { format!("if-eqz v1, :b{register}\nnop\n:b{register}\n") } else { String::new() };
        format!("{branch}move/from16 v1, v{register}\nadd-int/2addr v0, v1\n")
    };
    let (sum, calls) = ((2..60_000).map(add).collect::<String>(), "invoke-static {}, LMain;->sum()I\n".repeat(100));
    let class = format!(
        ".class public LMain;\n.super Ljava/lang/Object;
         .method static sum()I\n.registers 60000\nconst/4 v0, 0\nconst/4 v1, 1\n{fill}{sum}return v0\n.end method
         .method public static main([Ljava/lang/String;)V\n.registers 3\n{calls}move-result v0\n{PRINT}
         return-void\n.end method"
    );
    assembled(&format!("registers.{block}"), "smali assemble", [class].into_iter()).join("out.dex")
}

#[test]
fn a_method_of_60_000_registers_runs_unless_it_has_thousands_of_blocks_too() {
    assert_prints("", &many_registers(1000), "59998\n");
    let outcome = run("", &many_registers(10));
    assert!(outcome.exit_code() == Some(1) && outcome.stderr.contains("VerifyError"), "{outcome}");
}

#[test]
fn a_hierarchy_may_be_as_deep_as_the_stack_allows() {
    // Each class adds one to what its superclass returns.
    let parent = |level: usize| if level == 0 { "java/lang/Object".to_owned() } else { format!("C{}", level - 1) };
    let name = |level: usize| if level == DEPTH { "Main".to_owned() } else { format!("C{level}") };
    let jasmin = (0..=DEPTH).map(|level| {
        let (name, parent) = (name(level), parent(level));
        format!(
            ".class public {name}\n.super {parent}
             .method public <init>()V\naload_0\ninvokespecial {parent}/<init>()V\nreturn\n.end method
             .method public hashCode()I\n.limit stack 2\n{}\nireturn\n.end method
             .method public static main([Ljava/lang/String;)V\n.limit stack 3
             getstatic java/lang/System/out Ljava/io/PrintStream;\nnew {name}\ndup\ninvokespecial {name}/<init>()V
             invokevirtual C0/hashCode()I\ninvokevirtual java/io/PrintStream/println(I)V\nreturn\n.end method\n",
            if level == 0 {
                "iconst_0".into()
            } else {
                format!("aload_0\ninvokespecial {parent}/hashCode()I\niconst_1\niadd")
            }
        )
    });
    let classes = assembled("hierarchy", "jasmin", jasmin);
    let dex = cache::built("hierarchy.dex", &[], include_str!("limits.rs"), |folder| tools::d8(&[], &classes, folder));
    for class_path in [classes, dex.join("classes.dex")] {
        assert_prints("-Xss4m", &class_path, "1000\n");
        let outcome = run("-Xss256k", &class_path);
        assert!(outcome.exit_code() == Some(1) && outcome.stderr.contains("StackOverflowError"), "{outcome}");
    }
}

#[test]
fn a_zip_that_inflates_to_gigabytes_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    // Deflated once, and written as every entry.
    let zeros = vec![0; 16 << 20];
    let mut encoder = flate2::CrcWriter::new(DeflateEncoder::new(Vec::new(), flate2::Compression::default()));
    encoder.write_all(&zeros).unwrap();
    let (crc, deflated) = (encoder.crc().sum(), encoder.into_inner().finish().unwrap());
    for (name, first, extension) in [("bomb.apk", "classes.dex", "dex"), ("bomb.jar", "Main.class", "class")] {
        let path = folder.path().join(name);
        let mut zip = ZipArchiveWriter::new(File::create(&path).unwrap());
        let others = (2..=256).map(|number| format!("classes{number}.{extension}"));
        for name in [first.to_owned()].into_iter().chain(others) {
            let (mut entry, _) = zip.new_file(name).compression_method(CompressionMethod::DEFLATE).start().unwrap();
            entry.write_all(&deflated).unwrap();
            entry.finish(DataDescriptorOutput::new(crc, zeros.len() as u64)).unwrap();
        }
        zip.finish().unwrap();
        let outcome = run("", &path);
        let reason = format!("{name} at 0x0: its code inflates to 4294967296 bytes, over the limit");
        assert!(outcome.exit_code() == Some(1) && outcome.stderr.contains(&reason), "{outcome}");
    }
}
