//! Defining the classes that grimsey supplies. The application loader has them after all of its path, so a class of the
//! user's takes the place of ours, also where our other classes use it.

use grimsey_bytecode::{ClassDef, Constant, Symbol, access, classfile};
use grimsey_jdk::lang::loading;
use grimsey_jdk::release::common::loaders::APPLICATION_LOADER;
use grimsey_runtime::{Definition, Handle, Loader, Result, Thread, Value};
use grimsey_support::Set as Support;

use crate::code_source::note_package;

/// The loader of the class path. The system loader may be the program's own.
pub fn builtin_loader(t: &mut Thread) -> Result<&'static Loader> {
    APPLICATION_LOADER.call(t, &[]).map(|loader| Loader::of(t, loader.handle()))
}

/// Returns null unless one of the chosen sets has the class.
pub fn find_class(t: &mut Thread, sets: &[Support], loader: Handle, name: &[u8]) -> Result<Handle> {
    let Some(file) = grimsey_support::find(sets, name) else { return Ok(Handle::NULL) };
    let origin = format!("grimsey:{}", file.set.name());
    let how = Definition::new(Loader::of(t, loader), &origin);
    let class = loading::define_class_file(t, Some(name), file.bytes.to_vec(), how)?;
    note_package(t, loader, class)?;
    Ok(class.handle())
}

/// Calls the static method that has this name in one of grimsey's own classes.
pub fn call(t: &mut Thread, class: &str, method: &str, arguments: &[Value]) -> Result<Value> {
    let class = builtin_loader(t)?.resolve(t, class.as_bytes())?;
    match class
        .methods()
        .iter()
        .find(|it| it.name == method.as_bytes() && it.argument_kinds().count() == arguments.len())
    {
        Some(method) => t.invoke(method, arguments),
        None => Err(t.throw(grimsey_runtime::errors::NO_SUCH_METHOD, format!("{}.{method}", class.java_name()))),
    }
}

/// The SDK's `android.jar` has methods that only throw, and so has the one that Gradle makes for unit tests. Neither may
/// hide a class that works.
pub fn replace_stub(sets: &[Support], def: &mut ClassDef<'static>) {
    let Some(own) = grimsey_support::find(sets, def.name).filter(|own| own.bytes != def.source.file()) else { return };
    let is_refusal = |symbol: &Symbol| {
        matches!(symbol, Symbol::Constant(Constant::String(text))
            if *text == b"Stub!" || memchr::memmem::find(text, b" not mocked.").is_some())
    };
    let with_code =
        def.methods.iter().enumerate().filter(|(_, it)| it.flags & (access::ABSTRACT | access::NATIVE) == 0);
    let is_stub =
        with_code.filter_map(|(index, _)| def.source.lower(index).ok()).any(|body| body.symbols.iter().any(is_refusal));
    if is_stub && let Ok(working) = classfile::parse(own.bytes) {
        *def = working;
    }
}
