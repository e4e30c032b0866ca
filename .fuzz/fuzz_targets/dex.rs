//! Reads every part of a DEX file that can be read, and then the file or archive as an app.

#![no_main]

use grimsey_dex::{ClassDef, Code, DexFile, FieldIndex, MethodIndex, ProtoIndex, Result, StringIndex, TypeIndex};
use grimsey_profile::App;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    for dex in DexFile::parse_all("input", bytes).iter().flatten() {
        walk(dex);
    }

    // Without a right checksum, a bare file would go no further.
    let mut bytes = bytes.to_vec();
    if DexFile::has_magic(&bytes) && bytes.len() > 12 {
        let checksum = adler2::adler32_slice(&bytes[12..]);
        bytes[8..12].copy_from_slice(&checksum.to_le_bytes());
    }
    for dex in App::from_bytes("input", &bytes).iter().flat_map(App::dex_files) {
        for &method in dex.class_defs().iter().flat_map(|class| class.methods()) {
            _ = dex.calls(method);
        }
    }
});

fn walk(dex: &DexFile<'_>) {
    let _ = (dex.verify_checksum(), dex.find_type(b"Lshop/Circle;"));
    for index in 0..dex.string_count() {
        _ = dex.string(StringIndex(index));
    }
    for index in 0..dex.type_count() {
        _ = dex.descriptor(TypeIndex(index));
    }
    for index in 0..dex.proto_count() {
        _ = dex.method_descriptor(ProtoIndex(index));
    }
    for index in 0..dex.field_count() {
        _ = dex.field(FieldIndex(index));
    }
    for index in 0..dex.method_count() {
        _ = dex.method(MethodIndex(index));
    }
    for index in 0..8 {
        _ = (dex.method_handle(index), dex.call_site(index));
    }
    // Classes and methods may all share one item, so walking every one would time the harness and not the parser.
    for class in dex.class_defs().take(16) {
        _ = walk_class(dex, &class);
    }
}

fn walk_class(dex: &DexFile<'_>, class: &ClassDef) -> Result<()> {
    let _ = (dex.interfaces(class), dex.static_values(class));
    let data = dex.class_data(class)?;
    for method in data.methods().take(16) {
        if let Ok(Some(code)) = dex.code(method) {
            walk_code(&code);
        }
    }
    let directory = dex.annotation_directory(class)?;
    let mut sets = vec![directory.class];
    sets.extend(data.static_fields.iter().take(4).map(|field| directory.field(field.field)));
    for method in data.methods().take(4) {
        sets.push(directory.method(method.method));
        sets.extend(dex.parameter_annotations(&directory, method.method)?.into_iter().take(4));
    }
    for set in sets {
        dex.annotations(set, |_, _| true)?;
    }
    Ok(())
}

fn walk_code(code: &Code<'_, '_>) {
    for instruction in code.instructions().map_while(Result::ok) {
        let payload = instruction.target();
        let _ = (code.packed_switch(payload), code.sparse_switch(payload), code.array_data(payload));
        let _ = instruction.arguments.iter().count();
    }
    for range in code.tries().take(16) {
        _ = code.catches(&range);
    }
    let _ = code.line(code.size());
}
