use super::*;
use crate::Constant::{self, Class, Int, MethodHandle, MethodType};
use crate::{ClassDef, HandleRef, MemberRef, classfile};

fn handle(kind: HandleKind, class: &'static str, name: &'static str, descriptor: &'static str) -> HandleRef<'static> {
    let member = MemberRef { class: class.as_bytes(), name: name.as_bytes(), descriptor: descriptor.as_bytes() };
    HandleRef { kind, member, on_interface: Some(kind == HandleKind::InvokeInterface) }
}

fn site(bootstrap: &'static str, descriptor: &'static str, arguments: Vec<Constant<'static>>) -> Bootstrapped<'static> {
    let (class, extra) = match bootstrap {
        "metafactory" => (
            "java/lang/invoke/LambdaMetafactory",
            "Ljava/lang/invoke/MethodType;Ljava/lang/invoke/MethodHandle;Ljava/lang/invoke/MethodType;",
        ),
        "altMetafactory" => ("java/lang/invoke/LambdaMetafactory", "[Ljava/lang/Object;"),
        "makeConcat" => ("java/lang/invoke/StringConcatFactory", ""),
        _ => ("java/lang/invoke/StringConcatFactory", "Ljava/lang/String;[Ljava/lang/Object;"),
    };
    let common = "Ljava/lang/invoke/MethodHandles$Lookup;Ljava/lang/String;Ljava/lang/invoke/MethodType;";
    let signature = format!("({common}{extra})Ljava/lang/invoke/CallSite;").leak();
    let bootstrap = handle(HandleKind::InvokeStatic, class, bootstrap, signature);
    Bootstrapped { index: 1, bootstrap, name: b"run", descriptor: descriptor.as_bytes(), arguments }
}

/// Parses with all checks, and checks every method.
fn load(bytes: Vec<u8>) -> ClassDef<'static> {
    let class = classfile::parse(bytes.leak()).unwrap();
    for method in 0..class.methods.len() {
        class.source.lower(method).unwrap().check().unwrap();
    }
    class
}

fn listing(class: &ClassDef, name: &str) -> Vec<String> {
    let method = class.methods.iter().position(|method| method.name == name.as_bytes()).unwrap();
    let body = class.source.lower(method).unwrap();
    body.insns.iter().map(|insn| body.describe(insn).replace("java/lang/", "")).collect()
}

fn arguments(erased: &'static str, target: HandleRef<'static>, specific: &'static str) -> Vec<Constant<'static>> {
    vec![MethodType(erased.as_bytes()), MethodHandle(target), MethodType(specific.as_bytes())]
}

fn spin(factory: &'static str, arguments: Vec<Constant<'static>>) -> Option<ClassDef<'static>> {
    let bootstrap = if arguments.len() == 3 { "metafactory" } else { "altMetafactory" };
    lambda(&site(bootstrap, factory, arguments), Resolved::default(), b"Host", b"L").map(load)
}

#[test]
fn a_lambda_passes_what_it_captured_and_converts_the_rest() {
    let target = handle(HandleKind::InvokeSpecial, "Host", "body", "(JD)I");
    let types =
        arguments("(Ljava/lang/Object;)Ljava/lang/Object;", target, "(Ljava/lang/Character;)Ljava/lang/Integer;");
    let class = spin("(LHost;J)LF;", types).unwrap();
    assert_eq!(class.fields.iter().map(|field| field.name).collect::<Vec<_>>(), [b"arg$1", b"arg$2"]);
    let factory = ["r1 = new L", "call Special L.<init>:(LHost;J)V (r1, r0, p0)", "return r1"];
    assert_eq!(listing(&class, "get$Lambda"), factory);
    let forwarder = [
        "r2 = r0.L.arg$1:LHost;",
        "p0 = r0.L.arg$2:J",
        "r3 = r1",
        "cast r3 to Character",
        "p1 = call Virtual Character.charValue:()C (r3)",
        "p1 = IntToDouble p1",
        "p0 = call Special Host.body:(JD)I (r2, p0, p1)",
        "r2 = call Static Integer.valueOf:(I)LInteger; (p0)",
        "return r2",
    ];
    assert_eq!(listing(&class, "run"), forwarder);
}

#[test]
fn a_lambda_that_captures_nothing_is_made_once() {
    let target = handle(HandleKind::NewInvokeSpecial, "T", "<init>", "()V");
    let class = spin("()LF;", arguments("()V", target, "()V")).unwrap();
    assert_eq!(listing(&class, "get$Lambda"), ["r0 = L.LAMBDA_INSTANCE$:LF;", "return r0"]);
    assert_eq!(listing(&class, "run"), ["r1 = new T", "call Special T.<init>:()V (r1)", "return"]);
}

#[test]
fn a_generic_result_is_unboxed_as_a_number() {
    let target = handle(HandleKind::InvokeInterface, "S", "get", "()Ljava/lang/Object;");
    let class = spin("()LF;", arguments("(LS;)J", target, "(LS;)J")).unwrap();
    assert_eq!(listing(&class, "run")[1..3], ["cast r2 to Number", "p0 = call Virtual Number.longValue:()J (r2)"]);
}

#[test]
fn markers_and_bridges_are_added_and_odd_serializable_lambdas_are_left_to_the_jdk() {
    let target = handle(HandleKind::InvokeStatic, "Host", "body", "()LT;");
    let with = |extra: Vec<Constant<'static>>| spin("()LF;", [arguments("()LT;", target, "()LT;"), extra].concat());
    let class = with(vec![Int(6), Int(2), Class(b"M"), Class(b"F"), Int(1), MethodType(b"()LU;")]).unwrap();
    assert_eq!(class.interfaces, [b"F", b"M"]);
    assert_eq!(class.methods.iter().filter(|method| method.name == b"run").count(), 2);
    assert!(with(vec![Int(5), Int(0)]).is_none());
    assert!(with(vec![Int(2), Int(2), Class(b"M")]).is_none());
    assert!(with(vec![Int(0), Int(0)]).is_none());
}

#[test]
fn invalid_lambdas_are_left_to_the_jdk() {
    let target = handle(HandleKind::InvokeStatic, "Host", "body", "(I)I");
    assert!(spin("()LF;", arguments("(S)J", target, "(S)J")).is_some());
    for method in ["(J)I", "(Z)I", "(I)S", "()I", "(Ljava/lang/Object;)I", "(I)Ljava/lang/Long;", "(I"] {
        assert!(spin("()LF;", arguments(method, target, method)).is_none(), "{method}");
    }
    assert!(spin("(S)LF;", arguments("()I", target, "()I")).is_none());
    assert!(
        lambda(&site("makeConcat", "()LF;", arguments("(I)I", target, "(I)I")), Resolved::default(), b"Host", b"L")
            .is_none()
    );
}

fn joined(recipe: &'static str, constants: &[Constant<'static>], descriptor: &'static str) -> Option<Vec<String>> {
    let arguments = [&[Constant::String(recipe.as_bytes())], constants].concat();
    let bytes = concat(&site("makeConcatWithConstants", descriptor, arguments), b"C")?;
    Some(listing(&load(bytes), "concat"))
}

#[test]
fn a_recipe_is_measured_and_then_written_from_its_end() {
    let code =
        joined("\u{1}a\u{2}\u{2}\u{1}", &[Constant::String(b"\x01"), Int(7)], "([CB)Ljava/lang/String;").unwrap();
    let calls = code.iter().filter_map(|line| line.split_once("Helper.")?.1.split(' ').next());
    let expected = [
        "stringOf:(LObject;)LString;",
        "initialCoder:()J",
        "mix:(JLString;)J",
        "mix:(JLString;)J",
        "mix:(JI)J",
        "newArray:(J)[B",
        "prepend:(J[BILString;)J",
        "prepend:(J[BLString;LString;)J",
        "newString:([BJ)LString;",
    ];
    assert_eq!(calls.collect::<Vec<_>>(), expected);
    assert!(code.iter().any(|line| line.ends_with(r#"= "a\x017""#)), "{code:?}");
}

#[test]
fn a_short_concatenation_needs_no_builder() {
    let class = load(concat(&site("makeConcat", "(Z)Ljava/lang/String;", vec![]), b"C").unwrap());
    let expected = [
        "r0 = call Static String.valueOf:(Z)LString; (p0)",
        "r1 = \"\"",
        "r0 = call Static StringConcatHelper.simpleConcat:(LObject;LObject;)LString; (r0, r1)",
        "return r0",
    ];
    assert_eq!(listing(&class, "concat"), expected);
}

#[test]
fn invalid_recipes_are_left_to_the_jdk() {
    for recipe in ["", "\u{1}\u{1}", "\u{1}\u{2}"] {
        assert_eq!(joined(recipe, &[], "(I)Ljava/lang/String;"), None);
    }
    assert_eq!(joined("\u{1}", &[Int(1)], "(I)Ljava/lang/String;"), None);
    assert_eq!(joined("\u{1}", &[], "(I)I"), None);
}
