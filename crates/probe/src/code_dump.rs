//! `--dump-code`: annotated disassembly.

use std::fmt::Write;
use std::sync::Arc;

use grimsey_runtime::code::{CodeView, Location};
use grimsey_runtime::events::Observer;
use grimsey_runtime::{Method, SourcePosition};

use crate::output::say;
use crate::{Pattern, x86_64};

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
    for instruction in x86_64::disassemble(code.bytes(), &starts) {
        if let Ok(at) = starts.binary_search(&instruction.offset) {
            let stack: Vec<String> = code.locations[at].1.iter().map(describe).collect();
            let _ = writeln!(text, "      ; {}", stack.join(" < "));
        }
        let datum =
            instruction.datum.and_then(|offset| code.data.iter().find(|datum| datum.0 == start.wrapping_add(offset)));
        let comment = datum.map(|datum| format!("  ; {}", datum.1)).unwrap_or_default();
        let _ = writeln!(text, "{:04x}  {}{comment}", instruction.offset, instruction.text);
    }
    for (address, datum) in &code.data {
        let _ = writeln!(text, "{address:#x}  {datum}");
    }
    text + "\n"
}

fn describe(at: &Location) -> String {
    let positions = at.method.method().map(|method| method.source_positions(at.pc)).unwrap_or_default();
    let texts = positions.iter().enumerate().map(|(depth, SourcePosition { class, method, line, .. })| {
        // Those that R8 has inlined have no pcs of their own.
        let pc = if depth + 1 == positions.len() { format!(" pc {}", at.pc) } else { String::new() };
        let line = line.map(|line| format!(", line {line}")).unwrap_or_default();
        format!("{class}.{method}{pc}{line}").replace(char::is_control, "\u{fffd}")
    });
    texts.collect::<Vec<_>>().join(" < ")
}
