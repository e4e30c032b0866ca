//! The heap in the format HPROF 1.0.2: names, classes and stack traces, and then segments of objects and roots.
//!
//! An object's id is its address. The format gives a class object no instance fields, so those, and the constants that
//! the class has resolved, appear as static fields with names in angle brackets. A virtual thread that is not mounted
//! appears as a thread, with its frozen frames as roots.

use std::io::{self, Write};

use foldhash::HashMap;
use grimsey_bytecode::descriptor::Kind;
use grimsey_runtime::gc::Census;
use grimsey_runtime::{Activation, CallStack, Class, Field, Obj, ThreadState, text};

use crate::bind::clock::wall_millis;
use crate::lang::{thread_dump, virtual_threads};
use crate::release::jdk21::virtual_threads::THREAD as VIRTUAL_THREAD;

const NAME: u8 = 0x01;
const LOAD_CLASS: u8 = 0x02;
const FRAME: u8 = 0x04;
const TRACE: u8 = 0x05;
const SEGMENT: u8 = 0x1c;
const END: u8 = 0x2c;

const GLOBAL_ROOT: u8 = 0x01;
const LOCAL_ROOT: u8 = 0x02;
const FRAME_ROOT: u8 = 0x03;
const CLASS_ROOT: u8 = 0x05;
const THREAD_ROOT: u8 = 0x08;
const CLASS: u8 = 0x20;
const INSTANCE: u8 = 0x21;
const OBJECT_ARRAY: u8 = 0x22;
const PRIMITIVE_ARRAY: u8 = 0x23;

const ID_SIZE: usize = 8;
/// The trace of every allocation, which has no frames. Those of the threads follow it.
const EMPTY_TRACE: u32 = 1;
const NO_FRAME: u32 = u32::MAX;
const SEGMENT_SIZE: usize = 1 << 20;
/// A record's length has 32 bits, so a longer array is cut short.
const MAX_ARRAY_BYTES: usize = u32::MAX as usize - 32;
const CONSTANT: &str = "<constant>";

/// Appends numbers, the most significant byte first.
macro_rules! put {
    ($bytes:expr, $($number:expr),*) => {{ $($bytes.extend_from_slice(&$number.to_be_bytes());)* }};
}

struct ThreadRoots<'t> {
    thread: Obj<'t>,
    stack: CallStack<'t>,
    locals: Vec<Obj<'t>>,
}

struct Writer<'a, 't> {
    census: &'a Census<'t>,
    out: &'a mut dyn Write,
    segment: Vec<u8>,
    names: HashMap<String, u64>,
    /// By `Class::serial`, the format's own serial number, and an instance's fields in their order.
    classes: HashMap<u64, (u32, Vec<&'static Field>)>,
    frame_count: u64,
}

pub fn write(census: &Census, out: &mut dyn Write) -> io::Result<()> {
    let mut header = b"JAVA PROFILE 1.0.2\0".to_vec();
    put!(header, ID_SIZE as u32, wall_millis());
    out.write_all(&header)?;
    let (classes, threads) = survey(census);
    let (segment, names) = (Vec::new(), HashMap::default());
    let mut writer = Writer { census, out, segment, names, classes: HashMap::default(), frame_count: 0 };
    // Readers want every name before the first segment.
    writer.name(CONSTANT)?;
    for &class in &classes {
        writer.announce_class(class)?;
    }
    writer.trace(0, std::iter::empty())?;
    for (serial, roots) in (1..).zip(&threads) {
        writer.trace(serial, roots.stack.activations())?;
    }
    for &class in &classes {
        writer.class(class)?;
    }
    for object in census.objects().filter(|&object| declared_class(object).is_none()) {
        if object.is_array() { writer.array(object) } else { writer.instance(object) }?;
    }
    for (serial, roots) in (1..).zip(&threads) {
        writer.thread_roots(serial, roots)?;
    }
    for global in census.globals() {
        put!(writer.segment, GLOBAL_ROOT, id(global), 0u64);
        writer.flush_above(SEGMENT_SIZE)?;
    }
    writer.flush_above(0)?;
    writer.record(END, &[])
}

/// The class that an object stands for. The format takes `int.class` and its kin for ordinary instances.
fn declared_class(object: Obj) -> Option<&'static Class> {
    let is_class = object.class_object() == object.class_object().class_object();
    is_class.then(|| object.as_class()).filter(|class| !class.is_primitive())
}

fn survey<'t>(census: &Census<'t>) -> (Vec<&'static Class>, Vec<ThreadRoots<'t>>) {
    let (t, mut classes, mut threads) = (census.thread, Vec::new(), Vec::new());
    let of_platform = |&state: &&'static ThreadState| {
        let thread = state.java_thread().get(t)?;
        Some(ThreadRoots { thread, stack: state.carrier_stack(), locals: census.locals_of(state) })
    };
    threads.extend(census.threads.iter().filter_map(of_platform));
    for object in census.objects() {
        classes.extend(declared_class(object));
        if object.class().name == VIRTUAL_THREAD.as_bytes()
            && let Some(stack) = virtual_threads::call_stack(t, t.handle(object))
            && stack.activations().next().is_some()
        {
            threads.push(ThreadRoots { thread: object, stack, locals: Vec::new() });
        }
    }
    (classes, threads)
}

fn id<'t>(object: impl Into<Option<Obj<'t>>>) -> u64 {
    object.into().map_or(0, |object| object.address() as u64)
}

fn type_code(kind: Kind) -> u8 {
    match kind {
        Kind::Reference => 2,
        Kind::Boolean => 4,
        Kind::Char => 5,
        Kind::Float => 6,
        Kind::Double => 7,
        Kind::Byte => 8,
        Kind::Short => 9,
        Kind::Int => 10,
        Kind::Long => 11,
    }
}

fn size_of_value(kind: Kind) -> usize {
    if kind == Kind::Reference { ID_SIZE } else { kind.size() }
}

fn size_of_values(fields: &[&Field]) -> u32 {
    fields.iter().map(|field| size_of_value(field.kind) as u32).sum()
}

fn put_value(bytes: &mut Vec<u8>, holder: Obj, field: &Field) {
    let (kind, offset) = (field.kind, field.offset as usize);
    let bits = if kind == Kind::Reference { id(holder.get_ref(offset)) } else { holder.get_bits(kind, offset) };
    bytes.extend_from_slice(&bits.to_be_bytes()[8 - size_of_value(kind)..]);
}

fn instance_fields(class: &Class) -> impl Iterator<Item = &'static Field> + use<> {
    class.fields().iter().filter(|field| !field.is_static())
}

/// The references that a class object has as an instance of `Class`, with the names that they get here.
fn mirror_fields(class_class: &Class) -> impl Iterator<Item = (String, &'static Field)> + use<> {
    let references = instance_fields(class_class).filter(|field| field.kind == Kind::Reference);
    references.map(|field| (format!("<{}>", text::display(field.name)), field))
}

impl Writer<'_, '_> {
    fn start_record(&mut self, tag: u8, length: usize) -> io::Result<()> {
        let mut header = Vec::new();
        put!(header, tag, 0u32, length as u32);
        self.out.write_all(&header)
    }

    fn record(&mut self, tag: u8, body: &[u8]) -> io::Result<()> {
        self.start_record(tag, body.len())?;
        self.out.write_all(body)
    }

    /// Call between a segment's entries.
    fn flush_above(&mut self, size: usize) -> io::Result<()> {
        if self.segment.len() > size {
            self.start_record(SEGMENT, self.segment.len())?;
            self.out.write_all(&self.segment)?;
            self.segment.clear();
        }
        Ok(())
    }

    fn name(&mut self, name: &str) -> io::Result<u64> {
        if let Some(&id) = self.names.get(name) {
            return Ok(id);
        }
        let id = self.names.len() as u64 + 1;
        self.names.insert(name.into(), id);
        self.record(NAME, &[&id.to_be_bytes(), name.as_bytes()].concat())?;
        Ok(id)
    }

    fn announce_class(&mut self, class: &'static Class) -> io::Result<()> {
        let (serial, object) = (self.classes.len() as u32 + 1, class.object(self.census.thread));
        self.classes.insert(class.serial, (serial, class.ancestry().flat_map(instance_fields).collect()));
        for field in class.fields() {
            self.name(&text::display(field.name))?;
        }
        if object == object.class_object() {
            for (name, _) in mirror_fields(class) {
                self.name(&name)?;
            }
        }
        let mut body = Vec::new();
        put!(body, serial, id(object), EMPTY_TRACE, self.name(&class.java_name().replace('/', "+").replace('.', "/"))?);
        self.record(LOAD_CLASS, &body)
    }

    fn trace(&mut self, thread: u32, activations: impl Iterator<Item = Activation>) -> io::Result<()> {
        let first = self.frame_count + 1;
        for at in activations {
            let (frame, mut body) = (thread_dump::frame(at), Vec::new());
            self.frame_count += 1;
            put!(body, self.frame_count, self.name(&frame.method)?, self.name(&text::display(at.method.descriptor))?);
            put!(body, self.name(frame.file.as_deref().unwrap_or("Unknown Source"))?);
            put!(body, self.classes[&at.method.class.serial].0, if at.pc.is_none() { -3 } else { frame.line });
            self.record(FRAME, &body)?;
        }
        let mut body = Vec::new();
        put!(body, EMPTY_TRACE + thread, thread, (self.frame_count + 1 - first) as u32);
        body.extend((first..=self.frame_count).flat_map(u64::to_be_bytes));
        self.record(TRACE, &body)
    }

    fn class(&mut self, class: &'static Class) -> io::Result<()> {
        let (t, names, out) = (self.census.thread, &self.names, &mut self.segment);
        let (object, superclass) = (class.object(t), class.superclass.map(|superclass| superclass.object(t)));
        put!(out, CLASS, id(object), EMPTY_TRACE, id(superclass), id(class.loader.handle().get(t)));
        // Its signers, its domain and two that are reserved; later, an empty constant pool.
        out.extend([0; 4 * ID_SIZE]);
        put!(out, size_of_values(&self.classes[&class.serial].1), 0u16);

        let statics: Vec<_> = class.fields().iter().filter(|field| field.is_static()).collect();
        let held = mirror_fields(object.class())
            .filter_map(|(name, field)| Some((names[&name], object.get_ref(field.offset as usize)?)))
            .chain(self.census.constants_of(class).into_iter().map(|constant| (names[CONSTANT], constant)));
        let held: Vec<_> = held.take(usize::from(u16::MAX).saturating_sub(statics.len())).collect();
        put!(out, (statics.len() + held.len()) as u16);
        for field in statics {
            put!(out, names[&*text::display(field.name)], type_code(field.kind));
            put_value(out, object, field);
        }
        for (name, value) in held {
            put!(out, name, type_code(Kind::Reference), id(value));
        }
        put!(out, instance_fields(class).count() as u16);
        for field in instance_fields(class) {
            put!(out, names[&*text::display(field.name)], type_code(field.kind));
        }
        if class.home.is_immortal() {
            put!(out, CLASS_ROOT, id(object));
        }
        self.flush_above(SEGMENT_SIZE)
    }

    fn instance(&mut self, object: Obj) -> io::Result<()> {
        let fields = &self.classes[&object.class().serial].1;
        put!(self.segment, INSTANCE, id(object), EMPTY_TRACE, id(object.class_object()), size_of_values(fields));
        for field in fields {
            put_value(&mut self.segment, object, field);
        }
        self.flush_above(SEGMENT_SIZE)
    }

    fn array(&mut self, array: Obj) -> io::Result<()> {
        let kind = array.class().element_kind();
        let (size, is_primitive) = (size_of_value(kind), kind != Kind::Reference);
        let length = array.length().min(MAX_ARRAY_BYTES / size);
        // A large one has a segment to itself, and goes out piece by piece.
        let is_large = length * size > SEGMENT_SIZE;
        if is_large {
            self.flush_above(0)?;
        }
        put!(
            self.segment,
            if is_primitive { PRIMITIVE_ARRAY } else { OBJECT_ARRAY },
            id(array),
            EMPTY_TRACE,
            length as u32
        );
        if is_primitive {
            put!(self.segment, type_code(kind));
        } else {
            put!(self.segment, id(array.class_object()));
        }
        if is_large {
            self.start_record(SEGMENT, self.segment.len() + length * size)?;
        }
        for start in (0..length).step_by(SEGMENT_SIZE / size) {
            let (part, out) = (start..length.min(start + SEGMENT_SIZE / size), &mut self.segment);
            match size {
                _ if !is_primitive => out.extend(part.flat_map(|index| id(array.element(index)).to_be_bytes())),
                1 => out.extend_from_slice(&array.elements::<u8>()[part]),
                2 => out.extend(array.elements::<u16>()[part].iter().flat_map(|it| it.to_be_bytes())),
                4 => out.extend(array.elements::<u32>()[part].iter().flat_map(|it| it.to_be_bytes())),
                _ => out.extend(array.elements::<u64>()[part].iter().flat_map(|it| it.to_be_bytes())),
            }
            if is_large {
                self.out.write_all(&self.segment)?;
                self.segment.clear();
            }
        }
        self.flush_above(SEGMENT_SIZE)
    }

    fn thread_roots(&mut self, serial: u32, roots: &ThreadRoots) -> io::Result<()> {
        put!(self.segment, THREAD_ROOT, id(roots.thread), serial, EMPTY_TRACE + serial);
        for (depth, object) in roots.stack.references() {
            put!(self.segment, FRAME_ROOT, id(object), serial, depth as u32);
        }
        for &object in &roots.locals {
            put!(self.segment, LOCAL_ROOT, id(object), serial, NO_FRAME);
        }
        self.flush_above(SEGMENT_SIZE)
    }
}
