//! Machine code in pieces that have no place yet. Each is straight code, and says where it goes on.

use std::ops::{Index, Range};

use super::x86_64::Cond;

/// Names a chunk.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Label(pub u32);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum End {
    Goto(Label),
    /// To the first if the condition holds.
    Branch(Cond, Label, Label),
    Return,
    /// Its last instruction does not go on.
    Stop,
}

pub struct Chunk {
    /// In [`Chunks::bytes`].
    pub bytes: Range<u32>,
    pub end: End,
    pub frequency: f32,
    pub is_cold: bool,
    /// It has a loop within itself.
    pub is_loop: bool,
}

#[derive(Clone, Copy)]
pub struct Position {
    pub chunk: Label,
    pub offset: u32,
}

#[derive(Default)]
pub struct Chunks {
    pub all: Vec<Chunk>,
    /// In the order in which they were written.
    pub bytes: Vec<u8>,
    current: Label,
}

impl Label {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

impl Chunks {
    pub fn label(&mut self, frequency: f32, is_cold: bool) -> Label {
        self.all.push(Chunk { bytes: 0..0, end: End::Stop, frequency, is_cold, is_loop: false });
        Label(self.all.len() as u32 - 1)
    }

    /// For a chunk that follows this share of the current one's runs.
    pub fn label_like_current(&mut self, share: f32) -> Label {
        let Chunk { frequency, is_cold, .. } = self[self.current];
        self.label(frequency * share, is_cold)
    }

    pub fn start(&mut self, label: Label) {
        self.current = label;
        self.all[label.index()].bytes.start = self.bytes.len() as u32;
    }

    pub fn end(&mut self, end: End) {
        let chunk = &mut self.all[self.current.index()];
        (chunk.bytes.end, chunk.end) = (self.bytes.len() as u32, end);
    }

    pub fn position(&self) -> Position {
        Position { chunk: self.current, offset: self.bytes.len() as u32 - self[self.current].bytes.start }
    }

    /// The first chunk from `label` on that does more than go to another.
    pub fn destination(&self, label: Label) -> Label {
        let onwards = |&label: &Label| match &self[label] {
            Chunk { bytes, end: End::Goto(next), .. } if bytes.is_empty() => Some(*next),
            _ => None,
        };
        // A loop may be empty.
        std::iter::successors(Some(label), onwards).take(self.all.len()).last().unwrap_or(label)
    }
}

impl Index<Label> for Chunks {
    type Output = Chunk;

    fn index(&self, label: Label) -> &Chunk {
        &self.all[label.index()]
    }
}
