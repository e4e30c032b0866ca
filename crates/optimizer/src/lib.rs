//! The optimising compiler: bytecode and profiles in; machine code, pool recipes and frame maps out.
//!
//! Internal to grimsey: this API changes without notice.

#![forbid(unsafe_code)]

mod build;
mod context;
mod edit;
mod ir;
mod lower;
mod passes;

use std::sync::OnceLock;

use context::Context;
use edit::{Step, Stop};
use grimsey_bytecode::Target;
use grimsey_runtime::compiler::{self, Optimized, Queries};
use grimsey_runtime::{MemberName, Method, text};
use lower::Machine;

#[derive(Default)]
pub struct Optimizer {
    /// Made by the first compilation, which most short programs never come to.
    machine: OnceLock<Result<Machine, &'static str>>,
}

impl Optimizer {
    fn compile(
        &self,
        method: &'static Method,
        entry: Option<Target>,
        vm: &Queries,
        title: Option<&str>,
    ) -> Step<Optimized> {
        let machine = self.machine.get_or_init(Machine::host).as_ref().map_err(|&reason| Stop::Refused(reason))?;
        let context = Context::new(vm, method, machine.can_round());
        let show = |pass: &str, graph: &ir::Graph| {
            title.into_iter().for_each(|title| print(format!("== {title} after {pass}\n{graph}")))
        };
        let graph = passes::run(&context, build::build(&context, entry)?, show)?;
        lower::lower(machine, &context, &graph, entry.is_some()).map_err(Stop::Refused)
    }
}

impl compiler::Optimizer for Optimizer {
    fn optimize(
        &self,
        method: &'static Method,
        entry: Option<Target>,
        vm: &Queries,
    ) -> Result<Optimized, &'static str> {
        let title = grimsey_runtime::vm().options.print_ir.as_ref().and_then(|wanted| {
            let MemberName { class, name, descriptor } = method.source_name();
            let name = format!("{}.{name}", class.replace('/', "."));
            let shipped = format!("{}.{}", text::dotted(method.class.name), text::display(method.name));
            let at = entry.map(|index| format!(" from instruction {index}")).unwrap_or_default();
            (name.contains(wanted) || shipped.contains(wanted))
                .then(|| format!("{}{}{at}", name.escape_debug(), descriptor.escape_debug()))
        });
        self.compile(method, entry, vm, title.as_deref()).map_err(|stop| {
            let reason = if let Stop::Refused(reason) = stop { reason } else { "its locks and unlocks do not pair up" };
            title.into_iter().for_each(|title| print(format!("== {title} is not optimised: {reason}\n")));
            reason
        })
    }
}

/// In one piece, since there may be several compiler threads. A closed stream must not end the program.
fn print(text: String) {
    let _ = std::io::Write::write_all(&mut std::io::stderr(), text.as_bytes());
}
