#[path = "support/zip.rs"]
mod zip;

use grimsey_dex::archive::{Archive, ArchiveWriter};
use zip::{CompressionMethod, zip};

fn copy(source: &[u8], wanted: impl Fn(&[u8]) -> bool) -> Vec<u8> {
    let mut copy = ArchiveWriter::new("copy.apk");
    copy.copy_from(&Archive::parse("a.apk", source).unwrap(), wanted).unwrap();
    copy.finish().unwrap()
}

/// Each entry as `name=content`.
fn contents(bytes: &[u8]) -> Vec<String> {
    let archive = Archive::parse("copy.apk", bytes).unwrap();
    assert!(archive.is_ordinary());
    let entries = archive.entries(|_| true).unwrap();
    entries.iter().map(|entry| format!("{}={}", entry.name, archive.read(entry).unwrap().escape_ascii())).collect()
}

#[test]
fn a_stored_file_has_its_sizes_in_its_header_and_no_time_stamp() {
    let mut archive = ArchiveWriter::new("a.dm");
    archive.add_stored("a", b"xyz").unwrap();
    let shared = b"\x0a\0\0\0\0\0\0\0\x21\0\x67\xba\x8e\xeb\x03\0\0\0\x03\0\0\0\x01\0\x09\0";
    let name_and_padding = b"a\x1e\xa1\x05\0\x04\0\0\0\0";
    let local = [&b"PK\x03\x04"[..], shared, name_and_padding, b"xyz"];
    let central = [&b"PK\x01\x02\x0a\x03"[..], shared, b"\0\0\0\0\0\0\0\0\xa4\x81\0\0\0\0", name_and_padding];
    let end = b"PK\x05\x06\0\0\0\0\x01\0\x01\0\x38\0\0\0\x2b\0\0\0\0\0";
    assert_eq!(archive.finish().unwrap(), [&local.concat()[..], &central.concat(), end].concat());
}

#[test]
fn a_copy_has_the_last_entry_of_each_wanted_name() {
    let entries = [("twice", "first"), ("gone", "x"), ("res/", ""), ("größe", "big"), ("twice", "last")];
    for method in [CompressionMethod::STORE, CompressionMethod::DEFLATE] {
        let source = [b"#!/bin/sh\n", &zip(method, &entries)[..]].concat();
        assert_eq!(contents(&copy(&source, |name| name != b"gone")), ["res/=", "größe=big", "twice=last"]);
    }
}

#[test]
fn a_copy_aligns_stored_files() {
    let names = ["a", "ab", "abc", "abcd", "lib/a.so", "lib/ab.so"];
    let bytes = copy(&zip(CompressionMethod::STORE, &names.map(|name| (name, name))), |_| true);
    let archive = Archive::parse("copy.apk", &bytes).unwrap();
    for entry in archive.entries(|_| true).unwrap() {
        let offset = bytes.element_offset(&archive.read(&entry).unwrap()[0]).unwrap();
        assert_eq!(offset % if entry.name.ends_with(".so") { 16_384 } else { 4 }, 0, "{}", entry.name);
    }
}

#[test]
fn a_copy_may_have_more_entries_than_16_bits_count() {
    let entries: Vec<_> = (0..70_000).map(|number| (number.to_string(), "x")).collect();
    let bytes = copy(&zip(CompressionMethod::STORE, &entries), |_| true);
    assert_eq!(rawzip::ZipArchive::from_slice(&bytes).unwrap().entries_hint(), 70_000);
    assert_eq!(contents(&bytes).last().unwrap(), "69999=x");
}

#[test]
fn a_damaged_entry_is_not_copied() {
    let mut source = zip(CompressionMethod::STORE, &[("a", "x")]);
    source[2] ^= 1;
    let error = ArchiveWriter::new("copy.apk").copy_from(&Archive::parse("a.apk", &source).unwrap(), |_| true);
    assert!(error.unwrap_err().to_string().starts_with("a.apk at 0x0: not a readable zip archive"));
}
