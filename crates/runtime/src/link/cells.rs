//! Link cells: what each symbol of a method has been linked to. Nothing outside this file can write one.

use std::sync::OnceLock;

use grimsey_bytecode::SymbolId;

use super::Link;
use crate::class::LoweredMethod;
use crate::{Method, Result, Thread};

pub(crate) struct Links(Box<[OnceLock<Link>]>);

impl Links {
    pub fn new(count: usize) -> Links {
        Links((0..count).map(|_| OnceLock::new()).collect())
    }

    /// `None` until the symbol is linked.
    #[inline]
    pub fn get(&self, id: SymbolId) -> Option<&Link> {
        self.0.get(usize::from(id.0))?.get()
    }

    /// Those of all the symbols.
    pub fn ids(&self) -> impl ExactSizeIterator<Item = SymbolId> + use<> {
        (0..self.0.len()).map(|id| SymbolId(id as u16))
    }
}

impl LoweredMethod {
    /// The only way by which a link gets into its cell, and so to any tier. Threads may race, and all get the first.
    pub(crate) fn commit(
        &'static self,
        t: &mut Thread,
        method: &Method,
        id: SymbolId,
        link: Link,
    ) -> Result<&'static Link> {
        if !matches!(link, Link::Failed(_)) {
            self.check_assumptions(t, method, id)?;
        }
        Ok(self.links.0[usize::from(id.0)].get_or_init(|| link))
    }
}
