use std::fs;

use grimsey_classpath::ClassPath;

use super::{BUILD, Folder, header, program, record};
use crate::cache::entry::{Entry, Header, MAX_AGE, Records};
use crate::cache::lookup::{Choice, Kinship, Lookup};
use crate::cache::program::Program;
use crate::cache::provenance::Provenance;
use crate::cache::setup::Setup;

impl Folder {
    fn save_program(&self, program: &Program) -> String {
        self.save(header(program, &[]), Provenance::MIXED)
    }

    fn choose(&self, program: &Program) -> Choice {
        Lookup { store: &self.store, setup: &Setup::of_build(BUILD), may_read: &|_| true }.choose(program)
    }

    fn source(&self, program: &Program) -> Option<(String, Kinship)> {
        self.choose(program).source.map(|(entry, kinship)| (entry.name, kinship))
    }
}

#[test]
fn of_two_records_for_a_method_the_one_with_more_code_stays() {
    let (folder, mut records) = (Folder::new(), Records::default());
    for (key, method, versions) in [(9, "late", 0), (4, "less", 1), (4, "more", 2), (4, "none", 0)] {
        records.add(key, record(method, versions), |out| out.bytes.extend(method.bytes().rev()));
    }
    records.write(&folder.store, "a-0000000a", header(&program("Main", &[]), &[]), Provenance([7; 8])).unwrap();
    let entry = Entry::open(&folder.store, "a-0000000a").unwrap();
    let describe = |key| entry.find(key).map(|(record, advice)| (record.method_name, record.code.len(), advice.0));
    assert_eq!([4, 5, 9].map(describe), [Some((&b"more"[..], 2, &b"erom"[..])), None, Some((b"late", 0, b"etal"))]);
    assert_eq!((entry.header.methods, entry.records(|key| key != 9).count()), (2, 1));
    assert_eq!(entry.provenance, Provenance([7; 8]));
}

#[test]
fn any_damage_to_an_entry_is_noticed() {
    let (folder, app) = (Folder::new(), program("M", &[]));
    let name = folder.save_program(&app);
    folder.with_each_damage(&name, || assert_eq!(folder.choose(&app).hindrance.unwrap(), "Its entry was damaged"));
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
    let (folder, edited) = (Folder::new(), program("Main", &[("app.jar", 200)]));
    let name = folder.save_program(&program("Main", &[("app.jar", 100)]));
    assert_eq!(folder.source(&edited), Some((name, Kinship::Own)));
    let blind = Lookup { store: &folder.store, setup: &Setup::of_build(BUILD), may_read: &|_| false };
    assert!(blind.choose(&edited).source.is_none());
}

#[test]
fn a_program_without_an_entry_starts_from_the_likeliest_with_its_main_class() {
    let folder = Folder::new();
    let first = folder.save_program(&program("Main", &[("app-1.jar", 100), ("classes", 0)]));
    let second = folder.save_program(&program("Main", &[("/other/tool.jar", 7), ("/other/classes", 0)]));
    folder.set_age(&first, 1);
    let source =
        |main, files: &[_]| folder.source(&program(main, files)).filter(|it| it.1 == Kinship::Relative).map(|it| it.0);
    assert_eq!(source("Main", &[("app-1.jar", 101), ("new.jar", 5)]), Some(first.clone()));
    assert_eq!(source("Main", &[("renamed.jar", 100)]), Some(first.clone()));
    assert_eq!(source("Main", &[("classes", 0)]), Some(first.clone()));
    assert_eq!(source("Main", &[("app-2.10.jar", 5)]), Some(first.clone()));
    assert_eq!(source("", &[("app-1.jar", 100), ("classes", 0)]), Some(first));
    assert_eq!(source("Main", &[("random.jar", 9)]), Some(second));
    assert_eq!(source("Other", &[("app-1.jar", 100)]), None);
}

#[test]
fn a_first_run_takes_from_the_program_with_its_libraries_or_else_with_most_of_the_jdk() {
    let folder = Folder::new();
    let with_library = folder.save_program(&program("A", &[("a.jar", 1), ("guava.jar", 900)]));
    let largest = folder.save(Header { jdk_classes: 2000, ..header(&program("B", &[]), &[]) }, Provenance::MIXED);
    assert_eq!(folder.source(&program("C", &[("/lib/guava.jar", 900)])), Some((with_library, Kinship::Stranger)));
    assert_eq!(folder.source(&program("C", &[("c.jar", 5)])), Some((largest, Kinship::Stranger)));
    assert_eq!(folder.source(&program("", &[("/lib/guava.jar", 900)])), None);
}

#[test]
fn an_entry_of_another_build_is_named_and_not_used_and_one_of_another_processor_is_both() {
    let (folder, app) = (Folder::new(), program("Main", &[("app.jar", 100)]));
    folder.save(Header { setup: Setup::of_build("other"), ..header(&app, &[]) }, Provenance::MIXED);
    let Choice { source, hindrance } = folder.choose(&app);
    assert!(source.is_none() && hindrance.unwrap() == "Its entry was for another build of grimsey");
    folder.save(Header { setup: Setup::of_build(BUILD).on_processor("avx"), ..header(&app, &[]) }, Provenance::MIXED);
    let Choice { source, hindrance } = folder.choose(&app);
    assert!(source.is_some() && hindrance.unwrap().contains("it had avx"));
    let compiled = folder.save_program(&app.with_any_main());
    assert_eq!(folder.source(&app), Some((compiled, Kinship::Relative)));
}

#[test]
fn only_the_very_files_that_made_an_entry_have_its_provenance() {
    let (folder, app) = (Folder::new(), program("Main", &[("app.jar", 22)]));
    let [jar, copy] = ["app.jar", "copy.jar"].map(|name| folder.parent.path().join(name));
    let empty_zip = [&b"PK\x05\x06"[..], &[0; 18]].concat();
    fs::write(&jar, &empty_zip).unwrap();
    fs::write(&copy, &empty_zip).unwrap();
    let of = |file: &std::path::Path| Provenance::of(&ClassPath::open(file.as_os_str()));

    let name = folder.save_program(&app);
    assert!(!of(&jar).has_made(&folder.store, &name));
    folder.save(header(&app, &[]), of(folder.parent.path()));
    assert!(!of(folder.parent.path()).has_made(&folder.store, &name));
    folder.save(header(&app, &[]), of(&jar));
    assert!(of(&jar).has_made(&folder.store, &name));
    assert!(!of(&copy).has_made(&folder.store, &name));
    fs::File::open(&jar).unwrap().set_modified(std::time::SystemTime::UNIX_EPOCH).unwrap();
    assert!(!of(&jar).has_made(&folder.store, &name));
}
