//! Laws of reading, writing and merging, on random profiles of every version.

use std::collections::BTreeSet;

use grimsey_profile::{DexId, ErrorKind, Flags, InlineCache, Profile, Tally, TypeRef, Version};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

/// Method and type ids of four DEX files; no count is a multiple of 8, so no plane is aligned.
const SIZES: [(u16, u16); 4] = [(3, 2), (67, 9), (130, 70), (1001, 300)];
const DESCRIPTORS: [&str; 4] = ["La/B;", "[[I", "Lé/😀;", "Lz/Y$1;"];

/// One thing that a run saw. DEX files are named by their place in `SIZES`, never by profile index.
#[derive(Debug, Clone)]
enum Event {
    Class { dex: usize, class: u16 },
    Method { dex: usize, method: u16, flags: u16 },
    Call { dex: usize, method: u16, pc: u16, receivers: Vec<(usize, u16)>, state: u8 },
}

#[derive(Debug, Clone)]
struct Run {
    order: Vec<usize>,
    events: Vec<Event>,
}

fn run() -> impl Strategy<Value = Run> {
    let dex = || 0..SIZES.len();
    let event = prop_oneof![
        (dex(), any::<u16>()).prop_map(|(dex, class)| Event::Class { dex, class }),
        (dex(), any::<u16>(), any::<u16>()).prop_map(|(dex, method, flags)| Event::Method { dex, method, flags }),
        (dex(), 0..2u16, 0..2u16, vec((dex(), 0..2u16), 1..4), 0..12u8)
            .prop_map(|(dex, method, pc, receivers, state)| Event::Call { dex, method, pc, receivers, state }),
    ];
    (Just(vec![0, 1, 2, 3]).prop_shuffle(), 0..=SIZES.len(), vec(event, 0..30))
        .prop_map(|(order, listed, events)| Run { order: order[..listed].to_vec(), events })
}

fn version() -> impl Strategy<Value = Version> {
    prop::sample::select(Version::ALL)
}

fn list(profile: &mut Profile, dex: usize) -> u16 {
    let (version, (methods, types)) = (profile.version(), SIZES[dex]);
    let mut id = DexId::new(format!("base.apk{}classes{}.dex", version.key_separator(), dex + 2), dex as u32);
    id.method_ids = (version >= Version::V009).then_some(methods.into());
    id.type_ids = (version >= Version::V015).then_some(types.into());
    profile.add_dex_file(id).unwrap()
}

fn record(version: Version, run: &Run) -> Profile {
    let mut profile = Profile::new(version);
    for &dex in &run.order {
        list(&mut profile, dex);
    }
    for event in &run.events {
        match *event {
            Event::Class { .. } | Event::Call { .. } if version == Version::V001 => {}
            Event::Class { dex, class } => {
                let entry = list(&mut profile, dex);
                let class = match DESCRIPTORS.get(usize::from(class % 16)) {
                    Some(descriptor) if version >= Version::V015 => profile.add_extra_descriptor(descriptor).unwrap(),
                    _ => TypeRef::Id { dex: entry, index: class % SIZES[dex].1 },
                };
                profile.add_class(entry, class).unwrap();
            }
            Event::Method { dex, method, flags } => {
                let entry = list(&mut profile, dex);
                profile.add_method(entry, method % SIZES[dex].0, Flags::from_bits(flags) & version.flags()).unwrap();
            }
            Event::Call { dex, method, pc, ref receivers, state } => {
                let entry = list(&mut profile, dex);
                let mut name = |&(home, index): &(usize, u16)| match home != dex && version >= Version::V015 {
                    true => profile.add_extra_descriptor(DESCRIPTORS[home]).unwrap(),
                    false => TypeRef::Id { dex: list(&mut profile, home), index },
                };
                let cache = match state {
                    0 => InlineCache::Megamorphic,
                    1 => InlineCache::MissingTypes,
                    _ => receivers.iter().map(&mut name).collect(),
                };
                profile.add_inline_cache(entry, method, pc, cache).unwrap();
            }
        }
    }
    profile
}

/// A profile's content without any profile index, worked out apart from the library's own renumbering.
fn content(profile: &Profile) -> BTreeSet<String> {
    let name = |class: &TypeRef| match *class {
        TypeRef::Id { dex, index } => format!("{}#{index}", profile.dex_file(dex).unwrap().id().key),
        TypeRef::Extra(index) => profile.extra_descriptor(index).unwrap().to_owned(),
    };
    let mut facts = BTreeSet::new();
    for entry in profile.dex_files() {
        let mut note = |fact: String| facts.insert(format!("{:?} {fact}", entry.id()));
        note(String::new());
        for class in entry.classes() {
            note(format!("class {class}"));
        }
        for class in entry.extra_classes() {
            note(name(&TypeRef::Extra(class)));
        }
        for (method, flags) in entry.methods() {
            note(format!("method {method} {flags:?}"));
            for (pc, cache) in entry.inline_caches(method) {
                let receivers: BTreeSet<_> = cache.receivers().iter().map(name).collect();
                note(format!("site {method} {pc} {:?} {receivers:?}", std::mem::discriminant(cache)));
            }
        }
    }
    facts
}

fn merged(a: &Profile, b: &Profile) -> Profile {
    let mut result = a.clone();
    result.merge(b).unwrap();
    result
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn every_version_round_trips(version in version(), run in run()) {
        let profile = record(version, &run);
        prop_assert_eq!(Profile::from_bytes(&profile.to_bytes()?)?, profile);
    }

    #[test]
    fn a_merge_equals_recording_both_runs(version in version(), a in run(), b in run()) {
        let both = Run { order: [&a.order[..], &b.order].concat(), events: [&a.events[..], &b.events].concat() };
        prop_assert_eq!(content(&merged(&record(version, &a), &record(version, &b))), content(&record(version, &both)));
    }

    #[test]
    fn merging_is_commutative_down_to_the_bytes(version in version(), a in run(), b in run()) {
        let (a, b) = (record(version, &a), record(version, &b));
        prop_assert_eq!(content(&merged(&a, &b)), content(&merged(&b, &a)));
        prop_assert_eq!(merged(&a, &b).sorted().to_bytes()?, merged(&b, &a).sorted().to_bytes()?);
    }

    #[test]
    fn merging_is_associative(version in version(), a in run(), b in run(), c in run()) {
        let [a, b, c] = [a, b, c].map(|run| record(version, &run));
        prop_assert_eq!(content(&merged(&merged(&a, &b), &c)), content(&merged(&a, &merged(&b, &c))));
    }

    #[test]
    fn merging_is_idempotent_under_any_dex_order(version in version(), run in run()) {
        let profile = record(version, &run);
        let reversed = profile.sorted_by_key(|id| std::cmp::Reverse(id.checksum));
        prop_assert_eq!(content(&reversed), content(&profile));
        prop_assert_eq!(merged(&profile, &reversed), profile);
    }

    #[test]
    fn a_conflict_leaves_the_target_as_it_was(version in version(), a in run(), b in run()) {
        let (mut target, mut other) = (record(version, &a), record(version, &b));
        target.add_dex_file(DexId::new("last.apk", 1))?;
        other.add_dex_file(DexId::new("last.apk", 2))?;
        let before = target.clone();
        prop_assert_eq!(target.merge(&other).unwrap_err().kind(), ErrorKind::Conflict);
        prop_assert_eq!(target, before);
    }

    #[test]
    fn a_tally_does_not_depend_on_who_counted(version in version(), runs in vec(run(), 1..6), split in 0..6usize, quorum in 1..4u32) {
        let runs: Vec<_> = runs.iter().map(|run| record(version, run)).collect();
        let tally = |runs: &[Profile]| {
            let mut tally = Tally::new(version);
            for run in runs {
tally.add(run).unwrap();
}
            tally
        };
        let (first, second) = runs.split_at(split.min(runs.len()));
        let mut apart = tally(second);
        apart.merge(&tally(first))?;
        prop_assert_eq!(content(&apart.seen_by(quorum)), content(&tally(&runs).seen_by(quorum)));
        let union = runs.iter().fold(Profile::new(version), |all, run| merged(&all, run));
        prop_assert_eq!(content(&apart.seen_by(1)), content(&union));
    }

    #[test]
    fn a_truncated_file_is_an_error_with_a_place(version in version(), run in run(), cut in any::<prop::sample::Index>()) {
        let bytes = record(version, &run).to_bytes()?;
        prop_assert!(Profile::from_bytes(&bytes[..1 + cut.index(bytes.len() - 1)]).unwrap_err().place().is_some());
    }
}
