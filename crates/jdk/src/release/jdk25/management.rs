//! Diagnostic commands, and their bean.

use grimsey_runtime::KnownMethod;

const COMMANDS: &str = "jdk/internal/vm/JcmdVThreadCommands";

pub static PRINT_SCHEDULER: KnownMethod = KnownMethod::new(COMMANDS, "printScheduler", "()[B");
pub static PRINT_POLLERS: KnownMethod = KnownMethod::new(COMMANDS, "printPollers", "()[B");

pub static NEW_COMMAND_INFO: KnownMethod = KnownMethod::new(
    "com/sun/management/internal/DiagnosticCommandInfo",
    "<init>",
    "(Ljava/lang/String;Ljava/lang/String;Ljava/lang/String;ZLjava/util/List;)V",
);
