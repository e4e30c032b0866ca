//! `jlink --compress=1`, which moves the texts of constant pools to the image's string table.

const UTF8: u8 = 1;
const SHARED_TEXT: u8 = 23;
/// A descriptor without its class names, and then a package and a simple name for each `L`.
const SHARED_DESCRIPTOR: u8 = 25;

type Strings<'s> = &'s dyn Fn(usize) -> Option<&'s [u8]>;

/// Appends the class file to `out`. `None` if the data is damaged.
pub(crate) fn expand(mut rest: &[u8], strings: Strings, out: &mut Vec<u8>) -> Option<()> {
    let header = rest.split_off(..10)?;
    out.extend(header);
    let mut slots = u16::from_be_bytes([header[8], header[9]]).checked_sub(1)?;
    while slots > 0 {
        let tag = *rest.split_off_first()?;
        if tag == SHARED_TEXT || tag == SHARED_DESCRIPTOR {
            let text = strings(number(&mut rest)?)?;
            let text = if tag == SHARED_TEXT { text.to_vec() } else { descriptor(text, &mut rest, strings)? };
            out.push(UTF8);
            out.extend(u16::try_from(text.len()).ok()?.to_be_bytes());
            out.extend(text);
        } else {
            let size = match tag {
                UTF8 => 2 + usize::from(u16::from_be_bytes(*rest.first_chunk()?)),
                7 | 8 | 16 | 19 | 20 => 2,
                15 => 3,
                3 | 4 | 9..=12 | 17 | 18 => 4,
                5 | 6 => 8,
                _ => return None,
            };
            out.push(tag);
            out.extend(rest.split_off(..size)?);
        }
        slots = slots.checked_sub(if matches!(tag, 5 | 6) { 2 } else { 1 })?;
    }
    out.extend(rest);
    Some(())
}

fn descriptor(outline: &[u8], rest: &mut &[u8], strings: Strings) -> Option<Vec<u8>> {
    let length = number(rest)?;
    let (mut names, mut text) = (rest.split_off(..length)?, Vec::new());
    for &byte in outline {
        text.push(byte);
        if byte == b'L' {
            let package = strings(number(&mut names)?)?;
            text.extend(package);
            if !package.is_empty() {
                text.push(b'/');
            }
            text.extend(strings(number(&mut names)?)?);
        }
    }
    Some(text)
}

/// Four big-endian bytes, or fewer if the top bit is set: the next two bits then give their count.
fn number(rest: &mut &[u8]) -> Option<usize> {
    let first = usize::from(*rest.split_off_first()?);
    let (length, high) = if first & 0x80 == 0 { (4, first) } else { (first >> 5 & 3, first & 0x1F) };
    Some(rest.split_off(..length.checked_sub(1)?)?.iter().fold(high, |sum, &byte| sum << 8 | usize::from(byte)))
}
