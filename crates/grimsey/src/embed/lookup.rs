//! Finding the methods that a name stands for. With a mapping, the source's names are tried before the shipped ones.

use std::borrow::Cow;

use grimsey_apps::{advice_for_class, app};
use grimsey_bytecode::mutf8;
use grimsey_classpath::suggestion;
use grimsey_jdk::lang::loading;
use grimsey_profile::descriptor;
use grimsey_runtime::known::THROWABLE_MESSAGE;
use grimsey_runtime::{Class, Field, Method, Result, SourceNames, Thread, errors, text};

use super::error::Failure;
use super::{ErrorKind, Value};

const BRIDGE: u16 = 0x40;

/// A method as a user names it. The class has slashes.
pub struct Name {
    pub class: String,
    pub method: String,
    pub descriptor: Option<String>,
    /// The class itself, if a receiver has settled which it is.
    home: Option<&'static Class>,
}

impl Name {
    pub(crate) fn parse(written: &str) -> std::result::Result<Name, Failure> {
        let compact: String = written.split_ascii_whitespace().collect();
        let (head, descriptor) = compact.split_at(compact.find('(').unwrap_or(compact.len()));
        // dexdump and javap put a colon before the descriptor.
        let head = head.strip_suffix(':').unwrap_or(head);
        let parts = head.split_once("->").or_else(|| head.split_once('#')).or_else(|| head.rsplit_once('.'));
        let Some((class, method)) = parts.filter(|(class, method)| !class.is_empty() && !method.is_empty()) else {
            let forms = "write 'Lpkg/Cls;->name(I)V', in quotes, or pkg.Cls.name";
            return Err(Failure::new(ErrorKind::Lookup, format!("{written:?} is not the name of a method: {forms}")));
        };
        let class = class.strip_prefix('L').and_then(|rest| rest.strip_suffix(';')).unwrap_or(class).replace('.', "/");
        Ok(Name {
            class,
            method: method.to_owned(),
            descriptor: (!descriptor.is_empty()).then(|| descriptor.to_owned()),
            home: None,
        })
    }

    /// The name of a member of `class` or of a supertype, which may leave the class out.
    pub(super) fn parse_in(written: &str, class: &'static Class) -> std::result::Result<Name, Failure> {
        let source_name = |class: &Class| type_name(&class.descriptor()).replace('.', "/");
        if !written.split('(').next().is_some_and(|head| head.contains(['.', '#', ';'])) {
            return Ok(Name { class: source_name(class), home: Some(class), ..Name::parse(&format!("a.{written}"))? });
        }
        let name = Name::parse(written)?;
        let is_named = |class: &&Class| source_name(class) == name.class || text::display(class.name) == name.class;
        Ok(Name { home: class.ancestry().chain(class.all_interfaces.iter().copied()).find(is_named), ..name })
    }

    fn load_class(&self, t: &mut Thread) -> std::result::Result<&'static Class, Failure> {
        match self.home {
            Some(home) => Ok(home),
            None => load(t, &self.class).map_err(|_| self.unloadable(t))?.ok_or_else(|| self.no_class()),
        }
    }

    /// The class, and the field that it declares or inherits. A type may follow the name, as in `name:I`.
    pub(super) fn field(&self, t: &mut Thread) -> std::result::Result<(&'static Class, &'static Field), Failure> {
        let (name, kind) = self.method.split_once(':').map_or((&*self.method, None), |(name, kind)| (name, Some(kind)));
        let class = self.load_class(t)?;
        let all = || class.ancestry().chain(class.all_interfaces.iter().copied()).flat_map(|holder| holder.fields());
        let shipped = |field: &Field| text::display(field.name).into_owned();
        let source = |field: &Field| match app().mapping() {
            Some(mapping) => mapping.field(&text::display(field.class.name), &shipped(field)).1,
            None => shipped(field),
        };
        let is_typed = |field: &&Field| kind.is_none_or(|kind| kind == text::display(field.descriptor));
        let found = all().filter(is_typed).find(|field| source(field) == name);
        let found = found.or_else(|| all().filter(is_typed).find(|field| shipped(field) == name));
        found.map(|field| (class, field)).ok_or_else(|| {
            let (class, hint) = (self.class.replace('/', "."), suggestion(name, all().map(source)));
            Failure::new(ErrorKind::Lookup, format!("{class} has no field {}{hint}", self.method))
        })
    }

    /// The class, and all its methods of this name, inherited ones too.
    pub(super) fn overloads(
        &self,
        t: &mut Thread,
    ) -> std::result::Result<(&'static Class, Vec<&'static Method>), Failure> {
        let class = match self.moved_to(t)? {
            Some(home) => home,
            None => self.load_class(t)?,
        };
        let mut methods =
            methods_of(class, |method| source_signature(method).1.split('(').next() == Some(&self.method));
        if self.choose(&methods).is_empty() {
            let shipped = methods_of(class, |method| text::display(method.name) == self.method);
            if methods.is_empty() || !self.choose(&shipped).is_empty() {
                methods = shipped;
            }
        }
        if methods.is_empty() {
            return Err(self.no_method(class));
        }
        Ok((class, methods))
    }

    /// Those of `overloads` that have the descriptor, if one was written.
    pub fn choose(&self, overloads: &[&'static Method]) -> Vec<&'static Method> {
        let mut chosen = overloads.to_vec();
        match &self.descriptor {
            Some(wanted) => chosen.retain(|method| {
                text::display(method.descriptor) == *wanted || source_signature(method).1.ends_with(wanted)
            }),
            None if chosen.iter().any(|method| method.flags & BRIDGE == 0) => {
                chosen.retain(|method| method.flags & BRIDGE == 0)
            }
            None => {}
        }
        chosen
    }

    /// The arguments in the order in which `method` takes them. With a name from the source, they come in the source's.
    pub fn bind<'v>(&self, method: &Method, arguments: &'v [Value]) -> std::result::Result<Cow<'v, [Value]>, String> {
        let [source, shipped] = match changed_parameters(method) {
            Some(both) if !self.is_shipped_name_of(method) => both,
            _ => return Ok(arguments.into()),
        };
        // Only their types tell where the parameters went, and one that is gone may have become a constant.
        let order: Vec<_> = shipped.iter().filter_map(|kind| source.iter().position(|it| it == kind)).collect();
        if shipped.len() != source.len() || !(0..source.len()).all(|at| order.contains(&at)) {
            let shipped = shipped_signature(method);
            return Err(format!(
                "R8 changed its parameters; call '{shipped}' with the arguments that are left, or add a keep rule"
            ));
        }
        if arguments.len() != order.len() {
            return Ok(arguments.into());
        }
        Ok(order.iter().map(|&at| arguments[at].clone()).collect())
    }

    fn is_shipped_name_of(&self, method: &Method) -> bool {
        let original = app().mapping().and_then(|mapping| mapping.original_class(&self.class));
        match &self.descriptor {
            Some(written) => *written == text::display(method.descriptor),
            None => {
                original.is_some_and(|original| original != self.class) && self.method == text::display(method.name)
                    || source_signature(method).1.split('(').next() != Some(&self.method)
            }
        }
    }

    /// The other class into which R8 has moved the method.
    fn moved_to(&self, t: &mut Thread) -> Result<Option<&'static Class>> {
        let Some(mapping) = app().mapping().filter(|_| self.home.is_none()) else { return Ok(None) };
        let homes = match &self.descriptor {
            Some(descriptor) => vec![mapping.shipped_method(&self.class, &format!("{}{descriptor}", self.method)).0],
            None => mapping.homes_of(&self.class, &self.method),
        };
        match homes.first() {
            Some(home) if !homes.contains(&mapping.shipped_class(&self.class)) => load_shipped(t, home),
            _ => Ok(None),
        }
    }

    fn unloadable(&self, t: &mut Thread) -> Failure {
        let error = t.take_exception();
        let missing = THROWABLE_MESSAGE.of(error.obj(t)).map(|message| message.string_mutf8()).unwrap_or_default();
        let Some(advice) = advice_for_class(&missing) else { return t.throw_object(error).into() };
        let (class, missing) = (self.class.replace('/', "."), text::dotted(&missing));
        Failure::new(
            ErrorKind::Thrown,
            format!("java.lang.NoClassDefFoundError: {class} needs {missing} as a supertype; {advice}"),
        )
    }

    fn no_class(&self) -> Failure {
        let (mut names, dotted) = (app().class_path().class_names(), self.class.replace('/', "."));
        names.extend(
            app().mapping().iter().flat_map(|mapping| mapping.original_classes()).map(|name| name.replace('/', ".")),
        );
        let hint = match (advice_for_class(self.class.as_bytes()), suggestion(&dotted, names), app().mapping()) {
            (Some(advice), ..) => format!("; {advice}"),
            (_, none, Some(mapping)) if none.is_empty() => {
                format!("; {}", mapping.absence(&self.class, Some(&self.method)))
            }
            (_, suggestion, _) => suggestion,
        };
        Failure::new(ErrorKind::Lookup, format!("the class path has no class {dotted}{hint}"))
    }

    fn no_method(&self, class: &'static Class) -> Failure {
        let names = methods_of(class, |_| true).into_iter().map(|method| source_signature(method).1);
        let mut hint = suggestion(&self.method, names.filter_map(|method| Some(method.split_once('(')?.0.to_owned())));
        if hint.is_empty()
            && let Some(mapping) = app().mapping()
        {
            hint = format!("; {}", mapping.absence(&self.class, Some(&self.method)));
        }
        Failure::new(ErrorKind::Lookup, format!("{} has no method {}{hint}", self.class.replace('/', "."), self.method))
    }
}

/// `name` has slashes, and may be the source's. As in source code, a nested class needs no `$`.
pub fn load(t: &mut Thread, name: &str) -> Result<Option<&'static Class>> {
    let nested = |name: &String| name.rsplit_once('/').map(|(outer, inner)| format!("{outer}${inner}"));
    for name in std::iter::successors(Some(name.to_owned()), nested) {
        let shipped = app().mapping().map(|mapping| mapping.shipped_class(&name));
        if let Some(class) = load_shipped(t, &shipped.unwrap_or(name))? {
            return Ok(Some(class));
        }
    }
    Ok(None)
}

fn load_shipped(t: &mut Thread, name: &str) -> Result<Option<&'static Class>> {
    // The newest of the app's own loaders comes first, after the class path.
    for loader in [loading::application_loader(t)?].into_iter().chain(app().kept_loaders().into_iter().rev()) {
        let loaded = loader.load(t, &mutf8::encode(name));
        if let Some(class) = loaded.or_else(|_| t.catch(errors::CLASS_NOT_FOUND).map(|_| None))? {
            return Ok(Some(class));
        }
    }
    Ok(None)
}

/// Without those that are overridden.
fn methods_of(class: &'static Class, is_wanted: impl Fn(&Method) -> bool) -> Vec<&'static Method> {
    let mut found: Vec<&'static Method> = Vec::new();
    for holder in class.ancestry().chain(class.all_interfaces.iter().copied()) {
        let is_inherited = |method: &Method| !(method.is_constructor() || method.is_static() && holder.is_interface());
        for method in holder.methods().iter().filter(|method| method.name != b"<clinit>" && is_wanted(method)) {
            let is_new = !found.iter().any(|other| (other.name, other.descriptor) == (method.name, method.descriptor));
            found.extend((is_new && (holder == class || is_inherited(method))).then_some(method));
        }
    }
    found
}

/// The class, and `name(parameters)result`.
fn source_signature(method: &Method) -> (String, String) {
    let (class, own) =
        (text::display(method.class.name), text::display(method.name) + text::display(method.descriptor));
    match app().mapping() {
        Some(mapping) => mapping.original_method(&class, &own),
        None => (class.into_owned(), own.into_owned()),
    }
}

/// The types of the parameters in the source and in the app, both by shipped name, if R8 did more than rename them.
fn changed_parameters(method: &Method) -> Option<[Vec<String>; 2]> {
    let (mapping, (_, source), shipped) =
        (app().mapping()?, source_signature(method), text::display(method.descriptor));
    let parameters = |method| descriptor::split(descriptor::split_method(method).map_or("", |parts| parts.1));
    let source: Vec<_> = parameters(&source).map(|kind| mapping.shipped_descriptor(kind).into_owned()).collect();
    let shipped: Vec<_> = parameters(&shipped).map(str::to_owned).collect();
    (source != shipped).then_some([source, shipped])
}

fn shipped_signature(method: &Method) -> String {
    let [class, name, descriptor] = [method.class.name, method.name, method.descriptor].map(text::display);
    format!("L{class};->{name}{descriptor}")
}

/// In the form that names it exactly. What is said of its arguments is about the shipped parameters, so it shows those too.
pub fn signature(method: &Method) -> String {
    let (class, own) = source_signature(method);
    match changed_parameters(method) {
        Some(_) => format!("L{class};->{own}, shipped as {}", shipped_signature(method)),
        None => format!("L{class};->{own}"),
    }
}

pub fn listing(methods: impl IntoIterator<Item = &'static Method>) -> String {
    methods.into_iter().map(|method| format!("\n  {}", signature(method))).collect()
}

/// As in `int[]` and `pkg.Cls`.
pub fn type_name(descriptor: &[u8]) -> String {
    let name = text::source_type(descriptor);
    let original = app().mapping().and_then(|mapping| mapping.original_class(&name.replace('.', "/")));
    original.map_or(name, |original| original.replace('/', "."))
}
