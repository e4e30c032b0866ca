//! Mistakes that safe Rust can still make with the VM, and that a debug build catches where they are made.

#![cfg(debug_assertions)]

use std::os::unix::process::ExitStatusExt;

use grimsey_bytecode::descriptor::Kind;
use grimsey_runtime::gc::{self, Collection};
use grimsey_runtime::{Thread, Tier, layout};

use crate::bench::*;

fn assert_panics(message: &str, mistake: impl FnOnce(&mut Thread)) {
    for (_, outcome) in outcomes_in_vm(&[Tier::Interpreter], mistake) {
        assert!(outcome.exit_code() == Some(1) && outcome.stderr.contains(message), "{outcome}");
    }
}

fn assert_faults(mistake: impl FnOnce(&mut Thread)) {
    for (_, outcome) in outcomes_in_vm(&[Tier::Interpreter], mistake) {
        assert!(
            outcome.stdout.contains("about to")
                && outcome.status.and_then(|status| status.signal()) == Some(libc::SIGSEGV),
            "{outcome}"
        );
    }
}

#[test]
fn a_class_is_used_after_its_loader_died() {
    assert_faults(|t| {
        let dead = t.scope(|t| doomed(t, "Shape1"));
        gc::collect(t, Collection::Major);
        println!("about to read it");
        println!("{}", dead.flags);
    });
}

#[test]
fn a_name_is_used_after_its_loader_died() {
    assert_faults(|t| {
        let name = t.scope(|t| doomed(t, "Shape1").home.keep_all(b"from a class file".to_vec()));
        gc::collect(t, Collection::Major);
        println!("about to read it");
        println!("{}", name[0]);
    });
}

#[test]
fn a_handle_is_assigned_to_a_variable_outside_its_scope() {
    assert_panics("a handle is used after its scope", |t| {
        let mut stale = grimsey_runtime::Handle::NULL;
        t.scope(|t| stale = t.new_string("gone").unwrap());
        t.new_string("in its slot").unwrap();
        stale.obj(t);
    });
}

#[test]
fn a_global_handle_is_used_after_its_removal() {
    assert_panics("a global handle is used after its removal", |t| {
        let (globals, string) = (&grimsey_runtime::vm().collector.globals, t.new_string("gone").unwrap());
        let stale = globals.add(t, string);
        globals.remove(stale);
        globals.add(t, string);
        stale.handle().obj(t);
    });
}

#[test]
fn a_stopped_thread_reads_an_object() {
    assert_panics("a stopped thread touches the heap", |t| {
        let string = t.new_string("").unwrap();
        t.enter_native();
        string.obj(t);
    });
}

#[test]
fn a_reference_is_made_of_a_number() {
    assert_panics("0x2a is no object", |t| {
        let string = t.new_string("").unwrap().obj(t);
        string.set_bits(Kind::Reference, string.class().field_offset(b"value").unwrap(), 42);
    });
}

#[test]
fn an_arrays_length_is_overwritten() {
    assert_panics("offset 8 of [B is the VM's", |t| {
        t.new_primitive_array(Kind::Byte, &[1u8]).unwrap().obj(t).set(layout::ARRAY_LENGTH, 1000u32);
    });
}

#[test]
fn an_offset_is_outside_the_object() {
    assert_panics("offset 64 is outside an instance of java.lang.String", |t| {
        t.new_string("").unwrap().obj(t).get::<u32>(64);
    });
}

#[test]
fn a_number_is_read_as_a_reference() {
    assert_panics("[B has no reference at offset 16", |t| {
        let bytes = t.new_primitive_array(Kind::Byte, &[1u8; 8]).unwrap();
        bytes.obj(t).get_ref(layout::ARRAY_DATA);
    });
}

#[test]
fn a_number_is_written_over_a_reference() {
    assert_panics("java.lang.String has a reference at offset", |t| {
        let string = t.new_string("").unwrap().obj(t);
        string.set(string.class().field_offset(b"value").unwrap(), 1u8);
    });
}
