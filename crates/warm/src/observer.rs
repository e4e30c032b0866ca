//! Looking at the VM from a thread that is not the program's.

use std::sync::mpsc;
use std::time::Duration;

use grimsey_runtime::{Class, Method, Thread, vm};

/// In case a thread never reaches a safepoint.
const TIMEOUT: Duration = Duration::from_secs(10);

/// Runs `work` on a thread that joins the VM for it. The caller must not hold up a safepoint.
pub fn observe<T: Send + 'static>(work: impl FnOnce(&Thread) -> T + Send + 'static) -> Option<T> {
    let (sender, answer) = mpsc::channel();
    let observer = move || {
        let Ok(t) = Thread::attach() else { return };
        let result = work(&t);
        t.detach();
        let _ = sender.send(result);
    };
    std::thread::Builder::new().spawn(observer).ok()?;
    answer.recv_timeout(TIMEOUT).ok()
}

/// None is unloaded while the thread is borrowed.
pub fn classes(_: &Thread) -> impl Iterator<Item = &'static Class> {
    vm().classes.all_loaders().into_iter().flat_map(|loader| loader.defined_classes())
}

/// The class's own methods, and its copies of default methods.
pub fn methods_held_by(class: &'static Class) -> impl Iterator<Item = &'static Method> {
    class.methods().iter().chain(class.default_copies())
}
