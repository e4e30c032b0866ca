//! Linking to what is not there: a member of the framework that grimsey lacks, or an array of a class that cannot be linked.
//!
//! On a device the member exists. So a call of it on null throws as it would there, a call that the app overrides reaches
//! the app, and the user may say what it returns. Only a call that is none of these fails, by name.

use std::hash::BuildHasher;

use foldhash::HashMap;
use foldhash::fast::FixedState;
use grimsey_bytecode::{FieldDef, InvokeKind, MemberRef, MethodDef, Symbol, access, descriptor};
use grimsey_runtime::sync::{Mutex, rank};
use grimsey_runtime::{Class, Implementation, Loader, Method, Name, Result, Thread, errors, text};

use crate::platform::is_platform_class;
use crate::relay::with_receiver;
use crate::steering::Steering;
use crate::synthetic::{self, Synthetic};

const HOLDERS: &[u8] = b"grimsey/absent/";

#[derive(Clone, Copy)]
struct AbsentMethod {
    named: &'static Class,
    member: MemberRef<'static>,
    kind: InvokeKind,
}

/// A side table of a loader: what the method of each holder class stands for.
#[derive(Default)]
struct AbsentMethods(Mutex<HashMap<Name, AbsentMethod>, rank::Client>);

fn may_inherit_from_platform(class: &'static Class) -> bool {
    class.ancestry().chain(class.all_interfaces.iter().copied()).any(|it| is_platform_class(it.name))
}

/// The name of the class that holds what stands for a member.
fn holder_name(member: &MemberRef, kind: Option<InvokeKind>) -> Vec<u8> {
    [HOLDERS, format!("{:016x}", FixedState::default().hash_one((member, kind))).as_bytes()].concat()
}

/// What to link in place of a symbol that names a member which the framework's classes here lack.
pub fn redirect(
    t: &mut Thread,
    caller: &Class,
    symbol: &Symbol<'static>,
    steering: Option<&'static dyn Steering>,
) -> Result<Option<Symbol<'static>>> {
    let (Symbol::Method { member, .. } | Symbol::Field { member, is_static: true, is_write: false }) = symbol else {
        return Ok(None);
    };
    if caller.is_hidden || member.class.starts_with(b"java/") || member.class.starts_with(b"[") {
        return Ok(None);
    }
    let (loader, named) = (caller.loader, caller.loader.resolve(t, member.class)?);
    if !may_inherit_from_platform(named) {
        return Ok(None);
    }
    let Symbol::Method { kind, .. } = *symbol else { return given_field(t, loader, named, member, steering) };
    // R8 removes a constructor that only calls its superclass's.
    let is_inherited = kind == InvokeKind::Direct
        && !is_platform_class(named.name)
        && named.ancestry().any(|class| class.declared_method(member.name, member.descriptor).is_some());
    if is_inherited || named.find_method(member.name, member.descriptor).is_some() {
        return Ok(None);
    }
    let name = holder_name(member, Some(kind));
    let holder = match loader.loaded(&name) {
        Some(holder) => holder,
        None => {
            let [name, class, own, descriptor] =
                [&name, member.class, member.name, member.descriptor].map(|it| loader.keep_all(it.to_vec()));
            let absent = AbsentMethod { named, member: MemberRef { class, name: own, descriptor }, kind };
            loader.side_table::<AbsentMethods>().0.lock().insert(name, absent);
            let descriptor =
                if kind == InvokeKind::Static { descriptor } else { loader.keep_all(with_receiver(descriptor)) };
            let mut def = Synthetic { identity: name, ..Synthetic::default() }.class(name);
            let flags = access::PUBLIC | access::STATIC | access::NATIVE;
            def.methods.push(MethodDef { name: b"call", descriptor, flags });
            synthetic::define(t, loader, def)?
        }
    };
    let member = MemberRef { class: holder.name, name: b"call", descriptor: holder.methods()[0].descriptor };
    Ok(Some(Symbol::Method { member, kind: InvokeKind::Static, on_interface: None }))
}

fn given_field(
    t: &mut Thread,
    loader: &'static Loader,
    named: &'static Class,
    member: &MemberRef<'static>,
    steering: Option<&'static dyn Steering>,
) -> Result<Option<Symbol<'static>>> {
    let given = steering.filter(|_| named.find_field(member.name, member.descriptor).is_none());
    let Some(given) = given.and_then(|steering| steering.given(named, member)) else { return Ok(None) };
    let name = holder_name(member, None);
    let holder = match loader.loaded(&name) {
        Some(holder) => holder,
        None => {
            let value = given(t, loader, member.descriptor)?;
            let [name, descriptor] = [&name, member.descriptor].map(|it| loader.keep_all(it.to_vec()));
            let mut def = Synthetic { identity: name, ..Synthetic::default() }.class(name);
            def.fields.push(FieldDef {
                name: b"value",
                descriptor,
                flags: access::PUBLIC | access::STATIC,
                initial: None,
            });
            let holder = synthetic::define(t, loader, def)?;
            super::store(t, &holder.fields()[0], holder.handle(), value);
            holder
        }
    };
    let member = MemberRef { class: holder.name, name: b"value", descriptor: holder.fields()[0].descriptor };
    Ok(Some(Symbol::Field { member, is_static: true, is_write: false }))
}

/// The code of a holder's method.
pub fn implement(method: &'static Method, steering: Option<&'static dyn Steering>) -> Option<Implementation> {
    let (loader, holder) = (method.class.loader, Some(method.class.name).filter(|name| name.starts_with(HOLDERS))?);
    let AbsentMethod { named, member, kind } = *loader.side_table::<AbsentMethods>().0.lock().get(holder)?;
    if let Some(given) = steering.and_then(|steering| steering.given(named, &member)) {
        let result = descriptor::result(member.descriptor);
        return Some(Implementation::Native(Box::new(move |t, _, _| given(t, loader, result))));
    }
    Some(Implementation::Forward(Box::new(move |t, _, arguments| {
        if kind != InvokeKind::Static {
            let Some(class) = arguments.object(t, 0).map(|receiver| receiver.class()) else {
                let wanted = text::source_method(Some(member.class), member.name, member.descriptor);
                let message = format!("Attempt to invoke method '{wanted}' on a null object reference");
                return Err(t.throw(errors::NULL_POINTER, message));
            };
            // Another loader could mean other classes by the same descriptor.
            let is_override = |own: &&Method| {
                own.flags & (access::STATIC | access::PRIVATE | access::ABSTRACT) == 0
                    && (std::ptr::eq(own.class.loader, loader) || std::ptr::eq(own.class.loader, named.loader))
            };
            if matches!(kind, InvokeKind::Virtual | InvokeKind::Interface)
                && let Some(own) = class.find_method(member.name, member.descriptor).filter(is_override)
            {
                return Ok(own);
            }
        }
        let caller = t.activations().map(|frame| frame.method).find(|method| !method.class.name.starts_with(HOLDERS));
        let (wanted, note) = (super::signature(&member), super::lack_of_member(caller));
        if let Some(caller) = caller {
            super::blocked::note(caller, &wanted);
        }
        Err(t.throw(errors::NO_SUCH_METHOD, format!("{wanted} ({note})")))
    })))
}

/// ART makes an array of a class that it has found and cannot link. No instance of that class exists, so an array of a
/// class that can have none does as well.
pub fn erroneous_array(t: &mut Thread, loader: &'static Loader, name: &[u8]) -> Result<Option<Symbol<'static>>> {
    let Err(thrown) = loader.resolve(t, name) else { return Ok(None) };
    if let Ok(absence) = t.catch(errors::NO_CLASS_DEF_FOUND) {
        return Err(t.throw_object(absence));
    }
    t.catch(errors::LINKAGE).map_err(|_| thrown)?;
    let (dimensions, element) = name.split_at(name.iter().take_while(|&&byte| byte == b'[').count());
    let element = [descriptor::class_name(element), b"$$Erroneous"].concat();
    if loader.loaded(&element).is_none() {
        let name = loader.keep_all(element.clone());
        let mut def = Synthetic { identity: name, ..Synthetic::default() }.class(name);
        def.flags |= access::FINAL;
        synthetic::define(t, loader, def)?;
    }
    Ok(Some(Symbol::Class([dimensions, b"L", &element, b";"].concat().into())))
}
