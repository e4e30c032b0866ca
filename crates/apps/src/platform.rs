//! Which classes are Android's own.

use grimsey_bytecode::access;
use grimsey_bytecode::dex::DexClasses;

pub const PLATFORM_PACKAGES: [&str; 5] =
    ["android/", "dalvik/", "org/json/", "org/xmlpull/", "javax/microedition/khronos/"];
/// Apps carry these themselves.
const LIBRARY_PACKAGES: [&str; 3] = ["android/support/", "android/arch/", "android/databinding/"];

pub fn is_platform_class(name: &[u8]) -> bool {
    let is_in = |packages: &[&str]| packages.iter().any(|package| name.starts_with(package.as_bytes()));
    is_in(&PLATFORM_PACKAGES) && !is_in(&LIBRARY_PACKAGES)
}

/// D8 and R8 put an empty class in an app for each platform class that old devices lack. A device that has the real one
/// never sees it, so here it must neither hide the user's nor pass for the real one.
pub fn is_placeholder(name: &[u8], file: &'static DexClasses<'static>, index: u32) -> bool {
    is_platform_class(name)
        && file.class(index).is_ok_and(|def| {
            let is_empty = def.fields.is_empty() && def.methods.iter().all(|method| method.name == b"<clinit>");
            is_empty && def.flags & access::SYNTHETIC != 0
        })
}
