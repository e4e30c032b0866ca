//! Lists the checked-in class files, so that the library can hold them.

use std::path::Path;
use std::{env, fs};

mod listing;

fn main() {
    println!("cargo::rerun-if-changed=classes");
    let mut table = String::from("&[\n");
    for file in listing::files_under(Path::new("classes")) {
        let Some((set, name)) = file.strip_suffix(".class").and_then(|path| path.split_once('/')) else { continue };
        let bytes = format!("include_bytes!(concat!(env!(\"CARGO_MANIFEST_DIR\"), \"/classes/{file}\"))");
        table += &format!("    ClassFile {{ set: Set({set:?}), name: {name:?}, bytes: {bytes} }},\n");
    }
    let folder = env::var_os("OUT_DIR").expect("Cargo sets it");
    fs::write(Path::new(&folder).join("classes.rs"), table + "]\n").expect("OUT_DIR is writable");
}
