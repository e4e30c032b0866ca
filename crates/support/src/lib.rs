//! Internal to grimsey: the Java classes that it supplies to programs.
//!
//! The sources of a [`Set`] are in `java/SET`. Its class files are checked in under `classes/SET`, so that users need no
//! `javac`. A test holds the two together, and `GRIMSEY_TEST_RECORD=1 cargo test -p grimsey-support` compiles them anew.

#![forbid(unsafe_code)]

/// Classes that a program gets all together or not at all, since libraries probe for one and then expect the rest.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Set(&'static str);

impl Set {
    /// The parts of `android.*` and `org.json` that logic code touches.
    pub const ANDROID: Set = Set("android");
    /// The class loaders of `dalvik.system`.
    pub const DALVIK: Set = Set("dalvik");
    /// Reads APKs, and the parts of app bundles, sets of split APKs and AARs.
    pub const ARCHIVES: Set = Set("archives");
    /// The runner of `grimsey test`, and the parts of `androidx.test` that give a test its context.
    pub const TESTING: Set = Set("testing");
    /// What calls from outside the VM need.
    pub const HOST: Set = Set("host");

    pub fn name(self) -> &'static str {
        self.0
    }
}

pub struct ClassFile {
    pub set: Set,
    /// Such as `android/util/Log`.
    pub name: &'static str,
    pub bytes: &'static [u8],
}

static CLASSES: &[ClassFile] = include!(concat!(env!("OUT_DIR"), "/classes.rs"));

/// The class of this name, if one of `sets` has it.
pub fn find(sets: &[Set], name: &[u8]) -> Option<&'static ClassFile> {
    CLASSES.iter().find(|class| class.name.as_bytes() == name && sets.contains(&class.set))
}
