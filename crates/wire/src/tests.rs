use std::fmt::Debug;

use super::*;

#[derive(Debug, PartialEq)]
struct Entry {
    name: &'static [u8],
    span: Range<u32>,
    shapes: Vec<Shape>,
    weight: Option<i64>,
}

#[derive(Debug, PartialEq)]
enum Shape {
    Point,
    Line(i16, f64),
    Label { text: String },
}

wire_structs! { Entry { name, span, shapes, weight } }
wire_enums! { Shape { 0 Point, 1 Line(angle, length), 2 Label { text } } }

fn entry() -> Entry {
    let shapes = vec![Shape::Point, Shape::Line(-90, 0.1), Shape::Label { text: "é".into() }];
    Entry { name: b"java/lang/Object", span: 7..u32::MAX, shapes, weight: Some(i64::MIN) }
}

fn encode(value: &impl Wire) -> &'static [u8] {
    let mut out = Writer::default();
    value.write(&mut out);
    out.bytes.leak()
}

fn assert_comes_back<T: Wire + PartialEq + Debug>(value: T) {
    let mut from = Reader::new(encode(&value));
    assert_eq!((from.get(), from.bytes.len()), (Some(value), 0));
}

#[test]
fn values_come_back() {
    assert_comes_back(entry());
    for shift in 0..64 {
        assert_comes_back(((1u64 << shift) - 1, 1u64 << shift));
    }
}

#[test]
fn every_truncation_is_refused() {
    let bytes = encode(&entry());
    for length in 0..bytes.len() {
        assert_eq!(Reader::new(&bytes[..length]).get::<Entry>(), None, "{length} bytes");
    }
}

#[test]
fn what_cannot_be_a_value_is_refused_before_anything_is_allocated() {
    assert_eq!(Reader::new(encode(&u64::MAX)).get::<Vec<u8>>(), None);
    assert_eq!(Reader::new(encode(&256u32)).get::<u8>(), None);
    assert_eq!(Reader::new(&[3]).get::<Shape>(), None);
    assert_eq!(Reader::new(&[0x80; 11]).get::<u64>(), None);
}

#[test]
fn a_table_has_each_name_once() {
    let (names, mut out): ((&[u8], &[u8], &[u8]), _) = ((b"first", b"second", b"first"), Writer::with_names());
    names.write(&mut out);
    assert_eq!(out.names(), b"firstsecond");
    assert_eq!(Reader::with_names(out.bytes.leak(), b"firstsecond").get(), Some(names));
}

#[test]
fn a_lazy_value_is_passed_over_and_decoded_later() {
    let bytes = encode(&(Lazy::from(vec![1u32, 300]), 7u8));
    let (lazy, next): (Lazy<Vec<u32>>, u8) = Reader::new(bytes).get().unwrap();
    assert_eq!((next, &lazy.get()[..]), (7, &[1, 300][..]));
    assert!(Reader::new(&bytes[..6]).get::<Lazy<Vec<u32>>>().is_none());
}
