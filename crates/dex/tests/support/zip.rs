//! Makes archives for tests, in every crate that reads them. As in the JDK's JARs, sizes are in data descriptors.

use std::io::Write;

use flate2::write::DeflateEncoder;
pub use rawzip::CompressionMethod;
use rawzip::ZipArchiveWriter;
use rawzip::path::EntryPath;

/// Names are written as they are given, even twice.
pub fn zip(method: CompressionMethod, entries: &[(impl AsRef<str>, impl AsRef<[u8]>)]) -> Vec<u8> {
    let mut archive = ZipArchiveWriter::new(Vec::new());
    for (name, content) in entries {
        let name = EntryPath::verbatim(name.as_ref().as_bytes());
        let (mut entry, config) = archive.new_file(name).compression_method(method).start().unwrap();
        let sink: Box<dyn Write> = match method {
            CompressionMethod::DEFLATE => Box::new(DeflateEncoder::new(&mut entry, flate2::Compression::default())),
            _ => Box::new(&mut entry),
        };
        let mut writer = config.wrap(sink);
        writer.write_all(content.as_ref()).unwrap();
        let descriptor = writer.finish().unwrap().1;
        entry.finish(descriptor).unwrap();
    }
    archive.finish().unwrap()
}
