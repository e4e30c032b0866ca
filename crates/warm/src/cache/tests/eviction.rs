use std::fs;

use grimsey_profile::files::Draft;

use super::{Folder, header, program};
use crate::cache::commands;
use crate::cache::eviction::evict;
use crate::cache::provenance::Provenance;
use crate::cache::store::Store;

const PACKS: [&str; 3] = ["pack-0000000a", "pack-0000000b", "pack-0000000c"];

/// Three programs, each with a pack. Two fit, and `A` has been unused for longest.
fn overfull() -> (Folder, Vec<String>) {
    let folder = Folder::with_limit(25_000);
    let entries = [("A", 3), ("B", 2), ("C", 1)].into_iter().zip(PACKS).map(|((main, hours), pack)| {
        folder.store.write(pack, &[&[0; 10_000]]).unwrap();
        let name = folder.save(header(&program(main, &[("app.jar", 1)]), &[pack]), Provenance::MIXED);
        folder.set_age(&name, hours);
        // Only the entry's time counts.
        folder.set_age(pack, 10 - hours);
        name
    });
    let entries = entries.collect();
    (folder, entries)
}

fn present(folder: &Folder, entries: &[String]) -> Vec<(bool, bool)> {
    entries.iter().zip(PACKS).map(|(entry, pack)| (folder.store.has(entry), folder.store.has(pack))).collect()
}

#[test]
fn the_program_that_has_been_unused_for_longest_goes_whole_and_can_be_asked_about() {
    let (folder, entries) = overfull();
    evict(&folder.store, &[]);
    assert_eq!(present(&folder, &entries), [(false, false), (true, true), (true, true)]);
    let explanation = commands::explain(&folder.store, Some("A in")).unwrap();
    assert!(explanation.starts_with("A in app.jar\nIts entry of 1 MiB was evicted"), "{explanation}");
    assert_eq!(commands::explain(&folder.store, Some("B in")), None);
}

#[test]
fn a_small_program_does_not_outlast_a_later_one() {
    let (folder, _) = overfull();
    let small = folder.save(header(&program("Small", &[]), &[]), Provenance::MIXED);
    folder.set_age(&small, 4);
    evict(&folder.store, &[]);
    assert!(!folder.store.has(&small));
}

#[test]
fn a_use_puts_off_eviction() {
    let (folder, entries) = overfull();
    folder.store.touch(&entries[0]);
    evict(&folder.store, &[]);
    assert_eq!(present(&folder, &entries), [(true, true), (false, false), (true, true)]);
}

#[test]
fn a_pack_stays_while_any_entry_names_it_and_counts_once() {
    let (folder, entries) = overfull();
    folder.save(header(&program("D", &[("app.jar", 1)]), &PACKS[..1]), Provenance::MIXED);
    let listing = commands::list(&folder.store);
    assert!(
        listing.starts_with("      10 KiB  D in app.jar: 1 methods, saved 3 times, from /home/app.jar\n"),
        "{listing}"
    );
    assert!(
        listing.contains("       1 KiB  A in app.jar: 1 methods, saved 3 times, from /home/app.jar; it shares 10 KiB")
    );
    evict(&folder.store, &[PACKS[0].to_owned()]);
    assert_eq!(present(&folder, &entries), [(false, true), (false, false), (true, true)]);
}

#[test]
fn a_pack_in_no_entry_goes_unless_its_entry_may_be_about_to_come() {
    let folder = Folder::new();
    for pack in PACKS {
        folder.store.write(pack, &[b"code"]).unwrap();
    }
    folder.set_age(PACKS[0], 1);
    evict(&folder.store, &[PACKS[1].to_owned()]);
    assert_eq!(PACKS.map(|pack| folder.store.has(pack)), [false, false, true]);
}

#[test]
fn a_read_only_store_changes_nothing() {
    let (mut folder, entries) = overfull();
    let before = commands::list(&folder.store);
    folder.store.is_read_only = true;
    assert!(folder.store.write(&entries[0], &[b"new"]).is_err());
    folder.store.touch(&entries[0]);
    folder.store.remove(&entries[1]);
    evict(&folder.store, &[]);
    assert_eq!(commands::list(&folder.store), before);
}

#[test]
fn other_files_in_the_folder_are_left_alone() {
    let (folder, entries) = overfull();
    let others = [".unfinished-novel.txt", "keep-me.warm", "notes-0000000d.txt"];
    for name in others {
        fs::write(folder.store.folder().join(name), [0; 20_000]).unwrap();
    }
    evict(&folder.store, &[]);
    assert_eq!(present(&folder, &entries), [(false, false), (true, true), (true, true)]);
    folder.store.clear().unwrap();
    assert_eq!(folder.file_names(), others);
}

#[test]
fn what_killed_runs_were_writing_is_swept_and_what_live_ones_are_is_not() {
    for sweep in [|store: &Store| evict(store, &[]), |store: &Store| store.clear().unwrap()] {
        let folder = Folder::new();
        fs::create_dir(folder.store.folder()).unwrap();
        fs::write(folder.store.folder().join(".grimsey-unfinished-killed"), "half").unwrap();
        let mut draft = Draft::new(folder.store.folder(), 0o600).unwrap();
        let locked = draft.path().unwrap().file_name().unwrap().to_str().unwrap();

        sweep(&folder.store);
        assert_eq!(folder.file_names(), [locked]);
    }
}

#[test]
fn names_from_files_stay_text() {
    let folder = Folder::new();
    folder.save(header(&program("Ma\x1b[2Jin", &[("a\npp.jar", 1)]), &[]), Provenance::MIXED);
    let listing = commands::list(&folder.store);
    assert!(listing.lines().count() == 2 && !listing.contains('\x1b'), "{listing}");
}
