//! The native methods of `java.lang.Class` that find enclosing and enclosed classes, nest mates and permitted subclasses.

use grimsey_runtime::known::OBJECT;
use grimsey_runtime::{Class, Handle, Name, Result, Thread, errors};

use super::{class_array, string_or_null};

pub fn simple_name(t: &mut Thread, class: &'static Class) -> Result<Handle> {
    let name = class.details(t)?.nested.and_then(|nested| nested.simple_name);
    string_or_null(t, name)
}

pub fn nest_host(t: &mut Thread, class: &'static Class) -> Result<&'static Class> {
    class.nest_host(t)
}

pub fn permitted_subclasses(t: &mut Thread, class: &'static Class) -> Result<Handle> {
    let Some(names) = &class.permitted_subclasses else { return Ok(Handle::NULL) };
    let classes = loadable(t, class, names)?;
    class_array(t, &classes)
}

/// Null, or the class, the method's name and its descriptor.
pub fn enclosing_method(t: &mut Thread, class: &'static Class) -> Result<Handle> {
    let Some(enclosing) = class.details(t)?.enclosing else { return Ok(Handle::NULL) };
    let (name, descriptor) = enclosing.method.unzip();
    let parts =
        [class.loader.resolve(t, enclosing.class)?.handle(), string_or_null(t, name)?, string_or_null(t, descriptor)?];
    let element = OBJECT.get(t)?;
    t.new_array_from(element, parts, |_, part| Ok(part))
}

pub fn declaring_class(t: &mut Thread, class: &'static Class) -> Result<Option<&'static Class>> {
    let Some(name) = class.details(t)?.nested.and_then(|nested| nested.outer) else { return Ok(None) };
    let outer = class.loader.resolve(t, name)?;
    let is_listed = outer.details(t)?.member_classes.contains(&class.name) && !class.is_hidden;
    check_agreement(t, outer, class, is_listed)?;
    Ok(Some(outer))
}

pub fn member_classes(t: &mut Thread, outer: &'static Class) -> Result<Handle> {
    let members = outer.details(t)?.member_classes.iter().map(|name| outer.loader.resolve(t, name));
    let members = members.collect::<Result<Vec<_>>>()?;
    class_array(t, &members)
}

/// ART does not compare the two classes' accounts, and shrinkers drop one of them.
fn check_agreement(t: &mut Thread, outer: &'static Class, inner: &'static Class, agree: bool) -> Result<()> {
    if agree || inner.is_dex() || outer.is_dex() {
        return Ok(());
    }
    let message = format!("{} and {} disagree on InnerClasses attribute", outer.java_name(), inner.java_name());
    Err(t.throw(errors::INCOMPATIBLE_CLASS_CHANGE, message))
}

pub fn nest_members(t: &mut Thread, class: &'static Class) -> Result<Handle> {
    let host = class.nest_host(t)?;
    let names = &host.details(t)?.nest_members;
    let mut members = vec![host];
    for member in loadable(t, host, names)? {
        if member.nest_host(t)? == host {
            members.push(member);
        }
    }
    class_array(t, &members)
}

/// Those of the classes that `class` names which can be loaded.
fn loadable(t: &mut Thread, class: &'static Class, names: &[Name]) -> Result<Vec<&'static Class>> {
    let mut classes = Vec::new();
    for name in names {
        match class.loader.resolve(t, name) {
            Ok(found) => classes.push(found),
            Err(_) => _ = t.catch(errors::LINKAGE)?,
        }
    }
    Ok(classes)
}
