//! The public API. It is kept for ever, so it is small, and its options are the command line's.

#![warn(missing_docs)]

mod arguments;
mod caller;
mod error;
mod expressions;
mod invocation;
mod json;
mod lookup;
mod overloads;
mod plan;
mod receivers;
pub(crate) mod results;
mod scalars;
mod serving;
mod value;
mod worker;

use std::ffi::{OsStr, OsString};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

pub use error::{Error, ErrorKind};
pub use invocation::Remarks;
use invocation::Request;
pub(crate) use invocation::make;
pub(crate) use lookup::Name;
pub use serving::Client;
pub use value::{Expression, Value};
use worker::Worker;

use crate::launch::Action;
use crate::run::{self, options};

/// A running VM. A process can start only one, which lasts until the process ends.
///
/// Calls from any thread run one at a time on the VM's main thread, and share static fields. As `java` does, the VM
/// handles `SIGINT`, `SIGTERM` and `SIGHUP` by running shutdown hooks and exiting. `System.exit` throws instead.
pub struct Vm {
    /// `None` after a timeout, until the next call.
    worker: Mutex<Option<Worker>>,
    timeout: Option<Duration>,
}

fn is_for_the_launcher(request: &options::Request) -> bool {
    request.action != Action::Run || request.is_source || request.version.is_some() || request.show_settings.is_some()
}

impl Vm {
    /// Starts the VM. `class_path` has APKs, DEX files, JARs and the like with `:` between them. `options` are those of
    /// `grimsey run`, one word each, such as `--android`, `--mapping=FILE`, `--java-home=DIR` and `-Dname=value`.
    /// The warm cache is read, and never written.
    pub fn start(class_path: impl AsRef<OsStr>, options: &[&str]) -> Result<Vm, Error> {
        static IS_TAKEN: AtomicBool = AtomicBool::new(false);
        let words = options.iter().map(OsString::from).chain(["-cp".into(), class_path.as_ref().into(), "".into()]);
        let request = options::parse(words.collect()).map_err(|mistake| Error::new(ErrorKind::Options, mistake))?;
        if request.as_ref().is_some_and(is_for_the_launcher) {
            let mistake =
                "options that show the version, settings or modules, --source and --dry-run are for grimsey run";
            return Err(Error::new(ErrorKind::Options, mistake));
        }
        let request = request.filter(|request| request.arguments.is_empty());
        let mut request = request
            .ok_or_else(|| Error::new(ErrorKind::Options, "a word among the options is not one, or lacks its value"))?;
        // Code that is not trusted must leave no machine code for later runs, whatever it is allowed to write.
        request.learning.only_reads_cache = true;
        request.support.push(grimsey_apps::Support::HOST);
        let run::Prepared { mut setup, launch, .. } =
            run::prepare(request, run::compilers()).map_err(|error| Error::new(ErrorKind::Start, error))?;
        if IS_TAKEN.swap(true, Ordering::Relaxed) {
            return Err(Error::new(ErrorKind::Start, "a process can start only one VM"));
        }
        setup.is_hosted = true;
        let worker = Worker::start(setup.options.stack_size, || {
            let mut t = setup.start()?;
            grimsey_runtime::gc::start_stress(&mut t);
            Ok(t)
        })?;
        Ok(Vm { worker: Mutex::new(Some(worker)), timeout: launch.timeout })
    }

    /// Names a method or constructor, private or not, as `Lpkg/Cls;->name(I)V`. `pkg.Cls.name` will do where only one
    /// overload takes the arguments. It is looked for when it is called.
    pub fn method(&self, name: &str) -> Method<'_> {
        Method { vm: self, request: Request { name: name.to_owned(), ..Request::default() }, timeout: self.timeout }
    }

    /// Names a field as `pkg.Cls.name`. A [`call`](Method::call) with no argument reads it, and one with a value writes it.
    pub fn field(&self, name: &str) -> Method<'_> {
        let mut access = self.method(name);
        access.request.is_field = true;
        access
    }

    /// For the `grimsey` command only: not part of the API.
    #[doc(hidden)]
    pub fn serve(&self, client: impl Client) -> Result<(), Error> {
        let mut slot = self.worker.lock().unwrap_or_else(PoisonError::into_inner);
        serving::serve(&slot.take().map_or_else(Worker::replacement, Ok)?, client)
    }
}

impl Drop for Vm {
    fn drop(&mut self) {
        grimsey_jdk::bind::jdk().config.host.finish();
    }
}

/// A method, and how to call it.
#[derive(Clone)]
#[must_use]
pub struct Method<'vm> {
    vm: &'vm Vm,
    request: Request,
    timeout: Option<Duration>,
}

impl Method<'_> {
    /// Makes `this` from a value, as an argument is made: an array holds a constructor's arguments.
    ///
    /// Without it, an instance method gets its class's singleton, or a new object from the constructor without parameters,
    /// or else one whose constructor has not run.
    pub fn receiver(mut self, receiver: impl Into<Value>) -> Self {
        self.request.receiver = Some(receiver.into());
        self
    }

    /// Holds the result under a name, for [`Expression::Ref`], until the name is used again or a call times out.
    pub fn keep(mut self, name: &str) -> Self {
        self.request.keep = Some(name.to_owned());
        self
    }

    /// Among overloads, text means a `String` even if it spells a number or bytes.
    pub fn typed(mut self) -> Self {
        self.request.is_typed = true;
        self
    }

    /// Starts the app's `Application` first, unless it is running. It needs `--android`.
    pub fn in_started_app(mut self) -> Self {
        self.request.starts_app = true;
        self
    }

    /// Makes `caller`, such as `pkg.Cls.name`, the frame below the method in stack traces. It need not exist.
    pub fn as_caller(mut self, caller: &str) -> Self {
        self.request.caller = Some(caller.to_owned());
        self
    }

    /// Gives up on a call that takes longer. Its thread stays stopped, with any locks that it holds, and later calls get a
    /// new one.
    pub fn timeout(self, limit: Duration) -> Self {
        Method { timeout: Some(limit), ..self }
    }

    /// Calls the method. [`Value`] says how arguments and the result are converted.
    pub fn call(&self, arguments: &[Value]) -> Result<Value, Error> {
        let mut slot = self.vm.worker.lock().unwrap_or_else(PoisonError::into_inner);
        let worker = slot.take().map_or_else(Worker::replacement, Ok)?;
        let answer = worker.ask(self.clone().into_request(arguments.to_vec()), self.timeout)?;
        *slot = Some(worker);
        answer
    }

    fn into_request(self, arguments: Vec<Value>) -> Request {
        Request { arguments, ..self.request }
    }
}
