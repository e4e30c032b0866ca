//! The instructions that need the rest of the runtime: linking, allocation, type tests and calls.

use grimsey_bytecode::{Insn, Operands, RefReg, Reg, Symbol, SymbolId, Target};
use grimsey_heap::Ref;

use super::Frame;
use crate::arch::stubs::Caller;
use crate::class::{LoweredMethod, itable};
use crate::link::Link;
use crate::tiering::Mark;
use crate::{Class, Dispatch, Field, Handle, Method, Obj, Result, Thread, Thrown, Version, errors};

/// An activation that is being interpreted.
pub(super) struct Context {
    pub version: &'static Version,
    /// `method` and `lowered` are copied from the version, to save a load.
    pub method: &'static Method,
    pub lowered: &'static LoweredMethod,
    pub frame: Frame,
    /// The frame is compiled code's, which has handed one instruction over.
    pub is_step: bool,
}

macro_rules! linked {
    ($name:ident, $variant:ident, $result:ty) => {
        #[inline]
        pub fn $name(&self, t: &mut Thread, id: SymbolId) -> Result<$result> {
            match *self.lowered.link(t, self.method, id, || 0)? {
                Link::$variant(linked) => Ok(linked),
                _ => unreachable!("lowering gives an instruction a symbol of its own sort"),
            }
        }
    };
}

impl Context {
    #[inline]
    pub fn new(version: &'static Version, frame: Frame) -> Context {
        Context { version, method: version.method, lowered: version.bytecode(), frame, is_step: false }
    }

    linked!(class, Class, &'static Class);
    linked!(field, Field, &'static Field);
    /// As a register holds it.
    #[inline]
    pub fn constant(&self, t: &mut Thread, id: SymbolId) -> Result<u64> {
        match *self.lowered.link(t, self.method, id, || 0)? {
            Link::Bits(bits) => Ok(bits),
            Link::Object(object) => Ok(object.to_ref().0.into()),
            _ => unreachable!("lowering gives an instruction a symbol of its own sort"),
        }
    }

    /// Counts an outcome of the branch or switch at `index`, once the method is warm.
    #[inline]
    pub fn count(&self, index: Target, outcome: usize) {
        if let Some(profile) = self.version.profile.get() {
            profile.add_count(index, outcome);
        }
    }

    /// Notes that the instruction has thrown. What a call or a `throw` passes on is no failure of its own.
    #[cold]
    pub fn note_failure(&self, index: Target) {
        if !matches!(self.lowered.body.insns[index as usize], Insn::Invoke { .. } | Insn::Throw { .. }) {
            self.version.mark(index, Mark::Threw);
        }
    }

    #[inline]
    pub fn static_field(&self, t: &mut Thread, id: SymbolId) -> Result<&'static Field> {
        let field = self.field(t, id)?;
        field.class.initialize(t).map(|()| field)
    }

    #[inline]
    pub fn is_instance(&self, object: Obj, class: &'static Class) -> bool {
        if self.is_step && class.display_offset().is_none() {
            itable::check_subtype(object.class_object(), class)
        } else {
            object.class().is_subtype_of(class)
        }
    }

    /// `None` for null, which does not need the class.
    pub fn test(&self, t: &mut Thread, object: RefReg, class: SymbolId) -> Result<Option<bool>> {
        if self.frame.reference(object).is_null() {
            return Ok(None);
        }
        let class = self.class(t, class)?;
        Ok(self.frame.object(t, object).map(|object| self.is_instance(object, class)))
    }

    pub fn check_cast(&self, t: &mut Thread, object: RefReg, class: SymbolId) -> Result<()> {
        if self.test(t, object, class)? != Some(false) {
            return Ok(());
        }
        let target = self.class(t, class)?;
        self.with_object(t, object, |t, object| Err(throw_class_cast(t, object.obj(t).class(), target)))
    }

    pub fn new_object(&self, t: &mut Thread, class: SymbolId) -> Result<Ref> {
        let class = self.class(t, class)?;
        class.initialize(t)?;
        t.scope(|t| t.new_object(class).map(Handle::to_ref))
    }

    pub fn new_array(&self, t: &mut Thread, class: SymbolId, lengths: &[i32]) -> Result<Ref> {
        let class = match self.class(t, class) {
            Err(_) if lengths.len() == 1 => return Err(self.blame_component(t, class)),
            linked => linked?,
        };
        t.scope(|t| t.new_multi_array(class, lengths).map(Handle::to_ref))
    }

    /// `anewarray` names the component type, so that is what its error names, though its symbol is the array's.
    #[cold]
    fn blame_component(&self, t: &mut Thread, array: SymbolId) -> Thrown {
        t.scope(|t| {
            let error = t.take_exception();
            if let Symbol::Class(name) = &self.lowered.body.symbols[usize::from(array.0)]
                && error.obj(t).class().extends_boot_class(errors::NO_CLASS_DEF_FOUND)
                && let Some(component) = name.strip_prefix(b"[")
                && let Err(thrown) = self.method.class.loader.resolve_type(t, component)
            {
                return thrown;
            }
            t.throw_object(error)
        })
    }

    pub fn fill_array(&self, t: &mut Thread, array: RefReg, data: u32) -> Result<()> {
        let data = self.lowered.body.array_data[data as usize];
        self.with_object(t, array, |t, array| {
            let (count, length) = (data.bytes.len() / usize::from(data.element_size), array.obj(t).length());
            if count > length {
                return Err(throw_out_of_bounds(t, length as i64, length));
            }
            array.obj(t).write_elements(0, data.bytes);
            Ok(())
        })
    }

    /// Throws if the register holds null.
    pub fn with_object<T: Send>(
        &self,
        t: &mut Thread,
        reg: RefReg,
        work: impl FnOnce(&mut Thread, Handle) -> Result<T>,
    ) -> Result<T> {
        t.scope(|t| {
            let object = t.handle(self.frame.object(t, reg)).non_null(t)?;
            work(t, object)
        })
    }

    #[inline]
    pub fn invoke(&self, t: &mut Thread, index: Target, callee: SymbolId, arguments: Operands) -> Result<u64> {
        let body = &self.lowered.body;
        let Link::Call(call) = self.lowered.link(t, self.method, callee, || body.pcs[index as usize])? else {
            unreachable!("lowering gives a call a method or a call site")
        };
        let arguments = body.operands(arguments);
        let mut target = call.method;
        match (call.dispatch, arguments.first()) {
            (Dispatch::Static, _) => target.class.initialize(t)?,
            (dispatch, Some(&Reg::Ref(receiver))) if let Some(receiver) = self.frame.object(t, receiver) => {
                if dispatch != Dispatch::Direct {
                    if let Some(profile) = self.version.profile.get() {
                        profile.cache(index).record(self.method.holder, receiver.class_object());
                    }
                    target = receiver.class().select(t, target)?;
                }
            }
            _ => {
                self.version.mark(index, Mark::Threw);
                return Err(t.throw_bare(errors::NULL_POINTER));
            }
        }
        t.set_arguments(arguments.iter().map(|&reg| self.frame.get(reg)));
        t.arguments[arguments.len()].set(call.appendix.to_ref().0.into());
        self.frame.set_position(index, true);
        t.enter_from(Caller::Interpreter, target)
    }
}

#[cold]
pub(super) fn throw_class_cast(t: &mut Thread, actual: &'static Class, target: &'static Class) -> Thrown {
    let places = actual.describe_places(t, target);
    let message = format!("class {} cannot be cast to class {} ({places})", actual.java_name(), target.java_name());
    t.throw(errors::CLASS_CAST, message)
}

#[cold]
pub(super) fn throw_out_of_bounds(t: &mut Thread, index: i64, length: usize) -> Thrown {
    t.throw(errors::ARRAY_INDEX, format!("Index {index} out of bounds for length {length}"))
}
