//! Lowering methods ahead of their first calls, on another processor.
//!
//! A profile gives only their names, so no bytecode can be stale. It serves DEX classes: a class from a JAR has no bytes
//! until Java code has read them.

use foldhash::HashMap;
use grimsey_bytecode::{Body, ClassDef, access};
use grimsey_runtime::Method;
use grimsey_runtime::sync::Mutex;

/// The address of a class's name, which is in its file, and the index of a method.
type Key = (usize, u32);

/// A body is `None` once the program has come to the method.
#[derive(Default)]
pub struct Ahead(Mutex<HashMap<Key, Option<Body<'static>>>>);

impl Ahead {
    /// Runs `work` on a thread of its own. Without one, each method is lowered when it is called.
    pub fn start(work: impl FnOnce() + Send + 'static) {
        let has_processor = || std::thread::available_parallelism().is_ok_and(|processors| processors.get() > 1);
        let _ = std::thread::Builder::new().name("lowering".into()).spawn(move || {
            if has_processor() {
                work();
            }
        });
    }

    pub fn lower(&self, class: &ClassDef<'static>, index: u32) {
        let key = (class.name.as_ptr().addr(), index);
        let has_code =
            class.methods.get(index as usize).is_some_and(|it| it.flags & (access::ABSTRACT | access::NATIVE) == 0);
        if has_code
            && !self.0.lock().contains_key(&key)
            && let Ok(body) = class.source.lower(index as usize)
        {
            self.0.lock().entry(key).or_insert(Some(body));
        }
    }

    /// The program needs the method's bytecode now.
    pub fn take(&self, method: &'static Method) -> Option<Body<'static>> {
        let class = method.class;
        let is_served = !class.is_hidden && class.is_dex() && class.loader.is_immortal();
        if !is_served {
            return None;
        }
        self.0.lock().insert((class.name.as_ptr().addr(), method.index), None)?
    }
}
