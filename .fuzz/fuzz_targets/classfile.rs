//! Reads every part of a class file that can be read.

#![no_main]

use grimsey_bytecode::{ClassDef, classfile};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Ok(class) = classfile::parse(bytes) {
        walk(&class);
        grimsey_fuzz::verify(&class);
    }
    if let Ok(class) = classfile::parse_trusted(bytes) {
        walk(&class);
        for method in 0..class.methods.len() {
            _ = class.source.lower(method);
        }
    }
});

fn walk(ClassDef { source, fields, methods, .. }: &ClassDef<'_>) {
    let _ = source.details();
    for index in 0..=source.pool_size() {
        _ = source.pool_entry(index);
    }
    for field in 0..fields.len() {
        _ = source.field_details(field);
    }
    for method in 0..methods.len() {
        let _ = (source.method_details(method), source.markers(method), source.variables(method));
        let _ = (source.lines(method), source.line(method, source.code_length(method).unwrap_or(0)));
    }
}
