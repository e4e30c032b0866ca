use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use grimsey_classpath::InflatedStore;

use super::Folder;
use crate::cache::eviction::evict;
use crate::cache::store::{ReadError, Store};

const A: &str = "a-0000000a";
const B: &str = "b-0000000b";

fn read(store: &Store, name: &str) -> Result<Vec<u8>, ReadError> {
    store.sections(name)?.read()
}

fn set_mode(path: &Path, mode: u32) {
    fs::set_permissions(path, Permissions::from_mode(mode)).unwrap();
}

#[test]
fn a_file_is_replaced_whole_and_its_reader_keeps_the_old_one() {
    let folder = Folder::new();
    assert_eq!(read(&folder.store, A), Err(ReadError::Missing));
    folder.store.write(A, &[b"first"]).unwrap();
    let (mapped, _) = folder.store.sections(A).unwrap().map().unwrap();
    folder.store.write(A, &[b"2nd"]).unwrap();
    assert_eq!((mapped, read(&folder.store, A)), (&b"first"[..], Ok(b"2nd".to_vec())));
    assert_eq!(folder.file_names(), [format!("{A}.warm")]);
}

#[test]
fn writers_need_no_lock_for_readers_to_see_whole_files() {
    let store = &Folder::new().store;
    store.write(A, &[&[0; 5000]]).unwrap();
    std::thread::scope(|scope| {
        for writer in 1..=4 {
            scope.spawn(move || {
                for _ in 0..25 {
                    store.write(A, &[&[writer; 5000]]).unwrap();
                    evict(store, &[]);
                    let content = read(store, A).unwrap();
                    assert_eq!(content, [content[0]; 5000]);
                }
            });
        }
    });
}

#[test]
fn what_another_user_can_write_to_is_not_used() {
    let folder = Folder::new();
    folder.store.write(A, &[b"code"]).unwrap();
    let mode = |path: &Path| path.metadata().unwrap().permissions().mode() & 0o777;
    assert_eq!((mode(folder.store.folder()), mode(&folder.path(A))), (0o700, 0o600));

    set_mode(&folder.path(A), 0o620);
    assert_eq!([read(&folder.store, A).err(), folder.store.map(A).err()], [Some(ReadError::NotPrivate); 2]);

    set_mode(folder.store.folder(), 0o702);
    assert!(folder.store.write(B, &[b"code"]).is_err());
    assert!(
        Store::open(folder.store.folder(), None).is_err_and(|error| error.ends_with("another user can write to it"))
    );
}

#[test]
fn a_file_over_the_limit_is_refused_and_costs_no_other() {
    let folder = Folder::with_limit(250);
    folder.store.write(A, &[b"old"]).unwrap();
    assert!(folder.store.write(A, &[&[1; 251]]).unwrap_err().to_string().contains("GRIMSEY_CACHE_SIZE"));
    assert_eq!(read(&folder.store, A), Ok(b"old".to_vec()));
}

#[test]
fn an_inflated_file_is_found_by_its_deflated_bytes_and_its_crc() {
    let store = &Folder::new().store;
    let inflated: Vec<u8> = (0..200_000_u32).map(|number| (number % 251) as u8).collect();
    store.save(b"deflated", 1, &inflated);
    assert_eq!(store.load(b"deflated", 1), Some(&inflated[..]));
    assert_eq!((store.load(b"deflated", 2), store.load(b"other", 1)), (None, None));
}
