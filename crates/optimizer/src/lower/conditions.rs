//! Comparisons and type tests, as branches, guards and values.

use cranelift_codegen::ir::condcodes::{CondCode, FloatCC, IntCC};
use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{self as clif, BlockArg, InstBuilder};
use grimsey_compiler::abi::{self, Helper};
use grimsey_compiler::layout::{self, class as at};
use grimsey_compiler::{ClassRef, PoolEntry, Service};

use super::references::Form;
use super::{Lowerer, MEMORY};
use crate::ir::*;

/// Where to go if a test passes and if it fails.
#[derive(Clone, Copy)]
struct Sides {
    yes: clif::Block,
    no: clif::Block,
    is_likely: bool,
}

impl Lowerer<'_> {
    /// The operands in registers. This comes before any branch, so that all that follows can use them.
    fn operands(&mut self, test: Test, args: &[Value]) -> Option<[clif::Value; 2]> {
        Some(match (test, self.graph[args[0]].ty) {
            (Test::Assumed, _) => return None,
            (Test::Equal, Ty::Ref) => {
                let is_null_test = self.graph.constant(args[1]).is_some();
                let forms = [args[0], args[1]].map(|value| self.form_of(value));
                match forms {
                    [form, _] if is_null_test => [self.in_form(args[0], form), self.ins().iconst(I64, 0)],
                    [Form::Address, Form::Address] => [self.address(args[0]), self.address(args[1])],
                    _ => [self.compressed(args[0]), self.compressed(args[1])],
                }
            }
            (_, Ty::Ref) => [self.address(args[0]), self.address(args[1])],
            _ => [self.primitive(args[0]), self.primitive(args[1])],
        })
    }

    /// Whether the test gives the answer `holds`, for one that needs no branch of its own.
    fn compare(&mut self, test: Test, holds: bool, operands: Option<[clif::Value; 2]>) -> Option<clif::Value> {
        let signed = |condition: IntCC| if holds { condition } else { condition.complement() };
        let Some([x, y]) = operands else {
            let invalid = self.pooled(PoolEntry::Invalid);
            return Some(self.ins().icmp_imm_s(signed(IntCC::Equal), invalid, 0));
        };
        if self.function.dfg.value_type(x).is_float() {
            let condition = match test {
                Test::Equal => FloatCC::Equal,
                Test::Less => FloatCC::LessThan,
                _ => FloatCC::LessThanOrEqual,
            };
            return Some(self.ins().fcmp(if holds { condition } else { condition.complement() }, x, y));
        }
        let (wanted, holder, offset) = match test {
            Test::Equal => return Some(self.ins().icmp(signed(IntCC::Equal), x, y)),
            Test::Less => return Some(self.ins().icmp(signed(IntCC::SignedLessThan), x, y)),
            Test::Below => return Some(self.ins().icmp(signed(IntCC::UnsignedLessThan), x, y)),
            Test::Initialized => {
                let flag = self.ins().uload8(I32, MEMORY, x, at::IS_INITIALIZED as i32);
                return Some(self.ins().icmp_imm_u(signed(IntCC::NotEqual), flag, 0));
            }
            Test::Exact(class) => (self.pooled_class(class), x, layout::CLASS as u32),
            Test::Instance(class, Null::Never) if class.is_leaf() => {
                (self.pooled_class(class), x, layout::CLASS as u32)
            }
            Test::Instance(class, Null::Never) if let Some(offset) = class.display_offset() => {
                (self.pooled_class(class), self.class_address(x), offset)
            }
            Test::Selects(offset, method) => (self.pooled(PoolEntry::Method(method)), self.class_address(x), offset),
            _ => return None,
        };
        let (wanted, found) = (self.ins().ireduce(I32, wanted), self.ins().load(I32, MEMORY, holder, offset as i32));
        Some(self.ins().icmp(signed(IntCC::Equal), wanted, found))
    }

    /// Cranelift lets the second target follow.
    fn decide(&mut self, test: Test, operands: Option<[clif::Value; 2]>, sides: Sides) {
        if let Some(unlikely) = self.compare(test, !sides.is_likely, operands) {
            let (rare, usual) = if sides.is_likely { (sides.no, sides.yes) } else { (sides.yes, sides.no) };
            self.ins().brif(unlikely, rare, &[], usual, &[]);
            return;
        }
        let [x, y] = operands.expect("a type test has an object");
        match test {
            Test::Instance(class, Null::Never) => self.test_secondary(x, class, sides),
            Test::Instance(class, null) => {
                self.leave_if_equal(x, None, if null == Null::Passes { sides.yes } else { sides.no });
                self.decide(Test::Instance(class, Null::Never), operands, sides);
            }
            Test::Subclass => {
                let (own, wanted) = (self.compress(x), self.compress(y));
                self.test_subclass(own, wanted, sides);
            }
            Test::Storable(sufficient) => self.test_store(x, y, sufficient, sides),
            _ => unreachable!("the other tests are comparisons"),
        }
    }

    /// Goes to `target` if `x` is `y`, or without one zero.
    fn leave_if_equal(&mut self, x: clif::Value, y: Option<clif::Value>, target: clif::Block) {
        let is_equal = match y {
            Some(y) => self.ins().icmp(IntCC::Equal, x, y),
            None => self.ins().icmp_imm_s(IntCC::Equal, x, 0),
        };
        self.leave_if(is_equal, target);
    }

    pub fn leave_if(&mut self, condition: clif::Value, target: clif::Block) {
        let next = self.new_block(self.is_cold);
        self.ins().brif(condition, target, &[], next, &[]);
        self.block = next;
    }

    fn test_secondary(&mut self, object: clif::Value, class: ClassRef, sides: Sides) {
        let (own, wanted) = (self.class_of(object), self.pooled_class(class));
        self.probe_interface_table(own, wanted, sides);
        let (own, wanted) = (self.class_of(object), self.pooled_class(class));
        self.ask_subtype(own, wanted, sides);
    }

    /// Looks at the first place in the table where the answer can be. Goes on in a cold block if it is not there.
    fn probe_interface_table(&mut self, own: clif::Value, wanted: clif::Value, sides: Sides) {
        let (own_address, wanted_address, slow) = (self.expand(own), self.expand(wanted), self.new_block(true));
        let table = self.ins().load(I64, MEMORY, own_address, at::ITABLE as i32);
        let key = self.ins().uload32(MEMORY, wanted_address, at::KEY as i32);
        let (hash, mask) =
            (self.ins().ushr_imm_u(key, i64::from(abi::KEY_SHIFT) - 3), self.ins().load(I64, MEMORY, table, 0));
        let offset = self.ins().band(hash, mask);
        let entry = self.ins().iadd(table, offset);
        let (key, found) = (self.ins().ireduce(I32, key), self.ins().load(I32, MEMORY, entry, 8));
        let is_other = self.ins().icmp(IntCC::NotEqual, key, found);
        self.leave_if(is_other, slow);
        let answer = self.ins().load(I32, MEMORY, entry, 12);
        let is_no = self.ins().icmp_imm_u(IntCC::NotEqual, answer, i64::from(abi::IS_SUBTYPE));
        self.ins().brif(is_no, sides.no, &[], sides.yes, &[]);
        self.block = slow;
    }

    fn test_store(&mut self, array: clif::Value, value: clif::Value, sufficient: Option<ClassRef>, sides: Sides) {
        if let Some(is_other) =
            sufficient.and_then(|class| self.compare(Test::Exact(class), false, Some([array, array])))
        {
            let other = self.new_block(true);
            self.ins().brif(is_other, other, &[], sides.yes, &[]);
            self.block = other;
        }
        let was_cold = self.is_cold;
        self.is_cold |= sufficient.is_some();
        self.leave_if_equal(value, None, sides.yes);
        let (array_class, own) = (self.class_address(array), self.class_of(value));
        let wanted = self.ins().uload32(MEMORY, array_class, at::ELEMENT_CLASS as i32);
        self.test_subclass(own, wanted, sides);
        self.is_cold = was_cold;
    }

    /// Takes two class objects.
    fn test_subclass(&mut self, own: clif::Value, wanted: clif::Value, sides: Sides) {
        let (own_address, wanted_address) = (self.expand(own), self.expand(wanted));
        // For a secondary supertype this reads the class object's own class, which is never one.
        let offset = self.ins().uload32(MEMORY, wanted_address, at::CHECK_OFFSET as i32);
        let place = self.ins().iadd(own_address, offset);
        let (found, other) = (self.ins().uload32(MEMORY, place, 0), self.new_block(self.is_cold));
        let is_other = self.ins().icmp(IntCC::NotEqual, found, wanted);
        self.ins().brif(is_other, other, &[], sides.yes, &[]);
        self.block = other;
        self.leave_if(offset, sides.no);
        self.probe_interface_table(own, wanted, sides);
        self.ask_subtype(own, wanted, sides);
    }

    fn ask_subtype(&mut self, own: clif::Value, wanted: clif::Value, sides: Sides) {
        self.ask(Helper::PreservingSubtype, Service::IsSubtype, &[own, wanted]);
        let answer = self.read_buffer(0, Ty::Int);
        self.ins().brif(answer, sides.yes, &[], sides.no, &[]);
    }

    pub fn branch(&mut self, block: BlockId, test: Test, args: &[Value]) {
        let (operands, targets) = (self.operands(test, args), self.start_successors(block));
        let [yes, no] = [0, 1].map(|side| self.graph[self.graph[block].successors[side]].frequency);
        self.decide(test, operands, Sides { yes: targets[0], no: targets[1], is_likely: yes >= no });
    }

    pub fn guard(&mut self, test: Test, holds: bool, node: &Node) {
        // The exit comes between, so that it keeps no register for itself where the other form will do.
        if test == Test::Equal
            && self.graph[node.args[0]].ty == Ty::Ref
            && self.graph.constant(node.args[1]).is_some()
            && !holds
        {
            self.prefer_address(node.args[0]);
        }
        let (operands, exit) = (self.operands(test, &node.args), self.exit(node));
        // A routine that has not declined must not run again.
        if self.context.settings.stresses_deoptimization && self.graph[node.args[0]].op != Op::Declined {
            let thread = self.thread();
            let count = self.ins().load(I64, MEMORY, thread, abi::GUARDS_UNTIL_STRESS);
            let count = self.ins().iadd_imm_s(count, -1);
            self.ins().store(MEMORY, count, thread, abi::GUARDS_UNTIL_STRESS);
            self.leave_if_equal(count, None, exit);
        }
        let next = self.new_block(self.is_cold);
        let (yes, no) = if holds { (next, exit) } else { (exit, next) };
        self.decide(test, operands, Sides { yes, no, is_likely: holds });
        self.block = next;
    }

    fn prefer_address(&mut self, value: Value) {
        if self.liveness.is_dereferenced[value.index()] {
            self.address(value);
        }
    }

    pub fn flag(&mut self, test: Test, holds: bool, args: &[Value]) -> clif::Value {
        let operands = self.operands(test, args);
        if let Some(flag) = self.compare(test, holds, operands) {
            return self.ins().uextend(I32, flag);
        }
        let [yes, no, done] = [(); 3].map(|()| self.new_block(self.is_cold));
        self.decide(test, operands, Sides { yes, no, is_likely: true });
        for (block, flag) in [(yes, holds), (no, !holds)] {
            self.block = block;
            let flag = self.int(flag.into());
            self.ins().jump(done, &[BlockArg::Value(flag)]);
        }
        self.block = done;
        self.function.dfg.append_block_param(done, I32)
    }

    pub fn select(&mut self, test: Test, args: &[Value]) -> clif::Value {
        let (yes, no, operands) = (self.primitive(args[2]), self.primitive(args[3]), self.operands(test, args));
        let passes = self.compare(test, true, operands).unwrap_or_else(|| self.flag(test, true, args));
        self.ins().select(passes, yes, no)
    }
}
