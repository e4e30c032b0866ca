//! Links lambdas and string concatenation to classes that the VM writes, without starting `java.lang.invoke`.
//!
//! The classes that a site names are resolved as they would be for its bootstrap method, so that errors come at the
//! same time. A site that is wrong in any other way is left to the JDK, which has the words for it.

use foldhash::HashMap;
use grimsey_bytecode::{Bootstrapped, Constant, HandleKind, HandleRef, InvokeKind, classfile, spin};
use grimsey_runtime::known::CLASS_DOMAIN;
use grimsey_runtime::sync::Mutex;
use grimsey_runtime::{Class, Definition, Method, Result, Thread, errors, resolve_method};

use super::constant::{in_class_file_terms, resolve_types};

/// How many classes of each sort a host has, by its serial number. Counting by host keeps names the same between runs.
#[derive(Default)]
struct Counts(Mutex<HashMap<(u64, &'static str), u32>>);

/// The static method that does the site's work, if the VM can write one.
pub(super) fn link(
    t: &mut Thread,
    host: &'static Class,
    site: &Bootstrapped<'static>,
) -> Result<Option<&'static Method>> {
    match site.bootstrap.member.class {
        // No other class can name a hidden one.
        b"java/lang/invoke/LambdaMetafactory" if !host.is_hidden => link_lambda(t, host, site),
        b"java/lang/invoke/StringConcatFactory" => {
            check_types(t, host, site.descriptor)?;
            let Some(file) = spin::concat(site, &next_name(host, "Concat")) else { return Ok(None) };
            define_entry(t, host, file, b"concat", true)
        }
        _ => Ok(None),
    }
}

fn link_lambda(t: &mut Thread, host: &'static Class, site: &Bootstrapped<'static>) -> Result<Option<&'static Method>> {
    let mut site = site.clone();
    let mut is_sound = resolve_types(t, host, site.descriptor)?.1.is_interface();
    for argument in &mut site.arguments {
        match argument {
            Constant::MethodType(descriptor) => check_types(t, host, descriptor)?,
            Constant::Class(marker) => is_sound &= host.resolve_class(t, marker)?.is_interface(),
            Constant::MethodHandle(handle) => is_sound &= resolve_implementation(t, host, handle)?,
            _ => {}
        }
    }
    if !is_sound {
        return Ok(None);
    }
    match spin::lambda(&site, host.name, &next_name(host, "Lambda")) {
        Some(file) => define_entry(t, host, file, b"get$Lambda", false),
        None => Ok(None),
    }
}

/// The JDK's own classes are all there, so loading them can wait.
fn check_types(t: &mut Thread, host: &'static Class, descriptor: &[u8]) -> Result<()> {
    if host.loader.is_boot() { Ok(()) } else { resolve_types(t, host, descriptor).map(drop) }
}

/// Whether `host` could call the method itself. Puts the handle in class-file terms.
fn resolve_implementation(t: &mut Thread, host: &'static Class, handle: &mut HandleRef<'static>) -> Result<bool> {
    let named = host.resolve_class(t, handle.member.class)?;
    *handle = in_class_file_terms(host, named, *handle);
    let kind = match handle.kind {
        HandleKind::InvokeStatic => InvokeKind::Static,
        HandleKind::InvokeVirtual => InvokeKind::Virtual,
        HandleKind::InvokeInterface => InvokeKind::Interface,
        HandleKind::InvokeSpecial | HandleKind::NewInvokeSpecial => InvokeKind::Special,
        _ => return Ok(false),
    };
    check_types(t, host, handle.member.descriptor)?;
    match resolve_method(t, host, named, &handle.member, kind, handle.on_interface) {
        Ok(_) => Ok(true),
        Err(_) => t.catch(errors::LINKAGE).map(|_| false),
    }
}

fn next_name(host: &Class, sort: &'static str) -> Vec<u8> {
    let Counts(counts) = host.home.side_table();
    let number = *counts.lock().entry((host.serial, sort)).and_modify(|count| *count += 1).or_insert(1);
    [host.name, format!("$${sort}${number}").as_bytes()].concat()
}

/// Defines the class in its host's nest, and finds its method `entry`.
fn define_entry(
    t: &mut Thread,
    host: &'static Class,
    file: Vec<u8>,
    entry: &[u8],
    trusted: bool,
) -> Result<Option<&'static Method>> {
    let nest_host = host.nest_host(t)?;
    let class = define_beside(t, host, file, Some(nest_host), trusted)?;
    Ok(class.methods().iter().find(|method| method.name == entry && method.is_static()))
}

/// Defines a hidden class that has the rights of `host`, and lives as long.
pub fn define_beside(
    t: &mut Thread,
    host: &'static Class,
    file: Vec<u8>,
    nest_host: Option<&'static Class>,
    trusted: bool,
) -> Result<&'static Class> {
    let origin = host.java_name();
    let how = Definition {
        domain: CLASS_DOMAIN.get(t, host.handle()),
        home: host.home,
        hidden: true,
        nest_host,
        proxy_for: Some(host),
        trusted,
        ..Definition::new(host.loader, &origin)
    };
    define(t, file, how)
}

/// Defines a class that the VM has written.
pub fn define(t: &mut Thread, file: Vec<u8>, how: Definition) -> Result<&'static Class> {
    let def = classfile::parse_trusted(how.home.keep_all(file)).map_err(|error| t.throw_refusal(how.origin, &error))?;
    Class::define(t, def, how)
}
