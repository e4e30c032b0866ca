//! Deciding tests from what is known, and learning from those that have to be made.

use grimsey_bytecode::CompareOp;
use grimsey_compiler::ClassRef;

use super::{Editor, Step};
use crate::ir::*;

/// A test that gives the answer `holds`.
#[derive(Clone, Copy)]
pub struct Condition {
    pub test: Test,
    pub a: Value,
    pub b: Value,
    pub holds: bool,
}

#[derive(Clone, Copy)]
pub enum Verdict {
    Known(bool),
    /// In its simplest form.
    Open(Condition),
}

impl Condition {
    pub fn new(test: Test, a: Value, b: Value) -> Condition {
        Condition { test, a, b, holds: true }
    }

    pub fn about(test: Test, value: Value) -> Condition {
        Condition::new(test, value, value)
    }

    /// Itself, or with `false` its opposite.
    pub fn is(self, holds: bool) -> Condition {
        Condition { holds: self.holds == holds, ..self }
    }

    pub fn not(self) -> Condition {
        self.is(false)
    }
}

/// What a test comes to.
enum Answer {
    Is(bool),
    SameAs(Condition),
    Unknown,
}

impl Editor<'_> {
    pub fn non_null(&mut self, value: Value) -> Condition {
        Condition::new(Test::Equal, value, self.null()).not()
    }

    pub fn proves(&mut self, condition: Condition) -> bool {
        matches!(self.decide(condition), Verdict::Known(true))
    }

    pub fn decide(&mut self, condition: Condition) -> Verdict {
        let Condition { test, a, b, holds } = condition;
        let answer = match (test, self.ty(a)) {
            (Test::Equal, _) if self.operand_rank(a) < self.operand_rank(b) => {
                Answer::SameAs(Condition::new(test, b, a))
            }
            (Test::Equal, Ty::Ref) => self.are_same(a, b),
            (Test::Equal | Test::Less | Test::Below, Ty::Int | Ty::Long) => self.compare_integers(test, a, b),
            (Test::Overflows(op), _) if self.always_fits(op, a, b) => Answer::Is(false),
            (Test::Equal | Test::Less | Test::Below | Test::AtMost | Test::Overflows(_), _) => Answer::Unknown,
            _ => {
                self.graph[a].is_narrowed |= !matches!(test, Test::Storable(_));
                self.test_type(test, a, b)
            }
        };
        match answer {
            Answer::Is(answer) => Verdict::Known(answer == holds),
            Answer::SameAs(simpler) => self.decide(simpler.is(holds)),
            Answer::Unknown => {
                self.recall(test, a, b).map_or(Verdict::Open(condition), |answer| Verdict::Known(answer == holds))
            }
        }
    }

    fn always_fits(&self, op: Binary, a: Value, b: Value) -> bool {
        let (x, y, all) = (self.facts(a), self.facts(b), Facts::any(self.ty(a)));
        [(x.low, y.low), (x.low, y.high), (x.high, y.low), (x.high, y.high)].into_iter().all(|(x, y)| {
            let exact = match op {
                Binary::Add => x.checked_add(y),
                Binary::Sub => x.checked_sub(y),
                _ => x.checked_mul(y),
            };
            exact.is_some_and(|exact| (all.low..=all.high).contains(&exact))
        })
    }

    /// The operands of a commutative operation are ordered by this, which puts constants last.
    pub(super) fn operand_rank(&self, value: Value) -> (u8, Value) {
        let class = match self.graph[value].op {
            Op::Const(_) => 0,
            Op::Object(_) => 1,
            _ => 2,
        };
        (class, value)
    }

    fn recall(&self, test: Test, a: Value, b: Value) -> Option<bool> {
        let answers = self.answers.get(&(test, a, b))?;
        answers.iter().rfind(|answer| self.dominators.dominates(answer.0, self.current)).map(|answer| answer.1)
    }

    fn remember(&mut self, test: Test, a: Value, b: Value, answer: bool) {
        self.answers.entry((test, a, b)).or_default().push((self.current, answer));
    }

    /// Whether two references are sure to be different objects, if they are not null.
    pub(super) fn are_distinct(&self, a: Value, b: Value) -> bool {
        // What was there before an object was made is not that object.
        let is_newer = |a: Value, b: Value| matches!(self.graph[a].op, Op::New(_)) && (b < a || self.is_own_object(b));
        a != b && (is_newer(a, b) || is_newer(b, a))
    }

    fn is_own_object(&self, value: Value) -> bool {
        matches!(self.graph[value].op, Op::New(_) | Op::Object(_))
    }

    fn are_same(&mut self, a: Value, b: Value) -> Answer {
        let (of_a, of_b) = (self.facts(a), self.facts(b));
        let are_unlike = self.are_distinct(a, b) || of_b.exact_class().is_some_and(|class| of_a.excludes(class));
        match (self.graph[a].op, self.graph[b].op) {
            _ if a == b => Answer::Is(true),
            (Op::Virtual, _) | (_, Op::Virtual) => Answer::Is(false),
            (_, Op::Const(_)) if of_a.is_non_null => Answer::Is(false),
            (Op::Object(a), Op::Object(b)) => Answer::Is(self.context.vm.are_same(a, b)),
            _ if are_unlike && (of_a.is_non_null || of_b.is_non_null) => Answer::Is(false),
            (Op::ClassOf, _) if let Some(class) = self.as_class(b) => {
                Answer::SameAs(Condition::about(Test::Exact(class), self.graph[a].args[0]))
            }
            _ => Answer::Unknown,
        }
    }

    fn compare_integers(&mut self, test: Test, a: Value, b: Value) -> Answer {
        let (x, y) = (self.facts(a), self.facts(b));
        let are_natural = x.low >= 0 && y.low >= 0;
        let inner = |e: &Self, value: Value| (e.graph[value].args[0], e.graph[value].args[1]);
        match (test, self.graph[a].op, self.graph[b].op) {
            _ if a == b => Answer::Is(test == Test::Equal),
            (Test::Equal, ..) if x.high < y.low || y.high < x.low => Answer::Is(false),
            (Test::Equal, ..) if x.constant().is_some() && y.constant().is_some() => Answer::Is(true),
            (Test::Equal, Op::Flag(test, holds), Op::Const(flag)) => {
                let (a, b) = inner(self, a);
                Answer::SameAs(Condition { test, a, b, holds }.is(flag == 1))
            }
            (Test::Equal, Op::Order(_), Op::Const(0)) => {
                let (a, b) = inner(self, a);
                Answer::SameAs(Condition::new(Test::Equal, a, b))
            }
            (Test::Equal, ..) => Answer::Unknown,
            (Test::Below, ..) if !are_natural => Answer::Unknown,
            _ if x.high < y.low => Answer::Is(true),
            _ if x.low >= y.high => Answer::Is(false),
            (Test::Below, ..) if self.is_less(a, b) => Answer::Is(true),
            (Test::Less, Op::Order(order), Op::Const(0)) => {
                let (a, b) = inner(self, a);
                Answer::SameAs(less(a, b, matches!(order, CompareOp::FloatLess | CompareOp::DoubleLess)))
            }
            (Test::Less, Op::Const(0), Op::Order(order)) => {
                let (a, b) = inner(self, b);
                Answer::SameAs(less(b, a, matches!(order, CompareOp::FloatGreater | CompareOp::DoubleGreater)))
            }
            _ => Answer::Unknown,
        }
    }

    /// For an index that is not negative and a length, whether the way the index was made keeps it below.
    fn is_less(&self, index: Value, length: Value) -> bool {
        let (node, is_positive) = (&self.graph[index], self.facts(length).low > 0);
        let is_smaller = |value: Value| matches!(self.graph.split_sum(value), (base, ..0) if base == length);
        self.recall(Test::Less, index, length) == Some(true)
            || is_smaller(index)
            || match node.op {
                Op::Binary(Binary::Rem) => node.args[1] == length,
                Op::Binary(Binary::And) => {
                    is_positive && node.args.iter().any(|&mask| self.graph.split_sum(mask) == (length, -1))
                }
                _ => false,
            }
    }

    fn test_type(&mut self, test: Test, a: Value, b: Value) -> Answer {
        let facts = self.facts(a);
        match test {
            Test::Instance(class, null) => self.test_instance(a, class, null),
            Test::Exact(class) if facts.is_exact => Answer::Is(facts.class == Some(class)),
            Test::Exact(class) if facts.class.is_some_and(|own| !class.is_subtype_of(own)) => Answer::Is(false),
            Test::Storable(_) if self.graph.constant(b).is_some() || self.is_element_of(b, a) => Answer::Is(true),
            Test::Storable(_) if let Some(component) = facts.exact_class().and_then(|class| class.component()) => {
                Answer::SameAs(Condition::about(Test::Instance(component, Null::Passes), b))
            }
            Test::Storable(None)
                if facts
                    .class
                    .and_then(|class| class.component())
                    .is_some_and(|component| self.facts(b).is_subtype_of(component)) =>
            {
                Answer::SameAs(Condition::new(Test::Storable(facts.class), a, b))
            }
            // An object that is older than the entry is of a class that the code knew of.
            Test::Assumed if matches!(self.graph[a].op, Op::Parameter(_) | Op::Object(_)) => Answer::Is(true),
            Test::Assumed if self.recall(test, a, b).is_none() && self.rely_on_validity() => Answer::Is(true),
            _ => Answer::Unknown,
        }
    }

    fn is_element_of(&self, value: Value, array: Value) -> bool {
        matches!(self.graph[value].op, Op::Load(Location::Element(_), _)) && self.graph[value].args[0] == array
    }

    fn test_instance(&mut self, value: Value, class: ClassRef, null: Null) -> Answer {
        let (facts, non_null) = (self.facts(value), self.non_null(value));
        let for_objects = match () {
            () if facts.is_subtype_of(class) => Some(true),
            () if facts.excludes(class) => Some(false),
            () => self.recall(Test::Instance(class, Null::Never), value, value),
        };
        match (for_objects, null) {
            _ if self.graph.constant(value).is_some() => Answer::Is(null == Null::Passes),
            (Some(answer), Null::Never) | (Some(answer @ true), Null::Passes) | (Some(answer @ false), Null::Fails) => {
                Answer::Is(answer)
            }
            (Some(answer), _) => Answer::SameAs(non_null.is(answer)),
            (None, Null::Never) if class.is_leaf() => Answer::SameAs(Condition::about(Test::Exact(class), value)),
            (None, Null::Passes | Null::Fails) if facts.is_non_null => {
                Answer::SameAs(Condition::about(Test::Instance(class, Null::Never), value))
            }
            (None, _) => Answer::Unknown,
        }
    }

    /// Takes it that the condition holds from here on.
    pub fn assume(&mut self, condition: Condition) {
        if let Verdict::Open(open) = self.decide(condition) {
            self.learn(open);
        }
    }

    fn learn(&mut self, Condition { test, a, b, holds }: Condition) {
        if test == Test::Assumed && self.graph.constant(a).is_some() {
            // That holds only until the next safepoint.
            return;
        }
        self.remember(test, a, b, holds);
        let (x, y, is_integer) = (self.facts(a), self.facts(b), self.ty(a).is_integer());
        let mut bound = |value: Value, facts: Facts, low: i64, high: i64| {
            self.refine(value, Facts { low: facts.low.max(low), high: facts.high.min(high), ..facts });
        };
        match (test, holds) {
            (Test::Equal, true) if is_integer => bound(a, x, y.low, y.high),
            (Test::Equal, false) if is_integer && let Some(other) = y.constant() => {
                bound(a, x, x.low + i64::from(other == x.low), x.high - i64::from(other == x.high));
            }
            (Test::Less, true) if is_integer => {
                bound(a, x, i64::MIN, y.high - 1);
                bound(b, y, x.low + 1, i64::MAX);
            }
            (Test::Less, false) if is_integer => {
                bound(a, x, y.low, i64::MAX);
                bound(b, y, i64::MIN, x.high);
            }
            (Test::Below, true) if y.low >= 0 => {
                bound(a, x, 0, y.high - 1);
                bound(b, y, x.low.max(0).saturating_add(1), i64::MAX);
                self.remember(Test::Less, a, b, true);
            }
            (Test::Equal, false) if self.ty(a) == Ty::Ref && self.graph.constant(b).is_some() => {
                self.refine(a, x.non_null())
            }
            (Test::Exact(class), true) => self.refine(a, Facts::exactly(class)),
            (Test::Instance(class, null), _) => {
                self.remember(Test::Instance(class, Null::Never), a, a, holds);
                let is_non_null = x.is_non_null || holds == (null != Null::Passes);
                let is_sharper = holds && x.class.is_none_or(|own| class.is_subtype_of(own) || !class.is_interface());
                self.refine(a, Facts { is_non_null, ..if is_sharper { Facts::instance(Some(class)) } else { x } });
            }
            _ => {}
        }
    }

    /// Deoptimises unless the condition holds. Ends the block if it cannot.
    pub fn guard(&mut self, condition: Condition, state: StateId) -> Step {
        match self.decide(condition) {
            Verdict::Known(true) => {}
            Verdict::Known(false) => return Err(self.end(Op::Deoptimize, &[], Some(state))),
            Verdict::Open(open) => {
                let guard =
                    self.append(Op::Guard(open.test, open.holds), Ty::Void, &[open.a, open.b], Facts::any(Ty::Void));
                self.graph[guard].state = Some(state);
                self.learn(open);
                if open.test == Test::Assumed {
                    self.note_validated(guard);
                }
            }
        }
        Ok(())
    }

    /// The open blocks in which the condition holds, and in which it does not, as far as either can be.
    pub fn branch(&mut self, condition: Condition, probability: f32) -> [Option<BlockId>; 2] {
        let open = match self.decide(condition) {
            Verdict::Known(holds) => return [holds, !holds].map(|is_taken| is_taken.then_some(self.current)),
            Verdict::Open(open) => open,
        };
        let passes = if open.holds { probability } else { 1.0 - probability }.clamp(1e-6, 1.0 - 1e-6);
        let blocks = self.fork(Op::Branch(open.test), &[open.a, open.b], &[passes, 1.0 - passes]);
        for (&block, holds) in blocks.iter().zip([true, false]) {
            self.current = block;
            self.learn(Condition { holds, ..open });
        }
        [open.holds, !open.holds].map(|passes| Some(blocks[usize::from(!passes)]))
    }

    pub fn flag(&mut self, condition: Condition) -> Value {
        match self.decide(condition) {
            Verdict::Known(holds) => self.int(holds.into()),
            Verdict::Open(open) => {
                let op = Op::Flag(open.test, open.holds);
                self.number(op, Ty::Int, &[open.a, open.b], op.facts(Ty::Int))
            }
        }
    }

    /// For integers.
    pub fn select(&mut self, condition: Condition, yes: Value, no: Value) -> Value {
        match (self.decide(condition), self.graph.constant(yes), self.graph.constant(no)) {
            (Verdict::Known(holds), ..) => [no, yes][usize::from(holds)],
            _ if yes == no => yes,
            (_, Some(flag @ (0 | 1)), Some(0 | 1)) if self.ty(yes) == Ty::Int => self.flag(condition.is(flag == 1)),
            (Verdict::Open(open), ..) => {
                let (yes, no) = if open.holds { (yes, no) } else { (no, yes) };
                let facts = self.facts(yes).union(self.facts(no));
                self.number(Op::Select(open.test), self.ty(yes), &[open.a, open.b, yes, no], facts)
            }
        }
    }
}

fn less(a: Value, b: Value, includes_nan: bool) -> Condition {
    if includes_nan { Condition::new(Test::AtMost, b, a).not() } else { Condition::new(Test::Less, a, b) }
}
