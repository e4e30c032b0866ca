use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use grimsey_classpath::InflatedStore;
use grimsey_profile::files::Draft;

use super::Folder;
use crate::cache::store::{ReadError, Store, Update};

const A: &str = "a-0000000a";
const B: &str = "b-0000000b";
const C: &str = "c-0000000c";

fn listed(store: &Store) -> Vec<String> {
    store.list().into_iter().map(|file| file.name).collect()
}

fn set_mode(path: &Path, mode: u32) {
    fs::set_permissions(path, Permissions::from_mode(mode)).unwrap();
}

#[test]
fn a_file_is_replaced_whole_and_its_reader_keeps_the_old_one() {
    let folder = Folder::new();
    assert_eq!(folder.store.read(A), Err(ReadError::Missing));
    folder.store.write(A, b"first").unwrap();
    let mapped = folder.store.read(A).unwrap();
    folder.store.write(A, b"2nd").unwrap();
    assert_eq!((mapped, folder.store.read(A)), (&b"first"[..], Ok(&b"2nd"[..])));
    assert_eq!(folder.file_names(), [format!("{A}.warm")]);
}

#[test]
fn any_damage_is_noticed() {
    let folder = Folder::new();
    folder.store.write(A, b"some content").unwrap();
    folder.with_each_damage(A, || assert_eq!(folder.store.read(A), Err(ReadError::Damaged)));
}

#[test]
fn writers_need_no_lock_for_readers_to_see_whole_files() {
    let store = &Folder::new().store;
    store.write(A, &[0; 5000]).unwrap();
    std::thread::scope(|scope| {
        for writer in 1..=4 {
            scope.spawn(move || {
                for _ in 0..25 {
                    store.write(A, &[writer; 5000]).unwrap();
                    store.evict();
                    let content = store.read(A).unwrap();
                    assert_eq!(content, [content[0]; 5000]);
                }
            });
        }
    });
}

#[test]
fn what_another_user_can_write_to_is_not_used() {
    let folder = Folder::new();
    folder.store.write(A, b"code").unwrap();
    let mode = |path: &Path| path.metadata().unwrap().permissions().mode() & 0o777;
    assert_eq!((mode(folder.store.folder()), mode(&folder.path(A))), (0o700, 0o600));

    set_mode(&folder.path(A), 0o620);
    assert_eq!(folder.store.read(A), Err(ReadError::NotPrivate));
    assert!(folder.store.open_unchecked(A).is_none());

    set_mode(folder.store.folder(), 0o702);
    assert!(folder.store.write(B, b"code").is_err());
    assert!(
        Store::open(folder.store.folder(), 100).is_err_and(|error| error.ends_with("another user can write to it"))
    );
}

/// Three files of which two fit, the first being the one that has been unused for longest.
fn overfull() -> Folder {
    let folder = Folder::with_limit(250);
    for (name, hours) in [(A, 3), (B, 2), (C, 1)] {
        folder.store.write(name, &[0; 100]).unwrap();
        folder.set_age(name, hours);
    }
    folder
}

#[test]
fn eviction_takes_what_has_been_unused_for_longest() {
    let folder = overfull();
    folder.store.evict();
    assert_eq!(listed(&folder.store), [C, B]);
}

#[test]
fn a_use_puts_off_eviction() {
    let folder = overfull();
    folder.store.apply(Update { name: A.to_owned(), content: None }).unwrap();
    folder.store.evict();
    assert_eq!(listed(&folder.store), [A, C]);
}

#[test]
fn a_file_over_the_limit_is_refused_and_costs_no_other() {
    let folder = overfull();
    assert_eq!(folder.store.write(A, &[1; 251]).unwrap_err().to_string(), "it is larger than the cache may be");
    assert_eq!(folder.store.read(A), Ok(&[0; 100][..]));
}

#[test]
fn a_read_only_store_changes_nothing() {
    let mut folder = overfull();
    folder.store.is_read_only = true;
    assert!(folder.store.write(A, b"new").is_err());
    folder.store.touch(A);
    folder.store.remove(B);
    folder.store.evict();
    assert_eq!(listed(&folder.store), [C, B, A]);
}

#[test]
fn other_files_in_the_folder_are_left_alone() {
    let folder = overfull();
    let others = [".unfinished-novel.txt", "keep-me.warm", "notes-0000000d.txt"];
    for name in others {
        fs::write(folder.store.folder().join(name), [0; 1000]).unwrap();
    }
    folder.store.evict();
    assert_eq!(listed(&folder.store), [C, B]);
    folder.store.clear().unwrap();
    assert_eq!(folder.file_names(), others);
}

#[test]
fn what_killed_runs_were_writing_is_swept_and_what_live_ones_are_is_not() {
    for sweep in [Store::evict, |store: &Store| store.clear().unwrap()] {
        let folder = Folder::new();
        fs::create_dir(folder.store.folder()).unwrap();
        fs::write(folder.store.folder().join(".grimsey-unfinished-killed"), "half").unwrap();
        fs::write(folder.path(".unfinished-killed"), "half").unwrap();
        folder.set_age(".unfinished-killed", 1);
        fs::write(folder.path(".unfinished-recent"), "half").unwrap();
        let mut draft = Draft::new(folder.store.folder(), 0o600).unwrap();
        let locked = draft.path().unwrap().file_name().unwrap().to_str().unwrap();

        sweep(&folder.store);
        assert_eq!(folder.file_names(), [locked, ".unfinished-recent.warm"]);
    }
}

#[test]
fn an_inflated_file_is_found_by_its_deflated_bytes_and_its_crc() {
    let store = &Folder::new().store;
    let inflated: Vec<u8> = (0..200_000_u32).map(|number| (number % 251) as u8).collect();
    store.save(b"deflated", 1, &inflated);
    assert_eq!(store.load(b"deflated", 1), Some(&inflated[..]));
    assert_eq!((store.load(b"deflated", 2), store.load(b"other", 1)), (None, None));
}
