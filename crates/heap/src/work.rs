//! The work of a traversal, in pieces that can pass from one thread to another.

use std::ops::Range;

use crate::barrier::CARD;
use crate::{Ref, Slot};

/// A thread looks whether another needs work, or whether it must stop, after so many objects.
pub(crate) const TURN: u32 = 1024;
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

/// One thread's work.
pub(crate) struct Stack<T> {
    pub items: Vec<T>,
    /// The parts of long arrays that have not been looked at.
    pub arrays: Vec<&'static [Slot]>,
    pub irregular: Vec<Ref>,
}

impl<T> Stack<T> {
    pub fn new() -> Stack<T> {
        Stack { items: Vec::new(), arrays: Vec::new(), irregular: Vec::new() }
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
    pub fn split(&mut self) -> Option<Packet<T>> {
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
        let runs = self.batches.last_mut().expect("there is a batch with room");
        match runs.last_mut() {
            Some(run) if run.end == card.start => run.end = card.end,
            _ => runs.push(card),
        }
    }

    pub fn runs(&self) -> impl Iterator<Item = Range<usize>> {
        self.batches.iter().flatten().cloned()
    }

    pub fn bytes(&self) -> usize {
        self.batches.len() * CARD_BATCH - self.room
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
