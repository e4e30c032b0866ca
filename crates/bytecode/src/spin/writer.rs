//! Writes small class files for our own reader: there are no stack maps, and equal constants are not shared.

use std::ops::Range;

use crate::classfile::opcode::*;
use crate::{MemberRef, Name};

pub struct ClassWriter {
    pub major: u16,
    pub flags: u16,
    this: u16,
    superclass: u16,
    pool: Section,
    interfaces: Section,
    fields: Section,
    methods: Section,
    attributes: Section,
    /// Whether a count or a length has outgrown its field.
    overflowed: bool,
}

#[derive(Default)]
struct Section {
    count: usize,
    bytes: Vec<u8>,
}

impl Section {
    fn add(&mut self, parts: &[&[u8]]) {
        self.count += 1;
        for part in parts {
            self.bytes.extend_from_slice(part);
        }
    }
}

/// Big-endian 16-bit numbers, end to end.
pub(crate) fn shorts(values: &[u16]) -> Vec<u8> {
    values.iter().flat_map(|value| value.to_be_bytes()).collect()
}

impl ClassWriter {
    /// Starts a subclass of `Object`.
    pub fn new(name: Name, flags: u16) -> ClassWriter {
        ClassWriter::extending(name, flags, super::OBJECT)
    }

    pub fn extending(name: Name, flags: u16, superclass: Name) -> ClassWriter {
        let mut writer = ClassWriter {
            major: 61,
            flags,
            this: 0,
            superclass: 0,
            pool: Section { count: 1, bytes: Vec::with_capacity(1024) },
            interfaces: Section::default(),
            fields: Section::default(),
            methods: Section::default(),
            attributes: Section::default(),
            overflowed: false,
        };
        (writer.this, writer.superclass) = (writer.class(name), writer.class(superclass));
        writer
    }

    pub fn constant(&mut self, tag: u8, body: &[u8]) -> u16 {
        let index = self.pool.count as u16;
        self.pool.add(&[&[tag], body]);
        self.pool.count += usize::from(matches!(tag, tag::LONG | tag::DOUBLE));
        index
    }

    pub fn utf8(&mut self, text: Name) -> u16 {
        self.overflowed |= text.len() > 0xffff;
        let index = self.constant(tag::UTF8, &(text.len() as u16).to_be_bytes());
        self.pool.bytes.extend_from_slice(text);
        index
    }

    /// A constant that consists of one text.
    pub fn named(&mut self, tag: u8, text: Name) -> u16 {
        let text = self.utf8(text);
        self.constant(tag, &text.to_be_bytes())
    }

    pub fn class(&mut self, name: Name) -> u16 {
        self.named(tag::CLASS, name)
    }

    pub fn name_and_type(&mut self, name: Name, descriptor: Name) -> u16 {
        let parts = [self.utf8(name), self.utf8(descriptor)];
        self.constant(tag::NAME_AND_TYPE, &shorts(&parts))
    }

    pub fn member(&mut self, tag: u8, member: MemberRef) -> u16 {
        let parts = [self.class(member.class), self.name_and_type(member.name, member.descriptor)];
        self.constant(tag, &shorts(&parts))
    }

    pub fn add_interface(&mut self, name: Name) {
        let class = self.class(name);
        self.interfaces.add(&[&class.to_be_bytes()]);
    }

    /// Encodes an attribute, to be passed on with a member or its code.
    pub fn attribute(&mut self, name: Name, body: &[u8]) -> Vec<u8> {
        [&self.utf8(name).to_be_bytes()[..], &(body.len() as u32).to_be_bytes(), body].concat()
    }

    #[cfg(test)]
    pub fn add_attribute(&mut self, name: Name, body: &[u8]) {
        let attribute = self.attribute(name, body);
        self.attributes.add(&[&attribute]);
    }

    fn definition(&mut self, flags: u16, name: Name, descriptor: Name, attributes: &[Vec<u8>]) -> Vec<u8> {
        let head = [flags, self.utf8(name), self.utf8(descriptor), attributes.len() as u16];
        [shorts(&head), attributes.concat()].concat()
    }

    pub fn add_field(&mut self, flags: u16, name: Name, descriptor: Name, attributes: &[Vec<u8>]) {
        let field = self.definition(flags, name, descriptor, attributes);
        self.fields.add(&[&field]);
    }

    pub fn add_method(&mut self, flags: u16, name: Name, descriptor: Name, attributes: &[Vec<u8>]) {
        let method = self.definition(flags, name, descriptor, attributes);
        self.methods.add(&[&method]);
    }

    /// Encodes a `Code` attribute. `room` bounds both the stack and the locals.
    pub fn code(&mut self, room: u16, code: &[u8], handlers: &[[u16; 4]], attributes: &[Vec<u8>]) -> Vec<u8> {
        self.overflowed |= code.len() > 0xffff;
        let head = shorts(&[room, room, 0, code.len() as u16]);
        let tail = [&[handlers.len() as u16], handlers.as_flattened(), &[attributes.len() as u16]].concat();
        self.attribute(b"Code", &[&head, code, &shorts(&tail), &attributes.concat()].concat())
    }

    /// Adds a method whose code `write` assembles.
    pub fn assemble(
        &mut self,
        flags: u16,
        name: Name,
        descriptor: Name,
        write: impl FnOnce(&mut Assembler) -> Option<()>,
    ) -> Option<()> {
        // The longest list of arguments, and what a conversion or a constructor call adds.
        const ROOM: u16 = 260;
        let mut assembler = Assembler { class: self, code: Vec::new(), handlers: Vec::new(), attributes: Vec::new() };
        write(&mut assembler)?;
        let Assembler { code, handlers, mut attributes, .. } = assembler;
        attributes.push(self.code(ROOM, &code, &handlers, &[]));
        self.add_method(flags, name, descriptor, &attributes);
        Some(())
    }

    /// The file, or `None` if it exceeds a limit of the format.
    pub fn finish(self) -> Option<Vec<u8>> {
        let mut file = [&MAGIC.to_be_bytes()[..], &shorts(&[0, self.major])].concat();
        let heading = shorts(&[self.flags, self.this, self.superclass]);
        let sections = [self.pool, self.interfaces, self.fields, self.methods, self.attributes];
        for (section, trailer) in sections.iter().zip([&heading[..], &[], &[], &[], &[]]) {
            file.extend(u16::try_from(section.count).ok()?.to_be_bytes());
            file.extend_from_slice(&section.bytes);
            file.extend_from_slice(trailer);
        }
        // Its class keeps it.
        file.shrink_to_fit();
        (!self.overflowed).then_some(file)
    }
}

pub struct Assembler<'w> {
    class: &'w mut ClassWriter,
    code: Vec<u8>,
    handlers: Vec<[u16; 4]>,
    /// The method's, beside its code.
    attributes: Vec<Vec<u8>>,
}

/// A forward branch that has no target yet, by its position.
#[must_use]
pub(super) struct Jump(usize);

/// How many local variables a value of this type takes.
pub(super) fn slots(descriptor: Name) -> usize {
    1 + usize::from(matches!(descriptor, b"J" | b"D"))
}

/// The distance from an `int` opcode to the one for this type.
fn family(descriptor: Name) -> u8 {
    match descriptor {
        b"J" => 1,
        b"F" => 2,
        b"D" => 3,
        b"V" => RETURN - IRETURN,
        [_] => 0,
        _ => ARETURN - IRETURN,
    }
}

impl Assembler<'_> {
    pub fn op(&mut self, opcode: u8) {
        self.code.push(opcode);
    }

    pub fn op_with(&mut self, opcode: u8, operand: u16) {
        self.code.push(opcode);
        self.code.extend(operand.to_be_bytes());
    }

    /// That of the next instruction.
    pub fn position(&self) -> u16 {
        self.code.len() as u16
    }

    /// Starts a handler for what the instructions in `body` throw.
    pub fn catch(&mut self, body: Range<u16>, class: Name) {
        let handler = [body.start, body.end, self.position(), self.class.class(class)];
        self.handlers.push(handler);
    }

    pub fn declare_exceptions(&mut self, classes: &[Name]) {
        let indices = classes.iter().map(|name| self.class.class(name));
        let body = shorts(&[classes.len() as u16].into_iter().chain(indices).collect::<Vec<_>>());
        self.attributes.push(self.class.attribute(b"Exceptions", &body));
    }

    pub fn store_reference(&mut self, local: u8) {
        self.code.extend([ASTORE, local]);
    }

    /// Writes a branch, and the code that runs if it is not taken.
    pub fn branch_over(&mut self, opcode: u8, write: impl FnOnce(&mut Self) -> Option<()>) -> Option<()> {
        let over = self.jump(opcode);
        write(self)?;
        self.land([over]);
        Some(())
    }

    pub(super) fn jump(&mut self, opcode: u8) -> Jump {
        self.op_with(opcode, 0);
        Jump(self.code.len() - 3)
    }

    /// Has the jumps go to the next instruction.
    pub(super) fn land(&mut self, jumps: impl IntoIterator<Item = Jump>) {
        for Jump(from) in jumps {
            let distance = self.code.len() - from;
            self.class.overflowed |= distance > i16::MAX as usize;
            self.code[from + 1..from + 3].copy_from_slice(&(distance as u16).to_be_bytes());
        }
    }

    pub fn int(&mut self, value: i32) {
        if let Ok(short) = i16::try_from(value) {
            self.op_with(SIPUSH, short as u16);
        } else {
            let index = self.class.constant(tag::INTEGER, &value.to_be_bytes());
            self.op_with(LDC_W, index);
        }
    }

    pub fn return_int(&mut self, value: i32) {
        self.int(value);
        self.op(IRETURN);
    }

    /// Loads the parameter at `local`, which is below 256, and steps `local` past it.
    pub fn load(&mut self, descriptor: Name, local: &mut usize) {
        self.code.extend([ILOAD + family(descriptor), *local as u8]);
        *local += slots(descriptor);
    }

    pub fn return_value(&mut self, descriptor: Name) {
        self.op(IRETURN + family(descriptor));
    }

    pub fn string(&mut self, text: Name) {
        let index = self.class.named(tag::STRING, text);
        self.op_with(LDC_W, index);
    }

    pub fn with_class(&mut self, opcode: u8, name: Name) {
        let index = self.class.class(name);
        self.op_with(opcode, index);
    }

    pub fn with_member(&mut self, opcode: u8, tag: u8, member: MemberRef) {
        let index = self.class.member(tag, member);
        self.op_with(opcode, index);
        if opcode == INVOKEINTERFACE {
            let count: usize = crate::descriptor::parameters(member.descriptor).map(slots).sum();
            self.code.extend([(count + 1) as u8, 0]);
        }
    }

    pub fn field(&mut self, opcode: u8, class: Name, name: Name, descriptor: Name) {
        self.with_member(opcode, tag::FIELD, MemberRef { class, name, descriptor });
    }

    /// Calls a method of a class that is no interface.
    pub fn call(&mut self, opcode: u8, class: Name, name: Name, descriptor: Name) {
        self.with_member(opcode, tag::METHOD, MemberRef { class, name, descriptor });
    }
}
