//! Links lambdas, string concatenation, pattern switches and records' methods to classes that the VM writes, without
//! starting `java.lang.invoke`.
//!
//! The classes that a site names are resolved as they would be for its bootstrap method, so that errors come at the
//! same time. A site that is wrong in any other way is left to the JDK, which has the words for it.

use foldhash::HashMap;
use grimsey_bytecode::{Bootstrapped, Constant, HandleKind, HandleRef, InvokeKind, access, classfile, spin};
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
        b"java/lang/runtime/SwitchBootstraps" if !host.is_hidden => link_switch(t, host, site),
        b"java/lang/runtime/ObjectMethods" if !host.is_hidden => link_record_method(t, host, site),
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
    let (mut interfaces, mut resolved) = (vec![resolve_types(t, host, site.descriptor)?.1], spin::Resolved::default());
    let mut is_callable = true;
    for argument in &mut site.arguments {
        match argument {
            Constant::MethodType(descriptor) => check_types(t, host, descriptor)?,
            Constant::Class(marker) => interfaces.push(host.resolve_class(t, marker)?),
            Constant::MethodHandle(handle) => match resolve_implementation(t, host, handle)? {
                Some(method) => {
                    let is_direct = method.is_private() && !method.is_static() && method.name != b"<init>";
                    resolved.is_as_named = method.class.name == handle.member.class && !is_direct;
                }
                None => is_callable = false,
            },
            _ => {}
        }
    }
    if !is_callable || !interfaces.iter().all(|interface| interface.is_interface()) {
        return Ok(None);
    }
    resolved.is_serializable = interfaces.into_iter().any(is_serializable);
    match spin::lambda(&site, resolved, host.name, &next_name(host, "Lambda")) {
        Some(file) => define_entry(t, host, file, b"get$Lambda", false),
        None => Ok(None),
    }
}

fn is_serializable(interface: &'static Class) -> bool {
    interface.name == b"java/io/Serializable" || interface.interfaces.iter().copied().any(is_serializable)
}

fn link_switch(t: &mut Thread, host: &'static Class, site: &Bootstrapped<'static>) -> Result<Option<&'static Method>> {
    let Some(switch) = spin::Switch::read(site) else { return Ok(None) };
    check_types(t, host, site.descriptor)?;
    if let Some(name) = switch.of_enum
        && host.resolve_class(t, name)?.superclass.is_none_or(|parent| parent.name != b"java/lang/Enum")
    {
        return Ok(None);
    }
    for label in &switch.labels {
        match label {
            spin::Label::Class(name) if !host.loader.is_boot() => drop(host.resolve_class(t, name)?),
            spin::Label::Enum { class, constant } if !has_constant(t, host, class, constant)? => return Ok(None),
            _ => {}
        }
    }
    switch.write(&next_name(host, "TypeSwitch")).map_or(Ok(None), |file| define_entry(t, host, file, b"select", false))
}

/// To the JDK, a constant or an enum that has gone is a label that matches nothing.
fn has_constant(t: &mut Thread, host: &'static Class, class: &[u8], constant: &[u8]) -> Result<bool> {
    const FLAGS: u16 = access::PUBLIC | access::STATIC | access::ENUM;
    let Ok(class) = host.resolve_class(t, class) else { return t.catch(errors::LINKAGE).map(|_| false) };
    Ok(class.find_field(constant, &class.descriptor()).is_some_and(|field| field.flags & FLAGS == FLAGS))
}

fn link_record_method(
    t: &mut Thread,
    host: &'static Class,
    site: &Bootstrapped<'static>,
) -> Result<Option<&'static Method>> {
    let Some(method) = spin::RecordMethod::read(site, host.name) else { return Ok(None) };
    for field in &method.fields {
        if host.find_field(field.name, field.descriptor).is_none_or(|field| field.class != host || field.is_static()) {
            return Ok(None);
        }
        check_types(t, host, &[b"()", field.descriptor].concat())?;
    }
    method.write(&next_name(host, "Record")).map_or(Ok(None), |file| define_entry(t, host, file, site.name, false))
}

/// The JDK's own classes are all there, so loading them can wait.
fn check_types(t: &mut Thread, host: &'static Class, descriptor: &[u8]) -> Result<()> {
    if host.loader.is_boot() { Ok(()) } else { resolve_types(t, host, descriptor).map(drop) }
}

/// The method, if `host` could call it itself. Puts the handle in class-file terms.
fn resolve_implementation(
    t: &mut Thread,
    host: &'static Class,
    handle: &mut HandleRef<'static>,
) -> Result<Option<&'static Method>> {
    let named = host.resolve_class(t, handle.member.class)?;
    *handle = in_class_file_terms(host, named, *handle);
    let kind = match handle.kind {
        HandleKind::InvokeStatic => InvokeKind::Static,
        HandleKind::InvokeVirtual => InvokeKind::Virtual,
        HandleKind::InvokeInterface => InvokeKind::Interface,
        HandleKind::InvokeSpecial | HandleKind::NewInvokeSpecial => InvokeKind::Special,
        _ => return Ok(None),
    };
    check_types(t, host, handle.member.descriptor)?;
    match resolve_method(t, host, named, &handle.member, kind, handle.on_interface) {
        Ok(call) => Ok(Some(call.method)),
        Err(_) => t.catch(errors::LINKAGE).map(|_| None),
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
