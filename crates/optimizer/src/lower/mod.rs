//! From the graph to Cranelift's IR, which Cranelift turns into machine code by the conventions of
//! [`grimsey_compiler::abi`].
//!
//! This is the back end. Each node becomes a few of Cranelift's instructions, in the order of the graph. Cranelift knows
//! nothing of the collector, so `references` keeps track of where each reference is, and `exits` of what each guard hands
//! to the interpreter. What is particular to the processor, such as the cost of a memory order, is in `x86_64`.

mod arithmetic;
mod calls;
mod conditions;
mod exits;
mod finish;
mod memory;
mod objects;
mod references;
mod strips;
mod switch;
mod x86_64;

use crate::ir::liveness::Liveness;
use cranelift_codegen::cursor::{Cursor, FuncCursor};
use cranelift_codegen::ir::types::{F32, F64, I32, I64};
use cranelift_codegen::ir::{self as clif, AbiParam, InstBuilder, InstBuilderBase, MemFlagsData};
use cranelift_codegen::isa::CallConv;
use foldhash::HashMap;
use grimsey_compiler::{ClassRef, Exits, MemoryOrder, Optimized, PoolEntry, abi};
use references::{Form, Held, Open, Wanted};
pub use x86_64::Machine;

use crate::context::Context;
use crate::ir::*;

/// A block that runs less often than this, for each turn of its loop or each entry, goes to the end of the code.
const COLD: f32 = 0.003;
const MEMORY: MemFlagsData = MemFlagsData::new().with_notrap();

struct Lowerer<'g> {
    graph: &'g Graph,
    context: &'g Context<'g>,
    loops: &'g Loops,
    liveness: Liveness,
    function: clif::Function,
    /// Holds the slots of references.
    frame: clif::StackSlot,

    block: clif::Block,
    is_cold: bool,
    held: Vec<Held>,
    /// For each reference, the position in the current block before which it is needed.
    needed_until: Vec<u32>,
    /// Of the current node in its block.
    position: usize,
    /// For each primitive.
    values: Vec<Option<clif::Value>>,
    /// The current block's indices that have been extended to a word.
    extended: Vec<(Value, clif::Value)>,
    /// For each value, whether its low byte is taken without a sign; and the loads that have done so themselves.
    is_masked: Vec<bool>,
    unsigned_bytes: HashMap<Value, clif::Value>,
    /// What the latest routine has left in its second result.
    declined: Option<clif::Value>,

    /// For each block of the graph: where it starts if a branch goes to it, where it ends if it is to jump, and what
    /// it wants if others jump to it.
    starts: Vec<Option<Open>>,
    open: Vec<Option<Open>>,
    merges: Vec<Option<(clif::Block, Vec<Wanted>)>>,

    pool: Vec<PoolEntry>,
    pool_symbols: HashMap<PoolEntry, clif::GlobalValue>,
    signatures: HashMap<calls::Shape, clif::SigRef>,
    sites: Vec<finish::Site>,
    strips: Vec<x86_64::Strip>,
    /// Each with its position among the sites.
    exits: HashMap<exits::Key, (clif::Block, usize)>,
    exit_tables: Exits,
    is_too_large: bool,
}

/// OSR code is entered by a jump, with no need to check the stack.
pub fn lower<'g>(
    machine: &Machine,
    context: &'g Context<'g>,
    graph: &'g Graph,
    is_osr: bool,
) -> Result<Optimized, &'static str> {
    let loops = Loops::of(graph);
    let mut lowerer = Lowerer::new(context, graph, &loops);
    for block in graph.block_ids() {
        lowerer.lower_block(block);
    }
    let has_calls = graph.placed().any(|(_, node)| node.op.is_call());
    lowerer.finish(machine, has_calls && !is_osr)
}

fn machine_type(ty: Ty) -> clif::Type {
    match ty {
        Ty::Int => I32,
        Ty::Float => F32,
        Ty::Double => F64,
        Ty::Long | Ty::Ref | Ty::Void => I64,
        Ty::Vector => unreachable!("Cranelift never sees one"),
    }
}

/// As an argument or a result, which is in an integer register.
fn passed_type(ty: Ty) -> clif::Type {
    if matches!(ty, Ty::Int | Ty::Float) { I32 } else { I64 }
}

impl<'g> Lowerer<'g> {
    fn new(context: &'g Context<'g>, graph: &'g Graph, loops: &'g Loops) -> Lowerer<'g> {
        let mut signature = clif::Signature::new(CallConv::SystemV);
        let mut parameters = [I64; 1 + abi::REGISTER_ARGUMENTS];
        for node in graph[BlockId::ENTRY].nodes.iter().map(|&value| &graph[value]) {
            if let Op::Parameter(position) = node.op
                && let Some(parameter) = parameters.get_mut(1 + usize::from(position))
            {
                *parameter = passed_type(node.ty);
            }
        }
        signature.params.extend(parameters.map(AbiParam::new));
        let result = Some(Ty::of_result(context.root)).filter(|&ty| ty != Ty::Void);
        signature.returns.extend(result.map(|ty| AbiParam::new(passed_type(ty))));
        let mut function = clif::Function::with_name_signature(clif::UserFuncName::default(), signature);
        let frame = function.create_sized_stack_slot(clif::StackSlotData::new(clif::StackSlotKind::ExplicitSlot, 0, 2));
        let block = function.dfg.make_block();
        function.layout.append_block(block);
        for parameter in parameters {
            function.dfg.append_block_param(block, parameter);
        }
        let mut is_masked = vec![false; graph.nodes.len()];
        for (_, node) in graph.placed().filter(|(_, node)| node.op == Op::Binary(Binary::And)) {
            is_masked[node.args[0].index()] |= graph.constant(node.args[1]) == Some(0xff);
        }
        Lowerer {
            graph,
            context,
            loops,
            liveness: Liveness::of(graph),
            function,
            frame,
            block,
            is_cold: false,
            held: Vec::new(),
            needed_until: vec![0; graph.nodes.len()],
            position: 0,
            values: vec![None; graph.nodes.len()],
            extended: Vec::new(),
            is_masked,
            unsigned_bytes: HashMap::default(),
            declined: None,
            starts: graph.blocks.iter().map(|_| None).collect(),
            open: graph.blocks.iter().map(|_| None).collect(),
            merges: vec![None; graph.blocks.len()],
            pool: Vec::new(),
            pool_symbols: HashMap::default(),
            signatures: HashMap::default(),
            sites: Vec::new(),
            strips: Vec::new(),
            exits: HashMap::default(),
            exit_tables: Exits::default(),
            is_too_large: false,
        }
    }

    fn ins(&mut self) -> Appender<'_> {
        Appender(FuncCursor::new(&mut self.function).at_bottom(self.block))
    }

    fn new_block(&mut self, is_cold: bool) -> clif::Block {
        let block = self.function.dfg.make_block();
        self.function.layout.append_block(block);
        if is_cold {
            self.function.layout.set_cold(block);
        }
        block
    }

    fn is_cold(&self, block: BlockId) -> bool {
        let header = self.loops.around(block).map(|each| each.header);
        let usual = header.map_or(1.0, |header| self.graph[header].frequency);
        self.graph[block].frequency < COLD * usual.max(1.0)
    }

    fn lower_block(&mut self, block: BlockId) {
        let graph = self.graph;
        self.is_cold = self.is_cold(block);
        self.extended.clear();
        match self.starts[block.index()].take() {
            Some(start) => (self.block, self.held) = (start.block, start.held),
            None if block == BlockId::ENTRY => {}
            None => self.start_merge(block),
        }
        for held in &self.held {
            self.needed_until[held.value.index()] = 0;
        }
        for (&value, position) in graph[block].nodes.iter().zip(1..) {
            for used in liveness::uses(graph, &graph[value]) {
                self.needed_until[used.index()] = position;
            }
        }
        for value in &self.liveness.on_exit[block.index()] {
            self.needed_until[value.index()] = u32::MAX;
        }
        self.forget_dead(0);
        for (position, &value) in graph[block].nodes.iter().enumerate() {
            self.position = position;
            let first = self.function.dfg.num_insts();
            self.lower_node(block, value);
            self.note_place(first, &graph[value]);
        }
    }

    fn lower_node(&mut self, block: BlockId, value: Value) {
        let node = &self.graph[value];
        let args = &node.args[..];
        let result = match node.op {
            Op::Phi | Op::KeepAlive => return,
            Op::Const(_) | Op::Object(_) | Op::Virtual | Op::Box(_) | Op::LoopEntry => {
                unreachable!("no block has one by now")
            }
            Op::Parameter(position) => self.parameter(position.into(), node.ty),
            Op::Unary(op) => self.unary(op, node.ty, args[0]),
            Op::Binary(op) => self.binary(op, args[0], args[1]),
            Op::MultiplyAdd => {
                let [x, y, z] = [0, 1, 2].map(|at| self.primitive(args[at]));
                self.ins().fma(x, y, z)
            }
            Op::Order(order) => self.order(order, args[0], args[1]),
            Op::Flag(test, holds) => self.flag(test, holds, args),
            Op::Select(test) => self.select(test, args),
            Op::Length => self.length(args[0]),
            Op::ClassOf => {
                let object = self.address(args[0]);
                self.class_of(object)
            }
            Op::Thread(slot) => {
                let thread = self.thread();
                self.ins().uload32(MEMORY, thread, abi::thread_slot(slot))
            }
            Op::Load(location, order) => self.load(location, order, value),
            Op::Store { location, order, marks_card } => {
                return self.store(location, self.own_order(block, order), marks_card, args);
            }
            Op::Unsafe { access, kind, order } => match self.unsafe_access(access, kind, order, args) {
                Some(result) => result,
                None => return,
            },
            Op::RawStore(kind, _) => return self.raw_store(kind, args),
            Op::Strip { lanes, descends } => return self.strip(block, lanes, descends, args[0]),
            // Its strip has lowered it.
            Op::Vector(..) => return,
            Op::Fence(order) => return self.fence(order),
            Op::ConstructorFence => return self.fence(MemoryOrder::Release),
            Op::New(class) => {
                let address = self.allocate(class, node);
                return self.hold(value, Form::Address, address);
            }
            Op::Lock | Op::Unlock => return self.monitor(node),
            Op::Poll { .. } => return self.poll(node),
            Op::Guard(test, holds) => return self.guard(test, holds, node),
            Op::Call(..) | Op::Service(_) | Op::Routine(..) => return self.call(block, value),
            Op::Declined => {
                let declined = self.declined.expect("it follows a routine");
                self.ins().ireduce(I32, declined)
            }
            Op::Caught => self.take_exception(),
            // The call before it has ended the block.
            Op::Catch(_) => return,
            Op::Jump if self.graph[block].successors[0] <= block => return self.jump(block),
            Op::Jump => {
                self.open[block.index()] = Some(Open { block: self.block, held: std::mem::take(&mut self.held) });
                return;
            }
            Op::Branch(test) => return self.branch(block, test, args),
            Op::Switch(table) => return self.switch(block, table, args[0]),
            Op::Return => {
                let result = args.first().map(|&result| self.passed(result));
                self.ins().return_(result.as_slice());
                return;
            }
            Op::Deoptimize => {
                let exit = self.exit(node);
                self.ins().jump(exit, &[]);
                return;
            }
            Op::Unreachable => return self.unreachable(),
        };
        self.define(value, result);
    }

    fn define(&mut self, value: Value, result: clif::Value) {
        match self.graph[value].ty {
            Ty::Ref => self.hold(value, Form::Compressed, result),
            _ => self.values[value.index()] = Some(result),
        }
    }

    /// A constant is made anew for each use, which mostly becomes an immediate.
    fn primitive(&mut self, value: Value) -> clif::Value {
        match (self.graph[value].op, self.graph[value].ty) {
            (Op::Const(bits), Ty::Int) => self.int(bits as u32),
            (Op::Const(bits), Ty::Float) => self.ins().f32const(clif::immediates::Ieee32::with_bits(bits as u32)),
            (Op::Const(bits), Ty::Double) => self.ins().f64const(clif::immediates::Ieee64::with_bits(bits as u64)),
            (Op::Const(bits), _) => self.ins().iconst(I64, bits),
            _ => self.values[value.index()].expect("a value is lowered before its uses"),
        }
    }

    fn int(&mut self, bits: u32) -> clif::Value {
        self.ins().iconst(I32, i64::from(bits))
    }

    /// In the form in which a call passes it.
    fn passed(&mut self, value: Value) -> clif::Value {
        match (self.graph[value].ty, self.graph.constant(value)) {
            (Ty::Ref, _) => self.compressed(value),
            (Ty::Float, Some(bits)) => self.int(bits as u32),
            (Ty::Double, Some(bits)) => self.ins().iconst(I64, bits),
            (ty, _) => {
                let value = self.primitive(value);
                self.reinterpret(value, passed_type(ty))
            }
        }
    }

    fn reinterpret(&mut self, value: clif::Value, to: clif::Type) -> clif::Value {
        if self.function.dfg.value_type(value) == to {
            value
        } else {
            self.ins().bitcast(to, MemFlagsData::new(), value)
        }
    }

    fn parameter(&mut self, position: usize, ty: Ty) -> clif::Value {
        if position < abi::REGISTER_ARGUMENTS {
            let passed = self.function.dfg.block_params(self.block)[1 + position];
            return self.reinterpret(passed, machine_type(ty));
        }
        self.read_buffer(position, ty)
    }

    fn thread(&mut self) -> clif::Value {
        self.ins().get_pinned_reg(I64)
    }

    fn read_buffer(&mut self, word: usize, ty: Ty) -> clif::Value {
        let (thread, offset) = (self.thread(), abi::ARGUMENTS + 8 * word as i32);
        if ty == Ty::Ref {
            self.ins().uload32(MEMORY, thread, offset)
        } else {
            self.ins().load(machine_type(ty), MEMORY, thread, offset)
        }
    }

    fn write_buffer(&mut self, thread: clif::Value, first: usize, words: &[clif::Value]) {
        for (word, &value) in (first..).zip(words) {
            self.ins().store(MEMORY, value, thread, abi::ARGUMENTS + 8 * word as i32);
        }
    }

    fn pool_index(&mut self, entry: PoolEntry) -> usize {
        if let Some(index) = self.pool.iter().position(|&other| other == entry) {
            return index;
        }
        self.pool.push(entry);
        self.pool.len() - 1
    }

    fn pooled(&mut self, entry: PoolEntry) -> clif::Value {
        let symbol = self.pool_symbols.get(&entry).copied().unwrap_or_else(|| {
            let name = clif::UserExternalName::new(0, self.pool_index(entry) as u32);
            let name = clif::ExternalName::user(self.function.declare_imported_user_function(name));
            let symbol = self.function.create_global_value(clif::GlobalValueData::Symbol {
                name,
                offset: 0.into(),
                colocated: false,
                tls: false,
            });
            *self.pool_symbols.entry(entry).or_insert(symbol)
        });
        self.ins().symbol_value(I64, symbol)
    }

    fn pooled_class(&mut self, class: ClassRef) -> clif::Value {
        self.pooled(PoolEntry::Object(self.context.vm.class_object(class)))
    }

    fn unreachable(&mut self) {
        self.ins().trap(clif::TrapCode::unwrap_user(1));
    }

    /// Makes the blocks at which the successors of a branch start, with the references as they are now.
    fn start_successors(&mut self, block: BlockId) -> Vec<clif::Block> {
        let mut starts = Vec::new();
        for &successor in &self.graph[block].successors {
            let block = self.new_block(self.is_cold(successor));
            self.starts[successor.index()] = Some(Open { block, held: self.held.clone() });
            starts.push(block);
        }
        starts
    }
}

/// Adds one instruction to the end of a block.
struct Appender<'f>(FuncCursor<'f>);

impl<'f> InstBuilderBase<'f> for Appender<'f> {
    fn data_flow_graph(&self) -> &clif::DataFlowGraph {
        &self.0.func.dfg
    }

    fn data_flow_graph_mut(&mut self) -> &mut clif::DataFlowGraph {
        &mut self.0.func.dfg
    }

    fn build(mut self, data: clif::InstructionData, ty: clif::Type) -> (clif::Inst, &'f mut clif::DataFlowGraph) {
        let inst = self.0.func.dfg.make_inst(data);
        self.0.func.dfg.make_inst_results(inst, ty);
        self.0.insert_inst(inst);
        (inst, &mut self.0.func.dfg)
    }

    fn build_aux_inst(&mut self, data: clif::InstructionData, ty: clif::Type) -> clif::Inst {
        let inst = self.0.func.dfg.make_inst(data);
        self.0.func.dfg.make_inst_results(inst, ty);
        self.0.insert_inst(inst);
        inst
    }
}
