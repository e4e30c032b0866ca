//! Advice from a profile: `--profile`.

mod ahead;
mod binary;
mod rules;

use std::path::Path;

use ahead::Ahead;
use binary::Binary;
use grimsey_bytecode::{Body, mutf8};
use grimsey_classpath::ClassPath;
use grimsey_profile::{Artifact, Dialect, Direction, Flags, Mapping, Rule, files};
use grimsey_runtime::tiering::advice::{Advice, Advisor, ClassName, Receiver};
use grimsey_runtime::{Class, Loader, Method, Thread};
use rules::Rules;

use crate::warn;

/// A profile has no counts. Its receivers weigh as much as this many calls in this run.
const RECEIVER_CALLS: u32 = 1;
/// A profile does not say which classes' copies of a default method are hot. This many are taken to be.
const MAX_COPIES: usize = 8;

pub struct Guide {
    source: Source,
    ahead: Option<Ahead>,
}

enum Source {
    Binary(Binary),
    Rules(Rules),
}

impl Guide {
    /// Takes a binary profile, an archive that holds one, or rules.
    pub fn open(
        path: &Path,
        class_path: &ClassPath,
        mapping: Option<&Mapping>,
        lowers_ahead: bool,
    ) -> Result<Guide, Box<dyn std::error::Error>> {
        let (name, bytes) = (path.display().to_string(), files::read(path)?);
        let rules = if bytes.is_empty() || !Artifact::has_magic(&bytes) {
            Some(Rule::parse_all(&files::text(&bytes), Dialect::Any).map_err(|error| error.in_file(&name))?)
        } else {
            Rule::in_library(&name, &bytes)?
        };
        if let Some(mut rules) = rules {
            if let Some(mapping) = mapping {
                // Rules that have the shipped names already serve too.
                let (shipped, _) = mapping.remap(Direction::ToObfuscated, &rules);
                rules.extend(shipped);
            }
            if !rules.iter().any(|rule| rule.flags.contains(Flags::HOT)) {
                warn(format_args!("{name}: it has no hot method"));
            }
            return Ok(Guide { source: Source::Rules(Rules::new(rules)), ahead: None });
        }
        let profile =
            Artifact::from_bytes(&name, &bytes)?.profile.ok_or_else(|| format!("{name}: it holds no profile"))?;
        let source = Source::Binary(Binary::new(&name, profile.content, class_path));
        Ok(Guide { source, ahead: lowers_ahead.then(Ahead::default) })
    }

    /// Loads the profile's classes, lowers and verifies its methods, and hands the hot ones their advice. Runs no code of
    /// the program. Returns the hot ones.
    pub fn apply_to_all(
        &self,
        t: &mut Thread,
        loader: &'static Loader,
        class_path: &ClassPath,
    ) -> Vec<&'static Method> {
        let descriptors = match &self.source {
            Source::Binary(binary) => binary.classes(),
            Source::Rules(rules) => rules.classes(class_path),
        };
        let classes = load_all(t, loader, descriptors.iter().map(|descriptor| name_in(descriptor)));
        let mut hot = Vec::new();
        for method in classes.iter().flat_map(|class| class.methods()) {
            let flags = self.flags(method);
            if flags.contains(Flags::HOT) {
                if method.take_advice(t) {
                    hot.push(method);
                }
            } else if !flags.is_empty() {
                method.prepare_ahead(t);
            }
        }
        let mut copies = Vec::new();
        for method in hot.iter().filter(|method| method.class.is_interface()) {
            copies.extend(classes.iter().filter_map(|class| class.inherited_default(t, method)).take(MAX_COPIES));
        }
        for copy in copies {
            if copy.take_advice(t) {
                hot.push(copy);
            }
        }
        hot
    }

    fn flags(&self, method: &Method) -> Flags {
        match &self.source {
            Source::Binary(binary) => binary.flags(method),
            Source::Rules(rules) => rules.flags(method),
        }
    }
}

/// Without a profile: loads every class of the class path, and lowers and verifies every method. Runs no code of the program.
/// Returns how many classes it has loaded.
pub fn prepare_all(t: &mut Thread, loader: &'static Loader, class_path: &ClassPath) -> usize {
    let names: Vec<Vec<u8>> =
        class_path.class_names().iter().map(|name| mutf8::encode(&name.replace('.', "/")).into_owned()).collect();
    let classes = load_all(t, loader, names.iter().map(Vec::as_slice));
    for method in classes.iter().flat_map(|class| class.methods()) {
        method.prepare_ahead(t);
    }
    classes.len()
}

fn load_all<'n>(t: &mut Thread, loader: &'static Loader, names: impl Iterator<Item = &'n [u8]>) -> Vec<&'static Class> {
    let mut classes = Vec::new();
    for name in names {
        t.scope(|t| match loader.load(t, name) {
            Ok(class) => classes.extend(class),
            // A class may need Android's, or have gone from the app.
            Err(_) => _ = t.take_exception(),
        });
    }
    classes
}

/// A profile's descriptors need not be well formed.
fn name_in(descriptor: &[u8]) -> &[u8] {
    descriptor.strip_prefix(b"L").and_then(|name| name.strip_suffix(b";")).unwrap_or(descriptor)
}

fn receiver(pc: u32, descriptor: &[u8]) -> Receiver {
    Receiver { pc, class: ClassName::Spelled(name_in(descriptor).into()), calls: RECEIVER_CALLS }
}

impl Advisor for Guide {
    fn booting(&'static self) {
        if let (Source::Binary(binary), Some(ahead)) = (&self.source, &self.ahead) {
            Ahead::start(|| binary.lower(ahead));
        }
    }

    fn lowered(&self, method: &'static Method) -> Option<Body<'static>> {
        self.ahead.as_ref()?.take(method)
    }

    fn advise(&self, method: &'static Method) -> Option<Advice> {
        self.flags(method).contains(Flags::HOT).then(|| {
            let receivers = match &self.source {
                Source::Binary(binary) => binary.receivers(method),
                Source::Rules(rules) => rules.receivers(method),
            };
            Advice { is_hot: true, receivers: receivers.into(), ..Advice::default() }
        })
    }
}
