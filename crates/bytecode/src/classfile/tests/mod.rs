mod format;
mod lowering;
mod random;

use super::parse;
use crate::spin::writer::ClassWriter;
use crate::{Body, Result, access};

fn writer() -> ClassWriter {
    ClassWriter::new(b"T", access::PUBLIC | access::SUPER)
}

/// Adds a method to `class`, and lowers and checks it.
fn lower_in(
    mut class: ClassWriter,
    flags: u16,
    descriptor: &str,
    code: &[u8],
    handlers: &[[u16; 4]],
) -> Result<Body<'static>> {
    let code = class.code(400, code, handlers, &[]);
    class.add_method(flags, b"m", descriptor.as_bytes(), &[code]);
    let body = parse(class.finish().unwrap().leak())?.source.lower(0)?;
    body.check().unwrap_or_else(|error| panic!("{error}\n{body}"));
    Ok(body)
}

fn lower(descriptor: &str, code: &[u8]) -> Result<Body<'static>> {
    lower_in(writer(), access::STATIC, descriptor, code, &[])
}

/// A seeded xorshift generator.
struct Random(u64);

impl Random {
    fn below(&mut self, bound: usize) -> usize {
        self.0 ^= self.0 << 13;
        self.0 ^= self.0 >> 7;
        self.0 ^= self.0 << 17;
        (self.0 >> 16) as usize % bound
    }
}
