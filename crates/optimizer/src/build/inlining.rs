//! Which callees to inline: the hotter the site, the larger the callee may be.

use grimsey_compiler::profile::ReachedSize;
use grimsey_compiler::{Inlining, MethodRef};

use super::calls::Site;
use super::{Builder, Scope};
use crate::ir::Value;

/// The most instructions of a callee, for a site that runs at least so often for each entry to the code.
const LIMITS: [(f32, u32); 3] = [(0.2, 150), (0.02, 40), (0.0, TRIVIAL)];
/// No larger than the call that it replaces.
const TRIVIAL: u32 = 8;
const SMALL: u32 = 30;
const PLUMBING: u32 = 400;
/// A graph with more nodes than this is built again, with only the inlining that has paid best.
const NODE_BUDGET: usize = 1800;
/// With this many, no more is inlined.
const MAX_NODES: usize = 4 * NODE_BUDGET;
/// A callee whose own optimised code has more nodes than this is called instead.
const LARGE_CODE: u32 = 500;
/// A call that passes a known function counts as so many: those in the callee become direct, and objects may go.
const SPECIFIC_GAIN: f32 = 4.0;
const MAX_DEPTH: usize = 12;
const MAX_PLUMBING_DEPTH: usize = 32;
/// The calls after which a method's profile shows what it usually does.
const MATURE_CALLS: u32 = 100;

/// A callee that has been inlined.
pub struct Inlined {
    /// No more than that of the callees that it is inside.
    pub benefit: f32,
    /// Without those of its own callees.
    pub nodes: usize,
}

/// If the graph is over the budget, the least benefit for which there is room.
pub fn least_benefit(mut inlined: Vec<Inlined>) -> Option<f32> {
    inlined.sort_by(|a, b| b.benefit.total_cmp(&a.benefit));
    let mut nodes = 0;
    for each in inlined {
        nodes += each.nodes;
        if nodes > NODE_BUDGET {
            return Some(each.benefit.next_up());
        }
    }
    None
}

impl Builder<'_> {
    /// The calls that inlining here would save, for each instruction that it adds.
    pub fn benefit(&self, method: MethodRef, site: &Site) -> f32 {
        let added = self.sizes.get(&method).map_or(0, |size| size.instructions.saturating_sub(TRIVIAL / 2));
        let saved = if self.passes_specific(site) { SPECIFIC_GAIN } else { 1.0 };
        if added == 0 { f32::MAX } else { saved * self.e.frequency() / added as f32 }
    }

    pub fn passes_specific(&self, site: &Site) -> bool {
        site.args.iter().any(|&argument| self.is_specific(argument))
    }

    pub fn is_mature(&self) -> bool {
        self.e.context.settings.is_eager || self.code().profile.calls() >= MATURE_CALLS
    }

    /// Whether knowing the method gives more than a direct call.
    pub fn is_worth_a_test(&mut self, method: MethodRef, site: &Site) -> bool {
        self.e.context.vm.routine(method).is_some() || self.should_inline(method, site)
    }

    pub fn should_inline(&mut self, method: MethodRef, site: &Site) -> bool {
        self.objection(method, site).is_none()
    }

    /// It is measured once, since the counts change meanwhile.
    fn size_of(&mut self, method: MethodRef) -> Option<ReachedSize> {
        if let Some(&known) = self.sizes.get(&method) {
            return Some(known);
        }
        let size = self.e.context.vm.reached_size(method)?;
        self.sizes.insert(method, size);
        Some(size)
    }

    /// Why a callee is not to be inlined.
    pub fn objection(&mut self, method: MethodRef, site: &Site) -> Option<&'static str> {
        let vm = self.e.context.vm;
        let Some((profile, size)) = vm.profile(method).zip(self.size_of(method)) else {
            return Some("is called: it is native, or has not run");
        };
        let (nodes, depth, frequency) = (self.node_count(), self.scopes.len(), self.e.frequency());
        let is_specific = frequency >= LIMITS[0].0 && self.passes_specific(site);
        // A wrapper is younger than what it wraps, so such calls come to an end.
        let is_unwrapping =
            |scope: &Scope| is_specific && scope.receiver != Value::NONE && site.args[0] < scope.receiver;
        let recursions = self.scopes.iter().filter(|it| it.code.method == method && !is_unwrapping(it)).count();
        let has_constant = || site.args.iter().any(|&argument| self.e.as_object(argument).is_some());
        let is_plumbing = match method.inlining() {
            Inlining::Never => return Some("is called: the JDK asks for that"),
            Inlining::Always => true,
            Inlining::WithConstants if has_constant() => true,
            // Out of line, one that asks for its caller has to walk the stack.
            _ => method.is_caller_sensitive(),
        };
        let ordinary_scopes = || self.scopes.iter().filter(|scope| scope.is_ordinary);
        let limit = match is_plumbing {
            true if frequency >= LIMITS[1].0 => PLUMBING,
            _ => LIMITS.iter().find(|limit| frequency >= limit.0).map_or(0, |limit| limit.1),
        };
        let is_complex = profile.optimized_size() > LARGE_CODE || profile.deoptimizations() > 6;
        let is_worth_more = frequency >= 1.0 && profile.optimized_size() <= 2 * LARGE_CODE;
        let max_depth = if size.instructions <= TRIVIAL { MAX_DEPTH + 6 } else { MAX_DEPTH };
        Some(match size.instructions {
            _ if !vm.may_inline(method) => "is called: an option keeps it out",
            _ if self.e.context.settings.is_aot && !vm.is_wholly_linked(method) => "is called: it is not linked",
            _ if nodes > MAX_NODES || depth >= MAX_PLUMBING_DEPTH => "is called: the graph is full",
            count if count > limit => "is called: it is too large for how often this runs",
            _ if is_plumbing => return None,
            count if !size.is_profiled && count > SMALL / 2 => "is called: it has no branch counts",
            count if is_complex && !is_specific && count > if is_worth_more { SMALL } else { TRIVIAL } / 2 => {
                "is called: its own code is large, or often deoptimises"
            }
            _ if self.benefit(method, site) < self.choices.least_benefit => "is called: others make more of the budget",
            _ if !is_specific && depth >= max_depth && ordinary_scopes().count() >= max_depth => {
                "is called: it is nested too deeply"
            }
            count if recursions > 1 + usize::from(count <= SMALL / 2) => "is called: it is recursive",
            _ => return None,
        })
    }
}
