//! Tests of an object's class: by the class itself, by the display, or by the interface table.

use grimsey_compiler::abi::{self, Helper};
use grimsey_compiler::layout::{self, class as at};
use grimsey_compiler::{ClassRef, Recipe, Service};

use super::GENERAL;
use super::assembler::{Alu, Cond, Mem, Rm, Shift, Size};
use super::conditions::Question;
use super::copies::REFERENCE_SHIFT;
use crate::ir::*;
use crate::lower::Lowerer;
use crate::lower::chunks::{End, Label};
use crate::lower::moves::Spot;
use crate::lower::register_set::Reg;

/// From a key to the offset of its first entry in an interface table.
const KEY_SHIFT: u8 = abi::KEY_SHIFT as u8 - 3;
pub const ENTRY_KEY: i32 = 8;
pub const ENTRY_VALUE: i32 = 12;

#[derive(Clone, Copy)]
pub struct TypeTest {
    test: Test,
    objects: [Object; 2],
    /// As many as the test needs, and then the first again.
    temporaries: [Reg; 3],
}

#[derive(Clone, Copy)]
struct Object {
    register: Reg,
    is_address: bool,
}

impl Object {
    fn at(self, offset: usize) -> Mem {
        if self.is_address { Mem::at(self.register, offset as i32) } else { Mem::in_object(self.register, offset) }
    }

    fn class(self) -> Mem {
        self.at(layout::CLASS)
    }
}

fn is_secondary(class: ClassRef) -> bool {
    !class.is_leaf() && class.display_offset().is_none()
}

impl Lowerer<'_> {
    pub(super) fn type_test(&mut self, test: Test, x: Value, y: Value) -> Question {
        let objects = [x, y].map(|value| {
            let register = if test == Test::Subclass { self.compressed(value) } else { self.register(value) };
            Object { register, is_address: test != Test::Subclass && self.is_address(value) }
        });
        let count = match test {
            Test::Initialized => {
                return Question::CompareWith(Size::Byte, Cond::NOT_EQUAL, objects[0].at(at::IS_INITIALIZED).into(), 0);
            }
            Test::Storable(_) => 3,
            Test::Subclass => 2,
            Test::Instance(class, _) if is_secondary(class) => 2,
            _ => 1,
        };
        let mut temporaries = [self.temporary(GENERAL); 3];
        for temporary in &mut temporaries[1..count] {
            *temporary = self.temporary(GENERAL);
        }
        Question::Type(TypeTest { test, objects, temporaries })
    }

    /// See [`compare`](Self::compare).
    pub(super) fn compare_types(
        &mut self,
        TypeTest { test, objects: [object, _], temporaries: [own, ..] }: TypeTest,
    ) -> Option<Cond> {
        let (class, offset) = match test {
            Test::Exact(class) => (class, None),
            Test::Instance(class, Null::Never) if class.is_leaf() => (class, None),
            Test::Instance(class, Null::Never) => (class, Some(class.display_offset()?)),
            Test::Selects(offset, method) => {
                let id = self.recipe(Recipe::Method(method));
                self.asm.mov(Size::Dword, own, object.class());
                self.asm.alu_with_long(Alu::Cmp, Size::Dword, Mem::in_object(own, offset as usize), 0);
                self.asm.relocate(id);
                return Some(Cond::EQUAL);
            }
            _ => return None,
        };
        self.asm.mov(Size::Dword, own, object.class());
        if let Some(offset) = offset {
            self.asm.mov(Size::Dword, own, Mem::in_object(own, offset as usize));
        }
        let wanted = Rm::Pool(self.pooled_class(class));
        self.asm.alu(Alu::Cmp, Size::Dword, own, wanted);
        Some(Cond::EQUAL)
    }

    pub(super) fn decide_types(&mut self, question: TypeTest, yes: Label, no: Label) {
        let TypeTest { test, objects: [x, y], temporaries: [own, other, wanted] } = question;
        match test {
            Test::Instance(class, Null::Never) => self.test_secondary(x, class, [own, other], yes, no),
            Test::Instance(class, null) => {
                self.leave_if_null(x, if null == Null::Passes { yes } else { no });
                self.decide(Question::Type(TypeTest { test: Test::Instance(class, Null::Never), ..question }), yes, no);
            }
            Test::Subclass => self.test_subclass(x.register.into(), y.register, [own, other], yes, no),
            Test::Storable(sufficient) => {
                self.asm.mov(Size::Dword, wanted, x.class());
                if let Some(class) = sufficient {
                    let class = Rm::Pool(self.pooled_class(class));
                    self.asm.alu(Alu::Cmp, Size::Dword, wanted, class);
                    self.branch_off(Cond::NOT_EQUAL, yes);
                }
                self.leave_if_null(y, yes);
                self.asm.mov(Size::Dword, wanted, Mem::in_object(wanted, at::ELEMENT_CLASS));
                self.test_subclass(y.class().into(), wanted, [own, other], yes, no);
            }
            _ => unreachable!("the other tests are comparisons"),
        }
    }

    fn leave_if_null(&mut self, object: Object, target: Label) {
        self.asm.compare_with(Size::if_wide(object.is_address), object.register, 0);
        let next = self.asm.chunks.label_like_current(1.0);
        // The side that goes on is the likelier, however hot the target is by other ways.
        let detour = self.asm.chunks.label_like_current(0.1);
        self.asm.chunks.end(End::Branch(Cond::EQUAL, detour, next));
        self.start(detour);
        self.go_to(target, next);
    }

    fn test_secondary(&mut self, object: Object, class: ClassRef, [table, entry]: [Reg; 2], yes: Label, no: Label) {
        let key = self.recipe(Recipe::Key(class));
        self.asm.mov(Size::Dword, table, object.class());
        self.asm.constant(entry, 0);
        self.asm.relocate(key);
        self.find_entry(table, entry);
        self.asm.alu_with_long(Alu::Cmp, Size::Dword, Mem::indexed(table, entry, 0, ENTRY_KEY), 0);
        self.asm.relocate(key);
        self.read_entry(Mem::indexed(table, entry, 0, ENTRY_VALUE), yes, no);
        self.asm.mov(Size::Dword, table, object.class());
        let wanted = Spot::Pool(self.pooled_class(class));
        self.ask_subtype(table, wanted, yes, no);
    }

    /// Turns a class object and a key into its interface table, and the offset of the first place where the key can be.
    pub(super) fn find_entry(&mut self, table: Reg, entry: Reg) {
        self.asm.mov(Size::Qword, table, Mem::in_object(table, at::ITABLE));
        self.asm.shift(Shift::Right, Size::Dword, entry, KEY_SHIFT);
        self.asm.alu(Alu::And, Size::Dword, entry, Mem::at(table, 0));
    }

    /// The flags say whether the entry has the key. Goes on in cold code if it has not.
    fn read_entry(&mut self, answer: Mem, yes: Label, no: Label) {
        let missing = self.cold_label();
        self.leave_if(Cond::NOT_EQUAL, missing);
        self.asm.compare_with(Size::Dword, answer, abi::IS_SUBTYPE as i32);
        self.asm.chunks.end(End::Branch(Cond::EQUAL, yes, no));
        self.start(missing);
    }

    /// Takes two class objects.
    fn test_subclass(&mut self, class: Rm, wanted: Reg, [own, offset]: [Reg; 2], yes: Label, no: Label) {
        let (other, key) = (self.asm.chunks.label_like_current(0.1), Mem::in_object(wanted, at::KEY));
        self.asm.mov(Size::Dword, own, class);
        // For a secondary supertype this reads the class object's own class, which is never one.
        self.asm.mov(Size::Dword, offset, Mem::in_object(wanted, at::CHECK_OFFSET));
        self.asm.alu(Alu::Cmp, Size::Dword, wanted, Mem::indexed(offset, own, REFERENCE_SHIFT, 0));
        self.asm.chunks.end(End::Branch(Cond::EQUAL, yes, other));
        self.start(other);
        self.asm.compare_with(Size::Dword, offset, 0);
        self.leave_if(Cond::NOT_EQUAL, no);
        self.asm.mov(Size::Dword, offset, key);
        self.find_entry(own, offset);
        self.asm.alu(Alu::Add, Size::Qword, own, offset);
        self.asm.mov(Size::Dword, offset, key);
        self.asm.alu(Alu::Cmp, Size::Dword, offset, Mem::at(own, ENTRY_KEY));
        self.read_entry(Mem::at(own, ENTRY_VALUE), yes, no);
        self.asm.mov(Size::Dword, own, class);
        self.ask_subtype(own, Spot::Register(wanted), yes, no);
    }

    fn ask_subtype(&mut self, own: Reg, wanted: Spot, yes: Label, no: Label) {
        self.ask_in_passing(Helper::PreservingSubtype, Service::IsSubtype, &[Spot::Register(own), wanted]);
        self.asm.compare_with(Size::Dword, Mem::in_buffer(0), 0);
        self.asm.chunks.end(End::Branch(Cond::NOT_EQUAL, yes, no));
    }
}
