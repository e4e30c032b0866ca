//! Stack traces.

use grimsey_runtime::jdk17::{CLASS_MODULE, LOADER_NAME, MODULE_NAME};
use grimsey_runtime::{
    Activation, Backtrace, Handle, Implementation, KnownClass, KnownField, KnownMethod, Result, Thread,
};

const ELEMENT_NAME: &str = "java/lang/StackTraceElement";
const UNKNOWN_LINE: i32 = -1;
const NATIVE_LINE: i32 = -2;

pub static ELEMENT: KnownClass = KnownClass::new(ELEMENT_NAME);
static CLASS: KnownField<Handle> = KnownField::new(ELEMENT_NAME, "declaringClassObject");
static CLASS_NAME: KnownField<Handle> = KnownField::new(ELEMENT_NAME, "declaringClass");
static LOADER: KnownField<Handle> = KnownField::new(ELEMENT_NAME, "classLoaderName");
static MODULE: KnownField<Handle> = KnownField::new(ELEMENT_NAME, "moduleName");
static MODULE_VERSION: KnownField<Handle> = KnownField::new(ELEMENT_NAME, "moduleVersion");
static METHOD: KnownField<Handle> = KnownField::new(ELEMENT_NAME, "methodName");
static FILE: KnownField<Handle> = KnownField::new(ELEMENT_NAME, "fileName");
static LINE: KnownField<i32> = KnownField::new(ELEMENT_NAME, "lineNumber");
static NAME_OF_CLASS: KnownMethod = KnownMethod::new("java/lang/Class", "getName", "()Ljava/lang/String;");

pub fn implement(name: &str) -> Option<Implementation> {
    Some(match name {
        "fillInStackTrace" => native!(|t, this: Handle| Backtrace::fill(t, this).map(|()| this)?),
        "initStackTraceElements" => native!(|t, elements: Handle, throwable: Handle| {
            for (index, frame) in Backtrace::read(t, throwable).into_iter().enumerate().take(elements.obj(t).length()) {
                t.scope(|t| fill_element(t, t.handle(elements.obj(t).element(index)), frame))?;
            }
        }),
        // Null means that the exception has no message, as under `-XX:-ShowCodeDetailsInExceptionMessages`.
        "getExtendedNPEMessage" => native!(|_| Handle::NULL),
        _ => return None,
    })
}

pub fn fill_element(t: &mut Thread, element: Handle, frame: Activation) -> Result<()> {
    let (method, class) = (frame.method, frame.method.class);
    CLASS.set(t, element, class.handle());
    let class_name = NAME_OF_CLASS.call(t, &[class.into()])?.handle();
    CLASS_NAME.set(t, element, class_name);
    let method_name = t.intern_mutf8(method.name)?;
    METHOD.set(t, element, method_name);
    let file = class.details(t)?.source_file.map(|file| t.intern_mutf8(file)).transpose()?;
    FILE.set(t, element, file.unwrap_or(Handle::NULL));
    let line = frame.pc.and_then(|pc| method.line(pc)).map_or(UNKNOWN_LINE, |line| line as i32);
    LINE.set(t, element, if method.is_native() { NATIVE_LINE } else { line });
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
