//! The work of a traversal, in pieces that can pass from one thread to another.

use std::ops::Range;

use crate::barrier::CARD;
use crate::pool::Pool;
use crate::{Ref, Slot};

/// A thread looks whether another needs work, or whether it must stop, after so many objects.
const TURN: u32 = if cfg!(loom) { 1 } else { 1024 };
/// Fewer elements than this are not worth handing over.
const LEAST_SHARED_ELEMENTS: usize = 2048;
/// The most bytes of heap in a packet of cards.
const CARD_BATCH: usize = 256 * CARD;

pub(crate) enum Packet<T> {
    Items(Vec<T>),
    Elements(&'static [Slot]),
    /// Runs of cards, in address order.
    Cards(Vec<Range<usize>>),
    /// Objects that only the model can trace.
    Irregular(Vec<Ref>),
}

/// One thread's work, and the pool through which it shares that.
pub(crate) struct Stack<'p, T> {
    pub items: Vec<T>,
    /// The parts of long arrays that have not been looked at.
    pub arrays: Vec<&'static [Slot]>,
    pub irregular: Vec<Ref>,
    pool: &'p Pool<Packet<T>>,
    /// The objects that are left of this turn.
    turn: u32,
}

impl<'p, T> Stack<'p, T> {
    pub fn new(pool: &'p Pool<Packet<T>>) -> Stack<'p, T> {
        Stack { items: Vec::new(), arrays: Vec::new(), irregular: Vec::new(), pool, turn: TURN }
    }

    /// Takes a packet on, but for runs of cards, which it returns.
    pub fn accept(&mut self, packet: Packet<T>) -> Vec<Range<usize>> {
        match packet {
            Packet::Items(items) => self.items.extend(items),
            Packet::Elements(elements) => self.arrays.push(elements),
            Packet::Irregular(objects) => self.irregular.extend(objects),
            Packet::Cards(runs) => return runs,
        }
        Vec::new()
    }

    /// Counts an object, and returns whether that has ended a turn.
    #[inline(always)]
    pub fn count(&mut self) -> bool {
        self.turn -= 1;
        let has_ended = self.turn == 0;
        if has_ended {
            self.end_turn();
        }
        has_ended
    }

    #[cold]
    fn end_turn(&mut self) {
        self.turn = TURN;
        if self.pool.is_hungry()
            && let Some(packet) = self.split()
        {
            self.pool.give(packet);
        }
    }

    /// For a helper, which has no model.
    pub fn pass_irregular_to_leader(&mut self) {
        if !self.irregular.is_empty() {
            self.pool.give_to_leader(Packet::Irregular(std::mem::take(&mut self.irregular)));
        }
    }

    /// Closes the pool, and leaves there all but the irregular objects.
    pub fn give_up(&mut self) {
        self.pool.close();
        for elements in self.arrays.drain(..) {
            self.pool.give(Packet::Elements(elements));
        }
        if !self.items.is_empty() {
            self.pool.give(Packet::Items(std::mem::take(&mut self.items)));
        }
    }

    /// Up to `count` elements of the newest array.
    #[inline]
    pub fn next_elements(&mut self, count: usize) -> Option<&'static [Slot]> {
        let elements = self.arrays.pop()?;
        if elements.len() > count {
            self.arrays.push(&elements[count..]);
        }
        Some(&elements[..count.min(elements.len())])
    }

    /// Takes the older half, which mostly leads to more.
    fn split(&mut self) -> Option<Packet<T>> {
        if let Some(elements) = self.arrays.first_mut().filter(|elements| elements.len() >= LEAST_SHARED_ELEMENTS) {
            let later;
            (*elements, later) = elements.split_at(elements.len() / 2);
            return Some(Packet::Elements(later));
        }
        if self.arrays.len() > 1 {
            return Some(Packet::Elements(self.arrays.remove(0)));
        }
        let half = self.items.len() / 2;
        (half > 0).then(|| Packet::Items(self.items.drain(..half).collect()))
    }
}

/// Gathers cards, in address order, into packets.
#[derive(Default)]
pub(crate) struct CardBatches {
    batches: Vec<Vec<Range<usize>>>,
    /// What the last batch can still take.
    room: usize,
    bytes: usize,
}

impl CardBatches {
    /// `card` is a card, or its part in a space.
    #[inline]
    pub fn push(&mut self, card: Range<usize>) {
        if self.room == 0 {
            self.batches.push(Vec::new());
            self.room = CARD_BATCH;
        }
        self.room -= CARD;
        self.bytes += CARD;
        let runs = self.batches.last_mut().expect("there is a batch with room");
        match runs.last_mut() {
            Some(run) if run.end == card.start => run.end = card.end,
            _ => runs.push(card),
        }
    }

    /// `later` has only higher addresses.
    pub fn append(&mut self, mut later: CardBatches) {
        self.batches.append(&mut later.batches);
        (self.room, self.bytes) = (0, self.bytes + later.bytes);
    }

    pub fn runs(&self) -> impl Iterator<Item = Range<usize>> {
        self.batches.iter().flatten().cloned()
    }

    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// The lowest last, since a pool gives that out first.
    pub fn into_packets<T>(self) -> Vec<Packet<T>> {
        self.batches.into_iter().rev().map(Packet::Cards).collect()
    }
}

/// The elements that lie in `range`.
#[inline(always)]
pub(crate) fn elements_within<'a>(elements: &'a [Slot], range: &Range<usize>) -> &'a [Slot] {
    let index = |at: usize| (at.saturating_sub(elements.as_ptr() as usize) / 4).min(elements.len());
    &elements[index(range.start)..index(range.end)]
}
