//! The Java half of the `java` launcher.

use grimsey_runtime::KnownMethod;

pub const COMPILER_PACKAGE: &str = "com.sun.tools.javac.";
/// The modes of `LauncherHelper`.
pub const FROM_CLASS: i32 = 1;
pub const FROM_JAR: i32 = 2;
pub const FROM_MODULE: i32 = 3;

pub static SHOW_SETTINGS: KnownMethod =
    KnownMethod::new("sun/launcher/LauncherHelper", "showSettings", "(ZLjava/lang/String;JJJ)V");
pub static LIST_MODULES: KnownMethod = KnownMethod::new("sun/launcher/LauncherHelper", "listModules", "()V");
pub static DESCRIBE_MODULE: KnownMethod =
    KnownMethod::new("sun/launcher/LauncherHelper", "describeModule", "(Ljava/lang/String;)V");
pub static CHECK_AND_LOAD: KnownMethod =
    KnownMethod::new("sun/launcher/LauncherHelper", "checkAndLoadMain", "(ZILjava/lang/String;)Ljava/lang/Class;");
pub static EXPORT_OR_OPEN: KnownMethod =
    KnownMethod::new("sun/launcher/LauncherHelper", "addExportsOrOpens", "(Ljava/lang/String;Z)V");

pub static SHUT_DOWN: KnownMethod = KnownMethod::new("java/lang/Shutdown", "shutdown", "()V");
