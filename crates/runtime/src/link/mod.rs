//! Resolving a method's symbols, each when an instruction first needs it (JVMS 5.4.3).

mod access_control;
mod cells;
pub(crate) mod constraints;
pub(crate) mod early;
mod modules;
mod names;
mod verification;

use std::sync::atomic::Ordering::Relaxed;

pub(crate) use cells::Links;
use foldhash::HashMap;
use grimsey_bytecode::{Constant, Format, InvokeKind, MemberRef, Symbol, SymbolId, access};

use crate::class::LoweredMethod;
use crate::known::THROWABLE_MESSAGE;
use crate::link::early::class_named_by;
use crate::sync::Mutex;
use crate::{Class, Field, Form, Global, Handle, Method, Result, Thread, Value, errors, layout, text, vm};

#[derive(Clone, Copy)]
pub(crate) enum Link {
    Class(&'static Class),
    Field(&'static Field),
    Call(Call),
    /// A constant of a primitive type.
    Bits(u64),
    /// A constant object, or null. The method's class holds it, as it does an error.
    Object(Global),
    /// A failure is final: this is the `LinkageError`.
    Failed(Global),
}

#[derive(Clone, Copy)]
pub struct Call {
    pub method: &'static Method,
    pub dispatch: Dispatch,
    /// One more argument, after the others. Null for none; otherwise from [`Class::hold`].
    pub appendix: Global,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Dispatch {
    /// Initialises the method's class first.
    Static,
    /// Checks the receiver for null, and calls the method itself.
    Direct,
    /// With the offset of the method's vtable entry in a class object.
    Virtual(u32),
    Interface,
}

impl Dispatch {
    /// How a virtual or interface call reaches `method`.
    pub fn of_instance_method(method: &Method) -> Dispatch {
        match method.vtable_index() {
            Some(index) if (method.flags | method.class.flags) & access::FINAL == 0 => {
                Dispatch::Virtual(layout::class::VTABLE as u32 + 4 * index)
            }
            None if method.class.is_interface() && !method.is_private() => Dispatch::Interface,
            _ => Dispatch::Direct,
        }
    }
}

impl LoweredMethod {
    /// `pc` says where the symbol is used, which matters to a call site's bootstrap method.
    #[inline]
    pub fn link(
        &'static self,
        t: &mut Thread,
        method: &'static Method,
        id: SymbolId,
        pc: impl FnOnce() -> u32,
    ) -> Result<&'static Link> {
        match self.links.get(id) {
            Some(Link::Failed(_)) | None => self.link_slowly(t, method, id, pc()),
            Some(link) => Ok(link),
        }
    }

    #[cold]
    fn link_slowly(
        &'static self,
        t: &mut Thread,
        method: &'static Method,
        id: SymbolId,
        pc: u32,
    ) -> Result<&'static Link> {
        let symbol = &self.body.symbols[usize::from(id.0)];
        t.scope(|t| {
            let earlier = self.links.get(id);
            let link = match earlier {
                Some(link) => link,
                None => {
                    let committed = resolve(t, method, symbol, pc).and_then(|link| self.commit(t, method, id, link));
                    committed.or_else(|_| self.commit_failure(t, method, id))?
                }
            };
            match *link {
                Link::Failed(error) if earlier.is_some() => Err(throw_again(t, error.handle())),
                Link::Failed(error) => Err(t.throw_object(error.handle())),
                _ => Ok(link),
            }
        })
    }

    /// Makes the pending exception the symbol's link, if it is a `LinkageError`.
    fn commit_failure(&'static self, t: &mut Thread, method: &'static Method, id: SymbolId) -> Result<&'static Link> {
        let (caller, symbol, error) = (method.class, &self.body.symbols[usize::from(id.0)], t.catch(errors::LINKAGE)?);
        vm().hooks.library.explain(t, method, symbol, error)?;
        let error = caller.hold(t, error);
        // ART does not remember a failure, but tries again.
        if !caller.is_dex()
            && let Some(name) = class_named_by(symbol)
            && !caller.can_use(t, name)
        {
            caller.home.side_table::<FailedClasses>().0.lock().entry((caller.serial, name.into())).or_insert(error);
            caller.state.has_failed_class.store(true, Relaxed);
        }
        self.commit(t, method, id, Link::Failed(error))
    }
}

/// A side table of a loader: the errors, by the serial number of the class that has used a name, and that name. Each
/// method has its own symbols, but a class that has failed to resolve fails for all (JVMS 5.4.3).
#[derive(Default)]
struct FailedClasses(Mutex<HashMap<UserAndName, Global>>);

type UserAndName = (u64, Box<[u8]>);

/// Throws an error like `first`, with the stack trace of this attempt.
fn throw_again(t: &mut Thread, first: Handle) -> crate::Thrown {
    let message = THROWABLE_MESSAGE.of(first.obj(t)).map(|message| message.string_lossy());
    let cause = crate::known::THROWABLE_CAUSE.of(first.obj(t)).filter(|&cause| cause != first.obj(t));
    let (class, cause) = (first.obj(t).class(), t.handle(cause));
    if class.loader.is_boot() {
        t.throw_caused(&text::display(class.name), message.as_deref(), cause)
    } else {
        t.throw_object(first)
    }
}

pub(crate) fn resolve(t: &mut Thread, method: &'static Method, symbol: &Symbol<'static>, pc: u32) -> Result<Link> {
    let caller = method.class;
    let renamed = vm().hooks.library.rename(t, caller, symbol)?;
    Ok(match renamed.as_ref().unwrap_or(symbol) {
        Symbol::Class(name) => Link::Class(caller.resolve_class(t, name)?),
        Symbol::Instantiated(name) => match caller.resolve_class(t, name)? {
            class if class.is_instantiable() => Link::Class(class),
            class => return Err(t.throw(errors::INSTANTIATION, class.java_name())),
        },
        Symbol::Field { member, is_static, is_write } => {
            Link::Field(resolve_field(t, method, member, *is_static, *is_write)?)
        }
        Symbol::Method { member, kind, on_interface } => {
            Link::Call(resolve_call(t, caller, member, *kind, *on_interface)?)
        }
        Symbol::CallSite(site) => Link::Call(vm().hooks.library.link_call_site(t, method, pc, site)?),
        Symbol::Constant(constant) => match constant_value(t, caller, constant)? {
            Value::Ref(object) => Link::Object(caller.hold(t, object)),
            Value::Prim(bits) => Link::Bits(bits),
        },
    })
}

impl Class {
    /// The class that this one's code means by `name`, if it may use it.
    pub fn resolve_class(&'static self, t: &mut Thread, name: &[u8]) -> Result<&'static Class> {
        if name == self.name {
            return Ok(self);
        }
        if let Some(error) = self.earlier_failure(name) {
            return Err(throw_again(t, error));
        }
        let class = self.loader.resolve(t, name)?;
        if !self.can_access_class(class) {
            let (other, places) = (class.innermost().java_name(), class.innermost().describe_places(t, self));
            return Err(t.throw(
                errors::ILLEGAL_ACCESS,
                format!("failed to access class {other} from class {} ({places})", self.java_name()),
            ));
        }
        self.module_objection(t, class)?.map_or(Ok(class), |objection| Err(t.throw(errors::ILLEGAL_ACCESS, objection)))
    }

    #[inline]
    fn earlier_failure(&self, name: &[u8]) -> Option<Handle> {
        if !self.state.has_failed_class.load(Relaxed) {
            return None;
        }
        self.home.side_table::<FailedClasses>().0.lock().get(&(self.serial, name.into())).map(|error| error.handle())
    }

    /// Whether the class of this name is at hand and accessible. Asks no loader.
    fn can_use(&'static self, t: &mut Thread, name: &[u8]) -> bool {
        self.resolved(name).is_some() && t.quietly(|t| self.resolve_class(t, name)).is_some()
    }
}

/// The value of a constant of `caller`'s file. Numbers are not boxed.
pub fn constant_value(t: &mut Thread, caller: &'static Class, constant: &Constant<'static>) -> Result<Value> {
    Ok(match constant {
        Constant::Int(value) => (*value).into(),
        Constant::Long(value) => (*value).into(),
        Constant::Float(value) => (*value).into(),
        Constant::Double(value) => (*value).into(),
        Constant::Null => Handle::NULL.into(),
        Constant::String(text) => t.intern_mutf8(text)?.into(),
        Constant::Class(name) => caller.resolve_class(t, name)?.into(),
        Constant::PrimitiveClass(letter) => caller.loader.resolve_type(t, &[*letter])?.into(),
        Constant::MethodType(_) | Constant::MethodHandle(_) | Constant::Dynamic(_) => {
            vm().hooks.library.make_constant(t, caller, constant)?
        }
    })
}

impl Thread {
    pub fn throw_missing_field(&mut self, named: &'static Class, member: &MemberRef) -> crate::Thrown {
        let name = text::display(member.name);
        if !crate::known::release().describes_missing_fields {
            return self.throw(errors::NO_SUCH_FIELD, name);
        }
        let (class, field_type) = (named.java_name(), text::source_type(member.descriptor));
        self.throw(errors::NO_SUCH_FIELD, format!("Class {class} does not have member field '{field_type} {name}'"))
    }
}

fn resolve_field(
    t: &mut Thread,
    method: &'static Method,
    member: &MemberRef,
    is_static: bool,
    is_write: bool,
) -> Result<&'static Field> {
    let caller = method.class;
    let named = caller.resolve_class(t, member.class)?;
    let Some(field) = named.find_field(member.name, member.descriptor) else {
        return Err(t.throw_missing_field(named, member));
    };
    let name = || format!("{}.{}", named.java_name(), text::display(member.name));
    let sort = if is_static { "static" } else { "non-static" };
    if !caller.can_access_member(t, named, field.class, field.flags)? {
        return Err(throw_inaccessible(t, caller, field.class, field.flags, &format!("field {}", name())));
    }
    if field.is_static() != is_static {
        return Err(t.throw(errors::INCOMPATIBLE_CLASS_CHANGE, format!("Expected {sort} field {}", name())));
    }
    caller.share_member(t, field.class, field.descriptor, || format!("resolving field {}", name()))?;
    if is_write && field.flags & access::FINAL != 0 && !caller.is_trusted {
        let initializer = if is_static { "<clinit>" } else { "<init>" };
        let is_strict = matches!(caller.form, Form::Declared(Format::ClassFile { major: 53.., .. }));
        let place = if field.class != caller {
            format!("class ({}) than the field's declaring class", caller.java_name())
        } else if is_strict && method.name != initializer.as_bytes() {
            format!("method ({}) than the initializer method {initializer} ", text::display(method.name))
        } else {
            return Ok(field);
        };
        return Err(t.throw(
            errors::ILLEGAL_ACCESS,
            format!("Update to {sort} final field {} attempted from a different {place}", name()),
        ));
    }
    Ok(field)
}

fn resolve_call(
    t: &mut Thread,
    caller: &'static Class,
    member: &MemberRef<'static>,
    kind: InvokeKind,
    on_interface: Option<bool>,
) -> Result<Call> {
    let named = caller.resolve_class(t, member.class)?;
    let call = resolve_method(t, caller, named, member, kind, on_interface)?;
    if call.method.is_signature_polymorphic() {
        return vm().hooks.library.link_polymorphic(t, caller, call.method, member);
    }
    Ok(call)
}

/// Finds `member` in `named`, and checks that `caller` may call it so. A signature-polymorphic method is left as declared.
pub fn resolve_method(
    t: &mut Thread,
    caller: &'static Class,
    named: &'static Class,
    member: &MemberRef,
    kind: InvokeKind,
    on_interface: Option<bool>,
) -> Result<Call> {
    let wants_interface = match kind {
        InvokeKind::Virtual => Some(false),
        InvokeKind::Interface => Some(true),
        _ => on_interface,
    };
    if wants_interface.is_some_and(|wanted| wanted != named.is_interface()) {
        let (found, wanted) = if named.is_interface() { ("interface", "class") } else { ("class", "interface") };
        return Err(t.throw(
            errors::INCOMPATIBLE_CLASS_CHANGE,
            format!("Found {found} {}, but {wanted} was expected", named.java_name()),
        ));
    }
    let described = || text::source_method(Some(member.class), member.name, member.descriptor);
    // D8 lets a lambda's class call a method of its host interface this way.
    if kind == InvokeKind::Super && !named.is_interface() && !caller.is_subtype_of(named) {
        return Err(t.throw(
            errors::NO_SUCH_METHOD,
            format!("'{}' is not in a superclass of {}", described(), caller.java_name()),
        ));
    }
    // ART finds a constructor in a superclass too.
    let inherited = || match kind {
        InvokeKind::Direct => named.ancestry().find_map(|class| class.declared_method(member.name, member.descriptor)),
        _ => None,
    };
    let Some(method) = named
        .find_method(member.name, member.descriptor)
        .or_else(|| named.find_polymorphic(member.name))
        .or_else(inherited)
    else {
        return Err(t.throw(errors::NO_SUCH_METHOD, format!("'{}'", described())));
    };
    let is_array_clone = named.component().is_some() && member.name == b"clone";
    if !is_array_clone && !caller.can_access_member(t, named, method.class, method.flags)? {
        return Err(throw_inaccessible(
            t,
            caller,
            method.class,
            method.flags,
            &format!("method '{}'", method.describe()),
        ));
    }
    if method.is_static() != (kind == InvokeKind::Static) {
        let expectation = match kind {
            InvokeKind::Static => "Expected static",
            InvokeKind::Virtual => "Expecting non-static",
            _ => "Expected instance not static",
        };
        return Err(t.throw(errors::INCOMPATIBLE_CLASS_CHANGE, format!("{expectation} method '{}'", method.describe())));
    }
    caller.share_member(t, method.class, method.descriptor, || format!("resolving method '{}'", described()))?;
    let (method, dispatch) = match kind {
        InvokeKind::Static => (method, Dispatch::Static),
        InvokeKind::Virtual | InvokeKind::Interface => (method, Dispatch::of_instance_method(method)),
        InvokeKind::Direct => (method, Dispatch::Direct),
        InvokeKind::Special | InvokeKind::Super => (special_target(t, caller, named, method, kind)?, Dispatch::Direct),
    };
    Ok(Call { method, dispatch, appendix: Global::NULL })
}

/// What `invokespecial` or `invoke-super` calls: a method of a superclass is looked for again, from the direct one up.
fn special_target(
    t: &mut Thread,
    caller: &'static Class,
    named: &'static Class,
    resolved: &'static Method,
    kind: InvokeKind,
) -> Result<&'static Method> {
    if resolved.is_constructor() || (resolved.is_private() && kind == InvokeKind::Special) {
        return Ok(resolved);
    }
    let is_super =
        !named.is_interface() && (named != caller || kind == InvokeKind::Super) && caller.is_subtype_of(named);
    let start = if is_super { caller.superclass.unwrap_or(named) } else { named };
    // A static method does not hide what it would have overridden.
    let finds_static =
        |class: &&'static Class| class.find_method(resolved.name, resolved.descriptor).is_some_and(Method::is_static);
    let start = start.ancestry().find(|class| !finds_static(class)).unwrap_or(start);
    match start.find_method(resolved.name, resolved.descriptor) {
        Some(method) if method.class.is_interface() && method.class != start => start.select_default(t, method),
        Some(method) if !method.is_static() => Ok(method),
        _ => Err(t.throw(
            errors::NO_SUCH_METHOD,
            format!("'{}'", text::source_method(Some(start.name), resolved.name, resolved.descriptor)),
        )),
    }
}

fn throw_inaccessible(
    t: &mut Thread,
    caller: &'static Class,
    owner: &'static Class,
    flags: u16,
    member: &str,
) -> crate::Thrown {
    let modifier = match flags {
        _ if flags & access::PRIVATE != 0 => "private ",
        _ if flags & access::PROTECTED != 0 => "protected ",
        _ => "",
    };
    let places = caller.describe_places(t, owner);
    t.throw(
        errors::ILLEGAL_ACCESS,
        format!("class {} tried to access {modifier}{member} ({places})", caller.java_name()),
    )
}
