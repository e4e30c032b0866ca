//! The graph as text: a line for each block and each node.

use std::fmt::{Display, Formatter, Result};

use grimsey_compiler::MemberName;

use super::{Graph, InLanes, Location, Loops, Op, State, Test, Ty, Value};

fn member(MemberName { class, name, .. }: MemberName) -> String {
    format!("{class}.{name}")
}

impl Display for Graph {
    fn fmt(&self, out: &mut Formatter) -> Result {
        let loops = Loops::of(self);
        for block in self.block_ids() {
            write!(out, "b{}: frequency {:.3}", block.0, self[block].frequency)?;
            if let Some(around) = loops.around(block) {
                write!(out, ", loop b{}", around.header.0)?;
            }
            writeln!(out)?;
            for &value in &self[block].nodes {
                let node = &self[value];
                write!(out, "  ")?;
                if node.ty != Ty::Void {
                    write!(out, "v{}: {:?} = ", value.0, node.ty)?;
                }
                write!(out, "{}", node.op)?;
                node.args.iter().try_for_each(|&argument| self.operand(out, argument))?;
                node.state.iter().try_for_each(|&state| self.state(out, &self[state]))?;
                if value == self.terminator(block) {
                    self[block].successors.iter().try_for_each(|successor| write!(out, " b{}", successor.0))?;
                }
                writeln!(out)?;
            }
        }
        Ok(())
    }
}

impl Graph {
    fn operand(&self, out: &mut Formatter, value: Value) -> Result {
        match (self[value].op, self[value].ty) {
            (Op::Const(_), Ty::Ref) => write!(out, " null"),
            (Op::Const(bits), Ty::Float) => write!(out, " {:?}", f32::from_bits(bits as u32)),
            (Op::Const(bits), Ty::Double) => write!(out, " {:?}", f64::from_bits(bits as u64)),
            (Op::Const(bits), _) => write!(out, " {bits}"),
            (Op::Object(object), _) => write!(out, " object{}", object.0),
            _ => write!(out, " v{}", value.0),
        }
    }

    fn state(&self, out: &mut Formatter, state: &State) -> Result {
        let place = self.tables.places[state.place as usize];
        write!(out, " [{}@{}:", place.method.source_name().name, place.index)?;
        state.registers.iter().try_for_each(|&(_, value)| self.operand(out, value))?;
        for object in &state.objects {
            write!(out, "; v{} is {}", object.name.0, object.class.source_name())?;
            object.fields.iter().try_for_each(|&(_, _, value)| self.operand(out, value))?;
        }
        write!(out, "]")
    }
}

impl Display for Test {
    fn fmt(&self, out: &mut Formatter) -> Result {
        match *self {
            Test::Equal => write!(out, "Equal"),
            Test::Less => write!(out, "Less"),
            Test::AtMost => write!(out, "AtMost"),
            Test::Below => write!(out, "Below"),
            Test::Instance(class, _) => write!(out, "Instance {}", class.source_name()),
            Test::Exact(class) => write!(out, "Exact {}", class.source_name()),
            Test::Selects(_, method) => write!(out, "Selects {}", member(method.source_name())),
            Test::Storable(_) => write!(out, "Storable"),
            Test::Initialized => write!(out, "Initialized"),
            Test::Assumed => write!(out, "Assumed"),
        }
    }
}

impl Display for Location {
    fn fmt(&self, out: &mut Formatter) -> Result {
        match self {
            Location::Field(field) => write!(out, "{}", member(field.source_name())),
            Location::Element(kind) => write!(out, "{kind:?}[]"),
        }
    }
}

impl Display for Op {
    fn fmt(&self, out: &mut Formatter) -> Result {
        let not = |holds: bool| if holds { "" } else { "not " };
        let name = match *self {
            Op::Parameter(position) => return write!(out, "Parameter {position}"),
            Op::Unary(op) => return write!(out, "{op:?}"),
            Op::Binary(op) => return write!(out, "{op:?}"),
            Op::Flag(test, holds) => return write!(out, "Flag {}{test}", not(holds)),
            Op::Guard(test, holds) => return write!(out, "Guard {}{test}", not(holds)),
            Op::Select(test) => return write!(out, "Select {test}"),
            Op::Branch(test) => return write!(out, "Branch {test}"),
            Op::Load(location, _) => return write!(out, "Load {location}"),
            Op::Store { location, marks_card: true, .. } => return write!(out, "Store and mark {location}"),
            Op::Store { location, .. } => return write!(out, "Store {location}"),
            Op::New(class) => return write!(out, "New {}", class.source_name()),
            Op::Unsafe { access, kind, .. } => return write!(out, "Unsafe {access:?} {kind:?}"),
            Op::Call(method, route) => {
                return write!(out, "Call {route:?} {}", member(method.source_name()));
            }
            Op::Routine(method, _) => return write!(out, "Routine {}", member(method.source_name())),
            Op::Service(service) => return write!(out, "Service {service:?}"),
            Op::Vector(InLanes::Unary(op), lane) => return write!(out, "Vector {op:?} {lane:?}"),
            Op::Vector(InLanes::Binary(op), lane) => return write!(out, "Vector {op:?} {lane:?}"),
            Op::Vector(InLanes::Reduce(op), lane) => return write!(out, "Reduce {op:?} {lane:?}"),
            Op::Vector(InLanes::Splat, _) => "Splat",
            Op::Vector(InLanes::Load(_), _) => "Vector Load",
            Op::Vector(InLanes::Store(_), _) => "Vector Store",
            Op::Const(_) | Op::Object(_) => "Const",
            Op::Virtual => "Virtual",
            Op::Phi => "Phi",
            Op::Order(_) => "Order",
            Op::Length => "Length",
            Op::ClassOf => "ClassOf",
            Op::CurrentThread => "CurrentThread",
            Op::Box(_) => "Box",
            Op::Lock => "Lock",
            Op::Unlock => "Unlock",
            Op::Fence { .. } => "Fence",
            Op::ConstructorFence => "ConstructorFence",
            Op::KeepAlive => "KeepAlive",
            Op::Poll { .. } => "Poll",
            Op::LoopEntry => "LoopEntry",
            Op::Declined => "Declined",
            Op::Caught => "Caught",
            Op::Jump => "Jump",
            Op::Switch(_) => "Switch",
            Op::Catch(_) => "Catch",
            Op::Return => "Return",
            Op::Deoptimize => "Deoptimize",
            Op::Unreachable => "Unreachable",
        };
        out.write_str(name)
    }
}
