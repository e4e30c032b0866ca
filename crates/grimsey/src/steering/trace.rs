//! `--trace-calls`: a line on standard error for each call, result and exception.

use std::cell::Cell;

use grimsey_apps::wrap_if;
use grimsey_runtime::{Arguments, Implementation, Method, Obj, Thread};

use super::describe;

thread_local! {
    /// How many traced calls the thread is in.
    static DEPTH: Cell<usize> = const { Cell::new(0) };
    /// Describing a value may run the JDK's code, which is not traced.
    static IS_DESCRIBING: Cell<bool> = const { Cell::new(false) };
}

const MAX_INDENT: usize = 30;

/// Whether the method that is being entered has the program for its caller, directly or by reflection.
pub fn is_called_by_program(t: &Thread) -> bool {
    let caller = t.activations().map(|frame| frame.method).find(|method| !method.is_transparent());
    caller.is_some_and(|caller| !caller.class.loader.is_privileged() && !is_ours(caller))
}

/// The frame below a host's call stands for the program.
fn is_ours(method: &Method) -> bool {
    method.class.name.starts_with(b"grimsey/") && !method.is_native()
}

fn say(line: &str) {
    let indent = 2 * DEPTH.get().min(MAX_INDENT);
    eprintln!("{:indent$}{line}", "");
}

fn short_name(method: &Method) -> String {
    let mut name = method.symbol_name();
    name.truncate(name.rfind('(').unwrap_or(name.len()));
    name
}

fn describing(work: impl FnOnce() -> String) -> String {
    IS_DESCRIBING.set(true);
    let text = work();
    IS_DESCRIBING.set(false);
    text
}

pub fn traced(method: &'static Method, own: Option<Implementation>) -> Implementation {
    let is_shown = |t: &Thread, _: Arguments| {
        !IS_DESCRIBING.get() && !is_ours(method) && (!method.class.loader.is_privileged() || is_called_by_program(t))
    };
    wrap_if(own, is_shown, move |t, inner, arguments| {
        let (name, skipped) = (short_name(method), usize::from(!method.is_static()));
        let kinds = grimsey_bytecode::descriptor::parameters(method.descriptor);
        let shown = describing(|| {
            let shown = kinds.zip(&arguments[skipped..]).map(|(kind, &value)| describe::value(t, kind, value));
            let shown = shown.collect::<Vec<_>>().join(", ");
            if method.is_static() || method.is_constructor() {
                format!("-> {name}({shown})")
            } else {
                format!("-> {name}({shown}) on {}", describe::value(t, b"L", arguments[0]))
            }
        });
        say(&shown);
        DEPTH.set(DEPTH.get() + 1);
        let outcome = t.call(inner, arguments);
        DEPTH.set(DEPTH.get().saturating_sub(1));
        match (&outcome, grimsey_bytecode::descriptor::result(method.descriptor)) {
            (Ok(_), b"V") => say(&format!("<- {name}")),
            (&Ok(value), kind) => say(&describing(|| format!("<- {name} = {}", describe::value(t, kind, value)))),
            (Err(_), _) => {
                let exception = t.take_exception();
                say(&format!("<- {name} threw {}", describe::exception(exception.obj(t))));
                return Err(t.throw_object(exception));
            }
        }
        outcome
    })
}

pub fn caught(method: &'static Method, pc: u32, exception: Obj) {
    if !IS_DESCRIBING.get() && DEPTH.get() > 0 {
        say(&format!("!! {} caught {} at pc {pc}", short_name(method), describe::exception(exception)));
    }
}
