//! What lowering makes of small methods, and what it refuses.

use std::fmt::Write;

use grimsey_bytecode::{Body, Error, Result};

use crate::{assemble_text, class, method, open};

/// Lowers static methods, each given by its descriptor and its smali with `|` between the lines.
fn lower(name: &str, methods: &[(&str, &str)]) -> Vec<Result<Body<'static>>> {
    let mut text = ".class LT;\n.super Ljava/lang/Object;\n".to_owned();
    for (index, (descriptor, code)) in methods.iter().enumerate() {
        let locals = if code.starts_with(".locals") { "" } else { ".locals 4" };
        writeln!(text, ".method static m{index}{descriptor}\n{locals}\n{}\n.end method", code.replace('|', "\n"))
            .unwrap();
    }
    let class = class(open(assemble_text(name, &[&text])), "T");
    (0..methods.len()).map(|index| class.source.lower(method(&class, &format!("m{index}")))).collect()
}

#[test]
fn methods_lower_to_what_they_need_and_no_more() {
    let cases = [
        // A zero goes to the banks that read it.
        ("()I", "const/4 v0, 0 | return v0", "p0 = 0 | return p0"),
        ("()[I", "const/4 v0, 0 | move v1, v0 | return-object v1", "r0 = null | return r0"),
        (
            "()V",
            "const/4 v0, 0 | invoke-static {v0, v0}, LT;->f(F[I)V | return-void",
            "p0 = 0 | r0 = null | call Static T.f:(F[I)V (p0, r0) | return",
        ),
        (
            "([I)I",
            "const/4 v0, 0 | if-eq v0, p0, :a | array-length v0, p0 | :a | return v0",
            "p0 = 0 | if r0 == null -> 3 | p0 = length r0 | return p0",
        ),
        // Constants become immediates, but not past a join.
        (
            "(J)J",
            "const-wide/16 v0, 9 | sub-long/2addr v0, p0 | return-wide v0",
            "p1 = long ReverseSub p0, 9 | return p1",
        ),
        ("(I)V", ":a | const/4 v0, 5 | if-lt v0, p0, :a | return-void", "if Gt p0, 5 -> 0 | return"),
        ("(I)V", "const/4 v0, 5 | :a | add-int/2addr v0, p0 | goto :a", "p1 = 5 | p1 = int Add p1, p0 | goto 1"),
        ("()V", ":a | goto/32 :a | move-result v0", "goto 0"),
        (
            "(I)I",
            ".locals 60000 | move/16 v50000, p0 | move/from16 v9, v50000 | return v9",
            "p1 = p0 | p2 = p1 | return p2",
        ),
        // The handler needs the value that a call would have replaced, and only the call leads there.
        (
            "()I",
            ":a | const/4 v0, 1 | const/4 v0, 2 | invoke-static {}, LT;->f()I | :b | move-result v0 | return v0
             :c | move-exception v1 | return v0 | .catchall {:a .. :b} :c",
            "p0 = 2 | p0 = call Static T.f:()I () | return p0 | return p0 | catch any (r0) in 0..2 -> 3",
        ),
        (
            "(I)I",
            ":a | div-int/lit8 p0, p0, 2 | :b | return p0 | :c | return-void | .catchall {:a .. :b} :c",
            "p0 = int Div p0, 2 | return p0",
        ),
        (
            "([I)[[I",
            "filled-new-array {p0}, [[I | move-result-object p0 | return-object p0",
            "p0 = 1 | r1 = new [[I (p0) | p0 = 0 | Reference r1[p0] = r0 | r0 = r1 | return r0",
        ),
    ];
    for (body, (_, code, expected)) in lower("lowered", &cases.map(|case| (case.0, case.1))).into_iter().zip(cases) {
        let body = body.unwrap();
        body.check().unwrap();
        let listing = body.to_string();
        let handlers = listing.lines().filter(|line| line.starts_with("catch")).map(str::to_owned);
        let lines: Vec<_> = body.insns.iter().map(|insn| body.describe(insn)).chain(handlers).collect();
        assert_eq!(lines.join(" | "), expected, "{code}");
    }
}

#[test]
fn unsound_methods_are_refused_with_the_pc_and_the_cause() {
    let cases = [
        ("()I", "return v0", "at pc 0: register v0 does not hold a 32-bit number"),
        ("()[I", "const/4 v0, 1 | return-object v0", "at pc 1: register v0 does not hold a reference"),
        ("([I)I", "move v0, p0 | return v0", "at pc 0: register v4 does not hold a 32-bit number"),
        ("(I[I)[I", "if-eqz p0, :a | move p1, p0 | :a | return-object p1", "at pc 3: register v5 does not hold a ref"),
        ("(I[I)V", ":a | if-eq p0, p1, :a | return-void", "register v4 does not hold a reference"),
        ("([I)V", ":a | if-ltz p0, :a | return-void", "register v4 does not hold a 32-bit number"),
        ("(J)J", "const/4 p1, 0 | return-wide p0", "at pc 1: register v4 does not hold a long"),
        ("(JJ)J", "return-wide p1", "register v5 does not hold a long"),
        ("()V", "const-wide/16 v3, 0 | return-void", "register v3 is out of range"),
        ("()V", "throw v9", "register v9 is out of range"),
        ("()I", "return-void", "return-void does not fit the return type"),
        ("()V", "nop", "control leaves the method"),
        ("()V", "nop | nop | .array-data 1 | 1t | .end array-data", "at pc 1: control reaches a payload"),
        ("()V", "move-result v0 | return-void", "move-result does not follow a call"),
        ("()V", "invoke-static {}, LT;->f()I | :a | move-result v0 | goto :a", "a move-result"),
        ("()V", "invoke-static {}, LT;->f()I | move-result-object v0 | return-void", "does not fit the result"),
        ("()V", "move-exception v0 | return-void", "without an exception"),
        ("()V", "nop | move-exception v0 | return-void", "move-exception does not start a handler"),
        ("(I)V", "invoke-static {p0, p0}, LT;->f(I)V | return-void", "the arguments do not fit"),
        ("(J)V", "invoke-static {p0, p0}, LT;->f(J)V | return-void", "the arguments do not fit"),
        ("()V", "invoke-static {}, LT;-><clinit>()V | return-void", "invoke-static cannot call <clinit>"),
        ("(LT;)V", "invoke-polymorphic {p0}, LT;->f()V, ()V | return-void", "is not signature polymorphic"),
        ("()V", "sget v0, LT;->f:[I | return-void", "sget does not fit the field's type"),
        ("()V", "new-instance v0, [I | return-void", "new-instance names an array class"),
        ("(I)V", "new-array v0, p0, LT; | return-void", "LT; is not an array class"),
        (
            "()[I",
            ":a | const-class v0, LT; | :b | return-object v0 | .catchall {:a .. :b} :b",
            "register v0 does not hold a reference",
        ),
    ];
    for (body, (_, code, expected)) in lower("refused", &cases.map(|case| (case.0, case.1))).into_iter().zip(cases) {
        let error = body.expect_err(code);
        assert!(matches!(error, Error::Verify { .. }) && error.to_string().contains(expected), "{code}: {error}");
    }
}

#[test]
fn a_huge_frame_is_limited_by_its_number_of_blocks() {
    let code = |blocks| {
        let branches: String = (0..blocks).map(|at| format!("| if-eqz v0, :l{at} | :l{at}")).collect();
        format!(".locals 60000 | move/from16 v0, p0 {branches} | return-void")
    };
    let bodies = lower("huge", &[("(I)V", &code(1000)), ("(I)V", &code(1200))]);
    assert_eq!(bodies[0].as_ref().map(|body| (body.prim_count, body.ref_count)), Ok((2, 0)));
    assert!(bodies[1].as_ref().unwrap_err().to_string().contains("1201 blocks of 60001 registers are over the limit"));
}
