//! Reads every part of a DEX file that can be read, and then the file or archive as an app.

#![no_main]

use grimsey_dex::{ClassDef, Code, DexFile, FieldIndex, MethodIndex, ProtoIndex, Result, StringIndex, TypeIndex};
use grimsey_profile::App;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    DexFile::parse_all("input", bytes).iter().flatten().for_each(walk);

    // Without a right checksum, a bare file would go no further.
    let mut bytes = bytes.to_vec();
    if DexFile::has_magic(&bytes) && bytes.len() > 12 {
        let checksum = adler2::adler32_slice(&bytes[12..]);
        bytes[8..12].copy_from_slice(&checksum.to_le_bytes());
    }
    for dex in App::from_bytes("input", &bytes).iter().flat_map(App::dex_files) {
        dex.class_defs().iter().flat_map(|class| class.methods()).for_each(|&method| _ = dex.calls(method));
    }
});

fn walk(dex: &DexFile<'_>) {
    let _ = (dex.verify_checksum(), dex.find_type(b"Lshop/Circle;"));
    (0..dex.string_count()).for_each(|index| _ = dex.string(StringIndex(index)));
    (0..dex.type_count()).for_each(|index| _ = dex.descriptor(TypeIndex(index)));
    (0..dex.proto_count()).for_each(|index| _ = dex.method_descriptor(ProtoIndex(index)));
    (0..dex.field_count()).for_each(|index| _ = dex.field(FieldIndex(index)));
    (0..dex.method_count()).for_each(|index| _ = dex.method(MethodIndex(index)));
    (0..8).for_each(|index| _ = (dex.method_handle(index), dex.call_site(index)));
    // Classes and methods may all share one item, so walking every one would time the harness and not the parser.
    dex.class_defs().take(16).for_each(|class| _ = walk_class(dex, &class));
}

fn walk_class(dex: &DexFile<'_>, class: &ClassDef) -> Result<()> {
    let _ = (dex.interfaces(class), dex.static_values(class));
    let data = dex.class_data(class)?;
    for method in data.methods().take(16) {
        dex.code(method).into_iter().flatten().for_each(|code| walk_code(&code));
    }
    let directory = dex.annotation_directory(class)?;
    let mut sets = vec![directory.class];
    sets.extend(data.static_fields.iter().take(4).map(|field| directory.field(field.field)));
    for method in data.methods().take(4) {
        sets.push(directory.method(method.method));
        sets.extend(dex.parameter_annotations(&directory, method.method)?.into_iter().take(4));
    }
    sets.into_iter().try_for_each(|set| dex.annotations(set, |_, _| true).map(drop))
}

fn walk_code(code: &Code<'_, '_>) {
    for instruction in code.instructions().map_while(Result::ok) {
        let payload = instruction.target();
        let _ = (code.packed_switch(payload), code.sparse_switch(payload), code.array_data(payload));
        let _ = instruction.arguments.iter().count();
    }
    code.tries().take(16).for_each(|range| _ = code.catches(&range));
    let _ = code.line(code.size());
}
