//! Reading the text that [`Listing`] prints, so that a test can start from any graph.
//!
//! The parser folds nothing and checks only the syntax; [`verify`] judges the graph. Text that is written by hand may
//! leave out a frequency of one and the `loop` remarks, may call a value anything that starts with `v`, and may have
//! lines of comment that start with `#`.

use foldhash::HashMap;
use grimsey_bytecode::SymbolId;
use grimsey_bytecode::descriptor::Kind;
use grimsey_compiler::{Cause, ClassRef, FieldRef, MemoryOrder, MethodRef};

use super::words::{Parsed, Variants, Words};
use super::*;

/// The error names the line.
pub fn parse(text: &str, names: &Names) -> Result<Graph, String> {
    let (graph, values, states, calls) = Default::default();
    let mut parser = Parser { words: Words(""), names, graph, values, states, calls };
    for (line, number) in text.lines().map(str::trim).zip(1..) {
        if !line.is_empty() && !line.starts_with('#') {
            parser.line(line).map_err(|error| format!("line {number}: {error}: {line}"))?;
        }
    }
    let mut graph = parser.graph;
    // Only a block with several predecessors lists them.
    for block in graph.block_ids() {
        for successor in graph[block].successors.clone() {
            match graph.blocks.get_mut(successor.index()) {
                Some(next) if next.predecessors.is_empty() => next.predecessors.push(block),
                Some(_) => {}
                None => return Err(format!("b{} goes to b{}, which is missing", block.0, successor.0)),
            }
        }
    }
    Ok(graph)
}

struct Parser<'t> {
    words: Words<'t>,
    names: &'t Names,
    graph: Graph,
    /// Constants too, so that equal ones are one value.
    values: HashMap<&'t str, Value>,
    /// By their text, so that nodes share a state as they did before they were printed.
    states: HashMap<&'t str, StateId>,
    /// The place of each inlined call, by its number.
    calls: HashMap<usize, u32>,
}

impl<'t> Parser<'t> {
    fn line(&mut self, line: &'t str) -> Parsed {
        self.words = Words(line);
        if let Some(number) = self.words.take_numbered("b") {
            self.block(number)?;
        } else if let Some(number) = self.words.take_numbered("call") {
            self.words.expect(":")?;
            let place = self.place()?;
            self.calls.insert(number, place);
        } else {
            self.node()?;
        }
        if self.words.peek().is_empty() { Ok(()) } else { Err(self.words.missing("the end of the line")) }
    }

    fn block(&mut self, number: usize) -> Parsed {
        if number != self.graph.blocks.len() {
            return Err(format!("expected b{} next", self.graph.blocks.len()));
        }
        self.words.expect(":")?;
        let mut block = Block { frequency: 1.0, ..Block::default() };
        loop {
            if self.words.take("frequency") {
                block.frequency = self.words.number::<f32>()?.max(MIN_FREQUENCY);
            } else if self.words.take("loop") {
                self.block_id()?;
            } else if self.words.take("from") {
                while let Some(predecessor) = self.words.take_numbered("b") {
                    block.predecessors.push(BlockId(predecessor));
                }
            }
            if !self.words.take(",") {
                self.graph.blocks.push(block);
                return Ok(());
            }
        }
    }

    fn block_id(&mut self) -> Parsed<BlockId> {
        self.words.take_numbered("b").map(BlockId).ok_or_else(|| self.words.missing("a block"))
    }

    fn node(&mut self) -> Parsed {
        let block = self.graph.block_ids().next_back().ok_or("expected b0 first")?;
        let (value, ty) = if self.words.peek().starts_with('v') {
            let value = self.operand()?;
            self.words.expect(":")?;
            let ty = self.words.variant()?;
            self.words.expect("=")?;
            (value, ty)
        } else {
            (self.graph.add_node(Node::floating(Op::Virtual, Ty::Void, Facts::any(Ty::Void))), Ty::Void)
        };
        let op = self.op()?;
        let mut node = Node { block, ..Node::floating(op, ty, op.facts(ty)) };
        while let Some(argument) = self.take_operand() {
            node.args.push(argument);
        }
        if self.words.take("{") {
            self.facts(&mut node)?;
        }
        if op.has_place() {
            self.words.expect("at")?;
            node.place = self.place()?;
        }
        if self.words.take("->") {
            self.successors(block, op)?;
        }
        if self.words.take("|") {
            node.state = Some(self.state()?);
        }
        self.graph[value] = node;
        self.graph[block].nodes.push(value);
        Ok(())
    }

    fn op(&mut self) -> Parsed<Op> {
        if let Some(op) = self.words.take_as(Unary::named) {
            return Ok(Op::Unary(op));
        }
        if let Some(op) = self.words.take_as(Binary::named) {
            return Ok(Op::Binary(op));
        }
        let unknown = self.words.missing("an operation");
        Ok(match self.words.expect_as("an operation", Some)? {
            "Parameter" => Op::Parameter(self.words.number()?),
            "Order" => Op::Order(self.words.variant()?),
            word @ ("Flag" | "Guard") => {
                let holds = !self.words.take("not");
                if word == "Flag" { Op::Flag(self.test()?, holds) } else { Op::Guard(self.test()?, holds) }
            }
            "Select" => Op::Select(self.test()?),
            "Branch" => Op::Branch(self.test()?),
            "Load" => Op::Load(self.location()?, self.order()),
            "Store" => {
                let marks_card = self.words.take("and");
                if marks_card {
                    self.words.expect("mark")?;
                }
                Op::Store { location: self.location()?, order: self.order(), marks_card }
            }
            "New" => Op::New(self.class()?),
            "Box" => Op::Box(self.field()?),
            "Unsafe" => Op::Unsafe { access: self.words.variant()?, kind: self.words.variant()?, order: self.order() },
            "RawStore" => Op::RawStore(self.words.variant()?, self.words.variant()?),
            "Fence" => Op::Fence(self.words.variant()?),
            "Call" => {
                let route = self.route()?;
                Op::Call(self.method()?, route)
            }
            "Routine" => {
                let method = self.method()?;
                self.words.expect("writes")?;
                Op::Routine(method, self.words.variant()?)
            }
            "Service" => Op::Service(self.words.variant()?),
            "Splat" => Op::Vector(InLanes::Splat, self.words.variant()?),
            "Ramp" => Op::Vector(InLanes::Ramp, self.words.variant()?),
            "Carried" => Op::Vector(InLanes::Carried, self.words.variant()?),
            "Strip" => Op::Strip { lanes: self.words.number()?, descends: self.words.take("down") },
            "Reduce" => Op::Vector(InLanes::Reduce(self.words.variant()?), self.words.variant()?),
            "Vector" => Op::Vector(self.in_lanes()?, self.words.variant()?),
            "Wrap" => Op::Wrap(self.class()?),
            "Unwrap" => Op::Unwrap(self.class()?),
            "Packed" => Op::Packed(self.packed()?, self.words.variant()?),
            "Poll" => Op::Poll { throws: self.words.take("throws") },
            "Switch" => {
                self.graph.tables.switches.push(Vec::new());
                Op::Switch(self.graph.tables.switches.len() as u32 - 1)
            }
            "Catch" => {
                self.graph.tables.handlers.push(Vec::new());
                Op::Catch(self.graph.tables.handlers.len() as u32 - 1)
            }
            "Phi" => Op::Phi,
            "MultiplyAdd" => Op::MultiplyAdd,
            "Length" => Op::Length,
            "CommonPrefix" => Op::CommonPrefix,
            "ClassOf" => Op::ClassOf,
            "Thread" => Op::Thread(self.words.variant()?),
            "Lock" => Op::Lock,
            "Unlock" => Op::Unlock,
            "ConstructorFence" => Op::ConstructorFence,
            "KeepAlive" => Op::KeepAlive,
            "LoopEntry" => Op::LoopEntry,
            "Declined" => Op::Declined,
            "Caught" => Op::Caught,
            "Jump" => Op::Jump,
            "Return" => Op::Return,
            "Deoptimize" => Op::Deoptimize,
            "Unreachable" => Op::Unreachable,
            _ => return Err(unknown),
        })
    }

    fn test(&mut self) -> Parsed<Test> {
        let unknown = self.words.missing("a test");
        Ok(match self.words.expect_as("a test", Some)? {
            "Equal" => Test::Equal,
            "Less" => Test::Less,
            "AtMost" => Test::AtMost,
            "Below" => Test::Below,
            "Overflows" => Test::Overflows(self.words.variant()?),
            "Instance" => {
                let class = self.class()?;
                let null = self.words.take_as(|word| match word {
                    "or" => Some(Null::Passes),
                    "unless" => Some(Null::Fails),
                    _ => None,
                });
                if null.is_some() {
                    self.words.expect("null")?;
                }
                Test::Instance(class, null.unwrap_or(Null::Never))
            }
            "Exact" => Test::Exact(self.class()?),
            "Selects" => Test::Selects(self.words.number()?, self.method()?),
            "Storable" => Test::Storable(if self.words.take("in") { Some(self.class()?) } else { None }),
            "Subclass" => Test::Subclass,
            "Initialized" => Test::Initialized,
            "Assumed" => Test::Assumed,
            _ => return Err(unknown),
        })
    }

    fn route(&mut self) -> Parsed<Route> {
        if self.words.take("Vtable") {
            return Ok(Route::Vtable(self.words.number()?));
        }
        if self.words.take("Stub") {
            return Ok(Route::Stub(self.words.number()?));
        }
        self.words.expect_as("`Direct`, `Vtable`, `Itable` or `Stub`", |word| match word {
            "Direct" => Some(Route::Direct),
            "Itable" => Some(Route::Itable),
            _ => None,
        })
    }

    fn in_lanes(&mut self) -> Parsed<InLanes> {
        Ok(if self.words.take("Load") {
            InLanes::Load(self.location()?)
        } else if self.words.take("Store") {
            InLanes::Store(self.location()?)
        } else if self.words.take("RawLoad") {
            InLanes::RawLoad(self.words.variant()?)
        } else if self.words.take("RawStore") {
            InLanes::RawStore(self.words.variant()?, self.words.variant()?)
        } else if self.words.take("MultiplyAdd") {
            InLanes::MultiplyAdd
        } else if self.words.take("Compare") {
            InLanes::Compare(self.test()?)
        } else if self.words.take("Select") {
            InLanes::Select
        } else if let Some(op) = self.words.take_as(Unary::named) {
            InLanes::Unary(op)
        } else {
            InLanes::Binary(self.words.variant()?)
        })
    }

    fn packed(&mut self) -> Parsed<Packed> {
        if let Some(op) = self.words.take_as(Binary::named) {
            return Ok(Packed::Binary(op));
        }
        let unknown = self.words.missing("an operation on vectors");
        Ok(match self.words.expect_as("an operation on vectors", Some)? {
            "Splat" => Packed::Splat,
            "First" => Packed::First,
            "Iota" => Packed::Iota,
            "Load" => Packed::Load(self.words.number()?),
            "Store" => Packed::Store(self.words.number()?),
            "LoadMasked" => Packed::LoadMasked,
            "StoreMasked" => Packed::StoreMasked,
            "Convert" => Packed::Convert(self.words.variant()?),
            "Unsigned" => Packed::Unsigned(self.words.variant()?),
            "Sqrt" => Packed::Sqrt,
            "MultiplyAdd" => Packed::MultiplyAdd,
            "Compare" => Packed::Compare(self.test()?),
            "Select" => Packed::Select,
            "Permute" => Packed::Permute,
            "Lookup" => Packed::Lookup,
            "SumBytes" => Packed::SumBytes,
            "Down" => Packed::Down(self.words.number()?),
            "SignBits" => Packed::SignBits,
            _ => return Err(unknown),
        })
    }

    fn order(&mut self) -> MemoryOrder {
        self.words.take_as(MemoryOrder::named).unwrap_or(MemoryOrder::Plain)
    }

    fn location(&mut self) -> Parsed<Location> {
        match self.words.take_as(|word| Kind::named(word.strip_suffix("[]")?)) {
            Some(kind) => Ok(Location::Element(kind)),
            None => self.field().map(Location::Field),
        }
    }

    fn class(&mut self) -> Parsed<ClassRef> {
        self.words.expect_as("a known class", |word| self.names.classes.get(word).copied())
    }

    fn field(&mut self) -> Parsed<FieldRef> {
        self.words.expect_as("a known field", |word| self.names.fields.get(word).copied())
    }

    fn method(&mut self) -> Parsed<MethodRef> {
        self.words.expect_as("a known method", |word| self.names.methods.get(word).copied())
    }

    fn operand(&mut self) -> Parsed<Value> {
        self.take_operand().ok_or_else(|| self.words.missing("a value"))
    }

    fn take_operand(&mut self) -> Option<Value> {
        let (word, node) = self.words.take_as(|word| {
            let node = match self.names.objects.get(word) {
                Some(&(object, facts)) => Node::floating(Op::Object(object), Ty::Ref, facts),
                // It stays virtual unless some line defines it.
                None if word.starts_with('v') => Node::floating(Op::Virtual, Ty::Ref, Facts::any(Ty::Ref)),
                None => {
                    constant(word).map(|(ty, bits)| Node::floating(Op::Const(bits), ty, Op::Const(bits).facts(ty)))?
                }
            };
            Some((word, node))
        })?;
        Some(*self.values.entry(word).or_insert_with(|| self.graph.add_node(node)))
    }

    fn facts(&mut self, node: &mut Node) -> Parsed {
        node.facts = Facts::any(node.ty);
        let range = |word: &str| {
            let (low, high) = word.split_once("..")?;
            Some(Facts::between(low.parse().ok()?, high.parse().ok()?))
        };
        if let Some(facts) = self.words.take_as(range) {
            node.facts = facts;
        }
        node.facts.is_exact = self.words.take("exactly");
        if node.facts.is_exact || self.words.take("class") {
            node.facts.class = Some(self.class()?);
        }
        node.facts.is_non_null = self.words.take("non-null");
        node.is_narrowed = self.words.take("narrowed");
        self.words.expect("}")
    }

    fn place(&mut self) -> Parsed<u32> {
        let method = self.method()?;
        self.words.expect("@")?;
        let index = self.words.number()?;
        let listed = |word: &str| self.calls.get(&word.strip_prefix("call")?.parse().ok()?).copied();
        let caller = if self.words.take("in") { Some(self.words.expect_as("a listed call", listed)?) } else { None };
        self.graph.tables.places.push(Place { method, index, caller, has_handlers: false, allows_safepoint: true });
        Ok(self.graph.tables.places.len() as u32 - 1)
    }

    fn successors(&mut self, block: BlockId, op: Op) -> Parsed {
        loop {
            let (position, successor) = (self.graph[block].successors.len() as u32, self.block_id()?);
            self.graph[block].successors.push(successor);
            match op {
                Op::Switch(table) => {
                    let cases = &mut self.graph.tables.switches[table as usize];
                    while self.words.take("case") {
                        cases.push((self.words.number()?, position));
                    }
                    cases.sort_unstable();
                }
                Op::Catch(table) if position > 0 => {
                    let catches = self.catches()?;
                    self.graph.tables.handlers[table as usize].push(catches);
                }
                _ => {}
            }
            if !self.words.take(",") {
                return Ok(());
            }
        }
    }

    fn catches(&mut self) -> Parsed<Catches> {
        if !self.words.take("for") {
            return Ok(None);
        }
        let method = self.method()?;
        self.words.expect("symbol")?;
        Ok(Some((method, SymbolId(self.words.number()?))))
    }

    fn state(&mut self) -> Parsed<StateId> {
        let text = self.words.0;
        let (registers, objects, nested_locks) = Default::default();
        let mut state = State { place: self.place()?, registers, objects, nested_locks, cause: Cause::Speculation };
        while let Some(position) = self.words.take_numbered("r") {
            self.words.expect("=")?;
            state.registers.push((position, self.operand()?));
        }
        while self.words.take("|") {
            if self.words.take("relock") {
                state.nested_locks.push(self.operand()?);
            } else if self.words.take("blame") {
                state.cause = Cause::Blamed(self.words.variant()?);
            } else if self.words.take("rare") {
                state.cause = Cause::RarePath;
            } else if self.words.take("retargeted") {
                state.cause = Cause::Retargeted;
            } else {
                state.objects.push(self.snapshot()?);
            }
        }
        Ok(*self.states.entry(text).or_insert_with(|| self.graph.add_state(state)))
    }

    fn snapshot(&mut self) -> Parsed<Snapshot> {
        let name = self.operand()?;
        self.words.expect("is")?;
        let class = self.class()?;
        self.graph[name].facts = Facts::exactly(class);
        let length = if self.words.take("length") { self.words.number()? } else { 0 };
        let locks = if self.words.take("locks") { self.words.number()? } else { 0 };
        let cache = if self.words.take("cache") { Some(self.operand()?) } else { None };
        let mut fields = Vec::new();
        while let Some(kind) = self.words.take_as(Kind::named) {
            self.words.expect("@")?;
            let offset = self.words.number()?;
            self.words.expect("=")?;
            fields.push((offset, kind, self.operand()?));
        }
        Ok(Snapshot { name, class, length, locks, fields, cache })
    }
}

fn constant(word: &str) -> Option<(Ty, i64)> {
    let nan = |number: &str| number.strip_prefix("NaN")?.parse().ok();
    Some(match word.split_at_checked(word.len().checked_sub(1)?)? {
        _ if word == "null" => (Ty::Ref, 0),
        (number, "L") => (Ty::Long, number.parse().ok()?),
        (number, "F") => {
            (Ty::Float, nan(number).or_else(|| Some((number.parse::<f32>().ok()?.to_bits() as i32).into()))?)
        }
        (number, "D") => (Ty::Double, nan(number).or_else(|| Some(number.parse::<f64>().ok()?.to_bits() as i64))?),
        _ => (Ty::Int, word.parse::<i32>().ok()?.into()),
    })
}
