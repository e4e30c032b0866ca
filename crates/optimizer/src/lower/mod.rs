//! The back end: from the graph to machine code, by the conventions of [`grimsey_compiler::abi`].
//!
//! [`selection`] decides which nodes become parts of other instructions, and [`uses`] how soon each value is needed. Then one
//! walk through the blocks gives out [`registers`] and writes each node's instructions, in [`chunks`]. A block's end waits until
//! its [merge](merges) has decided where it wants each value. [`layout`] orders the chunks by their frequencies.
//!
//! The allocator is Braun and Hack's (2009): it gives up the register whose value is needed last, and stores a value only on a
//! path that needs that. So a cold call costs the hot path nothing, and nor does a guard, whose [exit](exits) only notes where
//! each value is.
//!
//! Invariant: a node takes all its registers before its first branch, so that all its paths agree on them.
//!
//! Cranelift was the other way. `docs/optimizer.md` compares the two.

mod addressing;
mod chunks;
mod exits;
mod finish;
mod hints;
mod layout;
mod merges;
mod moves;
mod register_set;
mod registers;
mod selection;
mod slots;
mod uses;
mod x86_64;

use chunks::{Label, Position};
use foldhash::HashMap;
use grimsey_compiler::{ClassRef, ObjectId, Optimized, Recipe};
use hints::Hints;
use merges::{Assignment, Merge};
use registers::Registers;
use selection::{Mode, Selection};
use slots::Slots;
use uses::{NextUses, Uses};
use x86_64::Assembler;
pub use x86_64::Machine;

use crate::context::Context;
use crate::ir::*;

/// A block that runs less often than this, for each turn of its loop or each entry, goes to the end of the code.
const COLD: f32 = 0.003;

struct Lowerer<'g> {
    context: &'g Context<'g>,
    graph: &'g Graph,
    selection: &'g Selection,
    loops: &'g Loops,
    uses: &'g Uses,
    asm: Assembler,

    block: BlockId,
    next: NextUses,
    registers: Registers,
    hints: Hints,
    slots: Slots,

    /// For each block: where a branch to it leads, or where its jump goes on, with where the values are there.
    starts: Vec<Option<(Label, Assignment)>>,
    ends: Vec<Option<(Label, Assignment)>>,
    merges: Vec<Option<Merge>>,

    recipes: Vec<Recipe>,
    recipe_numbers: HashMap<Recipe, u16>,
    sites: finish::Sites,
    exits: exits::Exits,
    /// For tools: the current node's place, and from where on the code is for which.
    place: Option<u32>,
    positions: Vec<(Position, u32)>,
    /// Whether it calls anything but the runtime's deoptimisation.
    has_calls: bool,
    is_too_large: bool,
}

/// OSR code is entered by a jump, with no need to check the stack.
pub fn lower(machine: &Machine, context: &Context, graph: Graph, is_osr: bool) -> Result<Optimized, &'static str> {
    let (size, loops) = (graph.size() as u32, Loops::of(&graph));
    let selection = Selection::of(graph, &loops, machine);
    let (graph, uses) = (&selection.graph, Uses::of(&selection, &loops));
    let mut lowerer = Lowerer {
        context,
        graph,
        selection: &selection,
        loops: &loops,
        uses: &uses,
        asm: Assembler::new(machine, graph.placed().any(|(_, node)| node.ty == Ty::Packed)),
        block: BlockId::ENTRY,
        next: NextUses::new(graph),
        registers: Registers::new(graph),
        hints: Hints::of(&selection),
        slots: Slots::new(&selection, &uses),
        starts: graph.blocks.iter().map(|_| None).collect(),
        ends: graph.blocks.iter().map(|_| None).collect(),
        merges: graph.blocks.iter().map(|_| None).collect(),
        recipes: Vec::new(),
        recipe_numbers: HashMap::default(),
        sites: finish::Sites::default(),
        exits: exits::Exits::new(graph),
        place: None,
        positions: Vec::new(),
        has_calls: false,
        is_too_large: false,
    };
    let body = lowerer.label_for(BlockId::ENTRY);
    lowerer.starts[0] = Some((body, Assignment::default()));
    for block in graph.block_ids() {
        lowerer.lower_block(block);
    }
    let checks_stack = !is_osr && graph.placed().any(|(_, node)| node.op.is_call());
    lowerer.finish(body, checks_stack, size)
}

impl Lowerer<'_> {
    fn lower_block(&mut self, block: BlockId) {
        let (label, assignment) = self.starts[block.index()].take().unwrap_or_else(|| self.plan_merge(block));
        self.block = block;
        self.start(label);
        self.registers.resume(self.graph, &assignment);
        self.registers.promised = self.promised_around(block);
        self.next.enter(self.selection, self.uses, block);
        if block == BlockId::ENTRY {
            self.receive_parameters();
        }
        for (position, &value) in self.graph[block].nodes.iter().enumerate() {
            let node = &self.graph[value];
            if !matches!(node.op, Op::Phi | Op::Parameter(_)) {
                self.note_place(node.place);
            }
            self.next.advance(node.op);
            self.registers.begin_node(self.next.read());
            self.lower_node(position, value);
            self.registers.end_node(self.next.dying().chain(self.next.is_dead(value).then_some(value)));
        }
    }

    fn mode(&self, value: Value) -> Mode {
        self.selection.modes[value.index()]
    }

    fn label_for(&mut self, block: BlockId) -> Label {
        let header = self.loops.around(block).map(|each| each.header);
        let (usual, own) = (header.map_or(1.0, |header| self.graph[header].frequency), self.graph[block].frequency);
        self.asm.chunks.label(own, own < COLD * usual.max(1.0))
    }

    /// For code that runs about as often as the current.
    fn label(&mut self) -> Label {
        self.asm.chunks.label_like_current(1.0)
    }

    fn cold_label(&mut self) -> Label {
        self.asm.chunks.label(0.0, true)
    }

    fn start(&mut self, label: Label) {
        self.asm.chunks.start(label);
        if let Some(place) = self.place {
            self.note_place(place);
        }
    }

    fn note_place(&mut self, place: u32) {
        if self.context.settings.wants_positions {
            self.place = Some(place);
            self.positions.push((self.asm.chunks.position(), place));
        }
    }

    /// Gives each successor of the current block a label, and the values where they are now.
    fn start_successors(&mut self) -> Vec<Label> {
        let mut labels = Vec::new();
        for &successor in &self.graph[self.block].successors {
            let label = self.label_for(successor);
            self.starts[successor.index()] = Some((label, self.registers.assignment(self.uses.on_entry(successor))));
            labels.push(label);
        }
        labels
    }

    fn recipe(&mut self, recipe: Recipe) -> u16 {
        *self.recipe_numbers.entry(recipe).or_insert_with(|| {
            self.recipes.push(recipe);
            (self.recipes.len() - 1) as u16
        })
    }

    fn pooled(&mut self, object: ObjectId) -> u16 {
        self.recipe(Recipe::Object(object))
    }

    fn pooled_class(&mut self, class: ClassRef) -> u16 {
        self.pooled(self.context.vm.class_object(class))
    }
}
