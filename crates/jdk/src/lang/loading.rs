//! Defining classes from class files: the boot loader's, from the JDK's image, and those that loaders hand in.

use std::borrow::Cow;

use grimsey_bytecode::classfile::{self, Version};
use grimsey_bytecode::{ClassDef, access};
use grimsey_runtime::known::MODULE_NAME;
use grimsey_runtime::{Class, Definition, KnownMethod, Loader, Result, Thread, errors, text};

use crate::bind::{ClassFile, Transformed, jdk};
use crate::lang::{agents, metaspace};
use crate::release::release;

static SYSTEM_LOADER: KnownMethod =
    KnownMethod::new("java/lang/ClassLoader", "getSystemClassLoader", "()Ljava/lang/ClassLoader;");

/// The module of the boot loader that has a package. Until the module system starts, `java.base` is all there is.
pub fn boot_module(t: &Thread, package: &[u8]) -> Option<Cow<'static, str>> {
    match Loader::boot().named_module(package).get(t) {
        Some(module) => MODULE_NAME.of(module).map(|name| name.string_lossy().into()),
        None => Loader::boot().named_module(b"java/lang").is_null().then_some("java.base".into()),
    }
}

pub fn define_boot_class(t: &mut Thread, name: &[u8]) -> Result<Option<&'static Class>> {
    let module = boot_module(t, &name[..name.iter().rposition(|&byte| byte == b'/').unwrap_or(0)]);
    if let Some((bytes, origin)) = jdk().boot_path.find(module.as_deref(), name) {
        let origin = origin.to_string_lossy();
        // It is not the JDK's own, so its format is checked first.
        classfile::parse(&bytes).map(drop).map_err(|error| t.throw_refusal(&text::display(name), &error))?;
        return define_class_file(t, Some(name), bytes, Definition::new(Loader::boot(), &origin)).map(Some);
    }
    let Some(module) = module else { return Ok(None) };
    let transformed = match jdk().config.tools.is_transforming().then(|| jdk().config.image.class(&module, name)) {
        Some(Ok(Some(bytes))) => transform(t, Some(name), &bytes, Definition::new(Loader::boot(), "")),
        _ => None,
    };
    let def = match (&transformed, jdk().config.class_store) {
        (Some(Transformed { bytes, .. }), _) => {
            let def = classfile::parse(bytes.clone().leak());
            Some(def.map_err(|error| t.throw_refusal(&text::display(name), &error))?)
        }
        (None, Some(store)) if let Some(restored) = store.boot_class(&module, name) => Some(restored),
        (None, _) => parse_boot_class(t, &module, name)?,
    };
    let Some(mut def) = def else { return Ok(None) };
    if transformed.is_some() {
        check_name(t, name, &def)?;
    }
    let substitute = release().substituted.iter().find(|(class, _)| class.as_bytes() == name);
    if let Some(file) = substitute.and_then(|(_, write)| write(&def)) {
        def = classfile::parse_trusted(file.leak()).map_err(|error| t.throw_refusal(&text::display(name), &error))?;
    }
    for (_, overridden) in release().overridden.iter().filter(|(class, _)| class.as_bytes() == name) {
        for method in def.methods.iter_mut().filter(|method| method.name == overridden.as_bytes()) {
            method.flags = method.flags & !access::PRIVATE | access::PROTECTED;
        }
    }
    let class = Class::define(t, def, Definition::new(Loader::boot(), &format!("jrt:/{module}")))?;
    transformed.map_or(Ok(()), |transformed| finish_transformed(t, class, transformed.base))?;
    Ok(Some(class))
}

/// Agents see no hidden class, and no class that a thread of the VM's own loads.
fn transform(t: &mut Thread, name: Option<&[u8]>, bytes: &[u8], how: Definition) -> Option<Transformed> {
    let (tools, file) = (jdk().config.tools, ClassFile { name, bytes, loader: how.loader, domain: how.domain });
    if tools.is_transforming() && !how.hidden && !t.object().is_null() { tools.transform(t, file) } else { None }
}

fn finish_transformed(t: &mut Thread, class: &'static Class, base: Option<Vec<u8>>) -> Result<()> {
    agents::set_base_file(class, base);
    agents::note_transformed(t, class)
}

fn check_name(t: &mut Thread, name: &[u8], def: &ClassDef) -> Result<()> {
    if name == def.name {
        return Ok(());
    }
    let message = format!("{} (wrong name: {})", text::display(name), text::display(def.name));
    Err(t.throw(errors::NO_CLASS_DEF_FOUND, message))
}

fn parse_boot_class(t: &mut Thread, module: &str, name: &[u8]) -> Result<Option<ClassDef<'static>>> {
    let bytes = match jdk().config.image.class(module, name) {
        Ok(Some(Cow::Borrowed(bytes))) => bytes,
        Ok(Some(Cow::Owned(bytes))) => bytes.leak(),
        Ok(None) => return Ok(None),
        Err(error) => return Err(t.throw(errors::NO_CLASS_DEF_FOUND, error.to_string())),
    };
    classfile::parse_trusted(bytes).map(Some).map_err(|error| t.throw_refusal(&text::display(name), &error))
}

/// `name`, with slashes, is what the caller expects the class to be called.
pub fn define_class_file(
    t: &mut Thread,
    name: Option<&[u8]>,
    bytes: Vec<u8>,
    how: Definition,
) -> Result<&'static Class> {
    let Some(Transformed { bytes, base }) = transform(t, name, &bytes, how) else {
        // What the JDK itself has written needs no checks: its image, its lambda forms and reflection's accessors.
        let is_trusted = how.loader.is_privileged() || how.loader.is_reflections();
        return parse_and_define(t, name, bytes, how, is_trusted);
    };
    let class = parse_and_define(t, name, bytes, how, false)?;
    finish_transformed(t, class, base).map(|()| class)
}

fn parse_and_define(
    t: &mut Thread,
    name: Option<&[u8]>,
    bytes: Vec<u8>,
    how: Definition,
    is_trusted: bool,
) -> Result<&'static Class> {
    let parse = if is_trusted { classfile::parse_trusted } else { classfile::parse };
    let subject = || format!("class file {}", text::display(name.unwrap_or(b"<Unknown>")));
    let (newest, allows_preview) = (release().class_version, jdk().config.behavior.allows_preview);
    if let Some(version) = Version::of(&bytes).filter(|version| !version.is_accepted(newest, allows_preview)) {
        let message = version.refusal(&text::display(name.unwrap_or(b"<Unknown>")), newest);
        return Err(t.throw(errors::UNSUPPORTED_CLASS_VERSION, message));
    }
    if !how.loader.is_privileged() {
        metaspace::charge(t, how.home, bytes.len())?;
    }
    let restored = match jdk().config.class_store {
        Some(store) if !how.hidden => store.class_file(&bytes, is_trusted),
        _ => None,
    };
    let def = restored.map_or_else(|| parse(how.home.keep_all(bytes)), Ok);
    let def = def.map_err(|error| t.throw_refusal(&subject(), &error))?;
    if let Some(name) = name.filter(|_| !how.hidden) {
        check_name(t, name, &def)?;
    }
    define(t, def, how)
}

pub fn define(t: &mut Thread, mut def: ClassDef<'static>, how: Definition) -> Result<&'static Class> {
    if def.name.starts_with(b"java/") && !how.loader.is_privileged() {
        let name = text::dotted(def.name);
        return Err(t.throw(
            "java/lang/SecurityException",
            format!("Prohibited package name: {}", name.rsplit_once('.').unwrap_or_default().0),
        ));
    }
    jdk().config.application.rename_definition(t, how.loader, &mut def);
    let class = if how.hidden {
        Class::define(t, def, how)
    } else {
        how.loader.while_locked(t, |t| Class::define(t, def, how))
    }?;
    metaspace::keep_if_asked(t, class);
    Ok(class)
}

/// `java.lang.String` as `java/lang/String`.
pub fn with_slashes(mut name: Vec<u8>) -> Vec<u8> {
    for byte in &mut name {
        if *byte == b'.' {
            *byte = b'/';
        }
    }
    name
}

pub fn application_loader(t: &mut Thread) -> Result<&'static Loader> {
    SYSTEM_LOADER.call(t, &[]).map(|loader| Loader::of(t, loader.handle()))
}
