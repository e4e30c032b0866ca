//! Deoptimisation: turning an optimised frame into the interpreted frames that it stands for.
//!
//! The goal is that optimised code may leave out whatever has never happened, at no cost until it does. So a guard is one
//! test and a cold call, and all that the interpreter needs is in tables beside the code: for each exit, the inlined
//! frames, where each live register is, and the objects that were never allocated.
//!
//! The new frames take the old one's place on the stack. They are built in a buffer, which a stub copies there once
//! Rust's own frames are out of the way. Each but the innermost is in a call, whose return address is a stub that hands
//! the result to the interpreter.
//!
//! Invariant: only a thread's own innermost frame is ever deoptimised, and only at an exit that its code has called.
//! Invariant: every value is read, and references are in handles, before the first allocation. No safepoint comes between
//! building the frames and copying them.
//!
//! HotSpot invalidates a frame from outside, by patching its return address, which needs the interpreter's state at every
//! call. That cost 9% when it was tried. Here [invalid code](crate::code::hierarchy) leaves at the next place that relies on
//! an assumption.

use grimsey_bytecode::descriptor::Kind;
use grimsey_heap::Ref;

use super::{Frame, Resume};
use crate::arch::stubs;
use crate::code::{Code, CodeKind};
use crate::compiler::{Cause, Exit, FrameMaps, Place, Source, VirtualObject, run, slot_address};
use crate::events::{self, Span};
use crate::{Handle, Result, Thread, Value, tiering, vm};

/// The frame that the thread's anchor names has called for this. Fails if its objects find no room.
pub(super) fn deoptimize(t: &mut Thread) -> Result<Resume> {
    let (anchor, span) = (t.anchor.get(), Span::start());
    let code = vm().code.at(anchor.pc).expect("only compiled code deoptimises");
    let CodeKind::Optimized { maps, .. } = &code.kind else { unreachable!("baseline code steps") };
    let offset = anchor.pc - code.start();
    let exit = maps.exits().all.binary_search_by_key(&(offset as u32), |exit| exit.offset);
    let exit = &maps.exits().all[exit.expect("each call that deoptimises has an exit")];
    let places: Vec<Place> = maps.places_from(maps.point_at(offset).place).copied().collect();

    vm().stats.deoptimizations.add(1);
    events::post(|observer| observer.deoptimizing(&|| code.explain(exit)));
    if let Some(period) = vm().options.deopt_stress
        && t.guards_until_stress.get() == 0
    {
        t.guards_until_stress.set(period);
    } else if exit.cause != Cause::RarePath {
        if let Cause::Blamed(mark) = exit.cause {
            places[0].version.mark(places[0].index, mark);
        }
        tiering::speculation_failed(code, exit.cause);
    }
    t.scope(|t| {
        let registers = Reader { code, maps, frame: anchor.frame }.registers(t, exit, &places)?;
        let mut resume = build_frames(t, anchor.frame, &places, &registers);
        resume.restore_from(anchor.frame, maps);
        span.end("deoptimize", || format!("{}: {}", code.method().symbol_name(), code.explain(exit)));
        Ok(resume)
    })
}

/// Which of the frames has the register at `position`, its position there, and whether it holds a reference.
fn locate(places: &[Place], mut position: usize) -> (usize, usize, bool) {
    for (depth, place) in places.iter().enumerate() {
        let body = &place.version.bytecode().body;
        match position.checked_sub(usize::from(body.ref_count) + usize::from(body.prim_count)) {
            Some(beyond) => position = beyond,
            None => return (depth, position, position < body.ref_count.into()),
        }
    }
    unreachable!("an exit names only the registers of its frames")
}

struct Reader<'c> {
    code: &'c Code,
    maps: &'c FrameMaps,
    frame: usize,
}

/// A value, or an object that is still to be made.
type Pending = std::result::Result<Value, u16>;

impl Reader<'_> {
    fn read(&self, t: &Thread, source: Source, is_reference: bool) -> Pending {
        let bits = match source {
            // The stub has put the registers into the thread's buffer.
            Source::Register(number) => t.arguments[usize::from(number)].get(),
            Source::Address(number) => Ref::at(t.arguments[usize::from(number)].get() as usize).0.into(),
            // SAFETY: the slot is part of the frame, which is live.
            Source::Slot(slot) => unsafe { *(slot_address(self.frame, slot) as *const u32) }.into(),
            // SAFETY: as above.
            Source::WideSlot(slot) => unsafe { *(slot_address(self.frame, slot) as *const u64) },
            Source::Small(bits) => bits as u64,
            Source::Literal(index) => self.maps.exits().literals[usize::from(index)],
            Source::Pool(index) => self.code.objects[usize::from(index)].slot.get().0.into(),
            Source::Virtual(object) => return Err(object),
        };
        Ok(if is_reference { t.handle_of_bits(bits).into() } else { Value::Prim(bits) })
    }

    /// Each live register as its frame, its position there and its value.
    fn registers(&self, t: &mut Thread, exit: &Exit, places: &[Place]) -> Result<Vec<(usize, usize, Value)>> {
        // Everything is read before the first allocation, which may collect and may run Java.
        let registers = run(&self.maps.exits().registers, &exit.registers).iter().map(|&(position, source)| {
            let (depth, position, is_reference) = locate(places, position.into());
            (depth, position, self.read(t, source, is_reference))
        });
        let registers: Vec<_> = registers.collect();
        let contents = exit.objects.iter().map(|object| {
            let fields = object.fields.iter().map(|&(_, kind, source)| self.read(t, source, kind == Kind::Reference));
            fields.chain(object.cache.map(|(array, _)| self.read(t, array, true))).collect()
        });
        let contents: Vec<Vec<Pending>> = contents.collect();
        let locked: Vec<Pending> = exit.nested_locks.iter().map(|&source| self.read(t, source, true)).collect();

        // All are made before any is filled, since they may hold each other.
        let made = exit.objects.iter().zip(&contents).map(|(object, values)| allocate(t, object, values));
        let objects: Vec<(Handle, bool)> = made.collect::<Result<_>>()?;
        let settle = |value: Pending| value.unwrap_or_else(|at| objects[usize::from(at)].0.into());
        for ((object, values), &(made, is_shared)) in exit.objects.iter().zip(contents).zip(&objects) {
            for (&(offset, kind, _), value) in object.fields.iter().zip(values).filter(|_| !is_shared) {
                made.obj(t).set_bits(kind, offset as usize, settle(value).bits());
            }
            for _ in 0..object.locks {
                t.lock(made);
            }
        }
        for object in locked {
            t.lock(settle(object).handle());
        }
        Ok(registers.into_iter().map(|(depth, position, value)| (depth, position, settle(value))).collect())
    }
}

/// `values` are those of the fields, and then the cache if there is one. Also returns whether it is a shared box.
fn allocate(t: &mut Thread, object: &VirtualObject, values: &[Pending]) -> Result<(Handle, bool)> {
    if let (Some((_, low)), [(_, kind, _)], [Ok(value), Ok(cache)]) = (object.cache, &object.fields[..], values) {
        let number = if *kind == Kind::Long { value.long() } else { value.int().into() };
        let (cache, position) = (cache.handle().obj(t), number.wrapping_sub(low.into()) as usize);
        if position < cache.length() {
            return Ok((t.handle(cache.element(position)), true));
        }
    }
    let made = match object.class.component() {
        Some(_) => t.new_array(object.class, object.length)?,
        None => t.new_object(object.class)?,
    };
    Ok((made, false))
}

/// Fills the thread's buffer with the frames, of which the outermost gets `pointer`. No safepoint may follow.
fn build_frames(t: &Thread, pointer: usize, places: &[Place], registers: &[(usize, usize, Value)]) -> Resume {
    const HEADER_WORDS: usize = Frame::HEADER / 8;
    let mut image = t.rebuilt_frames.borrow_mut();
    image.clear();
    // For each frame, the index in the image just above its header, where its caller's frame pointer is.
    let mut tops = Vec::new();
    for (depth, place) in places.iter().enumerate() {
        let top = image.len() + place.version.frame_size as usize / 8;
        image.resize(top + 2, 0);
        image[top - HEADER_WORDS..top].copy_from_slice(&Frame::header_words(place.version, place.index, depth > 0));
        tops.push(top);
    }
    image.truncate(tops[tops.len() - 1]);
    let stack = pointer - 8 * image.len();
    for pair in tops.windows(2) {
        image[pair[0]] = (stack + 8 * pair[1]) as u64;
        image[pair[0] + 1] = stubs::rebuilt_return() as u64;
    }
    for &(depth, position, value) in registers {
        image[tops[depth] - HEADER_WORDS - 1 - position] = value.bits();
    }
    t.arguments[0].set(image.as_ptr() as u64);
    t.arguments[1].set(image.len() as u64);
    Resume::at(stubs::rebuild(), stack + 8 * tops[0], stack)
}
