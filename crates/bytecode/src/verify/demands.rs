//! Follows what an instruction demands of a value back to the value's sources.

use std::collections::HashSet;

use super::values::{Derivation, OBJECT, Value};
use super::{Assumption, OpenAssumption, Verifier};
use crate::descriptor::{self, Kind};
use crate::{InvokeKind, Name, Result, Symbol, SymbolId, Target};

const MAX_DIMENSIONS: u16 = 255;

/// Null meets every demand, and an object that awaits its constructor none.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Demand<'v> {
    Object,
    Class(Name<'v>),
    /// The object whose field or method this symbol names.
    Receiver(SymbolId),
    Array,
    /// An array that an instruction of this kind may use.
    Elements(Kind),
    /// An array of primitives of this size.
    Primitives(u8),
    /// A `byte[]` or a `boolean[]`, for the `bastore` at this index.
    ByteStore(Target),
}

/// A demand on a derived value. It waits until all the inputs are known.
pub(super) struct Pending<'v> {
    node: u32,
    demand: Demand<'v>,
    index: Target,
}

/// What lies between a source and the instruction that uses it.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
struct Path<'v> {
    /// The number of array loads.
    depth: u16,
    /// The class that the nearest `instance-of` has shown.
    tested: Option<Name<'v>>,
}

enum Fit<'v> {
    Yes,
    No,
    /// If the first class is a subclass of the second.
    Provided(Name<'v>, Name<'v>),
}

impl<'v> Verifier<'v, '_> {
    #[inline]
    pub(super) fn demand(&mut self, value: Value, demand: Demand<'v>) -> Result<()> {
        match value {
            Value::Derived(node) => {
                self.pending.push(Pending { node, demand, index: self.index });
                self.spend(32)
            }
            _ => self.check_source(value, Path::default(), demand),
        }
    }

    pub(super) fn settle_pending(&mut self) -> Result<()> {
        if self.pending.is_empty() {
            return Ok(());
        }
        // Most paths are plain, and most uses of a value want what the one before did.
        let mut last_demands = vec![None; self.graph.nodes.len()];
        let (mut seen, mut work) = (HashSet::new(), Vec::new());
        for Pending { node, demand, index } in std::mem::take(&mut self.pending) {
            self.index = index;
            seen.clear();
            work.push((Value::Derived(node), Path::default()));
            while let Some((value, path)) = work.pop() {
                self.spend(8)?;
                let Value::Derived(node) = value else {
                    self.check_source(value, path, demand)?;
                    continue;
                };
                let is_new = match path {
                    Path { depth: 0, tested: None } => last_demands[node as usize].replace(demand) != Some(demand),
                    _ => seen.insert((node, path)),
                };
                if is_new && let Some(path) = self.extend(path, self.graph.nodes[node as usize].derivation, demand) {
                    work.extend(self.graph.inputs(node).map(|input| (input, path)));
                }
            }
        }
        Ok(())
    }

    /// The path to a node's inputs, or `None` if they do not matter.
    fn extend(&self, path: Path<'v>, derivation: Derivation, demand: Demand<'v>) -> Option<Path<'v>> {
        match derivation {
            Derivation::Merge(_) => Some(path),
            // The load has checked its own operand.
            Derivation::Element | Derivation::Tested(_)
                if demand == Demand::Object || self.wanted(demand) == Some(OBJECT) =>
            {
                None
            }
            // Only null can be followed that far without a fault.
            Derivation::Element => (path.depth <= MAX_DIMENSIONS).then_some(Path { depth: path.depth + 1, ..path }),
            Derivation::Tested(class) => {
                match element(self.class_given_by(class), path.depth).map(|class| self.fit(class, demand)) {
                    Some(Fit::Yes) => None,
                    Some(Fit::Provided(class, to)) if self.wanted(demand) == Some(to) => {
                        Some(Path { tested: path.tested.or(Some(class)), ..path })
                    }
                    _ => Some(path),
                }
            }
        }
    }

    #[inline]
    fn check_source(&mut self, value: Value, path: Path<'v>, demand: Demand<'v>) -> Result<()> {
        if value == Value::Null || (demand == Demand::Object && value.is_object()) {
            return Ok(());
        }
        let Some((class, source)) = self.class_of(value) else {
            return Err(self.refuse("an object may be used before its constructor is called"));
        };
        let Some(class) = element(class, path.depth) else {
            return Err(self.refuse(format_args!("{} is used as an array of references", shown(class))));
        };
        match (self.fit(class, demand), demand) {
            (Fit::Yes, Demand::ByteStore(index)) => self.byte_stores.push((index, class == b"[Z")),
            (Fit::Yes, _) => {}
            (Fit::Provided(from, to), Demand::Receiver(user)) if !class.starts_with(b"[") => {
                self.require_subclass(from, path.tested, to, source, Some(user))?
            }
            (Fit::Provided(from, to), _) => self.require_subclass(from, path.tested, to, source, None)?,
            (Fit::No, _) if let Some(to) = self.wanted(demand) => return Err(self.refuse(mismatch(class, to))),
            (Fit::No, _) => return Err(self.refuse(format_args!("{} is not an array of the right type", shown(class)))),
        }
        Ok(())
    }

    fn wanted(&self, demand: Demand<'v>) -> Option<Name<'v>> {
        match demand {
            Demand::Class(class) => Some(class),
            Demand::Receiver(id) => match self.symbol(id) {
                // Linking takes the target from this class's superclass, whichever class is named.
                Symbol::Method { kind: InvokeKind::Super, .. } => Some(self.subject.class),
                Symbol::Method { member, .. } | Symbol::Field { member, .. } => Some(member.class),
                _ => None,
            },
            _ => None,
        }
    }

    #[inline]
    fn fit(&self, class: Name<'v>, demand: Demand<'v>) -> Fit<'v> {
        let element = || class.strip_prefix(b"[").and_then(Kind::of);
        let fits = match demand {
            Demand::Object => true,
            Demand::Class(_) | Demand::Receiver(_) => return self.assign(class, self.wanted(demand).unwrap_or(OBJECT)),
            Demand::Array => element().is_some(),
            Demand::Elements(kind) => match (kind, element()) {
                (Kind::Int, Some(Kind::Float)) | (Kind::Long, Some(Kind::Double)) => self.is_dex(),
                (Kind::Byte, Some(Kind::Boolean)) => !self.is_dex(),
                (_, found) => found == Some(kind),
            },
            Demand::Primitives(size) => {
                element().is_some_and(|kind| kind != Kind::Reference && kind.size() == size.into())
            }
            Demand::ByteStore(_) => matches!(class, b"[B" | b"[Z"),
        };
        if fits { Fit::Yes } else { Fit::No }
    }

    #[inline]
    fn assign(&self, mut from: Name<'v>, mut to: Name<'v>) -> Fit<'v> {
        while from != to && to != OBJECT {
            match (from.starts_with(b"["), to.starts_with(b"[")) {
                (false, false) => return Fit::Provided(from, to),
                (true, false) if matches!(to, b"java/lang/Cloneable" | b"java/io/Serializable") => break,
                (true, false) if self.is_dex() => return Fit::Provided(OBJECT, to),
                _ => match element(from, 1).zip(element(to, 1)) {
                    Some(elements) => (from, to) = elements,
                    None => return Fit::No,
                },
            }
        }
        Fit::Yes
    }

    /// `source` is the symbol that brings the object, or `None` for a parameter.
    pub(super) fn require_subclass(
        &mut self,
        from: Name,
        tested: Option<Name>,
        to: Name,
        source: Option<SymbolId>,
        user: Option<SymbolId>,
    ) -> Result<()> {
        if from == to {
            return Ok(());
        }
        self.spend(32)?;
        let assumption = Assumption {
            from,
            tested,
            to,
            user: user.map(|id| self.symbol(id)),
            pc: self.body.pcs[self.index as usize],
        };
        match (self.judge)(&assumption) {
            Some(true) => Ok(()),
            Some(false) => Err(assumption.refusal()),
            None => {
                // A parameter's turn comes with one more symbol, which is linked on entry.
                let next = u16::try_from(self.body.symbols.len()).ok().map(SymbolId);
                let source = source.or(next).ok_or_else(|| self.refuse("the method has more than 65536 symbols"))?;
                let (from, tested, to) = (from.into(), tested.map(Box::from), to.into());
                self.open.push(OpenAssumption { source, from, tested, to, user, pc: assumption.pc });
                self.spend(128 + assumption.from.len() + assumption.to.len())
            }
        }
    }
}

/// The class of what `depth` loads from `class` give, if that is a reference.
#[inline]
pub(super) fn element(class: Name<'_>, depth: u16) -> Option<Name<'_>> {
    (0..depth).try_fold(class, |class, _| match class {
        [b'[', element @ ..] if Kind::of(element) == Some(Kind::Reference) => Some(descriptor::class_name(element)),
        _ => None,
    })
}

fn shown(class: Name) -> String {
    format!("'{}'", String::from_utf8_lossy(class))
}

pub(super) fn mismatch(from: Name, to: Name) -> String {
    format!("type {} is not assignable to {}", shown(from), shown(to))
}
