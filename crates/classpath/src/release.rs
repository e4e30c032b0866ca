//! How a JDK's class library names itself. The `release` file says less, and not every JDK has one.

use grimsey_bytecode::{Constant, classfile};

use crate::Image;

#[derive(Debug)]
pub struct Release {
    /// `openjdk` or `java`
    pub launcher: String,
    pub version: String,
    pub date: String,
    pub runtime_name: String,
    pub runtime_version: String,
    pub is_long_term: bool,
}

impl Release {
    pub fn of(image: &Image) -> Option<Release> {
        let bytes = image.class("java.base", b"java/lang/VersionProps").ok()??;
        let class = classfile::parse(&bytes).ok()?;
        let constant = |name: &str| {
            let field = class.fields.iter().find(|field| field.name.eq_ignore_ascii_case(name.as_bytes()))?;
            let Some(Constant::String(text)) = &field.initial else { return None };
            Some(String::from_utf8_lossy(text).into_owned())
        };
        Some(Release {
            launcher: constant("launcher_name")?,
            version: constant("java_version")?,
            date: constant("java_version_date").unwrap_or_default(),
            runtime_name: constant("java_runtime_name")?,
            runtime_version: constant("java_runtime_version")?,
            is_long_term: constant("version_opt").is_some_and(|text| text.starts_with("LTS")),
        })
    }
}
