//! What `-ea`, `-da`, `-esa` and `-dsa` mean for a class.

use grimsey_options::Assertions;
use grimsey_runtime::Class;

pub fn are_enabled(asked: &Assertions, class: &'static Class) -> bool {
    let default = if class.loader.is_boot() { asked.in_system_classes } else { asked.in_user_classes };
    if asked.classes.is_empty() && asked.packages.is_empty() {
        return default;
    }
    let last =
        |entries: &[(String, bool)], name: &str| entries.iter().rfind(|entry| entry.0 == name).map(|entry| entry.1);
    let name = class.java_name();
    let mut packages = name.rmatch_indices('.').map(|(dot, _)| &name[..dot]).chain((!name.contains('.')).then_some(""));
    last(&asked.classes, &name)
        .or_else(|| packages.find_map(|package| last(&asked.packages, package)))
        .unwrap_or(default)
}
