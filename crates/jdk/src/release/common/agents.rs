//! Agents.

use grimsey_runtime::KnownMethod;

const MODULES: &str = "jdk/internal/module/Modules";

pub static TRANSFORMED_BY_AGENT: KnownMethod = KnownMethod::new(MODULES, "transformedByAgent", "(Ljava/lang/Module;)V");
pub static LOAD_MODULE: KnownMethod = KnownMethod::new(MODULES, "loadModule", "(Ljava/lang/String;)Ljava/lang/Module;");
/// The method that a system loader has, by convention, if agents can add to its path.
pub const APPEND_TO_CLASS_PATH: (&str, &str) = ("appendToClassPathForInstrumentation", "(Ljava/lang/String;)V");
