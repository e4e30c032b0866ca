//! The notes that R8 leaves among a DEX file's strings, such as `~~R8{"backend":"dex","pg-map-id":"8a12a04"}`.

use grimsey_dex::DexFile;
use serde_json::Value;

/// What a DEX file says of the compiler that made it.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Marker {
    /// Whether R8 made it, so that code may be gone.
    pub is_minified: bool,
    /// The `pg_map_id` of its mapping: several if it was merged from other files, and none if it does not say.
    pub map_ids: Vec<String>,
}

impl Marker {
    /// Reads the markers of a file. A string that cannot be read is none.
    pub fn of(file: &DexFile<'_>) -> Self {
        let notes = file.markers().filter_map(|(tool, json)| Some((tool, serde_json::from_slice::<Value>(json).ok()?)));
        let mut marker = Self::default();
        for (tool, note) in notes {
            // The desugared library is minified apart from the app, and so is a library that comes as class files.
            if tool == b"L8" {
                return Self::default();
            }
            if note["backend"] != "cf" {
                marker.is_minified |= tool == b"R8";
                marker.map_ids.extend(note["pg-map-id"].as_str().map(str::to_owned));
            }
        }
        marker
    }
}
