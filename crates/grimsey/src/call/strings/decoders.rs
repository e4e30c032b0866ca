//! Which methods are likely to decode strings, and which static fields are as good as constants.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};

use grimsey_bytecode::descriptor::{self, Kind};
use grimsey_bytecode::{Body, Insn, IntOp, MemberRef, Symbol, access};

use super::changes::Changes;
use crate::inspect::{Member, Program};

/// Through how many calls a cipher or a loop of `xor` still makes a method likely.
const REACH: u32 = 3;

/// What one method's own code does.
#[derive(Default)]
struct Traits {
    /// It uses a cipher, Base64, or `xor` on the elements of something.
    decrypts: bool,
    /// It makes a string of bytes or characters, or turns one around.
    assembles: bool,
    callees: Vec<MemberRef<'static>>,
    /// The classes from whose static arrays and collections it may take its result.
    tables: Vec<&'static [u8]>,
}

pub struct Survey<'p> {
    program: &'p Program,
    traits: HashMap<MemberRef<'static>, Traits>,
    /// For each static field, the methods that write it; and for an array, those that read it.
    writers: Users<'p>,
    readers: Users<'p>,
    /// The methods that are called only by their own class's initialiser.
    initializers: HashSet<MemberRef<'static>>,
    /// The methods with code that return a string, by name and descriptor.
    with_text: HashMap<(&'static [u8], &'static [u8]), Vec<Member<'p>>>,
    constants: RefCell<HashMap<MemberRef<'static>, bool>>,
    pub changes: Changes<'p>,
}

type Users<'p> = HashMap<MemberRef<'static>, Vec<Member<'p>>>;

fn traits_of(body: &Body<'static>) -> Traits {
    let (mut traits, mut has_loop, mut has_xor, mut has_elements) = (Traits::default(), false, false, false);
    for (insn, index) in body.insns.iter().zip(0..) {
        has_loop |= insn.target().is_some_and(|target| target <= index);
        match insn {
            Insn::Int { op, .. } | Insn::IntImm { op, .. } | Insn::Long { op, .. } | Insn::LongImm { op, .. } => {
                has_xor |= *op == IntOp::Xor;
            }
            Insn::ArrayPut { kind, .. } => has_elements |= matches!(kind, Kind::Byte | Kind::Char),
            _ => {}
        }
    }
    for symbol in &body.symbols {
        match symbol {
            Symbol::Field { member, is_static: true, is_write: false }
                if member.descriptor.starts_with(b"[L") || member.descriptor.starts_with(b"Ljava/util/") =>
            {
                traits.tables.push(member.class);
            }
            Symbol::Method { member, .. } => match (member.class, member.name, member.descriptor) {
                (b"javax/crypto/Cipher" | b"java/util/zip/Inflater" | b"java/util/Base64$Decoder", ..)
                | (b"android/util/Base64", b"decode", _) => traits.decrypts = true,
                (b"java/lang/String", b"<init>" | b"valueOf" | b"copyValueOf", [b'(', b'[', ..])
                | (b"java/lang/StringBuilder" | b"java/lang/StringBuffer", b"reverse", _) => traits.assembles = true,
                (b"java/lang/StringBuilder" | b"java/lang/StringBuffer", b"append" | b"setCharAt", own)
                    if own.contains(&b'C') =>
                {
                    has_elements |= descriptor::parameters(own).any(|kind| kind == b"C");
                }
                (class, ..) if !class.starts_with(b"java/") => traits.callees.push(*member),
                _ => {}
            },
            _ => {}
        }
    }
    let computes_characters =
        body.insns.iter().any(|insn| matches!(insn, Insn::Unary { op: grimsey_bytecode::UnaryOp::IntToChar, .. }));
    traits.decrypts |= has_loop && has_xor && has_elements;
    traits.assembles |= has_loop && computes_characters;
    traits
}

impl<'p> Survey<'p> {
    pub fn new(program: &'p Program) -> Survey<'p> {
        let (mut traits, mut writers, mut readers) = (HashMap::new(), Users::new(), Users::new());
        let mut with_text = HashMap::<_, Vec<_>>::new();
        for method in program.methods() {
            let Some(body) = method.body() else { continue };
            for symbol in &body.symbols {
                if let Symbol::Field { member, is_static: true, is_write } = symbol
                    && (*is_write || member.descriptor.starts_with(b"["))
                {
                    let users = if *is_write { &mut writers } else { &mut readers };
                    users.entry(*member).or_default().push(method);
                }
            }
            let own = method.reference();
            if own.descriptor.ends_with(b")Ljava/lang/String;") {
                with_text.entry((own.name, own.descriptor)).or_default().push(method);
            }
            traits.insert(own, traits_of(&body));
        }
        let calls = || traits.iter().flat_map(|(caller, its)| its.callees.iter().map(move |callee| (caller, callee)));
        let is_initial = |call: &(&MemberRef, &MemberRef)| call.0.name == b"<clinit>" && call.0.class == call.1.class;
        let mut initializers: HashSet<_> = calls().filter(is_initial).map(|call| *call.1).collect();
        for (_, callee) in calls().filter(|call| !is_initial(call)) {
            initializers.remove(callee);
        }
        let (constants, changes) = (RefCell::default(), Changes::new(program));
        Survey { program, traits, writers, readers, initializers, with_text, constants, changes }
    }

    /// Whether only its class's initialiser writes the field, or the elements of its array.
    pub fn is_constant(&self, field: &MemberRef<'static>) -> bool {
        let runs_later = |method: &&Member| {
            let own = method.reference();
            own.class != field.class || own.name != b"<clinit>" && !self.initializers.contains(&own)
        };
        *self.constants.borrow_mut().entry(*field).or_insert_with(|| {
            let [mut writers, readers] =
                [&self.writers, &self.readers].map(|users| users.get(field).into_iter().flatten().filter(runs_later));
            writers.next().is_none()
                && !readers.filter_map(|it| it.body()).any(|body| self.changes.to_static(&body, field))
        })
    }

    /// Whether a method calls anything of the app's, or reads a table.
    pub fn may_have_sites(&self, method: Member) -> bool {
        self.traits
            .get(&method.reference())
            .is_some_and(|it| !it.callees.is_empty() || !it.tables.is_empty() || it.decrypts)
    }

    pub fn is_likely(&self, method: Member) -> bool {
        let (member, has_parameters) =
            (method.reference(), descriptor::parameters(method.def().descriptor).next().is_some());
        let returns_text =
            [&b"Ljava/lang/String;"[..], b"Ljava/lang/CharSequence;"].contains(&descriptor::result(member.descriptor));
        returns_text
            && member.name != b"toString"
            && (self.reaches(member, REACH, |traits| traits.decrypts)
                || has_parameters && method.def().flags & access::ABSTRACT != 0 && self.has_likely_override(member)
                || has_parameters && self.reaches(member, 1, |traits| traits.assembles)
                || has_parameters
                    && self.reaches(member, 1, |traits| traits.tables.iter().any(|it| self.computes_table(it))))
    }

    fn has_likely_override(&self, member: MemberRef<'static>) -> bool {
        let mut others = self.with_text.get(&(member.name, member.descriptor)).into_iter().flatten();
        others.any(|&it| self.is_likely(it) && self.program.supertypes(it.class.name).contains(&member.class))
    }

    /// Whether a class's initialiser decodes something.
    pub fn computes_table(&self, class: &'static [u8]) -> bool {
        let initializer = MemberRef { class, name: b"<clinit>", descriptor: b"()V" };
        self.reaches(initializer, 2, |traits| traits.decrypts)
            || self.reaches(initializer, 1, |traits| traits.assembles)
    }

    fn reaches(&self, start: MemberRef<'static>, calls: u32, test: impl Fn(&Traits) -> bool) -> bool {
        let (mut level, mut seen) = (vec![start], HashSet::new());
        for _ in 0..=calls {
            let traits: Vec<_> = level.iter().filter_map(|member| self.traits.get(member)).collect();
            if traits.iter().any(|traits| test(traits)) {
                return true;
            }
            let callees = traits.iter().flat_map(|traits| &traits.callees).filter(|&&callee| seen.insert(callee));
            level = callees.filter_map(|callee| Some(self.program.resolve(callee)?.reference())).collect();
        }
        false
    }
}
