//! `--dump-code`: annotated disassembly.

use std::fmt::Write;
use std::sync::Arc;

use grimsey_runtime::Method;
use grimsey_runtime::code::{CodeView, Deoptimization, Location};
use grimsey_runtime::events::Observer;

use crate::Pattern;
use crate::output::say;
use crate::x86_64::{self, Flow, Instruction};

/// The most instructions that are followed from a jump to an exit.
const MAX_EXIT_LENGTH: usize = 4096;

pub struct CodeDump(pub Pattern);

impl Observer for CodeDump {
    fn exiting(&self) {
        self.0.warn_if_unused("--dump-code");
    }

    fn wants_details(&self, method: &'static Method) -> bool {
        self.0.matches(method)
    }

    fn code_installed(&self, code: &Arc<CodeView>) {
        if let Some(method) = code.method.method().filter(|method| self.0.matches(method)) {
            say(&listing(method, code));
        }
    }
}

fn listing(method: &Method, code: &CodeView) -> String {
    let (start, name) = (code.addresses.start, method.symbol_name());
    let mut text = format!("== {name}: {} code, {} bytes at {start:#x}\n", code.tier, code.addresses.len());
    for remark in &code.remarks {
        let _ = writeln!(text, "; {remark}");
    }
    let starts: Vec<usize> = code.locations.iter().map(|location| location.0 - start).collect();
    let instructions = x86_64::disassemble(code.bytes(), &starts);
    for instruction in &instructions {
        if let Ok(at) = starts.binary_search(&instruction.offset) {
            let stack: Vec<String> = code.locations[at].1.iter().flat_map(Location::describe).collect();
            let _ = writeln!(text, "      ; {}", stack.join(" < "));
        }
        let datum =
            instruction.datum.and_then(|offset| code.data.iter().find(|datum| datum.0 == start.wrapping_add(offset)));
        let comment = match (datum, instruction.flow) {
            (Some(datum), _) => Some(format!("  ; {}", datum.1)),
            (_, Flow::Branch(target)) => {
                exit_from(code, &instructions, target).map(|it| format!("  ; guard: {}", it.reasons))
            }
            _ => exit_at(code, instruction).map(|exit| format!("  ; deoptimise: {exit}")),
        };
        let comment = comment.unwrap_or_default();
        let _ = writeln!(text, "{:04x}  {}{comment}", instruction.offset, instruction.text);
    }
    for (address, datum) in &code.data {
        let _ = writeln!(text, "{address:#x}  {datum}");
    }
    text + "\n"
}

fn exit_at<'c>(code: &'c CodeView, call: &Instruction) -> Option<&'c Deoptimization> {
    let at = code.exits.binary_search_by_key(&(code.addresses.start + call.end), |exit| exit.0).ok()?;
    Some(&code.exits[at].1)
}

/// The exit that control is sure to come to from an offset.
fn exit_from<'c>(code: &'c CodeView, instructions: &[Instruction], start: usize) -> Option<&'c Deoptimization> {
    let find = |offset| instructions.binary_search_by_key(&offset, |it| it.offset).ok().map(|at| &instructions[at]);
    let way = std::iter::successors(find(start), |instruction| match instruction.flow {
        Flow::Next => find(instruction.end),
        Flow::Jump(target) => find(target),
        Flow::Branch(_) | Flow::Unknown => None,
    });
    way.take(MAX_EXIT_LENGTH).find_map(|instruction| exit_at(code, instruction))
}
