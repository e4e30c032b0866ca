//! A class that does the work of a `StringConcatFactory` call site.

use super::convert::is_reference;
use super::writer::{Assembler, ClassWriter, slots};
use super::{OBJECT_TYPE, bootstrap_in, method_descriptor};
use crate::access::{FINAL, PUBLIC, STATIC, SUPER, SYNTHETIC};
use crate::classfile::opcode::*;
use crate::classfile::syntax;
use crate::{Bootstrapped, Constant, Name, descriptor};

const HELPER: Name = b"java/lang/StringConcatHelper";
const STRING_TYPE: Name = b"Ljava/lang/String;";
const BYTES_TYPE: Name = b"[B";
const STRING_FROM_OBJECT: Name = b"(Ljava/lang/Object;)Ljava/lang/String;";

// What stands in a recipe for the next argument, and for the next constant.
const ARGUMENT: u8 = 1;
const CONSTANT: u8 = 2;
/// The JDK refuses more.
const MAX_SLOTS: usize = 200;
enum Piece<'a> {
    Text(Vec<u8>),
    /// The next argument, by its type.
    Argument(Name<'a>),
}

/// Writes the class `class_name` for a `StringConcatFactory` site. Its static method `concat` has the site's
/// descriptor, with `Object` for each reference parameter, and returns a new string.
///
/// The class needs access to `java.lang.StringConcatHelper`.
pub fn concat(site: &Bootstrapped, class_name: Name) -> Option<Vec<u8>> {
    let bootstrap = bootstrap_in(site, b"java/lang/invoke/StringConcatFactory")?;
    let result = descriptor::result(site.descriptor);
    let takes_string = [STRING_TYPE, OBJECT_TYPE, b"Ljava/lang/CharSequence;"].contains(&result);
    if !takes_string || syntax::parameter_slots(site.descriptor)? > MAX_SLOTS {
        return None;
    }
    let erase = |ty| if is_reference(ty) { OBJECT_TYPE } else { ty };
    let parameters: Vec<Name> = descriptor::parameters(site.descriptor).map(erase).collect();
    let pieces = match (bootstrap, &site.arguments[..]) {
        ((b"makeConcat", b""), []) => parameters.iter().map(|ty| Piece::Argument(ty)).collect(),
        (
            (b"makeConcatWithConstants", b"Ljava/lang/String;[Ljava/lang/Object;"),
            [Constant::String(recipe), constants @ ..],
        ) => read_recipe(recipe, &parameters, constants)?,
        _ => return None,
    };

    let mut class = ClassWriter::new(class_name, FINAL | SUPER | SYNTHETIC);
    class.assemble(PUBLIC | STATIC, b"concat", &method_descriptor(&parameters, result), |code| {
        if pieces.len() <= 2 {
            join_directly(code, &pieces)
        } else {
            join_in_one_array(code, pieces)
        }
        code.op(ARETURN);
        Some(())
    })?;
    class.finish()
}

fn read_recipe<'a>(recipe: Name, mut parameters: &[Name<'a>], mut constants: &[Constant]) -> Option<Vec<Piece<'a>>> {
    let mut pieces = Vec::new();
    for (position, between) in recipe.split(|&byte| byte == ARGUMENT).enumerate() {
        if position > 0 {
            pieces.push(Piece::Argument(parameters.split_off_first()?));
        }
        let mut text = Vec::new();
        for &byte in between {
            if byte != CONSTANT {
                text.push(byte);
                continue;
            }
            match constants.split_off_first()? {
                Constant::String(constant) if text.len() <= 0xffff => text.extend_from_slice(constant),
                Constant::Int(constant) => text.extend(constant.to_string().bytes()),
                Constant::Long(constant) => text.extend(constant.to_string().bytes()),
                _ => return None,
            }
        }
        if !text.is_empty() {
            pieces.push(Piece::Text(text));
        }
    }
    (parameters.is_empty() && constants.is_empty()).then_some(pieces)
}

/// Pushes a piece, and returns the parameter type under which `String.valueOf` and the JDK's helper take it.
fn push<'a>(code: &mut Assembler, piece: &Piece<'a>, local: &mut usize) -> Name<'a> {
    match *piece {
        Piece::Text(ref text) => {
            code.string(text);
            STRING_TYPE
        }
        Piece::Argument(ty) => {
            code.load(ty, local);
            if matches!(ty, b"B" | b"S") { b"I" } else { ty }
        }
    }
}

/// Joins at most two pieces, which the JDK can do with a single copy.
fn join_directly(code: &mut Assembler, pieces: &[Piece]) {
    let mut local = 0;
    for piece in pieces {
        let ty = push(code, piece, &mut local);
        if !is_reference(ty) {
            call_value_of(code, ty);
        }
    }
    for _ in pieces.len()..2 {
        code.string(b"");
    }
    code.call(INVOKESTATIC, HELPER, b"simpleConcat", &method_descriptor(&[OBJECT_TYPE; 2], STRING_TYPE));
}

/// Measures the pieces, and then writes them from the last to the first into an array of just that size. Meanwhile a `long`
/// on the stack holds a position and the string's coder.
fn join_in_one_array(code: &mut Assembler, pieces: Vec<Piece>) {
    // An argument that the helper cannot measure is first replaced by its string.
    let (mut local, mut placed) = (0, Vec::new());
    for piece in pieces {
        let own = local;
        let piece = match piece {
            Piece::Argument(OBJECT_TYPE | b"F" | b"D") => {
                match push(code, &piece, &mut local) {
                    OBJECT_TYPE => code.call(INVOKESTATIC, HELPER, b"stringOf", STRING_FROM_OBJECT),
                    ty => call_value_of(code, ty),
                }
                code.store_reference(own as u8);
                Piece::Argument(STRING_TYPE)
            }
            Piece::Argument(ty) => {
                local += slots(ty);
                piece
            }
            Piece::Text(_) => piece,
        };
        placed.push((piece, own));
    }
    let array = local;
    code.call(INVOKESTATIC, HELPER, b"initialCoder", b"()J");
    for (piece, local) in &placed {
        let ty = push(code, piece, &mut { *local });
        code.call(INVOKESTATIC, HELPER, b"mix", &method_descriptor(&[b"J", ty], b"J"));
    }
    code.op(DUP2);
    code.call(INVOKESTATIC, HELPER, b"newArray", b"(J)[B");
    code.store_reference(array as u8);
    while let Some((piece, mut local)) = placed.pop() {
        code.load(BYTES_TYPE, &mut { array });
        let ty = push(code, &piece, &mut local);
        match placed.pop_if(|before| matches!(before.0, Piece::Text(_))) {
            Some((Piece::Text(prefix), _)) => code.string(&prefix),
            _ => code.string(b""),
        }
        code.call(INVOKESTATIC, HELPER, b"prepend", &method_descriptor(&[b"J", BYTES_TYPE, ty, STRING_TYPE], b"J"));
    }
    code.load(BYTES_TYPE, &mut { array });
    code.op(DUP_X2);
    code.op(POP);
    code.call(INVOKESTATIC, HELPER, b"newString", b"([BJ)Ljava/lang/String;");
}

fn call_value_of(code: &mut Assembler, ty: Name) {
    code.call(INVOKESTATIC, b"java/lang/String", b"valueOf", &method_descriptor(&[ty], STRING_TYPE));
}
