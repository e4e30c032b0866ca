//! The methods that the Vector API is built on. Where their operation and classes are constants, they become operations on vectors.
//! Anything else runs as the Java that comes with them.

use grimsey_bytecode::descriptor::{self, Kind};
use grimsey_compiler::{Mark, MethodRef, VectorMethod, VectorSort};

use super::Builder;
use crate::edit::{Condition, Editor, Step, Stop, Wrapper};
use crate::ir::*;

/// The numbers that `VectorSupport` gives its operations.
mod number {
    pub const ABS: i64 = 0;
    pub const NEG: i64 = 1;
    pub const SQRT: i64 = 2;
    pub const BIT_COUNT: i64 = 3;
    /// It and the next eight are in [`ARITHMETIC`](super::ARITHMETIC), and the first shift and the next two in [`SHIFTS`](super::SHIFTS).
    pub const ADD: i64 = 4;
    pub const FMA: i64 = 13;
    pub const LEFT_SHIFT: i64 = 14;
    pub const CAST: i64 = 17;
    pub const UNSIGNED_CAST: i64 = 18;
    pub const ROTATE_LEFT: i64 = 24;
    pub const ROTATE_RIGHT: i64 = 25;
    pub const TRAILING_ZEROS: i64 = 29;
    pub const LEADING_ZEROS: i64 = 30;
    pub const REVERSE_BITS: i64 = 31;
    pub const REVERSE_BYTES: i64 = 32;

    /// Of comparisons. The last two are flags.
    pub const EQUAL: i64 = 0;
    pub const GREATER: i64 = 1;
    pub const ALL_TRUE: i64 = 2;
    pub const LESS: i64 = 3;
    pub const NOT: i64 = 4;
    pub const UNSIGNED: i64 = 16;
}

const ARITHMETIC: [Binary; 9] = {
    use Binary::*;
    [Add, Sub, Mul, Div, Min, Max, And, Or, Xor]
};
const SHIFTS: [Binary; 3] = [Binary::Shl, Binary::Shr, Binary::Ushr];

/// Why a call does not become nodes.
enum Refusal {
    Unknown,
    Stopped(Stop),
}

type Attempt<T = Value> = Result<T, Refusal>;

fn known<T>(option: Option<T>) -> Attempt<T> {
    option.ok_or(Refusal::Unknown)
}

fn require(holds: bool) -> Attempt<()> {
    if holds { Ok(()) } else { Err(Refusal::Unknown) }
}

fn numbered(list: &[Binary], first: i64, number: i64) -> Attempt<Binary> {
    known(usize::try_from(number - first).ok().and_then(|at| list.get(at).copied()))
}

/// The arguments, without the function at their end.
struct Call {
    /// Zero if the method has only one operation.
    number: i64,
    /// The Vector API's own among its classes.
    wrappers: Vec<Wrapper>,
    /// What comes before the count of lanes, and after it.
    leading: Values,
    operands: Values,
}

impl Call {
    /// `None` unless its operation and its classes are constants.
    fn of(e: &Editor, method: MethodRef, args: &[Value]) -> Option<Call> {
        // A flag for memory segments is of no concern.
        let kinds = descriptor::parameters(method.descriptor()).map(Kind::of);
        let args: Values = args.iter().zip(kinds).filter(|it| it.1 != Some(Kind::Boolean)).map(|it| *it.0).collect();
        let has_number = e.ty(args[0]) == Ty::Int;
        let number = if has_number { e.graph.constant(args[0])? } else { 0 };
        let rest = &args[usize::from(has_number)..args.len() - 1];
        let count = rest.iter().position(|&argument| e.ty(argument) == Ty::Int)?;
        let wrappers = rest.iter().filter_map(|&argument| Wrapper::of(e.context, e.as_class(argument)?)).collect();
        Some(Call { number, wrappers, leading: rest[..count].into(), operands: rest[count + 1..].into() })
    }

    fn wrapper(&self, sort: VectorSort) -> Attempt<Wrapper> {
        known(self.wrappers.iter().copied().find(|wrapper| wrapper.shape.sort == sort))
    }
}

impl Builder<'_> {
    /// `None` means that the call is still to be made.
    pub fn vector_method(&mut self, which: VectorMethod, method: MethodRef, args: &[Value]) -> Step<Option<Value>> {
        let Some(call) = Call::of(&self.e, method, args).filter(|_| !self.is_marked(Mark::Declined)) else {
            return Ok(None);
        };
        // The first class is the one that it works on.
        let first = self.e.as_class(call.leading[0]);
        let own = call.wrappers.first().filter(|own| Some(own.class) == first || which == VectorMethod::ShuffleIota);
        match known(own).and_then(|&own| self.vector_operation(which, own, &call)) {
            Ok(result) if self.e.ty(result).is_integer() => Ok(Some(self.e.coerce(result, Ty::of_result(method)))),
            Ok(result) => Ok(Some(result)),
            Err(Refusal::Unknown) => Ok(None),
            Err(Refusal::Stopped(stop)) => Err(stop),
        }
    }

    fn lanes_of(&mut self, wrapper: Wrapper, object: Value) -> Attempt {
        self.unwrap(wrapper, object).map_err(Refusal::Stopped)
    }

    /// The operand at that position, if the method takes a mask there and has been given one.
    fn mask(&mut self, call: &Call, position: usize) -> Attempt<Option<Value>> {
        let mask = call.operands.get(position).filter(|&&mask| self.e.graph.constant(mask).is_none());
        mask.map(|&mask| self.lanes_of(call.wrapper(VectorSort::Mask)?, mask)).transpose()
    }

    fn vector_operation(&mut self, which: VectorMethod, own: Wrapper, call: &Call) -> Attempt {
        use VectorMethod::*;
        let (lane, operands) = (own.shape.lane, &call.operands[..]);
        let lanes = match which {
            Broadcast => self.e.splat(lane, operands[0]),
            FromBits if self.e.graph.constant(operands[1]) == Some(0) => self.e.splat(lane, operands[0]),
            FromBits if self.e.graph.constant(operands[1]) == Some(1) => self.e.mask_of_bits(lane, operands[0]),
            Load | LoadMasked => self.load_vector(own, call, which == LoadMasked)?,
            Store | StoreMasked => return self.store_vector(own, call, which == StoreMasked),
            Unary | Binary | Ternary | Shift => {
                let count = [Unary, Binary, Ternary].iter().position(|&known| known == which).map_or(2, |at| at + 1);
                let (x, mask) = (self.lanes_of(own, operands[0])?, self.mask(call, count)?);
                let result = self.lanewise(which, own, call.number, x, &operands[1..])?;
                mask.map_or(result, |mask| self.e.blend(mask, result, x))
            }
            Compare => return self.compare_vectors(own, call),
            Blend => {
                let [no, yes] = [self.lanes_of(own, operands[0])?, self.lanes_of(own, operands[1])?];
                let mask = known(self.mask(call, 2)?)?;
                self.e.blend(mask, yes, no)
            }
            Reduce => {
                let op = numbered(&ARITHMETIC, number::ADD, call.number)?;
                let (x, mask) = (self.lanes_of(own, operands[0])?, self.mask(call, 1)?);
                return Ok(self.e.reduce(op, lane, own.shape.lanes, x, mask));
            }
            Convert { reinterpret } => return self.convert_vector(own, call, call.number == reinterpret.into()),
            ReduceMask { true_count } => {
                return self.reduce_mask(own, operands[0], call.number - i64::from(true_count));
            }
            // Its second operand is all true.
            Test => {
                let (bits, is_all) = (self.mask_bits(own, operands[0])?, call.number == number::ALL_TRUE);
                let other = self.e.int(if is_all { (1 << own.shape.lanes) - 1 } else { 0 });
                return Ok(self.e.flag(Condition::new(crate::ir::Test::Equal, bits, other).is(is_all)));
            }
            Extract => return self.extract_lane(own, operands[0], operands[1]),
            Insert => {
                let (x, indices, index) =
                    (self.lanes_of(own, operands[0])?, self.e.iota(lane), self.e.splat(lane, operands[1]));
                let mask = self.e.packed(Packed::Compare(crate::ir::Test::Equal), lane.integral(), &[indices, index]);
                let inserted = self.e.splat(lane, operands[2]);
                self.e.blend(mask, inserted, x)
            }
            AddIndex if lane == lane.integral() => {
                let x = self.lanes_of(own, operands[0])?;
                self.ramp(lane, x, operands[1])
            }
            UpperRange => {
                let count = self.e.binary(crate::ir::Binary::Sub, operands[1], operands[0]);
                self.e.first_lanes(lane, count)
            }
            Rearrange => {
                let shuffle = call.wrapper(VectorSort::Shuffle)?;
                let (x, indices) = (self.lanes_of(own, operands[0])?, self.lanes_of(shuffle, operands[1])?);
                let indices = self.e.resize(shuffle.shape.lane, lane.integral(), indices);
                self.rearrange(own, call, x, indices)?
            }
            SelectFrom if lane == lane.integral() => {
                let (indices, x) = (self.lanes_of(own, operands[0])?, self.lanes_of(own, operands[1])?);
                self.rearrange(own, call, x, indices)?
            }
            // Of a start, a step, and whether to wrap round.
            ShuffleIota if self.e.graph.constant(operands[2]) == Some(1) => {
                let start = self.e.splat(lane, operands[0]);
                let indices = self.ramp(lane, start, operands[1]);
                self.wrap_round(own, indices)
            }
            ShuffleToVector => {
                let shuffle = call.wrapper(VectorSort::Shuffle)?;
                let indices = self.lanes_of(shuffle, known(call.leading.last().copied())?)?;
                known(self.e.cast(shuffle.shape.lane, lane, indices))?
            }
            FromBits | AddIndex | SelectFrom | ShuffleIota => return Err(Refusal::Unknown),
        };
        Ok(self.wrap(own, lanes))
    }

    fn load_vector(&mut self, own: Wrapper, call: &Call, is_masked: bool) -> Attempt {
        let (lane, size, place) = (own.shape.lane, own.shape.stored_size(), &call.operands[..2]);
        require(size >= 4)?;
        let mask = if is_masked { self.mask(call, 2)? } else { None };
        Ok(match mask {
            Some(mask) if lane.size() >= 4 => {
                let mask = self.e.keep_bytes(mask, size.into());
                self.e.packed(Packed::LoadMasked, lane, &[place[0], place[1], mask])
            }
            // The next operand says that all its lanes are in range.
            Some(_) if self.e.graph.constant(call.operands[3]) != Some(1) => return Err(Refusal::Unknown),
            _ => {
                let elements = self.e.packed(Packed::Load(size), lane, place);
                let lanes = self.e.elements_to_lanes(own.shape, elements);
                mask.map_or(lanes, |mask| self.e.bitwise(Binary::And, lanes, mask))
            }
        })
    }

    fn store_vector(&mut self, own: Wrapper, call: &Call, is_masked: bool) -> Attempt {
        let (lane, size, place) = (own.shape.lane, own.shape.stored_size(), &call.operands[..2]);
        require(size >= 4 && (!is_masked || lane.size() >= 4))?;
        let (lanes, mask) = (self.lanes_of(own, call.operands[2])?, if is_masked { self.mask(call, 3)? } else { None });
        let elements = self.e.lanes_to_elements(own.shape, lanes);
        self.frame.shared = None;
        Ok(match mask.map(|mask| self.e.keep_bytes(mask, size.into())) {
            Some(mask) => self.e.packed(Packed::StoreMasked, lane, &[place[0], place[1], elements, mask]),
            None => self.e.packed(Packed::Store(size), lane, &[place[0], place[1], elements]),
        })
    }

    fn lanewise(&mut self, which: VectorMethod, own: Wrapper, number: i64, x: Value, others: &[Value]) -> Attempt {
        let (lane, is_rotation) = (own.shape.lane, matches!(number, number::ROTATE_LEFT | number::ROTATE_RIGHT));
        let shift = if is_rotation { Ok(Binary::RotateLeft) } else { numbered(&SHIFTS, number::LEFT_SHIFT, number) };
        Ok(match (which, number) {
            (VectorMethod::Unary, number::ABS) => self.e.absolute(lane, x),
            (VectorMethod::Unary, number::NEG) => self.e.negate(lane, x),
            (VectorMethod::Unary, number::SQRT) => self.e.packed(Packed::Sqrt, lane, &[x]),
            (VectorMethod::Unary, number::BIT_COUNT) => self.e.count_bits(lane, x),
            (VectorMethod::Unary, number::TRAILING_ZEROS) => self.e.count_trailing_zeros(lane, x),
            (VectorMethod::Unary, number::LEADING_ZEROS) => self.e.count_leading_zeros(lane, x),
            (VectorMethod::Unary, number::REVERSE_BITS) => self.e.reverse_bits(lane, x),
            (VectorMethod::Unary, number::REVERSE_BYTES) => self.e.reverse_bytes(lane, x),
            (VectorMethod::Ternary, number::FMA) => {
                let [y, z] = [self.lanes_of(own, others[0])?, self.lanes_of(own, others[1])?];
                self.e.packed(Packed::MultiplyAdd, lane, &[x, y, z])
            }
            (VectorMethod::Shift, number::ROTATE_RIGHT) => {
                let count = self.e.unary(Unary::Neg, Ty::Int, others[0]);
                self.e.shift(shift?, lane, x, count)
            }
            (VectorMethod::Shift, _) => self.e.shift(shift?, lane, x, others[0]),
            (VectorMethod::Binary, _) => {
                let op = numbered(&ARITHMETIC, number::ADD, number).or(shift)?;
                require(op != Binary::Div || lane != lane.integral())?;
                let y = self.lanes_of(own, others[0])?;
                let y = if number == number::ROTATE_RIGHT { self.e.negate(lane, y) } else { y };
                self.e.lanewise(op, lane, x, y)
            }
            _ => return Err(Refusal::Unknown),
        })
    }

    fn compare_vectors(&mut self, own: Wrapper, call: &Call) -> Attempt {
        let (lane, result, mask) = (own.shape.lane, call.wrapper(VectorSort::Mask)?, self.mask(call, 2)?);
        let mut operands = [self.lanes_of(own, call.operands[0])?, self.lanes_of(own, call.operands[1])?];
        if call.number & number::UNSIGNED != 0 {
            operands = operands.map(|x| self.e.flip_signs(lane, x));
        }
        let ([x, y], is_negated) = (operands, call.number & number::NOT != 0);
        // A NaN is neither greater nor at most as great.
        let is_ordered = is_negated && lane != lane.integral();
        let (test, operands) = match call.number & !(number::NOT | number::UNSIGNED) {
            number::EQUAL => (Test::Equal, [x, y]),
            number::GREATER if is_ordered => (Test::AtMost, [x, y]),
            number::LESS if is_ordered => (Test::AtMost, [y, x]),
            number::GREATER => (Test::Less, [y, x]),
            number::LESS => (Test::Less, [x, y]),
            _ => return Err(Refusal::Unknown),
        };
        let passes = self.e.packed(Packed::Compare(test), lane, &operands);
        let passes = if is_negated && test != Test::AtMost { self.e.not_lanes(passes) } else { passes };
        let passes = mask.map_or(passes, |mask| self.e.bitwise(Binary::And, passes, mask));
        Ok(self.wrap(result, passes))
    }

    /// Lanes for which it has nothing are zero.
    fn convert_vector(&mut self, own: Wrapper, call: &Call, reinterprets: bool) -> Attempt {
        let other = known(call.wrappers.get(1).copied())?;
        let (from, to) = (own.shape, other.shape);
        // The second class and its lanes come first.
        let x = self.lanes_of(own, call.operands[3])?;
        let (converted, size) = match call.number {
            _ if to.sort == VectorSort::Shuffle => (known(self.e.shuffle_indices(from.lane, to, x))?, to.lane.size()),
            _ if reinterprets && from.sort != VectorSort::Mask => (x, from.lane.size()),
            number::UNSIGNED_CAST if !reinterprets && from.lane.size() < to.lane.size() => {
                (self.e.packed(Packed::Unsigned(from.lane), to.lane, &[x]), to.lane.size())
            }
            number::CAST | number::UNSIGNED_CAST => (known(self.e.cast(from.lane, to.lane, x))?, to.lane.size()),
            _ => return Err(Refusal::Unknown),
        };
        let (filled, wanted) = (usize::from(from.lanes) * size, usize::from(to.lanes) * to.lane.size());
        let lanes = if filled < wanted { self.e.keep_bytes(converted, filled) } else { converted };
        Ok(self.wrap(other, lanes))
    }

    /// An `int` with a bit for each lane.
    fn mask_bits(&mut self, own: Wrapper, mask: Value) -> Attempt {
        let mask = self.lanes_of(own, mask)?;
        let bits = self.e.packed(Packed::SignBits, own.shape.lane, &[mask]);
        let is_full = usize::from(own.shape.lanes) * own.shape.lane.size() == VECTOR_SIZE;
        Ok(if is_full { bits } else { self.e.binary_with(Binary::And, bits, (1 << own.shape.lanes) - 1) })
    }

    /// The operations are the count of true lanes, the first, the last, and all as a `long`.
    fn reduce_mask(&mut self, own: Wrapper, mask: Value, operation: i64) -> Attempt {
        let (bits, e) = (self.mask_bits(own, mask)?, &mut self.e);
        Ok(match operation {
            0 => e.unary(Unary::BitCount, Ty::Int, bits),
            1 => {
                let bits =
                    if own.shape.lanes < 32 { e.binary_with(Binary::Or, bits, 1 << own.shape.lanes) } else { bits };
                e.unary(Unary::TrailingZeros, Ty::Int, bits)
            }
            2 => {
                let (top, above) = (e.int(31), e.unary(Unary::LeadingZeros, Ty::Int, bits));
                e.binary(Binary::Sub, top, above)
            }
            3 => e.unary(Unary::Unsigned, Ty::Long, bits),
            _ => return Err(Refusal::Unknown),
        })
    }

    fn extract_lane(&mut self, own: Wrapper, object: Value, index: Value) -> Attempt {
        let (lane, x, e) = (own.shape.lane.integral(), self.lanes_of(own, object)?, &mut self.e);
        let moved = match e.graph.constant(index) {
            Some(0) => x,
            Some(index) => e.packed(Packed::Down((index as u8).wrapping_mul(lane.size() as u8)), lane, &[x]),
            None => {
                let indices = e.splat(lane, index);
                e.permute(lane, x, indices)
            }
        };
        let bits = e.packed(Packed::First, lane, &[moved]);
        Ok(if own.shape.sort == VectorSort::Mask { e.binary_with(Binary::And, bits, 1) } else { bits })
    }

    /// Adds to each lane its index times the step.
    fn ramp(&mut self, lane: Kind, start: Value, step: Value) -> Value {
        let (indices, step) = (self.e.iota(lane), self.e.splat(lane, step));
        let steps = self.e.lanewise(Binary::Mul, lane, indices, step);
        self.e.lanewise(Binary::Add, lane, start, steps)
    }

    fn wrap_round(&mut self, own: Wrapper, indices: Value) -> Value {
        self.e.lanewise_with(Binary::And, own.shape.lane, indices, i64::from(own.shape.lanes) - 1)
    }

    /// Lanes outside the mask are zero.
    fn rearrange(&mut self, own: Wrapper, call: &Call, x: Value, indices: Value) -> Attempt {
        let (mask, indices) = (self.mask(call, 2)?, self.wrap_round(own, indices));
        let moved = self.e.permute(own.shape.lane, x, indices);
        Ok(mask.map_or(moved, |mask| self.e.bitwise(Binary::And, moved, mask)))
    }
}
