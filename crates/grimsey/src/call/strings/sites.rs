//! The places where an app gets a string from a decoder.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};

use grimsey::{Expression, Value};
use grimsey_bytecode::{Insn, MemberRef, Reg, Symbol, access, descriptor};
use grimsey_probe::Pattern;
use serde_json::json;

use super::constants::{Flow, Knowledge, State};
use super::decoders::Survey;
use crate::inspect::{Member, Program};

/// The classes outside the app whose methods only compute a result.
const PURE_CLASSES: [&[u8]; 11] = [
    b"java/lang/String",
    b"java/lang/Integer",
    b"java/lang/Long",
    b"java/lang/Character",
    b"java/lang/Class",
    b"java/nio/charset/Charset",
    b"java/util/Base64",
    b"java/util/Base64$Decoder",
    b"android/util/Base64",
    b"android/content/res/Resources",
    b"android/content/res/AssetManager",
];
const CONTEXT_GETTERS: [&[u8]; 7] = [
    b"getPackageName",
    b"getPackageManager",
    b"getApplicationInfo",
    b"getApplicationContext",
    b"getAssets",
    b"getResources",
    b"getString",
];
const CONTEXTS: [&str; 5] = ["Context", "ContextWrapper", "Application", "Activity", "Service"];

pub struct Site {
    pub caller: String,
    pub pc: u32,
    pub decoder: String,
    /// A line of a batch, or why there is none.
    pub request: Result<String, String>,
}

struct Finder<'p> {
    program: &'p Program,
    survey: Survey<'p>,
    /// If it is empty, the likely decoders count.
    chosen: &'p Pattern,
    /// For each method that is called, the decoder that it means.
    decoders: RefCell<HashMap<MemberRef<'static>, Option<MemberRef<'static>>>>,
}

pub fn find(program: &Program, chosen: &Pattern) -> Vec<Site> {
    let finder = Finder { program, survey: Survey::new(program), chosen, decoders: RefCell::default() };
    let mut sites = Vec::new();
    for method in program.methods().filter(|&method| !chosen.is_empty() || finder.survey.may_have_sites(method)) {
        finder.add_sites(method, &mut sites);
    }
    // A method that never gets constants is most likely no decoder.
    let with_constants: HashSet<_> =
        sites.iter().filter(|it| it.request.is_ok()).map(|it| it.decoder.clone()).collect();
    sites.retain(|site| !chosen.is_empty() || with_constants.contains(&site.decoder));
    sites.retain(|site| site.request.is_ok() || !with_constants.contains(&site.caller));
    sites
}

impl Finder<'_> {
    fn decoder(&self, called: &MemberRef<'static>) -> Option<MemberRef<'static>> {
        *self.decoders.borrow_mut().entry(*called).or_insert_with(|| {
            let method = self.program.resolve(called);
            if self.chosen.is_empty() {
                return method.filter(|&method| self.survey.is_likely(method)).map(Member::reference);
            }
            let member = method.map_or(*called, Member::reference);
            let names = [self.program.source_name(&member), Program::shipped_name(&member)];
            let has_result = descriptor::result(member.descriptor) != b"V";
            (has_result && names.iter().any(|name| self.chosen.matches_signature(name))).then_some(member)
        })
    }

    /// Whether it is a field with decoded strings, whose getter R8 has inlined.
    fn is_table(&self, symbol: &Symbol<'static>) -> bool {
        matches!(symbol, Symbol::Field { member, is_static: true, is_write: false }
            if self.chosen.is_empty() && member.descriptor == b"[Ljava/lang/String;" && self.survey.computes_table(member.class))
    }

    fn add_sites(&self, method: Member, sites: &mut Vec<Site>) {
        let Some(body) = method.body() else { return };
        let tables = body.symbols.iter().filter(|symbol| self.is_table(symbol));
        let tables: Vec<_> = tables
            .filter_map(
                |it| if let Symbol::Field { member, .. } = it { Some(Program::shipped_name(member)) } else { None },
            )
            .collect();
        let decoder_of = |symbol: &Symbol<'static>| {
            if let Symbol::Method { member, .. } = symbol { self.decoder(member) } else { None }
        };
        let makes_text = |symbol: &Symbol| {
            matches!(symbol, Symbol::Method { member, .. } if self.chosen.is_empty()
                && (member.class, member.name) == (b"java/lang/String", b"<init>") && member.descriptor.starts_with(b"(["))
        };
        if tables.is_empty() && !body.symbols.iter().any(|symbol| decoder_of(symbol).is_some() || makes_text(symbol)) {
            return;
        }
        let (flow, own) = (Flow { body: &body, knowledge: self }, method.reference());
        let (caller, frame) = (self.program.source_name(&own), Program::shipped_name(&own));
        let is_decoder = self.decoder(&own).is_some() && !own.descriptor.starts_with(b"()");
        flow.run(|index, state| {
            let found = match body.insns[index as usize] {
                ref insn @ Insn::Invoke { callee, .. } if makes_text(&body.symbols[usize::from(callee.0)]) => {
                    flow.call(state, insn, false).ok().filter(|_| !is_decoder).and_then(|call| of_decoded_bytes(call.0))
                }
                ref insn @ Insn::Invoke { callee, .. } => {
                    decoder_of(&body.symbols[usize::from(callee.0)]).map(|decoder| {
                        let call = flow.call(state, insn, self.takes_any_receiver(&decoder));
                        (self.program.source_name(&decoder), call.map(|call| call.0.into()))
                    })
                }
                Insn::ArrayGet { array, index, .. } => {
                    table_read(&flow, state, &tables, Reg::Ref(array), Reg::Prim(index))
                }
                _ => None,
            };
            // What a decoder passes on to another is decoded where the first one is called.
            if let Some((decoder, call)) = found.filter(|found| found.1.is_ok() || !is_decoder) {
                let request = call.map(|call| format!(r#"{{"as_caller":{},{}"#, json!(frame), &call.to_json()[1..]));
                sites.push(Site { caller: caller.clone(), pc: body.pcs[index as usize], decoder, request });
            }
        });
    }

    /// An object without fields is as good as any other. For a chosen decoder, the answer has a note if one was made up.
    fn takes_any_receiver(&self, decoder: &MemberRef) -> bool {
        let fields = self.program.supertypes(decoder.class).into_iter().filter_map(|name| self.program.class(name));
        let is_stateless = fields.flat_map(|class| &class.fields).all(|field| field.flags & access::STATIC != 0);
        self.program
            .class(decoder.class)
            .is_some_and(|class| class.flags & access::ABSTRACT == 0 || !self.chosen.is_empty())
            && (is_stateless || !self.chosen.is_empty() || self.is_context(decoder.class))
    }
}

/// A string that is made of the result of a call, as in `new String(decode("…"))`.
fn of_decoded_bytes(construction: Expression) -> Option<(String, Result<Value, String>)> {
    let Expression::Call { arguments, .. } = &construction else { return None };
    let Value::Expression(bytes) = arguments.first()? else { return None };
    match &**bytes {
        Expression::Call { method, .. } if !method.starts_with("Ljava/lang/") => {
            Some((method.clone(), Ok(construction.into())))
        }
        _ => None,
    }
}

fn table_read(
    flow: &Flow<Finder>,
    state: &State,
    tables: &[String],
    array: Reg,
    index: Reg,
) -> Option<(String, Result<Value, String>)> {
    let (element, _) = flow.element(state, array, index)?;
    let Value::Expression(call) = &element else { return None };
    let Expression::Call { arguments, .. } = &**call else { return None };
    let Value::Expression(array) = &arguments[0] else { return None };
    match &**array {
        Expression::Field { name, .. } if tables.contains(name) => Some((name.clone(), Ok(element))),
        _ => None,
    }
}

impl Knowledge for Finder<'_> {
    fn is_constant(&self, field: &MemberRef<'static>) -> bool {
        self.survey.is_constant(field)
    }

    fn is_repeatable(&self, method: &MemberRef<'static>) -> bool {
        let (result, is_constructor) = (descriptor::result(method.descriptor), method.name == b"<init>");
        match self.program.resolve(method) {
            // A static method may well give a key. One that gives a number more often has a state, as a counter has.
            Some(own) => {
                self.decoder(method).is_some()
                    || is_constructor
                    || own.def().flags & access::STATIC != 0
                        && [&b"[B"[..], b"[C", b"[I", b"Ljava/lang/String;"].contains(&result)
            }
            None if result == b"V" => is_constructor && method.class == b"java/lang/String",
            None => {
                PURE_CLASSES.contains(&method.class)
                    || method.class.starts_with(b"android/content/pm/")
                    || CONTEXT_GETTERS.contains(&method.name) && self.is_context(method.class)
            }
        }
    }

    fn may_change(&self, method: &MemberRef<'static>, argument: usize) -> bool {
        self.survey.changes.to_argument(method, argument)
    }

    fn is_context(&self, class: &[u8]) -> bool {
        let is_one = |name: &[u8]| {
            let simple = name.rsplit(|&byte| byte == b'/').next().unwrap_or(name);
            name.starts_with(b"android/") && CONTEXTS.iter().any(|context| simple == context.as_bytes())
        };
        is_one(class) || self.program.class(class).is_some() && self.program.supertypes(class).into_iter().any(is_one)
    }
}
