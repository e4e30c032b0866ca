//! Making, throwing and catching exceptions in Rust.

use grimsey_bytecode::Error;
use grimsey_bytecode::classfile::Version;
use grimsey_heap::Ref;

use crate::known::{THROWABLE_CAUSE, THROWABLE_MESSAGE, release};
use crate::{Backtrace, Class, Handle, KnownClass, Loader, Thread, errors, vm};

/// Says that the thread has an exception pending.
#[derive(Debug)]
pub struct Thrown(());

impl Thrown {
    /// Stands for no exception: it takes a virtual thread that must wait for a monitor out of Rust, to the stub that has
    /// called. Only a service or a native method may give it, and only as its own result.
    pub(crate) const MUST_BLOCK: Thrown = Thrown(());
}

pub type Result<T> = std::result::Result<T, Thrown>;

static STACK_OVERFLOW: KnownClass = KnownClass::new(errors::STACK_OVERFLOW);
static OUT_OF_MEMORY: KnownClass = KnownClass::new(errors::OUT_OF_MEMORY);
const HEAP_SPACE: &str = "Java heap space";

impl Class {
    pub fn extends_boot_class(&'static self, name: &str) -> bool {
        self.ancestry().any(|class| class.name == name.as_bytes() && class.loader.is_boot())
    }
}

/// A `class` here is the name of a boot class, as in [`errors`].
impl Thread {
    #[cold]
    pub fn throw(&mut self, class: &str, message: impl AsRef<str>) -> Thrown {
        self.throw_caused(class, Some(message.as_ref()), Handle::NULL)
    }

    #[cold]
    pub fn throw_bare(&mut self, class: &str) -> Thrown {
        self.throw_caused(class, None, Handle::NULL)
    }

    #[cold]
    pub fn throw_caused(&mut self, class: &str, message: Option<&str>, cause: Handle) -> Thrown {
        self.scope(|t| {
            t.new_exception(class, message, cause).map_or_else(|thrown| thrown, |exception| t.throw_object(exception))
        })
    }

    pub fn throw_object(&self, exception: Handle) -> Thrown {
        self.exception.set(exception.to_ref());
        Thrown(())
    }

    pub fn new_exception(&mut self, class: &str, message: Option<&str>, cause: Handle) -> Result<Handle> {
        let name = class;
        let Some(class) = Loader::boot().load(self, name.as_bytes())? else { panic!("the JDK has no {name}") };
        class.initialize(self)?;
        let exception = self.new_object(class)?;
        let text = message.map(|message| self.new_string(message)).transpose()?.unwrap_or(Handle::NULL);
        match (class.declared_method(b"<init>", b"(Ljava/lang/String;)V"), class.declared_method(b"<init>", b"()V")) {
            (Some(constructor), _) => self.call(constructor, &[exception.into(), text.into()])?,
            (None, Some(constructor)) => self.call(constructor, &[exception.into()])?,
            (None, None) => {
                return Err(self.throw(errors::NO_SUCH_METHOD, format!("{name}.<init>(Ljava/lang/String;)V")));
            }
        };
        if !cause.is_null() {
            THROWABLE_CAUSE.set(self, exception, cause);
        }
        Ok(exception)
    }

    /// `Err` if an exception is pending.
    pub fn pending(&self) -> Result<()> {
        if self.exception.get().is_null() { Ok(()) } else { Err(Thrown(())) }
    }

    /// Clears the pending exception, and returns it or null.
    pub fn take_exception(&self) -> Handle {
        let exception = self.handle_of_bits(self.exception.get().0.into());
        self.exception.set(Ref::NULL);
        exception
    }

    /// Takes the pending exception if it is a `class`, and otherwise leaves it pending.
    pub fn catch(&self, class: &str) -> Result<Handle> {
        let exception = self.take_exception();
        if exception.obj(self).class().extends_boot_class(class) {
            Ok(exception)
        } else {
            Err(self.throw_object(exception))
        }
    }

    /// Throws the error for a class or method, named by `subject`, that its reader has refused.
    #[cold]
    pub fn throw_refusal(&mut self, subject: &str, error: &Error) -> Thrown {
        match error {
            Error::Format(cause) => self.throw(errors::CLASS_FORMAT, format!("{cause} in {subject}")),
            Error::Module => self.throw(errors::NO_CLASS_DEF_FOUND, format!("{subject} {error}")),
            Error::Verify { .. } => self.throw(errors::VERIFY, format!("{subject} {error}")),
            &Error::Version { major, minor } => {
                let message = Version { major, minor }.refusal(subject, release().max_class_version);
                self.throw(errors::UNSUPPORTED_CLASS_VERSION, message)
            }
        }
    }

    pub(crate) fn throw_too_many_methods(&mut self) -> Thrown {
        vm().hooks.library.out_of_memory(self, "Metaspace");
        self.throw(errors::OUT_OF_MEMORY, "Metaspace")
    }

    /// Makes ready the errors that are thrown when there is no stack or heap left to load them with.
    pub fn prepare_resource_errors(&mut self) -> Result<()> {
        STACK_OVERFLOW.allocate(self)?;
        let last_resort = self.new_resource_error(&OUT_OF_MEMORY, Some(HEAP_SPACE))?;
        vm().collector.spare_out_of_memory.get_or_init(|| vm().collector.globals.add(self, last_resort));
        Ok(())
    }

    pub(crate) fn throw_stack_overflow(&mut self) -> Thrown {
        vm().stats.exhaustions.add(1);
        self.scope(|t| {
            t.new_resource_error(&STACK_OVERFLOW, None).map_or_else(|thrown| thrown, |error| t.throw_object(error))
        })
    }

    #[cold]
    pub(crate) fn throw_out_of_memory(&mut self) -> Thrown {
        vm().stats.exhaustions.add(1);
        let Some(&last_resort) = vm().collector.spare_out_of_memory.get() else {
            eprintln!("grimsey: the heap is too small to start the JDK; raise -Xmx");
            std::process::exit(1);
        };
        crate::limits::explain_full_heap(vm().options.max_heap);
        vm().hooks.library.out_of_memory(self, HEAP_SPACE);
        if self.is_out_of_memory.replace(true) {
            return self.throw_object(last_resort.handle());
        }
        let thrown =
            self.scope(|t| t.new_resource_error(&OUT_OF_MEMORY, Some(HEAP_SPACE)).map(|error| t.throw_object(error)));
        self.is_out_of_memory.set(false);
        thrown.unwrap_or_else(|thrown| thrown)
    }

    /// Runs no constructor. `Throwable` treats its null fields as those of an error that the VM has made.
    fn new_resource_error(&mut self, class: &KnownClass, message: Option<&str>) -> Result<Handle> {
        let error = class.allocate(self)?;
        if let Some(message) = message {
            let message = self.new_string(message)?;
            THROWABLE_MESSAGE.set(self, error, message);
        }
        Backtrace::fill(self, error)?;
        Ok(error)
    }
}
