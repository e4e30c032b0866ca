//! The graph as text: a line for each block and each node. [`parse`](super::parse()) reads it back.
//!
//! ```text
//! b1: frequency 100.000, loop b1, from b0 b2
//!   v3: Int = Phi 0 v5 {0..100}
//!   Guard Below v3 v2 | Main.sum@4 r0=v0 r1=v3
//!   Branch Less v3 v1 -> b2, b3
//! ```
//!
//! A node is its operation and operands. Then come its facts in braces, unless the operation implies them; its place,
//! after `at`; its successors, after `->`; and the parts of its state, each after a bar. Values are numbered in the order
//! in which they are printed, so two graphs that are alike print alike.
//!
//! A place in an inlined method ends with its call, as in `Shape.area@2 in call0`. The calls are listed before the blocks.

use std::cell::RefCell;
use std::fmt::{Display, Formatter, Result, from_fn};

use foldhash::HashMap;
use grimsey_compiler::{Cause, ClassRef, MemoryOrder};

use super::*;

/// A debug build also checks that the text can be read back.
pub fn print(graph: &Graph) -> String {
    let listing = Listing::with_loops(graph);
    let text = listing.to_string();
    if cfg!(any(test, debug_assertions)) {
        let parsed = parse(&text, &listing.names.borrow()).unwrap_or_else(|error| panic!("{error}\n{text}"));
        assert_eq!(Listing::with_loops(&parsed).to_string(), text);
    }
    text
}

/// Prints a graph, even one that the verifier refuses.
pub struct Listing<'g> {
    graph: &'g Graph,
    loops: Option<Loops>,
    numbers: HashMap<Value, usize>,
    /// The places of the inlined calls that are mentioned, each after its own caller.
    calls: Vec<u32>,
    names: RefCell<Names>,
}

impl<'g> Listing<'g> {
    fn with_loops(graph: &'g Graph) -> Listing<'g> {
        Listing { loops: Some(Loops::of(graph)), ..Listing::without_loops(graph) }
    }

    /// Finding the loops needs sound edges.
    pub fn without_loops(graph: &'g Graph) -> Listing<'g> {
        let (mut numbers, mut calls) = (HashMap::default(), Vec::new());
        for (value, node) in graph.placed() {
            if node.op.has_place() {
                add_callers(graph, node.place, &mut calls);
            }
            if let Some(state) = node.state {
                add_callers(graph, graph[state].place, &mut calls);
            }
            let objects = node.state.iter().flat_map(|&state| &graph[state].objects).map(|object| object.name);
            for named in has_name(node).then_some(value).into_iter().chain(objects) {
                let next = numbers.len();
                numbers.entry(named).or_insert(next);
            }
        }
        Listing { graph, loops: None, numbers, calls, names: RefCell::default() }
    }

    fn class(&self, class: ClassRef) -> String {
        self.names.borrow_mut().add_class(class)
    }

    pub fn operand(&self, value: Value) -> impl Display {
        from_fn(move |out| match self.graph.nodes.get(value.index()).map(|node| (node.op, node)) {
            Some((Op::Const(bits), node)) => constant(out, node.ty, bits),
            Some((Op::Object(object), node)) => out.write_str(&self.names.borrow_mut().add_object(object, node.facts)),
            _ => match self.numbers.get(&value) {
                Some(number) => write!(out, "v{number}"),
                None => write!(out, "v_undefined{}", value.0),
            },
        })
    }

    /// The line of a node in `block`.
    pub fn node(&self, block: BlockId, value: Value) -> impl Display {
        from_fn(move |out| {
            let node = &self.graph[value];
            if has_name(node) {
                write!(out, "{}: {:?} = ", self.operand(value), node.ty)?;
            }
            self.op(out, node.op)?;
            for &argument in &node.args {
                write!(out, " {}", self.operand(argument))?;
            }
            self.facts(out, node)?;
            if node.op.has_place() {
                write!(out, " at ")?;
                self.place(out, node.place)?;
            }
            if self.graph[block].nodes.last() == Some(&value) {
                self.successors(out, block, node.op)?;
            }
            match node.state {
                Some(state) => self.state(out, &self.graph[state]),
                None => Ok(()),
            }
        })
    }

    fn op(&self, out: &mut Formatter, op: Op) -> Result {
        let not = |holds: bool| if holds { "" } else { "not " };
        let method = |method| self.names.borrow_mut().add_method(method);
        match op {
            Op::Parameter(position) => write!(out, "Parameter {position}"),
            Op::Unary(op) => write!(out, "{op:?}"),
            Op::Binary(op) => write!(out, "{op:?}"),
            Op::MultiplyAdd => out.write_str("MultiplyAdd"),
            Op::Order(order) => write!(out, "Order {order:?}"),
            Op::Flag(test, holds) => write!(out, "Flag {}{}", not(holds), self.test(test)),
            Op::Guard(test, holds) => write!(out, "Guard {}{}", not(holds), self.test(test)),
            Op::Select(test) => write!(out, "Select {}", self.test(test)),
            Op::Branch(test) => write!(out, "Branch {}", self.test(test)),
            Op::Load(location, order) => write!(out, "Load {}{}", self.location(location), unless_plain(order)),
            Op::Store { location, order, marks_card } => {
                let mark = if marks_card { "and mark " } else { "" };
                write!(out, "Store {mark}{}{}", self.location(location), unless_plain(order))
            }
            Op::New(class) => write!(out, "New {}", self.class(class)),
            Op::Box(field) => write!(out, "Box {}", self.location(Location::Field(field))),
            Op::Unsafe { access, kind, order } => write!(out, "Unsafe {access:?} {kind:?}{}", unless_plain(order)),
            Op::RawStore(kind, writes) => write!(out, "RawStore {kind:?} {writes:?}"),
            Op::Fence(order) => write!(out, "Fence {order:?}"),
            Op::Call(callee, Route::Vtable(offset)) => write!(out, "Call Vtable {offset} {}", method(callee)),
            Op::Call(callee, Route::Stub(offset)) => write!(out, "Call Stub {offset} {}", method(callee)),
            Op::Call(callee, route) => write!(out, "Call {route:?} {}", method(callee)),
            Op::Routine(callee, writes) => write!(out, "Routine {} writes {writes:?}", method(callee)),
            Op::Service(service) => write!(out, "Service {service:?}"),
            Op::Vector(op, lane) => match op {
                InLanes::Splat => write!(out, "Splat {lane:?}"),
                InLanes::Ramp => write!(out, "Ramp {lane:?}"),
                InLanes::Carried => write!(out, "Carried {lane:?}"),
                InLanes::Load(location) => write!(out, "Vector Load {} {lane:?}", self.location(location)),
                InLanes::Store(location) => write!(out, "Vector Store {} {lane:?}", self.location(location)),
                InLanes::RawLoad(kind) => write!(out, "Vector RawLoad {kind:?} {lane:?}"),
                InLanes::RawStore(kind, writes) => write!(out, "Vector RawStore {kind:?} {writes:?} {lane:?}"),
                InLanes::Unary(op) => write!(out, "Vector {op:?} {lane:?}"),
                InLanes::Binary(op) => write!(out, "Vector {op:?} {lane:?}"),
                InLanes::MultiplyAdd => write!(out, "Vector MultiplyAdd {lane:?}"),
                InLanes::Compare(test) => write!(out, "Vector Compare {} {lane:?}", self.test(test)),
                InLanes::Select => write!(out, "Vector Select {lane:?}"),
                InLanes::Reduce(op) => write!(out, "Reduce {op:?} {lane:?}"),
            },
            Op::Wrap(class) => write!(out, "Wrap {}", self.class(class)),
            Op::Unwrap(class) => write!(out, "Unwrap {}", self.class(class)),
            Op::Packed(op, lane) => write!(out, "Packed {} {lane:?}", self.packed(op)),
            Op::Strip { lanes, descends } => write!(out, "Strip {lanes}{}", if descends { " down" } else { "" }),
            Op::Poll { throws } => out.write_str(if throws { "Poll throws" } else { "Poll" }),
            Op::Switch(_) => out.write_str("Switch"),
            Op::Catch(_) => out.write_str("Catch"),
            Op::Const(_) | Op::Object(_) => out.write_str("Const"),
            Op::Virtual => out.write_str("Virtual"),
            Op::Phi => out.write_str("Phi"),
            Op::Length => out.write_str("Length"),
            Op::CommonPrefix => out.write_str("CommonPrefix"),
            Op::ClassOf => out.write_str("ClassOf"),
            Op::Thread(slot) => write!(out, "Thread {slot:?}"),
            Op::Lock => out.write_str("Lock"),
            Op::Unlock => out.write_str("Unlock"),
            Op::ConstructorFence => out.write_str("ConstructorFence"),
            Op::KeepAlive => out.write_str("KeepAlive"),
            Op::LoopEntry => out.write_str("LoopEntry"),
            Op::Declined => out.write_str("Declined"),
            Op::Caught => out.write_str("Caught"),
            Op::Jump => out.write_str("Jump"),
            Op::Return => out.write_str("Return"),
            Op::Deoptimize => out.write_str("Deoptimize"),
            Op::Unreachable => out.write_str("Unreachable"),
        }
    }

    fn packed(&self, op: Packed) -> impl Display {
        from_fn(move |out| match op {
            Packed::Splat => out.write_str("Splat"),
            Packed::First => out.write_str("First"),
            Packed::Iota => out.write_str("Iota"),
            Packed::Load(size) => write!(out, "Load {size}"),
            Packed::Store(size) => write!(out, "Store {size}"),
            Packed::LoadMasked => out.write_str("LoadMasked"),
            Packed::StoreMasked => out.write_str("StoreMasked"),
            Packed::Convert(from) => write!(out, "Convert {from:?}"),
            Packed::Unsigned(from) => write!(out, "Unsigned {from:?}"),
            Packed::Sqrt => out.write_str("Sqrt"),
            Packed::Binary(op) => write!(out, "{op:?}"),
            Packed::MultiplyAdd => out.write_str("MultiplyAdd"),
            Packed::Compare(test) => write!(out, "Compare {}", self.test(test)),
            Packed::Select => out.write_str("Select"),
            Packed::Permute => out.write_str("Permute"),
            Packed::Lookup => out.write_str("Lookup"),
            Packed::SumBytes => out.write_str("SumBytes"),
            Packed::Down(bytes) => write!(out, "Down {bytes}"),
            Packed::SignBits => out.write_str("SignBits"),
        })
    }

    fn test(&self, test: Test) -> impl Display {
        from_fn(move |out| match test {
            Test::Equal => out.write_str("Equal"),
            Test::Less => out.write_str("Less"),
            Test::AtMost => out.write_str("AtMost"),
            Test::Below => out.write_str("Below"),
            Test::Overflows(op) => write!(out, "Overflows {op:?}"),
            Test::Instance(class, Null::Never) => write!(out, "Instance {}", self.class(class)),
            Test::Instance(class, Null::Passes) => write!(out, "Instance {} or null", self.class(class)),
            Test::Instance(class, Null::Fails) => write!(out, "Instance {} unless null", self.class(class)),
            Test::Exact(class) => write!(out, "Exact {}", self.class(class)),
            Test::Selects(offset, method) => {
                write!(out, "Selects {offset} {}", self.names.borrow_mut().add_method(method))
            }
            Test::Storable(None) => out.write_str("Storable"),
            Test::Storable(Some(class)) => write!(out, "Storable in {}", self.class(class)),
            Test::Subclass => write!(out, "Subclass"),
            Test::Initialized => out.write_str("Initialized"),
            Test::Assumed => out.write_str("Assumed"),
        })
    }

    fn location(&self, location: Location) -> String {
        match location {
            Location::Field(field) => self.names.borrow_mut().add_field(field),
            Location::Element(kind) => format!("{kind:?}[]"),
        }
    }

    fn facts(&self, out: &mut Formatter, node: &Node) -> Result {
        let Facts { class, is_exact, is_non_null, low, high } = node.facts;
        if node.ty == Ty::Void || (node.facts == node.op.facts(node.ty) && !node.is_narrowed) {
            return Ok(());
        }
        let parts = [
            node.ty.is_integer().then(|| format!("{low}..{high}")),
            class.map(|class| format!("{} {}", if is_exact { "exactly" } else { "class" }, self.class(class))),
            is_non_null.then(|| "non-null".to_owned()),
            node.is_narrowed.then(|| "narrowed".to_owned()),
        ];
        write!(out, " {{{}}}", parts.into_iter().flatten().collect::<Vec<_>>().join(" "))
    }

    fn place(&self, out: &mut Formatter, place: u32) -> Result {
        let Place { method, index, caller, .. } = self.graph.tables.places[place as usize];
        write!(out, "{}@{index}", self.names.borrow_mut().add_bare_method(method))?;
        match self.calls.iter().position(|&call| Some(call) == caller) {
            Some(number) => write!(out, " in call{number}"),
            None => Ok(()),
        }
    }

    fn successors(&self, out: &mut Formatter, block: BlockId, op: Op) -> Result {
        let tables = &self.graph.tables;
        for (position, successor) in self.graph[block].successors.iter().enumerate() {
            write!(out, "{} b{}", if position == 0 { " ->" } else { "," }, successor.0)?;
            match op {
                Op::Switch(table) => {
                    for (key, _) in tables.switches[table as usize].iter().filter(|case| case.1 as usize == position) {
                        write!(out, " case {key}")?;
                    }
                }
                Op::Catch(table) if position > 0 => {
                    if let Some(&Some((method, symbol))) = tables.handlers[table as usize].get(position - 1) {
                        write!(out, " for {} symbol {}", self.names.borrow_mut().add_bare_method(method), symbol.0)?;
                    }
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn state(&self, out: &mut Formatter, state: &State) -> Result {
        write!(out, " | ")?;
        self.place(out, state.place)?;
        for &(position, value) in &state.registers {
            write!(out, " r{position}={}", self.operand(value))?;
        }
        for object in &state.objects {
            write!(out, " | {} is {}", self.operand(object.name), self.class(object.class))?;
            for (word, count) in [("length", object.length), ("locks", object.locks)] {
                if count > 0 {
                    write!(out, " {word} {count}")?;
                }
            }
            if let Some(cache) = object.cache {
                write!(out, " cache {}", self.operand(cache))?;
            }
            for &(offset, kind, value) in &object.fields {
                write!(out, " {kind:?}@{offset}={}", self.operand(value))?;
            }
        }
        for &object in &state.nested_locks {
            write!(out, " | relock {}", self.operand(object))?;
        }
        match state.cause {
            Cause::Speculation => Ok(()),
            Cause::Blamed(mark) => write!(out, " | blame {mark:?}"),
            Cause::Retargeted => write!(out, " | retargeted"),
            Cause::RarePath => write!(out, " | rare"),
        }
    }
}

impl Display for Listing<'_> {
    fn fmt(&self, out: &mut Formatter) -> Result {
        for (number, &call) in self.calls.iter().enumerate() {
            write!(out, "call{number}: ")?;
            self.place(out, call)?;
            writeln!(out)?;
        }
        for block in self.graph.block_ids() {
            let Block { nodes, predecessors, frequency, .. } = &self.graph[block];
            write!(out, "b{}: frequency {frequency:.3}", block.0)?;
            if let Some(around) = self.loops.as_ref().and_then(|loops| loops.around(block)) {
                write!(out, ", loop b{}", around.header.0)?;
            }
            if predecessors.len() > 1 {
                write!(out, ", from")?;
                for predecessor in predecessors {
                    write!(out, " b{}", predecessor.0)?;
                }
            }
            writeln!(out)?;
            for &value in nodes {
                writeln!(out, "  {}", self.node(block, value))?;
            }
        }
        Ok(())
    }
}

fn add_callers(graph: &Graph, place: u32, calls: &mut Vec<u32>) {
    if let Some(caller) = graph.tables.places[place as usize].caller
        && !calls.contains(&caller)
    {
        add_callers(graph, caller, calls);
        calls.push(caller);
    }
}

/// `Declined` names a routine, even one that has no result.
fn has_name(node: &Node) -> bool {
    node.ty != Ty::Void || matches!(node.op, Op::Routine(..))
}

fn unless_plain(order: MemoryOrder) -> impl Display {
    from_fn(move |out| if order == MemoryOrder::Plain { Ok(()) } else { write!(out, " {order:?}") })
}

/// A NaN shows its bits.
fn constant(out: &mut Formatter, ty: Ty, bits: i64) -> Result {
    let (float, double) = (f32::from_bits(bits as u32), f64::from_bits(bits as u64));
    match ty {
        Ty::Ref => write!(out, "null"),
        Ty::Long => write!(out, "{bits}L"),
        Ty::Float if float.is_nan() => write!(out, "NaN{bits:+}F"),
        Ty::Float => write!(out, "{float:?}F"),
        Ty::Double if double.is_nan() => write!(out, "NaN{bits:+}D"),
        Ty::Double => write!(out, "{double:?}D"),
        _ => write!(out, "{bits}"),
    }
}
