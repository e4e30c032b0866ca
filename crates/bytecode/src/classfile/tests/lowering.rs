use super::{lower, lower_in, writer};
use crate::access::{STATIC, SYNCHRONIZED};
use crate::classfile::opcode::*;
use crate::spin::writer::shorts;
use crate::{Body, Error, MemberRef, Result};

fn listing(body: &Body) -> String {
    body.insns.iter().map(|insn| body.describe(insn)).collect::<Vec<_>>().join("; ")
}

fn cause(outcome: Result<Body>) -> String {
    match outcome {
        Err(Error::Verify { cause, .. }) => cause,
        other => panic!("{other:?}"),
    }
}

#[test]
fn locals_and_constants_are_used_in_place() {
    let code = [BIPUSH, 9, ILOAD, 0, IADD + 4, ISTORE, 1, ILOAD, 1, BIPUSH, 33, ISHL, IRETURN];
    assert_eq!(listing(&lower("(I)I", &code).unwrap()), "p1 = int ReverseSub p0, 9; p2 = int Shl p1, 1; return p2");
}

#[test]
fn a_loaded_local_survives_a_later_store() {
    let code = [ILOAD, 0, IINC, 0, 1, ILOAD, 0, IADD, IRETURN];
    assert_eq!(listing(&lower("(I)I", &code).unwrap()), "p1 = p0; p0 = int Add p0, 1; p1 = int Add p1, p0; return p1");
}

#[test]
fn a_loop_tested_at_its_foot_keeps_its_order_and_dead_code_goes() {
    let code = [GOTO, 0, 6, WIDE, IINC, 0, 0, 0xff, 0, ILOAD, 0, IFEQ, 0xff, 0xf8, RETURN, ACONST_NULL, ATHROW];
    assert!(cause(lower("(I)V", &code)).contains("middle of an instruction"));
    let body = lower("(I)V", &[&[GOTO, 0, 9], &code[3..]].concat()).unwrap();
    assert_eq!(listing(&body), "goto 2; p0 = int Add p0, -256; if Eq p0, 0 -> 1; return");
    assert_eq!(body.pcs, [0, 3, 11, 14]);
}

#[test]
fn wide_values_are_duplicated_whole() {
    let code = [ALOAD_0, ICONST_0, ILOAD + 1, 1, DUP2_X2, IASTORE + 1, IRETURN + 1];
    assert_eq!(listing(&lower("([JJ)J", &code).unwrap()), "p1 = 0; Long r0[p1] = p0; return p0");
    assert!(cause(lower("()V", &[LCONST_0, DUP, RETURN])).contains("Bad type"));
}

#[test]
fn small_results_and_boolean_fields_are_narrowed() {
    assert_eq!(listing(&lower("(I)B", &[ILOAD_0, IRETURN]).unwrap()), "p1 = IntToByte p0; return p1");
    assert_eq!(listing(&lower("()Z", &[ICONST_5, IRETURN]).unwrap()), "p0 = 1; return p0");
    let mut class = writer();
    let field = class.member(tag::FIELD, MemberRef { class: b"T", name: b"f", descriptor: b"Z" }) as u8;
    let body = lower_in(class, STATIC, "(I)V", &[ILOAD_0, PUTSTATIC, 0, field, RETURN], &[]).unwrap();
    assert_eq!(listing(&body), "p1 = int And p0, 1; T.f:Z = p1; return");
}

#[test]
fn a_synchronized_method_unlocks_a_copy_of_its_receiver_on_every_exit() {
    let body = lower_in(writer(), SYNCHRONIZED, "()V", &[ACONST_NULL, ASTORE, 0, RETURN], &[]).unwrap();
    assert_eq!(listing(&body), "r1 = r0; lock r1; r0 = null; unlock r1; return; unlock r1; throw r2");
    assert!(body.to_string().ends_with("catch any (r2) in 2..5 -> 5\n"));
    let body = lower_in(writer(), STATIC | SYNCHRONIZED, "()V", &[GOTO, 0, 0], &[]).unwrap();
    assert_eq!(listing(&body), "r0 = class T; lock r0; r1 = class T; goto 2; unlock r0; throw r1");
}

#[test]
fn a_handler_is_kept_only_if_something_can_throw_to_it() {
    let guarded = |operation| {
        let code = [ILOAD_0, ILOAD_0, operation, IRETURN, POP, ICONST_0, IRETURN];
        lower_in(writer(), STATIC, "(I)I", &code, &[[0, 4, 4, 0]]).unwrap()
    };
    assert_eq!(listing(&guarded(IADD)), "p1 = int Add p0, p0; return p1");
    assert!(guarded(IADD).handlers.is_empty());
    assert!(guarded(IADD + 12).to_string().ends_with("catch any (r0) in 0..2 -> 2\n"));
}

#[test]
fn a_handler_cannot_read_what_the_throwing_instruction_would_write() {
    let code = [ICONST_0, NEWARRAY, 10, ASTORE, 0, ALOAD_0, ARETURN];
    let outcome = lower_in(writer(), STATIC, "()[I", &code, &[[0, 5, 5, 0]]);
    assert!(cause(outcome).contains("Inconsistent stack"));
    let outcome = lower_in(writer(), STATIC, "()[I", &[&code[..], &[ALOAD_0, ARETURN]].concat(), &[[0, 5, 7, 0]]);
    assert!(cause(outcome).contains("no reference"));
}

#[test]
fn a_subroutine_returns_to_each_of_its_callers() {
    // The second call alone has a reference in local 1, and the third is never reached.
    let code = [
        JSR,
        0,
        16,
        ALOAD_0,
        ASTORE,
        1,
        JSR,
        0,
        10,
        ALOAD_0 + 1,
        ARETURN,
        JSR,
        0,
        5,
        ALOAD_0,
        ARETURN,
        ASTORE,
        2,
        RET,
        2,
    ];
    let mut class = writer();
    class.major = 46;
    let body = lower_in(class, STATIC, "(LT;)LT;", &code, &[]).unwrap();
    let calls = "r1 = null; p0 = 3; goto 7; r1 = r0; p0 = 9; goto 7; return r1";
    assert_eq!(listing(&body), format!("{calls}; p1 = p0; switch p1 [(3, 3), (9, 6)] else 3"));
    assert!(cause(lower("(LT;)LT;", &code)).contains("jsr is illegal"));
}

#[test]
fn switches_list_their_cases() {
    let words = |words: &[i32]| words.iter().flat_map(|word| word.to_be_bytes()).collect::<Vec<_>>();
    let switch =
        |opcode, table: &[i32]| lower("(I)V", &[&[ILOAD_0, opcode, 0, 0], &words(table)[..], &[RETURN; 2]].concat());
    assert!(
        listing(&switch(TABLESWITCH, &[23, -1, 0, 24, 23]).unwrap()).starts_with("switch p0 [(-1, 2), (0, 1)] else 1")
    );
    assert!(listing(&switch(LOOKUPSWITCH, &[20, 1, 70, 19]).unwrap()).starts_with("switch p0 [(70, 1)] else 2"));
    assert!(cause(switch(LOOKUPSWITCH, &[27, 2, 5, 27, 5, 27])).contains("Bad lookupswitch"));
}

#[test]
fn dynamic_constants_and_call_sites_carry_their_bootstrap() {
    let with_argument = |is_cyclic: bool| {
        let mut class = writer();
        let method = class.member(tag::METHOD, MemberRef { class: b"B", name: b"make", descriptor: b"()V" });
        let handle = class.constant(tag::METHOD_HANDLE, &[6, 0, method as u8]);
        let (value, call) = (class.name_and_type(b"c", b"J"), class.name_and_type(b"s", b"(J)V"));
        let constant = class.constant(tag::DYNAMIC, &shorts(&[0, value]));
        let site = class.constant(tag::INVOKE_DYNAMIC, &shorts(&[0, call]));
        class.add_attribute(b"BootstrapMethods", &shorts(&[1, handle, 1, if is_cyclic { constant } else { handle }]));
        lower_in(class, STATIC, "()V", &[LDC2_W, 0, constant as u8, INVOKEDYNAMIC, 0, site as u8, 0, 0, RETURN], &[])
    };
    let expected = "p0 = Dynamic c:J by make; call Dynamic s:(J)V by make (p0); return";
    assert_eq!(listing(&with_argument(false).unwrap()), expected);
    assert!(cause(with_argument(true)).contains("nest"));
}

#[test]
fn unsound_code_is_refused() {
    for (code, expected) in [
        (&[NOP][..], "falls through"),
        (&[POP, RETURN], "underflow"),
        (&[ILOAD_0, ATHROW], "Bad type"),
        (&[ALOAD_0, ATHROW], "no reference"),
        (&[ILOAD_0, IRETURN], "Wrong return type"),
        (&[WIDE, ILOAD, 9, 9, RETURN], "Illegal local"),
        (&[ILOAD_0, GOTO, 0xff, 0xff], "Inconsistent stack"),
        (&[GOTO, 0, 9], "Illegal target"),
        (&[RET, 0], "no return address"),
        (&[SIPUSH, 0], "cut off"),
        (&[0xfe], "Bad instruction"),
    ] {
        assert!(cause(lower("(I)V", code)).contains(expected), "{expected}");
    }
}
