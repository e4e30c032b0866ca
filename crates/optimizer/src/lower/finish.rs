//! Giving the chunks their places, and making the frame maps from where the calls have ended up.

use super::exits::Stub;
use std::ops::Range;

use grimsey_compiler::{Catch, Exit, FrameMaps, Optimized, Place, Point, Recipe, Source};

use super::Lowerer;
use super::chunks::{Label, Position};
use super::register_set::RegSet;
use super::x86_64::Frame;

/// The stack is checked before the frame is made, so this must be well within the stack's reserve.
const MAX_FRAME_SIZE: u32 = 16 << 10;

/// The calls at which the stack can be walked.
#[derive(Default)]
pub struct Sites {
    all: Vec<Site>,
    live_slots: Vec<u16>,
    /// Each guard of an assumption, and its exit.
    pub assumptions: Vec<(Position, Label)>,
}

struct Site {
    position: Position,
    place: u32,
    live: Range<u32>,
    registers: RegSet,
    /// One of [`Tables::handlers`](crate::ir::Tables::handlers), and where each of those starts.
    handlers: Option<(u32, Vec<Label>)>,
}

impl Lowerer<'_> {
    /// For the call that has just been written. The collector finds `registers` in the frame of its stub.
    pub fn note_site(&mut self, place: u32, registers: RegSet) {
        let (slots, sites) = (self.stored_references(), &mut self.sites);
        if !sites.live_slots.ends_with(&slots) {
            sites.live_slots.extend(&slots);
        }
        let live = (sites.live_slots.len() - slots.len()) as u32..sites.live_slots.len() as u32;
        sites.all.push(Site { position: self.asm.chunks.position(), place, live, registers, handlers: None });
    }

    pub fn note_handlers(&mut self, handlers: u32, labels: &[Label]) {
        self.sites.all.last_mut().expect("a call comes before its handlers").handlers = Some((handlers, labels.into()));
    }

    /// `size` is that of the graph before lowering.
    pub fn finish(mut self, body: Label, checks_stack: bool, size: u32) -> Result<Optimized, &'static str> {
        let tables = &self.graph.tables;
        for &holder in &tables.holders {
            self.pooled_class(holder);
        }
        if self.is_too_large || self.recipes.len().max(self.exits.tables.literals.len()) > u16::MAX.into() {
            return Err("it is too large");
        }
        let frame = Frame::new(self.slots.size(), self.registers.opened, self.has_calls);
        if frame.size > MAX_FRAME_SIZE {
            return Err("its frame is too large");
        }
        let exit_calls = self.write_exits(&frame);
        let entry = self.asm.prologue(&frame, checks_stack, body);
        let linked = self.asm.link(entry, &frame);

        let mut maps = FrameMaps::default();
        (maps.frame_size, maps.saved_registers) = (frame.size, frame.saved_registers());
        maps.places = tables.places.iter().map(|place| Place::new(place.method, place.index, place.caller)).collect();
        maps.live_slots = self.sites.live_slots;
        for Site { position, place, live, registers, handlers } in self.sites.all {
            let first = maps.catches.len() as u32;
            if let Some((handlers, labels)) = handlers {
                let catches = tables.handlers[handlers as usize].iter().zip(labels);
                maps.catches.extend(catches.map(|(&class, label)| Catch::new(class, linked.start(label))));
            }
            let (offset, catches) = (linked.offset(position), first..maps.catches.len() as u32);
            maps.points.push(Point { offset, place, live, registers: registers.0 as u16, catches });
        }
        maps.points.sort_unstable_by_key(|point| point.offset);

        let mut exits = self.exits.tables;
        for (exit, position) in exits.all.iter_mut().zip(exit_calls) {
            exit.offset = linked.offset(position);
        }
        exits.all.sort_unstable_by_key(|exit: &Exit| exit.offset);
        exits.assumptions =
            self.sites.assumptions.iter().map(|&(at, exit)| (linked.offset(at), linked.start(exit))).collect();
        number_objects(&mut exits, &self.recipes);
        maps.set_exits(exits);

        if self.context.settings.wants_positions {
            let known =
                self.positions.iter().filter(|it| linked.has_code_at(it.0) && (it.1 as usize) < maps.places.len());
            let mut positions: Vec<(u32, u32)> =
                known.map(|&(position, place)| (linked.offset(position), place)).collect();
            positions.sort_by_key(|position| position.0);
            self.context.vm.annotate(positions.into(), tables.remarks.clone());
        }
        let (recipes, guarded_inlines) = (self.recipes, tables.guarded_inlines);
        Ok(Optimized {
            code: linked.code,
            recipes,
            relocations: linked.relocations,
            maps: maps.into(),
            size,
            guarded_inlines,
        })
    }

    /// Returns where each one's call ends.
    fn write_exits(&mut self, frame: &Frame) -> Vec<Position> {
        let mut calls = Vec::new();
        for (number, Stub { label, place, vectors }) in std::mem::take(&mut self.exits.stubs).into_iter().enumerate() {
            self.place = self.place.and(Some(self.exits.tables.all[number].origin));
            self.start(label);
            for vector in vectors {
                self.asm.hand_over(vector);
            }
            let position = self.asm.deoptimize(frame);
            self.sites.all.push(Site { position, place, live: 0..0, registers: RegSet::default(), handlers: None });
            calls.push(position);
        }
        calls
    }
}

/// Exits have named constant objects by their recipes, and the runtime knows them by their places in the class pool.
fn number_objects(exits: &mut grimsey_compiler::Exits, recipes: &[Recipe]) {
    let counts = recipes.iter().scan(0, |count, recipe| {
        Some(std::mem::replace(count, *count + u16::from(matches!(recipe, Recipe::Object(_)))))
    });
    let places: Vec<u16> = counts.collect();
    for source in exits.sources_mut() {
        if let Source::Pool(number) = source {
            *number = places[usize::from(*number)];
        }
    }
}
