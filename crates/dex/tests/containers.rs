//! Headers, version 041 containers and zip archives. What lies behind a header is tested through `grimsey-bytecode`.

#[path = "support/zip.rs"]
mod zip;

use std::borrow::Cow;

use grimsey_dex::archive::Archive;
use grimsey_dex::{Cause, DexFile, StringIndex};
use zip::CompressionMethod;

fn put(bytes: &mut [u8], at: usize, value: usize) {
    bytes[at..at + 4].copy_from_slice(&(value as u32).to_le_bytes());
}

const SIZE: usize = 0x88;

/// A file that starts at `start` of its container, and has the one string "é" and a digit.
fn dex(version: &str, start: usize, container_size: usize, digit: u8) -> Vec<u8> {
    let mut bytes = format!("dex\n{version}\0").into_bytes();
    bytes.resize(SIZE, 0);
    for (at, value) in [(0x20, SIZE), (0x28, 0x1234_5678), (0x38, 1), (0x3c, start + 0x78)] {
        put(&mut bytes, at, value);
    }
    for (at, value) in [(0x70, container_size), (0x74, start), (0x78, start + 0x7c)] {
        put(&mut bytes, at, value);
    }
    bytes[0x7c..0x80].copy_from_slice(&[2, 0xc3, 0xa9, digit]);
    let checksum = adler2::adler32_slice(&bytes[12..]);
    put(&mut bytes, 8, checksum as usize);
    bytes
}

fn refusal(bytes: &[u8]) -> String {
    DexFile::parse_all("a.dex", bytes).unwrap_err().to_string()
}

#[test]
fn a_container_holds_several_files_whose_offsets_count_from_its_start() {
    let bytes = [dex("041", 0, 2 * SIZE, b'1'), dex("041", SIZE, 2 * SIZE, b'2')].concat();
    let files = DexFile::parse_all("a.dex", &bytes).unwrap();
    let strings: Vec<_> = files.iter().map(|file| file.string(StringIndex(0)).unwrap()).collect();
    assert_eq!(strings, ["é1".as_bytes(), "é2".as_bytes()]);
    assert_eq!(files[1].verify_checksum(), Ok(()));
    assert_eq!(refusal(&bytes[..SIZE + 8]), "a.dex at 0x0: the file is truncated: it has 144 of 272 bytes");
}

#[test]
fn what_is_not_a_whole_dex_file_is_refused_by_name() {
    assert_eq!(refusal(b""), "a.dex at 0x0: not a DEX file");
    assert_eq!(refusal(b"cdex001\0"), "a.dex at 0x0: compact DEX is not supported");
    assert_eq!(refusal(&dex("042", 0, 0, b'1')), "a.dex at 0x0: DEX version 042 is not supported (035 to 041 are)");
    let mut bytes = dex("035", 0, 0, b'1');
    assert_eq!(refusal(&bytes[..0x80]), "a.dex at 0x0: the file is truncated: it has 128 of 136 bytes");
    put(&mut bytes, 0x38, 1000);
    assert_eq!(refusal(&bytes), "a.dex at 0x78: the string table runs past the end of the file");
}

#[test]
fn indices_and_the_checksum_are_checked_when_asked_for() {
    let mut bytes = dex("039", 0, 0, b'1');
    bytes[0x7f] = b'2';
    let file = DexFile::parse("a.dex", &bytes).unwrap();
    assert!(matches!(file.verify_checksum().unwrap_err().cause(), Cause::Checksum { .. }));
    let error = file.string(StringIndex(7)).unwrap_err();
    assert_eq!(error.to_string(), "a.dex at 0x78: string index 7 is out of range (1 entries)");
}

/// An archive in which each entry holds its own name.
fn zip(names: &[&str], method: CompressionMethod) -> Vec<u8> {
    zip::zip(method, &names.iter().map(|name| (name, name)).collect::<Vec<_>>())
}

#[test]
fn dex_entries_come_in_order_up_to_the_first_gap() {
    let names = ["classes3.dex", "classes.dex", "classes5.dex", "classes04.dex", "a/classes.dex", "classes2.dex"];
    for method in [CompressionMethod::STORE, CompressionMethod::DEFLATE] {
        let bytes = zip(&names, method);
        let archive = Archive::parse("app.apk", &bytes).unwrap();
        let contents: Vec<_> =
            archive.dex_entries().unwrap().iter().map(|entry| archive.read(entry).unwrap()).collect();
        assert_eq!(contents.join(&b' '), b"classes.dex classes2.dex classes3.dex");
        assert_eq!(matches!(contents[0], Cow::Borrowed(_)), method == CompressionMethod::STORE);
        assert_eq!(archive.dex_entries_in("a/").unwrap()[0].name, "a/classes.dex");
    }
}

#[test]
fn an_entry_must_be_what_the_directory_says() {
    let bytes = zip(&["classes.dex"], CompressionMethod::DEFLATE);
    let archive = Archive::parse("app.apk", &bytes).unwrap();
    let entry = archive.dex_entries().unwrap().remove(0);
    for (size, crc32, expected) in [
        (entry.size, 1, "the checksum is"),
        (entry.size - 1, entry.crc32, "does not have the size"),
        (entry.size + 1, entry.crc32, "does not have the size"),
        (1 << 40, entry.crc32, "over the limit of 67108864"),
    ] {
        let mut entry = entry.clone();
        (entry.size, entry.crc32) = (size, crc32);
        let error = archive.read(&entry).unwrap_err().to_string();
        assert!(error.starts_with("app.apk!classes.dex") && error.contains(expected), "{error}");
    }
    assert!(Archive::parse("app.apk", &bytes[..bytes.len() - 9]).is_err());
}
