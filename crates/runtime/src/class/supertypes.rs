//! Loading and checking the supertypes of a class that is being defined (JVMS 5.3.5).

use foldhash::HashSet;
use grimsey_bytecode::{ClassDef, access};

use crate::{Class, Loader, Result, Thread, errors, text};

pub(super) fn resolve(
    t: &mut Thread,
    def: &ClassDef<'static>,
    loader: &'static Loader,
) -> Result<(Option<&'static Class>, Vec<&'static Class>)> {
    if def.superclass.is_none() && !(loader.is_boot() && def.name == b"java/lang/Object") {
        return Err(t.throw(errors::CLASS_FORMAT, format!("{} has no superclass", text::dotted(def.name))));
    }
    if t.defining.borrow().iter().any(|&(owner, name)| std::ptr::eq(owner, loader) && name == def.name) {
        return Err(t.throw(errors::CLASS_CIRCULARITY, text::display(def.name)));
    }
    t.defining.borrow_mut().push((loader, def.name));
    let interfaces: Result<Vec<_>> = def.interfaces.iter().map(|name| loader.resolve(t, name)).collect();
    let resolved = interfaces
        .and_then(|interfaces| Ok((def.superclass.map(|name| loader.resolve(t, name)).transpose()?, interfaces)));
    t.defining.borrow_mut().pop();
    resolved
}

pub(super) fn check(t: &mut Thread, class: &'static Class) -> Result<()> {
    let supertypes = class.superclass.iter().map(|parent| (*parent, false));
    for (parent, as_interface) in supertypes.chain(class.interfaces.iter().map(|interface| (*interface, true))) {
        let is_permitted = parent.permitted_subclasses.as_ref().is_none_or(|permitted| permitted.contains(&class.name));
        let is_well_formed = parent.is_interface() == as_interface && parent.flags & access::FINAL == 0;
        if is_permitted && is_well_formed && class.can_access_class(parent) {
            let Some(objection) = class.module_objection(t, parent)? else { continue };
            let check = if as_interface { "superinterface" } else { "superclass access" };
            return Err(t.throw(errors::ILLEGAL_ACCESS, format!("{check} check failed: {objection}")));
        }
        let (name, other) = (class.java_name(), parent.java_name());
        let (error, message) = match (as_interface, parent.is_interface()) {
            (true, false) => {
                let places = class.describe_places(t, parent);
                (
                    errors::INCOMPATIBLE_CLASS_CHANGE,
                    format!("class {name} can not implement {other}, because it is not an interface ({places})"),
                )
            }
            (false, true) => {
                (errors::INCOMPATIBLE_CLASS_CHANGE, format!("class {name} has interface {other} as super class"))
            }
            _ if !is_well_formed => {
                (errors::INCOMPATIBLE_CLASS_CHANGE, format!("class {name} cannot inherit from final class {other}"))
            }
            (true, _) if !is_permitted => {
                (errors::INCOMPATIBLE_CLASS_CHANGE, format!("class {name} cannot implement sealed interface {other}"))
            }
            _ if !is_permitted => {
                (errors::INCOMPATIBLE_CLASS_CHANGE, format!("class {name} cannot inherit from sealed class {other}"))
            }
            _ => {
                let (role, places) =
                    (if as_interface { "superinterface" } else { "superclass" }, class.describe_places(t, parent));
                (errors::ILLEGAL_ACCESS, format!("class {name} cannot access its {role} {other} ({places})"))
            }
        };
        return Err(t.throw(error, message));
    }
    Ok(())
}

pub(super) fn all_interfaces(
    home: &Loader,
    superclass: Option<&'static Class>,
    direct: &[&'static Class],
) -> &'static [&'static Class] {
    let inherited = superclass.map_or(&[][..], |parent| parent.all_interfaces);
    if direct.is_empty() {
        return inherited;
    }
    let mut seen = HashSet::default();
    let own = direct.iter().flat_map(|interface| [interface].into_iter().chain(interface.all_interfaces));
    let mut all: Vec<_> = own.chain(inherited).copied().collect();
    all.retain(|interface| seen.insert(interface.serial));
    home.keep_plain(all)
}
