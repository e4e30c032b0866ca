//! Which top-level modules of `jdk`, `jni` and `apps` may import which.

mod support;

use std::collections::{BTreeMap, BTreeSet};

use regex_lite::Regex;

const LAYERS: [&str; 5] = ["bind", "release", "lang", "routines", "boot"];

/// What each top-level file or folder of a crate imports of the others.
fn imports(name: &str) -> BTreeMap<String, BTreeSet<String>> {
    let path = Regex::new(r"\b(crate::|(?:super::)+)(\w+|\{[^;]*\})").unwrap();
    let first_in_group = Regex::new(r"(?:^\{|,)\s*(\w+)(?:::[\w:]*\{[^}]*\})?").unwrap();
    let mut graph = BTreeMap::<String, BTreeSet<String>>::new();
    for source in support::sources() {
        let Some(file) = source.path.strip_prefix(&format!("{name}/src/")).filter(|&file| file != "lib.rs") else {
            continue;
        };
        let place: Vec<&str> = file.trim_end_matches(".rs").trim_end_matches("/mod").split('/').collect();
        let imported = graph.entry(place[0].into()).or_default();
        for found in path.captures_iter(&source.code) {
            if &found[1] != "crate::" && found[1].matches("super").count() < place.len() {
                continue;
            }
            if found[2].starts_with('{') {
                imported.extend(first_in_group.captures_iter(&found[2]).map(|item| item[1].to_owned()));
            } else {
                imported.insert(found[2].into());
            }
        }
        // An exported macro is named from the crate's root. These two are `bind`'s.
        for exported in ["rows", "table"] {
            if imported.remove(exported) {
                imported.insert("bind".into());
            }
        }
        imported.remove(place[0]);
    }
    for (module, imported) in &graph {
        let hidden = imported.iter().find(|&other| !graph.contains_key(other));
        assert_eq!(hidden, None, "{name}/{module} imports this through lib.rs, which would hide a circle");
    }
    graph
}

#[test]
fn a_layer_of_the_jdk_imports_only_those_before_it() {
    let graph = imports("jdk");
    assert_eq!(graph.keys().map(String::as_str).collect::<BTreeSet<_>>(), LAYERS.into());
    for (position, layer) in LAYERS.iter().enumerate() {
        let later = graph[*layer].iter().find(|other| !LAYERS[..position].contains(&other.as_str()));
        assert_eq!(later, None, "{layer} imports a later layer");
    }
    assert_eq!(graph["boot"].len(), LAYERS.len() - 1, "the imports have been read");
}

#[test]
fn jni_and_apps_have_no_circle() {
    for name in ["jni", "apps"] {
        let mut graph = imports(name);
        assert!(graph.values().any(|imported| !imported.is_empty()), "the imports have been read");
        while let Some((leaf, _)) = graph.iter().find(|(_, imported)| imported.iter().all(|it| !graph.contains_key(it)))
        {
            graph.remove(&leaf.clone());
        }
        assert!(graph.is_empty(), "in {name}, these are in a circle or import one: {graph:#?}");
    }
}
