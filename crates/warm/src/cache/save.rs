//! The end of a run: a pack with what is new, and the next entry.

use std::hash::{BuildHasher, RandomState};
use std::io;

use grimsey_classpath::rewritten_file;
use grimsey_runtime::sync::Mutex;
use grimsey_runtime::vm;

use super::entry::{EncodedAdvice, Entry, Header};
use super::lookup::Kinship;
use super::pack::{Key, Kind, PackWriter};
use super::packs::PACK_PREFIX;
use super::provenance::Provenance;
use super::recorder::Recorder;
use super::report::REPORT_PREFIX;
use super::{Cache, eviction};
use crate::observer::observe;

/// After this many saves, counts have added up as far as is useful, and only new code is worth another.
const COUNTING_SAVES: u32 = 16;

/// What the run has shown the entry that it started from to be.
#[derive(Clone, Copy, PartialEq)]
enum Heritage {
    /// This program's, though perhaps under other paths. The next entry takes its name, so that a program whose files get
    /// random names has only one.
    Same,
    /// That of another version of the program, or of one like it. They share packs.
    Similar,
    /// Only what this run has used of it is kept.
    Other,
}

fn check_files() -> io::Result<()> {
    match rewritten_file() {
        Some(path) => Err(io::Error::other(format!("{} was changed or touched during the run", path.display()))),
        None => Ok(()),
    }
}

impl Cache {
    /// Saves what is new. The caller must not hold up a safepoint.
    pub fn finish(&'static self) -> io::Result<()> {
        if self.store.is_read_only || !self.has_booted.load(std::sync::atomic::Ordering::Relaxed) {
            return Ok(());
        }
        vm().tiering.wind_down();
        // Records and classes borrow from classes that may die before they are written.
        let _guard = vm().classes.guard_metadata();
        let (mut recorder, mut name) = (Recorder::default(), self.program.entry_name(&self.setup));
        let outcome = self.save(&mut recorder, &mut name);
        self.write_report(&name, recorder, &outcome);
        match &outcome {
            Ok(Some(replaced)) => eviction::evict(&self.store, replaced),
            // Its time says how likely a program under other paths is to be this one.
            Ok(None) => self.store.touch(&name),
            Err(_) => eviction::evict(&self.store, &[]),
        }
        outcome.map(drop)
    }

    /// Returns the packs that the new entry no longer names, or `None` if nothing was new.
    fn save(&'static self, recorder: &mut Recorder, name: &mut String) -> io::Result<Option<Vec<String>>> {
        check_files()?;
        let earlier = self.kin();
        let saves = earlier.map_or(0, |entry| entry.header.saves);
        let (is_counting, pack) = (saves < COUNTING_SAVES, Mutex::new(PackWriter::new(&self.store)));
        let unused;
        (*recorder, unused) = self.classes.save_beside(&pack, is_counting, || {
            let record = move |t: &_| {
                let mut recorder = std::mem::take(&mut *self.recorder.lock());
                recorder.record_live(self, t);
                let unused = earlier.map(|entry| recorder.unused(self, entry));
                (recorder, unused.unwrap_or_default())
            };
            observe(record).ok_or(io::ErrorKind::TimedOut.into())
        })?;

        let (mut pack, heritage) = (pack.into_inner(), self.heritage(recorder));
        if let (Some(entry), Heritage::Same) = (earlier, heritage) {
            name.clone_from(&entry.name);
        }
        let is_new = !pack.is_empty() || !recorder.fresh.is_empty() || self.baseline.is_worth_a_save();
        if heritage == Heritage::Same && !is_new && !is_counting && !recorder.has_stale_code {
            return Ok(None);
        }
        let wants_unused = heritage != Heritage::Other;
        if wants_unused {
            for (key, record, EncodedAdvice(advice)) in unused {
                recorder.records.add(key, record, |out| out.bytes.extend_from_slice(advice));
            }
        }
        self.baseline.save(&mut pack);
        let (packs, pack_outcome) = self.finish_pack(pack, recorder, wants_unused);

        let is_pure = earlier.is_none_or(|entry| entry.provenance == self.provenance);
        let program = earlier.filter(|entry| entry.name == *name && !self.is_own()).map(|entry| &entry.header.program);
        let header = Header {
            setup: self.setup.clone(),
            program: program.unwrap_or(&self.program).clone(),
            saves: if heritage == Heritage::Other { 1 } else { saves.saturating_add(1) },
            methods: 0,
            jdk_classes: self.classes.loaded_from_image() as u32,
            packs: packs.clone(),
        };
        // Another run may have saved meanwhile.
        let mut replaced = Entry::header(&self.store, name).map_or(Vec::new(), |header| header.packs);
        check_files()?;
        recorder.records.write(&self.store, name, header, if is_pure { self.provenance } else { Provenance::MIXED })?;
        if let Some(entry) = earlier.filter(|entry| heritage == Heritage::Similar && self.takes_place_of(entry)) {
            self.store.remove(&entry.name);
            self.store.remove(&format!("{REPORT_PREFIX}{}", entry.name));
            replaced.extend_from_slice(&entry.header.packs);
        }
        replaced.retain(|pack| !packs.contains(pack));
        pack_outcome.map(|()| Some(replaced))
    }

    /// Returns the packs of the next entry. If the new one cannot be written, the records are still worth saving.
    fn finish_pack(
        &self,
        mut pack: PackWriter,
        recorder: &Recorder,
        wants_unused: bool,
    ) -> (Vec<String>, io::Result<()>) {
        let mut named = foldhash::HashSet::default();
        for code in recorder.records.code() {
            let key = Key::new(Kind::Optimized, code.key);
            named.insert(key);
            if let Some(bytes) = recorder.fresh.get(&code.key) {
                pack.add(key, bytes);
            }
        }
        let mut packs = self.packs.carry_over(&self.store, &mut pack, &named, wants_unused);
        if pack.is_empty() {
            return (packs, Ok(()));
        }
        let name = format!("{PACK_PREFIX}{:016x}", RandomState::new().hash_one(()));
        let outcome = check_files().and_then(|()| pack.publish(&name));
        packs.extend(outcome.is_ok().then_some(name));
        (packs, outcome)
    }

    fn heritage(&self, recorder: &Recorder) -> Heritage {
        let Some((Entry { header, .. }, kinship)) = &self.source else { return Heritage::Other };
        // Two projects that share a launcher and its libraries have most classes in common too.
        let is_unchanged = !recorder.has_stale_code
            && (self.classes.were_all_there()
                || self.classes.were_mostly_there() && self.program.matches(&header.program));
        match kinship {
            Kinship::Own => Heritage::Same,
            Kinship::Relative
                if is_unchanged && header.program.main == self.program.main && header.setup == self.setup =>
            {
                Heritage::Same
            }
            Kinship::Relative if is_unchanged || self.program.likeness(&header.program) > 0 => Heritage::Similar,
            Kinship::Relative | Kinship::Stranger => Heritage::Other,
        }
    }

    /// Whether the entry's program cannot be run again as it was, as after an upgrade or in a temporary folder.
    fn takes_place_of(&self, Entry { header, .. }: &Entry) -> bool {
        header.program.main == self.program.main
            && header.setup == self.setup
            && header.program.has_given_way_to(&self.program)
    }
}
