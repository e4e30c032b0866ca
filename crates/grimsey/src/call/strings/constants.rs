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

use crate::inspect::{Program, dotted};

/// Of calls and fields in one expression, which could otherwise double at each instruction.
const MAX_WEIGHT: usize = 24;
const MAX_ARRAY: i64 = 1 << 20;

/// What the analysis needs to know of the rest of the program.
pub trait Knowledge {
    fn is_constant(&self, field: &MemberRef<'static>) -> bool;
    /// Whether the call may be made again, and leaves its arguments as they are.
    fn is_repeatable(&self, method: &MemberRef<'static>) -> bool;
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
                {
                    self.arrays.remove(&site);
                }
            }
        }
    }

    /// As a value of the type with this descriptor, and its weight.
    fn value(&self, known: &Known, wanted: &[u8]) -> Option<(Value, usize)> {
        Some(match known {
            Known::Bits(bits) => (number(Kind::of(wanted)?, *bits), 0),
            Known::Null => (Value::Null, 0),
            Known::Object(value, weight) => ((**value).clone(), *weight),
            Known::Array(site) => {
                let Array { element, items } = &**self.arrays.get(site)?;
                let (items, weights): (Vec<_>, Vec<_>) =
                    items.iter().map(|item| self.value(item, element)).collect::<Option<_>>()?;
                (Value::Array(items), weights.into_iter().sum())
            }
            Known::Nothing | Known::Unconstructed(_) => return None,
        })
    }

    fn array_mut(&mut self, reg: Reg) -> Option<&mut Array> {
        let Known::Array(site) = *self.at(reg) else { return None };
        self.arrays.get_mut(&site).map(Rc::make_mut)
    }

    /// Other code may change the object from now on.
    fn escape(&mut self, reg: Reg) {
        match self.at(reg).clone() {
            Known::Array(site) => _ = self.arrays.remove(&site),
            Known::Object(value, _)
                if !matches!(*value, Value::String(_) | Value::Utf16(_)) && is_made_here(&value) =>
            {
                for known in
                    self.refs.iter_mut().filter(|it| matches!(it, Known::Object(own, _) if Rc::ptr_eq(own, &value)))
                {
                    *known = Known::Nothing;
                }
            }
            _ => {}
        }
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

/// Whether it is a call's result that is no string, and so could be changed before it is used.
fn is_made_here(value: &Value) -> bool {
    let Value::Expression(expression) = value else { return false };
    matches!(&**expression, Expression::Call { method, .. } if !method.ends_with(")Ljava/lang/String;") && !method.starts_with("Ljava/lang/String;-><init>"))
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
                let mut caught =
                    State { arrays: BTreeMap::new(), prims: state.prims.clone(), refs: state.refs.clone() };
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
                Symbol::Constant(Constant::Class(name)) => object(dotted(name), 0),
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
                    let array = Array { element: name[1..].to_vec(), items: vec![zero; length as i32 as usize] };
                    state.arrays.insert(index, Rc::new(array));
                    return;
                }
                _ => Known::Nothing,
            },
            Insn::FillArray { array, data } => return self.fill(state, Reg::Ref(array), data),
            Insn::ArrayPut { src, array, index, .. } => {
                let (array, at) = (Reg::Ref(array), state.at(Reg::Prim(index)).clone());
                let item = match state.at(src) {
                    inner @ Known::Array(_) => {
                        state.value(inner, b"[").map_or(Known::Nothing, |(value, weight)| object(value, weight))
                    }
                    item => item.clone(),
                };
                match (at, state.array_mut(array)) {
                    (Known::Bits(at), Some(known)) if (at as i32 as usize) < known.items.len() => {
                        known.items[at as i32 as usize] = item
                    }
                    _ => state.escape(array),
                }
                return;
            }
            Insn::ArrayGet { array, index, .. } => {
                self.element(state, Reg::Ref(array), Reg::Prim(index)).map_or(Known::Nothing, |it| object(it.0, it.1))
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
        let Some(array) = state.array_mut(array) else { return state.escape(array) };
        for (item, bytes) in array.items.iter_mut().zip(data.bytes.chunks(data.element_size.into())) {
            *item = Known::Bits(bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | i64::from(byte)));
        }
    }

    /// An element of an array that is an expression.
    pub fn element(&self, state: &State, array: Reg, index: Reg) -> Option<(Value, usize)> {
        let Known::Object(array, weight) = state.at(array) else { return None };
        let (index, more) = state.value(state.at(index), b"I")?;
        let method = "Ljava/lang/reflect/Array;->get(Ljava/lang/Object;I)Ljava/lang/Object;".to_owned();
        Some((
            Expression::Call { method, receiver: None, arguments: vec![(**array).clone(), index] }.into(),
            weight + more + 1,
        ))
    }

    fn invoke(&self, insn: &Insn, state: &mut State) -> Known {
        let Insn::Invoke { callee, arguments, .. } = *insn else { return Known::Nothing };
        let (registers, symbol) = (self.body.operands(arguments), self.symbol(callee));
        let member = if let Symbol::Method { member, .. } = symbol { Some(member) } else { None };
        let Some(member) = member.filter(|member| self.knowledge.is_repeatable(member)) else {
            for &reg in registers {
                state.escape(reg);
            }
            return Known::Nothing;
        };
        let result = self.call(state, insn, false).map_or(Known::Nothing, |(call, weight)| object(call, weight));
        if member.name == b"<init>"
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
