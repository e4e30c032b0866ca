//! Rules and mappings.

use grimsey_profile::{App, Dialect, Direction, LossReason, Mapping, Rule, RuleSet, files};

const RULES: &str = include_str!("data/rules.txt");
const MAPPING: &str = include_str!("data/mapping.txt");

fn rules(text: &str) -> Vec<Rule> {
    Rule::parse_all(text, Dialect::Any).unwrap()
}

fn lines(rules: &[Rule]) -> Vec<String> {
    rules.iter().map(Rule::to_string).collect()
}

/// The text as editors and shells save it.
fn as_saved(text: &str) -> Vec<Vec<u8>> {
    let utf16 = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let texts = ["\r\n", "\r", " \t\n", "\n\n  "].map(|ending| text.replace('\n', ending));
    texts
        .into_iter()
        .chain([format!("\u{feff}{text}"), text.trim_end().to_owned()])
        .map(String::into_bytes)
        .chain([utf16])
        .collect()
}

#[test]
fn rules_print_as_they_were_written_however_they_were_saved() {
    let written: Vec<_> = RULES.lines().filter(|line| !line.is_empty() && !line.starts_with('#')).collect();
    for bytes in as_saved(RULES) {
        assert_eq!(lines(&rules(&files::text(&bytes))), written);
    }
}

#[test]
fn a_bad_rule_names_its_line_column_and_cause() {
    for (line, expected) in [
        ("HLa/B;", "2:1: a class rule takes no flags"),
        ("La/B;->m()V", "2:1: a method rule needs at least one of the flags H, S and P"),
        ("HLa/B;->m()V extra", "2:14: unexpected text after the method rule"),
        ("HLa/B;->foo;**", "2:12: illegal character ';'"),
        ("HLa/B;->m", "2:10: expected '(' after the method's name"),
        ("La.B;", "2:3: illegal character '.'"),
        ("La/B", "2:5: the class name must end in ';'"),
        ("La/B; La/C;", "2:6: expected '->' or the end of the line after the class"),
        ("HLa/B;->m(La/B)V", "2:11: \"La/B\" is not a type descriptor"),
        ("L\u{fffd};", "2:2: the text is not UTF-8"),
    ] {
        let error = Rule::parse_all(&format!("Lfine;\n{line}"), Dialect::Any).unwrap_err();
        assert_eq!(error.in_file("r.txt").to_string(), format!("r.txt:{expected}"));
    }
}

#[test]
fn each_dialect_keeps_its_own_habits() {
    let read = |line, dialect| Rule::parse(line, 1, dialect).map(|rule| rule.is_some()).ok();
    let cached = "HLa;->m()V+La;";
    assert_eq!(
        [cached, "[La;", "La; anything", "HLa;->*"].map(|line| read(line, Dialect::Profgen)),
        [Some(false), Some(false), Some(true), None]
    );
    assert_eq!(
        [cached, "La;->m()V", "La; ", "La/**;"].map(|line| read(line, Dialect::Profman)),
        [Some(true), Some(true), None, None]
    );
}

#[test]
fn wildcards_take_exactly_profgens_characters() {
    let matches = |rule: &str, class, method| rules(rule)[0].matches(class, method);
    assert!(
        matches("La/*;", "La/B$1-x;", None) && !matches("La/*;", "La/b/C;", None) && matches("La/**;", "La/b/C;", None)
    );
    assert!(
        matches("La/?;", "La/B;", None) && !matches("La/B?1;", "La/B$1;", None) && !matches("La/**;", "La/É;", None)
    );
    assert!(
        matches("HLa/**->*(*)*", "La/B;", Some("<init>([II)V"))
            && !matches("HLa/**->*(*)*", "La/B;", Some("m(La/B;)V"))
    );
    assert!(!matches("HLa/**->**(**)**", "La/B;", None));
    assert!(!matches(&format!("L{}b;", "**a".repeat(100)), &format!("L{};", "a".repeat(300)), None));
}

#[test]
fn a_rule_set_unites_flags_and_receivers() {
    let set: RuleSet =
        rules("SLa;->m()V+]Lx;Lc;]Ly;Lc;\nLa;\nHLa;->m()V+]Lx;Lb;]Ly;megamorphic_types\nLa;").into_iter().collect();
    assert_eq!(set.to_string(), "La;\nHSLa;->m()V+]Lx;Lb;,Lc;]Ly;megamorphic_types\n");
}

#[test]
fn a_mapping_carries_renamed_moved_and_reshaped_methods_both_ways() {
    let original = rules(
        "[Lstore/Round;\nHLstore/Round;->size()I\nHLstore/Dispatch;->several(Lstore/Figure;Z)I+]Lstore/Figure;Lstore/Round;\nHLstore/Util;->next(I)I",
    );
    let obfuscated = rules(
        "[Lshop/Circle;\nHLshop/Circle;->area()I\nHLshop/Calls;->poly(Lshop/Shape;)I+]Lshop/Shape;Lshop/Circle;\nHLshop/Calls;->noCalls(I)I",
    );
    for bytes in as_saved(MAPPING) {
        let mapping = Mapping::parse(&files::text(&bytes)).unwrap();
        assert_eq!(mapping.remap(Direction::ToObfuscated, &original), (obfuscated.clone(), Vec::new()));
        assert_eq!(mapping.remap(Direction::ToOriginal, &obfuscated), (original.clone(), Vec::new()));
    }
}

#[test]
fn remapping_names_what_it_loses() {
    let input = rules("HLstore/Maths;->square(I)I\nLshop/Circle;\nLother/Thing;\nHLstore/R**->s*(**)**\nLnone/**;");
    let (kept, lost) = Mapping::parse(MAPPING).unwrap().remap(Direction::ToObfuscated, &input);
    assert_eq!(lines(&kept), ["Lother/Thing;", "HLshop/Circle;->area()I"]);
    let lost: Vec<_> = lost.iter().map(|loss| (loss.rule.line, loss.reason)).collect();
    assert_eq!(
        lost,
        [(1, LossReason::OptimizedAway), (2, LossReason::Gone), (3, LossReason::Unmapped), (5, LossReason::Gone)]
    );
}

#[test]
fn a_bad_mapping_names_its_line() {
    for (text, expected) in [
        ("a.B -> a:\nnonsense", "input:2:1: expected 'original -> obfuscated'"),
        ("a.B -> a:\nc.D -> b", "input:2:1: expected a class, 'original -> obfuscated:', with its colon"),
        ("a.B -> a:\n  void m(int -> a", "input:2:3: expected a method such as 'int area(int,long)'"),
        ("a.B -> a:\na.B -> b:", "input:2:1: a.B is given two different names"),
    ] {
        assert_eq!(Mapping::parse(text).unwrap_err().to_string(), expected);
    }
}

#[test]
fn the_app_puts_right_a_signature_that_the_mapping_does_not_record() {
    let mut app = App::from_bytes("shop.apk", include_bytes!("data/shop.apk")).unwrap();
    app.set_mapping(Mapping::parse("old.Calls -> shop.Calls:\n 1:1:long next(int,boolean):5:5 -> noCalls").unwrap());
    let original = rules("HLold/Calls;->next(IZ)J");
    assert_eq!(app.expand(&original), std::slice::from_ref(&original));
    assert_eq!(app.mapping().rule(Direction::ToObfuscated, &original[0]).to_string(), "HLshop/Calls;->noCalls(I)I");
}

#[test]
fn many_wildcards_match_what_each_does_alone() {
    let app = App::from_bytes("shop.apk", include_bytes!("data/shop.apk")).unwrap();
    let classes = ["L**/Circle;", "**", "L**/S*;", "Lshop/*a*;", "L*/?val;", "**e;", "L**l**", "Lshop/**", "L**/None;"];
    let methods = [
        "area()I",
        "*rea(**)**",
        "**(**)V",
        "m*(**)I",
        "t**(L**;)?",
        "<*>()V",
        "*(I)*",
        "no*(**)**",
        "f*(**)**",
        "z*()V",
    ];
    let text: String = classes.iter().flat_map(|class| methods.map(|method| format!("H{class}->{method}\n"))).collect();
    let all = rules(&text);
    let alone: Vec<_> = all.iter().flat_map(|rule| app.expand(std::slice::from_ref(rule))).collect();
    assert!(alone.iter().filter(|matches| !matches.is_empty()).count() > 20);
    assert_eq!(app.expand(&all), alone);
}
