//! Linking a symbol before its instruction has run, where no program can tell.
//!
//! No bootstrap method runs, no loader gets a constraint, and a failure is forgotten, so that the instruction meets it
//! in its own time. A loader is asked for a class only within a [`Reach`].

use grimsey_bytecode::{Constant, MemberRef, Symbol, SymbolId, access, descriptor};

use crate::class::LoweredMethod;
use crate::link::{self, Link};
use crate::{Class, Loader, Method, Result, Thread, Version};

/// The stack that loading a class may take. An overflow in there could leave a class of the JDK uninitialisable.
const LOADING_STACK: usize = 256 << 10;

/// The loaders that may be asked for a class before the program needs it.
#[derive(Clone, Copy)]
pub(crate) enum Reach {
    /// Only the boot loader. It runs no Java, and no program can give it another class of the same name.
    Boot,
    /// The boot loader and this built-in one. A program could tell, so this is only for what the user has asked for
    /// with a profile.
    BootAnd(&'static Loader),
}

impl Reach {
    /// The program's own code may load a class at any instruction. The JDK's may be in the middle of loading one.
    pub(crate) fn of_profiled(method: &Method) -> Reach {
        let loader = method.class.loader;
        if loader.is_immortal() && !loader.is_privileged() { Reach::BootAnd(loader) } else { Reach::Boot }
    }

    /// The loader beside the boot loader.
    pub(crate) fn own_loader(self) -> Option<&'static Loader> {
        if let Reach::BootAnd(loader) = self { Some(loader) } else { None }
    }

    fn includes(self, t: &Thread, loader: &Loader) -> bool {
        (loader.is_boot() || self.own_loader().is_some_and(|own| std::ptr::eq(own, loader)))
            && t.stack_left() > LOADING_STACK
    }

    /// The class that `loader` has by this name, which it is asked for if it is within reach.
    pub(crate) fn load(self, t: &mut Thread, loader: &'static Loader, name: &[u8]) -> Option<&'static Class> {
        if self.includes(t, loader) { t.quietly(|t| loader.load(t, name))? } else { loader.loaded(name) }
    }
}

impl Thread {
    /// Runs `work`, and drops what it throws. No exception may be pending.
    pub(crate) fn quietly<T: Send>(&mut self, work: impl FnOnce(&mut Thread) -> Result<T>) -> Option<T> {
        self.scope(|t| {
            let outcome = work(t);
            if outcome.is_err() {
                t.take_exception();
            }
            outcome.ok()
        })
    }
}

impl Method {
    /// Lowers the method now. `None` if it has no bytecode that is valid.
    pub(crate) fn version_early(&'static self, t: &mut Thread) -> Option<&'static Version> {
        if !self.is_prepared() && !self.is_abstract() && !self.is_native() {
            t.quietly(|t| self.prepare(t));
        }
        self.version().filter(|version| version.lowered().is_some())
    }

    pub(crate) fn lower_early(&'static self, t: &mut Thread) -> Option<&'static LoweredMethod> {
        self.version_early(t)?.lowered()
    }
}

impl LoweredMethod {
    /// What the symbol is linked to, if it is linked or can be now.
    pub(crate) fn link_early(
        &'static self,
        t: &mut Thread,
        method: &'static Method,
        id: SymbolId,
    ) -> Option<&'static Link> {
        let symbol = self.body.symbols.get(usize::from(id.0))?;
        self.links.get(id).or_else(|| {
            t.quietly(|t| {
                if !is_at_hand(t, method.class, symbol)? || !self.are_assumptions_settled(method, id) {
                    return Ok(None);
                }
                let link = link::resolve(t, method, symbol, 0)?;
                self.commit(t, method, id, link).map(Some)
            })?
        })
    }

    /// The same, after loading the classes that it takes.
    pub(crate) fn load_and_link(
        &'static self,
        t: &mut Thread,
        method: &'static Method,
        id: SymbolId,
        reach: Reach,
    ) -> Option<&'static Link> {
        self.link_early(t, method, id).or_else(|| {
            let (caller, symbol) = (method.class, self.body.symbols.get(usize::from(id.0))?);
            if !reach.includes(t, caller.loader) {
                return None;
            }
            let named = reach.load(t, caller.loader, class_named_by(symbol)?)?;
            t.quietly(|t| self.check_assumptions(t, method, id))?;
            self.link_early(t, method, id).or_else(|| {
                t.quietly(|t| caller.is_nestmate_of(t, named))?;
                self.link_early(t, method, id)
            })
        })
    }
}

pub(crate) fn class_named_by<'s>(symbol: &'s Symbol) -> Option<&'s [u8]> {
    match symbol {
        Symbol::Constant(Constant::Class(name)) | Symbol::Instantiated(name) => Some(name),
        Symbol::Class(name) => Some(name),
        Symbol::Field { member, .. } | Symbol::Method { member, .. } => Some(member.class),
        Symbol::Constant(_) | Symbol::CallSite(_) => None,
    }
}

fn is_at_hand(t: &mut Thread, caller: &'static Class, symbol: &Symbol) -> Result<bool> {
    let (owner, flags, descriptor) = match symbol {
        Symbol::Constant(Constant::Class(name)) | Symbol::Instantiated(name) => {
            return Ok(caller.resolved(name).is_some());
        }
        Symbol::Class(name) => return Ok(is_type_known(caller, name)),
        Symbol::Constant(Constant::MethodType(_) | Constant::MethodHandle(_) | Constant::Dynamic(_))
        | Symbol::CallSite(_) => return Ok(false),
        Symbol::Constant(_) => return Ok(true),
        Symbol::Field { member: MemberRef { class, name, descriptor }, .. } => {
            match caller.resolved(class).and_then(|named| named.find_field(name, descriptor)) {
                Some(field) => (field.class, field.flags, field.descriptor),
                None => return Ok(false),
            }
        }
        Symbol::Method { member: MemberRef { class, name, descriptor }, .. } => {
            match caller.resolved(class).and_then(|named| named.find_method(name, descriptor)) {
                Some(method) if !method.is_signature_polymorphic() => (method.class, method.flags, method.descriptor),
                _ => return Ok(false),
            }
        }
    };
    let is_between_nest_mates = flags & access::PRIVATE != 0 && owner != caller && !caller.is_trusted;
    Ok(caller.shares_freely(owner, descriptor)
        && (!is_between_nest_mates || (caller.is_nest_host_loaded(t)? && owner.is_nest_host_loaded(t)?)))
}

fn is_type_known(caller: &'static Class, name: &[u8]) -> bool {
    match &name[name.iter().take_while(|&&byte| byte == b'[').count()..] {
        element if element.len() == name.len() => caller.resolved(name).is_some(),
        [_primitive] => true,
        element => caller.resolved(descriptor::class_name(element)).is_some(),
    }
}
