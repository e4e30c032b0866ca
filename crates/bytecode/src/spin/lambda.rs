//! The class that `LambdaMetafactory` would make for a call site.

use super::convert::{is_adaptable, is_reference};
use super::writer::{Assembler, ClassWriter};
use super::{OBJECT, OBJECT_TYPE, bootstrap_in, method_descriptor};
use crate::access::{FINAL, PRIVATE, PUBLIC, STATIC, SUPER, SYNTHETIC};
use crate::classfile::opcode::*;
use crate::classfile::syntax;
use crate::{Bootstrapped, Constant, HandleKind, HandleRef, MemberRef, Name, descriptor};

// The flags of `altMetafactory`.
const IS_SERIALIZABLE: i32 = 1;
const HAS_MARKERS: i32 = 2;
const HAS_BRIDGES: i32 = 4;

/// The JDK has the same field when it initialises lambda classes lazily.
const INSTANCE: Name = b"LAMBDA_INSTANCE$";

const SERIALIZABLE: Name = b"java/io/Serializable";
const SERIALIZED: Name = b"java/lang/invoke/SerializedLambda";

/// What a serializable lambda needs to know of the classes that its site names.
#[derive(Clone, Copy, Default)]
pub struct Resolved {
    /// Whether the interface or a marker extends `Serializable`.
    pub is_serializable: bool,
    /// Whether the implementation is declared where the site says, and is called as the site says.
    pub is_as_named: bool,
}

/// Writes the class `class_name` for a `LambdaMetafactory` site in `host`. Its static method `get$Lambda` has the
/// site's descriptor and does the site's work.
///
/// The class needs the access rights of `host`, and calls a private method of `host` with `invokespecial`. DEX does not
/// say whether a static or private implementation lies in an interface, so fill in its `on_interface` first.
pub fn lambda(site: &Bootstrapped, resolved: Resolved, host: Name, class_name: Name) -> Option<Vec<u8>> {
    let request = Request::read(site)?;
    let receiver = [b"L", request.implementation.member.class, b";"].concat();
    let lambda = Lambda {
        class_name,
        factory: Signature::read(site.descriptor)?,
        instantiated: Signature::read(request.instantiated)?,
        target: Target::new(request.implementation, host, &receiver)?,
    };
    if !syntax::is_plain_method_name(site.name) || !lambda.factory.result.starts_with(b"L") || !lambda.is_consistent() {
        return None;
    }

    let mut class = ClassWriter::new(class_name, FINAL | SUPER | SYNTHETIC);
    let interface = descriptor::class_name(lambda.factory.result);
    let added = (request.is_serializable && !resolved.is_serializable).then_some(SERIALIZABLE);
    for name in distinct([interface].into_iter().chain(request.markers.iter().copied()).chain(added)) {
        // The JDK gives such a class methods that refuse to be serialized.
        if name == SERIALIZABLE && !request.is_serializable {
            return None;
        }
        class.add_interface(name);
    }
    lambda.add_construction(&mut class, site.descriptor)?;
    if request.is_serializable {
        if !resolved.is_as_named {
            return None;
        }
        class.assemble(PRIVATE | FINAL, b"writeReplace", b"()Ljava/lang/Object;", |code| {
            lambda.serialize(code, host, site.name, &request)
        })?;
    }
    let count = request.methods.len();
    let methods = distinct(request.methods);
    if methods.len() != count {
        return None;
    }
    for method in methods {
        class.assemble(PUBLIC, site.name, method, |code| lambda.forward(code, &Signature::read(method)?))?;
    }
    class.finish()
}

fn distinct<'a>(names: impl IntoIterator<Item = Name<'a>>) -> Vec<Name<'a>> {
    let mut seen = std::collections::BTreeSet::new();
    names.into_iter().filter(|&name| seen.insert(name)).collect()
}

/// The static arguments of the site.
struct Request<'a> {
    /// The descriptors of the interface's method and of its bridges.
    methods: Vec<Name<'a>>,
    implementation: HandleRef<'a>,
    instantiated: Name<'a>,
    markers: Vec<Name<'a>>,
    is_serializable: bool,
}

impl<'a> Request<'a> {
    fn read(site: &Bootstrapped<'a>) -> Option<Request<'a>> {
        use Constant::{Class, Int, MethodHandle, MethodType};
        const PLAIN: Name =
            b"Ljava/lang/invoke/MethodType;Ljava/lang/invoke/MethodHandle;Ljava/lang/invoke/MethodType;";
        let bootstrap = bootstrap_in(site, b"java/lang/invoke/LambdaMetafactory")?;
        let (&[MethodType(method), MethodHandle(implementation), MethodType(instantiated)], extra) =
            site.arguments.split_first_chunk()?
        else {
            return None;
        };
        let (flags, mut rest) = match (bootstrap, extra) {
            ((b"metafactory", PLAIN), []) => (0, extra),
            ((b"altMetafactory", b"[Ljava/lang/Object;"), [Int(flags), rest @ ..]) => (*flags, rest),
            _ => return None,
        };
        let mut counted = |flag: i32| {
            if flags & flag == 0 {
                return Some(&[][..]);
            }
            let &Int(count) = rest.split_off_first()? else { return None };
            rest.split_off(..usize::try_from(count).ok()?)
        };
        let is_serializable = flags & IS_SERIALIZABLE != 0;
        let mut request =
            Request { methods: vec![method], implementation, instantiated, is_serializable, markers: Vec::new() };
        for marker in counted(HAS_MARKERS)? {
            let &Class(name) = marker else { return None };
            request.markers.push(name);
        }
        for bridge in counted(HAS_BRIDGES)? {
            let &MethodType(descriptor) = bridge else { return None };
            request.methods.push(descriptor);
        }
        (rest.is_empty() && flags & !(IS_SERIALIZABLE | HAS_MARKERS | HAS_BRIDGES) == 0).then_some(request)
    }
}

struct Signature<'a> {
    parameters: Vec<Name<'a>>,
    result: Name<'a>,
}

impl<'a> Signature<'a> {
    fn read(text: Name<'a>) -> Option<Signature<'a>> {
        let leaves_room_for_receiver = syntax::parameter_slots(text)? < 255;
        leaves_room_for_receiver
            .then(|| Signature { parameters: descriptor::parameters(text).collect(), result: descriptor::result(text) })
    }
}

/// The call that implements the lambda.
struct Target<'a> {
    opcode: u8,
    tag: u8,
    member: MemberRef<'a>,
    has_receiver: bool,
    /// As the type of a method handle: a receiver is a parameter, and a constructor has a result.
    signature: Signature<'a>,
}

impl<'a> Target<'a> {
    fn new(HandleRef { kind, member, on_interface }: HandleRef<'a>, host: Name, owner: Name<'a>) -> Option<Self> {
        // Methods of these may be signature polymorphic, and those of an array are really `Object`'s.
        let is_odd =
            matches!(member.class, b"java/lang/invoke/MethodHandle" | b"java/lang/invoke/VarHandle" | [b'[', ..]);
        let is_constructor = kind == HandleKind::NewInvokeSpecial;
        let is_named_well =
            if is_constructor { member.name == b"<init>" } else { syntax::is_plain_method_name(member.name) };
        if !is_named_well || is_odd {
            return None;
        }
        let (opcode, on_interface) = match kind {
            HandleKind::InvokeStatic => (INVOKESTATIC, on_interface?),
            HandleKind::InvokeVirtual => (INVOKEVIRTUAL, false),
            HandleKind::InvokeInterface => (INVOKEINTERFACE, true),
            HandleKind::InvokeSpecial if member.class == host => (INVOKESPECIAL, on_interface?),
            HandleKind::NewInvokeSpecial => (INVOKESPECIAL, false),
            _ => return None,
        };
        let mut signature = Signature::read(member.descriptor)?;
        let has_receiver = opcode != INVOKESTATIC && !is_constructor;
        if has_receiver {
            signature.parameters.insert(0, owner);
        } else if is_constructor {
            signature.result = owner;
        }
        let tag = if on_interface { tag::INTERFACE_METHOD } else { tag::METHOD };
        Some(Target { opcode, tag, member, has_receiver, signature })
    }
}

struct Lambda<'a> {
    class_name: Name<'a>,
    /// From the captured values to the interface.
    factory: Signature<'a>,
    /// The interface's method with its type variables filled in.
    instantiated: Signature<'a>,
    target: Target<'a>,
}

fn field_name(index: usize) -> Vec<u8> {
    format!("arg${}", index + 1).into_bytes()
}

impl Lambda<'_> {
    /// Whether the captured values and the arguments together make a call of the target.
    fn is_consistent(&self) -> bool {
        let (captured, passed) = (&self.factory.parameters, &self.instantiated.parameters);
        let expected = &self.target.signature.parameters;
        let fits = |(index, (&given, &expected)): (usize, (&Name, &Name))| match index {
            0 if self.target.has_receiver => is_reference(given),
            _ if index < captured.len() => given == expected,
            _ => is_adaptable(given, expected, false),
        };
        captured.len() + passed.len() == expected.len()
            && captured.iter().chain(passed).zip(expected).enumerate().all(fits)
            && is_adaptable(self.target.signature.result, self.instantiated.result, true)
    }

    fn add_construction(&self, class: &mut ClassWriter, factory: Name) -> Option<()> {
        let (this, captured, interface) = (self.class_name, &self.factory.parameters, self.factory.result);
        for (index, ty) in captured.iter().enumerate() {
            class.add_field(PRIVATE | FINAL, &field_name(index), ty, &[]);
        }
        let constructor = method_descriptor(captured, b"V");
        class.assemble(PRIVATE, b"<init>", &constructor, |code| {
            code.op(ALOAD_0);
            code.call(INVOKESPECIAL, OBJECT, b"<init>", b"()V");
            let mut local = 1;
            for (index, ty) in captured.iter().enumerate() {
                code.op(ALOAD_0);
                code.load(ty, &mut local);
                code.field(PUTFIELD, this, &field_name(index), ty);
            }
            code.op(RETURN);
            Some(())
        })?;
        let construct = |code: &mut Assembler| {
            code.with_class(NEW, this);
            code.op(DUP);
            let mut local = 0;
            for ty in captured {
                code.load(ty, &mut local);
            }
            code.call(INVOKESPECIAL, this, b"<init>", &constructor);
        };
        if captured.is_empty() {
            class.add_field(PRIVATE | STATIC | FINAL | SYNTHETIC, INSTANCE, interface, &[]);
            class.assemble(STATIC, b"<clinit>", b"()V", |code| {
                construct(code);
                code.field(PUTSTATIC, this, INSTANCE, interface);
                code.op(RETURN);
                Some(())
            })?;
        }
        class.assemble(PRIVATE | STATIC | SYNTHETIC, b"get$Lambda", factory, |code| {
            if captured.is_empty() {
                code.field(GETSTATIC, this, INSTANCE, interface);
            } else {
                construct(code);
            }
            code.op(ARETURN);
            Some(())
        })
    }

    /// Assembles `writeReplace`, whose result the host's `$deserializeLambda$` knows by its names.
    fn serialize(&self, code: &mut Assembler, host: Name, method: Name, request: &Request) -> Option<()> {
        const CONSTRUCTOR: Name = b"(Ljava/lang/Class;Ljava/lang/String;Ljava/lang/String;Ljava/lang/String;I\
            Ljava/lang/String;Ljava/lang/String;Ljava/lang/String;Ljava/lang/String;[Ljava/lang/Object;)V";
        let HandleRef { kind, member, .. } = request.implementation;
        code.with_class(NEW, SERIALIZED);
        code.op(DUP);
        code.with_class(LDC_W, host);
        for text in [descriptor::class_name(self.factory.result), method, request.methods[0]] {
            code.string(text);
        }
        code.int(kind as i32);
        for text in [member.class, member.name, member.descriptor, request.instantiated] {
            code.string(text);
        }
        code.int(self.factory.parameters.len() as i32);
        code.with_class(ANEWARRAY, OBJECT);
        for (index, ty) in self.factory.parameters.iter().enumerate() {
            code.op(DUP);
            code.int(index as i32);
            code.op(ALOAD_0);
            code.field(GETFIELD, self.class_name, &field_name(index), ty);
            code.convert(ty, OBJECT_TYPE)?;
            code.op(AASTORE);
        }
        code.call(INVOKESPECIAL, SERIALIZED, b"<init>", CONSTRUCTOR);
        code.op(ARETURN);
        Some(())
    }

    /// Assembles the interface's method, or a bridge, which has this signature.
    fn forward(&self, code: &mut Assembler, method: &Signature) -> Option<()> {
        let (target, instantiated) = (&self.target, &self.instantiated);
        if method.parameters.len() != instantiated.parameters.len()
            || !is_adaptable(instantiated.result, method.result, false)
        {
            return None;
        }
        if target.member.name == b"<init>" {
            code.with_class(NEW, target.member.class);
            code.op(DUP);
        }
        let mut expected = target.signature.parameters.iter();
        for (index, ty) in self.factory.parameters.iter().enumerate() {
            code.op(ALOAD_0);
            code.field(GETFIELD, self.class_name, &field_name(index), ty);
            code.convert(ty, expected.next()?)?;
        }
        let mut local = 1;
        for (&erased, &specific) in method.parameters.iter().zip(&instantiated.parameters) {
            if erased != specific && !(is_reference(erased) && is_reference(specific)) {
                return None;
            }
            code.load(erased, &mut local);
            code.convert(erased, specific)?;
            code.convert(specific, expected.next()?)?;
        }
        code.with_member(target.opcode, target.tag, target.member);
        code.convert(target.signature.result, method.result)?;
        code.return_value(method.result);
        Some(())
    }
}
