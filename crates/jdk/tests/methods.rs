//! The table of methods against each JDK under test, both ways.

mod support;

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use grimsey_bytecode::access;

use grimsey_jdk::bind::{Code, JdkVersion};
use grimsey_jdk::boot::methods;
use grimsey_jdk::release::Release;
use iced_x86::{Decoder, DecoderOptions, Instruction, Mnemonic};
use object::{Object, ObjectSection, ObjectSymbol, ObjectSymbolTable, RelocationTarget};
use support::Library;

#[test]
fn each_row_is_for_a_method_that_the_jdk_declares_in_that_way() {
    let faults: Vec<_> = Library::all().iter().flat_map(wrong_rows).collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

fn wrong_rows(jdk: &Library) -> Vec<String> {
    let mut faults = Vec::new();
    for entry in methods(JdkVersion::of(&jdk.jdk).unwrap()).entries {
        let key = entry.key;
        let methods = jdk.class(key.class).map(|class| class.methods).unwrap_or_default();
        let flags = methods.iter().find(|it| it.name == key.name && it.descriptor == key.descriptor).map(|it| it.flags);
        let has = |flag| flags.is_some_and(|flags| flags & flag != 0);
        let fault = match entry.code {
            _ if !entry.is_in_every_update && !has(access::NATIVE) => continue,
            _ if flags.is_none() => "is not in the JDK",
            _ if has(access::STATIC) != key.is_static => "is static in only one of the row and the JDK",
            Code::Native(_) | Code::Returns(_) | Code::Refused if !has(access::NATIVE) => "is not native",
            Code::Replaced(_) | Code::Seam(_) if has(access::NATIVE) => "is native",
            _ if entry.special.routine.is_some() && has(access::SYNCHRONIZED) => "locks, which its routine would not",
            _ => continue,
        };
        faults.push(format!("{}: {}.{}{} {fault}", jdk.jdk.version(), key.class, key.name, key.descriptor));
    }
    faults
}

/// Run with `--nocapture` for the list.
#[test]
fn each_native_method_is_bound_or_left_to_its_library_or_refused() {
    let faults: Vec<_> = Library::all().iter().flat_map(unclassified_natives).collect();
    assert!(faults.is_empty(), "give each a row, or list it in the release's `unlinked`:\n{}", faults.join("\n"));
}

fn unclassified_natives(jdk: &Library) -> Vec<String> {
    let (version, home) = (JdkVersion::of(&jdk.jdk).unwrap(), jdk.jdk.home());
    let (table, release) = (methods(version), Release::of(version));
    let mut functions = HashMap::new();
    for file in std::fs::read_dir(home.join("lib")).unwrap().map(|entry| entry.unwrap().path()) {
        if file.extension().is_some_and(|extension| extension == "so") && file.exists() {
            functions.extend(jni_functions(&file));
        }
    }
    let is_unimplemented = |import: &&String| {
        release.unimplemented_exports.iter().flat_map(|it| it.split_whitespace()).any(|name| name == *import)
    };

    // A headless JDK has the classes for windows and sound, and not their libraries.
    let is_headless = !home.join("lib/libawt_xawt.so").exists();
    let is_for_desktop = |class: &str| {
        class.rsplit_once('/').and_then(|(package, _)| jdk.image.module_of(package.as_bytes())) == Some("java.desktop")
    };

    let mut verdicts = BTreeMap::<&str, Vec<String>>::new();
    for class in jdk.image.class_names() {
        let Some(file) = jdk.class(&class) else { continue };
        for method in file.methods.iter().filter(|method| method.flags & access::NATIVE != 0) {
            let [class_bytes, name, descriptor] = [&class, &method.name, &method.descriptor].map(|it| it.as_bytes());
            let symbols = grimsey_jni::symbol_names(class_bytes, name, descriptor);
            let imports = symbols.iter().find_map(|symbol| functions.get(symbol));
            let [registrar, _] = grimsey_jni::symbol_names(class_bytes, b"registerNatives", b"()V");
            let registrar = Some(registrar).filter(|_| table.find(class_bytes, b"registerNatives", b"()V").is_none());
            let full_name = format!("{class}.{}", method.name);
            let verdict = match table.find(class_bytes, name, descriptor).map(|entry| entry.code) {
                Some(Code::Native(_) | Code::Returns(_)) => "bound",
                Some(Code::Refused) => "refused",
                _ if imports.is_some_and(|imports| !imports.iter().any(|it| is_unimplemented(&it))) => {
                    "left to its library"
                }
                None if registrar.is_some_and(|symbol| functions.contains_key(&symbol)) => "left to its library",
                _ if release.unlinked.concat().iter().any(|prefix| full_name.starts_with(prefix)) => {
                    "refused as it is linked"
                }
                _ if imports.is_none() && is_headless && is_for_desktop(&class) => {
                    "left to a library that is not installed"
                }
                _ => "unclassified",
            };
            verdicts.entry(verdict).or_default().push(full_name + &method.descriptor);
        }
    }
    for (verdict, names) in &verdicts {
        println!("{} {verdict}:\n  {}", names.len(), names.join("\n  "));
    }

    assert!(verdicts["bound"].len() > 300 && verdicts["left to its library"].len() > 300);
    assert_eq!(functions["Java_java_lang_Runtime_gc"], ["JVM_GC"], "the libraries' code has been read");
    let unclassified = verdicts.remove("unclassified").unwrap_or_default();
    unclassified.into_iter().map(|name| format!("{}: {name}", jdk.jdk.version())).collect()
}

/// Each `Java_…` function of a library, with the `JVM_…` functions that its code refers to.
fn jni_functions(library: &Path) -> Vec<(String, Vec<String>)> {
    let bytes = std::fs::read(library).unwrap();
    let elf = object::File::parse(&*bytes).unwrap();
    let symbols = elf.dynamic_symbol_table().unwrap();
    // By the address of its slot in the global offset table.
    let mut imports = HashMap::new();
    for (slot, relocation) in elf.dynamic_relocations().unwrap() {
        if let RelocationTarget::Symbol(index) = relocation.target()
            && let name = symbols.symbol_by_index(index).unwrap().name().unwrap()
            && name.starts_with("JVM_")
        {
            imports.insert(slot, name.to_owned());
        }
    }
    let decode = |address: u64, size: u64| -> Vec<Instruction> {
        let code = elf.sections().find_map(|section| section.data_range(address, size).unwrap()).unwrap_or_default();
        Decoder::with_ip(64, code, address, DecoderOptions::NONE).into_iter().collect()
    };
    let import_used_by = |instruction: &Instruction| {
        const STUB_SIZE: u64 = 16;
        let through_stub = || {
            decode(instruction.near_branch_target(), STUB_SIZE)
                .into_iter()
                .find(|it| it.mnemonic() != Mnemonic::Endbr64)
        };
        let user = if instruction.near_branch_target() == 0 { *instruction } else { through_stub()? };
        imports.get(&user.ip_rel_memory_address()).cloned()
    };
    let functions = symbols.symbols().filter(|it| it.is_definition() && it.name().unwrap().starts_with("Java_"));
    let with_imports = |function: object::Symbol| {
        let code = if imports.is_empty() { Vec::new() } else { decode(function.address(), function.size()) };
        (function.name().unwrap().to_owned(), code.iter().filter_map(import_used_by).collect())
    };
    functions.map(with_imports).collect()
}
