//! Finding members by name, as JVMS 5.4.3 and 5.4.6 order the search.

use grimsey_bytecode::access;

use super::method::signature;
use crate::{Class, Field, Method, Result, Thread, errors, text};

impl Class {
    pub fn declared_method(&self, name: &[u8], descriptor: &[u8]) -> Option<&'static Method> {
        self.declared(signature(name, descriptor), name, descriptor)
    }

    fn declared(&self, signature: u32, name: &[u8], descriptor: &[u8]) -> Option<&'static Method> {
        let members = self.members();
        let candidates = members.signatures.iter().zip(members.methods).filter(|(own, _)| **own == signature);
        candidates.map(|(_, method)| method).find(|method| method.name == name && method.descriptor == descriptor)
    }

    /// Looks in this class or interface, its superclasses, and then its interfaces.
    pub fn find_method(&'static self, name: &[u8], descriptor: &[u8]) -> Option<&'static Method> {
        let signature = signature(name, descriptor);
        if name.starts_with(b"<") {
            return self.declared(signature, name, descriptor);
        }
        // An interface has only the public instance methods of `Object`.
        let is_member = |method: &&Method| {
            !self.is_interface()
                || method.class == self
                || method.flags & (access::PUBLIC | access::STATIC) == access::PUBLIC
        };
        self.ancestry().find_map(|class| class.declared(signature, name, descriptor)).filter(is_member).or_else(|| {
            let candidates = self.most_specific(signature, name, descriptor);
            candidates.iter().find(|method| !method.is_abstract()).or(candidates.first()).copied()
        })
    }

    /// The signature-polymorphic method of this name, whatever the call's descriptor.
    pub fn find_polymorphic(&'static self, name: &[u8]) -> Option<&'static Method> {
        let owner = self
            .ancestry()
            .find(|class| matches!(class.name, b"java/lang/invoke/MethodHandle" | b"java/lang/invoke/VarHandle"))?;
        owner.methods().iter().find(|method| method.name == name && method.is_signature_polymorphic())
    }

    /// The maximally specific superinterface methods.
    fn most_specific(&self, signature: u32, name: &[u8], descriptor: &[u8]) -> Vec<&'static Method> {
        let declared =
            self.all_interfaces.iter().filter_map(|interface| interface.declared(signature, name, descriptor));
        let all: Vec<_> = declared.filter(|method| !method.is_static() && !method.is_private()).collect();
        let is_overridden =
            |method: &Method| all.iter().any(|other| other.class.all_interfaces.contains(&method.class));
        all.iter().copied().filter(|method| !is_overridden(method)).collect()
    }

    pub(super) fn select_interface_method(
        &'static self,
        t: &mut Thread,
        method: &'static Method,
    ) -> Result<&'static Method> {
        if !self.is_subtype_of(method.class) {
            let message = format!(
                "Class {} does not implement the requested interface {}",
                self.java_name(),
                method.class.java_name()
            );
            return Err(t.throw(errors::INCOMPATIBLE_CLASS_CHANGE, message));
        }
        let mut declared =
            self.ancestry().filter_map(|class| class.declared(method.signature, method.name, method.descriptor));
        match declared.find(|own| !own.is_static() && !own.is_private()) {
            Some(own) if own.flags & access::PUBLIC == 0 => {
                Err(t.throw(errors::ILLEGAL_ACCESS, format!("'{}'", own.describe())))
            }
            Some(own) if own.is_abstract() => Err(self.throw_abstract(t, method)),
            Some(own) => own.share_signature(t, method).map(|()| own),
            None => self.select_default(t, method),
        }
    }

    /// The one default method that this class or interface inherits for `method`.
    pub(crate) fn select_default(&'static self, t: &mut Thread, method: &'static Method) -> Result<&'static Method> {
        let mut defaults = self.most_specific(method.signature, method.name, method.descriptor);
        defaults.retain(|default| !default.is_abstract());
        match defaults[..] {
            [only] => only.share_signature(t, method).map(|()| only),
            [] => Err(self.throw_abstract(t, method)),
            _ => {
                let names = defaults
                    .iter()
                    .map(|default| format!(" {}.{}", text::display(default.class.name), text::display(default.name)));
                Err(t.throw(
                    errors::INCOMPATIBLE_CLASS_CHANGE,
                    format!("Conflicting default methods:{}", names.collect::<String>()),
                ))
            }
        }
    }

    pub(crate) fn throw_abstract(&'static self, t: &mut Thread, resolved: &Method) -> crate::Thrown {
        let message = format!(
            "Receiver class {} does not define or inherit an implementation of the resolved method '{}{}' of {} {}.",
            self.java_name(),
            if resolved.is_abstract() { "abstract " } else { "" },
            text::source_method(None, resolved.name, resolved.descriptor),
            resolved.class.category(),
            resolved.class.java_name(),
        );
        t.throw(errors::ABSTRACT_METHOD, message)
    }

    /// Looks in this class, then its interfaces, then its superclass.
    pub fn find_field(&'static self, name: &[u8], descriptor: &[u8]) -> Option<&'static Field> {
        let declared = |class: &'static Class| {
            class.fields().iter().find(|field| field.name == name && field.descriptor == descriptor)
        };
        self.ancestry().find_map(|class| {
            declared(class).or_else(|| {
                let mut interfaces =
                    class.interfaces.iter().flat_map(|direct| [direct].into_iter().chain(direct.all_interfaces));
                interfaces.find_map(|interface| declared(interface))
            })
        })
    }

    /// The offset of a field that this class declares, or that the VM has added to it.
    pub fn field_offset(&self, name: &[u8]) -> Option<usize> {
        let declared = self.fields().iter().map(|field| (field.name, field.offset));
        declared
            .chain(self.members().injected.iter().copied())
            .find(|field| field.0 == name)
            .map(|field| field.1 as usize)
    }
}
