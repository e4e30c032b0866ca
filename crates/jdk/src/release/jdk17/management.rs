//! The bean of diagnostic commands, while there is a security manager.

use grimsey_runtime::KnownMethod;

pub static NEW_GUARDED_COMMAND_INFO: KnownMethod = KnownMethod::new(
    "com/sun/management/internal/DiagnosticCommandInfo",
    "<init>",
    "(Ljava/lang/String;Ljava/lang/String;Ljava/lang/String;Ljava/lang/String;Ljava/lang/String;Ljava/lang/String;Z\
     Ljava/util/List;)V",
);
