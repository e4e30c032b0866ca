//! Whatever reads as a profile must convert, merge, and come back from its own bytes unchanged.

#![no_main]

use std::io::Write;

use flate2::Compression;
use flate2::write::ZlibEncoder;
use grimsey_profile::{Artifact, Metadata, Profile, Tally, Version};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    exercise(bytes);
    // Mutating a zlib stream only breaks it, so the input is also tried as what a stream holds.
    for header in [9, 10] {
        if let Some((head, data)) = bytes.split_at_checked(header) {
            let mut encoder = ZlibEncoder::new(Vec::new(), Compression::none());
            encoder.write_all(data).unwrap();
            let stream = encoder.finish().unwrap();
            exercise(
                &[head, &(data.len() as u32).to_le_bytes(), &(stream.len() as u32).to_le_bytes(), &stream].concat(),
            );
        }
    }
});

fn exercise(bytes: &[u8]) {
    let Ok(artifact) = Artifact::from_bytes("input", bytes) else { return };
    if let Some(part) = &artifact.metadata {
        assert_eq!(Metadata::from_bytes(&part.content.to_bytes().unwrap()).unwrap(), part.content);
    }
    let Some(profile) = artifact.profile.map(|part| part.content) else { return };
    if let Ok(written) = profile.to_bytes() {
        assert_eq!(Profile::from_bytes(&written).unwrap(), profile);
    }
    let mut twice = profile.clone();
    twice.merge(&profile.sorted()).unwrap();
    assert_eq!(twice, profile);
    let mut tally = Tally::new(profile.version());
    tally.add(&profile).unwrap();
    assert_eq!(tally.seen_by(1).class_count(), profile.class_count());
    let version = Version::ALL[bytes.len() % Version::ALL.len()];
    if let Ok(written) = profile.convert(version, None).and_then(|(converted, _)| converted.to_bytes()) {
        Profile::from_bytes(&written).unwrap();
    }
}
