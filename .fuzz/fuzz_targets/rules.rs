//! Whatever reads as rules must build a profile, and read the same again once printed.

#![no_main]

use std::sync::LazyLock;

use grimsey_profile::{App, Builder, Dialect, Keys, Profile, Rule, RuleSet, Version, files};

static SHOP: LazyLock<App> =
    LazyLock::new(|| App::from_bytes("shop.apk", include_bytes!("../../crates/profile/tests/data/shop.apk")).unwrap());

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let text = files::text(bytes);
    for (dialect, version) in
        [(Dialect::Any, Version::V015), (Dialect::Profgen, Version::V010), (Dialect::Profman, Version::V016)]
    {
        let rules: Vec<_> =
            files::lines(&text).filter_map(|(number, line)| Rule::parse(line, number, dialect).ok()?).collect();
        let mut builder = Builder::new(&SHOP, version, Keys::Installed);
        if dialect == Dialect::Profman {
            for rule in rules.iter() {
                _ = builder.add_exact(rule);
            }
        } else {
            let _ = builder.add_matches(&rules);
        }
        Profile::from_bytes(&builder.finish().unwrap().0.to_bytes().unwrap()).unwrap();
        if dialect == Dialect::Any {
            let set: RuleSet = rules.into_iter().collect();
            assert_eq!(Rule::parse_all(&set.to_string(), dialect).unwrap().into_iter().collect::<RuleSet>(), set);
        }
    }
});
