use std::collections::BTreeMap;

use super::Folder;
use crate::cache::blobs::BlobFile;
use crate::cache::index::{self, Index};

const NAME: &str = "baseline-0123abcd";
const BLOBS: [(u64, &[u8]); 4] = [(0, b"first"), (5, b""), (256, b"third"), (u64::MAX, b"last")];

fn saved(folder: &Folder) -> BlobFile {
    folder.store.write(NAME, &BlobFile::encode(&BTreeMap::from(BLOBS))).unwrap();
    BlobFile::open(&folder.store, NAME).unwrap()
}

#[test]
fn an_index_finds_its_keys_and_ignores_half_a_row() {
    let rows = [(1, 10), (255, 20), (256, 30), (u64::MAX, u32::MAX)];
    let encoded = &*index::encode(rows).leak();
    let index = Index::new(encoded);
    assert!(index.rows().eq(rows));
    assert_eq!([0, 1, 2, 256].map(|key| index.find(key)), [None, Some(10), None, Some(30)]);
    assert_eq!([255, u64::MAX].map(|key| index.find_with_next(key)), [Some((20, Some(30))), Some((u32::MAX, None))]);
    assert_eq!(Index::new(&encoded[..encoded.len() - 1]).len(), 3);
}

#[test]
fn each_blob_is_found_by_its_key() {
    let file = saved(&Folder::new());
    for (key, blob) in BLOBS {
        assert_eq!(file.read(key).as_deref(), Some(blob));
    }
    assert_eq!(file.read(1), None);
}

#[test]
fn damage_loses_blobs_and_never_changes_one() {
    let folder = Folder::new();
    saved(&folder);
    let mut partly_read = 0;
    folder.with_each_damage(NAME, || {
        let Some(file) = BlobFile::open(&folder.store, NAME) else { return };
        let found = file.survivors(Vec::new(), BLOBS.len());
        assert!(found.iter().all(|(&key, blob)| BLOBS.contains(&(key, blob))), "{found:?}");
        partly_read += usize::from(found.len() == BLOBS.len() - 1);
    });
    assert!(partly_read > 0, "damage to one blob must not cost the others");
}

#[test]
fn unused_blobs_go_once_they_are_the_greater_part() {
    let file = saved(&Folder::new());
    let survivors = |hits: &[u64], fresh| file.survivors(hits.to_vec(), fresh).into_keys().collect::<Vec<_>>();
    assert_eq!(survivors(&[5, 256], 0), BLOBS.map(|blob| blob.0));
    assert_eq!(survivors(&[5], 1), BLOBS.map(|blob| blob.0));
    assert_eq!(survivors(&[5], 0), [5]);
}
