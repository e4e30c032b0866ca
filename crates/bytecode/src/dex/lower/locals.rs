//! Which DEX registers are variables of the source.
//!
//! Only a debug build says. A release build uses a register again once its value is dead, and drops a store of null,
//! so there no more can be kept than the parameters that the method never overwrites.

use std::collections::BTreeMap;

use grimsey_dex::{Code, DebugEvent};

use super::emit::Draft;
use crate::{Insn, Local, Reg};

/// Damaged debug information counts as far as it goes.
pub fn find(code: &Code, draft: &Draft, is_release_build: bool) -> Vec<Local> {
    let (mut locals, mut open, mut is_debug_build) = (Vec::new(), BTreeMap::new(), false);
    let place =
        |register: u32| draft.frame.existing_reference(u16::try_from(register).ok().filter(|&it| it < code.registers)?);
    if !is_release_build && let Ok(Some(mut info)) = code.debug_info() {
        is_debug_build = info.parameter_names.iter().any(Option::is_some);
        while let Ok(Some((pc, event))) = info.next_event() {
            match event {
                DebugEvent::StartLocal { register, .. } | DebugEvent::RestartLocal { register } => {
                    open.entry(register).or_insert(pc);
                }
                DebugEvent::EndLocal { register } => {
                    let scope = open.remove(&register).zip(place(register));
                    locals.extend(scope.map(|(start, reg)| Local { reg, start, end: pc }));
                }
                _ => {}
            }
        }
    }
    locals.extend(
        open.into_iter().filter_map(|(register, start)| Some(Local { reg: place(register)?, start, end: u32::MAX })),
    );

    let references =
        draft.body.parameters.iter().filter_map(|&it| if let Reg::Ref(reg) = it { Some(reg) } else { None });
    let mut kept: Vec<Local> = references.map(Local::throughout).collect();
    if !is_debug_build && !kept.is_empty() {
        let written = draft.body.insns.iter().filter_map(|insn| match (*insn, insn.dst()) {
            (Insn::Null { dst }, _) => draft.frame.existing_reference(dst.0),
            (_, Some(Reg::Ref(reg))) => Some(reg),
            _ => None,
        });
        for reg in written {
            kept.retain(|local| local.reg != reg);
        }
    }
    kept.append(&mut locals);
    kept
}
