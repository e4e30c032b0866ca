//! What Java code may do to its process, and learn of others.

use std::ffi::OsStr;

use grimsey_runtime::{Handle, Implementation, KnownField, Result, Thread};

use crate::bind::{around, jdk, platform_text};

const INFO: &str = "java/lang/ProcessHandleImpl$Info";

static COMMAND: KnownField<Handle> = KnownField::new(INFO, "command");
static COMMAND_LINE: KnownField<Handle> = KnownField::new(INFO, "commandLine");
static ARGUMENTS: KnownField<Handle> = KnownField::new(INFO, "arguments");

/// What takes the place of `ProcessHandleImpl.Info.info`.
pub(crate) fn describer() -> Implementation {
    around(|t, original, arguments| {
        let info = t.call(original, arguments)?;
        if !COMMAND.get(t, info.handle()).is_null() {
            describe(t, info.handle(), arguments[0].long())?;
        }
        Ok(info)
    })
}

fn describe(t: &mut Thread, info: Handle, pid: i64) -> Result<()> {
    let Some(words) = t.stopped(|| jdk().config.host.command_line(pid)) else { return Ok(()) };
    let Some((command, arguments)) = words.split_first() else { return Ok(()) };
    let line = words.join(OsStr::new(" "));
    for (field, text) in [(&COMMAND, command), (&COMMAND_LINE, &line)] {
        let text = platform_text::string(t, text)?;
        field.set(t, info, text);
    }
    let arguments = platform_text::strings(t, arguments)?;
    ARGUMENTS.set(t, info, arguments);
    Ok(())
}

/// What takes the place of `Runtime.exit` and `halt`: the process belongs to the host.
pub fn exit_refusal() -> Option<Implementation> {
    jdk().config.is_hosted.then(|| {
        native!(|t, _: Handle, status: i32| {
            let message = format!("the code tried to end the process, with status {status}");
            Err::<(), _>(t.throw("java/lang/SecurityException", message))?
        })
    })
}
