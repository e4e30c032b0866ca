//! Stack traces.

use grimsey_runtime::known::{CLASS_MODULE, LOADER_NAME, MODULE_NAME};
use grimsey_runtime::{Activation, Backtrace, Handle, KnownClass, KnownMethod, Name, Result, Thread};

use crate::bind::jdk;
use crate::release::common::loaders::MODULE_VERSION;
use crate::release::common::traces::{
    ELEMENT_CLASS, ELEMENT_CLASS_NAME, ELEMENT_FILE, ELEMENT_LINE, ELEMENT_LOADER, ELEMENT_METHOD, ELEMENT_MODULE,
    ELEMENT_MODULE_VERSION,
};

pub const ELEMENT_NAME: &str = "java/lang/StackTraceElement";
const UNKNOWN_LINE: i32 = -1;
const NATIVE_LINE: i32 = -2;

pub static ELEMENT: KnownClass = KnownClass::new(ELEMENT_NAME);
static NAME_OF_CLASS: KnownMethod = KnownMethod::new("java/lang/Class", "getName", "()Ljava/lang/String;");

pub fn record(t: &mut Thread, this: Handle, _: i32) -> Result<Handle> {
    Backtrace::fill(t, this)?;
    Ok(this)
}

pub fn fill_from_throwable(t: &mut Thread, elements: Handle, throwable: Handle) -> Result<()> {
    fill_elements(t, elements, Backtrace::read(t, throwable))
}

pub fn fill_from_backtrace(t: &mut Thread, elements: Handle, backtrace: Handle, _depth: i32) -> Result<()> {
    fill_elements(t, elements, Backtrace::frames(backtrace.get(t)))
}

fn fill_elements(t: &mut Thread, elements: Handle, frames: Vec<Activation>) -> Result<()> {
    for (index, frame) in frames.into_iter().enumerate().take(elements.obj(t).length()) {
        t.scope(|t| fill_element(t, t.handle(elements.obj(t).element(index)), frame))?;
    }
    Ok(())
}

pub fn explain_null_pointer(t: &mut Thread, this: Handle) -> Result<Handle> {
    if !jdk().config.behavior.explains_null_pointers {
        return Ok(Handle::NULL);
    }
    let message = Backtrace::origin(t, this).and_then(|frame| frame.method.explain_null_pointer(frame.pc?));
    message.map_or(Ok(Handle::NULL), |message| t.new_string(&message))
}

/// The file and line to show. As on ART, DEX code without lines shows its pc, which is what R8's mappings then refer to.
pub fn position(Activation { method, pc }: Activation, file: Option<Name>) -> (Option<Name>, i32) {
    match (pc.and_then(|pc| method.line(pc)), pc) {
        _ if method.is_native() => (file, NATIVE_LINE),
        (Some(line), _) => (file, line as i32),
        (None, Some(pc)) if method.class.is_dex() => (Some(b"Unknown Source"), pc as i32),
        (None, _) => (file, UNKNOWN_LINE),
    }
}

pub fn new_elements(t: &mut Thread, frames: &[Activation]) -> Result<Handle> {
    let class = ELEMENT.get(t)?;
    t.new_array_from(class, frames, |t, &frame| {
        let element = ELEMENT.allocate(t)?;
        fill_element(t, element, frame)?;
        Ok(element)
    })
}

pub fn fill_element(t: &mut Thread, element: Handle, frame: Activation) -> Result<()> {
    let (method, class) = (frame.method, frame.method.class);
    ELEMENT_CLASS.set(t, element, class.handle());
    let class_name = NAME_OF_CLASS.call(t, &[class.into()])?.handle();
    ELEMENT_CLASS_NAME.set(t, element, class_name);
    let method_name = t.intern_mutf8(method.name)?;
    ELEMENT_METHOD.set(t, element, method_name);
    let (file, line) = position(frame, class.details(t)?.source_file);
    let file = file.map(|file| t.intern_mutf8(file)).transpose()?;
    ELEMENT_FILE.set(t, element, file.unwrap_or(Handle::NULL));
    ELEMENT_LINE.set(t, element, line);
    if !class.loader.is_boot() {
        ELEMENT_LOADER.set(t, element, LOADER_NAME.get(t, class.loader.handle()));
    }
    let module = CLASS_MODULE.get(t, class.handle());
    if !module.is_null() {
        ELEMENT_MODULE.set(t, element, MODULE_NAME.get(t, module));
        ELEMENT_MODULE_VERSION.set(t, element, MODULE_VERSION.get(t, module));
    }
    Ok(())
}
