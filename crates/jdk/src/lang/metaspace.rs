//! `-XX:MaxMetaspaceSize`, which stops a program that leaks classes, and `-Xnoclassgc`.
//!
//! The limit was chosen for HotSpot, so a class is charged somewhat less than it takes there, whatever it takes here.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use grimsey_runtime::{Class, Loader, Result, Thread, errors, gc, vm};

use crate::bind::jdk;

const LEAST_CLASS: u64 = 512;
/// A compilation that is under way delays the freeing of dead classes.
const ATTEMPTS: u32 = 5;
const PAUSE: Duration = Duration::from_millis(20);

static USED: AtomicU64 = AtomicU64::new(0);

/// What one loader has been charged.
#[derive(Default)]
struct Share(AtomicU64);

impl Drop for Share {
    fn drop(&mut self) {
        USED.fetch_sub(*self.0.get_mut(), Relaxed);
    }
}

/// Call before a class is defined from a file of this size.
pub fn charge(t: &mut Thread, home: &Loader, file_size: usize) -> Result<()> {
    let Some(limit) = jdk().config.behavior.max_metaspace else { return Ok(()) };
    let (cost, mut attempts) = (LEAST_CLASS + file_size as u64 / 2, 0);
    while USED.load(Relaxed) + cost > limit {
        if attempts == ATTEMPTS {
            jdk().config.host.out_of_memory(t, "Metaspace");
            return Err(t.throw(errors::OUT_OF_MEMORY, "Metaspace"));
        }
        t.stopped(|| std::thread::sleep(PAUSE * attempts));
        gc::collect_soft_references(t);
        attempts += 1;
    }
    USED.fetch_add(cost, Relaxed);
    home.side_table::<Share>().0.fetch_add(cost, Relaxed);
    Ok(())
}

/// Call once a class is defined.
pub fn keep_if_asked(t: &mut Thread, class: &'static Class) {
    if !jdk().config.behavior.unloads_classes {
        vm().collector.globals.add(t, class.handle());
    }
}
