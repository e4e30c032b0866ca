//! Building vtables.
//!
//! A vtable has only the methods that classes declare. Calls to methods of interfaces, default or abstract, go through
//! the interface table, which fills on demand, so that defining a class costs nothing for its interfaces.

use grimsey_bytecode::access;

use crate::{Class, Method};

/// Gives each virtual method of `class` its index, and returns for each entry of the new vtable which of `methods` fills
/// it, if any. Fails with the final method that one of them would override.
pub(super) fn assign(class: &'static Class, methods: &mut [Method]) -> Result<Vec<Option<usize>>, &'static Method> {
    let inherited = class.superclass.map_or(&[][..], |superclass| superclass.members().vtable);
    let mut entries = vec![None; inherited.len()];
    if class.is_interface() {
        return Ok(entries);
    }
    let mut by_signature: Vec<(u32, usize)> = inherited.iter().map(|method| method.signature).zip(0..).collect();
    by_signature.sort_unstable();
    for (position, method) in methods.iter_mut().enumerate() {
        if method.is_static() || method.is_private() || method.is_constructor() {
            continue;
        }
        let first = by_signature.partition_point(|entry| entry.0 < method.signature);
        for &(_, index) in by_signature[first..].iter().take_while(|entry| entry.0 == method.signature) {
            let overridden = inherited[index];
            if overridden.name != method.name
                || overridden.descriptor != method.descriptor
                || !can_override(class, index)
            {
                continue;
            }
            if overridden.flags & access::FINAL != 0 {
                return Err(overridden);
            }
            entries[index] = Some(position);
            method.vtable_index = index as u32;
        }
        if method.vtable_index().is_none() {
            method.vtable_index = entries.len() as u32;
            entries.push(Some(position));
        }
    }
    Ok(entries)
}

/// JVMS 5.4.5: an entry can be overridden if any method that has filled it is visible.
fn can_override(class: &'static Class, index: usize) -> bool {
    let mut fillers = class.ancestry().skip(1).map_while(|ancestor| ancestor.members().vtable.get(index));
    fillers.any(|method| method.flags & (access::PUBLIC | access::PROTECTED) != 0 || method.class.shares_package(class))
}
