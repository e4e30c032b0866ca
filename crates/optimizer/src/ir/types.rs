//! The types that each operation takes and gives, for the verifier.

use grimsey_bytecode::descriptor::Kind;
use grimsey_compiler::{Access, MemoryOrder};
use smallvec::SmallVec;

use super::Ty::{Double, Float, Int, Long, Ref, Vector, Void};
use super::*;

pub(super) fn has_right_types(graph: &Graph, node: &Node) -> bool {
    let types: SmallVec<[Ty; 4]> = node.args.iter().map(|&argument| graph[argument].ty).collect();
    let (args, ty) = (&types[..], node.ty);
    let is = |operands: &[Ty], result: Ty| args == operands && ty == result;
    match node.op {
        Op::Const(_) | Op::Object(_) | Op::Virtual | Op::Parameter(_) => args.is_empty() && ty != Void,
        Op::Phi => ty != Void && args.iter().all(|&operand| operand == ty),
        Op::Unary(op) => matches!(*args, [from] if unary_fits(op, from, ty)),
        Op::Binary(op) => is(&[ty, if op.is_shift() { Int } else { ty }], ty) && binary_fits(op, ty),
        Op::Order(order) => is(&[Ty::compared_by(order); 2], Int),
        Op::Flag(test, _) => test_fits(test, args) && ty == Int,
        Op::Guard(test, _) | Op::Branch(test) => test_fits(test, args) && ty == Void,
        Op::Select(test) => args.len() == 4 && test_fits(test, &args[..2]) && args[2..] == [ty, ty] && ty.is_integer(),
        Op::Length => is(&[Ref], Int),
        Op::CommonPrefix => is(&[Ref, Ref, Int], Int),
        Op::ClassOf => is(&[Ref], Ref),
        Op::Thread(_) | Op::Caught => is(&[], Ref),
        Op::Load(location, order) => args == address(location) && holds(location, ty) && order != MemoryOrder::Release,
        Op::Store { location, order, marks_card } => {
            matches!(args, [place @ .., value] if place == address(location) && holds(location, *value))
                && ty == Void
                && order != MemoryOrder::Acquire
                && (!marks_card || location.kind() == Kind::Reference)
        }
        Op::New(class) => is(if class.component().is_some() { &[Int] } else { &[] }, Ref),
        Op::Box(field) => is(&[Ty::of(field.kind()), Ref], Ref),
        Op::Lock | Op::Unlock | Op::KeepAlive | Op::ConstructorFence => is(&[Ref], Void),
        Op::Unsafe { access, kind, .. } => match access {
            Access::Get => is(&[Ref, Long], Ty::of(kind)),
            Access::Put => is(&[Ref, Long, Ty::of(kind)], Void),
            Access::GetAndAdd | Access::GetAndSet => is(&[Ref, Long, Ty::of(kind)], Ty::of(kind)),
            Access::CompareAndSet => is(&[Ref, Long, Ty::of(kind), Ty::of(kind)], Int),
            Access::CompareAndExchange => is(&[Ref, Long, Ty::of(kind), Ty::of(kind)], Ty::of(kind)),
        },
        Op::RawStore(kind, _) => kind != Kind::Reference && is(&[Ref, Long, Ty::of(kind)], Void),
        Op::Vector(op, lane) => match op {
            InLanes::Splat | InLanes::Carried => is(&[Ty::of(lane)], Vector),
            InLanes::Ramp => is(&[Ty::of(lane); 2], Vector) && graph.constant(node.args[1]).is_some(),
            InLanes::Load(_) => is(&[Ref, Int], Vector),
            InLanes::Store(_) => is(&[Ref, Int, Vector], Void),
            InLanes::RawLoad(_) => is(&[Ref, Long], Vector),
            InLanes::RawStore(..) => is(&[Ref, Long, Vector], Void),
            InLanes::Unary(_) => is(&[Vector], Vector),
            InLanes::Binary(_) | InLanes::Compare(_) => is(&[Vector; 2], Vector),
            InLanes::MultiplyAdd | InLanes::Select => is(&[Vector; 3], Vector),
            InLanes::Reduce(_) => {
                is(&[Vector; 2], Ty::of(lane)) && graph[node.args[0]].op == Op::Vector(InLanes::Carried, lane)
            }
        },
        Op::Wrap(_) => is(&[Ty::Packed], Ref),
        Op::Unwrap(_) => is(&[Ref], Ty::Packed),
        Op::Packed(op, lane) => match op {
            Packed::Splat => is(&[Ty::of(lane.integral())], Ty::Packed),
            Packed::First => is(&[Ty::Packed], Ty::of(lane.integral())),
            Packed::SignBits => is(&[Ty::Packed], Int),
            Packed::Iota => is(&[], Ty::Packed),
            Packed::Load(_) => is(&[Ref, Long], Ty::Packed),
            Packed::LoadMasked => is(&[Ref, Long, Ty::Packed], Ty::Packed),
            Packed::Store(_) => is(&[Ref, Long, Ty::Packed], Void),
            Packed::StoreMasked => is(&[Ref, Long, Ty::Packed, Ty::Packed], Void),
            Packed::Convert(_) | Packed::Unsigned(_) | Packed::Sqrt | Packed::Down(_) => is(&[Ty::Packed], Ty::Packed),
            Packed::SumBytes => is(&[Ty::Packed], Ty::Packed),
            Packed::Binary(_) | Packed::Compare(_) | Packed::Permute | Packed::Lookup => {
                is(&[Ty::Packed; 2], Ty::Packed)
            }
            Packed::MultiplyAdd | Packed::Select => is(&[Ty::Packed; 3], Ty::Packed),
        },
        Op::Strip { .. } => is(&[Long], Void),
        Op::MultiplyAdd => is(&[ty; 3], ty) && ty.is_floating(),
        Op::Call(method, _) | Op::Routine(method, _) => {
            method.argument_kinds().map(Ty::of).eq(args.iter().copied()) && ty == Ty::of_result(method)
        }
        Op::Declined => args.len() == 1 && ty == Int,
        Op::Service(_) => args.iter().all(|&operand| is_scalar(operand)) && matches!(ty, Void | Ref),
        Op::Switch(_) => is(&[Int], Void),
        Op::Return => args.len() <= 1 && args.iter().all(|&result| is_scalar(result)) && ty == Void,
        Op::Fence(_) | Op::Poll { .. } | Op::LoopEntry => is(&[], Void),
        Op::Jump | Op::Catch(_) | Op::Deoptimize | Op::Unreachable => is(&[], Void),
    }
}

fn is_number(ty: Ty) -> bool {
    ty.is_integer() || ty.is_floating()
}

fn is_scalar(ty: Ty) -> bool {
    is_number(ty) || ty == Ref
}

fn unary_fits(op: Unary, from: Ty, to: Ty) -> bool {
    match op {
        Unary::Neg | Unary::Abs => from == to && is_number(to),
        Unary::Sqrt | Unary::Floor | Unary::Ceil | Unary::Rint => from == to && to.is_floating(),
        Unary::LeadingZeros | Unary::TrailingZeros | Unary::BitCount => from.is_integer() && to == Int,
        Unary::ReverseBytes => from == to && to.is_integer(),
        Unary::ToByte | Unary::ToShort => (from, to) == (Int, Int),
        Unary::Unsigned => (from, to) == (Int, Long),
        Unary::Convert => from != to && is_number(from) && is_number(to),
        Unary::Reinterpret => matches!((from, to), (Int, Float) | (Float, Int) | (Long, Double) | (Double, Long)),
    }
}

fn binary_fits(op: Binary, ty: Ty) -> bool {
    use Binary::*;
    match op {
        Add | Sub | Mul | Div | Rem | Min | Max => is_number(ty),
        And | Or | Xor | Shl | Shr | Ushr | RotateLeft => ty.is_integer(),
        MultiplyHigh => ty == Long,
    }
}

fn test_fits(test: Test, args: &[Ty]) -> bool {
    let &[a, b] = args else { return false };
    let fits = match test {
        Test::Equal => is_scalar(a),
        Test::Less => is_number(a),
        Test::AtMost => a.is_floating(),
        Test::Below | Test::Overflows(_) => a.is_integer(),
        _ => a == Ref,
    };
    fits && a == b
}

fn address(location: Location) -> &'static [Ty] {
    match location {
        Location::Field(_) => &[Ref],
        Location::Element(_) => &[Ref, Int],
    }
}

fn holds(location: Location, ty: Ty) -> bool {
    match (location, ty) {
        (Location::Element(Kind::Int), Float) | (Location::Element(Kind::Long), Double) => true,
        _ => ty == Ty::of(location.kind()),
    }
}
