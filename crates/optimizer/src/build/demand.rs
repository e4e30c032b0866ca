//! Which registers a method still needs at each instruction, and as what type.

use grimsey_bytecode::descriptor::{self, Kind};
use grimsey_bytecode::{Body, HeldLocals, Insn, IntOp, Reg, Symbol, Target, UnaryOp};
use grimsey_compiler::ShownVariable;
use grimsey_compiler::abi::register_position;

use crate::ir::Ty;

/// A set of types, one bit for each. An array store takes either type of its width.
#[derive(Clone, Copy, PartialEq)]
pub struct Need(u8);

const EITHER_NARROW: u8 = 1 << 6;
const EITHER_WIDE: u8 = 1 << 7;

const fn bit(ty: Ty) -> u8 {
    1 << ty as u8
}

impl Need {
    pub fn is_live(self) -> bool {
        self.0 != 0
    }

    /// The type to keep the register in. `natural` is that of its value.
    pub fn ty(self, natural: Ty) -> Ty {
        let is_wide = self.0 & (bit(Ty::Long) | bit(Ty::Double) | EITHER_WIDE) != 0;
        let (integer, floating) = if is_wide { (Ty::Long, Ty::Double) } else { (Ty::Int, Ty::Float) };
        match [Ty::Ref, integer, floating].into_iter().find(|&ty| self.0 & bit(ty) != 0) {
            Some(ty) => ty,
            None if natural == floating || !self.is_live() => natural,
            None => integer,
        }
    }
}

pub struct Demand {
    /// The number of registers.
    pub width: usize,
    before: Vec<u8>,
}

impl Demand {
    pub fn of(body: &Body, result: Ty, held: Option<&HeldLocals>, shown: &[ShownVariable]) -> Demand {
        let width = usize::from(body.ref_count) + usize::from(body.prim_count);
        let mut demand = Demand { width, before: vec![0; width * body.insns.len()] };
        let (mut row, mut is_changing) = (vec![0; width], true);
        while std::mem::take(&mut is_changing) {
            let mut has_loop = false;
            for (index, insn) in body.insns.iter().enumerate().rev() {
                has_loop |= demand.fill_after(body, index as Target, &mut row);
                match *insn {
                    Insn::Move { dst, src } if index + 1 < body.insns.len() => {
                        let position = |reg| register_position(body, Reg::Prim(reg));
                        row[position(src)] |= demand.row(index as Target + 1)[position(dst)];
                    }
                    // A class file's handler stores its exception, whether or not it has a use for it.
                    Insn::MoveRef { dst, src } if index + 1 < body.insns.len() => {
                        let position = |reg| register_position(body, Reg::Ref(reg));
                        row[position(src)] |= demand.row(index as Target + 1)[position(dst)];
                    }
                    _ => {
                        let mut count = 0..;
                        body.for_each_use(insn, |reg| {
                            let operand = count.next().unwrap_or(0);
                            let need = if let Reg::Prim(_) = reg {
                                need_of(body, insn, operand, result)
                            } else {
                                bit(Ty::Ref)
                            };
                            row[register_position(body, reg)] |= need;
                        });
                    }
                }
                for reg in held.iter().flat_map(|held| held.before(index as Target).iter()) {
                    row[register_position(body, Reg::Ref(reg))] |= bit(Ty::Ref);
                }
                for variable in shown.iter().filter(|variable| variable.pcs.contains(&body.pcs[index])) {
                    row[register_position(body, Reg::Prim(variable.reg))] |= bit(Ty::of(variable.kind));
                }
                let old = &mut demand.before[index * width..][..width];
                is_changing |= *old != row[..];
                old.copy_from_slice(&row);
            }
            is_changing &= has_loop;
        }
        demand
    }

    fn row(&self, index: Target) -> &[u8] {
        &self.before[index as usize * self.width..][..self.width]
    }

    /// What is needed of the registers that the instruction leaves alone. Returns whether it can go backwards.
    fn fill_after(&self, body: &Body, index: Target, row: &mut [u8]) -> bool {
        let mut goes_back = false;
        row.fill(0);
        let mut join = |target: Target, written: Option<Reg>| {
            goes_back |= target <= index;
            let kept = written.map(|reg| register_position(body, reg)).map(|position| (position, row[position]));
            for (need, more) in row.iter_mut().zip(self.row(target)) {
                *need |= more;
            }
            if let Some((position, need)) = kept {
                row[position] = need;
            }
        };
        body.for_each_successor(index, |target| join(target, body.insns[index as usize].dst()));
        for handler in body.handlers_at(index) {
            join(handler.target, handler.exception.map(Reg::Ref));
        }
        goes_back
    }

    pub fn before(&self, index: Target) -> impl Iterator<Item = Need> {
        self.row(index).iter().map(|&need| Need(need))
    }

    pub fn of_register(&self, index: Target, position: usize) -> Need {
        Need(self.row(index)[position])
    }

    /// While the instruction's callee runs.
    pub fn during(&self, body: &Body, index: Target) -> impl Iterator<Item = Need> + use<> {
        let mut row = vec![0; self.width];
        self.fill_after(body, index, &mut row);
        row.into_iter().map(Need)
    }
}

/// Of a primitive operand, by its place among all that the instruction reads.
fn need_of(body: &Body, insn: &Insn, operand: usize, result: Ty) -> u8 {
    bit(match *insn {
        Insn::Long { op: IntOp::Shl | IntOp::Shr | IntOp::Ushr, .. } if operand == 1 => Ty::Int,
        Insn::Long { .. } | Insn::LongImm { .. } => Ty::Long,
        Insn::Float { .. } => Ty::Float,
        Insn::Double { .. } => Ty::Double,
        Insn::Unary { op, .. } => unary_types(op).0,
        Insn::Compare { op, .. } => Ty::compared_by(op),
        Insn::Return { .. } => result,
        Insn::PutField { kind, .. } | Insn::PutStatic { kind, .. } => Ty::of(kind),
        Insn::ArrayPut { kind: Kind::Int | Kind::Float, .. } if operand == 2 => return EITHER_NARROW,
        Insn::ArrayPut { kind: Kind::Long | Kind::Double, .. } if operand == 2 => return EITHER_WIDE,
        Insn::Invoke { callee, arguments, .. } => {
            let signature = match &body.symbols[usize::from(callee.0)] {
                Symbol::Method { member, .. } => member.descriptor,
                Symbol::CallSite(site) => site.descriptor,
                _ => unreachable!("lowering gives a call a method or a call site"),
            };
            let receivers = usize::from(arguments.len) - descriptor::parameters(signature).count();
            descriptor::parameters(signature).nth(operand - receivers).and_then(Kind::of).map_or(Ty::Int, Ty::of)
        }
        _ => Ty::Int,
    })
}

/// Of the operand and of the result.
pub fn unary_types(op: UnaryOp) -> (Ty, Ty) {
    use UnaryOp::*;
    let from = match op {
        NegInt | IntToLong | IntToFloat | IntToDouble | IntToByte | IntToChar | IntToShort => Ty::Int,
        NegLong | LongToInt | LongToFloat | LongToDouble => Ty::Long,
        NegFloat | FloatToInt | FloatToLong | FloatToDouble => Ty::Float,
        NegDouble | DoubleToInt | DoubleToLong | DoubleToFloat => Ty::Double,
    };
    let to = match op {
        NegInt | IntToByte | IntToChar | IntToShort | LongToInt | FloatToInt | DoubleToInt => Ty::Int,
        NegLong | IntToLong | FloatToLong | DoubleToLong => Ty::Long,
        NegFloat | IntToFloat | LongToFloat | DoubleToFloat => Ty::Float,
        NegDouble | IntToDouble | LongToDouble | FloatToDouble => Ty::Double,
    };
    (from, to)
}
