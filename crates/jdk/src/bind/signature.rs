//! Comparing the types of a Rust function with a method's descriptor, while the crate is compiled.

/// Stands for any class or array type.
pub const ANY_REFERENCE: &str = "L";
/// Stands for any primitive type but `void`.
pub const ANY_PRIMITIVE: &str = "P";

/// Each type is a field descriptor, `V`, [`ANY_REFERENCE`] or [`ANY_PRIMITIVE`]. The receiver is the first parameter.
#[derive(Clone, Copy)]
pub struct Signature {
    pub parameters: &'static [&'static str],
    pub result: &'static str,
}

/// What a row of a table is found by.
#[derive(Clone, Copy, Debug)]
pub struct Key {
    pub class: &'static str,
    pub name: &'static str,
    pub descriptor: &'static str,
    pub is_static: bool,
}

impl Key {
    /// `method` is a name and a descriptor, as in `sleep(J)V`.
    pub const fn new(class: &'static str, method: &'static str, is_static: bool) -> Key {
        let (name, descriptor) = method.split_at(position(method.as_bytes(), b'('));
        Key { class, name, descriptor, is_static }
    }

    /// With the receiver.
    pub const fn parameter_count(&self) -> usize {
        let (mut count, mut rest) = (!self.is_static as usize, self.descriptor.as_bytes().split_at(1).1);
        while rest[0] != b')' {
            (count, rest) = (count + 1, split_type(rest).1);
        }
        count
    }

    /// Whether argument `index` has this type. The receiver is argument 0.
    pub const fn takes(&self, index: usize, wanted: &str) -> bool {
        let wanted = wanted.as_bytes();
        if index == 0 && !self.is_static {
            return match wanted {
                [b'L', class @ .., b';'] => equal(class, self.class.as_bytes()),
                _ => equal(wanted, ANY_REFERENCE.as_bytes()),
            };
        }
        let (mut at, mut rest) = (!self.is_static as usize, self.descriptor.as_bytes().split_at(1).1);
        while at < index && rest[0] != b')' {
            (at, rest) = (at + 1, split_type(rest).1);
        }
        rest[0] != b')' && fits(split_type(rest).0, wanted)
    }

    pub const fn returns(&self, wanted: &str) -> bool {
        let descriptor = self.descriptor.as_bytes();
        fits(descriptor.split_at(position(descriptor, b')') + 1).1, wanted.as_bytes())
    }

    /// # Panics
    /// Unless the method has exactly these parameters, and this result.
    pub const fn check(&self, Signature { parameters, result }: Signature) {
        self.require(parameters.len() == self.parameter_count(), "its function has another number of parameters");
        let mut index = 0;
        while index < parameters.len() {
            self.require(self.takes(index, parameters[index]), "a parameter of its function has another type");
            index += 1;
        }
        self.require(self.returns(result), "its function returns another type");
    }

    /// An assertion that names the method, since the compiler points only at the whole list. Constants cannot format
    /// text.
    pub const fn require(&self, holds: bool, problem: &str) {
        if holds {
            return;
        }
        let (mut message, mut length) = ([0; 1024], 0);
        let mut parts: &[&str] = &[self.class, ".", self.name, self.descriptor, ": ", problem];
        while let [part, rest @ ..] = parts {
            message.split_at_mut(length).1.split_at_mut(part.len()).0.copy_from_slice(part.as_bytes());
            (length, parts) = (length + part.len(), rest);
        }
        let Ok(message) = str::from_utf8(message.split_at(length).0) else { unreachable!() };
        panic!("{}", message)
    }
}

const fn fits(declared: &[u8], wanted: &[u8]) -> bool {
    let is_reference = matches!(declared[0], b'L' | b'[');
    if equal(wanted, ANY_REFERENCE.as_bytes()) {
        is_reference
    } else if equal(wanted, ANY_PRIMITIVE.as_bytes()) {
        !is_reference && declared[0] != b'V'
    } else {
        equal(declared, wanted)
    }
}

/// The first field descriptor, and what follows it.
const fn split_type(text: &[u8]) -> (&[u8], &[u8]) {
    let mut dimensions = 0;
    while text[dimensions] == b'[' {
        dimensions += 1;
    }
    text.split_at(if text[dimensions] == b'L' { position(text, b';') } else { dimensions } + 1)
}

const fn position(text: &[u8], wanted: u8) -> usize {
    let mut at = 0;
    while text[at] != wanted {
        at += 1;
    }
    at
}

/// `==`, which constants cannot use on slices.
pub const fn equal(left: &[u8], right: &[u8]) -> bool {
    if left.len() != right.len() {
        return false;
    }
    let mut at = 0;
    while at < left.len() && left[at] == right[at] {
        at += 1;
    }
    at == left.len()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_receiver_counts_and_arrays_are_references() {
        let key = Key::new("a/B", "f([[IJ[La/C;Ljava/lang/Class;)Z", false);
        assert_eq!((key.name, key.parameter_count()), ("f", 5));
        key.check(Signature { parameters: &["La/B;", "L", "J", "L", "Ljava/lang/Class;"], result: "Z" });
        assert!(key.takes(2, ANY_PRIMITIVE) && key.takes(0, ANY_REFERENCE));
        let wrong = [
            (0, "Ljava/lang/Class;"),
            (0, "I"),
            (1, "I"),
            (1, "P"),
            (2, "I"),
            (2, "L"),
            (3, "Ljava/lang/Class;"),
            (5, "L"),
        ];
        for (index, wanted) in wrong {
            assert!(!key.takes(index, wanted), "{index} {wanted}");
        }
        assert!(!key.returns("I") && !key.returns("V"));
        assert!(Key::new("a/B", "f(J)V", true).takes(0, "J"));
    }
}
