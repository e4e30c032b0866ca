//! Walking the bytes of annotations, which DEX classes give in the same form.

use super::reader::Reader;
use super::{Checked, require};

const MAX_NESTING: u32 = 256;

/// The pool indices of the descriptors that annotations name: their own, and those of enums and class literals.
/// `bytes` is an attribute's body. What follows a fault in it is passed over.
pub fn types_in_annotations(bytes: &[u8], is_by_parameter: bool) -> Vec<u16> {
    let (mut reader, mut types) = (Reader(bytes), Vec::new());
    let lists = if is_by_parameter { reader.u8().unwrap_or(0) } else { 1 };
    for _ in 0..lists {
        if reader.list(|reader| annotation(reader, 0, &mut |index| types.push(index))).is_err() {
            break;
        }
    }
    types
}

/// Returns the index of the annotation's type.
pub(super) fn annotation(reader: &mut Reader, depth: u32, visit_type: &mut impl FnMut(u16)) -> Checked<u16> {
    let class = reader.u16()?;
    visit_type(class);
    for _ in 0..reader.u16()? {
        reader.u16()?;
        element(reader, depth, visit_type)?;
    }
    Ok(class)
}

fn element(reader: &mut Reader, depth: u32, visit_type: &mut impl FnMut(u16)) -> Checked {
    require(depth < MAX_NESTING, "Annotations nest too deeply")?;
    match reader.u8()? {
        b'@' => _ = annotation(reader, depth + 1, visit_type)?,
        b'[' => {
            for _ in 0..reader.u16()? {
                element(reader, depth + 1, visit_type)?;
            }
        }
        b'e' => {
            visit_type(reader.u16()?);
            reader.u16()?;
        }
        b'c' => visit_type(reader.u16()?),
        _ => _ = reader.u16()?,
    }
    Ok(())
}
