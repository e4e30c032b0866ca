//! The constant pool, read in place.

use super::reader::Reader;
use super::{Checked, Fault, require};
use crate::{Bootstrapped, Constant, HandleKind, HandleRef, MemberRef, Name, mutf8};

use super::opcode::tag;

/// How deep dynamic constants may nest. This also stops one that names itself.
const MAX_NESTING: u32 = 100;

pub(super) struct Pool<'a> {
    /// Whether it has a constant that only a `module-info` may have.
    pub describes_module: bool,
    pub bytes: &'a [u8],
    /// The part of `bytes` that is the pool's entries.
    pub entries: &'a [u8],
    /// Where each entry's tag lies. An unusable index has offset 0, where the magic number is no tag.
    offsets: Vec<u32>,
    /// The entries of the `BootstrapMethods` attribute.
    pub bootstraps: Vec<Reader<'a>>,
}

/// How many more bootstrap arguments one method may expand. Shared arguments could otherwise grow exponentially.
pub(super) struct Budget(usize);

impl Default for Budget {
    fn default() -> Budget {
        Budget(1 << 20)
    }
}

impl<'a> Pool<'a> {
    /// Reads the pool at `reader`, which is a tail of `bytes`.
    pub fn read(bytes: &'a [u8], reader: &mut Reader<'a>) -> Checked<Pool<'a>> {
        const SIZES: [u8; 256] = {
            let mut sizes = [0; 256];
            let known = [0, 3, 0, 5, 5, 9, 9, 3, 3, 5, 5, 5, 5, 0, 0, 4, 3, 5, 5, 3, 3];
            sizes.split_at_mut(known.len()).0.copy_from_slice(&known);
            sizes
        };
        let mut offsets = vec![0; usize::from(reader.u16()?)];
        let mut offset = bytes.len() - reader.0.len();
        let (mut index, mut highest_tag) = (1, 0);
        while index < offsets.len() {
            let Some(&[tag, high, low]) = bytes.get(offset..offset + 3) else { return Err(Fault::Truncated) };
            let size = SIZES[usize::from(tag)];
            require(size != 0, "Unknown constant tag")?;
            (offsets[index], highest_tag) = (offset as u32, highest_tag.max(tag));
            let text_length = usize::from(u16::from_be_bytes([high, low])) * usize::from(tag == tag::UTF8);
            offset += usize::from(size) + text_length;
            index += 1 + usize::from(size == 9);
        }
        require(index == offsets.len(), "Invalid constant pool size")?;
        let entries = bytes.get(bytes.len() - reader.0.len()..offset).ok_or(Fault::Truncated)?;
        *reader = Reader(&bytes[offset..]);
        Ok(Pool { bytes, entries, offsets, bootstraps: Vec::new(), describes_module: highest_tag >= tag::MODULE })
    }

    pub fn count(&self) -> u16 {
        self.offsets.len() as u16
    }

    /// The tag of an entry, and a reader of what follows it.
    #[inline]
    pub fn entry(&self, index: u16) -> Checked<(u8, Reader<'a>)> {
        let offset = *self.offsets.get(usize::from(index)).ok_or(Fault::BadIndex(index))?;
        let mut reader = Reader::at(self.bytes, offset as usize);
        Ok((reader.u8()?, reader))
    }

    #[inline]
    pub fn expect(&self, index: u16, expected: u8) -> Checked<Reader<'a>> {
        let (tag, reader) = self.entry(index)?;
        if tag == expected { Ok(reader) } else { Err(Fault::BadIndex(index)) }
    }

    #[inline]
    pub fn utf8(&self, index: u16) -> Checked<Name<'a>> {
        let mut reader = self.expect(index, tag::UTF8)?;
        let length = reader.u16()?;
        reader.take(length.into())
    }

    pub fn check_text(&self, index: u16, major: u16) -> Checked {
        require(mutf8::is_well_formed(self.utf8(index)?, major <= 47), "Illegal UTF8 string in constant pool")
    }

    #[inline]
    pub fn class(&self, index: u16) -> Checked<Name<'a>> {
        self.utf8(self.expect(index, tag::CLASS)?.u16()?)
    }

    /// Reads a counted list of classes.
    pub fn classes(&self, reader: &mut Reader<'a>) -> Checked<Vec<Name<'a>>> {
        reader.list(|reader| self.class(reader.u16()?))
    }

    #[inline]
    pub fn name_and_type(&self, index: u16) -> Checked<(Name<'a>, Name<'a>)> {
        let mut reader = self.expect(index, tag::NAME_AND_TYPE)?;
        Ok((self.utf8(reader.u16()?)?, self.utf8(reader.u16()?)?))
    }

    #[inline]
    fn member(&self, mut reader: Reader<'a>) -> Checked<MemberRef<'a>> {
        let class = self.class(reader.u16()?)?;
        let (name, descriptor) = self.name_and_type(reader.u16()?)?;
        Ok(MemberRef { class, name, descriptor })
    }

    pub fn field(&self, index: u16) -> Checked<MemberRef<'a>> {
        self.member(self.expect(index, tag::FIELD)?)
    }

    /// A method, and whether its class is said to be an interface.
    pub fn method(&self, index: u16) -> Checked<(MemberRef<'a>, bool)> {
        match self.entry(index)? {
            (tag @ (tag::METHOD | tag::INTERFACE_METHOD), reader) => Ok((self.member(reader)?, tag != tag::METHOD)),
            _ => Err(Fault::BadIndex(index)),
        }
    }

    pub fn handle(&self, index: u16) -> Checked<HandleRef<'a>> {
        use HandleKind::*;
        let mut reader = self.expect(index, tag::METHOD_HANDLE)?;
        let (number, target) = (usize::from(reader.u8()?).wrapping_sub(1), reader.u16()?);
        if let Some(&kind) = [GetField, GetStatic, PutField, PutStatic].get(number) {
            return Ok(HandleRef { kind, member: self.field(target)?, on_interface: None });
        }
        let kinds = [InvokeVirtual, InvokeStatic, InvokeSpecial, NewInvokeSpecial, InvokeInterface];
        let kind = *kinds.get(number - 4).ok_or(Fault::Other("Bad method handle kind"))?;
        let (member, on_interface) = self.method(target)?;
        let fits = matches!(kind, InvokeStatic | InvokeSpecial) || on_interface == (kind == InvokeInterface);
        require(fits && (member.name == b"<init>") == (kind == NewInvokeSpecial), "Bad method handle target")?;
        Ok(HandleRef { kind, member, on_interface: Some(on_interface) })
    }

    /// Any loadable constant.
    pub fn constant(&self, index: u16, budget: &mut Budget) -> Checked<Constant<'a>> {
        self.nested_constant(index, budget, 0)
    }

    pub fn call_site(&self, index: u16, budget: &mut Budget) -> Checked<Box<Bootstrapped<'a>>> {
        self.bootstrapped(index, self.expect(index, tag::INVOKE_DYNAMIC)?, budget, 0)
    }

    fn nested_constant(&self, index: u16, budget: &mut Budget, depth: u32) -> Checked<Constant<'a>> {
        let (tag, mut reader) = self.entry(index)?;
        Ok(match tag {
            tag::INTEGER => Constant::Int(reader.i32()?),
            tag::FLOAT => Constant::Float(f32::from_be_bytes(reader.array()?)),
            tag::LONG => Constant::Long(i64::from_be_bytes(reader.array()?)),
            tag::DOUBLE => Constant::Double(f64::from_be_bytes(reader.array()?)),
            tag::STRING => Constant::String(self.utf8(reader.u16()?)?),
            tag::CLASS => Constant::Class(self.utf8(reader.u16()?)?),
            tag::METHOD_TYPE => Constant::MethodType(self.utf8(reader.u16()?)?),
            tag::METHOD_HANDLE => Constant::MethodHandle(self.handle(index)?),
            tag::DYNAMIC => Constant::Dynamic(self.bootstrapped(index, reader, budget, depth)?),
            _ => return Err(Fault::BadIndex(index)),
        })
    }

    fn bootstrapped(
        &self,
        index: u16,
        mut reader: Reader<'a>,
        budget: &mut Budget,
        depth: u32,
    ) -> Checked<Box<Bootstrapped<'a>>> {
        require(depth < MAX_NESTING, "Dynamic constants nest more than 100 deep")?;
        let mut entry = *self.bootstraps.get(usize::from(reader.u16()?)).ok_or(Fault::BadIndex(index))?;
        let (name, descriptor) = self.name_and_type(reader.u16()?)?;
        let bootstrap = self.handle(entry.u16()?)?;
        let arguments = entry.list(|entry| {
            budget.0 = budget.0.checked_sub(1).ok_or(Fault::Other("More than 1048576 bootstrap arguments"))?;
            self.nested_constant(entry.u16()?, budget, depth + 1)
        })?;
        Ok(Box::new(Bootstrapped { index: index.into(), bootstrap, name, descriptor, arguments }))
    }

    /// Reads a counted list of attributes, and visits the name and body of each.
    #[inline]
    pub fn attributes(
        &self,
        reader: &mut Reader<'a>,
        mut visit: impl FnMut(Name<'a>, Reader<'a>) -> Checked,
    ) -> Checked {
        for _ in 0..reader.u16()? {
            let (name, length) = (reader.u16()?, reader.u32()?);
            let body = reader.take(length as usize)?;
            visit(self.utf8(name)?, Reader(body))?;
        }
        Ok(())
    }
}

/// Reads an index that may be 0 for "none".
pub(super) fn optional<T>(index: u16, read: impl FnOnce(u16) -> Checked<T>) -> Checked<Option<T>> {
    (index != 0).then(|| read(index)).transpose()
}
