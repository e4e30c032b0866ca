//! The targets of call sites that can change.
//!
//! Code loads the target and compares it with the one that it has inlined. HotSpot spares that load, but has to stop every
//! thread whenever a target changes.

use super::queries::Recipe;
use super::{Environment, ObjectId, Queries};
use crate::known::{SITE_BETS, SITE_TARGET};
use crate::saved::Answer;
use crate::vm;

/// A site that has changed under compiled code so often is taken to go on changing.
const MAX_LOST_BETS: u32 = 4;

impl Queries {
    pub(super) fn bet_on_target(&self, site: ObjectId) -> Option<ObjectId> {
        if !self.describe(site).class.loaded().extends_boot_class("java/lang/invoke/CallSite") {
            return None;
        }
        // Every later answer about the target has to be about the same object, so a root holds it.
        if !self.targets.borrow().contains_key(&site) {
            let target = self.as_mutator(|t| {
                t.scope(|t| {
                    let site = self.find(t, site).filter(|&site| SITE_BETS.of(site) / 2 < MAX_LOST_BETS)?;
                    site.set(SITE_BETS.offset(), SITE_BETS.of(site) | 1);
                    Some(vm().collector.globals.add(t, t.handle(SITE_TARGET.of(site))))
                })
            })?;
            self.targets.borrow_mut().insert(site, target);
        }
        let target = self.constant(Recipe::Target(site))?.object()?;
        self.note(Answer::SiteTarget(site, target, self.describe(target)));
        Some(target)
    }

    pub(super) fn release_targets(&self) {
        for target in self.targets.take().into_values() {
            self.as_mutator(|_| vm().collector.globals.remove(target));
        }
    }
}
