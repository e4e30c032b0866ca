//! What the `java` launcher can be asked to do besides running a program. The JDK's own code prints the answers.

use std::os::unix::ffi::OsStrExt;

use grimsey_jdk::bind::jdk;
use grimsey_jdk::release::common::launcher::{DESCRIBE_MODULE, LIST_MODULES, SHOW_SETTINGS};
use grimsey_runtime::{Result, Thread};

#[derive(Default, PartialEq)]
pub enum Action {
    #[default]
    Run,
    /// Finds `main`, and does not call it.
    DryRun,
    ListModules,
    DescribeModule(String),
    Nothing,
    /// The program is missing, which is said after the settings.
    Usage,
}

impl Action {
    pub fn needs_program(&self) -> bool {
        matches!(self, Action::Run | Action::DryRun)
    }
}

/// Prints what the launch asks for ahead of its program, or in place of one.
pub(crate) fn answer(t: &mut Thread, action: &Action, show_settings: Option<&str>) -> Result<()> {
    if let Some(option) = show_settings {
        let (on_stderr, option, options) = (true, t.new_string(option)?, &jdk().config.options);
        // As `java` does, it shows only the sizes that were typed, and otherwise an estimate of the heap.
        let is_typed =
            |option: &str| jdk().config.vm_arguments.iter().any(|it| it.as_bytes().starts_with(option.as_bytes()));
        let [first, most, stack] =
            [("-Xms", options.initial_heap), ("-Xmx", options.max_heap), ("-Xss", options.stack_size)]
                .map(|(option, size)| if is_typed(option) { size as i64 } else { 0 });
        SHOW_SETTINGS.call(t, &[on_stderr.into(), option.into(), first.into(), most.into(), stack.into()])?;
    }
    match action {
        Action::ListModules => LIST_MODULES.call(t, &[]).map(drop),
        Action::DescribeModule(name) => {
            let name = t.new_string(name)?;
            DESCRIBE_MODULE.call(t, &[name.into()]).map(drop)
        }
        Action::Run | Action::DryRun | Action::Nothing | Action::Usage => Ok(()),
    }
}
