//! Whatever reads as a mapping must carry rules both ways, and retrace any frame.

#![no_main]

use grimsey_profile::{Dialect, Direction, Frame, Mapping, Retracer, Rule, files};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(mapping) = Mapping::parse(&files::text(bytes)) else { return };
    let rules = Rule::parse_all("L**;\nHL**->**(**)**\nHLshop/Calls;->mono(Lshop/Shape;)I+Lshop/Circle;", Dialect::Any)
        .unwrap();
    let (obfuscated, _) = mapping.remap(Direction::ToObfuscated, &rules);
    mapping.remap(Direction::ToOriginal, &obfuscated);
    let retracer = Retracer::new(files::text(bytes).into_owned());
    for rule in &obfuscated {
        let class = grimsey_profile::descriptor::to_java(&rule.class);
        let method = rule.method.as_deref().and_then(|method| method.split('(').next()).unwrap_or_default();
        let frames =
            [-2, 0, 1, i32::MAX].map(|line| Frame { class: class.clone(), method: method.into(), file: None, line });
        retracer.retrace(Some("java.lang.NullPointerException"), &frames);
    }
});
