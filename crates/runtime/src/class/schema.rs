//! What a redefinition must leave as it is: all that layouts, vtables and links have been made from.

use std::collections::BTreeSet;

use grimsey_bytecode::{
    Body, ClassDef, ClassDetails, ClassSource, Markers, MemberDetails, MethodCode, Name, PoolEntry, Result, Variable,
    access,
};

use crate::Class;

/// How a class file differs from its class, in JVMTI's terms.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mismatch {
    Name,
    Hierarchy,
    Modifiers,
    /// Of its nest, its record components or its permitted subclasses.
    Attribute,
    Fields,
    MethodAdded,
    MethodDeleted,
    MethodModifiers,
}

fn require(holds: bool, otherwise: Mismatch) -> std::result::Result<(), Mismatch> {
    if holds { Ok(()) } else { Err(otherwise) }
}

/// Gives, for each method of the class, its index in the file.
pub(super) fn compare(class: &'static Class, def: &ClassDef) -> std::result::Result<Vec<usize>, Mismatch> {
    require(def.name == class.name, Mismatch::Name)?;
    let interfaces = class.interfaces.iter().map(|it| it.name);
    require(
        def.superclass == class.superclass.map(|it| it.name) && interfaces.eq(def.interfaces.iter().copied()),
        Mismatch::Hierarchy,
    )?;
    require((def.flags ^ class.flags) & !access::SUPER == 0, Mismatch::Modifiers)?;

    let (old, new) = (class.read_details().ok(), def.source.details().ok());
    let set = |names: &[Name]| names.iter().map(|name| name.to_vec()).collect::<BTreeSet<_>>();
    let outline = |details: &ClassDetails| {
        let components = details.record_components.as_ref().map(|all| {
            all.iter().map(|component| [component.name, component.descriptor].map(<[u8]>::to_vec)).collect::<Vec<_>>()
        });
        (details.nest_host.map(<[u8]>::to_vec), set(&details.nest_members), components)
    };
    require(old.map(outline) == new.as_ref().map(outline), Mismatch::Attribute)?;
    require(class.permitted_subclasses.map(set) == def.permitted_subclasses.as_deref().map(set), Mismatch::Attribute)?;

    let fields = class.fields().iter().map(|it| (it.name, it.descriptor, it.flags));
    require(fields.eq(def.fields.iter().map(|it| (it.name, it.descriptor, it.flags))), Mismatch::Fields)?;

    let mut order = vec![None; class.methods().len()];
    for (position, method) in def.methods.iter().enumerate() {
        let own = class.declared_method(method.name, method.descriptor).ok_or(Mismatch::MethodAdded)?;
        // The VM opens a few private methods of the JDK's to subclasses of its own.
        let is_opened = class.loader.is_boot() && own.flags ^ method.flags == access::PRIVATE | access::PROTECTED;
        require(own.flags == method.flags || is_opened, Mismatch::MethodModifiers)?;
        order[own.index as usize] = Some(position);
    }
    order.into_iter().collect::<Option<_>>().ok_or(Mismatch::MethodDeleted)
}

/// The source, with its methods numbered as [`compare`] has found them.
pub(super) fn reordered(source: Box<dyn ClassSource<'static>>, order: Vec<usize>) -> Box<dyn ClassSource<'static>> {
    if order.is_sorted() { source } else { Box::new(Reordered { source, order }) }
}

struct Reordered {
    source: Box<dyn ClassSource<'static>>,
    order: Vec<usize>,
}

macro_rules! forward {
    ($($by_method:ident($($parameter:ident: $type:ty)?) -> $result:ty;)*) => {$(
        fn $by_method(&self, method: usize $(, $parameter: $type)?) -> $result {
            self.source.$by_method(self.order[method] $(, $parameter)?)
        }
    )*};
}

impl ClassSource<'static> for Reordered {
    forward! {
        lower() -> Result<Body<'static>>;
        lower_stepwise() -> Result<Body<'static>>;
        code() -> Option<MethodCode<'static>>;
        line(pc: u32) -> Option<u32>;
        lines() -> Option<Vec<(u32, u32)>>;
        code_length() -> Option<u32>;
        variables() -> Vec<Variable<'static>>;
        markers() -> Markers;
        method_details() -> Result<MemberDetails<'static>>;
    }

    fn file(&self) -> &'static [u8] {
        self.source.file()
    }

    fn details(&self) -> Result<ClassDetails<'static>> {
        self.source.details()
    }

    fn is_stable(&self, field: usize) -> bool {
        self.source.is_stable(field)
    }

    fn field_details(&self, field: usize) -> Result<MemberDetails<'static>> {
        self.source.field_details(field)
    }

    fn pool_entry(&self, index: u16) -> Option<PoolEntry<'static>> {
        self.source.pool_entry(index)
    }

    fn pool_size(&self) -> u16 {
        self.source.pool_size()
    }

    fn pool_bytes(&self) -> &'static [u8] {
        self.source.pool_bytes()
    }

    fn debug_extension(&self) -> Option<&'static [u8]> {
        self.source.debug_extension()
    }
}
