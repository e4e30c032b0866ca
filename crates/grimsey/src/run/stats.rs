//! `--stats`.

use std::io::Write;
use std::path::PathBuf;

use grimsey_probe::Output;
use grimsey_runtime::vm;
use serde_json::json;

/// What writes the statistics at exit.
pub fn writer(path: Option<PathBuf>) -> Result<Box<dyn Fn() + Send + Sync>, String> {
    let output = match path {
        None => return Ok(Box::new(|| ())),
        Some(path) if path == *"-" => return Ok(Box::new(|| _ = std::io::stderr().write_all(summary().as_bytes()))),
        Some(path) => Output::new(path, "the statistics")?,
    };
    Ok(Box::new(move || {
        let mut groups = json!({});
        for (group, name, value) in vm().stats.entries() {
            groups[group][name] = value.into();
        }
        output.write(Ok(format!("{groups:#}\n").into()));
    }))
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
