//! The bean of diagnostic commands.

use grimsey_runtime::KnownMethod;

pub static NEW_COMMAND_INFO: KnownMethod = KnownMethod::new(
    "com/sun/management/internal/DiagnosticCommandInfo",
    "<init>",
    "(Ljava/lang/String;Ljava/lang/String;Ljava/lang/String;ZLjava/util/List;)V",
);
