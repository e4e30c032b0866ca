//! The JDK's class files, as the cache identifies them.

use std::borrow::Cow;

use xxhash_rust::xxh3::xxh3_64;

use super::state::jdk;

pub fn image_stamp() -> Option<u64> {
    jdk().config.image.stamp()
}

/// The module that has the package of a class.
pub fn module_in_image(class: &[u8]) -> Option<&'static str> {
    jdk().config.image.module_of(&class[..class.iter().rposition(|&byte| byte == b'/')?])
}

/// Of the content of a class's file.
pub fn hash_in_image(module: &str, class: &[u8]) -> Option<u64> {
    Some(xxh3_64(&jdk().config.image.class(module, class).ok()??))
}

/// The file of a class, if its content has this hash. It stays in memory until the process ends.
pub fn copy_from_image(class: &[u8], hash: u64) -> Option<&'static [u8]> {
    let (image, is_right) = (&jdk().config.image, |bytes: &[u8]| xxh3_64(bytes) == hash);
    let bytes: &[u8] = match image.class(module_in_image(class)?, class).ok()?? {
        // The program may have closed the image's descriptor.
        Cow::Borrowed(mapped) => image.copy(mapped).filter(|copy| is_right(copy)).map_or(mapped, |copy| copy.leak()),
        Cow::Owned(inflated) => inflated.leak(),
    };
    is_right(bytes).then_some(bytes)
}
