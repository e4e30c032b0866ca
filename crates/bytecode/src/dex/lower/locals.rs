//! Which DEX registers are variables of the source.
//!
//! Only a debug build says. A release build uses a register again once its value is dead, and drops a store of null,
//! so there no more can be kept than the parameters that the method never overwrites.

use std::collections::BTreeMap;

use grimsey_dex::{Code, DebugEvent};

use super::emit::Draft;
use crate::{Insn, Local, RefReg, Reg};

/// Damaged debug information counts as far as it goes.
pub fn find(code: &Code, draft: &Draft) -> Vec<Local> {
    let (mut locals, mut open, mut is_debug_build) = (Vec::new(), BTreeMap::new(), false);
    let place =
        |register: u32| draft.frame.existing_reference(u16::try_from(register).ok().filter(|&it| it < code.registers)?);
    if let Ok(Some(mut info)) = code.debug_info() {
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

    let is_written = |reg: RefReg| {
        draft.body.insns.iter().any(|insn| match *insn {
            Insn::Null { dst } => draft.frame.existing_reference(dst.0) == Some(reg),
            _ => insn.dst() == Some(Reg::Ref(reg)),
        })
    };
    for &parameter in &draft.body.parameters {
        if let Reg::Ref(reg) = parameter
            && (is_debug_build || !is_written(reg))
        {
            locals.push(Local::throughout(reg));
        }
    }
    locals
}
