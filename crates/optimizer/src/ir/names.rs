//! The words by which the text of a graph names classes, members and constant objects.

use foldhash::HashMap;
use grimsey_compiler::{ClassRef, FieldRef, MemberName, MethodRef, ObjectId};

use super::Facts;

/// The printer adds to these, and the parser looks words up in them. Each `add_` method returns the word.
#[derive(Default)]
pub struct Names {
    pub(super) classes: HashMap<String, ClassRef>,
    pub(super) fields: HashMap<String, FieldRef>,
    pub(super) methods: HashMap<String, MethodRef>,
    pub(super) objects: HashMap<String, (ObjectId, Facts)>,
}

impl Names {
    pub fn add_class(&mut self, class: ClassRef) -> String {
        add(&mut self.classes, class.source_name(), class)
    }

    pub fn add_field(&mut self, field: FieldRef) -> String {
        let MemberName { class, name, .. } = field.source_name();
        add(&mut self.fields, format!("{class}.{name}"), field)
    }

    pub fn add_method(&mut self, method: MethodRef) -> String {
        let MemberName { class, name, descriptor } = method.source_name();
        add(&mut self.methods, format!("{class}.{name}{descriptor}"), method)
    }

    /// Without the descriptor, which would make the long lists of inlined methods in states unreadable.
    pub fn add_bare_method(&mut self, method: MethodRef) -> String {
        let MemberName { class, name, .. } = method.source_name();
        add(&mut self.methods, format!("{class}.{name}"), method)
    }

    pub fn add_object(&mut self, object: ObjectId, facts: Facts) -> String {
        add(&mut self.objects, format!("object{}", object.0), (object, facts))
    }
}

/// Whether a character can be part of a word that has no quotes.
pub(super) fn is_in_word(character: char) -> bool {
    character.is_alphanumeric() || "$_/.<>()[];+-".contains(character)
}

/// A program can give any name to its classes, so an odd one is quoted and escaped.
fn add<T>(table: &mut HashMap<String, T>, name: String, named: T) -> String {
    let word = if name.chars().all(is_in_word) { name } else { format!("{name:?}") };
    table.insert(word.clone(), named);
    word
}
