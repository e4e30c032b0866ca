//! The slots of the frame. A value has one for all its life, which it gets when it is first stored, and shares with values that
//! are never live beside it.

use std::ops::RangeInclusive;

use super::moves::Width;
use super::selection::Selection;
use super::uses::{Uses, kept_by};
use crate::ir::*;

/// A slot is named by its distance below the frame pointer, in these.
pub const UNIT: u32 = 4;

struct Slot {
    number: u16,
    width: Width,
    occupants: Vec<Value>,
}

pub struct Slots {
    /// For each value, the positions in the order of blocks between which it may be live.
    spans: Vec<RangeInclusive<u32>>,
    /// For each value, its position among the slots.
    places: Vec<Option<u32>>,
    all: Vec<Slot>,
    /// In units.
    size: u32,
}

impl Slots {
    pub fn new(selection: &Selection, uses: &Uses) -> Slots {
        let graph = &selection.graph;
        let (mut spans, mut position) = (vec![0..=0; graph.nodes.len()], 0);
        let extend = |span: &mut RangeInclusive<u32>, position| *span = *span.start()..=position;
        for block in graph.block_ids() {
            let start = position;
            for &value in &graph[block].nodes {
                let node = &graph[value];
                // These are there from the block's start.
                let is_early = matches!(node.op, Op::Phi | Op::Parameter(_) | Op::Declined);
                spans[value.index()] = if is_early { start } else { position }..=position;
                for used in selection.reads(node).into_iter().chain(kept_by(graph, node)) {
                    extend(&mut spans[used.index()], position);
                }
                position += 1;
            }
            for &(value, _) in uses.on_exit(block) {
                extend(&mut spans[value.index()], position);
            }
            position += 1;
        }
        Slots { spans, places: vec![None; graph.nodes.len()], all: Vec::new(), size: 0 }
    }

    /// A value that gets its slot now takes that of one of its `kin` if it can, which saves a move between them.
    pub fn of(&mut self, value: Value, width: Width, kin: impl Iterator<Item = Value>) -> u16 {
        let place = self.places[value.index()].map_or_else(|| self.assign(value, width, kin), |place| place as usize);
        self.all[place].number
    }

    fn assign(&mut self, value: Value, width: Width, kin: impl Iterator<Item = Value>) -> usize {
        let own = &self.spans[value.index()];
        let is_apart = |other: &Value| {
            self.spans[other.index()].end() < own.start() || own.end() < self.spans[other.index()].start()
        };
        let fits =
            |&place: &usize| self.all[place].width == width && self.all[place].occupants.iter().rev().all(is_apart);
        let shared =
            kin.filter_map(|other| Some(self.places[other.index()]? as usize)).chain(0..self.all.len()).find(fits);
        let place = shared.unwrap_or(self.all.len());
        if shared.is_none() {
            let units = width as u32 / UNIT;
            self.size = self.size.next_multiple_of(units.min(4)) + units;
            self.all.push(Slot { number: self.size as u16, width, occupants: Vec::new() });
        }
        self.all[place].occupants.push(value);
        self.places[value.index()] = Some(place as u32);
        place
    }

    /// In bytes.
    pub fn size(&self) -> u32 {
        self.size * UNIT
    }
}
