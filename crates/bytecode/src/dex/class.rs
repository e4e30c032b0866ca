//! Reads a class definition, and answers for the parts that are read on demand.

use grimsey_dex::{DECLARED_SYNCHRONIZED, DebugEvent, EncodedField, EncodedMethod, FieldIndex, TypeIndex, Value};

use super::annotations::Pool;
use super::{DexClasses, lower, variables};
use crate::{
    Body, ClassDef, ClassDetails, ClassSource, Constant, FieldDef, Format, Markers, MemberDetails, MethodCode,
    MethodDef, Name, PoolEntry, Result, access,
};

pub(super) struct DexClass<'a> {
    pub classes: &'a DexClasses<'a>,
    pub def: grimsey_dex::ClassDef,
    pub pool: Pool<'a>,
    fields: Vec<FieldIndex>,
    methods: Vec<EncodedMethod>,
}

pub(super) fn read<'a>(classes: &'a DexClasses<'a>, index: u32) -> Result<ClassDef<'a>> {
    let dex = &classes.dex;
    let def = dex.class_def(index)?;
    let data = dex.class_data(&def)?;
    let field_count = data.static_fields.len() + data.instance_fields.len();
    let mut class =
        DexClass { classes, def, pool: Pool::default(), fields: Vec::with_capacity(field_count), methods: Vec::new() };

    // Members are sorted, so one that is defined twice follows itself. The first wins.
    let mut fields = Vec::with_capacity(field_count);
    let values = dex.static_values(&def)?;
    for (at, field) in data.static_fields.iter().chain(&data.instance_fields).enumerate() {
        let is_static = at < data.static_fields.len();
        if class.fields.last() != Some(&field.field) {
            let initial = if is_static { values.get(at) } else { None };
            fields.push(class.field(field, is_static, initial)?);
            class.fields.push(field.field);
        }
    }
    class.methods = [data.direct_methods, data.virtual_methods].concat();
    class.methods.dedup_by_key(|method| method.method);
    let mut methods = Vec::with_capacity(class.methods.len());
    for method in &class.methods {
        methods.push(class.method(method)?);
    }

    let name = class.non_array_name(def.class)?;
    let superclass = def.superclass.map(|superclass| class.non_array_name(superclass)).transpose()?;
    if class.is_interface() && superclass != Some(b"java/lang/Object") {
        return Err(class.refuse(name, "is an interface, and must extend java.lang.Object"));
    }
    Ok(ClassDef {
        format: Format::Dex,
        name,
        flags: def.flags as u16,
        superclass,
        interfaces: dex.interfaces(&def)?.iter().map(|index| class.non_array_name(index)).collect::<Result<_>>()?,
        fields,
        methods,
        permitted_subclasses: if def.flags as u16 & access::FINAL == 0 { class.permitted_subclasses()? } else { None },
        source: Box::new(class),
    })
}

impl<'a> DexClass<'a> {
    fn is_interface(&self) -> bool {
        self.def.flags as u16 & access::INTERFACE != 0
    }

    fn non_array_name(&self, index: TypeIndex) -> Result<Name<'a>> {
        match self.classes.class_name(index)? {
            array @ [b'[', ..] => Err(self.refuse(array, "is an array class, which cannot be defined or extended")),
            name => Ok(name),
        }
    }

    fn field(&self, field: &EncodedField, is_static: bool, value: Option<&Value>) -> Result<FieldDef<'a>> {
        let id = self.classes.dex.field(field.field)?;
        let (name, descriptor) = (self.classes.dex.string(id.name)?, self.classes.value_type(id.field_type)?);
        let flags = field.flags as u16;
        if id.class != self.def.class || is_static != (flags & access::STATIC != 0) {
            return Err(self.refuse(name, "is in the wrong list of fields"));
        }
        if self.is_interface() && !is_static {
            return Err(self.refuse(name, "is an instance field of an interface"));
        }
        let initial = match value {
            Some(value) if !fits(value, descriptor) => return Err(self.refuse(name, "has a value of another type")),
            Some(value) => Some(self.classes.constant(value)?).filter(|constant| *constant != Constant::Null),
            None => None,
        };
        Ok(FieldDef { name, descriptor, flags, initial })
    }

    fn method(&self, method: &EncodedMethod) -> Result<MethodDef<'a>> {
        let id = self.classes.dex.method(method.method)?;
        let name = self.classes.dex.string(id.name)?;
        if id.class != self.def.class {
            return Err(self.refuse(name, "is a method of another class"));
        }
        let synchronized = if method.flags & DECLARED_SYNCHRONIZED == 0 { 0 } else { access::SYNCHRONIZED };
        let descriptor = self.classes.signature(id.proto)?.descriptor();
        let flags = method.flags as u16 | synchronized;
        let is_legal = match name {
            b"<init>" => flags & access::STATIC == 0 && !self.is_interface() && descriptor.ends_with(b")V"),
            b"<clinit>" => flags & access::STATIC != 0 && descriptor == b"()V",
            _ => !(self.is_interface() && flags & access::NATIVE != 0),
        };
        if !is_legal {
            return Err(self.refuse(name, "has illegal modifiers or an illegal signature"));
        }
        Ok(MethodDef { name, descriptor, flags })
    }

    #[cold]
    fn refuse(&self, name: Name, cause: &str) -> crate::Error {
        let class = self.classes.dex.descriptor(self.def.class).unwrap_or_default();
        self.classes.malformed(format_args!("in {}, {} {cause}", class.escape_ascii(), name.escape_ascii()))
    }
}

/// Whether a static field of type `descriptor` can start with `value`.
fn fits(value: &Value, descriptor: Name) -> bool {
    let is_any_of = |names: &[&str]| {
        let mut names = names.iter().chain(&["Ljava/lang/Object;", "Ljava/io/Serializable;"]);
        names.any(|name| name.as_bytes() == descriptor)
    };
    match (value, descriptor[0]) {
        (Value::Boolean(_), b'Z') | (Value::Byte(_), b'B') | (Value::Short(_), b'S') | (Value::Char(_), b'C') => true,
        (Value::Int(_), b'I') | (Value::Long(_), b'J') | (Value::Float(_), b'F') | (Value::Double(_), b'D') => true,
        (Value::Null, b'L' | b'[') => true,
        (Value::String(_), _) => {
            is_any_of(&["Ljava/lang/String;", "Ljava/lang/CharSequence;", "Ljava/lang/Comparable;"])
        }
        (Value::Type(_), _) => is_any_of(&["Ljava/lang/Class;", "Ljava/lang/reflect/Type;"]),
        _ => false,
    }
}

impl<'a> ClassSource<'a> for DexClass<'a> {
    fn lower(&self, method: usize) -> Result<Body<'a>> {
        lower::lower(self.classes, &self.methods[method], None, false)
    }

    fn lower_reachable(
        &self,
        method: usize,
        is_absent: &dyn Fn(crate::MemberRef) -> bool,
        is_stepwise: bool,
    ) -> Option<Result<Body<'a>>> {
        Some(lower::lower(self.classes, &self.methods[method], Some(is_absent), is_stepwise))
    }

    fn lower_stepwise(&self, method: usize) -> Result<Body<'a>> {
        lower::lower(self.classes, &self.methods[method], None, true)
    }

    fn code(&self, method: usize) -> Option<MethodCode<'a>> {
        let code = self.classes.dex.code(&self.methods[method]).ok()??;
        let variables = variables::read(self, &self.methods[method], &code).ok()?;
        Some(MethodCode { bytes: code.bytes(), slots: code.registers, variables })
    }

    fn debug_extension(&self) -> Option<&'a [u8]> {
        self.read_debug_extension().ok()?
    }

    fn file(&self) -> &'a [u8] {
        self.classes.dex.bytes()
    }

    fn file_hash(&self) -> u64 {
        self.classes.hash()
    }

    fn dex_method_id(&self, method: usize) -> Option<u32> {
        Some(self.methods[method].method.0)
    }

    fn line(&self, method: usize, pc: u32) -> Option<u32> {
        self.classes.dex.code(&self.methods[method]).ok()??.line(pc).ok()?
    }

    fn lines(&self, method: usize) -> Option<Vec<(u32, u32)>> {
        let code = self.classes.dex.code(&self.methods[method]).ok()??;
        let mut info = code.debug_info().ok()??;
        let events = std::iter::from_fn(|| info.next_event().ok()?);
        Some(
            events
                .filter_map(|(pc, event)| if let DebugEvent::Line(line) = event { Some((pc, line)) } else { None })
                .collect(),
        )
    }

    fn code_length(&self, method: usize) -> Option<u32> {
        Some(self.classes.dex.code(&self.methods[method]).ok()??.size())
    }

    /// Only the JDK's own classes may carry markers, and those are class files.
    fn markers(&self, _method: usize) -> Markers {
        Markers::default()
    }

    fn details(&self) -> Result<ClassDetails<'a>> {
        self.class_details()
    }

    fn field_details(&self, field: usize) -> Result<MemberDetails<'a>> {
        self.member_details(self.classes.dex.annotation_directory(&self.def)?.field(self.fields[field]))
    }

    fn method_details(&self, method: usize) -> Result<MemberDetails<'a>> {
        self.details_of_method(self.methods[method].method)
    }

    fn pool_entry(&self, index: u16) -> Option<PoolEntry<'a>> {
        self.pool.get(index)
    }
}
