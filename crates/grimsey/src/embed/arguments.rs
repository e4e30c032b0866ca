//! Turning values into the Java objects that parameters want.
//!
//! A [`Plan`] is made first, which runs none of the app's code, so that overloads can be tried without side effects.

use grimsey_bytecode::descriptor::{self, Kind};
use grimsey_runtime::{Class, Handle, Loader, Method, Thread};

use super::invocation::Session;
use super::plan::Plan;
use super::{Value, lookup, receivers, scalars};

pub const ENUM: u16 = 0x4000;
const OBJECT: &[u8] = b"Ljava/lang/Object;";
/// Constructors that take their own type would otherwise be tried without end.
const MAX_DEPTH: usize = 70;

/// Why a value does not fit.
pub type Fit<T> = std::result::Result<T, String>;

pub struct Planner<'t> {
    pub t: &'t mut Thread,
    pub session: &'t mut Session,
    /// What the user should know of how the values are made.
    pub note: Option<String>,
    /// Whether the caller has other ways than text to give numbers and bytes.
    pub is_typed: bool,
    depth: usize,
}

impl<'t> Planner<'t> {
    pub fn new(t: &'t mut Thread, session: &'t mut Session) -> Planner<'t> {
        Planner { t, session, note: None, is_typed: false, depth: 0 }
    }

    pub fn arguments(&mut self, method: &'static Method, values: &[Value]) -> Fit<Vec<Plan>> {
        let mut types: Vec<&[u8]> = descriptor::parameters(method.descriptor).collect();
        let continuation = if types.len() == values.len() + 1 { self.continuation_of(method) } else { None };
        types.truncate(types.len() - usize::from(continuation.is_some()));
        if types.len() != values.len() {
            return Err(format!(
                "takes {} argument{}, not {}",
                types.len(),
                if types.len() == 1 { "" } else { "s" },
                values.len()
            ));
        }
        let plan = |(index, (wanted, value))| {
            self.value(method.class.loader, wanted, value).map_err(|cause| format!("argument {}: {cause}", index + 1))
        };
        types
            .into_iter()
            .zip(values)
            .enumerate()
            .map(plan)
            .chain(continuation.map(|it| Ok(Plan::Continuation(it))))
            .collect()
    }

    /// The type of the last parameter, if the method is a Kotlin `suspend` function. R8 renames it, so its shape counts.
    fn continuation_of(&mut self, method: &'static Method) -> Option<&'static Class> {
        let last = descriptor::parameters(method.descriptor)
            .last()
            .filter(|_| descriptor::result(method.descriptor) == OBJECT)?;
        let class = self.class_of(method.class.loader, last).filter(|class| class.is_interface())?;
        let mut shape: Vec<_> = class.methods().iter().map(|method| method.descriptor).collect();
        shape.sort();
        matches!(shape[..], [[b'(', b')', b'L', ..], b"(Ljava/lang/Object;)V"]).then_some(class)
    }

    pub fn class_of(&mut self, loader: &'static Loader, descriptor: &[u8]) -> Option<&'static Class> {
        let class = loader.resolve_type(self.t, descriptor);
        self.t.take_exception();
        class.ok()
    }

    pub fn value(&mut self, loader: &'static Loader, wanted: &[u8], value: &Value) -> Fit<Plan> {
        if self.depth == MAX_DEPTH {
            return Err("the value is nested too deeply".to_owned());
        }
        self.depth += 1;
        let plan = self.convert(loader, wanted, value);
        self.depth -= 1;
        plan?.ok_or_else(|| {
            let given: String = value.to_json().chars().take(60).collect();
            let hint = if wanted == b"[B" { ", as hex digits or a JSON array" } else { "" };
            format!("wanted {}{hint}, got {given}", lookup::type_name(wanted))
        })
    }

    fn convert(&mut self, loader: &'static Loader, wanted: &[u8], value: &Value) -> Fit<Option<Plan>> {
        if let Value::Expression(expression) = value {
            let class = self
                .class_of(loader, wanted)
                .ok_or_else(|| format!("{} cannot be loaded", lookup::type_name(wanted)))?;
            return self.expression(class, expression).map(Some);
        }
        if let Some(kind) = Kind::of(wanted).filter(|&kind| kind != Kind::Reference) {
            return Ok(scalars::primitive(value, kind).map(Plan::Ready));
        }
        let is_text = [&b"Ljava/lang/String;"[..], b"Ljava/lang/CharSequence;", OBJECT].contains(&wanted);
        let word = if let Value::String(text) = value { text.trim() } else { "" };
        // Null needs no class, which matters for a `Context` that the method never uses.
        if *value == Value::Null || word == "null" && !is_text {
            return Ok(Some(Plan::Ready(Handle::NULL.into())));
        }
        if let Some(kind) = boxed_kind(wanted) {
            return Ok(scalars::primitive(value, kind).map(|bits| Plan::Boxed(kind, bits)));
        }
        let Ok(class) = loader.resolve_type(self.t, wanted) else {
            self.t.take_exception();
            return Err(format!("{} cannot be loaded, so only null can be passed", lookup::type_name(wanted)));
        };
        if word == "app" && receivers::extends(class, receivers::CONTEXT) {
            return self.app(class).map(Some);
        }
        if let Some(plan) = self.plain(class, value)? {
            return Ok(Some(plan));
        }
        let is_sequence = class.component().is_some() || self.collection_for(class).is_some();
        match (value, Value::from_json(word)) {
            (Value::String(_), Ok(array @ Value::Array(_))) if is_sequence || self.text_factory(class).is_none() => {
                self.convert(loader, wanted, &array)
            }
            (Value::Array(values), _) if is_sequence => self.sequence(class, values).map(Some),
            (Value::Array(values), _) if class.is_instantiable() && !is_text => self.construct(class, values).map(Some),
            (Value::String(_) | Value::Utf16(_), _) => Ok(self.named_by_text(class, value, word)),
            _ => Ok(None),
        }
    }

    /// The type that a value has by itself, if `class` takes that.
    pub fn own_type(&mut self, class: &'static Class, value: &Value) -> Option<&'static [u8]> {
        let own: &[u8] = match value {
            Value::Bool(_) => b"Ljava/lang/Boolean;",
            Value::Int(number) if i32::try_from(*number).is_ok() => b"Ljava/lang/Integer;",
            Value::Int(_) => b"Ljava/lang/Long;",
            Value::Float(_) => b"Ljava/lang/Double;",
            Value::String(_) | Value::Utf16(_) => b"Ljava/lang/String;",
            Value::Bytes(_) => b"[B",
            _ => return None,
        };
        self.jdk_class(descriptor::class_name(own))?.is_subtype_of(class).then_some(own)
    }

    fn plain(&mut self, class: &'static Class, value: &Value) -> Fit<Option<Plan>> {
        let Some(own) = self.own_type(class, value) else { return Ok(None) };
        match value {
            Value::Bytes(bytes) => Ok(Some(Plan::Bytes(bytes.clone()))),
            _ if let Some(units) = value.units() => Ok(Some(Plan::Text(units))),
            _ => self.convert(Loader::boot(), own, value),
        }
    }

    fn named_by_text(&mut self, class: &'static Class, value: &Value, word: &str) -> Option<Plan> {
        let units = value.units()?;
        match class.name {
            b"[B" => scalars::bytes(&value.to_string()).map(Plan::Bytes),
            b"[C" => {
                Some(Plan::Array(class.component()?, units.into_iter().map(|unit| Plan::Ready(unit.into())).collect()))
            }
            b"java/lang/Class" => {
                let named = lookup::load(self.t, &word.replace('.', "/"));
                self.t.take_exception();
                named.ok().flatten().map(|named| Plan::Ready(named.into()))
            }
            _ if class.flags & ENUM != 0 => {
                // By name, since R8 renames the fields but not the constants.
                let value_of =
                    self.jdk_class(b"java/lang/Enum")?.methods().iter().find(|method| method.name == b"valueOf")?;
                Some(Plan::Made(value_of, vec![Plan::Ready(class.into()), Plan::Text(word.encode_utf16().collect())]))
            }
            _ => Some(match self.text_factory(class)? {
                factory if factory.is_static() => Plan::Made(factory, vec![Plan::Text(units)]),
                constructor => Plan::New(class, constructor, vec![Plan::Text(units)]),
            }),
        }
    }

    /// What makes a `File`, `BigInteger`, `JSONObject`, `Uri` or `Charset` of a string.
    fn text_factory(&self, class: &'static Class) -> Option<&'static Method> {
        let returning_own = [b"(Ljava/lang/String;)", &class.descriptor()[..]].concat();
        let factories = ["parse", "valueOf", "forName", "fromString"];
        let factory = factories.iter().find_map(|name| class.declared_method(name.as_bytes(), &returning_own));
        let constructor =
            if class.is_instantiable() { class.declared_method(b"<init>", b"(Ljava/lang/String;)V") } else { None };
        factory.filter(|factory| factory.is_static()).or(constructor)
    }

    fn collection_for(&mut self, class: &'static Class) -> Option<&'static Class> {
        let kinds = [&b"java/util/ArrayList"[..], b"java/util/LinkedHashSet"];
        kinds.into_iter().filter_map(|name| self.jdk_class(name)).find(|kind| kind.is_subtype_of(class))
    }

    fn sequence(&mut self, class: &'static Class, values: &[Value]) -> Fit<Plan> {
        let lacking = || "the JDK lacks its collections".to_owned();
        let element = class.component().or_else(|| self.jdk_class(b"java/lang/Object")).ok_or_else(lacking)?;
        let plan = |(index, value)| {
            self.value(element.loader, &element.descriptor(), value)
                .map_err(|cause| format!("element {}: {cause}", index + 1))
        };
        let array = Plan::Array(element, values.iter().enumerate().map(plan).collect::<Fit<_>>()?);
        let Some(collection) = self.collection_for(class) else { return Ok(array) };
        let arrays = self.jdk_class(b"java/util/Arrays").ok_or_else(lacking)?;
        let as_list =
            arrays.declared_method(b"asList", b"([Ljava/lang/Object;)Ljava/util/List;").ok_or_else(lacking)?;
        let copy = collection.declared_method(b"<init>", b"(Ljava/util/Collection;)V").ok_or_else(lacking)?;
        Ok(Plan::New(collection, copy, vec![Plan::Made(as_list, vec![array])]))
    }

    /// Of several constructors that fit, one that takes the values as they are wins.
    pub fn construct(&mut self, class: &'static Class, values: &[Value]) -> Fit<Plan> {
        // R8 removes a constructor that it has inlined, and the app then calls the superclass's.
        let holder = class.ancestry().find(|holder| holder.methods().iter().any(|method| method.is_constructor()));
        let constructors = || holder.unwrap_or(class).methods().iter().filter(|method| method.is_constructor());
        let mut fitting: Vec<_> =
            constructors().filter_map(|method| Some((method, self.arguments(method, values).ok()?))).collect();
        let is_exact = |method: &Method| {
            descriptor::parameters(method.descriptor).zip(values).all(|pair| {
                matches!(
                    pair,
                    (b"Z", Value::Bool(_))
                        | (b"I", Value::Int(_))
                        | (b"D", Value::Float(_))
                        | (b"[B", Value::Bytes(_))
                        | (b"Ljava/lang/String;", Value::String(_) | Value::Utf16(_))
                        | ([b'[', ..], Value::Array(_))
                )
            })
        };
        if fitting.iter().any(|(method, _)| is_exact(method)) {
            fitting.retain(|(method, _)| is_exact(method));
        }
        let amount = if fitting.is_empty() { "no constructor" } else { "more than one constructor" };
        match fitting.pop() {
            Some((constructor, plans)) if fitting.is_empty() => Ok(Plan::New(class, constructor, plans)),
            _ => {
                let (name, given) = (lookup::type_name(&class.descriptor()), Value::Array(values.to_vec()));
                Err(format!("{amount} of {name} takes {given}; it has:{}", lookup::listing(constructors())))
            }
        }
    }

    pub fn jdk_class(&mut self, name: &[u8]) -> Option<&'static Class> {
        let class = Loader::boot().resolve(self.t, name);
        if class.is_err() {
            self.t.take_exception();
        }
        class.ok()
    }
}

pub fn boxed_kind(descriptor: &[u8]) -> Option<Kind> {
    Some(match descriptor.strip_prefix(b"Ljava/lang/")? {
        b"Boolean;" => Kind::Boolean,
        b"Byte;" => Kind::Byte,
        b"Character;" => Kind::Char,
        b"Short;" => Kind::Short,
        b"Integer;" => Kind::Int,
        b"Long;" => Kind::Long,
        b"Float;" => Kind::Float,
        b"Double;" => Kind::Double,
        _ => return None,
    })
}
