//! Constant propagation through one method.
//!
//! A *constant* is what can be made again outside the method: a literal, an array filled with constants, a static field
//! that only its initialiser writes, or the result of a call with constant arguments. Nothing is evaluated here, so the
//! last two are expressions for the confined VM.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::rc::Rc;

use grimsey::{Expression, Value};
use grimsey_bytecode::descriptor::{self, Kind};
use grimsey_bytecode::{Body, Constant, Insn, InvokeKind, MemberRef, Reg, Symbol, Target, mutf8};

use super::changes::is_mutable;
use crate::inspect::{Program, dotted};

/// Of calls and fields in one expression, which could otherwise double at each instruction.
const MAX_WEIGHT: usize = 24;
const MAX_ARRAY: i64 = 1 << 20;
/// Of arrays in arrays. One may well hold itself.
const MAX_NESTING: u32 = 4;

/// What the analysis needs to know of the rest of the program.
pub trait Knowledge {
    fn is_constant(&self, field: &MemberRef<'static>) -> bool;
    /// Whether the call may be made again.
    fn is_repeatable(&self, method: &MemberRef<'static>) -> bool;
    /// For such a call. An argument is counted with the receiver.
    fn may_change(&self, method: &MemberRef<'static>, argument: usize) -> bool;
    fn is_context(&self, class: &[u8]) -> bool;
}

#[derive(Clone, Default, PartialEq)]
enum Known {
    #[default]
    Nothing,
    Bits(i64),
    Null,
    /// With its weight.
    Object(Rc<Value>, usize),
    /// By the instruction that has made it. Its content is in [`State::arrays`] while that is known.
    Array(Target),
    Unconstructed(Target),
}

#[derive(Clone, PartialEq)]
struct Array {
    element: Vec<u8>,
    items: Vec<Known>,
    /// Whether another array, or the result of a call, may refer to it.
    is_shared: bool,
}

#[derive(Clone, PartialEq)]
pub struct State {
    prims: Vec<Known>,
    refs: Vec<Known>,
    arrays: BTreeMap<Target, Rc<Array>>,
}

pub struct Flow<'a, K> {
    pub body: &'a Body<'static>,
    pub knowledge: &'a K,
}

fn object(value: impl Into<Value>, weight: usize) -> Known {
    if weight > MAX_WEIGHT { Known::Nothing } else { Known::Object(Rc::new(value.into()), weight) }
}

fn call(method: &str, receiver: Option<Value>, arguments: Vec<Value>) -> Value {
    Expression::Call { method: method.to_owned(), receiver, arguments }.into()
}

/// Where an `Object` is wanted, a bare name would stay text.
fn class_literal(name: &[u8]) -> Value {
    let method = "Ljava/lang/Class;->asSubclass(Ljava/lang/Class;)Ljava/lang/Class;";
    call(method, Some(dotted(name).into()), vec!["java.lang.Object".into()])
}

/// Where an `Object` is wanted, bare items would become a list.
fn typed_array(element: &[u8], items: Vec<Value>) -> Value {
    let (length, items) = (Value::Int(items.len() as i64), Value::Array(items));
    if let [letter] = *element {
        let letter = char::from(letter);
        return call(&format!("Ljava/util/Arrays;->copyOf([{letter}I)[{letter}"), None, vec![items, length]);
    }
    let method = "Ljava/util/Arrays;->copyOf([Ljava/lang/Object;ILjava/lang/Class;)[Ljava/lang/Object;";
    call(method, None, vec![items, length, dotted(&[b"[", element].concat()).into()])
}

fn number(kind: Kind, bits: i64) -> Value {
    match kind {
        Kind::Boolean => Value::Bool(bits as i32 != 0),
        Kind::Byte => Value::Int((bits as i8).into()),
        Kind::Char => Value::Int((bits as u16).into()),
        Kind::Short => Value::Int((bits as i16).into()),
        Kind::Float => Value::Float(f32::from_bits(bits as u32).into()),
        Kind::Double => Value::Float(f64::from_bits(bits as u64)),
        Kind::Long => Value::Int(bits),
        Kind::Int | Kind::Reference => Value::Int((bits as i32).into()),
    }
}

impl State {
    fn at(&self, reg: Reg) -> &Known {
        match reg {
            Reg::Prim(reg) => &self.prims[usize::from(reg.0)],
            Reg::Ref(reg) => &self.refs[usize::from(reg.0)],
        }
    }

    fn set(&mut self, reg: Reg, known: Known) {
        match reg {
            Reg::Prim(reg) => self.prims[usize::from(reg.0)] = known,
            Reg::Ref(reg) => {
                if let Known::Array(site) = std::mem::replace(&mut self.refs[usize::from(reg.0)], known)
                    && !self.refs.contains(&Known::Array(site))
                    && self.arrays.get(&site).is_some_and(|array| !array.is_shared)
                {
                    self.arrays.remove(&site);
                }
            }
        }
    }

    /// As a value of the type with this descriptor, and its weight.
    fn value(&self, known: &Known, wanted: &[u8]) -> Option<(Value, usize)> {
        self.nested_value(known, wanted, 0)
    }

    fn nested_value(&self, known: &Known, wanted: &[u8], depth: u32) -> Option<(Value, usize)> {
        Some(match known {
            Known::Bits(bits) => (number(Kind::of(wanted)?, *bits), 0),
            Known::Null => (Value::Null, 0),
            Known::Object(value, weight) => ((**value).clone(), *weight),
            Known::Array(site) => {
                let Array { element, items, .. } = &**self.arrays.get(site).filter(|_| depth < MAX_NESTING)?;
                let is_as_wanted = wanted.strip_prefix(b"[") == Some(element);
                let each = if is_as_wanted || element.len() == 1 { &element[..] } else { b"Ljava/lang/Object;" };
                let (items, weights): (Vec<_>, Vec<_>) =
                    items.iter().map(|item| self.nested_value(item, each, depth + 1)).collect::<Option<_>>()?;
                (
                    if is_as_wanted { Value::Array(items) } else { typed_array(element, items) },
                    weights.into_iter().sum(),
                )
            }
            Known::Nothing | Known::Unconstructed(_) => return None,
        })
    }

    /// What was made from the array is not known afterwards.
    fn array_to_write(&mut self, reg: Reg) -> Option<&mut Array> {
        let Known::Array(site) = *self.at(reg) else { return None };
        if self.arrays.get(&site)?.is_shared {
            self.forget_objects(|_| true);
        }
        self.arrays.get_mut(&site).map(Rc::make_mut)
    }

    fn share(&mut self, reg: Reg) {
        if let Known::Array(site) = *self.at(reg)
            && let Some(array) = self.arrays.get_mut(&site).filter(|array| !array.is_shared)
        {
            Rc::make_mut(array).is_shared = true;
        }
    }

    /// Other code may change the object from now on, and what it holds.
    fn escape(&mut self, reg: Reg) {
        let mut pending = vec![self.at(reg).clone()];
        while let Some(known) = pending.pop() {
            match known {
                Known::Array(site) => {
                    let array = self.arrays.remove(&site).filter(|array| is_mutable(&array.element));
                    pending.extend(array.iter().flat_map(|array| array.items.clone()));
                }
                Known::Object(value, _) if is_made_here(&value) => self.forget_objects(|own| Rc::ptr_eq(own, &value)),
                _ => {}
            }
        }
    }

    fn forget_objects(&mut self, is_chosen: impl Fn(&Rc<Value>) -> bool) {
        let is_lost = |known: &Known| matches!(known, Known::Object(own, _) if is_chosen(own) && is_made_here(own));
        for known in self.refs.iter_mut().filter(|known| is_lost(known)) {
            *known = Known::Nothing;
        }
        self.arrays.retain(|_, array| !is_mutable(&array.element) || !array.items.iter().any(is_lost));
    }

    /// Keeps what both know. Returns whether anything was lost.
    fn meet(&mut self, other: &State) -> bool {
        let (mut has_changed, count) = (false, self.arrays.len());
        for (own, other) in self.prims.iter_mut().zip(&other.prims).chain(self.refs.iter_mut().zip(&other.refs)) {
            if *own != Known::Nothing && own != other {
                (*own, has_changed) = (Known::Nothing, true);
            }
        }
        self.arrays.retain(|site, array| other.arrays.get(site).is_some_and(|it| Rc::ptr_eq(it, array) || it == array));
        has_changed || count != self.arrays.len()
    }
}

/// Whether it is a call's result that could be changed before it is used.
fn is_made_here(value: &Value) -> bool {
    let Value::Expression(expression) = value else { return false };
    let Expression::Call { method, .. } = &**expression else { return false };
    ![")Ljava/lang/String;", ")Ljava/lang/Class;"].iter().any(|result| method.ends_with(result))
        && !method.starts_with("Ljava/lang/String;-><init>")
}

impl<K: Knowledge> Flow<'_, K> {
    /// Visits each reachable instruction in order, with what is known before it.
    pub fn run(&self, mut visit: impl FnMut(Target, &State)) {
        let (body, mut starts) = (self.body, BTreeSet::from([0]));
        starts.extend(body.handlers.iter().map(|handler| handler.target));
        for (insn, index) in body.insns.iter().zip(0..) {
            if insn.target().is_some() || matches!(insn, Insn::Switch { .. }) {
                body.for_each_successor(index, |successor| _ = starts.insert(successor));
            }
        }
        let unknown = |count: u16| vec![Known::Nothing; count.into()];
        let first = State { prims: unknown(body.prim_count), refs: unknown(body.ref_count), arrays: BTreeMap::new() };
        let (mut entries, mut pending) = (HashMap::from([(0, first)]), BTreeSet::from([0]));
        while let Some(start) = pending.pop_first() {
            self.block(start, entries[&start].clone(), &starts, &mut |_, _| (), &mut |target, state| {
                let has_changed = entries.get_mut(&target).map(|entry| entry.meet(state));
                if has_changed.is_none() {
                    entries.insert(target, state.clone());
                }
                if has_changed != Some(false) {
                    pending.insert(target);
                }
            });
        }
        for start in &starts {
            if let Some(entry) = entries.remove(start) {
                self.block(*start, entry, &starts, &mut visit, &mut |_, _| ());
            }
        }
    }

    fn block(
        &self,
        start: Target,
        mut state: State,
        starts: &BTreeSet<Target>,
        visit: &mut impl FnMut(Target, &State),
        go: &mut impl FnMut(Target, &State),
    ) {
        for (insn, index) in self.body.insns[start as usize..].iter().zip(start..) {
            visit(index, &state);
            for handler in self.body.handlers_at(index).filter(|_| insn.can_throw()) {
                let mut caught = state.clone();
                self.pass_arguments(insn, &mut caught);
                if let Some(reg) = handler.exception {
                    caught.set(Reg::Ref(reg), Known::Nothing);
                }
                go(handler.target, &caught);
            }
            self.step(index, insn, &mut state);
            if !insn.falls_through() || insn.target().is_some() || starts.contains(&(index + 1)) {
                return self.body.for_each_successor(index, |successor| go(successor, &state));
            }
        }
    }

    fn symbol(&self, id: grimsey_bytecode::SymbolId) -> &Symbol<'static> {
        &self.body.symbols[usize::from(id.0)]
    }

    fn step(&self, index: Target, insn: &Insn, state: &mut State) {
        let known = match *insn {
            Insn::Const { bits, .. } => Known::Bits(bits),
            Insn::Null { .. } => Known::Null,
            Insn::Move { src, .. } => state.at(Reg::Prim(src)).clone(),
            Insn::MoveRef { src, .. } => state.at(Reg::Ref(src)).clone(),
            Insn::LoadConstant { constant, .. } => match self.symbol(constant) {
                Symbol::Constant(Constant::String(text)) => {
                    let units = mutf8::to_utf16(text);
                    object(String::from_utf16(&units).map_or(Value::Utf16(units), Value::String), 0)
                }
                Symbol::Constant(Constant::Class(name)) => object(class_literal(name), 0),
                _ => Known::Nothing,
            },
            Insn::New { .. } => Known::Unconstructed(index),
            Insn::NewArray { dst, length, class } => match (state.at(Reg::Prim(length)).clone(), self.symbol(class)) {
                (Known::Bits(length), Symbol::Class(name)) if (0..MAX_ARRAY).contains(&i64::from(length as i32)) => {
                    let zero = if name.len() == 2 { Known::Bits(0) } else { Known::Null };
                    // In a loop, a register may still have the array that this instruction made before.
                    for known in state.refs.iter_mut().filter(|known| **known == Known::Array(index)) {
                        *known = Known::Nothing;
                    }
                    state.set(Reg::Ref(dst), Known::Array(index));
                    let items = vec![zero; length as i32 as usize];
                    let array = Array { element: name[1..].to_vec(), items, is_shared: false };
                    state.arrays.insert(index, Rc::new(array));
                    return;
                }
                _ => Known::Nothing,
            },
            Insn::FillArray { array, data } => return self.fill(state, Reg::Ref(array), data),
            Insn::ArrayPut { src, array, index, .. } => {
                let (array, at) = (Reg::Ref(array), state.at(Reg::Prim(index)).clone());
                let item = state.at(src).clone();
                state.share(src);
                match (at, state.array_to_write(array)) {
                    (Known::Bits(at), Some(known)) if (at as i32 as usize) < known.items.len() => {
                        known.items[at as i32 as usize] = item
                    }
                    _ => {
                        state.escape(array);
                        state.escape(src);
                    }
                }
                return;
            }
            Insn::ArrayGet { array, index, kind, .. } => {
                let element = self.element(state, Reg::Ref(array), Reg::Prim(index));
                // The element could be changed under its new name.
                if let Known::Array(site) = state.at(Reg::Ref(array))
                    && kind == Kind::Reference
                    && state.arrays.get(site).is_some_and(|array| is_mutable(&array.element))
                {
                    state.escape(Reg::Ref(array));
                }
                element.map_or(Known::Nothing, |it| object(it.0, it.1))
            }
            Insn::GetStatic { field, .. } => match self.symbol(field) {
                Symbol::Field { member, .. } if self.knowledge.is_constant(member) => {
                    object(Expression::Field { name: Program::shipped_name(member), receiver: None }, 1)
                }
                _ => Known::Nothing,
            },
            Insn::GetField { object: holder, field, .. } => match (self.symbol(field), state.at(Reg::Ref(holder))) {
                (Symbol::Field { member, .. }, Known::Object(holder, weight))
                    if member.class.starts_with(b"android/") =>
                {
                    let receiver = Some((**holder).clone());
                    object(Expression::Field { name: Program::shipped_name(member), receiver }, weight + 1)
                }
                (Symbol::Field { member, .. }, _) if is_mutable(member.descriptor) => {
                    state.escape(Reg::Ref(holder));
                    Known::Nothing
                }
                _ => Known::Nothing,
            },
            Insn::PutField { src, object, .. } => {
                state.escape(Reg::Ref(object));
                return state.escape(src);
            }
            Insn::PutStatic { src, .. } => return state.escape(src),
            Insn::Invoke { .. } => self.invoke(insn, state),
            _ => Known::Nothing,
        };
        if let Some(dst) = insn.dst() {
            state.set(dst, known);
        }
    }

    fn fill(&self, state: &mut State, array: Reg, data: u32) {
        let data = self.body.array_data[data as usize];
        let Some(array) = state.array_to_write(array) else { return state.escape(array) };
        for (item, bytes) in array.items.iter_mut().zip(data.bytes.chunks(data.element_size.into())) {
            *item = Known::Bits(bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | i64::from(byte)));
        }
    }

    /// An element of an array that is an expression.
    pub fn element(&self, state: &State, array: Reg, index: Reg) -> Option<(Value, usize)> {
        let Known::Object(array, weight) = state.at(array) else { return None };
        let (index, more) = state.value(state.at(index), b"I")?;
        let method = "Ljava/lang/reflect/Array;->get(Ljava/lang/Object;I)Ljava/lang/Object;";
        Some((call(method, None, vec![(**array).clone(), index]), weight + more + 1))
    }

    fn repeatable_callee(&self, insn: &Insn) -> Option<&MemberRef<'static>> {
        let Insn::Invoke { callee, .. } = *insn else { return None };
        let Symbol::Method { member, .. } = self.symbol(callee) else { return None };
        self.knowledge.is_repeatable(member).then_some(member)
    }

    /// Forgets the arguments that a call may change.
    fn pass_arguments(&self, insn: &Insn, state: &mut State) {
        let Insn::Invoke { arguments, .. } = *insn else { return };
        let callee = self.repeatable_callee(insn);
        for (at, &reg) in self.body.operands(arguments).iter().enumerate() {
            let is_known = matches!(state.at(reg), Known::Array(_) | Known::Object(..));
            match callee.filter(|member| is_known && !self.knowledge.may_change(member, at)) {
                Some(member) if member.descriptor.ends_with(b")Ljava/lang/String;") => {}
                Some(_) => state.share(reg),
                None => state.escape(reg),
            }
        }
    }

    fn invoke(&self, insn: &Insn, state: &mut State) -> Known {
        let Insn::Invoke { arguments, .. } = *insn else { return Known::Nothing };
        let (registers, callee) = (self.body.operands(arguments), self.repeatable_callee(insn));
        let call = callee.and_then(|_| self.call(state, insn, false).ok());
        let result = call.map_or(Known::Nothing, |(call, weight)| object(call, weight));
        self.pass_arguments(insn, state);
        if callee.is_some_and(|member| member.name == b"<init>")
            && let made @ Known::Unconstructed(_) = state.at(registers[0]).clone()
        {
            for known in state.refs.iter_mut().filter(|known| **known == made) {
                *known = result.clone();
            }
        }
        result
    }

    /// A call as an expression with its weight, or why it is not constant.
    pub fn call(&self, state: &State, insn: &Insn, takes_any_receiver: bool) -> Result<(Expression, usize), String> {
        let Insn::Invoke { callee, arguments, .. } = *insn else { return Err("it is no call".to_owned()) };
        let Symbol::Method { mut member, kind, .. } = *self.symbol(callee) else {
            return Err("it is dynamic".to_owned());
        };
        let (mut registers, mut weight, mut receiver) = (self.body.operands(arguments).iter(), 1, None);
        if kind != InvokeKind::Static
            && let Some(&reg) = registers.next().filter(|_| member.name != b"<init>")
        {
            receiver = match state.value(state.at(reg), b"L") {
                Some((value, more)) => {
                    weight += more;
                    Some(value)
                }
                None if takes_any_receiver => None,
                None if self.knowledge.is_context(member.class) => {
                    member.class = b"android/content/Context";
                    Some("app".into())
                }
                None => return Err("the receiver is not a constant".to_owned()),
            };
        }
        let mut values = Vec::new();
        for ((wanted, &reg), number) in descriptor::parameters(member.descriptor).zip(registers).zip(1..) {
            let is_context = || wanted.starts_with(b"L") && self.knowledge.is_context(descriptor::class_name(wanted));
            let value = if is_context() { Some(("app".into(), 0)) } else { state.value(state.at(reg), wanted) };
            let (value, more) = value.ok_or_else(|| format!("argument {number} is not a constant"))?;
            weight += more;
            values.push(value);
        }
        Ok((Expression::Call { method: Program::shipped_name(&member), receiver, arguments: values }, weight))
    }
}
