//! Looking at the VM from a thread that is not the program's.

use std::io;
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

/// Runs `work` at once on a thread for each processor, but on at most `most`.
pub fn on_each_processor(most: usize, work: impl Fn() -> io::Result<()> + Sync) -> io::Result<()> {
    /// Inlining recurses.
    const STACK_SIZE: usize = 16 << 20;
    std::thread::scope(|scope| {
        let start = |_| std::thread::Builder::new().stack_size(STACK_SIZE).spawn_scoped(scope, &work);
        let processors = if most > 1 { std::thread::available_parallelism()?.get() } else { 1 };
        let workers: Vec<_> = (0..processors.min(most)).map(start).collect::<Result<_, _>>()?;
        for worker in workers {
            worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
        }
        Ok(())
    })
}

/// None is unloaded while the thread is borrowed.
pub fn classes(_: &Thread) -> impl Iterator<Item = &'static Class> {
    vm().classes.all_loaders().into_iter().flat_map(|loader| loader.defined_classes())
}

/// The class's own methods, and its copies of default methods.
pub fn methods_held_by(class: &'static Class) -> impl Iterator<Item = &'static Method> {
    class.methods().iter().chain(class.default_copies())
}
