//! Checks and translates each reachable instruction.

use std::ops::Range;

use grimsey_dex::{Catch, Code, Format, Instruction};

use super::frame::Frame;
use super::graph::{Block, Graph, Step};
use super::refuse;
use super::shape::Category::{self, Narrow, Reference, Wide};
use super::shape::{Access, Shape};
use super::symbols::Symbols;
use super::types::{self, EntryTypes};
use crate::dex::DexClasses;
use crate::{ArrayData, Body, Condition, Handler, Insn, IntOp, PrimReg, RefReg, Result, SwitchTable};

/// A body in which every target is still a block's index, and `Const` and `Null` still name DEX registers.
pub struct Draft<'a> {
    pub body: Body<'a>,
    pub blocks: Vec<DraftBlock>,
    pub frame: Frame,
}

pub struct DraftBlock {
    pub insns: Range<usize>,
    pub handlers: Range<usize>,
}

pub struct Emitter<'g, 'a> {
    pub classes: &'a DexClasses<'a>,
    pub body: Body<'a>,
    pub frame: Frame,
    pub symbols: Symbols<'a>,
    /// The handlers of the current block.
    pub catches: &'g [Catch],
    graph: &'g Graph<'a>,
    result: Option<Category>,
    /// Whether an instruction of the current block leads to its handlers.
    reaches_handlers: bool,
    is_stepwise: bool,
}

impl<'g, 'a> Emitter<'g, 'a> {
    pub fn new(classes: &'a DexClasses<'a>, graph: &'g Graph<'a>, result: Option<Category>, is_stepwise: bool) -> Self {
        let steps = graph.step_count();
        let room = steps + steps / 8 + 1;
        let (insns, pcs, operands) = (Vec::with_capacity(room), Vec::with_capacity(room), Vec::with_capacity(steps));
        let body = Body { insns, pcs, operands, ..Body::default() };
        let (frame, symbols) = (Frame::new(graph.code.registers), Symbols::new(steps));
        Self { classes, body, frame, symbols, catches: &[], graph, result, reaches_handlers: false, is_stepwise }
    }

    pub fn run(mut self, parameters: impl Iterator<Item = (u32, Category)>, types: &EntryTypes) -> Result<Draft<'a>> {
        if self.is_stepwise {
            let Code { registers, ins, .. } = self.graph.code;
            for register in (registers - ins..registers).chain(0..registers - ins) {
                self.frame.prim(register);
                self.frame.reference(register);
            }
        }
        let parameters = parameters.map(|(register, category)| self.frame.place(register as u16, category));
        self.body.parameters = parameters.collect();
        let mut blocks = Vec::with_capacity(self.graph.blocks.len());
        for (index, block) in self.graph.blocks.iter().enumerate() {
            let (first_insn, first_handler) = (self.body.insns.len(), self.body.handlers.len());
            if let Some(types) = types.of(index) {
                self.frame.types.copy_from_slice(types);
                self.block(index as u32, block)?;
            }
            let (insns, handlers) = (first_insn..self.body.insns.len(), first_handler..self.body.handlers.len());
            blocks.push(DraftBlock { insns, handlers });
        }
        let count = |count| u16::try_from(count).map_err(|_| refuse(0, "a bank needs more than 65535 registers"));
        (self.body.prim_count, self.body.ref_count) = (count(self.frame.prim_count)?, count(self.frame.ref_count)?);
        self.body.symbols = self.symbols.list;
        Ok(Draft { body: self.body, blocks, frame: self.frame })
    }

    fn block(&mut self, index: u32, block: &Block) -> Result<()> {
        if block.is_target {
            self.frame.forget_values();
        }
        (self.catches, self.reaches_handlers) = (self.graph.catches(block), false);
        for (at, step) in self.graph.steps(block).iter().enumerate() {
            self.frame.pc = step.insn.pc;
            if step.shape == Shape::MoveException && at > 0 {
                return Err(refuse(step.insn.pc, "move-exception does not start a handler"));
            }
            if self.is_stepwise {
                // A debugger may change any register here.
                self.frame.forget_values();
                self.push(Insn::Boundary);
            }
            let value = self.step(step)?;
            if self.is_stepwise && step.next_pc != step.insn.next_pc() {
                // The step has taken in a `move-result`.
                self.frame.pc = step.insn.next_pc();
                self.push(Insn::Boundary);
            }
            if step.writes.is_some() {
                types::apply(&mut self.frame.types, step)?;
                self.frame.set_known(step.insn.a, value);
            }
        }
        if self.reaches_handlers {
            for catch in self.catches {
                let class = catch.class.map(|class| self.class(class.0)).transpose()?;
                let target = self.graph.handler(self.frame.pc, catch.pc)?;
                let exception = self.graph.caught_into(target).map(|register| self.frame.reference(register));
                self.body.handlers.push(Handler { start: index, end: index + 1, class, target, exception });
            }
        }
        Ok(())
    }

    #[inline]
    pub fn push(&mut self, insn: Insn) {
        self.reaches_handlers |= !self.catches.is_empty() && insn.can_throw();
        self.body.insns.push(insn);
        self.body.pcs.push(self.frame.pc);
    }

    /// Emits a step, and gives the value that it writes if that is known. Inference has checked that the register
    /// it writes is in range.
    fn step(&mut self, step: &Step) -> Result<Option<i32>> {
        let insn = &step.insn;
        let &Instruction { a, b, c, index, .. } = insn;
        let frame = &mut self.frame;
        let lowered = match step.shape {
            Shape::Nop | Shape::MoveException => return Ok(None),
            Shape::MoveResult(_) => return Err(refuse(insn.pc, "move-result does not follow a call")),
            Shape::Const(category) => return Ok(self.constant(a, insn.literal, category)),
            Shape::Move(category) => return self.copy(a, b, category),
            Shape::Return(category) if category != self.result => {
                return Err(refuse(insn.pc, format_args!("{} does not fit the return type", insn.opcode.mnemonic())));
            }
            Shape::Return(category) => {
                Insn::Return { value: category.map(|category| frame.read(a.into(), category)).transpose()? }
            }
            Shape::Throw => Insn::Throw { exception: frame.read_reference(a)? },
            Shape::Goto => Insn::Goto { target: self.graph.successor(insn.pc, insn.target())? },
            Shape::If(condition) => self.branch(insn, condition, Some(b))?,
            Shape::IfZero(condition) => self.branch(insn, condition, None)?,
            Shape::Switch => self.switch(step)?,

            Shape::Compare(op, category) => {
                let (left, right) = (frame.read_prim(b, category)?, frame.read_prim(c, category)?);
                Insn::Compare { op, dst: frame.prim(a), a: left, b: right }
            }
            Shape::Unary(op, from, _) => Insn::Unary { op, src: frame.read_prim(b, from)?, dst: frame.prim(a) },
            Shape::Not(category) => self.immediate(IntOp::Xor, category, a, b, -1)?,
            Shape::IntegerLiteral(op) => self.immediate(op, Narrow, a, b, insn.literal as i32)?,
            Shape::Integer(op, category) => self.integer(op, category, insn)?,
            Shape::Floating(op, category) => {
                let (left, right) = binary_operands(insn);
                let (dst, a, b) = (frame.prim(a), frame.read_prim(left, category)?, frame.read_prim(right, category)?);
                if category == Wide { Insn::Double { op, dst, a, b } } else { Insn::Float { op, dst, a, b } }
            }

            Shape::MonitorEnter => Insn::MonitorEnter { object: frame.read_reference(a)? },
            Shape::MonitorExit => Insn::MonitorExit { object: frame.read_reference(a)? },
            Shape::CheckCast => Insn::CheckCast { object: frame.read_reference(a)?, class: self.class(index)? },
            Shape::InstanceOf => {
                Insn::InstanceOf { object: frame.read_reference(b)?, dst: frame.prim(a), class: self.class(index)? }
            }
            Shape::NewInstance => Insn::New { dst: frame.reference(a), class: self.instantiated(index)? },
            Shape::NewArray => {
                let (length, dst) = (frame.read_prim(b, Narrow)?, frame.reference(a));
                Insn::NewArray { dst, length, class: self.array_class(index)?.0 }
            }
            Shape::ArrayLength => Insn::ArrayLength { array: frame.read_reference(b)?, dst: frame.prim(a) },
            Shape::Array(access, kind) => {
                let (array, index) = (frame.read_reference(b)?, frame.read_prim(c, Narrow)?);
                match access {
                    Access::Get => Insn::ArrayGet { kind, dst: frame.place(a, Category::of(kind)), array, index },
                    Access::Put => {
                        Insn::ArrayPut { kind, src: frame.read(a.into(), Category::of(kind))?, array, index }
                    }
                }
            }
            Shape::FillArrayData => {
                let data = self.graph.code.array_data(insn.target()).map_err(|error| refuse(insn.pc, error))?;
                self.body.array_data.push(ArrayData { element_size: data.element_size, bytes: data.bytes });
                Insn::FillArray { array: frame.read_reference(a)?, data: self.body.array_data.len() as u32 - 1 }
            }
            Shape::FilledNewArray => {
                self.filled_array(step)?;
                return Ok(None);
            }
            Shape::ConstObject => Insn::LoadConstant { dst: frame.place(a, Reference), constant: self.object(insn)? },
            Shape::Field(access, kind) => self.field(insn, false, access, kind)?,
            Shape::Static(access, kind) => self.field(insn, true, access, kind)?,
            Shape::Invoke(kind) => self.invoke(step, kind)?,
            Shape::InvokePolymorphic => self.invoke_polymorphic(step)?,
            Shape::InvokeCustom => self.invoke_custom(step)?,
        };
        self.push(lowered);
        Ok(None)
    }

    pub fn number(&mut self, register: u16, bits: i64) {
        self.push(Insn::Const { dst: PrimReg(register), bits });
    }

    fn constant(&mut self, register: u16, bits: i64, category: Category) -> Option<i32> {
        self.number(register, bits);
        if bits == 0 && category != Wide {
            self.push(Insn::Null { dst: RefReg(register) });
        }
        bits.try_into().ok()
    }

    fn copy(&mut self, to: u16, from: u16, category: Category) -> Result<Option<i32>> {
        let frame = &mut self.frame;
        let insn = match (category, frame.type_of(from)) {
            // ART lets a conflict be copied, as long as nothing else reads it.
            (Narrow | Reference, Some(types::CONFLICT)) => return Ok(None),
            (Narrow | Reference, Some(types::ZERO)) => return Ok(self.constant(to, 0, category)),
            (Reference, _) => Insn::MoveRef { src: frame.read_reference(from)?, dst: frame.reference(to) },
            _ => match frame.known(from, category)? {
                Some(value) => return Ok(self.constant(to, value.into(), category)),
                None => Insn::Move { src: frame.prim(from), dst: frame.prim(to) },
            },
        };
        self.push(insn);
        Ok(None)
    }

    fn integer(&mut self, op: IntOp, category: Category, insn: &Instruction) -> Result<Insn> {
        use IntOp::*;
        let (left, right) = binary_operands(insn);
        let right_category = if matches!(op, Shl | Shr | Ushr) { Narrow } else { category };
        // A division by a constant cannot throw, which must not leave a handler with no way in.
        let is_way_in = matches!(op, Div | Rem) && !self.catches.is_empty() && !self.reaches_handlers;
        match (self.frame.known(left, category)?, self.frame.known(right, right_category)?, op) {
            (_, Some(value), _) if !is_way_in => self.immediate(op, category, insn.a, left, value),
            (Some(value), _, Add | Mul | And | Or | Xor) => self.immediate(op, category, insn.a, right, value),
            (Some(value), _, Sub) => self.immediate(ReverseSub, category, insn.a, right, value),
            _ => {
                let (a, b, dst) = (self.frame.prim(left), self.frame.prim(right), self.frame.prim(insn.a));
                Ok(if category == Wide { Insn::Long { op, dst, a, b } } else { Insn::Int { op, dst, a, b } })
            }
        }
    }

    fn immediate(&mut self, op: IntOp, category: Category, to: u16, from: u16, value: i32) -> Result<Insn> {
        let is_shift = matches!(op, IntOp::Shl | IntOp::Shr | IntOp::Ushr);
        let b = if is_shift { value & (32 * category.width() as i32 - 1) } else { value };
        let (a, dst) = (self.frame.read_prim(from, category)?, self.frame.prim(to));
        Ok(if category == Wide { Insn::LongImm { op, dst, a, b } } else { Insn::IntImm { op, dst, a, b } })
    }

    /// Compares register `a` with `right`, or with zero.
    fn branch(&mut self, insn: &Instruction, condition: Condition, right: Option<u16>) -> Result<Insn> {
        let target = self.graph.successor(insn.pc, insn.target())?;
        let (frame, left) = (&mut self.frame, insn.a);
        let (left_type, right_type) = (frame.type_of(left), right.map_or(Some(types::ZERO), |at| frame.type_of(at)));
        if matches!(condition, Condition::Eq | Condition::Ne)
            && [left_type, right_type].contains(&Some(types::REFERENCE))
        {
            let equal = condition == Condition::Eq;
            let right = if right_type == Some(types::ZERO) { None } else { right };
            return Ok(match right {
                None => Insn::IfNull { null: equal, a: frame.read_reference(left)?, target },
                Some(right) if left_type == Some(types::ZERO) => {
                    Insn::IfNull { null: equal, a: frame.read_reference(right)?, target }
                }
                Some(right) => Insn::IfSame {
                    same: equal,
                    a: frame.read_reference(left)?,
                    b: frame.read_reference(right)?,
                    target,
                },
            });
        }
        let Some(right) = right else {
            return Ok(Insn::IfImm { condition, a: frame.read_prim(left, Narrow)?, b: 0, target });
        };
        Ok(match (frame.known(left, Narrow)?, frame.known(right, Narrow)?) {
            (_, Some(b)) => Insn::IfImm { condition, a: frame.prim(left), b, target },
            (Some(b), None) => Insn::IfImm { condition: mirrored(condition), a: frame.prim(right), b, target },
            (None, None) => Insn::If { condition, a: frame.prim(left), b: frame.prim(right), target },
        })
    }

    fn switch(&mut self, step: &Step) -> Result<Insn> {
        let pc = step.insn.pc;
        let case = |(key, offset)| Ok((key, self.graph.successor(pc, pc.wrapping_add_signed(offset))?));
        let cases = self.graph.switch(&step.insn)?.cases().map(case).collect::<Result<Vec<_>>>()?;
        if !cases.is_sorted_by(|a, b| a.0 < b.0) {
            return Err(refuse(pc, "the keys of a switch do not ascend"));
        }
        self.body.switches.push(SwitchTable { cases, default: self.graph.successor(pc, step.next_pc)? });
        Ok(Insn::Switch {
            value: self.frame.read_prim(step.insn.a, Narrow)?,
            table: self.body.switches.len() as u32 - 1,
        })
    }
}

fn binary_operands(insn: &Instruction) -> (u16, u16) {
    if insn.opcode.format() == Format::F12x { (insn.a, insn.b) } else { (insn.b, insn.c) }
}

/// The condition that holds with the operands swapped.
fn mirrored(condition: Condition) -> Condition {
    match condition {
        Condition::Lt => Condition::Gt,
        Condition::Gt => Condition::Lt,
        Condition::Le => Condition::Ge,
        Condition::Ge => Condition::Le,
        Condition::Eq | Condition::Ne => condition,
    }
}
