//! Reading a Java object or an exception as a value.

use grimsey_bytecode::descriptor::Kind;
use grimsey_jdk::lang::reflect::boxing;
use grimsey_runtime::{Handle, KnownMethod, Result, Thread, layout};

use super::{Value, lookup};

/// An array that is nested deeper, or in itself, is given as an object.
const MAX_DEPTH: usize = 32;

static TO_STRING: KnownMethod = KnownMethod::new("java/lang/Object", "toString", "()Ljava/lang/String;");
static NEW_BUFFER: KnownMethod = KnownMethod::new("java/io/StringWriter", "<init>", "()V");
static NEW_PRINTER: KnownMethod = KnownMethod::new("java/io/PrintWriter", "<init>", "(Ljava/io/Writer;)V");
static PRINT_TRACE: KnownMethod =
    KnownMethod::new("java/lang/Throwable", "printStackTrace", "(Ljava/io/PrintWriter;)V");

pub fn value_of(t: &mut Thread, object: Handle) -> Result<Value> {
    read(t, object, &mut Vec::new())
}

/// `around` has the arrays that `object` is inside.
fn read(t: &mut Thread, object: Handle, around: &mut Vec<Handle>) -> Result<Value> {
    let Some(obj) = object.get(t) else { return Ok(Value::Null) };
    if let Some((kind, bits)) = boxing::unboxed(t, object) {
        return Ok(primitive(kind, bits));
    }
    let (class, is_too_deep) =
        (obj.class(), around.len() == MAX_DEPTH || around.iter().any(|outer| outer.obj(t) == obj));
    Ok(match class.component().map(|_| class.element_kind()) {
        None if class.name == b"java/lang/String" => Value::from_units(obj.string_units().collect()),
        Some(Kind::Byte) => Value::Bytes(obj.elements().to_vec()),
        Some(Kind::Char) => Value::from_units(obj.elements().to_vec()),
        Some(Kind::Reference) if !is_too_deep => {
            around.push(object);
            let elements =
                (0..obj.length()).map(|index| t.scope(|t| read(t, t.handle(object.obj(t).element(index)), around)));
            let elements = elements.collect::<Result<_>>()?;
            around.pop();
            Value::Array(elements)
        }
        None | Some(Kind::Reference) => {
            // The call has succeeded, even if its result cannot describe itself, as a blank one often cannot.
            let text = to_string(t, object);
            let text =
                text.unwrap_or_else(|_| format!("(toString threw {})", t.take_exception().obj(t).class().java_name()));
            Value::Object { class: lookup::type_name(&class.descriptor()), text }
        }
        Some(kind) => {
            let element = |index| primitive(kind, obj.get_bits(kind, layout::ARRAY_DATA + index * kind.size()));
            Value::Array((0..obj.length()).map(element).collect())
        }
    })
}

pub fn primitive(kind: Kind, bits: u64) -> Value {
    match kind {
        Kind::Boolean => Value::Bool(bits as u8 != 0),
        Kind::Char => Value::from_units(vec![bits as u16]),
        Kind::Long => Value::Int(bits as i64),
        Kind::Double => Value::Float(f64::from_bits(bits)),
        // By way of its shortest digits, so that 0.1f does not print as 0.10000000149011612.
        Kind::Float => Value::Float(f32::from_bits(bits as u32).to_string().parse().unwrap_or(f64::NAN)),
        _ => Value::Int((bits as i32).into()),
    }
}

pub fn to_string(t: &mut Thread, object: Handle) -> Result<String> {
    let text = TO_STRING.call(t, &[object.into()])?.handle();
    Ok(text.get(t).map_or("null".to_owned(), |text| text.string_lossy()))
}

pub fn take_trace(t: &mut Thread) -> String {
    let exception = t.take_exception();
    let print = |t: &mut Thread| {
        let buffer = NEW_BUFFER.construct(t, &[])?;
        let printer = NEW_PRINTER.construct(t, &[buffer.into()])?;
        PRINT_TRACE.call(t, &[exception.into(), printer.into()])?;
        to_string(t, buffer)
    };
    print(t).unwrap_or_else(|_| {
        let (first, second) = (exception.obj(t).class().java_name(), t.take_exception().obj(t).class().java_name());
        format!("{first} (printing it threw {second})")
    })
}
