//! Throwing exceptions from C, and looking at the one that is pending.

use grimsey_runtime::known::THREAD_NAME;
use grimsey_runtime::{Handle, KnownMethod, Result, Thread, Value, errors, text};

use super::calls;
use crate::env::{Status, Text, enter, running};
use crate::locals;

static PRINT_STACK_TRACE: KnownMethod = KnownMethod::new(errors::THROWABLE, "printStackTrace", "()V");

fn construct(t: &mut Thread, class: Handle, message: Option<&[u8]>) -> Result<Handle> {
    let class = class.as_class(t)?;
    let descriptor = if message.is_some() { "(Ljava/lang/String;)V" } else { "()V" };
    let Some(constructor) = class.declared_method(b"<init>", descriptor.as_bytes()) else {
        let method = text::source_method(None, b"<init>", descriptor.as_bytes());
        return Err(t.throw(errors::NO_SUCH_METHOD, format!("{}: method '{method}' not found", class.java_name())));
    };
    let exception = calls::instantiate(t, class)?;
    let message = message.map(|message| t.new_string_mutf8(message)).transpose()?;
    let arguments: Vec<Value> = [exception].into_iter().chain(message).map(Value::Ref).collect();
    t.call(constructor, &arguments).map(|_| exception)
}

pub extern "C" fn throw(env: Thread, exception: Handle) -> Status {
    enter::<()>(env, |t| exception.non_null(t).and_then(|exception| Err(t.throw_object(exception))));
    Status::OK
}

pub extern "C" fn throw_new(env: Thread, class: Handle, message: Text) -> Status {
    enter::<()>(env, |t| construct(t, class, message.get()).and_then(|exception| Err(t.throw_object(exception))));
    Status::OK
}

pub extern "C" fn occurred(env: Thread) -> Handle {
    running(env, |t| {
        let (mark, exception) = (t.handle_count(), t.take_exception());
        t.throw_object(exception);
        locals::keep_only(t, mark, exception)
    })
}

/// A collection may change which object is pending, but not whether one is, so the thread can stay stopped.
pub extern "C" fn check(env: Thread) -> bool {
    env.pending().is_err()
}

fn discard(t: &mut Thread) {
    t.scope(|t| _ = t.take_exception());
}

pub extern "C" fn clear(env: Thread) {
    running(env, discard);
}

pub extern "C" fn describe(env: Thread) {
    running(env, |t| {
        t.scope(|t| {
            let exception = t.take_exception();
            if exception.is_null() {
                return;
            }
            let name = t.current().get(t).and_then(|thread| THREAD_NAME.of(thread));
            eprint!("Exception in thread \"{}\" ", name.map(|name| name.string_lossy()).unwrap_or_default());
            if PRINT_STACK_TRACE.call(t, &[exception.into()]).is_err() {
                discard(t);
            }
        });
    });
}

pub extern "C" fn fatal_error(env: Thread, message: Text) {
    running(env, |t| {
        println!("FATAL ERROR in native method: {}", text::display(message.bytes()));
        for activation in t.activations() {
            println!("\tat {}.{}", activation.method.class.java_name(), text::display(activation.method.name));
        }
        std::process::abort()
    })
}
