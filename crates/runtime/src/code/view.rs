//! Compiled code as tools see it.
//!
//! Invariant: a view is plain data, with no class or method but by stable id. Its code stays readable, and its addresses unused,
//! for as long as it is kept; the code is announced as freed only after that.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use foldhash::HashMap;

use super::{Code, CodeKind, CodeManager};
use crate::code::cache::CodeBlock;
use crate::compiler::{Exit, Reasons};
use crate::sync::Mutex;
use crate::{Method, MethodId, Obj, SourcePosition, StableId, Thread, Version, events, text, vm};

/// What is known of code beyond what running it needs.
#[derive(Default)]
pub(crate) struct DebugInfo {
    pub length: u32,

    /// Where the code of each instruction of baseline code, or each place of optimised code, starts. Sorted, and empty if
    /// nobody was watching.
    pub positions: Box<[(u32, u32)]>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Location {
    pub method: StableId,
    /// The original pc.
    pub pc: u32,
}

impl Location {
    /// Its method, pc and line. Methods that R8 has inlined there come first, and have no pcs of their own.
    pub fn describe(&self) -> Vec<String> {
        let positions = self.method.method().map(|method| method.source_positions(self.pc)).unwrap_or_default();
        let texts = positions.iter().enumerate().map(|(depth, SourcePosition { class, method, line, .. })| {
            let pc = if depth + 1 == positions.len() { format!(" pc {}", self.pc) } else { String::new() };
            let line = line.map(|line| format!(", line {line}")).unwrap_or_default();
            format!("{class}.{method}{pc}{line}").replace(char::is_control, "\u{fffd}")
        });
        texts.collect()
    }
}

/// A way out of optimised code into the interpreter.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Deoptimization {
    pub reasons: Reasons,
    /// The innermost first. The last is in the method that was compiled.
    pub frames: Vec<Location>,
}

impl Deoptimization {
    pub fn describe_frames(&self) -> Vec<String> {
        self.frames.iter().flat_map(Location::describe).collect()
    }
}

impl fmt::Display for Deoptimization {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{} at {}", self.reasons, self.describe_frames().join(" < "))
    }
}

pub struct CodeView {
    pub method: StableId,
    /// `baseline`, `optimized` or `loop`.
    pub tier: &'static str,
    pub addresses: Range<usize>,
    /// In order: from each address on, what runs there, the innermost method first.
    pub locations: Vec<(usize, Vec<Location>)>,
    /// These three are empty unless an observer wants details. Each datum is an address and a directive that describes it.
    pub data: Vec<(usize, String)>,
    pub remarks: Vec<String>,
    /// Each with the address at which its call ends.
    pub exits: Vec<(usize, Deoptimization)>,
}

/// Code that has been freed. Its addresses are not used again until this is dropped.
pub struct FreedCode {
    pub method: StableId,
    pub start: usize,
    block: Option<CodeBlock>,
}

/// By the start of each piece of code: how many views it has, and its [`FreedCode`] once it has been freed.
#[derive(Default)]
pub(crate) struct Leases(Mutex<HashMap<usize, (usize, Option<FreedCode>)>>);

impl Leases {
    /// The code that was in `block` has been freed. The block is given out again once no tool has a view of it.
    pub fn release(&self, method: &Method, block: CodeBlock) {
        if !events::is_watched() {
            return vm().code.cache.release(block);
        }
        let freed = FreedCode { method: StableId::of(method), start: block.code.start, block: Some(block) };
        let mut leases = self.0.lock();
        if let Some(lease) = leases.get_mut(&freed.start) {
            lease.1 = Some(freed);
        } else {
            drop(leases);
            freed.announce();
        }
    }
}

impl FreedCode {
    fn announce(self) {
        let remains = Arc::new(self);
        events::post(|observer| observer.code_freed(&remains));
    }
}

impl Drop for FreedCode {
    fn drop(&mut self) {
        if let Some(block) = self.block.take() {
            vm().code.cache.release(block);
        }
    }
}

impl Drop for CodeView {
    fn drop(&mut self) {
        let mut leases = vm().code.leases.0.lock();
        let Some((count, _)) = leases.get_mut(&self.addresses.start) else { return };
        *count -= 1;
        if *count == 0
            && let Some((_, Some(freed))) = leases.remove(&self.addresses.start)
        {
            drop(leases);
            freed.announce();
        }
    }
}

impl CodeView {
    pub fn bytes(&self) -> &[u8] {
        // SAFETY: code is never written again, and this view keeps its room.
        unsafe { std::slice::from_raw_parts(self.addresses.start as *const u8, self.addresses.len()) }
    }

    /// As profilers show it.
    pub fn name(&self) -> String {
        let name = self.method.method().map_or_else(|| "(unloaded)".into(), Method::symbol_name);
        if self.tier == "baseline" { name } else { format!("{name} [{}]", self.tier) }
    }
}

impl Method {
    /// The method that tools know it by, if it is a class's copy of a default method.
    pub fn declaration(&'static self) -> &'static Method {
        self.class.methods().get(self.index as usize).filter(|it| it.descriptor == self.descriptor).unwrap_or(self)
    }
}

impl CodeManager {
    /// All the code that exists. The caller need not be attached.
    pub fn views(&self) -> Vec<CodeView> {
        self.cache.all.lock().iter().map(|code| code.view()).collect()
    }
}

impl Code {
    /// Call just after publishing, with no safepoint between.
    pub(crate) fn announce(&self, t: &Thread, remarks: Vec<String>) {
        if events::is_watched() {
            let mut view = self.view();
            if events::wants_details(self.method()) {
                (view.data, view.remarks) = (self.describe_data(t), remarks);
                if let CodeKind::Optimized { maps, .. } = &self.kind {
                    let exits = maps.exits().all.iter().map(|it| (self.start() + it.offset as usize, self.explain(it)));
                    view.exits = exits.collect();
                }
            }
            let view = Arc::new(view);
            events::post(|observer| observer.code_installed(&view));
        }
    }

    fn view(&self) -> CodeView {
        vm().code.leases.0.lock().entry(self.start()).or_default().0 += 1;
        let tier = match self.kind {
            CodeKind::Baseline { .. } => "baseline",
            CodeKind::Optimized { .. } if self.osr_entry.is_some() => "loop",
            CodeKind::Optimized { .. } => "optimized",
        };
        let locations =
            self.positions().into_iter().map(|(offset, at)| (self.start() + offset as usize, self.locations(at)));
        CodeView {
            method: StableId::of(self.method().declaration()),
            tier,
            addresses: self.start()..self.start() + self.debug_info.length as usize,
            locations: locations.collect(),
            data: Vec::new(),
            remarks: Vec::new(),
            exits: Vec::new(),
        }
    }

    pub(crate) fn explain(&self, exit: &Exit) -> Deoptimization {
        Deoptimization { reasons: exit.reasons, frames: self.locations(exit.origin) }
    }

    /// Beyond the known positions, what comes before a call counts as that call's.
    fn positions(&self) -> Vec<(u32, u32)> {
        let calls: Vec<(u32, u32)> = match &self.kind {
            CodeKind::Baseline { sites, .. } => sites.iter().map(|site| (site.offset, site.index)).collect(),
            CodeKind::Optimized { maps, .. } => maps.points.iter().map(|point| (point.offset, point.place)).collect(),
        };
        let mut positions = self.debug_info.positions.to_vec();
        let last = positions.last().map(|last| last.0);
        let starts = [0].into_iter().chain(calls.iter().map(|call| call.0));
        positions.extend(starts.zip(&calls).map(|(start, call)| (start, call.1)).filter(|call| Some(call.0) > last));
        positions.retain(|position| position.0 < self.debug_info.length);
        // An instruction that needs no code starts where the next one does.
        positions.dedup_by(|next, earlier| {
            earlier.1 = if next.0 == earlier.0 { next.1 } else { earlier.1 };
            earlier.1 == next.1
        });
        positions
    }

    fn locations(&self, position: u32) -> Vec<Location> {
        let at = |version: &Version, index: u32| Location {
            method: StableId::of(version.method.declaration()),
            pc: version.bytecode().body.pcs[index as usize],
        };
        match &self.kind {
            CodeKind::Baseline { .. } => vec![at(self.version, position)],
            CodeKind::Optimized { maps, .. } => maps.places_from(position).map(|it| at(it.version, it.index)).collect(),
        }
    }

    /// The methods that run at an address, the innermost first. A signal handler may call this.
    pub(crate) fn methods_at(&self, pc: usize) -> impl Iterator<Item = &'static Method> {
        let positions = &self.debug_info.positions;
        let last = positions.partition_point(|position| position.0 as usize <= pc - self.start()).checked_sub(1);
        let places = match &self.kind {
            CodeKind::Optimized { maps, .. } => last.map(|at| maps.places_from(positions[at].1)),
            CodeKind::Baseline { .. } => None,
        };
        let own = places.is_none().then_some(self.method());
        places.into_iter().flatten().map(|place| place.version.method).chain(own)
    }

    fn describe_data(&self, t: &Thread) -> Vec<(usize, String)> {
        let descriptor = |class: &'static crate::Class| match class.descriptor().first() {
            Some(b'L') => format!("L{};", class.source_name().escape_debug()),
            Some(b'[') => class.source_name().escape_debug().to_string(),
            _ => text::display(&class.descriptor()).into_owned(),
        };
        let describe = |bits: u32| {
            // SAFETY: pools hold objects, and this thread is running.
            match unsafe { Obj::from_ref(grimsey_heap::Ref(bits)) } {
                Some(it) if it.class() == vm().classes.class_class() => {
                    format!(".class ({})", descriptor(it.as_class()))
                }
                Some(it) => format!(".object ({})", descriptor(it.class())),
                None => ".object (null)".to_owned(),
            }
        };
        let mut data: Vec<_> = self.class_pool().map(|it| (it.address(), describe(it.get().0))).collect();
        for cell in self.cells {
            let seen: Vec<_> = cell.cache.receivers(t).classes.into_iter().map(descriptor).collect();
            data.push((
                std::ptr::from_ref(cell).addr(),
                format!(".cell pc {}, seen {}", cell.cache.pc, seen.join(" ")),
            ));
        }
        for literal in self.literals {
            let word = literal.slot.get().0;
            data.push((
                literal.slot.address(),
                format!(".word ({word:#x})  ; {}", MethodId(word).method().symbol_name()),
            ));
        }
        data.sort();
        data
    }
}
