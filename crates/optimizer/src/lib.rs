//! The optimising compiler: bytecode and profiles in; machine code, pool recipes and frame maps out.
//!
//! `build` makes a graph of the kind that `ir` defines, each of `passes` makes a better one of it, and `lower` makes
//! machine code of the last. Building and the passes add their nodes through `edit`, which folds what it can.
//!
//! Invariant: this crate knows the VM only through `grimsey-compiler`, so it sees no heap address, and relies on
//! nothing that goes unrecorded.
//!
//! Internal to grimsey: this API changes without notice.

#![forbid(unsafe_code)]

mod build;
mod context;
mod debugging;
mod edit;
mod ir;
mod lower;
#[cfg(test)]
mod mock;
mod passes;

use std::sync::OnceLock;

use context::Context;
use edit::{Step, Stop};
use grimsey_bytecode::Target;
use grimsey_compiler::{Environment, MemberName, MethodRef, Optimized};
use lower::Machine;

#[derive(Default)]
pub struct Optimizer {
    /// Made by the first compilation, which most short programs never come to.
    machine: OnceLock<Result<Machine, &'static str>>,
}

impl grimsey_compiler::Optimizer for Optimizer {
    fn optimize(
        &self,
        method: MethodRef,
        entry: Option<Target>,
        vm: &dyn Environment,
    ) -> Result<Optimized, &'static str> {
        let settings = vm.settings(method);
        let report = |text: &dyn Fn() -> String| {
            if settings.prints_ir {
                print(format!("== {} {}", title(method, entry), text()));
            }
        };
        let compile = || -> Step<Optimized> {
            let machine = self.machine.get_or_init(|| Machine::host(settings.is_portable));
            let machine = machine.as_ref().map_err(|&reason| Stop::Refused(reason))?;
            let context = Context::new(vm, method, settings, machine.abilities);
            let show = |pass: &str, graph: &ir::Graph| report(&|| format!("after {pass}\n{}", ir::print(graph)));
            let graph = passes::run(&context, build::build(&context, entry)?, show)?;
            debugging::check_never_waits(&context, &graph)?;
            lower::lower(machine, &context, graph, entry.is_some()).map_err(Stop::Refused)
        };
        compile().map_err(|stop| {
            let reason = if let Stop::Refused(reason) = stop { reason } else { "its locks and unlocks do not pair up" };
            report(&|| format!("is not optimised: {reason}\n"));
            reason
        })
    }
}

fn title(method: MethodRef, entry: Option<Target>) -> String {
    let MemberName { class, name, descriptor } = method.source_name();
    let at = entry.map(|index| format!(" from instruction {index}")).unwrap_or_default();
    format!("{}{at}", format!("{}.{name}{descriptor}", class.replace('/', ".")).escape_debug())
}

/// In one piece, since there may be several compiler threads. A closed stream must not end the program.
fn print(text: String) {
    let _ = std::io::Write::write_all(&mut std::io::stderr(), text.as_bytes());
}
