//! Optimised code in a form that a later run can install.
//!
//! The goal is that saved code is exactly as good as fresh code, with every speculation and folded constant, and that it
//! can never be wrong, whatever has changed between the runs. It has three parts: the classes that it names, by
//! [fingerprint]; the *transcript* of its compilation, which is each answer that the VM gave; and the code. It is installed
//! once those classes are loaded and the VM gives every answer again, by the same installer as fresh code.
//!
//! Invariant: whatever the optimiser relies on is either an answer in the transcript, or follows from the content of a
//! class that an answer or the code names. A compiler can [import](crate::compiler) nothing else.
//! Invariant: a miss costs time and never changes a result. Restoring loads and links only [where no program can
//! tell](crate::link::early).
//!
//! The other way is to compile for no run in particular, as ART's `dex2oat` does. That needs no transcript, but such code
//! cannot fold a static field or a method handle, and has to be compiled again once it is hot. `grimsey compile` makes
//! that kind, in this same form, for a first run.

pub(crate) mod baseline;
pub mod fingerprint;
mod formats;
mod transcript;

use foldhash::HashSet;
pub(crate) use formats::Tables;
use formats::intern;
use grimsey_bytecode::{SymbolId, Target};
use grimsey_wire::{Reader, Wire, Writer, wire_structs};
pub(crate) use transcript::Answer;
use transcript::{Change, Resolution};

use crate::code::optimized;
use crate::compiler::{Optimized, Queries};
use crate::link::Link;
use crate::link::early::Reach;
use crate::saved::fingerprint::{Absence, ClassKey};
use crate::{Class, Loader, Method, Name, Thread, text};

#[derive(Clone, Copy)]
pub struct NamedClass {
    key: ClassKey,
    /// Whether the code relies on the class being initialised. The transcript says so too, but is dearer to check.
    is_initialized: bool,
    /// Of the innermost class.
    name: Name,
    is_of_boot_loader: bool,
}

/// The numbers are positions in the tables.
struct NamedMethod {
    holder: u32,
    class: u32,
    index: u32,
    /// For a method that is in no class's list: an earlier method, and its symbol that links to this one.
    link: Option<(u32, SymbolId)>,
}

wire_structs! {
    NamedClass { key, is_initialized, name, is_of_boot_loader }
    NamedMethod { holder, class, index, link }
}

/// Why saved code cannot be installed yet.
#[derive(Clone, Copy)]
pub enum Miss {
    Absent(NamedClass, Absence),
    NotInitialized(NamedClass),
    NotLinked(&'static Method, SymbolId),
    NoBytecode(&'static Method),
    Changed(Change),
    NotInstalled(&'static str),
    /// Its file has gone, or is damaged.
    Unreadable,
}

/// `None` if the code names something that a later run could not find.
pub(crate) fn encode(queries: &Queries, root: &'static Method, optimized: &Optimized) -> Option<Vec<u8>> {
    let (mut answers, mut seen) = (queries.transcript.take()?, HashSet::default());
    answers.retain(|&answer| seen.insert(answer));
    let mut body = Writer::default();
    body.context::<Tables>().methods.push(root);
    answers.write(&mut body);
    optimized.write(&mut body);

    let Tables { mut classes, methods } = std::mem::take(body.context());
    let link_to = |callee| {
        answers.iter().find_map(|answer| match *answer {
            Answer::Link(caller, id, Resolution::Call(method, ..)) if method == callee => {
                Some((methods.iter().position(|&known| known == caller)? as u32, id))
            }
            _ => None,
        })
    };
    let name_method = |&method: &&'static Method| {
        let [holder, class] = [method.holder, method.class].map(|class| intern(&mut classes, class));
        let link = if method.is_listed() { None } else { Some(link_to(method)?) };
        Some(NamedMethod { holder, class, index: method.index, link })
    };
    let named_methods: Vec<_> = methods.iter().map(name_method).collect::<Option<_>>()?;
    let name_class = |&class: &&'static Class| {
        let (key, name) = (ClassKey::of(class), class.innermost().name);
        (key.innermost() == Ok(class.innermost())).then(|| NamedClass {
            key,
            is_initialized: seen.contains(&Answer::Initialized(class)),
            name,
            is_of_boot_loader: class.innermost().loader.is_boot(),
        })
    };
    let mut out = Writer::default();
    (classes.iter().map(name_class).collect::<Option<Vec<_>>>()?, named_methods).write(&mut out);
    Some([out.bytes, body.bytes].concat())
}

/// What saved code is for.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Purpose {
    Calls,
    Loop(Target),
    Aot,
}

/// Loads the classes of the JDK that the code names, and for AOT code the program's too. Then installs it, as the
/// optimiser's thread would. May collect.
pub(crate) fn restore(
    t: &mut Thread,
    root: &'static Method,
    purpose: Purpose,
    bytes: &'static [u8],
) -> Result<(), Miss> {
    let mut from = Reader::new(bytes);
    let count: u32 = from.get().ok_or(Miss::Unreadable)?;
    let reach = if purpose == Purpose::Aot { Reach::of_profiled(root) } else { Reach::Boot };
    t.scope(|t| {
        let mut classes = Vec::with_capacity((count as usize).min(bytes.len()));
        for _ in 0..count {
            let class = from.get::<NamedClass>().ok_or(Miss::Unreadable)?.load(t, reach)?;
            // A class that dies meanwhile is in no pool yet, and nothing would retire the code for it.
            class.retain(t);
            classes.push(class);
        }
        let mut methods = Vec::new();
        for named in from.get::<Vec<NamedMethod>>().ok_or(Miss::Unreadable)? {
            methods.push(named.find(t, &classes, &methods)?);
        }
        if methods.first() != Some(&root) {
            return Err(Miss::NoBytecode(root));
        }
        let tables = Tables { classes, methods };
        let mut from = from.with_context(&tables);
        let answers: Vec<Answer> = from.get().ok_or(Miss::Unreadable)?;
        // Asked first, since all the rest is then in vain.
        if !answers.contains(&Answer::GuardsInlining(crate::redefine::is_allowed())) {
            return Err(Miss::Changed(Change::Agent));
        }
        let of_bytecode = |answer: &&Answer| matches!(answer, Answer::Length(..));
        let bytecode_first = answers.iter().filter(of_bytecode).chain(answers.iter().filter(|it| !of_bytecode(it)));
        for answer in bytecode_first {
            prepare_to_ask(t, answer, reach)?;
        }
        replay(t, root, purpose, &answers, from.get().ok_or(Miss::Unreadable)?)
    })
    .map_err(|miss| miss.fit_to_keep_in(root))
}

/// Queries link and lower nothing.
fn prepare_to_ask(t: &mut Thread, answer: &Answer, reach: Reach) -> Result<(), Miss> {
    match *answer {
        Answer::Link(method, id, _) => link(t, method, id, reach).map(drop),
        // If this fails, the answer is not given again.
        Answer::Selects(class, declared, _) => {
            t.quietly(|t| class.select(t, declared));
            Ok(())
        }
        // Checked here, since the method's symbols mean nothing if its bytecode differs.
        Answer::Length(method, then) => {
            let now = method.lower_early(t).ok_or(Miss::NoBytecode(method))?.body.insns.len();
            if now == then as usize && !method.is_redefined() {
                Ok(())
            } else {
                Err(Miss::Changed(Change::Bytecode(method)))
            }
        }
        _ => Ok(()),
    }
}

fn replay(
    t: &mut Thread,
    root: &'static Method,
    purpose: Purpose,
    answers: &[Answer],
    optimized: Optimized,
) -> Result<(), Miss> {
    Queries::with(t, purpose == Purpose::Aot, |queries| {
        queries.transcript.take();
        if let Some(changed) = answers.iter().find(|answer| !answer.is_given_again(queries)) {
            return Err(Miss::Changed(changed.describe_change(queries)));
        }
        let entry = if let Purpose::Loop(index) = purpose { Some(index) } else { None };
        let is_published = optimized::install(queries, root, entry, optimized).map_err(Miss::NotInstalled)?;
        if is_published {
            Ok(())
        } else {
            Err(Miss::NotInstalled("what it relies on changed while it was being installed"))
        }
    })
}

fn link(t: &mut Thread, method: &'static Method, id: SymbolId, reach: Reach) -> Result<&'static Link, Miss> {
    let lowered = method.lower_early(t).ok_or(Miss::NoBytecode(method))?;
    if method.is_redefined() {
        return Err(Miss::Changed(Change::Bytecode(method)));
    }
    lowered.load_and_link(t, method, id, reach).ok_or(Miss::NotLinked(method, id))
}

impl Method {
    /// Whether its class and its index name it.
    fn is_listed(&self) -> bool {
        self.holder != self.class || self.class.methods()[self.index as usize] == *self
    }
}

impl NamedClass {
    fn find(self, t: &mut Thread) -> Result<&'static Class, Miss> {
        let class = self.key.find(t).map_err(|absence| Miss::Absent(self, absence))?;
        if self.is_initialized && !class.is_initialized() { Err(Miss::NotInitialized(self)) } else { Ok(class) }
    }

    fn load(self, t: &mut Thread, reach: Reach) -> Result<&'static Class, Miss> {
        self.find(t).or_else(|miss| {
            let loader = if self.is_of_boot_loader { Some(Loader::boot()) } else { reach.own_loader() };
            // Loading would not initialise it.
            let (Some(loader), false) = (loader, self.is_initialized) else { return Err(miss) };
            reach.load(t, loader, self.name).ok_or(miss)?;
            self.find(t)
        })
    }
}

impl NamedMethod {
    fn find(
        &self,
        t: &mut Thread,
        classes: &[&'static Class],
        earlier: &[&'static Method],
    ) -> Result<&'static Method, Miss> {
        let [holder, class] =
            [self.holder, self.class].map(|at| classes.get(at as usize).copied().ok_or(Miss::Unreadable));
        let (holder, class) = (holder?, class?);
        let declared = class.methods().get(self.index as usize).ok_or(Miss::Unreadable)?;
        let Some((caller, id)) = self.link else {
            return if holder == class {
                Ok(declared)
            } else {
                holder.copy_of(declared).ok_or(Miss::NoBytecode(declared))
            };
        };
        let caller = *earlier.get(caller as usize).ok_or(Miss::Unreadable)?;
        match link(t, caller, id, Reach::Boot)? {
            Link::Call(call) if call.method.class == class && call.method.index == self.index => Ok(call.method),
            _ => Err(Miss::Changed(Change::Link(caller, id))),
        }
    }
}

impl Miss {
    /// The root's profile keeps a miss, which therefore must not point into a class that can die first.
    fn fit_to_keep_in(self, root: &Method) -> Miss {
        let lasts = |class: &Class| class.home.is_immortal() || std::ptr::eq(class.home, root.holder.home);
        let is_fit = match self {
            Miss::NotLinked(method, _)
            | Miss::NoBytecode(method)
            | Miss::Changed(
                Change::Link(method, _)
                | Change::Hierarchy(method)
                | Change::Constraint(method)
                | Change::Bytecode(method),
            ) => lasts(method.holder),
            Miss::Changed(Change::Field(field, _)) => lasts(field.class),
            Miss::Changed(Change::Name(user, class)) => lasts(user) && lasts(class),
            Miss::Absent(..)
            | Miss::NotInitialized(_)
            | Miss::NotInstalled(_)
            | Miss::Unreadable
            | Miss::Changed(Change::Constant | Change::Agent) => true,
        };
        if is_fit { self } else { Miss::NotInstalled("a hidden class, or one of another loader, was not as before") }
    }

    pub fn absent_class(self) -> Option<(ClassKey, Name)> {
        if let Miss::Absent(class, _) = self { Some((class.key, class.name)) } else { None }
    }

    /// Whether the cause is an option, a property or the like, which a user may be able to keep the same.
    pub fn is_of_setting(self) -> bool {
        match self {
            Miss::Changed(Change::Field(field, _)) => field.is_static(),
            miss => matches!(miss, Miss::Changed(Change::Agent)),
        }
    }

    /// Whether its cause is certainly still there. This costs much less than another attempt.
    pub(crate) fn persists(self, t: &mut Thread) -> bool {
        match self {
            Miss::Absent(class, _) | Miss::NotInitialized(class) => class.find(t).is_err(),
            Miss::NotLinked(method, id) => link(t, method, id, Reach::Boot).is_err(),
            Miss::NoBytecode(_) | Miss::Unreadable => true,
            Miss::Changed(_) | Miss::NotInstalled(_) => false,
        }
    }
}

/// The classes that saved code relies on.
pub fn named_classes(bytes: &'static [u8]) -> impl Iterator<Item = (ClassKey, Name)> {
    Reader::new(bytes).get::<Vec<NamedClass>>().into_iter().flatten().map(|class| (class.key, class.name))
}

impl std::fmt::Display for Miss {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        match *self {
            Miss::Absent(class, Absence::NotLoaded) => {
                write!(out, "{} was not loaded in time", text::dotted(class.name))
            }
            Miss::Absent(class, Absence::LoadedTwice) => write!(out, "{} was defined twice", text::dotted(class.name)),
            Miss::NotInitialized(class) => write!(out, "{} was not initialised in time", text::dotted(class.name)),
            Miss::NotLinked(method, id) => {
                write!(out, "{} was not linked in time", transcript::describe_symbol(method, id))
            }
            Miss::NoBytecode(method) => write!(out, "{} has no bytecode to run", method.describe()),
            Miss::Changed(change) => change.fmt(out),
            Miss::NotInstalled(reason) => out.write_str(reason),
            Miss::Unreadable => out.write_str("its file in the cache was missing or damaged"),
        }
    }
}
