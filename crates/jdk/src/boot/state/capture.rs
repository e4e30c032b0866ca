//! Walking the module system's objects.

use foldhash::HashMap;
use grimsey_bytecode::access;
use grimsey_bytecode::descriptor::Kind;
use grimsey_runtime::sync::{Mutex, rank};
use grimsey_runtime::{Class, Field, Global, Handle, Loader, Obj, Result, Thread, layout, text, vm};
use grimsey_wire::{Wire, Writer};

use super::{Module, Number, Object, State, hash_of_class_file};
use crate::release::common::loaders::MODULE_VERSION;
use crate::release::release;

/// The named modules so far, each with its packages. `None` once the state is captured.
type Defined = Option<Vec<(Global, Vec<Vec<u8>>)>>;
static MODULES: Mutex<Defined, rank::Client> = Mutex::new(Some(Vec::new()));

pub fn note_module(t: &Thread, module: Handle, packages: &[Vec<u8>]) {
    if super::store().is_some()
        && super::RESTORED.get().is_none()
        && let Some(modules) = MODULES.lock().as_mut()
    {
        modules.push((vm().collector.globals.add(t, module), packages.to_vec()));
    }
}

/// The inner error says what cannot be saved.
pub(super) fn capture(t: &mut Thread) -> Result<std::result::Result<State, String>> {
    (release().archive.prepare)(t)?;
    let modules = MODULES.lock().take().unwrap_or_default();
    let state = Walk::new(t).run(&modules);
    for (module, _) in modules {
        vm().collector.globals.remove(module);
    }
    Ok(state)
}

pub(super) fn instance_fields(class: &'static Class) -> impl Iterator<Item = &'static Field> {
    class.ancestry().flat_map(Class::fields).filter(|field| !field.is_static())
}

struct Walk<'t> {
    t: &'t Thread,
    objects: Vec<Obj<'t>>,
    numbers: HashMap<usize, Number>,
    classes: Vec<&'static Class>,
    /// By the object's address.
    constants: HashMap<usize, &'static Field>,
}

impl<'t> Walk<'t> {
    fn new(t: &'t Thread) -> Walk<'t> {
        // Code compares these with `==`: the constants of enums, and the collections' markers and shared empty arrays.
        let has_constants = |class: &&'static Class| {
            let is_collection =
                class.package() == b"java/util" && !class.name.starts_with(release().archive.collections.as_bytes());
            is_collection || class.name == b"java/lang/Boolean" || class.extends_boot_class("java/lang/Enum")
        };
        let classes = Loader::boot().defined_classes().into_iter().filter(has_constants);
        let fields = classes.flat_map(Class::fields).filter(|it| it.is_static() && it.kind == Kind::Reference);
        let values = fields.filter(|field| field.flags & access::FINAL != 0).filter_map(|field| {
            let value = field.class.object(t).get_ref(field.offset as usize)?;
            // Any class may keep one of the shared collections, which are restored before it can be initialised.
            let is_shared = value.class().name.starts_with(release().archive.collections.as_bytes());
            (value.class().name != b"java/lang/String" && !is_shared).then_some((value.address(), field))
        });
        Walk { t, objects: Vec::new(), numbers: HashMap::default(), classes: Vec::new(), constants: values.collect() }
    }

    fn run(mut self, modules: &[(Global, Vec<Vec<u8>>)]) -> std::result::Result<State, String> {
        let (mut parts, mut saved_modules) = (Vec::new(), Vec::new());
        for &root in release().archive.roots {
            let class = Loader::boot().loaded(root.0.as_bytes());
            let value = class.and_then(|class| class.object(self.t).get_ref(class.field_offset(root.1.as_bytes())?));
            let mut next = self.objects.len();
            let (number, mut out) =
                (self.number(Some(value.ok_or(format!("the JDK has not set {}", root.1))?)), Writer::default());
            // The last root reaches the modules.
            let reached = if Some(&root) == release().archive.roots.last() { modules } else { &[] };
            for (module, packages) in reached {
                let module = module.handle().obj(self.t);
                let packages = packages.iter().map(|name| name.clone().into()).collect();
                saved_modules.push(Module {
                    object: self.number(Some(module)),
                    version: self.number(MODULE_VERSION.of(module)),
                    packages,
                });
            }
            while let Some(&object) = self.objects.get(next) {
                self.describe(object)
                    .map_err(|why| format!("it has a {} that {why}", object.class().java_name()))?
                    .write(&mut out);
                next += 1;
            }
            parts.push((number, out.bytes.into()));
        }
        let of_graph = Loader::boot()
            .defined_classes()
            .into_iter()
            .filter(|class| class.name.starts_with(release().archive.graph_package));
        let sources = self.classes.iter().flat_map(|class| class.innermost().ancestry()).chain(of_graph);
        let mut sources: Vec<_> =
            sources.filter(|class| class.source().is_some() && !class.is_hidden).map(|it| it.name).collect();
        sources.sort();
        sources.dedup();
        let hashed = |name| {
            hash_of_class_file(name)
                .map(|hash| (name.into(), hash))
                .ok_or(format!("{} is not in java.base", text::dotted(name)))
        };
        Ok(State {
            sources: sources.into_iter().map(hashed).collect::<std::result::Result<_, _>>()?,
            image: crate::bind::image::image_stamp(),
            classes: self.classes.iter().map(|class| class.name.into()).collect(),
            parts,
            object_count: self.objects.len() as u32,
            modules: saved_modules,
            hash_seed: self.t.hash_seed().get(),
        })
    }

    fn number(&mut self, object: Option<Obj<'t>>) -> Number {
        let Some(object) = object else { return 0 };
        *self.numbers.entry(object.address()).or_insert_with(|| {
            self.objects.push(object);
            self.objects.len() as Number
        })
    }

    fn class_number(&mut self, class: &'static Class) -> u32 {
        if let Some(known) = self.classes.iter().position(|&other| other == class) {
            return known as u32;
        }
        self.classes.push(class);
        self.classes.len() as u32 - 1
    }

    fn describe(&mut self, object: Obj<'t>) -> std::result::Result<Object, &'static str> {
        let (class, hash) = (object.class(), object.hash_so_far().ok_or("is locked")?);
        if let Some(&field) = self.constants.get(&object.address()) {
            // Only what the module system alone uses is sure to have no hash yet when it is restored.
            if hash != 0 && class.package() != b"java/lang/module" {
                return Err("is shared");
            }
            return Ok(Object::Constant(self.class_number(field.class), field.index, hash));
        }
        if class.name == b"java/lang/String" {
            return Ok(Object::String(object.string_mutf8().into(), self.t.is_interned(object)));
        }
        let belongs_to_run = ["java/lang/Class", "java/lang/Thread", "java/lang/ref/Reference"];
        if class.is_hidden
            || !class.loader.is_boot()
            || belongs_to_run.iter().any(|name| class.extends_boot_class(name))
        {
            return Err("belongs to this run");
        }
        let is_loader = class.extends_boot_class("java/lang/ClassLoader");
        let mut value = |kind, offset| match kind {
            Kind::Reference => self.number(object.get_ref(offset)).into(),
            _ => object.get_bits(kind, offset),
        };
        let values = if object.is_array() {
            let kind = class.element_kind();
            (0..object.length()).map(|index| value(kind, layout::ARRAY_DATA + index * kind.size())).collect()
        } else {
            let is_left_out = |field: &Field| is_loader && release().archive.left_out_of_loaders.contains(&field.name);
            instance_fields(class)
                .map(|field| if is_left_out(field) { 0 } else { value(field.kind, field.offset as usize) })
                .collect()
        };
        Ok(Object::Plain(self.class_number(class), hash, values))
    }
}
