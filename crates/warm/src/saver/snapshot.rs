//! What the program's classes and methods have done so far.

#![expect(clippy::mutable_key_type, reason = "a class is hashed by its serial number, and a method by its id")]

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};
use grimsey_profile::Flags;
use grimsey_runtime::{Class, Method, Thread};

use crate::app::{is_app_class, is_from_class_path};
use crate::observer::{classes, methods_held_by};

/// The state at the end of start-up.
pub struct Startup {
    classes: HashSet<&'static Class>,
    hotness: HashMap<&'static Method, u32>,
}

#[derive(Default, PartialEq)]
pub struct Snapshot {
    /// As in ART, only those of start-up.
    pub classes: HashSet<&'static Class>,
    /// The copies of a default method are united under the one that is declared.
    pub methods: HashMap<&'static Method, Usage>,
}

#[derive(Default, PartialEq)]
pub struct Usage {
    pub flags: Flags,
    /// By pc.
    pub sites: BTreeMap<u32, Site>,
}

#[derive(Default, PartialEq)]
pub struct Site {
    /// A snapshot outlives collections, so it has no class that can be unloaded.
    pub receivers: HashSet<&'static Class>,
    pub has_other_receivers: bool,
    pub is_megamorphic: bool,
}

fn methods_that_have_run(t: &Thread) -> impl Iterator<Item = &'static Method> {
    let own = classes(t).filter(|class| !class.loader.is_privileged()).flat_map(methods_held_by);
    own.filter(|method| is_app_class(method.class) && (method.hotness() > 0 || method.has_been_compiled()))
}

impl Startup {
    pub fn end_now(t: &Thread) -> Startup {
        Startup {
            classes: classes(t).filter(|class| is_from_class_path(t, class)).collect(),
            hotness: methods_that_have_run(t).map(|method| (method, method.hotness())).collect(),
        }
    }

    /// Compiled code does not count reliably, so a method that has some is taken to run on, as in ART.
    fn flags(&self, method: &'static Method) -> Flags {
        match self.hotness.get(method) {
            None => Flags::POST_STARTUP,
            Some(&then) if then == method.hotness() && !method.has_been_compiled() => Flags::STARTUP,
            Some(_) => Flags::STARTUP | Flags::POST_STARTUP,
        }
    }
}

impl Snapshot {
    /// Without a `startup`, that is still going on.
    pub fn take(t: &Thread, startup: Option<&Startup>) -> Snapshot {
        let mut methods = HashMap::<_, Usage>::default();
        for method in methods_that_have_run(t).filter(|method| is_from_class_path(t, method.class)) {
            let usage = methods.entry(&method.class.methods()[method.index as usize]).or_default();
            usage.flags |= startup.map_or(Flags::STARTUP, |startup| startup.flags(method));
            // A device compiles only hot methods, and one sample during start-up is enough for ART's saver.
            if method.is_warm() || usage.flags.contains(Flags::STARTUP) {
                usage.flags |= Flags::HOT;
            }
            for cache in method.inline_caches() {
                let (seen, site) = (cache.receivers(t), usage.sites.entry(cache.pc).or_default());
                site.has_other_receivers |= seen.classes.iter().any(|class| !class.home.is_immortal());
                site.receivers.extend(seen.classes.into_iter().filter(|class| class.home.is_immortal()));
                site.is_megamorphic |= seen.is_megamorphic;
            }
        }
        let classes = startup.map_or_else(|| Startup::end_now(t).classes, |startup| startup.classes.clone());
        Snapshot { classes, methods }
    }

    pub fn retain(&mut self, is_profiled: impl Fn(&'static Class) -> bool) {
        self.classes.retain(|class| is_profiled(class));
        self.methods.retain(|method, _| is_profiled(method.class));
    }

    pub fn is_empty(&self) -> bool {
        self.classes.is_empty() && self.methods.is_empty()
    }
}
