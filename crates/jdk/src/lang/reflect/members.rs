//! The objects that stand for fields, methods, constructors, parameters and record components.
//!
//! They are filled in field by field, as no constructor of theirs does more. A `slot` is the member's index in its class.

use grimsey_bytecode::{MemberDetails, RecordComponent, access, descriptor};
use grimsey_runtime::{Class, Field, Handle, KnownField, Method, Name, Result, Thread, errors};

use super::{bytes_or_null, class_array, string_or_null};
use crate::bind::jdk;
use crate::release::common::reflection::{
    CLASS_REDEFINITIONS, COMPONENT, COMPONENT_ACCESSOR, COMPONENT_ANNOTATIONS, COMPONENT_NAME, COMPONENT_OWNER,
    COMPONENT_SIGNATURE, COMPONENT_TYPE, COMPONENT_TYPE_ANNOTATIONS, CONSTRUCTOR, ExecutableClass, FIELD, FIELD_NAME,
    FIELD_TRUSTED_FINAL, FIELD_TYPE, METHOD, METHOD_DEFAULT, METHOD_NAME, METHOD_RETURN_TYPE, MemberClass, PARAMETER,
    PARAMETER_EXECUTABLE, PARAMETER_INDEX, PARAMETER_MODIFIERS, PARAMETER_NAME,
};

pub const METHOD_MODIFIERS: u16 = 0x1dff;
pub const FIELD_MODIFIERS: u16 = 0x50df;

impl MemberClass {
    fn make(
        &self,
        t: &mut Thread,
        owner: &'static Class,
        slot: u32,
        modifiers: u16,
        details: &MemberDetails,
    ) -> Result<Handle> {
        let object = self.class.allocate(t)?;
        self.owner.set(t, object, owner.handle());
        self.slot.set(t, object, slot);
        self.modifiers.set(t, object, modifiers.into());
        fill(t, object, &self.signature, |t| string_or_null(t, details.signature.as_deref()))?;
        fill(t, object, &self.annotations, |t| bytes_or_null(t, details.annotations.as_deref()))?;
        Ok(object)
    }

    fn place(&self, t: &mut Thread, object: Handle) -> Result<(&'static Class, usize)> {
        Ok((self.owner.get(t, object).as_class(t)?, self.slot.get(t, object) as usize))
    }
}

impl ExecutableClass {
    fn of(t: &Thread, object: Handle) -> &'static ExecutableClass {
        if object.obj(t).class().name == b"java/lang/reflect/Method" { &METHOD } else { &CONSTRUCTOR }
    }
}

fn fill(
    t: &mut Thread,
    object: Handle,
    field: &KnownField<Handle>,
    make: impl FnOnce(&mut Thread) -> Result<Handle>,
) -> Result<()> {
    t.scope(|t| {
        let value = make(t)?;
        field.set(t, object, value);
        Ok(())
    })
}

/// The method that a `Method` or `Constructor` stands for.
pub fn method_of(t: &mut Thread, object: Handle) -> Result<&'static Method> {
    let object = object.non_null(t)?;
    let (class, slot) = ExecutableClass::of(t, object).member.place(t, object)?;
    class.methods().get(slot).ok_or_else(|| t.throw(errors::INTERNAL, "a reflected method has no such slot"))
}

pub fn field_of(t: &mut Thread, object: Handle) -> Result<&'static Field> {
    let object = object.non_null(t)?;
    let (class, slot) = FIELD.place(t, object)?;
    class.fields().get(slot).ok_or_else(|| t.throw(errors::INTERNAL, "a reflected field has no such slot"))
}

pub(super) fn parameter_types(t: &Thread, executable: Handle) -> Vec<&'static Class> {
    let types = ExecutableClass::of(t, executable).parameter_types.get(t, executable).obj(t);
    (0..types.length()).filter_map(|index| types.element(index)).map(|class| class.as_class()).collect()
}

fn method_details(t: &mut Thread, method: &Method) -> Result<MemberDetails<'static>> {
    let details = method.class.source().map(|source| source.method_details(method.index as usize)).transpose();
    Ok(details.map_err(|error| t.throw_refusal(&method.describe(), &error))?.unwrap_or_default())
}

fn field_details(t: &mut Thread, field: &Field) -> Result<MemberDetails<'static>> {
    let details = field.class.source().map(|source| source.field_details(field.index as usize)).transpose();
    Ok(details.map_err(|error| t.throw_refusal(&field.class.java_name(), &error))?.unwrap_or_default())
}

/// A `Method`, or a `Constructor`.
pub fn method_object(t: &mut Thread, method: &'static Method) -> Result<Handle> {
    let (class, details) = (method.class, method_details(t, method)?);
    let sort = if method.is_constructor() { &CONSTRUCTOR } else { &METHOD };
    let object = sort.member.make(t, class, method.index, method.flags & METHOD_MODIFIERS, &details)?;
    fill(t, object, &sort.parameter_types, |t| {
        let types = descriptor::parameters(method.descriptor).map(|name| class.loader.resolve_type(t, name));
        let types = types.collect::<Result<Vec<_>>>()?;
        class_array(t, &types)
    })?;
    if !method.is_constructor() {
        let result = descriptor::result(method.descriptor);
        fill(t, object, &METHOD_RETURN_TYPE, |t| class.loader.resolve_type(t, result).map(Class::handle))?;
        fill(t, object, &METHOD_NAME, |t| t.intern_mutf8(method.name))?;
        fill(t, object, &METHOD_DEFAULT, |t| bytes_or_null(t, details.annotation_default.as_deref()))?;
    }
    fill(t, object, &sort.exception_types, |t| {
        let names = details.exceptions.iter().map(|&name| jdk().config.application.rename_class(class, name));
        let types = names.map(|name| class.loader.resolve(t, name)).collect::<Result<Vec<_>>>()?;
        class_array(t, &types)
    })?;
    fill(t, object, &sort.parameter_annotations, |t| bytes_or_null(t, details.parameter_annotations.as_deref()))?;
    Ok(object)
}

pub fn field_object(t: &mut Thread, field: &'static Field) -> Result<Handle> {
    let details = field_details(t, field)?;
    let object = FIELD.make(t, field.class, field.index, field.flags & FIELD_MODIFIERS, &details)?;
    fill(t, object, &FIELD_NAME, |t| t.intern_mutf8(field.name))?;
    fill(t, object, &FIELD_TYPE, |t| field.class.loader.resolve_type(t, field.descriptor).map(Class::handle))?;
    FIELD_TRUSTED_FINAL.set(t, object, field.is_truly_final().into());
    Ok(object)
}

/// The static members of a lambda's class are the VM's own, and the JDK's lambdas have none.
fn is_listed(class: &Class, flags: u16, public_only: bool) -> bool {
    (!public_only || flags & access::PUBLIC != 0) && !(class.is_spun() && flags & access::STATIC != 0)
}

pub fn declared_fields(t: &mut Thread, class: &'static Class, public_only: bool) -> Result<Handle> {
    let fields = class.fields().iter().filter(|field| is_listed(class, field.flags, public_only));
    let element = FIELD.class.get(t)?;
    t.new_array_from(element, fields.collect::<Vec<_>>(), field_object)
}

pub fn declared_executables<const CONSTRUCTORS: bool>(
    t: &mut Thread,
    class: &'static Class,
    public_only: bool,
) -> Result<Handle> {
    let methods = class.methods().iter().filter(|method| {
        method.is_constructor() == CONSTRUCTORS
            && method.name != b"<clinit>"
            && is_listed(class, method.flags, public_only)
    });
    let element = if CONSTRUCTORS { &CONSTRUCTOR } else { &METHOD }.member.class.get(t)?;
    let (is_lenient, mut listed) = (class.is_dex() && is_finding_one(t), Vec::new());
    for method in methods {
        if !is_lenient || has_its_types(t, method)? {
            listed.push(method);
        } else {
            // Counting a redefinition makes the JDK drop its cache for the class, so no other caller gets this list.
            CLASS_REDEFINITIONS.set(t, class.handle(), CLASS_REDEFINITIONS.get(t, class.handle()).wrapping_add(1));
        }
    }
    t.new_array_from(element, listed, method_object)
}

/// ART finds one method without the types of the others, but the JDK picks it from a list of all. So that a method which
/// names a missing or broken class does not hide the rest, the list for such a search leaves it out.
fn is_finding_one(t: &Thread) -> bool {
    let in_class = t.activations().take_while(|frame| frame.method.class.name == b"java/lang/Class");
    in_class.last().is_some_and(|entry| {
        matches!(
            entry.method.name,
            b"getMethod" | b"getDeclaredMethod" | b"getConstructor" | b"getDeclaredConstructor" | b"newInstance"
        )
    })
}

fn has_its_types(t: &mut Thread, method: &Method) -> Result<bool> {
    for name in descriptor::parameters(method.descriptor).chain([descriptor::result(method.descriptor)]) {
        if t.scope(|t| method.class.loader.resolve_type(t, name)).is_err() {
            t.catch(errors::LINKAGE)?;
            return Ok(false);
        }
    }
    Ok(true)
}

/// Null unless the class is a record.
pub fn record_components(t: &mut Thread, class: &'static Class) -> Result<Handle> {
    let Some(components) = &class.details(t)?.record_components else { return Ok(Handle::NULL) };
    let element = COMPONENT.get(t)?;
    t.new_array_from(element, components, |t, RecordComponent { name, descriptor, details }| {
        let object = COMPONENT.allocate(t)?;
        COMPONENT_OWNER.set(t, object, class.handle());
        fill(t, object, &COMPONENT_NAME, |t| t.intern_mutf8(name))?;
        fill(t, object, &COMPONENT_TYPE, |t| class.loader.resolve_type(t, descriptor).map(Class::handle))?;
        if let Some(accessor) = class.declared_method(name, &[b"()", *descriptor].concat()) {
            fill(t, object, &COMPONENT_ACCESSOR, |t| method_object(t, accessor))?;
        }
        fill(t, object, &COMPONENT_SIGNATURE, |t| string_or_null(t, details.signature.as_deref()))?;
        fill(t, object, &COMPONENT_ANNOTATIONS, |t| bytes_or_null(t, details.annotations.as_deref()))?;
        fill(t, object, &COMPONENT_TYPE_ANNOTATIONS, |t| bytes_or_null(t, details.type_annotations.as_deref()))?;
        Ok(object)
    })
}

fn parameter_objects(t: &mut Thread, executable: Handle, parameters: Vec<(Option<Name>, u16)>) -> Result<Handle> {
    let element = PARAMETER.get(t)?;
    t.new_array_from(element, parameters.into_iter().enumerate(), |t, (index, (name, flags))| {
        let object = PARAMETER.allocate(t)?;
        fill(t, object, &PARAMETER_NAME, |t| string_or_null(t, name))?;
        PARAMETER_MODIFIERS.set(t, object, flags.into());
        PARAMETER_EXECUTABLE.set(t, object, executable);
        PARAMETER_INDEX.set(t, object, index as u32);
        Ok(object)
    })
}

pub fn parameters(t: &mut Thread, executable: Handle) -> Result<Handle> {
    let method = method_of(t, executable)?;
    match method_details(t, method)?.parameters {
        Some(parameters) => parameter_objects(t, executable, parameters),
        None => Ok(Handle::NULL),
    }
}

pub fn method_type_annotations(t: &mut Thread, executable: Handle) -> Result<Handle> {
    let method = method_of(t, executable)?;
    let bytes = method_details(t, method)?.type_annotations;
    bytes_or_null(t, bytes.as_deref())
}

pub fn field_type_annotations(t: &mut Thread, field: Handle) -> Result<Handle> {
    let field = field_of(t, field)?;
    let bytes = field_details(t, field)?.type_annotations;
    bytes_or_null(t, bytes.as_deref())
}
