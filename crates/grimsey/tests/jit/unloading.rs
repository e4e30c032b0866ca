//! When the metadata and the code of a dead class are freed.

use grimsey_runtime::gc::{self, Collection};
use grimsey_runtime::{Class, MethodId, Thread, Tier, vm};

use crate::assert_calls;
use crate::bench::*;

/// A copy of the class, in a loader that the current handle scope keeps alive.
fn doomed(t: &mut Thread, name: &str) -> &'static Class {
    let loader = new_loader(t);
    copy_of(t, name, loader)
}

fn is_freed(id: MethodId) -> bool {
    MethodId::from_bits(id.bits()).is_none()
}

#[test]
fn only_a_guard_from_before_its_death_keeps_a_classes_metadata() {
    in_vm(&[Tier::Interpreter], |t| {
        let earlier = vm().classes.guard_metadata();
        let dead = t.scope(|t| method(doomed(t, "Shape1"), "id"));
        let id = dead.id;
        gc::collect(t, Collection::Major);
        let _later = vm().classes.guard_metadata();
        gc::collect(t, Collection::Major);
        assert!(dead.class.is_unloaded() && !is_freed(id));
        assert_eq!(dead.describe().split('.').next_back(), Some("id()"));

        drop(earlier);
        gc::collect(t, Collection::Minor);
        assert!(is_freed(id) && vm().stats.loaders_freed.get() == 1);
        assert!(doomed(t, "Shape1").methods().iter().all(|method| method.id.bits() > id.bits()), "an id is used again");
    });
}

#[test]
fn a_default_methods_copy_goes_with_the_class_that_inherits_it() {
    in_vm(&[Tier::Baseline], |t| {
        let (declared, resident) = (method(class(t, "Shape"), "idOf"), shape(t, 2));
        let copy = t.scope(|t| {
            let heir = doomed(t, "Shape1");
            let (copy, receiver) = (heir.select(t, declared).unwrap(), t.new_object(heir).unwrap());
            assert_calls(t, copy, &[receiver, resident], 10, 2);
            gc::collect(t, Collection::Major);
            assert_eq!(receivers(t, copy).0, ["Shape2"]);
            copy.id
        });
        gc::collect(t, Collection::Major);
        assert!(is_freed(copy) && !is_freed(declared.id));
        // It shares the bytecode that the dead copy was the first to need.
        let other_copy = resident.obj(t).class().select(t, declared).unwrap();
        assert_calls(t, other_copy, &[resident, resident], 10, 2);
    });
}

#[test]
fn code_is_freed_once_it_has_left_the_stack() {
    in_vm(&[Tier::Baseline], |t| {
        let stats = &vm().stats;
        let collect = t.scope(|t| {
            let collect = method(doomed(t, "Sites"), "collect");
            for _ in 0..10 {
                t.call(collect, &[1.into()]).unwrap();
            }
            collect
        });
        let (id, freed) = (collect.id, stats.methods_freed.get());
        assert!(collect.compiled_code().is_some());
        assert_eq!(t.call(collect, &[3.into()]).unwrap().int(), 3);
        assert!(!is_freed(id) && stats.methods_freed.get() == freed);
        gc::collect(t, Collection::Major);
        assert!(is_freed(id) && stats.methods_freed.get() > freed);
    });
}

#[test]
fn a_sole_implementer_that_is_unloaded_leaves_its_place_to_the_next() {
    in_vm(&[Tier::Optimized], |t| {
        let power = method(class(t, "Sites"), "power");
        let optimize_for = |t: &mut Thread, number: i32| {
            let class = doomed(t, &format!("Engine{number}"));
            let engine = t.new_object(class).unwrap();
            assert_calls(t, power, &[engine], 100, number);
            assert!(power.optimized_code().is_some());
        };
        t.scope(|t| optimize_for(t, 1));
        gc::collect(t, Collection::Major);
        assert!(power.optimized_code().is_none());

        optimize_for(t, 2);
        doomed(t, "Engine1");
        assert!(power.optimized_code().is_none(), "the code did not rely on a sole implementer");
    });
}
