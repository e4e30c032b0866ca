use super::{Random, writer};
use crate::access::*;
use crate::classfile::opcode::*;
use crate::classfile::{parse, parse_trusted};
use crate::spin::writer::{ClassWriter, shorts};
use crate::{Constant, Error, MemberRef, Nested, PoolEntry};

/// A class with one of most things.
fn sample() -> Vec<u8> {
    let mut class = writer();
    class.add_interface(b"I");
    let value = class.constant(tag::INTEGER, &0x1ff_i32.to_be_bytes());
    let initial = class.attribute(b"ConstantValue", &shorts(&[value]));
    class.add_field(STATIC, b"f", b"B", &[initial]);

    let [_, field] = class.member(tag::FIELD, MemberRef { class: b"T", name: b"f", descriptor: b"B" }).to_be_bytes();
    let [_, call] =
        class.member(tag::METHOD, MemberRef { class: b"T", name: b"m", descriptor: b"(I)LT;" }).to_be_bytes();
    #[rustfmt::skip]
    let code = [
        ALOAD_0, GETSTATIC, 0, field, ILOAD, 1, IFEQ, 0, 6, ICONST_5, IADD, NOP,
        INVOKEVIRTUAL, 0, call, DUP, ASTORE, 2, ARETURN, POP, ALOAD_0, ARETURN,
    ];
    let lines = class.attribute(b"LineNumberTable", &shorts(&[3, 12, 30, 0, 10, 4, 20]));
    let code = class.code(4, &code, &[[0, 15, 19, 0]], &[lines]);
    let [other, element, hidden] =
        [&b"LA;"[..], b"value", b"Ljdk/internal/vm/annotation/Hidden;"].map(|text| class.utf8(text));
    let annotations = [&shorts(&[2, other, 1, element])[..], b"[\0\x01I", &shorts(&[value, hidden, 0])].concat();
    let annotations = class.attribute(b"RuntimeVisibleAnnotations", &annotations);
    let thrown = class.class(b"E");
    let exceptions = class.attribute(b"Exceptions", &shorts(&[1, thrown]));
    class.add_method(SYNCHRONIZED, b"m", b"(I)LT;", &[code, annotations, exceptions]);

    let [this, outer, member] = [b"T", b"O", b"M"].map(|name| class.class(name));
    class.add_attribute(b"InnerClasses", &shorts(&[2, this, outer, element, STATIC, member, this, 0, 0]));
    class.add_attribute(b"SourceFile", &shorts(&[element]));
    class.add_attribute(b"PermittedSubclasses", &shorts(&[1, member]));
    class.add_attribute(b"Record", &shorts(&[1, element, other, 0]));
    class.finish().unwrap()
}

fn refusal(bytes: &[u8]) -> String {
    match parse(bytes).err() {
        Some(Error::Format(cause)) => cause,
        other => panic!("{other:?}"),
    }
}

#[test]
fn members_and_attributes_are_read() {
    let bytes = sample();
    let class = parse(&bytes).unwrap();
    assert_eq!((class.name, class.superclass), (&b"T"[..], Some(&b"java/lang/Object"[..])));
    assert_eq!(class.interfaces, [b"I"]);
    assert_eq!(class.permitted_subclasses.unwrap(), [b"M"]);
    assert_eq!(class.fields[0].initial, Some(Constant::Int(-1)));
    let source = class.source;
    assert_eq!([0, 3, 4, 11, 21].map(|pc| source.line(0, pc).unwrap()), [10, 10, 20, 20, 30]);
    assert!(source.markers(0).hidden && !source.markers(0).caller_sensitive);
    assert_eq!(source.method_details(0).unwrap().exceptions, [b"E"]);
    assert_eq!(
        [7, 2, 999].map(|index| source.pool_entry(index)),
        [Some(PoolEntry::Int(0x1ff)), Some(PoolEntry::Class(b"T")), None]
    );
    let details = source.details().unwrap();
    assert_eq!(details.nested, Some(Nested { outer: Some(b"O"), simple_name: Some(b"value"), flags: STATIC }));
    assert_eq!(details.member_classes, [b"M"]);
    assert_eq!(details.record_components.unwrap()[0].descriptor, b"LA;");
    source.lower(0).unwrap().check().unwrap();
}

#[test]
fn a_file_must_be_whole_and_of_a_known_version() {
    let bytes = sample();
    for length in 0..bytes.len() {
        assert_eq!(refusal(&bytes[..length]), "Truncated class file");
    }
    assert!(refusal(&[&bytes[..], b"\n"].concat()).starts_with("Extra bytes"));
    assert!(refusal(b"dex\n035\0").starts_with("Incompatible magic value"));
    for (major, minor, is_known) in
        [(44, 0, false), (45, 3, true), (55, 9, true), (60, 1, false), (61, 65535, true), (69, 0, true), (70, 0, false)]
    {
        let file = [&bytes[..4], &shorts(&[minor, major]), &bytes[8..]].concat();
        assert_eq!(parse(&file).err(), (!is_known).then_some(Error::Version { major, minor }));
    }
}

#[test]
fn illegal_names_flags_and_constants_are_refused() {
    let refuses = |expected: &str, damage: fn(&mut ClassWriter)| {
        let mut class = writer();
        damage(&mut class);
        let cause = refusal(&class.finish().unwrap());
        assert!(cause.starts_with(expected), "{cause}");
    };
    refuses("Illegal class name \"a.b\"", |class| _ = class.class(b"a.b"));
    refuses("Unknown constant tag", |class| _ = class.constant(tag::MODULE, &[0, 1]));
    refuses("Illegal UTF8", |class| _ = class.utf8(b"\0"));
    refuses("Invalid constant pool index 2", |class| _ = class.constant(tag::STRING, &[0, 2]));
    refuses("Illegal field signature", |class| class.add_field(0, b"f", b"V", &[]));
    refuses("Illegal modifiers of field", |class| class.add_field(PUBLIC | PRIVATE, b"f", b"I", &[]));
    refuses("Duplicate field", |class| {
        class.add_field(0, b"f", b"I", &[]);
        class.add_field(0, b"f", b"I", &[]);
    });
    refuses("Illegal method signature", |class| class.add_method(NATIVE, b"m", b"(L;)V", &[]));
    refuses("Absent Code", |class| class.add_method(0, b"m", b"()V", &[]));
    refuses("Illegal class modifiers", |class| class.flags = FINAL | ABSTRACT);
    refuses("Multiple attributes 'NestHost'", |class| {
        class.add_attribute(b"NestHost", &[0, 2]);
        class.add_attribute(b"NestHost", &[0, 2]);
    });
    refuses("Wrong length of the attribute 'Deprecated'", |class| class.add_attribute(b"Deprecated", &[0]));
    refuses("Conflicting NestHost", |class| {
        class.add_attribute(b"NestHost", &[0, 2]);
        class.add_attribute(b"NestMembers", &[0, 0]);
    });
}

#[test]
fn a_damaged_file_is_refused_or_gives_sound_code() {
    let (original, mut random, mut lowered) = (sample(), Random(1), 0);
    for _ in 0..30_000 {
        let mut bytes = original.clone();
        for _ in 0..=random.below(2) {
            bytes[random.below(original.len())] = random.below(256) as u8;
        }
        if let Ok(class) = parse_trusted(&bytes) {
            let source = class.source;
            let _ = (source.lower(0), source.line(0, 5), source.markers(0), source.details(), source.method_details(0));
        }
        if let Ok(class) = parse(&bytes)
            && let Ok(mut body) = class.source.lower(0)
        {
            body.check().unwrap();
            let subject = crate::verify::Subject::of(&class, 0);
            if crate::verify::method(&mut body, subject, &mut |_| None).is_ok() {
                body.check().unwrap();
            }
            lowered += 1;
        }
    }
    assert!(lowered > 1000);
}
