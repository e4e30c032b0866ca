//! Class definitions, and the details that reflection asks for.

use std::sync::LazyLock;

use grimsey_bytecode::{ClassDef, Constant, Enclosing, Nested, PoolEntry, access};

use crate::{assemble_text, class, method, open};

pub static ANNOTATED: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let nested = |name: &str, around: &str, simple_name: &str| {
        format!(
            ".class L{name}; .super Ljava/lang/Object;
             .annotation system Ldalvik/annotation/{around} .end annotation
             .annotation system Ldalvik/annotation/InnerClass; accessFlags = 0xa name = {simple_name} .end annotation
             .annotation system Ldalvik/annotation/NestHost; host = Lp/Outer; .end annotation"
        )
    };
    let member = nested("p/Outer$Member", "EnclosingClass; value = Lp/Outer;", "\"Member\"");
    let local = nested("p/Outer$1Local", "EnclosingClass; value = Lp/Outer;", "\"Local\"");
    let anonymous = nested("p/Outer$1", "EnclosingMethod; value = Lp/Outer;->first(IJ)V", "null");
    assemble_text("annotated", &[include_str!("Outer.smali"), &member, &local, &anonymous])
});

fn annotated(name: &str) -> ClassDef<'static> {
    class(open(ANNOTATED.clone()), name)
}

/// Spells out an attribute by `layout`, which has for each part: `1` or `2` for a number of that many bytes, `t` for
/// a tag, or `c` for a constant of the pool.
fn spell(class: &ClassDef, mut bytes: &[u8], layout: &str) -> String {
    let parts = layout.chars().filter(|part| *part != ' ').map(|part| {
        let taken = bytes.split_off(..if matches!(part, '1' | 't') { 1 } else { 2 }).unwrap();
        let number = taken.iter().fold(0, |number, &byte| number << 8 | u16::from(byte));
        match (part, class.source.pool_entry(number)) {
            ('t', _) => taken.escape_ascii().to_string(),
            ('c', Some(PoolEntry::Utf8(text))) => text.escape_ascii().to_string(),
            ('c', other) => format!("{:?}", other.unwrap()),
            _ => number.to_string(),
        }
    });
    let text = parts.collect::<Vec<_>>().join(" ");
    assert!(bytes.is_empty());
    text
}

#[test]
fn a_class_has_class_file_names_flags_and_initial_values() {
    let outer = annotated("p/Outer");
    assert_eq!((outer.name, outer.superclass.unwrap()), (&b"p/Outer"[..], &b"java/lang/Object"[..]));
    assert_eq!(outer.interfaces, [b"java/lang/Runnable"]);
    assert_eq!(outer.permitted_subclasses.as_deref().unwrap(), [b"p/Outer$Member"]);
    let initial: Vec<_> = outer.fields.iter().map(|field| field.initial.clone()).collect();
    assert_eq!(initial, [Some(Constant::Int(-3)), None, Some(Constant::String(b"text")), None]);
    let first = method(&outer, "first");
    assert_eq!(outer.methods[first].descriptor, b"(IJ)V");
    assert_eq!(outer.methods[first].flags, access::STATIC | access::SYNCHRONIZED);
    assert_eq!([0, 1, 2].map(|pc| outer.source.line(first, pc)), [Some(700), Some(700), Some(12)]);
    assert_eq!(open(ANNOTATED.clone()).find(b"java/lang/Object"), None, "it is named, but not defined");
}

#[test]
fn the_first_of_two_definitions_of_a_method_wins() {
    // smali drops a duplicate, so make one: the second method's index is stored as a step from the first's.
    let mut bytes = ANNOTATED.clone();
    let step_and_flags = [1, 0x88, 0x30];
    let at = bytes.windows(3).rposition(|window| window == step_and_flags).unwrap();
    bytes[at] = 0;
    let outer = class(open(bytes), "p/Outer");
    assert_eq!(outer.methods.len(), 1);
    assert_eq!(outer.methods[0].flags, access::STATIC | access::SYNCHRONIZED);
}

#[test]
fn system_annotations_tell_members_from_local_classes() {
    let nesting = |name| annotated(name).source.details().map(|details| (details.nested, details.enclosing)).unwrap();
    let nested = |outer, simple_name| Some(Nested { outer, simple_name, flags: 0xa });
    let enclosing = |method| Some(Enclosing { class: b"p/Outer", method });
    assert_eq!(nesting("p/Outer"), (None, None));
    assert_eq!(nesting("p/Outer$Member"), (nested(Some(b"p/Outer"), Some(b"Member")), None));
    assert_eq!(nesting("p/Outer$1Local"), (nested(None, Some(b"Local")), enclosing(None)));
    assert_eq!(nesting("p/Outer$1"), (nested(None, None), enclosing(Some((b"first", b"(IJ)V")))));
    assert_eq!(annotated("p/Outer$1").source.details().unwrap().nest_host.unwrap(), b"p/Outer");
}

#[test]
fn class_annotations_become_attributes() {
    let outer = annotated("p/Outer");
    let details = outer.source.details().unwrap();
    assert_eq!(outer.source.details().unwrap(), details, "asking again reuses the pool's entries");
    assert_eq!(details.source_file.unwrap(), b"Outer.java");
    assert_eq!(*details.signature.unwrap(), *b"<T:Ljava/lang/Object;>");
    assert_eq!(details.member_classes, [b"p/Outer$Member"]);
    assert_eq!(details.nest_members, [b"p/Outer$1"]);
    assert_eq!(
        spell(&outer, &details.annotations.unwrap(), "2 c2 ct2 tc tc ctcc ctc ctc2"),
        "1 Lp/Seen; 4 a [ 2 Z Int(1) D Double(0.5) b e Lp/Colour; RED c c [I d @ Lp/Inner; 0"
    );
    let component = &details.record_components.unwrap()[0];
    assert_eq!((component.name, component.descriptor), (&b"x"[..], &b"Ljava/lang/Object;"[..]));
    assert_eq!(component.details.signature.as_deref().unwrap(), b"TT;");
    assert_eq!(spell(&outer, component.details.annotations.as_ref().unwrap(), "2 c2"), "1 Lp/Seen; 0");
}

#[test]
fn member_annotations_become_attributes() {
    let outer = annotated("p/Outer");
    let first = outer.source.method_details(method(&outer, "first")).unwrap();
    assert_eq!(first.exceptions, [b"java/io/IOException"]);
    assert_eq!(first.parameters.unwrap(), [(Some(&b"count"[..]), 0x10), (None, 0)]);
    assert_eq!(spell(&outer, &first.parameter_annotations.unwrap(), "1 2 2c2"), "2 0 1 Lp/Seen; 0");
    assert_eq!((first.annotations, first.annotation_default), (None, None));
    let second = outer.source.method_details(method(&outer, "second")).unwrap();
    assert_eq!(spell(&outer, &second.annotation_default.unwrap(), "tc"), "J Long(-5)");
    assert_eq!(spell(&outer, &outer.source.field_details(3).unwrap().annotations.unwrap(), "2 c2"), "1 Lp/Seen; 0");
}
