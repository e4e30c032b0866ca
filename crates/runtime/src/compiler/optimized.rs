//! What comes out of the optimiser: code, recipes for its pool, and maps of its frames. None has a heap address.

use crate::arch::stubs;
use crate::saved::Tables;
use grimsey_wire::Lazy;
use std::ops::Range;

use grimsey_bytecode::descriptor::Kind;
use grimsey_bytecode::{SymbolId, Target};

use crate::compiler::{ClassRef, Environment, MethodRef, ObjectId, Reasons, abi};
use crate::tiering::Mark;
use crate::{Class, Version};

pub trait Optimizer: Send + Sync {
    /// Runs on a compiler thread, which counts as stopped. With an `entry`, the code is for a running loop that is about
    /// to run that instruction, and finds its registers in the thread's buffer. Fails with the reason.
    fn optimize(
        &self,
        method: MethodRef,
        entry: Option<Target>,
        vm: &dyn Environment,
    ) -> Result<Optimized, &'static str>;
}

pub struct Optimized {
    /// It is entered at its start.
    pub code: Vec<u8>,
    pub recipes: Vec<Recipe>,
    /// The offset at which four bytes end that a recipe is to fill, and the recipe.
    pub relocations: Vec<(u32, u16)>,
    pub maps: Maps,
    /// The number of its instructions before lowering.
    pub size: u32,
    pub guarded_inlines: u32,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Recipe {
    /// The distance to the object's entry in the class pool, which the collector rewrites.
    Object(ObjectId),
    /// The method's id.
    Method(MethodRef),
    /// What interface tables know the class by.
    Key(ClassRef),
}

/// Most saved code is never on a stack that is walked, so its maps stay encoded until then.
pub struct Maps {
    pub(crate) lazy: Lazy<Box<FrameMaps>>,
    /// What they name.
    pub(crate) tables: Tables,
}

#[derive(Default)]
pub struct FrameMaps {
    /// From `rbp` down to `rsp`.
    pub frame_size: u32,
    /// How far below `rbp` each callee-saved register is kept, or zero if the code leaves it alone.
    pub saved_registers: [u32; abi::SAVED_REGISTERS],
    /// In order of their offsets.
    pub points: Vec<Point>,
    pub places: Vec<Place>,
    /// A slot is named by its distance below `rbp`, in fours of bytes.
    pub live_slots: Vec<u16>,
    pub catches: Vec<Catch>,
    /// Still less code ever takes one.
    pub(crate) exits: Lazy<Exits>,
    /// What those name.
    pub(crate) tables: Tables,
}

#[derive(Default)]
pub struct Exits {
    /// In order of their offsets.
    pub all: Vec<Exit>,
    /// For each live register of an exit, its number and its value. The registers of a frame are numbered as in
    /// [`abi::register_position`], after those of the frames that it has called.
    pub registers: Vec<(u16, Source)>,
    pub literals: Vec<u64>,
    /// Where the code relies on its assumptions, with room for a jump, and the exit to take there once one is broken.
    pub assumptions: Vec<(u32, u32)>,
}

/// An instruction of the compiled method or of one that is inlined in it.
#[derive(Clone, Copy)]
pub struct Place {
    pub(crate) version: &'static Version,
    pub index: Target,
    /// The place of the call that it is inlined at.
    pub caller: Option<u32>,
}

/// A return address at which the stack can be walked.
pub struct Point {
    pub offset: u32,
    pub place: u32,
    /// A run of [`FrameMaps::live_slots`].
    pub live: Range<u32>,
    /// A bit for each general register that has a reference. The call is then of a helper that keeps all registers.
    pub registers: u16,
    /// A run of [`FrameMaps::catches`], in the order in which they are tried.
    pub catches: Range<u32>,
}

#[derive(Clone, Copy)]
pub struct Catch {
    /// The class, as a symbol of the method that has the handler. `None` catches everything.
    pub(crate) class: Option<(&'static Version, SymbolId)>,
    /// Where the code goes on, with the exception still pending.
    pub offset: u32,
}

/// How to turn the frame into interpreted ones. They go on before the place's instruction, and after those of its callers.
pub struct Exit {
    /// The return address of the call that deoptimises.
    pub offset: u32,
    /// A run of [`Exits::registers`].
    pub registers: Range<u32>,
    pub objects: Box<[VirtualObject]>,
    /// The objects that the code has not locked again, because it held their locks already.
    pub nested_locks: Box<[Source]>,
    pub cause: Cause,
    pub reasons: Reasons,
    /// The place of its guard if a tool was watching, and else the one at which the interpreter goes on.
    pub origin: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    /// A speculation has failed. The lower tiers will record why as they run the instruction.
    Speculation,
    /// A speculation has failed in a way that they would not record, so the place's instruction gets this mark.
    Blamed(Mark),
    /// The code leaves something rare to the interpreter, and stays in use.
    RarePath,
    /// A call site has another target. That is counted against the site, and not against the method.
    Retargeted,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    /// The general ones come first, and then those for floating point.
    Register(u8),
    /// A register that has a reference as an address.
    Address(u8),
    Slot(u16),
    WideSlot(u16),
    Small(i16),
    /// One of [`Exits::literals`].
    Literal(u16),
    Pool(u16),
    /// One of [`Exit::objects`]. An object's fields name only earlier ones.
    Virtual(u16),
}

/// An object that the code has not allocated.
pub struct VirtualObject {
    pub(crate) class: &'static Class,
    /// For an array.
    pub length: u32,
    /// How often the thread has locked it.
    pub locks: u32,
    /// The offset, kind and value of each field or element that may not be zero.
    pub fields: Vec<(u32, Kind, Source)>,
    /// For a box: the array of shared boxes, and the value of the first.
    pub cache: Option<(Source, i32)>,
}

/// For a method whose bytecode the compiler has been given.
fn version_of(method: MethodRef) -> &'static Version {
    method.loaded().version().expect("a method that has bytecode has a version")
}

impl Place {
    pub fn new(method: MethodRef, index: Target, caller: Option<u32>) -> Place {
        Place { version: version_of(method), index, caller }
    }
}

impl Catch {
    pub fn new(class: Option<(MethodRef, SymbolId)>, offset: u32) -> Catch {
        Catch { class: class.map(|(method, symbol)| (version_of(method), symbol)), offset }
    }
}

impl VirtualObject {
    pub fn new(
        class: ClassRef,
        length: u32,
        locks: u32,
        fields: Vec<(u32, Kind, Source)>,
        cache: Option<(Source, i32)>,
    ) -> VirtualObject {
        VirtualObject { class: class.loaded(), length, locks, fields, cache }
    }
}

impl From<FrameMaps> for Maps {
    fn from(maps: FrameMaps) -> Maps {
        Maps { lazy: Box::new(maps).into(), tables: Tables::default() }
    }
}

impl std::ops::Deref for Maps {
    type Target = FrameMaps;

    #[inline]
    fn deref(&self) -> &FrameMaps {
        self.lazy.get_with(&self.tables)
    }
}

impl Exits {
    pub fn sources_mut(&mut self) -> impl Iterator<Item = &mut Source> {
        let of_exits = self.all.iter_mut().flat_map(|exit| {
            let contents = exit.objects.iter_mut().flat_map(|object| {
                object
                    .fields
                    .iter_mut()
                    .map(|field| &mut field.2)
                    .chain(object.cache.as_mut().map(|cache| &mut cache.0))
            });
            contents.chain(&mut exit.nested_locks)
        });
        of_exits.chain(self.registers.iter_mut().map(|register| &mut register.1))
    }
}

impl FrameMaps {
    pub fn set_exits(&mut self, exits: Exits) {
        self.exits = exits.into();
    }

    pub(crate) fn exits(&self) -> &Exits {
        self.exits.get_with(&self.tables)
    }

    #[inline]
    pub(crate) fn point_at(&self, offset: usize) -> &Point {
        let found = self.points.binary_search_by_key(&(offset as u32), |point| point.offset);
        &self.points[found.expect("every call that can stop has a point")]
    }

    /// The place, and those of its callers.
    #[inline]
    pub(crate) fn places_from(&self, place: u32) -> impl Iterator<Item = &Place> {
        std::iter::successors(self.places.get(place as usize), |place| self.places.get(place.caller? as usize))
    }

    /// Where the references are of a frame that is at the point.
    #[inline]
    pub(crate) fn references(&self, frame: usize, point: &Point) -> impl Iterator<Item = usize> {
        let in_slots = run(&self.live_slots, &point.live).iter().map(move |&slot| slot_address(frame, slot));
        let (stack, registers) = (frame - self.frame_size as usize, point.registers);
        let numbers = (0..u16::BITS - registers.leading_zeros()).filter(move |number| registers >> number & 1 != 0);
        in_slots.chain(numbers.map(move |number| stubs::preserved_register(stack, number)))
    }
}

pub(crate) fn slot_address(frame: usize, slot: u16) -> usize {
    frame - 4 * usize::from(slot)
}

/// The items of a run.
#[inline]
pub(crate) fn run<'a, T>(items: &'a [T], run: &Range<u32>) -> &'a [T] {
    &items[run.start as usize..run.end as usize]
}
