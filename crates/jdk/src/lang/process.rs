//! What Java code may do to its process, and learn of others.

use std::ffi::OsStr;

use grimsey_runtime::{Handle, Implementation, Method, Result, Thread};

use crate::bind::{Unused, around, jdk, platform_text};
use crate::release::common::system::{PROCESS_ARGUMENTS, PROCESS_COMMAND, PROCESS_COMMAND_LINE};

/// What takes the place of `ProcessHandleImpl.Info.info`.
pub fn describer(_: &Method) -> Option<Implementation> {
    Some(around(|t, original, arguments| {
        let info = t.call(original, arguments)?;
        if !PROCESS_COMMAND.get(t, info.handle()).is_null() {
            describe(t, info.handle(), arguments[0].long())?;
        }
        Ok(info)
    }))
}

fn describe(t: &mut Thread, info: Handle, pid: i64) -> Result<()> {
    let Some(words) = t.stopped(|| jdk().config.host.command_line(pid)) else { return Ok(()) };
    let Some((command, arguments)) = words.split_first() else { return Ok(()) };
    let line = words.join(OsStr::new(" "));
    for (field, text) in [(&PROCESS_COMMAND, command), (&PROCESS_COMMAND_LINE, &line)] {
        let text = platform_text::string(t, text)?;
        field.set(t, info, text);
    }
    let arguments = platform_text::strings(t, arguments)?;
    PROCESS_ARGUMENTS.set(t, info, arguments);
    Ok(())
}

pub fn is_hosted() -> bool {
    jdk().config.is_hosted
}

/// What takes the place of `Runtime.exit` and `halt` when the process belongs to a host.
pub fn refuse_exit(t: &mut Thread, _: Unused, status: i32) -> Result<()> {
    Err(t.throw("java/lang/SecurityException", format!("the code tried to end the process, with status {status}")))
}
