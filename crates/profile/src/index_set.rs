//! A set of 16-bit indexes, as a bitmap without its empty words.
//!
//! A plain bitmap would let four bytes of input claim 8 KB of memory; a tree would make merging walk every element.

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct IndexSet {
    /// Word numbers, ascending, with their bits, which are never all zero.
    words: Vec<(u16, u64)>,
}

impl IndexSet {
    #[inline]
    pub fn insert(&mut self, index: u16) {
        self.insert_word(index / 64, 1 << (index % 64));
    }

    #[inline(always)]
    pub fn insert_word(&mut self, number: u16, bits: u64) {
        match self.words.last_mut() {
            Some(last) if last.0 == number => last.1 |= bits,
            _ if bits == 0 => {}
            Some(last) if last.0 > number => self.insert_earlier_word(number, bits),
            _ => self.words.push((number, bits)),
        }
    }

    fn insert_earlier_word(&mut self, number: u16, bits: u64) {
        match self.position(number) {
            Ok(at) => self.words[at].1 |= bits,
            Err(at) => self.words.insert(at, (number, bits)),
        }
    }

    fn position(&self, number: u16) -> Result<usize, usize> {
        self.words.binary_search_by_key(&number, |word| word.0)
    }

    pub fn contains(&self, index: u16) -> bool {
        self.position(index / 64).is_ok_and(|at| self.words[at].1 >> (index % 64) & 1 == 1)
    }

    pub fn union(&mut self, other: &Self) {
        let mut at = 0;
        for &(number, bits) in &other.words {
            while self.words.get(at).is_some_and(|word| word.0 < number) {
                at += 1;
            }
            match self.words.get_mut(at) {
                Some(word) if word.0 == number => word.1 |= bits,
                _ => self.words.insert(at, (number, bits)),
            }
        }
    }

    pub fn words(&self) -> &[(u16, u64)] {
        &self.words
    }

    pub fn iter(&self) -> impl Iterator<Item = u16> + use<'_> {
        self.words.iter().flat_map(|&(number, bits)| set_bits(bits).map(move |bit| number * 64 + bit))
    }

    pub fn last(&self) -> Option<u16> {
        self.words.last().map(|&(number, bits)| number * 64 + bits.ilog2() as u16)
    }

    pub fn len(&self) -> usize {
        self.words.iter().map(|word| word.1.count_ones() as usize).sum()
    }

    pub fn is_empty(&self) -> bool {
        self.words.is_empty()
    }
}

pub(crate) fn set_bits(mut bits: u64) -> impl Iterator<Item = u16> {
    std::iter::from_fn(move || {
        let lowest = (bits != 0).then(|| bits.trailing_zeros() as u16)?;
        bits &= bits - 1;
        Some(lowest)
    })
}

impl FromIterator<u16> for IndexSet {
    fn from_iter<I: IntoIterator<Item = u16>>(indexes: I) -> Self {
        let mut set = Self::default();
        for index in indexes {
            set.insert(index);
        }
        set
    }
}

/// Collects indexes that mostly ascend. Whether one starts a new word is a coin toss, so no branch depends on it.
pub(crate) struct Collector {
    words: Vec<(u16, u64)>,
    at: usize,
    current: (u16, u64),
}

impl Collector {
    /// Has room for `count` indexes, or for any number if they ascend.
    pub fn new(count: usize, ascending: bool) -> Self {
        let words = if ascending { count.min(usize::from(u16::MAX / 64)) } else { count };
        Self { words: vec![(0, 0); words + 1], at: 0, current: (0, 0) }
    }

    #[inline]
    pub fn push(&mut self, index: u16) {
        let is_new = index / 64 != self.current.0;
        self.at += usize::from(is_new);
        self.current = (index / 64, std::hint::select_unpredictable(is_new, 0, self.current.1) | 1 << (index % 64));
        self.words[self.at] = self.current;
    }

    pub fn add_to(self, set: &mut IndexSet) {
        for &(number, bits) in &self.words[..=self.at] {
            set.insert_word(number, bits);
        }
    }
}
