//! `--generate-test-profile`: a random profile with the shape of profman's. The numbers themselves differ, as they do
//! between profman's own builds.

use std::path::Path;

use fastrand::Rng;
use grimsey_profile::{DexId, Flags, Profile, Result, TypeRef, files};

use super::inputs::Apks;
use super::options::Options;
use super::{FAILED, Outcome, exit, usage};

const DEFAULT_DEX_FILES: u32 = 20;
const DEFAULT_PERCENT: u32 = 5;
/// Half of the indexes are drawn from this many, since real apps use the low ones most.
const FAVOURED: u16 = 10_000;

struct Generator {
    profile: Profile,
    random: Rng,
    method_percent: usize,
    class_percent: usize,
}

pub(super) fn generate(options: &Options, path: &Path) -> Outcome {
    let settings = &options.test_profile;
    let [method_percent, class_percent] =
        [settings.method_percent, settings.class_percent].map(|percent| percent.unwrap_or(DEFAULT_PERCENT) as usize);
    if method_percent.max(class_percent) > 100 {
        return usage("a percentage cannot be over 100");
    }
    let random = settings.seed.map_or_else(Rng::new, |seed| Rng::with_seed(seed.into()));
    let mut generator =
        Generator { profile: Profile::new(options.release.version(false)), random, method_percent, class_percent };
    if options.apks.is_empty() && options.locations.is_empty() {
        for number in 1..=settings.dex_files.unwrap_or(DEFAULT_DEX_FILES) {
            generator.invent_dex_file(number).map_err(exit(FAILED))?;
        }
    } else {
        options.require_apks_with_locations()?;
        generator.sample(&Apks::open_or_warn(options)?).map_err(exit(FAILED))?;
    }
    let bytes = generator.profile.to_bytes().map_err(exit(FAILED))?;
    files::replace(&[(path, &bytes)]).map_err(exit(FAILED))?;
    Ok(0)
}

impl Generator {
    fn invent_dex_file(&mut self, number: u32) -> Result<()> {
        let key = if number == 1 { "base.apk".to_owned() } else { format!("base.apk!classes{number}.dex") };
        let dex = self.profile.add_dex_file(DexId::new(key, 0).with_sizes(u16::MAX.into(), u16::MAX.into()))?;
        for (turn, method) in self.draw(self.method_percent).into_iter().enumerate() {
            self.profile.add_method(dex, method, alternating_flags(turn))?;
        }
        for index in self.draw(self.class_percent) {
            self.profile.add_class(dex, TypeRef::Id { dex, index })?;
        }
        // Sizes only grow, so a hopeless request need not run to its end.
        if number.is_power_of_two() { self.profile.to_bytes().map(drop) } else { Ok(()) }
    }

    fn draw(&mut self, percent: usize) -> Vec<u16> {
        let count = usize::from(u16::MAX) * percent / 100;
        (0..count).map(|turn| self.random.u16(..if turn < count / 2 { FAVOURED } else { u16::MAX })).collect()
    }

    fn sample(&mut self, apks: &Apks) -> Result<()> {
        for (key, file) in apks.iter() {
            let id = file.id(key.to_owned());
            let (methods, classes) = (id.method_ids.unwrap_or(0) as usize, file.class_defs());
            let dex = self.profile.add_dex_file(id)?;
            for class in self.random.choose_multiple(classes, classes.len() * self.class_percent / 100) {
                self.profile.add_class(dex, TypeRef::Id { dex, index: class.type_index() })?;
            }
            for method in self.random.choose_multiple(0..methods, methods * self.method_percent / 100) {
                self.profile.add_method(dex, method as u16, alternating_flags(method))?;
            }
        }
        Ok(())
    }
}

fn alternating_flags(turn: usize) -> Flags {
    Flags::HOT | if turn % 2 == 1 { Flags::POST_STARTUP } else { Flags::STARTUP }
}
