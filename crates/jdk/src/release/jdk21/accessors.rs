//! Reflection's accessors, and the subclasses of them that the VM writes.
//!
//! The JDK's accessors check their arguments, and then call a method handle. A subclass overrides only that last step,
//! so that errors and stack traces stay the JDK's.

use grimsey_bytecode::access::{FINAL, PRIVATE, PUBLIC, SUPER, SYNTHETIC};
use grimsey_bytecode::classfile::opcode::*;
use grimsey_bytecode::descriptor::{self, Kind};
use grimsey_bytecode::spin::{Assembler, ClassWriter};
use grimsey_bytecode::{MemberRef, Name};
use grimsey_runtime::{Class, KnownMethod, Method};

use crate::release::common::reflection::WRAPPERS;

const METHOD_ACCESSOR: &str = "jdk/internal/reflect/DirectMethodHandleAccessor";
const CONSTRUCTOR_ACCESSOR: &str = "jdk/internal/reflect/DirectConstructorHandleAccessor";
const FIELD_ACCESSOR: &str = "jdk/internal/reflect/MethodHandleFieldAccessorImpl";
const CONVERSIONS: &str = "sun/invoke/util/ValueConversions";
const UNSAFE: Name = b"jdk/internal/misc/Unsafe";
const LAST_STEP: &str = "invokeImpl";

const OBJECT: Name = b"Ljava/lang/Object;";
const CLASS: Name = b"Ljava/lang/Class;";
const FLAGS: u16 = FINAL | SUPER | SYNTHETIC;

/// The fields of the subclasses for fields: the declaring class, the field's type, and its offset.
pub const OWNER: Name = b"owner";
pub const TYPE: Name = b"type";
pub const OFFSET: Name = b"offset";

pub const OVERRIDDEN: &[(&str, &str)] = &[(METHOD_ACCESSOR, LAST_STEP), (CONSTRUCTOR_ACCESSOR, LAST_STEP)];

pub static NEEDS_NATIVE_ACCESSOR: KnownMethod = KnownMethod::new(
    "jdk/internal/reflect/MethodHandleAccessorFactory",
    "useNativeAccessor",
    "(Ljava/lang/reflect/Executable;)Z",
);
pub static NEW_METHOD_ACCESSOR: KnownMethod =
    KnownMethod::new(METHOD_ACCESSOR, "<init>", "(Ljava/lang/reflect/Method;Ljava/lang/invoke/MethodHandle;Z)V");
pub static NEW_CONSTRUCTOR_ACCESSOR: KnownMethod = KnownMethod::new(
    CONSTRUCTOR_ACCESSOR,
    "<init>",
    "(Ljava/lang/reflect/Constructor;Ljava/lang/invoke/MethodHandle;)V",
);
pub static NEW_FIELD_ACCESSOR: KnownMethod = KnownMethod::new(
    FIELD_ACCESSOR,
    "<init>",
    "(Ljava/lang/reflect/Field;Ljava/lang/invoke/MethodHandle;Ljava/lang/invoke/MethodHandle;ZZ)V",
);

/// The boot classes that the accessor of `method` names, though its signature does not.
pub fn helpers_of(method: &Method) -> Vec<&'static str> {
    let mut names = vec![if method.is_constructor() { CONSTRUCTOR_ACCESSOR } else { METHOD_ACCESSOR }];
    names.extend(wrapper_of(descriptor::result(method.descriptor)));
    for wrapper in descriptor::parameters(method.descriptor).filter_map(wrapper_of) {
        names.extend([wrapper, CONVERSIONS]);
    }
    names
}

fn wrapper_of(descriptor: Name) -> Option<&'static str> {
    Some(WRAPPERS.get(Kind::of(descriptor)? as usize)?.name)
}

fn simple_name(class: &str) -> &str {
    class.rsplit('/').next().unwrap_or(class)
}

/// The class that calls `method`. A constructor is called on a new instance of `made`.
pub fn invoker(name: Name, method: &Method, made: &Class) -> Option<Vec<u8>> {
    let member = MemberRef { class: method.class.name, name: method.name, descriptor: method.descriptor };
    if method.is_constructor() {
        let mut class = ClassWriter::extending(name, FLAGS, CONSTRUCTOR_ACCESSOR.as_bytes());
        class.assemble(PUBLIC, LAST_STEP.as_bytes(), b"([Ljava/lang/Object;)Ljava/lang/Object;", |code| {
            code.with_class(NEW, made.name);
            code.op(DUP);
            spread(code, 1, member.descriptor)?;
            code.with_member(INVOKESPECIAL, tag::METHOD, member);
            code.op(ARETURN);
            Some(())
        })?;
        return class.finish();
    }
    let (opcode, tag) = match (method.is_static(), method.class.is_interface()) {
        (true, true) => (INVOKESTATIC, tag::INTERFACE_METHOD),
        (true, false) => (INVOKESTATIC, tag::METHOD),
        (false, true) => (INVOKEINTERFACE, tag::INTERFACE_METHOD),
        (false, false) => (INVOKEVIRTUAL, tag::METHOD),
    };
    let mut class = ClassWriter::extending(name, FLAGS, METHOD_ACCESSOR.as_bytes());
    let signature = b"(Ljava/lang/Object;[Ljava/lang/Object;)Ljava/lang/Object;";
    class.assemble(PUBLIC, LAST_STEP.as_bytes(), signature, |code| {
        if !method.is_static() {
            code.load(OBJECT, &mut 1);
            code.with_class(CHECKCAST, member.class);
        }
        spread(code, 2, member.descriptor)?;
        code.with_member(opcode, tag, member);
        match descriptor::result(member.descriptor) {
            b"V" => code.op(ACONST_NULL),
            result => code.convert(result, OBJECT)?,
        }
        code.op(ARETURN);
        Some(())
    })?;
    class.finish()
}

/// Pushes the elements of the array in a local variable as the arguments of a method.
fn spread(code: &mut Assembler, array: usize, method: Name) -> Option<()> {
    for (parameter, index) in descriptor::parameters(method).zip(0..) {
        code.load(OBJECT, &mut { array });
        code.op_with(SIPUSH, index);
        code.op(AALOAD);
        let Some(wrapper) = wrapper_of(parameter) else {
            code.convert(OBJECT, parameter)?;
            continue;
        };
        // The JDK widens any other wrapper, or says what is wrong.
        code.op(DUP);
        code.with_class(INSTANCEOF, wrapper.as_bytes());
        code.branch_over(IFNE, |code| {
            let (name, signature) =
                (format!("unbox{}", simple_name(wrapper)), [b"(", OBJECT, b"Z)", parameter].concat());
            code.op(ICONST_0);
            code.call(INVOKESTATIC, CONVERSIONS.as_bytes(), name.as_bytes(), &signature);
            code.convert(parameter, OBJECT)
        })?;
        let wrapper = format!("L{wrapper};");
        code.convert(OBJECT, wrapper.as_bytes())?;
        code.convert(wrapper.as_bytes(), parameter)?;
    }
    Some(())
}

/// What fields must have in common to share a class of accessors.
#[derive(Clone, Copy, PartialEq)]
pub struct FieldShape {
    pub kind: Kind,
    pub is_static: bool,
    pub is_volatile: bool,
    pub is_read_only: bool,
}

impl FieldShape {
    /// The descriptor of its values, and the word for them in the names of `Unsafe`'s methods.
    fn spelling(self) -> (Name<'static>, &'static str) {
        match self.kind {
            Kind::Boolean => (b"Z", "Boolean"),
            Kind::Byte => (b"B", "Byte"),
            Kind::Char => (b"C", "Char"),
            Kind::Short => (b"S", "Short"),
            Kind::Int => (b"I", "Int"),
            Kind::Float => (b"F", "Float"),
            Kind::Long => (b"J", "Long"),
            Kind::Double => (b"D", "Double"),
            Kind::Reference => (OBJECT, "Reference"),
        }
    }

    /// The class that reads and writes such fields with `Unsafe`.
    pub fn accessor(self) -> Option<Vec<u8>> {
        let (value, word) = self.spelling();
        let sort = wrapper_of(value).map_or("Object", simple_name);
        let superclass = FIELD_ACCESSOR.replace("FieldAccessor", &format!("{sort}FieldAccessor"));
        let name = superclass.clone() + "$$Direct";
        let (name, suffix) = (name.as_bytes(), if self.kind == Kind::Reference { "" } else { word });
        let order = if self.is_volatile { "Volatile" } else { "" };

        let mut class = ClassWriter::extending(name, FLAGS, superclass.as_bytes());
        for (field, descriptor) in [(OWNER, CLASS), (TYPE, CLASS), (OFFSET, b"J")] {
            class.add_field(PRIVATE, field, descriptor, &[]);
        }
        class.assemble(PUBLIC, format!("get{suffix}").as_bytes(), &[b"(", OBJECT, b")", value].concat(), |code| {
            self.check_holder(code, name, b"newGetIllegalArgumentException")?;
            self.push_place(code, name);
            let getter = format!("get{word}{order}");
            code.call(INVOKEVIRTUAL, UNSAFE, getter.as_bytes(), &[b"(", OBJECT, b"J)", value].concat());
            code.return_value(value);
            Some(())
        })?;
        // The JDK's setter refuses such a field before it gets to its handle.
        if self.is_read_only {
            return class.finish();
        }
        class.assemble(PUBLIC, format!("set{suffix}").as_bytes(), &[b"(", OBJECT, value, b")V"].concat(), |code| {
            if self.kind == Kind::Reference {
                check_reference_store(code, name)?;
            } else {
                self.check_holder(code, name, b"newSetIllegalArgumentException")?;
            }
            self.push_place(code, name);
            code.load(value, &mut 2);
            let setter = format!("put{word}{order}");
            code.call(INVOKEVIRTUAL, UNSAFE, setter.as_bytes(), &[b"(", OBJECT, b"J", value, b")V"].concat());
            code.op(RETURN);
            Some(())
        })?;
        class.finish()
    }

    /// Throws unless the first argument has the field. The method `complaint` makes the exception, but for null.
    fn check_holder(self, code: &mut Assembler, class: Name, complaint: Name) -> Option<()> {
        if self.is_static {
            return Some(());
        }
        push_is_instance(code, class, OWNER, 1);
        code.branch_over(IFNE, |code| {
            code.op(ALOAD_0);
            code.load(OBJECT, &mut 1);
            code.op(DUP);
            code.call(INVOKEVIRTUAL, b"java/lang/Object", b"getClass", b"()Ljava/lang/Class;");
            code.op(POP);
            code.call(INVOKEVIRTUAL, class, complaint, b"(Ljava/lang/Object;)Ljava/lang/IllegalArgumentException;");
            code.op(ATHROW);
            Some(())
        })
    }

    /// Pushes `Unsafe`, the object that has the field, and the offset.
    fn push_place(self, code: &mut Assembler, class: Name) {
        code.call(INVOKESTATIC, UNSAFE, b"getUnsafe", &[b"()L", UNSAFE, b";"].concat());
        if self.is_static {
            push_own(code, class, OWNER, CLASS);
        } else {
            code.load(OBJECT, &mut 1);
        }
        push_own(code, class, OFFSET, b"J");
    }
}

fn check_reference_store(code: &mut Assembler, class: Name) -> Option<()> {
    let pass_to = |code: &mut Assembler, method: Name, mut local: usize| {
        code.op(ALOAD_0);
        code.load(OBJECT, &mut local);
        code.call(INVOKEVIRTUAL, class, method, b"(Ljava/lang/Object;)V");
        Some(())
    };
    pass_to(code, b"ensureObj", 1)?;
    code.load(OBJECT, &mut 2);
    code.branch_over(IFNULL, |code| {
        push_is_instance(code, class, TYPE, 2);
        code.branch_over(IFNE, |code| pass_to(code, b"throwSetIllegalArgumentException", 2))
    })
}

fn push_own(code: &mut Assembler, class: Name, field: Name, descriptor: Name) {
    code.op(ALOAD_0);
    code.field(GETFIELD, class, field, descriptor);
}

/// Pushes whether a local variable has an instance of the class in one of the accessor's fields.
fn push_is_instance(code: &mut Assembler, class: Name, field: Name, mut local: usize) {
    push_own(code, class, field, CLASS);
    code.load(OBJECT, &mut local);
    code.call(INVOKEVIRTUAL, b"java/lang/Class", b"isInstance", b"(Ljava/lang/Object;)Z");
}
