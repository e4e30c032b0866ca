use std::fs;

use grimsey_classpath::ClassPath;
use grimsey_runtime::saved::fingerprint::ClassKey;
use grimsey_runtime::tiering::advice::SavedCode;

use super::Folder;
use crate::cache::entry::{Entry, Header, MAX_AGE, Program, Record};
use crate::cache::provenance::Provenance;
use crate::cache::setup::Setup;
use crate::cache::store::ReadError;
use crate::cache::{commands, lookup};

const BUILD: &str = "this build";

fn program(main: &str, files: &[(&str, u64)]) -> Program {
    Program { main: main.to_owned(), files: files.iter().map(|&(name, size)| (name.to_owned(), size)).collect() }
}

fn record(method: &'static str, versions: u32) -> Record {
    let code = (0..versions).map(|target| SavedCode { entry: Some(target), bytes: b"code".into() }).collect();
    let class = ClassKey { fingerprint: 1, dimensions: 0 };
    Record { class, class_name: b"A", method_name: method.as_bytes(), age: 0, advice: b"counts".into(), code }
}

fn encode(build: &str, program: &Program, provenance: Provenance, records: Vec<(u64, Record)>) -> &'static [u8] {
    let header = Header { setup: Setup::of_build(build), program: program.clone(), saves: 3 };
    Entry::encode(&header, provenance, records).leak()
}

/// Returns the entry's name.
fn save(folder: &Folder, build: &str, program: &Program, provenance: Provenance) -> String {
    let name = program.entry_name(&Setup::of_build(build));
    folder.store.write(&name, encode(build, program, provenance, vec![(1, record("m", 1))])).unwrap();
    name
}

fn origin(folder: &Folder, program: &Program) -> String {
    let (entry, origin) = lookup::similar(&folder.store, &Setup::of_build(BUILD), program, |_| true);
    assert_eq!(entry.is_some(), origin.starts_with("It started from"));
    origin
}

#[test]
fn of_two_records_for_a_method_the_one_with_more_code_stays() {
    let records = vec![(9, record("late", 0)), (4, record("less", 1)), (4, record("more", 2)), (4, record("none", 0))];
    let entry = Entry::parse(encode(BUILD, &program("Main", &[]), Provenance([7; 8]), records)).unwrap();
    let found: Vec<_> = entry.records().map(|(key, record)| (key, record.method_name, record.code.len())).collect();
    assert_eq!(found, [(4, &b"more"[..], 2), (9, b"late", 0)]);
    assert_eq!(entry.find(4).unwrap().advice, &b"counts"[..]);
    assert!(entry.find(5).is_none());
    assert_eq!((entry.header.saves, entry.provenance), (3, Provenance([7; 8])));
}

#[test]
fn a_truncated_entry_gives_only_whole_records() {
    let bytes = encode(BUILD, &program("Main", &[]), Provenance::MIXED, vec![(1, record("m", 2)), (2, record("m", 2))]);
    let mut counts = Vec::new();
    for entry in (0..=bytes.len()).filter_map(|length| Entry::parse(&bytes[..length])) {
        assert!(entry.records().all(|(_, record)| record.code.len() == 2 && record.code[1].bytes == &b"code"[..]));
        counts.push(entry.records().count());
    }
    counts.dedup();
    assert_eq!(counts, [0, 1, 2]);
}

#[test]
fn a_record_whose_method_no_longer_runs_ages_out() {
    let (mut kept, mut saves) = (record("m", 1), 0);
    while let Some(older) = kept.aged() {
        assert_eq!(older.code.len(), 1);
        (kept, saves) = (older, saves + 1);
    }
    assert_eq!(saves, MAX_AGE);
}

#[test]
fn a_program_keeps_its_entry_when_its_files_change() {
    let (folder, setup) = (Folder::new(), Setup::of_build(BUILD));
    let name = save(&folder, BUILD, &program("Main", &[("app.jar", 100)]), Provenance::MIXED);
    let own = |program: Program, may_read| lookup::own(&folder.store, &setup, &program, |_| may_read).err();
    assert_eq!(own(program("Main", &[("app.jar", 200)]), true), None);
    assert_eq!(own(program("Main", &[("app.jar", 200)]), false), Some(ReadError::Missing));
    assert_eq!(own(program("Other", &[("app.jar", 100)]), true), Some(ReadError::Missing));
    assert!(commands::list(&folder.store).contains("Main in app.jar: 1 methods, saved 3 times"));

    // Its name has only a hash of the setup.
    folder.store.write(&name, encode("other", &program("Main", &[]), Provenance::MIXED, Vec::new())).unwrap();
    assert_eq!(own(program("Main", &[("app.jar", 100)]), true), Some(ReadError::Damaged));
}

#[test]
fn a_program_without_an_entry_starts_from_one_with_its_main_class_and_a_file_in_common() {
    let folder = Folder::new();
    save(&folder, BUILD, &program("Main", &[("app-1.jar", 100), ("classes", 0)]), Provenance::MIXED);
    let found = "It started from the entry of Main in app-1.jar and 1 more";
    assert_eq!(origin(&folder, &program("Main", &[("app-1.jar", 101), ("new.jar", 5)])), found);
    assert_eq!(origin(&folder, &program("Main", &[("renamed.jar", 100)])), found);
    assert_eq!(origin(&folder, &program("", &[("app-1.jar", 100), ("classes", 0)])), found);
    assert_eq!(origin(&folder, &program("Main", &[("other.jar", 7), ("folder", 0)])), "It had no entry");
    assert_eq!(origin(&folder, &program("Other", &[("app-1.jar", 100)])), "It had no entry");

    let hidden =
        lookup::similar(&folder.store, &Setup::of_build(BUILD), &program("Main", &[("x.jar", 100)]), |_| false);
    assert!(hidden.0.is_none());
}

#[test]
fn an_entry_of_another_build_is_named_and_not_used() {
    let (folder, app) = (Folder::new(), program("Main", &[("app.jar", 100)]));
    save(&folder, "other", &app, Provenance::MIXED);
    assert_eq!(origin(&folder, &app), "Its entry was for another build of grimsey");
    save(&folder, BUILD, &app.with_any_main(), Provenance::MIXED);
    assert_eq!(origin(&folder, &app), "It started from the entry of any program in app.jar");
}

#[test]
fn only_the_very_files_that_made_an_entry_have_its_provenance() {
    let (folder, app) = (Folder::new(), program("Main", &[("app.jar", 22)]));
    let [jar, copy] = ["app.jar", "copy.jar"].map(|name| folder.parent.path().join(name));
    let empty_zip = [&b"PK\x05\x06"[..], &[0; 18]].concat();
    fs::write(&jar, &empty_zip).unwrap();
    fs::write(&copy, &empty_zip).unwrap();
    let of = |file: &std::path::Path| Provenance::of(&ClassPath::open(file.as_os_str()));

    let name = save(&folder, BUILD, &app, Provenance::MIXED);
    assert!(!of(&jar).has_made(&folder.store, &name));
    save(&folder, BUILD, &app, of(&jar));
    assert!(of(&jar).has_made(&folder.store, &name));
    assert!(!of(&copy).has_made(&folder.store, &name));
    fs::File::open(&jar).unwrap().set_modified(std::time::SystemTime::UNIX_EPOCH).unwrap();
    assert!(!of(&jar).has_made(&folder.store, &name));
}
