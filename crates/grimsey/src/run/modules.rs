//! The options of the module system, which the JDK takes as properties.

/// The module that `-m` names.
pub const MAIN: &str = "jdk.module.main";

/// Those that may be repeated have a number after the dot at the end of their property.
const PROPERTIES: [(&str, &str); 10] = [
    ("--add-opens", "jdk.module.addopens."),
    ("--add-exports", "jdk.module.addexports."),
    ("--add-modules", "jdk.module.addmods."),
    ("--add-reads", "jdk.module.addreads."),
    ("--patch-module", "jdk.module.patch."),
    ("--enable-native-access", "jdk.module.enable.native.access."),
    ("--limit-modules", "jdk.module.limitmods"),
    ("--upgrade-module-path", "jdk.module.upgrade.path"),
    ("--module-path", "jdk.module.path"),
    ("-p", "jdk.module.path"),
];

/// The property of an option that takes a value.
pub fn property_of(option: &str) -> Option<&'static str> {
    PROPERTIES.iter().find(|known| known.0 == option).map(|known| known.1)
}

pub fn set(properties: &mut Vec<(String, String)>, property: &str, value: &str) -> Result<(), String> {
    // The boot loader reads its classes from the JDK's image alone.
    if property == "jdk.module.patch." && (value.starts_with("java.") || value.starts_with("jdk.")) {
        return Err("--patch-module is not implemented for the JDK's modules".into());
    }
    let number = properties.iter().filter(|known| known.0.starts_with(property)).count();
    let name = if property.ends_with('.') { format!("{property}{number}") } else { property.into() };
    properties.push((name, value.into()));
    Ok(())
}
