//! Limits, damaged files and conversion.

use grimsey_profile::{
    App, Artifact, Builder, DexId, Dialect, ErrorKind, Flags, InlineCache, Keys, Metadata, Names, Profile, Rule,
    RuleSet, Tally, TypeRef, Version,
};

fn shop() -> App {
    App::from_bytes("shop.apk", include_bytes!("data/shop.apk")).unwrap()
}

fn build(app: &App, version: Version, rules: &str) -> Profile {
    let mut builder = Builder::new(app, version, Keys::Installed);
    builder.add_matches(&Rule::parse_all(rules, Dialect::Any).unwrap()).unwrap();
    builder.finish().unwrap().0
}

fn rules_of(profile: &Profile, app: &App) -> String {
    let names = Names::new(profile, app);
    (0..profile.dex_files().len() as u16).flat_map(|dex| names.rules(dex).unwrap()).collect::<RuleSet>().to_string()
}

/// A version 015 file of stored sections: one DEX file with 2 type ids and 8 method ids, and then `more`.
fn sections(more: &[(u32, &[u8])]) -> Vec<u8> {
    let dex_files: &[u8] = b"\x01\0\0\0\0\0\x02\0\0\0\x08\0\0\0\x01\0k";
    let all = [&[(0, dex_files)], more].concat();
    let mut file = [b"pro\x00015\0".as_slice(), &(all.len() as u32).to_le_bytes()].concat();
    let mut offset = 12 + 16 * all.len() as u32;
    for (kind, data) in &all {
        file.extend([*kind, offset, data.len() as u32, 0].into_iter().flat_map(u32::to_le_bytes));
        offset += data.len() as u32;
    }
    for (_, data) in all.iter() {
        file.extend(*data);
    }
    file
}

const CROSS_DEX: &str =
    "HSLshop/Calls;->crossDex(Lshop/Shape;)I+]Lshop/Shape;Lshop/Hexagon;,Lshop/Square;\nLshop/Main;\n";

#[test]
fn unknown_and_repeated_sections_and_trailing_bytes_are_accepted() {
    let mut file = sections(&[(9, b"?"), (1, b"\x01\0\x02\0[I"), (2, b"\0\0\x01\0\x01\0"), (2, b"\0\0\x01\0\x02\0")]);
    file.push(0xff);
    let profile = Profile::from_bytes(&file).unwrap();
    let entry = profile.dex_file(0).unwrap();
    assert_eq!((entry.classes().collect::<Vec<_>>(), entry.extra_classes().collect::<Vec<_>>()), (vec![1], vec![0]));
}

#[test]
fn what_art_rejects_is_rejected_with_its_cause() {
    let cases: [(u32, &[u8], &str); 9] = [
        (0, b"\0\0", "listed first, and once"),
        (1, b"\x01\0\x02\0La", "not a type descriptor"),
        (2, b"\x01\0\0\0", "profile index 1 is out of range"),
        (2, b"\0\0\x01\0\x02\0", "type index 2 is out of range"),
        (2, b"\0\0\x02\0\x01\0\0\0", "listed twice"),
        (3, b"\0\0\x02\0\0\0\x08\0", "not allowed in version 015"),
        (3, b"\0\0\x06\0\0\0\x01\0\x08\0\0\0", "method index 8 is out of range"),
        (3, b"\0\0\x09\0\0\0\x01\0\0\0\x01\0\0\0\x05", "cannot list 5 types"),
        (3, b"\0\0\x03\0\0\0\0\0\0", "left over"),
    ];
    for (kind, data, cause) in cases {
        let error = Profile::from_bytes(&sections(&[(kind, data)])).unwrap_err();
        assert!(error.cause().contains(cause) && error.place().is_some(), "{error}");
    }
}

#[test]
fn a_claimed_size_past_the_limit_is_refused_before_inflating() {
    let error = Artifact::from_bytes("big.prof", b"pro\x00010\0\x01\xff\xff\xff\xff\0\0\0\0").unwrap_err();
    assert_eq!(error.to_string(), "big.prof at 0x9: the data inflates to 4294967295 bytes; the limit is 16000000");
}

#[test]
fn too_many_dex_files_leave_the_target_as_it_was() {
    let listing = |prefix: &str| {
        let mut profile = Profile::new(Version::V010);
        for n in 0..200 {
            profile.add_dex_file(DexId::new(format!("{prefix}{n}"), n)).unwrap();
        }
        profile
    };
    let mut target = listing("a");
    assert_eq!(target.merge(&listing("b")).unwrap_err().kind(), ErrorKind::Limit);
    assert_eq!(target, listing("a"));
}

#[test]
fn an_entry_that_only_receivers_name_survives_a_merge_and_a_filter_misses_it() {
    let app = shop();
    let mut merged = build(&app, Version::V010, "HLshop/Bulk;->m000()I");
    merged.merge(&build(&app, Version::V010, CROSS_DEX)).unwrap();
    let merged = Profile::from_bytes(&merged.to_bytes().unwrap()).unwrap();
    assert_eq!(rules_of(&merged, &app), format!("HLshop/Bulk;->m000()I\n{CROSS_DEX}"));
    assert!(
        rules_of(&merged.filtered(|id| !id.key.ends_with("classes2.dex")), &app).contains("]Lshop/Shape;missing_types")
    );
}

#[test]
fn with_the_app_receivers_cross_every_version_that_has_them() {
    let app = shop();
    for from in [Version::V009, Version::V010, Version::V012, Version::V015, Version::V016] {
        for to in [Version::V009, Version::V010, Version::V012, Version::V015, Version::V016] {
            let stored = Profile::from_bytes(&build(&app, from, CROSS_DEX).to_bytes().unwrap()).unwrap();
            let (converted, losses) = stored.convert(to, Some(&app)).unwrap();
            assert!(losses.is_empty(), "{from} to {to}: {losses}");
            assert_eq!(rules_of(&Profile::from_bytes(&converted.to_bytes().unwrap()).unwrap(), &app), CROSS_DEX);
        }
    }
}

#[test]
fn conversion_says_what_it_drops() {
    let app = shop();
    let profile = build(&app, Version::V015, &format!("{CROSS_DEX}[[J\nLshop/Star;"));
    let dropped = |version, app| profile.convert(version, app).unwrap().1.to_string();
    assert_eq!(dropped(Version::V010, None), "1 class, the receivers of 1 call site");
    assert_eq!(dropped(Version::V005, Some(&app)), "1 class, flags of 1 method");
    assert_eq!(dropped(Version::V001, Some(&app)), "1 class, flags of 1 method, 1 inline cache");
    let oldest =
        Profile::from_bytes(&profile.convert(Version::V001, Some(&app)).unwrap().0.to_bytes().unwrap()).unwrap();
    assert_eq!(oldest.dex_file(1).unwrap().id().key, "base.apk:classes2.dex");
    assert_eq!(rules_of(&oldest, &app), "HLshop/Calls;->crossDex(Lshop/Shape;)I\nLshop/Main;\nLshop/Star;\n");
}

#[test]
fn metadata_stands_in_for_the_app() {
    let (app, rules) = (shop(), "HLshop/Circle;->area()I\nLshop/Star;\n");
    let built = build(&app, Version::V010, rules);
    let metadata = Metadata::from_bytes(&Metadata::of(&built).unwrap().to_bytes().unwrap()).unwrap();
    let stored = Profile::from_bytes(&built.to_bytes().unwrap()).unwrap();
    assert_eq!(stored.convert(Version::V015, None).unwrap_err().kind(), ErrorKind::Incomplete);
    for version in [Version::V001, Version::V015] {
        let converted = stored.with_metadata(&metadata).unwrap().convert(version, None).unwrap().0;
        assert_eq!(rules_of(&Profile::from_bytes(&converted.to_bytes().unwrap()).unwrap(), &app), rules);
    }
}

#[test]
fn writing_never_drops_anything_silently() {
    let mut profile = Profile::new(Version::V005);
    let dex = profile.add_dex_file(DexId::new("base.apk", 1)).unwrap();
    profile.add_method(dex, 1, Flags::STARTUP).unwrap();
    assert_eq!(profile.to_bytes().unwrap_err().to_string(), "version 005 cannot hold flags of 1 method");
    let stranger = InlineCache::from_iter([TypeRef::Id { dex: 7, index: 0 }]);
    assert_eq!(profile.add_inline_cache(dex, 1, 0, stranger).unwrap_err().kind(), ErrorKind::Malformed);
}

#[test]
fn a_tally_counts_exactly() {
    let mut tally = Tally::new(Version::V005);
    for run in 0..300 {
        let mut profile = Profile::new(Version::V005);
        let dex = profile.add_dex_file(DexId::new("base.apk", 1)).unwrap();
        for method in 0..=run {
            profile.add_method(dex, method, Flags::HOT).unwrap();
        }
        tally.add(&profile).unwrap();
    }
    tally.merge(&tally.clone()).unwrap();
    assert_eq!(
        [1, 3, 256, 257, 600, 601].map(|runs| tally.seen_by(runs).method_count(Flags::HOT)),
        [300, 299, 173, 172, 1, 0]
    );
}
