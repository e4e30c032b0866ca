//! The names that a class file declares, for tools that do not run it.

use super::Checked;
use super::opcode::tag;
use super::parse::version;
use super::pool::Pool;
use super::reader::Reader;
use crate::{MethodDef, Name, Result};

pub struct Outline<'a> {
    pub name: Name<'a>,
    /// With their flags as the file has them.
    pub methods: Vec<MethodDef<'a>>,
}

/// Reads a class file of any version: the layout of these parts has never changed. Only the layout and the text are checked.
pub fn outline(bytes: &[u8]) -> Result<Outline<'_>> {
    let mut reader = Reader(bytes);
    let (major, _) = version(&mut reader)?;
    let pool = Pool::read(bytes, &mut reader)?;
    for index in 1..pool.count() {
        if pool.entry(index)?.0 == tag::UTF8 {
            pool.check_text(index, major)?;
        }
    }
    let (_flags, name, _superclass) = (reader.u16()?, pool.class(reader.u16()?)?, reader.u16()?);
    let _interfaces = pool.classes(&mut reader)?;
    let _fields = reader.list(|reader| member(&pool, reader))?;
    let methods = reader.list(|reader| member(&pool, reader))?;
    pool.attributes(&mut reader, |_, _| Ok(()))?;
    Ok(Outline { name, methods })
}

/// A method, or a field, which has the same layout.
fn member<'a>(pool: &Pool<'a>, reader: &mut Reader<'a>) -> Checked<MethodDef<'a>> {
    let (flags, name, descriptor) = (reader.u16()?, pool.utf8(reader.u16()?)?, pool.utf8(reader.u16()?)?);
    pool.attributes(reader, |_, _| Ok(()))?;
    Ok(MethodDef { name, descriptor, flags })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::spin::writer::ClassWriter;
    use crate::{Error, access, classfile};

    #[test]
    fn a_class_too_new_to_run_still_has_an_outline() {
        let mut class = ClassWriter::new(b"a/T", access::PUBLIC | access::SUPER);
        class.add_method(access::NATIVE, b"m", b"(I)V", &[]);
        let mut bytes = class.finish().unwrap();
        bytes[7] = 70;
        assert_eq!(classfile::parse(&bytes).err(), Some(Error::Version { major: 70, minor: 0 }));

        let Outline { name, methods } = outline(&bytes).unwrap();
        let methods: Vec<_> = methods.iter().map(|method| (method.name, method.descriptor, method.flags)).collect();
        assert_eq!((name, methods), (&b"a/T"[..], vec![(&b"m"[..], &b"(I)V"[..], access::NATIVE)]));
        for len in 0..bytes.len() {
            assert!(outline(&bytes[..len]).is_err(), "{len}");
        }
        let name_at = bytes.windows(3).position(|text| text == b"a/T").unwrap();
        bytes[name_at] = 0xff;
        assert_eq!(outline(&bytes).err(), Some(Error::Format("Illegal UTF8 string in constant pool".into())));
    }
}
