//! The stack that a throwable remembers.
//!
//! `Throwable.backtrace` is an `int[]` of method ids and pcs. If some of the methods could be unloaded, it is an
//! `Object[]` of that array and their classes. One more word at the end says that the topmost frame was hidden.
//!
//! Only class files are redefined, and their pcs have 16 bits. The bits above tell which table of lines a method had.

use crate::class::redefine;
use grimsey_bytecode::descriptor::Kind;

use crate::known::{OBJECT, THROWABLE_BACKTRACE, THROWABLE_DEPTH};
use crate::{Activation, Class, Handle, Method, MethodId, Obj, Result, Thread, vm};

const NO_PC: u32 = u32::MAX;

pub struct Backtrace;

impl Backtrace {
    /// Records the thread's stack in `throwable`, without the frames that are making it.
    pub fn fill(t: &mut Thread, throwable: Handle) -> Result<()> {
        let class = throwable.obj(t).class();
        let is_making =
            |frame: &Activation, name: &[u8]| frame.method.name == name && class.is_subtype_of(frame.method.class);
        let frames = t
            .call_stack()
            .with_carrier_if(vm().options.shows_carrier_frames)
            .activations()
            .skip_while(|frame| is_making(frame, b"fillInStackTrace"))
            .skip_while(|frame| is_making(frame, b"<init>"));
        let mut frames = frames.peekable();
        let is_top_hidden = frames.peek().is_some_and(|frame| frame.method.is_hidden());
        let mut words: Vec<u32> = Vec::with_capacity(64);
        let mut mortal: Vec<&'static Class> = Vec::new();
        for frame in frames.filter(|frame| !frame.method.is_hidden()).take(vm().options.max_trace_depth) {
            words.extend([frame.method.id.0, frame.pc.map_or(NO_PC, |pc| pc | generation(frame.method) << 16)]);
            let holder = frame.method.holder;
            if !holder.home.is_immortal() && !mortal.iter().any(|kept| std::ptr::eq(kept.home, holder.home)) {
                mortal.push(holder);
            }
        }
        if is_top_hidden {
            words.push(0);
        }
        let mut backtrace = t.new_primitive_array(Kind::Int, &words)?;
        if !mortal.is_empty() {
            let parts: Vec<Handle> = [backtrace].into_iter().chain(mortal.into_iter().map(Class::handle)).collect();
            let object = OBJECT.get(t)?;
            backtrace = t.new_array_from(object, parts, |_, part| Ok(part))?;
        }
        THROWABLE_BACKTRACE.set(t, throwable, backtrace);
        THROWABLE_DEPTH.set(t, throwable, (words.len() / 2) as i32);
        Ok(())
    }

    pub fn read(t: &Thread, throwable: Handle) -> Vec<Activation> {
        Backtrace::frames(THROWABLE_BACKTRACE.of(throwable.obj(t)))
    }

    /// The frames in the value of a throwable's field.
    pub fn frames(backtrace: Option<Obj>) -> Vec<Activation> {
        Backtrace::words(backtrace).chunks_exact(2).map(activation).collect()
    }

    /// The frame in which `throwable` was made, unless that is hidden.
    pub fn origin(t: &Thread, throwable: Handle) -> Option<Activation> {
        let words = Backtrace::words(THROWABLE_BACKTRACE.of(throwable.obj(t)));
        let is_top_hidden = !words.len().is_multiple_of(2);
        if is_top_hidden { None } else { words.get(..2).map(activation) }
    }

    fn words(backtrace: Option<Obj<'_>>) -> &[u32] {
        let words = backtrace
            .and_then(|array| if array.class().element_kind() == Kind::Int { Some(array) } else { array.element(0) });
        words.map_or(&[], |words| words.elements::<u32>())
    }
}

fn generation(method: &Method) -> u32 {
    if redefine::is_allowed() { method.generation().into() } else { 0 }
}

fn activation(pair: &[u32]) -> Activation {
    let (method, word) = (MethodId(pair[0]).method(), Some(pair[1]).filter(|&word| word != NO_PC));
    let pc = match generation(method) {
        0 => word,
        now => word.filter(|word| word >> 16 == now).map(|word| word & 0xffff),
    };
    Activation { method, pc }
}
