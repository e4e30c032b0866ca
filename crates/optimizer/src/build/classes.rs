//! Questions about classes, which are answered at once if the class is a constant.

use grimsey_bytecode::descriptor::Kind;
use grimsey_compiler::layout::class as at;
use grimsey_compiler::{Access, Cause, ClassRef, Mark, MemoryOrder};

use super::calls::Site;
use super::{Builder, allow_end};
use crate::edit::{Condition, Step, Stop};
use crate::ir::*;

/// What a class object has a byte for, which is one or zero.
#[derive(Clone, Copy)]
pub enum Trait {
    IsArray,
    IsInterface,
    IsPrimitive,
    HasFinalizer,
}

fn plain_load(kind: Kind) -> Op {
    Op::Unsafe { access: Access::Get, kind, order: MemoryOrder::Plain }
}

impl Builder<'_> {
    pub fn class_trait(&mut self, class: Value, wanted: Trait) -> Value {
        let (offset, test): (_, fn(ClassRef) -> bool) = match wanted {
            Trait::IsArray => (at::IS_ARRAY, |class| class.component().is_some()),
            Trait::IsInterface => (at::IS_INTERFACE, ClassRef::is_interface),
            Trait::IsPrimitive => (at::IS_PRIMITIVE, ClassRef::is_primitive),
            Trait::HasFinalizer => (at::HAS_FINALIZER, |class| class.has_finalizer()),
        };
        if let Some(known) = self.e.as_class(class) {
            return self.e.int(test(known).into());
        }
        let place = [class, self.e.constant(Ty::Long, offset as i64)];
        self.e.emit(plain_load(Kind::Byte), Ty::Int, &place)
    }

    pub fn superclass(&mut self, class: Value, class_class: ClassRef) -> Value {
        match self.e.as_class(class).map(|known| known.superclass().filter(|_| !known.is_interface())) {
            Some(Some(superclass)) => self.e.class_object(superclass),
            Some(None) => self.e.null(),
            None => {
                let place = [class, self.e.constant(Ty::Long, at::SUPERCLASS as i64)];
                self.e.append(plain_load(Kind::Reference), Ty::Ref, &place, Facts::instance(Some(class_class)))
            }
        }
    }

    /// A class object has the complement of its modifiers, once they have been asked for. The path that is left must ask.
    pub fn known_modifiers(&mut self, site: &Site) -> Step {
        let place = [site.args[0], self.e.constant(Ty::Long, at::MODIFIERS as i64)];
        let kept = self.e.emit(plain_load(Kind::Int), Ty::Int, &place);
        let is_known = Condition::new(Test::Less, kept, self.e.int(0));
        let [known, unknown] = self.e.branch(is_known, 0.999).map(|side| side.map(|block| self.fork_path(block)));
        if let Some(path) = known {
            self.follow(path);
            let modifiers = self.e.binary_with(Binary::Xor, kept, -1);
            allow_end(self.resume(site, Some(modifiers)))?;
        }
        self.follow(unknown.ok_or(Stop::Ended)?);
        Ok(())
    }

    pub fn is_instance(&mut self, class: Value, object: Value) -> Value {
        match self.e.as_class(class) {
            Some(class) if class.is_primitive() => self.e.int(0),
            Some(class) => self.e.flag(Condition::about(Test::Instance(class, Null::Fails), object)),
            None => {
                let non_null = self.e.non_null(object);
                let [some, none] = self.e.branch(non_null, 0.99);
                let mut answers = Values::new();
                if let Some(block) = some {
                    self.e.current = block;
                    let own = self.e.emit(Op::ClassOf, Ty::Ref, &[object]);
                    answers.push(self.e.flag(Condition::new(Test::Subclass, own, class)));
                }
                answers.extend(none.map(|_| self.e.int(0)));
                self.e.merge(&some.into_iter().chain(none).collect::<Vec<_>>(), &[answers])[0]
            }
        }
    }

    /// `None` if the method has to be called, since it has thrown here.
    pub fn is_assignable_from(&mut self, above: Value, below: Value) -> Step<Option<Value>> {
        if let Some((above, below)) = self.e.as_class(above).zip(self.e.as_class(below)) {
            return Ok(Some(self.e.int(below.is_subtype_of(above).into())));
        }
        if self.is_marked(Mark::Declined) {
            return Ok(None);
        }
        let non_null = self.e.non_null(below);
        self.guard_for(non_null, Cause::Blamed(Mark::Declined))?;
        Ok(Some(self.e.flag(Condition::new(Test::Subclass, below, above))))
    }
}
