//! A method's debug information, as a table of local variables like a class file's.

use std::collections::BTreeMap;

use grimsey_dex::{Code, DebugEvent, EncodedMethod, StringIndex};

use super::class::DexClass;
use crate::{LocalVariable, Result, access, descriptor};

/// `None` if the method has no debug information.
pub(super) fn read<'a>(
    class: &DexClass<'a>,
    method: &EncodedMethod,
    code: &Code<'_, 'a>,
) -> Result<Option<Vec<LocalVariable<'a>>>> {
    let (dex, end) = (&class.classes.dex, code.size());
    let Some(mut info) = code.debug_info()? else { return Ok(None) };
    let text = |index: Option<StringIndex>| index.map(|index| dex.string(index)).transpose();

    let receiver =
        (method.flags as u16 & access::STATIC == 0).then_some((Some(&b"this"[..]), dex.descriptor(class.def.class)?));
    let names = info.parameter_names.iter().map(|&name| text(name)).collect::<grimsey_dex::Result<Vec<_>>>()?;
    let types = descriptor::parameters(class.classes.signature(dex.method(method.method)?.proto)?.descriptor());
    // Each slot's latest variable, which reaches to the end unless it has been ended.
    let (mut latest, mut slot) = (BTreeMap::new(), 0);
    for (name, descriptor) in receiver.into_iter().chain(names.into_iter().zip(types)) {
        latest.extend(name.map(|name| (slot, LocalVariable { name, descriptor, signature: None, slot, pcs: 0..end })));
        slot += 1 + u16::from(matches!(descriptor, b"J" | b"D"));
    }

    let mut all = Vec::new();
    let slot_of = |register: u32| {
        (register < code.registers.into())
            .then(|| ((register + u32::from(code.ins)) % u32::from(code.registers)) as u16)
    };
    while let Some((pc, event)) = info.next_event()? {
        let (DebugEvent::StartLocal { register, .. }
        | DebugEvent::EndLocal { register }
        | DebugEvent::RestartLocal { register }) = event
        else {
            continue;
        };
        let Some(slot) = slot_of(register) else { continue };
        let earlier =
            latest.remove(&slot).map(|it: LocalVariable| LocalVariable { pcs: it.pcs.start..it.pcs.end.min(pc), ..it });
        let next = match event {
            DebugEvent::StartLocal { name, local_type: Some(local_type), signature, .. } => {
                let (descriptor, signature) = (dex.descriptor(local_type)?, text(signature)?);
                text(name)?.map(|name| LocalVariable { name, descriptor, signature, slot, pcs: pc..end })
            }
            DebugEvent::RestartLocal { .. } => earlier.clone().map(|it| LocalVariable { pcs: pc..end, ..it }),
            _ => earlier.clone().map(|it| LocalVariable { pcs: pc..pc, ..it }),
        };
        all.extend(earlier);
        latest.extend(next.map(|next| (slot, next)));
    }
    all.extend(latest.into_values());
    all.retain(|variable| !variable.pcs.is_empty());
    all.sort_by_key(|variable| (variable.pcs.start, variable.slot));
    Ok(Some(all))
}
