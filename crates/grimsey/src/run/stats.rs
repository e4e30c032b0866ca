//! `--stats`.

use std::io::Write;
use std::path::PathBuf;

use grimsey_probe::{Deoptimizations, Output};
use grimsey_runtime::vm;
use serde_json::json;

use super::tools::Tools;

/// In the text. The JSON has all.
const SHOWN_DEOPTIMIZATIONS: usize = 20;

/// What writes the statistics at exit.
pub fn writer(path: Option<PathBuf>, tools: &mut Tools) -> Result<Box<dyn Fn() + Send + Sync>, String> {
    let Some(path) = path else { return Ok(Box::new(|| ())) };
    let deoptimizations = tools.deoptimizations();
    if path == *"-" {
        return Ok(Box::new(move || {
            _ = std::io::stderr().write_all((summary() + &reasons(deoptimizations)).as_bytes())
        }));
    }
    let output = Output::new(path, "the statistics")?;
    Ok(Box::new(move || {
        let mut groups = json!({});
        for (group, name, value) in vm().stats.entries() {
            groups[group][name] = value.into();
        }
        let tallies = deoptimizations.tallies().into_iter();
        let places = tallies.map(|it| json!({"count": it.count, "reason": it.reason, "frames": it.frames}));
        groups["deoptimizations"] = json!({"places": places.collect::<Vec<_>>()});
        output.write(Ok(format!("{groups:#}\n").into()));
    }))
}

fn reasons(deoptimizations: &Deoptimizations) -> String {
    let tallies = deoptimizations.tallies().into_iter().take(SHOWN_DEOPTIMIZATIONS);
    let lines: String =
        tallies.map(|it| format!("{:>8}  {} at {}\n", it.count, it.reason, it.frames.join(" < "))).collect();
    if lines.is_empty() { lines } else { format!("most frequent deoptimizations:\n{lines}") }
}

/// A line for each counter under its group, with times in milliseconds.
fn summary() -> String {
    let entries = vm().stats.entries();
    let groups = entries.chunk_by(|a, b| a.0 == b.0).map(|group| {
        let lines = group.iter().map(|&(_, name, value)| {
            let name = name.replace("gc_blocked", "could_block_a_collection,").replace('_', " ");
            match name.strip_suffix(" us") {
                Some(name) => format!("  {name:<34}{:>14.3} ms\n", value as f64 / 1e3),
                None => format!("  {name:<34}{value:>10}\n"),
            }
        });
        format!("{}:\n{}", group[0].0, lines.collect::<String>())
    });
    groups.collect()
}
