//! Merging by vote: counts how many runs saw each class, flag and receiver.

use foldhash::HashMap;

use crate::flags::FLAG_COUNT;
use crate::index_set::{IndexSet, set_bits};
use crate::merge::Renumbering;
use crate::{DexProfile, Flags, InlineCache, Profile, Result, TypeRef, Version};

/// Counts what a number of profiles saw, in memory that does not grow with their number.
#[derive(Debug, Clone)]
pub struct Tally {
    /// Gives every DEX file and descriptor its number.
    union: Profile,
    counts: Vec<DexCounts>,
    runs: u32,
}

#[derive(Debug, Clone, Default)]
struct DexCounts {
    classes: Counts,
    extra_classes: Counts,
    class_defs: Counts,
    methods: Counts,
    planes: [Counts; FLAG_COUNT],
    sightings: HashMap<((u16, u16), Sighting), u32>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
enum Sighting {
    Receiver(TypeRef),
    Megamorphic,
    MissingTypes,
}

/// A count for each 16-bit index. A block matches a word of an [`IndexSet`] and has one word for each binary digit of
/// its 64 counts, so that a whole word is counted by one addition with carry.
#[derive(Debug, Clone, Default)]
struct Counts(HashMap<u16, [u64; u32::BITS as usize]>);

impl Counts {
    fn count(&mut self, set: &IndexSet) {
        for &(number, bits) in set.words() {
            self.carry(number, bits, 0);
        }
    }

    fn add(&mut self, counts: impl Iterator<Item = (u16, u32)>) {
        for (index, count) in counts {
            for digit in set_bits(count.into()) {
                self.carry(index / 64, 1 << (index % 64), digit.into());
            }
        }
    }

    /// Adds 2 to the power of `digit` to each count of a block that `bits` selects.
    fn carry(&mut self, number: u16, mut bits: u64, digit: usize) {
        for word in &mut self.0.entry(number).or_default()[digit..] {
            (*word, bits) = (*word ^ bits, *word & bits);
            if bits == 0 {
                break;
            }
        }
    }

    fn get(&self, index: u16) -> u32 {
        let digits = self.0.get(&(index / 64)).into_iter().flatten();
        digits.rev().fold(0, |count, word| count << 1 | (word >> (index % 64) & 1) as u32)
    }

    /// The counts that are not zero, in no order.
    fn iter(&self) -> impl Iterator<Item = (u16, u32)> {
        let used = |digits: &[u64]| set_bits(digits.iter().fold(0, |any, word| any | word));
        let indexes = self.0.iter().flat_map(move |(number, digits)| used(digits).map(move |bit| number * 64 + bit));
        indexes.map(|index| (index, self.get(index)))
    }

    fn at_least(&self, runs: u32) -> IndexSet {
        self.iter().filter(|&(_, count)| count >= runs).map(|(index, _)| index).collect()
    }
}

impl Tally {
    /// A tally of no runs, for profiles of `version`.
    pub fn new(version: Version) -> Self {
        Self { union: Profile::new(version), counts: Vec::new(), runs: 0 }
    }

    /// How many runs were counted.
    pub fn runs(&self) -> u32 {
        self.runs
    }

    /// Counts one run. Fails, leaving the tally unchanged, where [`Profile::merge`] would.
    pub fn add(&mut self, run: &Profile) -> Result<()> {
        let places = self.admit(run, 1)?;
        for (entry, place) in run.dex_files().zip(places.dex.iter().flatten()) {
            let counts = &mut self.counts[usize::from(*place)];
            counts.classes.count(&entry.classes);
            counts.class_defs.count(&entry.class_defs);
            counts.methods.count(&entry.all_methods());
            for (counts, methods) in counts.planes.iter_mut().zip(&entry.planes) {
                counts.count(methods);
            }
            counts.add_extra_classes(entry.extra_classes().map(|index| (index, 1)), &places);
            for (&site, cache) in &entry.sites {
                let mut see = |sighting| counts.add_sighting(site, sighting, 1, &places);
                match cache {
                    InlineCache::Types(receivers) => {
                        for &class in receivers.iter() {
                            see(Sighting::Receiver(class));
                        }
                    }
                    InlineCache::Megamorphic => see(Sighting::Megamorphic),
                    InlineCache::MissingTypes => see(Sighting::MissingTypes),
                }
            }
        }
        Ok(())
    }

    /// Adds the runs that another tally counted, so that threads can count apart.
    pub fn merge(&mut self, other: &Self) -> Result<()> {
        let places = self.admit(&other.union, other.runs)?;
        for (theirs, place) in other.counts.iter().zip(places.dex.iter().flatten()) {
            let ours = &mut self.counts[usize::from(*place)];
            ours.classes.add(theirs.classes.iter());
            ours.class_defs.add(theirs.class_defs.iter());
            ours.methods.add(theirs.methods.iter());
            for (ours, theirs) in ours.planes.iter_mut().zip(&theirs.planes) {
                ours.add(theirs.iter());
            }
            ours.add_extra_classes(theirs.extra_classes.iter(), &places);
            for (&(site, sighting), &count) in &theirs.sightings {
                ours.add_sighting(site, sighting, count, &places);
            }
        }
        Ok(())
    }

    fn admit(&mut self, profile: &Profile, runs: u32) -> Result<Renumbering> {
        let places = self.union.merge_renumbered(profile)?;
        self.counts.resize_with(self.union.entries.len(), DexCounts::default);
        self.runs += runs;
        Ok(places)
    }

    /// What at least `runs` runs saw: each class, flag and receiver is judged alone.
    ///
    /// A method that enough runs saw, but under different flags, keeps its most frequent ones.
    pub fn seen_by(&self, runs: u32) -> Profile {
        let mut result = self.union.clone();
        for (entry, counts) in result.entries.values_mut().zip(&self.counts) {
            *entry = DexProfile::new(entry.id.clone());
            entry.classes = counts.classes.at_least(runs);
            entry.extra_classes = counts.extra_classes.at_least(runs);
            entry.class_defs = counts.class_defs.at_least(runs);
            for method in counts.methods.at_least(runs).iter() {
                let votes = counts.planes.each_ref().map(|plane| plane.get(method));
                let bar = runs.min(votes.into_iter().max().unwrap_or(0)).max(1);
                for plane in (0..FLAG_COUNT).filter(|&plane| votes[plane] >= bar) {
                    entry.set_flags(method, Flags::of_plane(plane));
                }
            }
            for (&(site, sighting), &count) in &counts.sightings {
                if count >= runs && entry.hot().contains(site.0) {
                    entry.sites.entry(site).or_default().merge(&match sighting {
                        Sighting::Receiver(class) => InlineCache::from_iter([class]),
                        Sighting::Megamorphic => InlineCache::Megamorphic,
                        Sighting::MissingTypes => InlineCache::MissingTypes,
                    });
                }
            }
        }
        result
    }
}

impl DexCounts {
    fn add_extra_classes(&mut self, counts: impl Iterator<Item = (u16, u32)>, places: &Renumbering) {
        self.extra_classes.add(counts.filter_map(|(index, count)| Some((places.extra[usize::from(index)]?, count))));
    }

    fn add_sighting(&mut self, site: (u16, u16), sighting: Sighting, count: u32, places: &Renumbering) {
        let sighting = match sighting {
            Sighting::Receiver(class) => places.apply(class).map_or(Sighting::MissingTypes, Sighting::Receiver),
            state => state,
        };
        *self.sightings.entry((site, sighting)).or_default() += count;
    }
}
