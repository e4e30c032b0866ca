//! The methods that have stopped at a part of Android that is not here.

use std::collections::BTreeMap;

use grimsey_runtime::sync::Mutex;
use grimsey_runtime::{MemberName, Method};

/// By their names, each with the first such part.
static BLOCKED: Mutex<BTreeMap<String, (MemberName, String)>> = Mutex::new(BTreeMap::new());

pub fn note(method: &Method, wanted: &str) {
    let (key, name) = (method.symbol_name(), method.source_name());
    BLOCKED.lock().entry(key).or_insert((name, wanted.to_owned()));
}

pub fn take_blocked_methods() -> Vec<(MemberName, String)> {
    std::mem::take(&mut *BLOCKED.lock()).into_values().collect()
}
