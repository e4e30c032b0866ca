//! What `-ea`, `-da`, `-esa` and `-dsa` have asked for.

use grimsey_runtime::Class;

/// Names have dots. Later entries win.
#[derive(Clone, Debug, Default)]
pub struct Assertions {
    pub in_user_classes: bool,
    pub in_system_classes: bool,
    pub classes: Vec<(String, bool)>,
    pub packages: Vec<(String, bool)>,
}

impl Assertions {
    pub(crate) fn are_enabled(&self, class: &'static Class) -> bool {
        let default = if class.loader.is_boot() { self.in_system_classes } else { self.in_user_classes };
        if self.classes.is_empty() && self.packages.is_empty() {
            return default;
        }
        let last =
            |entries: &[(String, bool)], name: &str| entries.iter().rfind(|entry| entry.0 == name).map(|entry| entry.1);
        let name = class.java_name();
        let mut packages =
            name.rmatch_indices('.').map(|(dot, _)| &name[..dot]).chain((!name.contains('.')).then_some(""));
        last(&self.classes, &name)
            .or_else(|| packages.find_map(|package| last(&self.packages, package)))
            .unwrap_or(default)
    }
}
