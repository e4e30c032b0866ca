//! The number and the size of each class's objects, in the layout of `jmap -histo`.

use std::cmp::Reverse;
use std::fmt::Write;

use foldhash::HashMap;
use grimsey_runtime::gc::{self, Cause};
use grimsey_runtime::known::{CLASS_MODULE, MODULE_NAME};
use grimsey_runtime::{Class, Thread};

pub fn text(t: &mut Thread, only_live: bool) -> String {
    let mut rows: Vec<_> = gc::take_census(t, only_live.then_some(Cause::Histogram), |census| {
        let mut totals = HashMap::<u64, (&'static Class, usize, usize)>::default();
        for object in census.objects() {
            let (_, count, bytes) = totals.entry(object.class().serial).or_insert((object.class(), 0, 0));
            *count += 1;
            *bytes += object.size();
        }
        totals.into_values().map(|(class, count, bytes)| (Reverse(bytes), label(census.thread, class), count)).collect()
    });
    rows.sort();
    let mut text = format!(" num     #instances         #bytes  class name (module)\n{}\n", "-".repeat(55));
    for (index, (Reverse(bytes), label, count)) in rows.iter().enumerate() {
        let _ = writeln!(text, "{:>4}: {count:>13} {bytes:>14}  {label}", index + 1);
    }
    let (count, bytes) = rows.iter().fold((0, 0), |(count, bytes), row| (count + row.2, bytes + row.0.0));
    text + &format!("Total {count:>13} {bytes:>14}\n")
}

fn label(t: &Thread, class: &'static Class) -> String {
    let module = CLASS_MODULE.of(class.innermost().object(t)).and_then(|module| MODULE_NAME.of(module));
    let module = module.map(|name| format!(" ({})", name.string_lossy())).unwrap_or_default();
    grimsey_options::printable(&(class.java_name() + &module))
}
