//! What the JDK takes from the cache.

use grimsey_bytecode::ClassDef;
use grimsey_bytecode::dex::DexClasses;

/// Where parsed classes are kept between runs. Each class is what parsing its file would give.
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

/// Where the module system's objects are kept between runs.
pub trait BootStore: Send + Sync {
    fn load(&self) -> Option<&'static [u8]>;
    fn is_read_only(&self) -> bool;
    /// Takes the state of a start that had none to use, or the reason why it cannot be saved.
    fn save(&self, state: Result<Vec<u8>, String>);
}
