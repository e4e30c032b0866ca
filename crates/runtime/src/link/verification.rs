//! Verifies a method at its first call, and judges what the verifier assumes of the class hierarchy.
//!
//! Verification itself loads no class. An assumption that the loaded classes cannot settle is checked when the symbol
//! that brings the object into the method is linked. By then the class is usually loaded, and a path that never runs
//! costs nothing. No tier runs an instruction whose symbol is not linked, so none sees an unchecked object.

use grimsey_bytecode::verify::{self, Assumption, OpenAssumption, Subject};
use grimsey_bytecode::{Body, ClassSource, InvokeKind, MethodDef, Premise, Proof, Symbol, SymbolId, access};

use crate::class::LoweredMethod;
use crate::tiering::advice;
use crate::{Class, Form, Method, Name, Result, Thread, debug, errors, vm};

/// A hidden class's name means that class in its constant pool, and the loader's class in a descriptor. So the verifier
/// knows it by this name, which no file can have.
const THIS_HIDDEN_CLASS: Name = b"this.hidden.class";

fn rename_class(symbols: &mut [Symbol<'static>], from: Name, to: Name) {
    for symbol in symbols {
        match symbol {
            Symbol::Class(name) if **name == *from => *name = to.into(),
            Symbol::Instantiated(name) if **name == *from => *name = to,
            Symbol::Field { member, .. } | Symbol::Method { member, .. } if member.class == from => member.class = to,
            _ => {}
        }
    }
}

impl Method {
    pub(crate) fn verified_body(
        &self,
        source: &dyn ClassSource<'static>,
    ) -> grimsey_bytecode::Result<(Body<'static>, Vec<OpenAssumption>)> {
        let (class, index) = (self.class, self.index as usize);
        let subject = || self.subject().filter(|_| class.needs_verification());
        let lowered = match debug::is_on() {
            true => Some(source.lower_stepwise(index)),
            false => advice::lowered(&class.methods()[index]).map(Ok),
        };
        let verified =
            lowered.map_or_else(|| source.lower_for_call(index), |body| Ok((body?, None))).and_then(|(body, proof)| {
                let is_proven = proof.is_some_and(|proof| proof.iter().all(|premise| class.is_known_to_hold(premise)));
                self.verify(body, subject().filter(|_| !is_proven))
            });
        // ART does not verify what follows an instruction that must throw.
        verified.or_else(|error| {
            let reachable = source.lower_reachable(index, &|member| class.is_known_to_lack(member), debug::is_on());
            reachable.and_then(|body| self.verify(body.ok()?, subject()).ok()).ok_or(error)
        })
    }

    /// What an agent has written is verified even in a class of the JDK's.
    pub(crate) fn verified_edition(
        &self,
        source: &dyn ClassSource<'static>,
    ) -> grimsey_bytecode::Result<(Body<'static>, Vec<OpenAssumption>)> {
        let index = self.index as usize;
        self.verify(if debug::is_on() { source.lower_stepwise(index) } else { source.lower(index) }?, self.subject())
    }

    fn verify(
        &self,
        mut body: Body<'static>,
        subject: Option<Subject<'static>>,
    ) -> grimsey_bytecode::Result<(Body<'static>, Vec<OpenAssumption>)> {
        let class = self.class;
        vm().hooks.library.rename_types(class, &mut body.symbols);
        let open = match subject {
            Some(subject) if class.is_hidden => {
                rename_class(&mut body.symbols, class.name, THIS_HIDDEN_CLASS);
                let subject = Subject { class: THIS_HIDDEN_CLASS, ..subject };
                let open = verify::method(&mut body, subject, &mut |assumption| class.judge_at_first_call(assumption))?;
                rename_class(&mut body.symbols, THIS_HIDDEN_CLASS, class.name);
                open
            }
            Some(subject) => {
                verify::method(&mut body, subject, &mut |assumption| class.judge_at_first_call(assumption))?
            }
            None => Vec::new(),
        };
        Ok((body, open))
    }

    fn subject(&self) -> Option<Subject<'static>> {
        let (class, Form::Declared(format)) = (self.class, self.class.form) else { return None };
        let method = MethodDef { name: self.name, descriptor: self.descriptor, flags: self.flags };
        let superclass = class.superclass.map(|superclass| superclass.name);
        Some(Subject { format, class: class.name, superclass, method })
    }

    /// What [`ClassSource::lower_for_call`] is to give in a later run.
    pub fn lower_with_proof(&self) -> Option<(Body<'static>, Option<Proof<'static>>)> {
        let body = self.class.first_source()?.lower(self.index as usize).ok()?;
        let proof = self.subject().filter(|_| self.class.needs_verification()).and_then(|subject| {
            let (mut verified, mut proof) = (body.clone(), Proof::new());
            let mut judge = |&Assumption { from, tested, to, .. }: &Assumption| {
                let [from, to] = [from, to].map(|name| name.to_vec().into());
                let premise = Premise { from, tested: tested.map(|name| name.to_vec().into()), to };
                let holds = self.class.is_known_to_hold(&premise);
                if !proof.contains(&premise) {
                    proof.push(premise);
                }
                Some(holds)
            };
            verify::method(&mut verified, subject, &mut judge).ok()?;
            (verified.insns == body.insns).then_some(proof)
        });
        Some((body, proof))
    }
}

impl LoweredMethod {
    /// Whether the classes that are loaded show that the assumptions which wait for a symbol hold.
    pub(crate) fn are_assumptions_settled(&self, method: &Method, symbol: SymbolId) -> bool {
        let first = self.assumptions.partition_point(|open| open.source < symbol);
        let mut waiting = self.assumptions[first..].iter().take_while(|open| open.source == symbol);
        waiting.all(|open| method.class.judge(&open.get(&self.body)) == Some(true))
    }

    /// The method may have been verified [early](super::early). This throws what verifying it now would.
    #[cold]
    pub(crate) fn check_at_first_call(&self, t: &mut Thread, method: &Method) -> Result<()> {
        let mut assumptions = self.assumptions.iter().map(|open| open.get(&self.body));
        match assumptions.find(|assumption| method.class.judge_at_first_call(assumption) == Some(false)) {
            Some(refuted) => Err(t.throw_refusal(&method.describe(), &refuted.refusal())),
            None => Ok(()),
        }
    }

    /// Checks the assumptions that have waited for a symbol.
    pub(crate) fn check_assumptions(&self, t: &mut Thread, method: &Method, symbol: SymbolId) -> Result<()> {
        let first = self.assumptions.partition_point(|open| open.source < symbol);
        for open in self.assumptions[first..].iter().take_while(|open| open.source == symbol) {
            let assumption = open.get(&self.body);
            if !method.class.holds(t, &assumption)? {
                return Err(t.throw_refusal(&method.describe(), &assumption.refusal()));
            }
        }
        Ok(())
    }
}

impl Class {
    fn needs_verification(&self) -> bool {
        !self.is_trusted && self.first_source().is_some_and(|source| !source.is_trusted())
    }

    /// Verifies every method now, and those of its supertypes, for a program that asks whether the class is usable.
    pub fn verify(&'static self, t: &mut Thread) -> Result<()> {
        if self.is_initialized() || !self.needs_verification() {
            return Ok(());
        }
        if self.flags & (access::ABSTRACT | access::FINAL) == access::ABSTRACT | access::FINAL {
            return Err(t.throw(errors::VERIFY, format!("class {} is both abstract and final", self.java_name())));
        }
        let unverified = self.supertypes().filter(|class| !class.is_initialized() && class.needs_verification());
        for method in unverified.flat_map(Class::methods).filter(|method| !method.is_abstract() && !method.is_native())
        {
            method.prepare(t)?;
        }
        Ok(())
    }

    /// Whether a use of the member by this class must throw, as far as the loaded classes can say.
    fn is_known_to_lack(&'static self, member: grimsey_bytecode::MemberRef) -> bool {
        self.known(member.class).is_some_and(|named| {
            // The application may link a member of Android's that its classes lack.
            named.supertypes().all(|class| !class.name.starts_with(b"android/") && !class.is_stand_in())
                && named.supertypes().all(|class| class.declared_method(member.name, member.descriptor).is_none())
                && named.find_field(member.name, member.descriptor).is_none()
        })
    }

    fn is_stand_in(&self) -> bool {
        self.source().is_some_and(|source| source.is_stand_in())
    }

    /// Any object may pass for an interface. So it may for a stand-in that has no members but `Object`'s, since what the
    /// real class's subclasses are is not known.
    fn admits_any_object(&'static self) -> bool {
        self.is_interface()
            || self.is_stand_in() && self.ancestry().all(|it| it.is_stand_in() || it.superclass.is_none())
    }

    /// The class that the verifier means by `name`, if that is known already.
    fn known_as(&'static self, name: &[u8]) -> Option<&'static Class> {
        match name {
            THIS_HIDDEN_CLASS => self.known(self.name),
            _ if self.is_hidden => self.loader.known(name),
            _ => self.known(name),
        }
    }

    /// Whether an assumption holds, if the classes that are loaded can say.
    fn judge(&'static self, assumption: &Assumption) -> Option<bool> {
        let mut candidates = [Some(assumption.from), assumption.tested].into_iter().flatten();
        let verdict = candidates.try_fold(false, |holds, from| Some(holds || self.judge_pair(from, assumption.to)?));
        verdict.map(|holds| holds || self.is_excused(assumption))
    }

    /// Saved code loads the JDK's classes early, which must not bring an error forward. So only the core can refute.
    fn judge_at_first_call(&'static self, assumption: &Assumption) -> Option<bool> {
        let names = [Some(assumption.from), assumption.tested, Some(assumption.to)].into_iter().flatten();
        let may_be_early = |class: &Class| class.loader.is_boot() && !vm().classes.is_core(class);
        self.judge(assumption).filter(|&holds| holds || !names.filter_map(|name| self.known_as(name)).any(may_be_early))
    }

    /// If so, [`judge`](Self::judge) says the same of it for any user.
    fn is_known_to_hold(&'static self, Premise { from, tested, to }: &Premise) -> bool {
        self.judge(&Assumption { from, tested: tested.as_deref(), to, user: None, pc: 0 }) == Some(true)
    }

    fn holds(&'static self, t: &mut Thread, assumption: &Assumption) -> Result<bool> {
        for from in [Some(assumption.from), assumption.tested].into_iter().flatten() {
            if self.is_assignable(t, from, assumption.to)? {
                return Ok(true);
            }
        }
        Ok(self.is_excused(assumption))
    }

    /// ART holds a receiver to the class that declares the member, and not to the one that is named. It leaves an
    /// `invoke-super` of an unrelated class to fail when it is linked.
    fn is_excused(&'static self, assumption: &Assumption) -> bool {
        let named = || self.known_as(assumption.to);
        let owner = match assumption.user {
            Some(Symbol::Method { member, kind: InvokeKind::Super, .. }) => {
                return !self.supertypes().any(|class| class.name == member.class);
            }
            Some(Symbol::Method { member, .. }) => {
                named().and_then(|named| Some(named.find_method(member.name, member.descriptor)?.class))
            }
            Some(Symbol::Field { member, .. }) => {
                named().and_then(|named| Some(named.find_field(member.name, member.descriptor)?.class))
            }
            _ => None,
        };
        owner.zip(self.known_as(assumption.from)).is_some_and(|(owner, from)| from.is_subtype_of(owner))
    }

    fn supertypes(&'static self) -> impl Iterator<Item = &'static Class> {
        self.ancestry().chain(self.all_interfaces.iter().copied())
    }

    fn judge_pair(&'static self, from: &[u8], to: &[u8]) -> Option<bool> {
        let from = self.known_as(from);
        let is_target = |class: &Class| class.name == to && self.loader.can_only_mean(class);
        if from.is_some_and(|from| from.supertypes().any(is_target)) {
            return Some(true);
        }
        let to = self.known_as(to)?;
        Some(to.admits_any_object() || from?.is_subtype_of(to))
    }

    /// Loads what HotSpot's verifier would, in its order.
    fn is_assignable(&'static self, t: &mut Thread, from: &[u8], to: &[u8]) -> Result<bool> {
        if let Some(verdict) = self.judge_pair(from, to) {
            return Ok(verdict);
        }
        let find = |t: &mut Thread, name| self.known_as(name).map_or_else(|| self.loader.resolve(t, name), Ok);
        // DEX code may pass on values of a missing class, which can only be null.
        if self.is_dex() && find(t, from).is_err() {
            return t.catch(errors::LINKAGE).map(|_| true);
        }
        let to = find(t, to)?;
        Ok(to.admits_any_object() || find(t, from)?.is_subtype_of(to))
    }
}
