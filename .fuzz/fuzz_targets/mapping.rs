//! Whatever reads as a mapping must carry rules both ways.

#![no_main]

use grimsey_profile::{Dialect, Direction, Mapping, Rule, files};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(mapping) = Mapping::parse(&files::text(bytes)) else { return };
    let rules = Rule::parse_all("L**;\nHL**->**(**)**\nHLshop/Calls;->mono(Lshop/Shape;)I+Lshop/Circle;", Dialect::Any)
        .unwrap();
    let (obfuscated, _) = mapping.remap(Direction::ToObfuscated, &rules);
    mapping.remap(Direction::ToOriginal, &obfuscated);
});
