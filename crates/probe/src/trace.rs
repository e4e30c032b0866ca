//! `--trace`: a timeline of the VM's own work, in the JSON that Perfetto and Chrome open.

use std::time::Instant;

use foldhash::HashMap;
use grimsey_runtime::Thread;
use grimsey_runtime::events::Observer;
use grimsey_runtime::sync::Mutex;
use serde_json::json;

use crate::Output;
use crate::output::say;

/// About what a viewer can open.
const MAX_EVENTS: usize = 2_000_000;

pub struct Trace {
    output: Output,
    start: Instant,
    /// Each as JSON, and the name of each thread.
    events: Mutex<(Vec<String>, HashMap<i32, String>)>,
}

impl Trace {
    pub fn new(output: Output) -> Trace {
        Trace { output, start: Instant::now(), events: Mutex::default() }
    }
}

impl Observer for Trace {
    fn worked(&self, topic: &'static str, started: Instant, name: &dyn Fn() -> String) {
        let [at, length] = [started - self.start, started.elapsed()].map(|time| time.as_nanos() as f64 / 1e3);
        let (pid, tid) = (std::process::id(), Thread::current_state().map_or(0, |state| state.os_id()));
        let event = json!({"ph": "X", "cat": topic, "name": format!("{topic} {}", name()), "ts": at, "dur": length, "pid": pid, "tid": tid});
        let (events, threads) = &mut *self.events.lock();
        if events.len() < MAX_EVENTS {
            events.push(event.to_string());
        }
        threads.entry(tid).or_insert_with(|| std::thread::current().name().unwrap_or("main").to_owned());
    }

    fn exiting(&self) {
        let (mut events, threads) = std::mem::take(&mut *self.events.lock());
        if events.len() == MAX_EVENTS {
            say(&format!("grimsey: warning: the trace has only the first {MAX_EVENTS} events\n"));
        }
        let pid = std::process::id();
        let name =
            |(tid, name)| json!({"ph": "M", "name": "thread_name", "pid": pid, "tid": tid, "args": {"name": name}});
        events.extend(threads.into_iter().map(|thread| name(thread).to_string()));
        self.output.write(Ok(format!("{{\"traceEvents\": [\n{}\n]}}\n", events.join(",\n")).into()));
    }
}
