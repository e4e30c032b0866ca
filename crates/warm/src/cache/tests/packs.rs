use foldhash::HashSet;

use super::Folder;
use crate::cache::index::{self, Index};
use crate::cache::pack::{Key, Kind, Pack, PackWriter};
use crate::cache::packs::{Packs, count_staying};

const NAME: &str = "pack-0123abcd";

fn key(kind: Kind, number: u64) -> Key {
    Key::new(kind, number << 60)
}

fn write(folder: &Folder, name: &str, blobs: &[(Key, &str)]) {
    let mut pack = PackWriter::new(&folder.store);
    for (key, blob) in blobs {
        pack.add(*key, blob.as_bytes());
    }
    pack.publish(name).unwrap();
}

#[test]
fn an_index_finds_its_keys_wherever_they_collide() {
    for count in 0..40_u32 {
        let keys = || (0..count).map(|at| (u64::MAX - (u64::from(at % 3) << 62) - u64::from(at), at));
        let index = Index::new(index::encode(keys().map(|(key, at)| (key, at..at + 1))).leak());
        assert!(keys().all(|(key, at)| index.find(key).unwrap().place.start == at as usize));
        assert_eq!((index.all().count(), index.find(5).is_some()), (count as usize, false));
    }
}

#[test]
fn damage_loses_blobs_and_never_changes_one() {
    let (folder, named) = (Folder::new(), key(Kind::Class, 1));
    let blobs = [(key(Kind::File, 0), "first"), (key(Kind::Baseline, 0), "")];
    let mut pack = PackWriter::new(&folder.store);
    pack.add_item(named, &"name".to_owned());
    for (key, blob) in blobs {
        pack.add(key, blob.as_bytes());
    }
    pack.publish(NAME).unwrap();

    let count_intact = || {
        let pack = Pack::open(&folder.store, NAME).ok()?;
        let name = pack.find(named).map(|blob| assert_eq!(blob.get::<String>().unwrap(), "name"));
        let intact = blobs.iter().filter(|(key, blob)| {
            let copy = pack.read(*key).inspect(|(copy, mapped)| assert_eq!([&copy[..], mapped], [blob.as_bytes(); 2]));
            assert_eq!(pack.find(*key).map(|found| found.bytes), copy.as_ref().map(|it| it.1));
            copy.is_some()
        });
        Some(intact.count() + usize::from(name.is_some()))
    };
    assert_eq!(count_intact(), Some(3));
    let mut partly_read = 0;
    folder.with_each_damage(NAME, || partly_read += usize::from(count_intact() == Some(2)));
    assert!(partly_read > 0, "damage to one blob must not cost the others");
}

#[test]
fn packs_stay_few_and_a_byte_is_copied_a_few_times() {
    let (mut sizes, mut copied) = (vec![1000], 0);
    for _ in 0..300 {
        sizes.push(10);
        let merged: usize = sizes.split_off(count_staying(&sizes)).iter().sum();
        sizes.extend((merged > 0).then_some(merged));
        sizes.sort_by_key(|&size| std::cmp::Reverse(size));
        copied += merged;
        assert!(sizes.len() <= 6);
    }
    assert!(copied < 10 * 300 * 10, "{copied}");
}

/// Six packs of one size, each with a class file and a piece of code, and a seventh that is new.
fn merged(used: &[u64], wants_unused: bool) -> Vec<Key> {
    let (folder, names) = (Folder::new(), Vec::from_iter((0..6).map(|at| format!("pack-0000000{at}"))));
    for (at, name) in (0..).zip(&names) {
        write(&folder, name, &[(key(Kind::File, at), "file"), (key(Kind::Optimized, at), "code")]);
    }
    let (packs, mut new) = (Packs::open(&folder.store, &names), PackWriter::new(&folder.store));
    assert!(used.iter().all(|&at| packs.locate(key(Kind::File, at)).is_some()));
    new.add(key(Kind::Baseline, 0), b"new");
    assert!(
        packs
            .carry_over(&folder.store, &mut new, &HashSet::from_iter([key(Kind::Optimized, 5)]), wants_unused)
            .is_empty()
    );
    let all = [Kind::File, Kind::Optimized].into_iter().flat_map(|kind| (0..6).map(move |at| key(kind, at)));
    all.filter(|&key| new.has(key)).collect()
}

#[test]
fn a_merge_drops_code_that_no_record_names_and_unused_blobs_once_they_are_the_greater_part() {
    let with_code =
        |files: &[u64]| Vec::from_iter(files.iter().map(|&at| key(Kind::File, at)).chain([key(Kind::Optimized, 5)]));
    assert_eq!(merged(&[0, 1, 2], true), with_code(&[0, 1, 2, 3, 4, 5]));
    assert_eq!(merged(&[0, 1], true), with_code(&[0, 1]));
    assert_eq!(merged(&[0, 1, 2], false), with_code(&[0, 1, 2]));
}

#[test]
fn a_pack_that_was_removed_during_the_run_is_written_again() {
    let (folder, file) = (Folder::new(), key(Kind::File, 1));
    write(&folder, NAME, &[(file, "file")]);
    let (packs, mut new) = (Packs::open(&folder.store, &[NAME.to_owned()]), PackWriter::new(&folder.store));
    assert_eq!(packs.carry_over(&folder.store, &mut new, &HashSet::default(), true), [NAME]);
    assert!(new.is_empty());
    folder.store.remove(NAME);
    assert!(packs.carry_over(&folder.store, &mut new, &HashSet::default(), true).is_empty() && new.has(file));
}
