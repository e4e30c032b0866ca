//! Classes and members of the JDK that the VM names, each looked up once.

use std::marker::PhantomData;
use std::sync::OnceLock;

use crate::{Class, Handle, Loader, Method, Obj, Primitive, Result, Thread, Value, errors};

pub struct KnownClass {
    name: &'static str,
    class: OnceLock<&'static Class>,
}

impl KnownClass {
    pub const fn new(name: &'static str) -> KnownClass {
        KnownClass { name, class: OnceLock::new() }
    }

    #[inline]
    pub fn get(&self, t: &mut Thread) -> Result<&'static Class> {
        if let Some(class) = self.class.get() {
            return Ok(class);
        }
        let class = Loader::boot().resolve(t, self.name.as_bytes())?;
        Ok(self.class.get_or_init(|| class))
    }

    /// Initialises the class and allocates an instance, on which no constructor has run.
    pub fn allocate(&self, t: &mut Thread) -> Result<Handle> {
        let class = self.get(t)?;
        class.initialize(t)?;
        t.new_object(class)
    }

    pub fn is_instance(&self, t: &mut Thread, object: Handle) -> Result<bool> {
        let class = self.get(t)?;
        Ok(object.get(t).is_some_and(|object| object.class().is_subtype_of(class)))
    }
}

/// An instance field. Its accessors take an object of the class, and never null.
pub struct KnownField<T> {
    class: &'static str,
    name: &'static str,
    offset: OnceLock<usize>,
    value: PhantomData<fn(T) -> T>,
}

impl<T> KnownField<T> {
    pub const fn new(class: &'static str, name: &'static str) -> KnownField<T> {
        KnownField { class, name, offset: OnceLock::new(), value: PhantomData }
    }

    /// The offset, for a class that may have no instance yet.
    pub fn locate(&self, t: &mut Thread) -> Result<usize> {
        Loader::boot().resolve(t, self.class.as_bytes()).map(|_| self.offset())
    }

    /// # Panics
    /// If the class is not loaded, which an instance rules out.
    #[inline]
    pub fn offset(&self) -> usize {
        *self.offset.get_or_init(|| {
            let class = Loader::boot().loaded(self.class.as_bytes());
            let offset = class.and_then(|class| class.field_offset(self.name.as_bytes()));
            offset.unwrap_or_else(|| panic!("the JDK has the field {}.{}", self.class, self.name))
        })
    }
}

impl<T: Primitive> KnownField<T> {
    #[inline]
    pub fn get(&self, t: &Thread, object: Handle) -> T {
        self.of(object.obj(t))
    }

    #[inline]
    pub fn of(&self, object: Obj) -> T {
        object.get(self.offset())
    }

    #[inline]
    pub fn set(&self, t: &Thread, object: Handle, value: T) {
        object.obj(t).set(self.offset(), value);
    }
}

impl KnownField<Handle> {
    #[inline]
    pub fn get(&self, t: &Thread, object: Handle) -> Handle {
        t.handle(self.of(object.obj(t)))
    }

    #[inline]
    pub fn of<'t>(&self, object: Obj<'t>) -> Option<Obj<'t>> {
        object.get_ref(self.offset())
    }

    #[inline]
    pub fn set(&self, t: &Thread, object: Handle, value: Handle) {
        object.obj(t).set_ref(self.offset(), value.get(t));
    }
}

/// A field that some releases keep in a `java.lang.Thread` itself, and others in an object that it holds.
pub struct ThreadField<T> {
    pub field: KnownField<T>,
    /// The field of the thread that has that object.
    pub holder: Option<KnownField<Handle>>,
}

impl<T> ThreadField<T> {
    /// `None` for a thread that has no such object.
    #[inline]
    fn owner<'t>(&self, thread: Obj<'t>) -> Option<Obj<'t>> {
        self.holder.as_ref().map_or(Some(thread), |holder| holder.of(thread))
    }
}

impl<T: Primitive + Default> ThreadField<T> {
    #[inline]
    pub fn get(&self, t: &Thread, thread: Handle) -> T {
        self.owner(thread.obj(t)).map(|owner| self.field.of(owner)).unwrap_or_default()
    }

    #[inline]
    pub fn set(&self, t: &Thread, thread: Handle, value: T) {
        if let Some(owner) = self.owner(thread.obj(t)) {
            owner.set(self.field.offset(), value);
        }
    }
}

impl ThreadField<Handle> {
    #[inline]
    pub fn of<'t>(&self, thread: Obj<'t>) -> Option<Obj<'t>> {
        self.field.of(self.owner(thread)?)
    }
}

pub struct KnownMethod {
    class: KnownClass,
    name: &'static str,
    descriptor: &'static str,
    method: OnceLock<&'static Method>,
}

impl KnownMethod {
    pub const fn new(class: &'static str, name: &'static str, descriptor: &'static str) -> KnownMethod {
        KnownMethod { class: KnownClass::new(class), name, descriptor, method: OnceLock::new() }
    }

    pub fn get(&self, t: &mut Thread) -> Result<&'static Method> {
        if let Some(method) = self.method.get() {
            return Ok(method);
        }
        match self.class.get(t)?.find_method(self.name.as_bytes(), self.descriptor.as_bytes()) {
            Some(method) => Ok(self.method.get_or_init(|| method)),
            None => {
                Err(t.throw(errors::NO_SUCH_METHOD, format!("{}.{}{}", self.class.name, self.name, self.descriptor)))
            }
        }
    }

    /// Calls a static method after initialising its class, or an instance method virtually.
    pub fn call(&self, t: &mut Thread, arguments: &[Value]) -> Result<Value> {
        let method = self.get(t)?;
        t.invoke(method, arguments)
    }

    /// Makes an object with this constructor.
    pub fn construct(&self, t: &mut Thread, arguments: &[Value]) -> Result<Handle> {
        let (constructor, object) = (self.get(t)?, self.class.allocate(t)?);
        t.call(constructor, &[&[object.into()], arguments].concat())?;
        Ok(object)
    }
}
