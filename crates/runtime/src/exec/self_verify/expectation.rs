//! What a rehearsal has done, in a form that outlasts collections, and the comparison with what the real run has done.

use foldhash::HashMap;
use grimsey_bytecode::descriptor::Kind;
use grimsey_heap::Ref;

use super::overlay::{Site, Store, Variable, narrow};
use super::rehearsal::{Halt, Rehearsal};
use crate::{Class, Handle, MemberName, Method, Obj, Thread, Value, layout};

#[derive(Clone, Copy)]
enum Expected {
    Bits(Kind, u64),
    Null,
    /// One of [`Expectation::objects`].
    Object(usize),
}

struct Object {
    /// Null for an object that the rehearsal has made: the real run makes its own, and needs the room.
    handle: Handle,
    form: Form,
    /// Each with its offset.
    stores: Vec<(usize, Store, Expected)>,
}

#[derive(Clone, Copy, PartialEq)]
struct Form {
    class: &'static Class,
    length: Option<usize>,
}

impl Form {
    fn of(object: Obj) -> Form {
        Form { class: object.class(), length: object.is_array().then(|| object.length()) }
    }

    fn describe(self) -> String {
        let length = self.length.map(|length| format!(" of length {length}")).unwrap_or_default();
        format!("an instance of {}{length}", self.class.source_java_name().escape_debug())
    }
}

pub struct Expectation {
    objects: Vec<Object>,
    has_thrown: bool,
    /// The result or the exception, and the instruction that it comes from.
    end: (Expected, Site),
}

struct Recorder<'r> {
    t: &'r Thread,
    rehearsal: &'r Rehearsal,
    objects: Vec<Object>,
    numbers: HashMap<u32, usize>,
}

impl Recorder<'_> {
    fn number(&mut self, object: Obj) -> usize {
        *self.numbers.entry(object.to_ref().0).or_insert_with(|| {
            let is_fresh = self.rehearsal.heap.is_fresh(object.to_ref());
            let kept = self.t.handle(if is_fresh { object.class_object() } else { object });
            let handle = if is_fresh { Handle::NULL } else { kept };
            self.objects.push(Object { handle, form: Form::of(object), stores: Vec::new() });
            self.objects.len() - 1
        })
    }

    /// Keeps the site's method from being unloaded.
    fn value(&mut self, kind: Option<Kind>, bits: u64, site: Site) -> Expected {
        self.number(site.method.holder.object(self.t));
        match kind {
            Some(Kind::Reference) => {
                self.rehearsal.object(self.t, bits).map_or(Expected::Null, |it| Expected::Object(self.number(it)))
            }
            Some(kind) => Expected::Bits(kind, narrow(kind, bits)),
            None => Expected::Null,
        }
    }
}

/// A value of the real run's that is not the expected one.
struct Difference {
    /// That of the store, so that the earliest is reported.
    number: u64,
    site: Site,
    subject: String,
    expected: String,
    actual: String,
}

impl Expectation {
    /// `None` if the call cannot be rehearsed. The handles are in the caller's scope.
    pub fn rehearse(t: &mut Thread, method: &'static Method, arguments: &[Value]) -> Option<Expectation> {
        let mut rehearsal = Rehearsal::new();
        let outcome = rehearsal.call(t, method, &arguments.iter().map(|value| value.bits()).collect::<Vec<_>>());
        let exception = t.take_exception().to_ref();
        let (kind, bits, site) = match outcome {
            Ok((bits, site)) => (method.result_kind(), bits, site),
            Err(Halt::Threw(site)) => (Some(Kind::Reference), exception.0.into(), site),
            Err(Halt::GaveUp) => return None,
        };
        let mut recorder = Recorder { t, rehearsal: &rehearsal, objects: Vec::new(), numbers: HashMap::default() };
        let end = (recorder.value(kind, bits, site), site);
        for (&(object, offset), &store) in &rehearsal.heap.stores {
            let object = rehearsal.object(t, object.into())?;
            let bits = rehearsal.heap.read(Variable { object, offset, kind: store.kind, field: store.field });
            let (value, number) = (recorder.value(Some(store.kind), bits, store.site), recorder.number(object));
            recorder.objects[number].stores.push((offset, store, value));
        }
        Some(Expectation { objects: recorder.objects, has_thrown: !exception.is_null(), end })
    }

    /// Takes the real run's result, or `None` with its exception pending. Describes the earliest difference.
    pub fn compare(&self, t: &Thread, result: Option<u64>) -> Result<(), String> {
        let exception = if result.is_none() { Handle::to(&t.state().exception).get(t) } else { None };
        let twins = self.objects.iter().map(|object| object.handle.get(t)).collect();
        let old = (0..self.objects.len()).filter(|&number| !self.objects[number].handle.is_null()).collect();
        let mut comparison = Comparison { objects: &self.objects, twins, unvisited: old, earliest: None };
        let ((expected, site), bits) = (self.end, result.unwrap_or_else(|| t.exception.get().0.into()));
        match (self.has_thrown, exception) {
            (false, Some(it)) => {
                comparison.note(u64::MAX, site, "the call ends with".into(), "a return".into(), name(it))
            }
            (true, None) => {
                let thrown = comparison.describe(expected);
                comparison.note(u64::MAX, site, "the call ends with".into(), thrown, "a return".into());
            }
            (true, _) => comparison.check(expected, bits, u64::MAX, site, || "the exception is".into()),
            (false, _) if site.method.result_kind().is_none() => {}
            (false, _) => comparison.check(expected, bits, u64::MAX, site, || "the result is".into()),
        }
        comparison.check_stores();
        comparison.earliest.map_or(Ok(()), |difference| Err(difference.report()))
    }
}

struct Comparison<'t> {
    objects: &'t [Object],
    /// For each expected object, its counterpart in the real run, once the comparison has reached it.
    twins: Vec<Option<Obj<'t>>>,
    unvisited: Vec<usize>,
    earliest: Option<Difference>,
}

impl<'t> Comparison<'t> {
    fn check_stores(&mut self) {
        while let Some(number) = self.unvisited.pop() {
            let Some(twin) = self.twins[number] else { continue };
            for &(offset, store, expected) in &self.objects[number].stores {
                let subject =
                    || describe_variable(Variable { object: twin, offset, kind: store.kind, field: store.field });
                self.check(expected, twin.get_bits(store.kind, offset), store.number, store.site, subject);
            }
        }
    }

    fn check(&mut self, expected: Expected, bits: u64, number: u64, site: Site, subject: impl Fn() -> String) {
        // SAFETY: where a reference is expected, the bits are from a variable or a result of a reference type.
        let object = || unsafe { Obj::<'t>::from_ref(Ref(bits as u32)) };
        let actual = match expected {
            // Any NaN is as good as another.
            Expected::Bits(kind, wanted) if narrow(kind, bits) == wanted || show(kind, bits) == show(kind, wanted) => {
                return;
            }
            Expected::Bits(kind, _) => show(kind, bits),
            Expected::Null if bits as u32 == 0 => return,
            Expected::Object(wanted) if object().is_some_and(|object| self.pair(wanted, object)) => return,
            _ => object().map_or("null".into(), name),
        };
        let expected = self.describe(expected);
        let actual = if actual == expected { format!("not the same one, but {actual}") } else { actual };
        self.note(number, site, subject(), expected, actual);
    }

    /// Whether `actual` can be the real run's version of an object.
    fn pair(&mut self, number: usize, actual: Obj<'t>) -> bool {
        let Object { handle, form, .. } = self.objects[number];
        let is_alike = form == Form::of(actual);
        match self.twins[number] {
            // Optimised code may box a number again.
            Some(twin) => {
                twin == actual || (handle.is_null() && is_alike && form.class.loader.is_boot() && form.length.is_none())
            }
            None if is_alike => {
                self.twins[number] = Some(actual);
                self.unvisited.push(number);
                true
            }
            None => false,
        }
    }

    fn describe(&self, expected: Expected) -> String {
        match expected {
            Expected::Bits(kind, bits) => show(kind, bits),
            Expected::Null => "null".into(),
            Expected::Object(number) => self.objects[number].form.describe(),
        }
    }

    fn note(&mut self, number: u64, site: Site, subject: String, expected: String, actual: String) {
        if self.earliest.as_ref().is_none_or(|earliest| number < earliest.number) {
            self.earliest = Some(Difference { number, site, subject, expected, actual });
        }
    }
}

impl Difference {
    fn report(&self) -> String {
        let Difference { site: Site { method, index }, subject, expected, actual, .. } = self;
        let pc = method.lowered().map_or(0, |lowered| lowered.body.pcs[*index as usize]);
        let line = method
            .source_positions(pc)
            .pop()
            .and_then(|at| at.line)
            .map(|line| format!(", line {line}"))
            .unwrap_or_default();
        format!(
            "  at {} pc {pc}{line}, {subject}\n    interpreted: {expected}\n    compiled:    {actual}\n",
            method.symbol_name()
        )
    }
}

fn show(kind: Kind, bits: u64) -> String {
    match kind {
        Kind::Float => format!("{:?}", f32::from_bits(bits as u32)),
        Kind::Double => format!("{:?}", f64::from_bits(bits)),
        Kind::Int => (bits as i32).to_string(),
        _ => (narrow(kind, bits) as i64).to_string(),
    }
}

fn name(object: Obj) -> String {
    Form::of(object).describe()
}

fn describe_variable(at: Variable) -> String {
    match (at.field, at.offset.checked_sub(layout::ARRAY_DATA)) {
        (Some(field), _) => {
            let MemberName { class, name, .. } = field.source_name();
            format!("the field {}.{} is", class.replace('/', ".").escape_debug(), name.escape_debug())
        }
        (None, Some(offset)) if at.object.is_array() => {
            format!("element {} of {} is", offset >> at.object.element_shift(), name(at.object))
        }
        (None, _) => format!("offset {} of {} holds", at.offset, name(at.object)),
    }
}
