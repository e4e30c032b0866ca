//! Stack traces, and walking the stack.

use grimsey_runtime::{Handle, KnownField, KnownMethod};

pub const WALKER: &str = "java/lang/StackStreamFactory$AbstractStackWalker";

pub static NEW_OUTPUT: KnownMethod =
    KnownMethod::new("java/lang/Throwable$WrappedPrintWriter", "<init>", "(Ljava/io/PrintWriter;)V");

pub static PRINT_LINE: KnownMethod =
    KnownMethod::new("java/lang/Throwable$PrintStreamOrWriter", "println", "(Ljava/lang/Object;)V");

pub static ELEMENT_CLASS: KnownField<Handle> = KnownField::new("java/lang/StackTraceElement", "declaringClassObject");
pub static ELEMENT_CLASS_NAME: KnownField<Handle> = KnownField::new("java/lang/StackTraceElement", "declaringClass");
pub static ELEMENT_LOADER: KnownField<Handle> = KnownField::new("java/lang/StackTraceElement", "classLoaderName");
pub static ELEMENT_MODULE: KnownField<Handle> = KnownField::new("java/lang/StackTraceElement", "moduleName");
pub static ELEMENT_MODULE_VERSION: KnownField<Handle> = KnownField::new("java/lang/StackTraceElement", "moduleVersion");
pub static ELEMENT_METHOD: KnownField<Handle> = KnownField::new("java/lang/StackTraceElement", "methodName");
pub static ELEMENT_FILE: KnownField<Handle> = KnownField::new("java/lang/StackTraceElement", "fileName");
pub static ELEMENT_LINE: KnownField<i32> = KnownField::new("java/lang/StackTraceElement", "lineNumber");

/// The walker's native method that stays on the stack while a walk is open.
pub const START_WALK: &str = "callStackWalk";
pub static CONSUME_FRAMES: KnownMethod = KnownMethod::new(WALKER, "doStackWalk", "(JIIII)Ljava/lang/Object;");

pub static FRAME_PC: KnownField<u32> = KnownField::new("java/lang/StackFrameInfo", "bci");
pub static FRAME_MONITORS: KnownField<Handle> = KnownField::new("java/lang/LiveStackFrameInfo", "monitors");
