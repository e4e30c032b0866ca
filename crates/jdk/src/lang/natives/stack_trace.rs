//! Stack traces.

use grimsey_runtime::known::{CLASS_MODULE, LOADER_NAME, MODULE_NAME};
use grimsey_runtime::{
    Activation, Backtrace, Handle, Implementation, KnownClass, KnownField, KnownMethod, Name, Result, Thread,
};

pub const ELEMENT_NAME: &str = "java/lang/StackTraceElement";
const UNKNOWN_LINE: i32 = -1;
const NATIVE_LINE: i32 = -2;

pub static ELEMENT: KnownClass = KnownClass::new(ELEMENT_NAME);
static CLASS: KnownField<Handle> = KnownField::new(ELEMENT_NAME, "declaringClassObject");
pub static CLASS_NAME: KnownField<Handle> = KnownField::new(ELEMENT_NAME, "declaringClass");
static LOADER: KnownField<Handle> = KnownField::new(ELEMENT_NAME, "classLoaderName");
static MODULE: KnownField<Handle> = KnownField::new(ELEMENT_NAME, "moduleName");
static MODULE_VERSION: KnownField<Handle> = KnownField::new(ELEMENT_NAME, "moduleVersion");
pub static METHOD: KnownField<Handle> = KnownField::new(ELEMENT_NAME, "methodName");
pub static FILE: KnownField<Handle> = KnownField::new(ELEMENT_NAME, "fileName");
pub static LINE: KnownField<i32> = KnownField::new(ELEMENT_NAME, "lineNumber");
static NAME_OF_CLASS: KnownMethod = KnownMethod::new("java/lang/Class", "getName", "()Ljava/lang/String;");

pub fn implement(name: &str) -> Option<Implementation> {
    let behavior = &crate::bind::jdk().config.behavior;
    Some(match name {
        "getExtendedNPEMessage" if !behavior.explains_null_pointers => native!(|_| Handle::NULL),
        "fillInStackTrace" => native!(|t, this: Handle| Backtrace::fill(t, this).map(|()| this)?),
        "initStackTraceElements" => native!(|t, elements: Handle, throwable: Handle| {
            for (index, frame) in Backtrace::read(t, throwable).into_iter().enumerate().take(elements.obj(t).length()) {
                t.scope(|t| fill_element(t, t.handle(elements.obj(t).element(index)), frame))?;
            }
        }),
        "getExtendedNPEMessage" => native!(|t, this: Handle| {
            let message = Backtrace::origin(t, this).and_then(|frame| frame.method.explain_null_pointer(frame.pc?));
            message.map_or(Ok(Handle::NULL), |message| t.new_string(&message))?
        }),
        _ => return None,
    })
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
        fill_element(t, element, frame).map(|()| element)
    })
}

pub fn fill_element(t: &mut Thread, element: Handle, frame: Activation) -> Result<()> {
    let (method, class) = (frame.method, frame.method.class);
    CLASS.set(t, element, class.handle());
    let class_name = NAME_OF_CLASS.call(t, &[class.into()])?.handle();
    CLASS_NAME.set(t, element, class_name);
    let method_name = t.intern_mutf8(method.name)?;
    METHOD.set(t, element, method_name);
    let (file, line) = position(frame, class.details(t)?.source_file);
    let file = file.map(|file| t.intern_mutf8(file)).transpose()?;
    FILE.set(t, element, file.unwrap_or(Handle::NULL));
    LINE.set(t, element, line);
    if !class.loader.is_boot() {
        LOADER.set(t, element, LOADER_NAME.get(t, class.loader.handle()));
    }
    let module = CLASS_MODULE.get(t, class.handle());
    if !module.is_null() {
        MODULE.set(t, element, MODULE_NAME.get(t, module));
        MODULE_VERSION.set(t, element, super::module::VERSION.get(t, module));
    }
    Ok(())
}
