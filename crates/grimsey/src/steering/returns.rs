//! `--return MEMBER=VALUE`.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use grimsey_apps::{app, wrap_if};
use grimsey_bytecode::{MemberRef, descriptor};
use grimsey_runtime::{Arguments, Class, Implementation, Loader, Method, Result, Thread, errors, text};

use crate::Value;
use crate::embed::{self, Name};

pub struct Return {
    pub written: String,
    name: Name,
    /// `None` is for a method that returns nothing.
    value: Option<Value>,
    was_used: AtomicBool,
}

impl Return {
    pub fn parse(text: &str) -> std::result::Result<Return, String> {
        let (written, value) = text.split_once('=').map_or((text, None), |(name, value)| (name, Some(value)));
        let name = Name::parse(written).map_err(|_| "write pkg.Cls.name=VALUE, or 'Lpkg/Cls;->name(I)I=VALUE'")?;
        // As for an argument, text is read by the type that is wanted. Quotes make any string, and null is no string.
        let value = value.map(|value| match Value::from_json(value) {
            Ok(json @ (Value::String(_) | Value::Utf16(_) | Value::Null)) => json,
            Ok(json) if value.trim_start().starts_with('{') => json,
            _ => value.into(),
        });
        Ok(Return { written: written.trim().to_owned(), name, value, was_used: AtomicBool::new(false) })
    }

    pub fn was_used(&self) -> bool {
        self.was_used.load(Relaxed)
    }

    pub fn may_be_built_in(&self) -> bool {
        ["java/", "jdk/", "sun/"].iter().any(|package| self.name.class.starts_with(package))
    }

    /// Whether it names this member of `class`, or one that the member overrides or inherits.
    pub fn covers(&self, class: &'static Class, member: &MemberRef) -> bool {
        let (name, descriptor) = (text::display(member.name), text::display(member.descriptor));
        let is_named = |class: &str, name: &str, descriptor: &str| {
            name == self.name.method
                && class.replace('$', "/") == self.name.class.replace('$', "/")
                && self.name.descriptor.as_ref().is_none_or(|wanted| wanted == descriptor)
        };
        if app().mapping().is_none() && name != self.name.method {
            return false;
        }
        let reach = if name.starts_with('<') { 1 } else { usize::MAX };
        class.ancestry().chain(class.all_interfaces.iter().copied()).take(reach).any(|holder| {
            let holder = text::display(holder.name);
            let original =
                app().mapping().map(|mapping| mapping.original_method(&holder, &format!("{name}{descriptor}")));
            is_named(&holder, &name, &descriptor)
                || original.is_some_and(|(class, method)| {
                    let (name, descriptor) = method.split_at(method.find('(').unwrap_or(method.len()));
                    is_named(&class, name, descriptor)
                })
        })
    }

    pub fn value(&self, t: &mut Thread, loader: &'static Loader, wanted: &[u8]) -> Result<grimsey_runtime::Value> {
        self.was_used.store(true, Relaxed);
        let made = match &self.value {
            _ if wanted == b"V" => return Ok(().into()),
            Some(value) => embed::make(t, loader, wanted, value),
            None => Err(format!("it gives {}, so add =VALUE", text::source_type(wanted))),
        };
        // An error, so that code which catches every exception does not hide the mistake.
        made.unwrap_or_else(|cause| Err(t.throw(errors::LINKAGE, format!("--return {}: {cause}", self.written))))
    }

    pub fn in_place_of(&'static self, method: &'static Method, own: Option<Implementation>) -> Implementation {
        let (loader, wanted) = (method.class.loader, descriptor::result(method.descriptor));
        if method.is_abstract() || method.is_native() && own.is_none() {
            return Implementation::Native(Box::new(move |t, _, _| self.value(t, loader, wanted)));
        }
        // The JDK's own calls of its methods go on as they are, or it could not even start.
        let is_meant = move |t: &Thread, _: Arguments| !loader.is_privileged() || super::trace::is_called_by_program(t);
        wrap_if(own, is_meant, move |t, _, _| self.value(t, loader, wanted))
    }
}
