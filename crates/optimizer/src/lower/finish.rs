//! Running Cranelift, and making the frame maps from where its calls have ended up.

use cranelift_codegen::binemit::Reloc;
use cranelift_codegen::control::ControlPlane;
use cranelift_codegen::ir::{self as clif, ExternalName, SourceLoc};
use cranelift_codegen::{FinalizedMachExceptionHandler, FinalizedRelocTarget};
use grimsey_compiler::FrameMaps;
use grimsey_compiler::{Catch, Exit, Optimized, Place, Point, PoolEntry};

use super::{Lowerer, Machine, x86_64};
use crate::ir::{Node, Op};

/// The stack is checked before the frame is made, so this must be well within the stack's reserve.
const MAX_FRAME_SIZE: u32 = 16 << 10;
/// Set in a source location that is a place and not a site, and in the one that stands for none.
const IS_PLACE: u32 = 1 << 30;

/// A call at which the stack can be walked.
pub struct Site {
    place: u32,
    live: Vec<u16>,
    /// One of [`Tables::handlers`](crate::ir::Tables::handlers).
    handlers: Option<u32>,
    pub exit: Option<Exit>,
}

impl Lowerer<'_> {
    /// The call's source location is the site's index.
    pub fn note_site(&mut self, call: clif::Inst, place: u32, live: Vec<u16>, handlers: Option<u32>) -> &mut Site {
        self.function.set_srcloc(call, SourceLoc::new(self.sites.len() as u32));
        self.sites.push_mut(Site { place, live, handlers, exit: None })
    }

    /// For tools, gives a node's place to its instructions, from the number `first` on.
    pub fn note_place(&mut self, first: usize, node: &Node) {
        if self.context.settings.wants_positions && !matches!(node.op, Op::Phi | Op::Parameter(_)) {
            for inst in (first as u32..self.function.dfg.num_insts() as u32).map(clif::Inst::from_u32) {
                if self.function.srcloc(inst).is_default() {
                    self.function.set_srcloc(inst, SourceLoc::new(IS_PLACE | node.place));
                }
            }
        }
    }

    pub fn finish(mut self, machine: &Machine, checks_stack: bool) -> Result<Optimized, &'static str> {
        let tables = &self.graph.tables;
        for &holder in &tables.holders {
            self.pool_index(PoolEntry::Object(self.context.vm.class_object(holder)));
        }
        if self.is_too_large || self.pool.len().max(self.exit_tables.literals.len()) > u16::MAX.into() {
            return Err("it is too large");
        }
        self.function.sized_stack_slots[self.frame].size = 4 * self.liveness.slot_count() as u32;
        let names = self.function.params.user_named_funcs().clone();
        let mut cranelift = cranelift_codegen::Context::for_function(self.function);
        let compiled = cranelift.compile(&*machine.isa, &mut ControlPlane::default()).map_err(|error| {
            debug_assert!(false, "{:?} in\n{}", error.inner, error.func);
            "Cranelift has refused it"
        });
        let buffer = &compiled?.buffer;
        let layout = buffer
            .frame_layout()
            .filter(|layout| layout.frame_to_fp_offset <= MAX_FRAME_SIZE)
            .ok_or("its frame is too large")?;
        let mut code = if checks_stack { x86_64::entry_check().to_vec() } else { Vec::new() };
        let start = code.len() as u32;
        code.extend(buffer.data());

        let (mut maps, mut exits) = (FrameMaps::default(), self.exit_tables);
        maps.frame_size = layout.frame_to_fp_offset;
        maps.slots = layout.frame_to_fp_offset - layout.stackslots[self.frame].offset;
        maps.saved_registers = x86_64::saved_registers(buffer.unwind_info.iter().map(|step| &step.1));
        maps.places = tables.places.iter().map(|place| Place::new(place.method, place.index, place.caller)).collect();
        let locations = buffer.get_srclocs_sorted();
        if self.context.settings.wants_positions {
            let place =
                |bits: u32| if bits & IS_PLACE == 0 { self.sites[bits as usize].place } else { bits - IS_PLACE };
            let known = locations.iter().filter(|location| !location.loc.is_default());
            let positions = known.map(|location| (start + location.start, place(location.loc.bits())));
            let positions = positions.filter(|position| (position.1 as usize) < maps.places.len());
            self.context.vm.annotate(positions.collect(), tables.remarks.clone());
        }
        for call in buffer.call_sites() {
            let location = locations.get(locations.partition_point(|location| location.end < call.ret_addr));
            let location =
                location.filter(|location| location.start < call.ret_addr && location.loc.bits() & IS_PLACE == 0);
            let Some(site) = location.map(|location| &mut self.sites[location.loc.bits() as usize]) else { continue };
            let (offset, first_live, first_catch) =
                (start + call.ret_addr, maps.live_slots.len() as u32, maps.catches.len() as u32);
            maps.live_slots.extend(&site.live);
            for handler in call.exception_handlers {
                if let (&FinalizedMachExceptionHandler::Tag(tag, landing), Some(handlers)) = (handler, site.handlers) {
                    maps.catches
                        .push(Catch::new(tables.handlers[handlers as usize][tag.as_u32() as usize], start + landing));
                }
            }
            let (live, catches) = (first_live..maps.live_slots.len() as u32, first_catch..maps.catches.len() as u32);
            maps.points.push(Point { offset, place: site.place, live, catches });
            exits.all.extend(site.exit.take().map(|exit| Exit { offset, ..exit }));
        }
        maps.set_exits(exits);
        let mut relocations = Vec::new();
        for relocation in buffer.relocs() {
            let end = start + relocation.offset + 4;
            match (&relocation.target, relocation.kind) {
                (&FinalizedRelocTarget::ExternalName(ExternalName::User(name)), Reloc::X86GOTPCRel4) => {
                    relocations.push((end, names[name].index as u16));
                }
                (&FinalizedRelocTarget::ExternalName(ExternalName::User(name)), Reloc::X86CallPCRel4) => {
                    self.strips[names[name].index as usize].link(&mut code, end as usize);
                }
                _ => return Err("it needs an instruction that this processor lacks"),
            }
        }
        Ok(Optimized {
            code,
            entry: if checks_stack { x86_64::ENTRY } else { 0 },
            pool: self.pool,
            relocations,
            maps,
            size: self.graph.size() as u32,
            guarded_inlines: tables.guarded_inlines,
        })
    }
}
