//! Where parsed classes are kept between runs.

use std::sync::OnceLock;

use grimsey_bytecode::ClassDef;
use grimsey_bytecode::dex::DexClasses;

/// Each class is what parsing its file would give.
pub trait ClassStore: Send + Sync {
    /// A class of the JDK's image.
    fn boot_class(&'static self, module: &str, name: &[u8]) -> Option<ClassDef<'static>>;
    fn class_file(&'static self, bytes: &[u8], is_trusted: bool) -> Option<ClassDef<'static>>;
    fn dex_class(
        &'static self,
        file: &'static DexClasses<'static>,
        index: u32,
        name: &[u8],
    ) -> Option<ClassDef<'static>>;
    /// The content of a JAR's entry. The caller checks it against the entry's CRC.
    fn inflated(&self, deflated: &[u8]) -> Option<Vec<u8>>;
    fn note_inflated(&self, deflated: &[u8], inflated: &[u8]);
}

static STORE: OnceLock<&'static dyn ClassStore> = OnceLock::new();

/// Call before the VM starts.
pub fn take_classes_from(store: &'static dyn ClassStore) {
    STORE.get_or_init(|| store);
}

pub fn class_store() -> Option<&'static dyn ClassStore> {
    STORE.get().copied()
}
