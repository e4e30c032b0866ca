//! Links the executable so that it is a shared library too: the `libjvm.so` of a `grimsey jdk-home`. See `src/exports.rs`.

use std::path::Path;
use std::{env, fs};

/// With the version that HotSpot gives them, which a program that was linked against it asks for.
const EXPORTS: &str =
    "SUNWprivate_1.1 { global: JNI_CreateJavaVM; JNI_GetCreatedJavaVMs; JNI_GetDefaultJavaVMInitArgs; local: *; };";

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    if env::var_os("CARGO_FEATURE_RUNTIME").is_none() {
        return;
    }
    let script = Path::new(&env::var_os("OUT_DIR").expect("Cargo sets it")).join("exports.map");
    fs::write(&script, EXPORTS).expect("OUT_DIR is writable");
    let exports = format!("--version-script={}", script.display());
    // With `-shared`, the C compiler leaves out the start-up code. Threads outlive a host's `dlclose`, so the code must too.
    for argument in ["-shared", "-l:Scrt1.o", "-Wl,--entry=_start,-z,nodelete,-Bsymbolic", "-Xlinker", &exports] {
        println!("cargo::rustc-link-arg-bins={argument}");
    }
}
