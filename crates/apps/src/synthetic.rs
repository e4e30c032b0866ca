//! Classes that have no file and no bytecode.

use grimsey_bytecode::{
    Body, ClassDef, ClassDetails, ClassSource, Error, Format, Markers, MemberDetails, MethodCode, PoolEntry, Result,
    access,
};
use grimsey_jdk::lang::loading;
use grimsey_runtime::{Class, Definition, Loader, Name, Thread, errors};

#[derive(Default)]
pub struct Synthetic {
    /// Stands for its file, so it must differ wherever the classes do.
    pub identity: Name,
    pub markers: Markers,
    pub is_stand_in: bool,
}

impl Synthetic {
    /// A public subclass of `Object` with no members.
    pub fn class(self, name: Name) -> ClassDef<'static> {
        ClassDef {
            format: Format::ClassFile { major: 61, minor: 0 },
            name,
            flags: access::PUBLIC | access::SUPER | access::SYNTHETIC,
            superclass: Some(b"java/lang/Object"),
            interfaces: Vec::new(),
            fields: Vec::new(),
            methods: Vec::new(),
            permitted_subclasses: None,
            source: Box::new(self),
        }
    }
}

/// Threads may race, and all get the winner's class.
pub fn define(
    t: &mut Thread,
    loader: &'static Loader,
    def: ClassDef<'static>,
) -> grimsey_runtime::Result<&'static Class> {
    let name = def.name;
    loading::define(t, def, Definition::new(loader, "grimsey")).or_else(|thrown| match loader.loaded(name) {
        Some(winner) => t.catch(errors::LINKAGE).map(|_| winner),
        None => Err(thrown),
    })
}

/// A class that can be instantiated where `parent`, an abstract class or an interface, cannot. It implements nothing.
pub fn concrete_subtype(t: &mut Thread, parent: &'static Class) -> grimsey_runtime::Result<&'static Class> {
    let name = [parent.name, b"$$Blank"].concat();
    if let Some(known) = parent.loader.loaded(&name) {
        return Ok(known);
    }
    let name = parent.loader.keep_all(name);
    let mut def = Synthetic { identity: name, ..Synthetic::default() }.class(name);
    if parent.is_interface() {
        def.interfaces.push(parent.name);
    } else {
        def.superclass = Some(parent.name);
    }
    define(t, parent.loader, def)
}

impl ClassSource<'static> for Synthetic {
    fn lower(&self, _: usize) -> Result<Body<'static>> {
        Err(Error::Format("a synthetic class has no bytecode".to_owned()))
    }

    fn lower_stepwise(&self, method: usize) -> Result<Body<'static>> {
        self.lower(method)
    }

    fn code(&self, _: usize) -> Option<MethodCode<'static>> {
        None
    }

    fn debug_extension(&self) -> Option<&'static [u8]> {
        None
    }

    fn file(&self) -> &'static [u8] {
        self.identity
    }

    fn is_stand_in(&self) -> bool {
        self.is_stand_in
    }

    fn line(&self, _: usize, _: u32) -> Option<u32> {
        None
    }

    fn lines(&self, _: usize) -> Option<Vec<(u32, u32)>> {
        None
    }

    fn code_length(&self, _: usize) -> Option<u32> {
        None
    }

    fn markers(&self, _: usize) -> Markers {
        self.markers
    }

    fn details(&self) -> Result<ClassDetails<'static>> {
        Ok(ClassDetails::default())
    }

    fn field_details(&self, _: usize) -> Result<MemberDetails<'static>> {
        Ok(MemberDetails::default())
    }

    fn method_details(&self, _: usize) -> Result<MemberDetails<'static>> {
        Ok(MemberDetails::default())
    }

    fn pool_entry(&self, _: u16) -> Option<PoolEntry<'static>> {
        None
    }
}
