//! Entering the VM from C, and the types that cross that boundary.

use std::ffi::{CStr, c_char};

use grimsey_bytecode::descriptor::Kind;
use grimsey_runtime::{Field, Handle, Method, Result, StableId, Thread, Value, errors};

use crate::locals;
use crate::x86_64::Returned;

/// Defines JNI functions. The body runs inside [`enter`], gives a `Result`, and may use `?`.
macro_rules! jni_functions {
    ($($(#[$doc:meta])* fn $name:ident($t:ident $(, $argument:tt: $type:ty)* $(,)?) $(-> $result:ty)? $body:block)*) => {$(
        $(#[$doc])*
        pub extern "C" fn $name(env: grimsey_runtime::Thread $(, $argument: $type)*) $(-> $result)? {
            crate::env::enter(env, |$t| $body)
        }
    )*};
}

/// Runs `work` with the right to touch the heap. C code often reads `errno` only after a JNI call, so that is kept.
#[inline]
pub fn running<R>(mut t: Thread, work: impl FnOnce(&mut Thread) -> R) -> R {
    // SAFETY: the C library gives each thread a valid `errno`.
    let (errno, saved) = unsafe { (libc::__errno_location(), *libc::__errno_location()) };
    t.leave_native();
    t.obey_suspension();
    let result = work(&mut t);
    t.enter_native();
    // SAFETY: as above.
    unsafe { *errno = saved };
    result
}

/// Runs `work` in a handle scope of its own. A pending exception is set aside meanwhile, and a new one replaces it.
#[inline]
pub fn enter<R: Outcome>(env: Thread, work: impl FnOnce(&mut Thread) -> Result<R>) -> R {
    running(env, |t| {
        let mark = t.handle_count();
        let earlier = t.take_exception();
        let mut result = work(t).unwrap_or(R::FAILED);
        if !earlier.is_null() && t.pending().is_ok() {
            t.throw_object(earlier);
        }
        result.end_scope(t, mark);
        result
    })
}

/// What a JNI function can return.
pub trait Outcome {
    const FAILED: Self;

    /// Releases the handles from `mark` on, except one that this holds.
    #[inline]
    fn end_scope(&mut self, t: &mut Thread, mark: usize) {
        t.truncate_handles(mark);
    }
}

macro_rules! plain_outcomes {
    ($($type:ty = $failed:expr;)*) => {$(
        impl Outcome for $type {
            const FAILED: Self = $failed;
        }
    )*};
}

plain_outcomes! {
    () = ();
    bool = false;
    i32 = 0;
    i64 = 0;
    usize = 0;
    Status = Status::ERROR;
    JMethod = JMethod(0);
    Option<&'static Field> = None;
}

impl<T> Outcome for *mut T {
    const FAILED: Self = std::ptr::null_mut();
}

impl Outcome for Handle {
    const FAILED: Self = Handle::NULL;

    #[inline]
    fn end_scope(&mut self, t: &mut Thread, mark: usize) {
        *self = locals::keep_only(t, mark, *self);
    }
}

/// `JNI_OK` or an error code.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Status(i32);

impl Status {
    pub const OK: Status = Status(0);
    pub const ERROR: Status = Status(-1);
    pub const DETACHED: Status = Status(-2);
    pub const WRONG_VERSION: Status = Status(-3);
    pub const VM_EXISTS: Status = Status(-5);
    pub const INVALID: Status = Status(-6);
}

/// A `const char *` that is null or lasts for the call.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Text(*const c_char);

impl Text {
    pub fn get(&self) -> Option<&[u8]> {
        // SAFETY: only C makes these, from strings that end in a zero.
        (!self.0.is_null()).then(|| unsafe { CStr::from_ptr(self.0) }.to_bytes())
    }

    /// Null reads as empty.
    pub fn bytes(&self) -> &[u8] {
        self.get().unwrap_or_default()
    }
}

/// The `jboolean *isCopy` of the functions that lend out contents.
#[repr(transparent)]
pub struct IsCopy(Option<&'static mut std::mem::MaybeUninit<u8>>);

impl IsCopy {
    pub fn set(self, value: bool) {
        if let Some(flag) = self.0 {
            flag.write(value.into());
        }
    }
}

#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct JMethod(usize);

impl JMethod {
    pub fn of(method: &Method) -> JMethod {
        JMethod(StableId::of(method).bits() as usize)
    }

    /// Its class stays loaded until the JNI function returns.
    pub fn get(self, t: &mut Thread) -> Result<&'static Method> {
        let method = StableId::find(self.0).filter(|method| !method.holder.is_unloaded());
        let method = method.ok_or_else(|| t.throw(errors::NO_SUCH_METHOD, format!("jmethodID {:#x}", self.0)))?;
        method.holder.retain(t);
        Ok(method)
    }
}

/// The value that C has put in the low bytes of `bits`. The rest may hold anything.
#[inline]
pub fn from_c(kind: Kind, bits: u64) -> Value {
    match kind {
        Kind::Boolean => (bits as u8 != 0).into(),
        Kind::Byte => (bits as i8).into(),
        Kind::Char => (bits as u16).into(),
        Kind::Short => (bits as i16).into(),
        Kind::Int => (bits as i32).into(),
        Kind::Float => Value::Prim((bits as u32).into()),
        Kind::Long | Kind::Double => Value::Prim(bits),
        // SAFETY: a `jobject` is a handle.
        Kind::Reference => Value::Ref(unsafe { std::mem::transmute::<u64, Handle>(bits) }),
    }
}

#[inline]
pub fn to_c(value: Value) -> u64 {
    match value {
        Value::Prim(bits) => bits,
        Value::Ref(handle) => handle.address() as u64,
    }
}

/// [`enter`] for the families that have a member for each Java type. One function serves all of a family, because the
/// field or method says which type is meant.
#[inline]
pub fn enter_typed(env: Thread, work: impl FnOnce(&mut Thread) -> Result<Value>) -> Returned {
    Returned::new(to_c(enter(env, work)))
}

impl Outcome for Value {
    const FAILED: Self = Value::Prim(0);

    #[inline]
    fn end_scope(&mut self, t: &mut Thread, mark: usize) {
        match self {
            Value::Ref(handle) => handle.end_scope(t, mark),
            Value::Prim(_) => t.truncate_handles(mark),
        }
    }
}

/// A copy that C gives back to `free`, with a zero after it.
pub fn lend_copy<T: Copy + Default>(
    t: &mut Thread,
    contents: impl FnOnce(&Thread) -> std::borrow::Cow<[T]>,
) -> Result<*mut T> {
    let contents = contents(t);
    // SAFETY: a plain allocation.
    let copy = unsafe { libc::malloc(size_of_val(&*contents) + size_of::<T>()) }.cast::<T>();
    if copy.is_null() {
        return Err(t.throw(errors::OUT_OF_MEMORY, "C heap space"));
    }
    // SAFETY: there is room for the contents and one more.
    unsafe {
        grimsey_runtime::copy::memory(contents.as_ptr().cast(), copy.cast(), size_of_val(&*contents));
        copy.add(contents.len()).write(T::default());
    }
    Ok(copy)
}

/// # Safety
/// There are `length` values at `start`, unless `length` is not positive.
pub unsafe fn c_slice<'a, T>(start: *const T, length: i32) -> &'a [T] {
    // SAFETY: as the caller says.
    if length > 0 { unsafe { std::slice::from_raw_parts(start, length as usize) } } else { &[] }
}
