//! Comparing, searching, hashing and recoding the arrays inside strings.

use std::cell::Cell;
use std::convert::identity;
use std::ops::Range;

use grimsey_bytecode::descriptor::Kind;
use grimsey_runtime::{Primitive, Thread, vm};

use super::arrays::{first_difference, hash_from};
use super::binding::{Object, class_object};
use super::view::{Array, Bytes, Chars, Utf16};
use super::x86_64::{shorten, widen};
use super::{blocks, stretches};

/// The `byte[]` of a string whose characters are `T`s.
type Text<T> = Array<T, u8>;

#[inline(always)]
pub fn equals<T: Primitive>(left: Text<T>, right: Text<T>) -> Option<bool> {
    let size = left.0.length();
    Some(size == right.0.length() && first_difference(left.0, right.0, size - size % size_of::<T>())?.is_none())
}

#[inline(always)]
pub fn compare<T: Primitive + Into<i32>>(left: Text<T>, right: Text<T>) -> Option<i32> {
    let (a, b) = (left.all(), right.all());
    Some(match first_difference(left.0, right.0, a.len().min(b.len()) * size_of::<T>())? {
        Some(at) => a[at / size_of::<T>()].into() - b[at / size_of::<T>()].into(),
        None => a.len() as i32 - b.len() as i32,
    })
}

pub fn compare_mixed(left: Bytes, right: Utf16) -> Option<i32> {
    let (a, b) = (left.all(), right.all());
    let differs = |part: Range<usize>| a[part.clone()].iter().zip(&b[part]).position(|(&a, &b)| u16::from(a) != b);
    let first = stretches::find(a.len().min(b.len()), differs)?;
    Some(first.map_or(a.len() as i32 - b.len() as i32, |at| i32::from(a[at]) - i32::from(b[at])))
}

pub fn compare_mixed_reversed(left: Utf16, right: Bytes) -> Option<i32> {
    Some(-compare_mixed(right, left)?)
}

#[inline(always)]
pub fn hash<T: Primitive + Into<i32>>(text: Text<T>) -> Option<i32> {
    hash_from(0, text.all())
}

#[inline(always)]
fn position(found: Option<usize>, from: i32) -> i32 {
    found.map_or(-1, |index| from + index as i32)
}

#[inline(always)]
pub fn index_of_byte(text: Bytes, wanted: i32, from: i32) -> Option<i32> {
    let from = from.max(0);
    let (Ok(wanted), Some(rest)) = (u8::try_from(wanted), text.all().get(from as usize..)) else { return Some(-1) };
    Some(position(first_byte(rest, wanted)?, from))
}

#[inline(always)]
pub fn index_of_byte_between(text: Bytes, wanted: i32, from: i32, end: i32) -> Option<i32> {
    if from >= end {
        return Some(-1);
    }
    Some(position(first_byte(text.between(from, end)?, wanted as u8)?, from))
}

#[inline(always)]
fn first_byte(bytes: &[u8], wanted: u8) -> Option<Option<usize>> {
    match bytes.len() {
        ..16 => Some(bytes.iter().position(|&byte| byte == wanted)),
        length => stretches::find(length, move |part| memchr::memchr(wanted, &bytes[part])),
    }
}

pub fn last_index_of_byte(text: Bytes, wanted: i32, from: i32) -> Option<i32> {
    let (Ok(wanted), Ok(from)) = (u8::try_from(wanted), usize::try_from(from)) else { return Some(-1) };
    let end = text.len().min(from + 1);
    let from_end = stretches::find(end, |part| {
        memchr::memrchr(wanted, &text.all()[end - part.end..end - part.start]).map(|at| part.len() - 1 - at)
    })?;
    Some(position(from_end.map(|distance| end - 1 - distance), 0))
}

pub fn index_of_char(text: Utf16, wanted: i32, from: i32, end: i32) -> Option<i32> {
    let (rest, wanted) = (text.between(from, end)?, u16::try_from(wanted).ok()?);
    Some(position(first_not(rest, move |char| char != wanted)?, from))
}

#[inline(always)]
fn first_not<T: Copy>(chars: &[T], passes: impl Fn(T) -> bool + Copy) -> Option<Option<usize>> {
    stretches::find(
        chars.len(),
        #[inline(always)]
        move |part| Some(blocks::count_leading(&chars[part.clone()], passes)).filter(|&count| count < part.len()),
    )
}

#[inline(always)]
fn convert<A: Primitive, B: Primitive>(
    source: &[A],
    target: &[Cell<B>],
    change: impl Fn(A) -> B + Copy,
    change_eight: impl Fn([A; 8]) -> [B; 8] + Copy,
) -> Option<()> {
    stretches::each(
        source.len(),
        #[inline(always)]
        move |part| blocks::convert(&source[part.clone()], &target[part], change, change_eight),
    )
}

pub fn index_of<T, U>(text: Text<T>, end: i32, needle: Text<U>, count: i32, from: i32) -> Option<i32>
where
    T: Primitive + Eq + From<U>,
    U: Primitive,
{
    let needle = needle.range(0, count).filter(|needle| !needle.is_empty())?;
    let text = text.between(from, end)?;
    // A match may start at the end of a part.
    let search =
        |part: Range<usize>| blocks::find(&text[part.start..text.len().min(part.end + needle.len() - 1)], needle);
    Some(position(stretches::find(text.len(), search)?, from))
}

#[inline(always)]
pub fn inflate<Stored: Copy>(source: Bytes, from: i32, target: Array<u16, Stored>, to: i32, count: i32) -> Option<()> {
    let cells = target.apart_from(source)?.cells(to, count)?;
    convert(source.range(from, count)?, cells, u16::from, widen)
}

/// Copies characters as bytes up to the first that is not below `LIMIT`, and returns how many it has copied.
#[inline(always)]
pub fn narrow<Stored: Copy, const LIMIT: u16>(
    source: Array<u16, Stored>,
    from: i32,
    target: Bytes,
    to: i32,
    count: i32,
) -> Option<i32> {
    let (chars, cells) = (source.range(from, count)?, target.apart_from(source)?.cells(to, count)?);
    let fitting = first_not(chars, |char| char < LIMIT)?.unwrap_or(chars.len());
    convert(&chars[..fitting], cells, |char| char as u8, shorten)?;
    Some(fitting as i32)
}

#[inline(always)]
pub fn compress<Stored: Copy>(
    source: Array<u16, Stored>,
    from: i32,
    target: Bytes,
    to: i32,
    count: i32,
) -> Option<i32> {
    narrow::<Stored, 0x100>(source, from, target, to, count).map(|copied| if copied == count { count } else { 0 })
}

#[inline(always)]
fn copy_chars<Stored: Copy>(chars: &[u16], target: Array<u16, Stored>, to: i32) -> Option<()> {
    convert(chars, target.cells(to, chars.len() as i32)?, identity, identity)
}

pub fn get_chars(text: Utf16, from: i32, end: i32, target: Chars, to: i32) -> Option<()> {
    copy_chars(text.between(from, end)?, target, to)
}

pub fn put_chars(text: Utf16, to: i32, source: Chars, from: i32, end: i32) -> Option<()> {
    copy_chars(source.between(from, end)?, text, to)
}

pub fn to_bytes(t: Thread, source: Chars, from: i32, count: i32) -> Option<Object> {
    let chars = source.range(from, count)?;
    let class = class_object(&t, vm().classes.primitive_array(Kind::Byte));
    let bytes = t.new_array_in_tlab(class, size_of_val(chars) as u32)?;
    bytes.write_elements(0, chars);
    Some(bytes)
}

/// How many of the first bytes are ASCII. Nearly always all are, which is the quicker question.
#[inline(always)]
pub fn count_positives(bytes: Bytes, from: i32, count: i32) -> Option<i32> {
    if has_negatives(bytes, from, count)? { count_while(bytes, from, count, |byte| byte < 0x80) } else { Some(count) }
}

pub fn count_non_zero_ascii(bytes: Bytes, from: i32, count: i32) -> Option<i32> {
    count_while(bytes, from, count, |byte| byte as i8 > 0)
}

fn count_while(bytes: Bytes, from: i32, count: i32, passes: impl Fn(u8) -> bool + Copy) -> Option<i32> {
    Some(first_not(bytes.range(from, count)?, passes)?.map_or(count, |at| at as i32))
}

#[inline(always)]
pub fn has_negatives(bytes: Bytes, from: i32, count: i32) -> Option<bool> {
    let bytes = bytes.range(from, count)?;
    stretches::fold(bytes.len(), false, |has_one| !has_one, move |_, part| !bytes[part].is_ascii())
}
