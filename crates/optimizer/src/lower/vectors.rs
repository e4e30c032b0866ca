//! Operations on vectors. Between them each is typed as bytes. None is live at a safepoint, which keeps only scalars.

use cranelift_codegen::ir::types::{F32X4, F64X2, I8X16, I16X8, I32X4, I64X2};
use cranelift_codegen::ir::{self as clif, Endianness, InstBuilder, MemFlagsData};
use grimsey_bytecode::descriptor::Kind;

use super::{Lowerer, MEMORY};
use crate::ir::*;

impl Lowerer<'_> {
    pub fn vector(&mut self, op: InLanes, lane: Kind, args: &[Value]) -> Option<clif::Value> {
        let ty = match lane {
            Kind::Byte => I8X16,
            Kind::Short => I16X8,
            Kind::Int => I32X4,
            Kind::Long => I64X2,
            Kind::Float => F32X4,
            _ => F64X2,
        };
        let operand = |this: &mut Self, at: usize| {
            let value = this.primitive(args[at]);
            if this.graph[args[at]].ty == Ty::Vector { this.relane(value, ty) } else { value }
        };
        let result = match op {
            InLanes::Load(_) | InLanes::RawLoad => {
                let (pointer, offset) = self.locate_lanes(op, args);
                self.ins().load(ty, MEMORY, pointer, offset)
            }
            InLanes::Store(_) | InLanes::RawStore(_) => {
                let ((pointer, offset), value) = (self.locate_lanes(op, args), self.primitive(args[2]));
                self.ins().store(MEMORY, value, pointer, offset);
                return None;
            }
            InLanes::Splat => {
                let scalar = operand(self, 0);
                let scalar = if lane.size() < 4 { self.ins().ireduce(ty.lane_type(), scalar) } else { scalar };
                self.ins().splat(ty, scalar)
            }
            InLanes::Unary(op) => {
                let x = operand(self, 0);
                match op {
                    Unary::Neg if ty.lane_type().is_int() => self.ins().ineg(x),
                    Unary::Neg => self.ins().fneg(x),
                    Unary::Abs => self.ins().fabs(x),
                    Unary::Sqrt => self.ins().sqrt(x),
                    // The bits stay as they are: a lane has no more than the narrower type.
                    _ => x,
                }
            }
            InLanes::Binary(op) => {
                let (x, y) = (operand(self, 0), operand(self, 1));
                self.plain_binary(op, x, y)
            }
            InLanes::Reduce(op) => {
                let x = operand(self, 0);
                let lanes: Vec<_> = (0..ty.lane_count() as u8).map(|at| self.ins().extractlane(x, at)).collect();
                return lanes.into_iter().reduce(|x, y| self.plain_binary(op, x, y));
            }
        };
        Some(self.relane(result, I8X16))
    }

    fn locate_lanes(&mut self, op: InLanes, args: &[Value]) -> (clif::Value, i32) {
        match op {
            InLanes::Load(location) | InLanes::Store(location) => self.locate(location, args),
            _ => self.locate_raw(args),
        }
    }

    fn relane(&mut self, vector: clif::Value, to: clif::Type) -> clif::Value {
        if self.function.dfg.value_type(vector) == to {
            return vector;
        }
        self.ins().bitcast(to, MemFlagsData::new().with_endianness(Endianness::Little), vector)
    }
}
