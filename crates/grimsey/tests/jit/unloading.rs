//! When the metadata and the code of a dead class are freed.

use std::collections::BTreeSet;

use grimsey_runtime::gc::{self, Collection};
use grimsey_runtime::{Class, StableId, Thread, Tier, vm};

use crate::assert_calls;
use crate::bench::*;

fn is_freed(id: StableId) -> bool {
    id.method().is_none()
}

#[test]
fn only_a_guard_from_before_its_death_keeps_a_classes_metadata() {
    in_vm(&[Tier::Interpreter], |t| {
        let earlier = vm().classes.guard_metadata();
        let dead = t.scope(|t| method(doomed(t, "Shape1"), "id"));
        let id = StableId::of(dead);
        gc::collect(t, Collection::Major);
        let _later = vm().classes.guard_metadata();
        gc::collect(t, Collection::Major);
        assert!(dead.class.is_unloaded() && !is_freed(id));
        assert_eq!(dead.describe().split('.').next_back(), Some("id()"));

        drop(earlier);
        gc::collect(t, Collection::Minor);
        assert!(is_freed(id) && vm().stats.loaders_freed.get() == 1);
    });
}

#[test]
fn ids_are_used_again_unless_native_code_has_seen_them() {
    in_vm(&[Tier::Interpreter], |t| {
        let ids_of = |class: &Class| class.methods().iter().map(|method| method.id.bits()).collect::<BTreeSet<_>>();
        let seen = t.scope(|t| StableId::of(method(doomed(t, "Shape1"), "id")));
        let mut all = BTreeSet::new();
        for _ in 0..100 {
            gc::collect(t, Collection::Major);
            all.extend(t.scope(|t| ids_of(doomed(t, "Shape1"))));
        }
        assert!(all.len() < 20, "{} ids for one class at a time", all.len());
        assert!(!all.contains(&seen.bits()) && is_freed(seen));
    });
}

/// The classes of a process that writes its plain metadata to a file, and maps that in its place, go on working.
#[test]
#[cfg(debug_assertions)]
fn the_plain_part_of_metadata_can_be_mapped_from_a_file() {
    use std::io::Write;
    use std::os::fd::AsRawFd;

    in_vm(&[Tier::Optimized], |t| {
        let power = method(class(t, "Sites"), "power");
        let blocks: Vec<_> = vm().classes.all_loaders().iter().flat_map(|loader| loader.close_plain_blocks()).collect();
        assert!(blocks.iter().any(|block| block.contains(&std::ptr::from_ref(power).addr())));
        for block in blocks {
            let (mut file, flags) = (tempfile::tempfile().unwrap(), libc::MAP_PRIVATE | libc::MAP_FIXED);
            // SAFETY: in a debug build each block has pages of its own, and they get the same bytes again.
            let mapped = unsafe {
                file.write_all(std::slice::from_raw_parts(block.start as *const u8, block.len())).unwrap();
                libc::mmap(block.start as *mut _, block.len(), libc::PROT_READ, flags, file.as_raw_fd(), 0)
            };
            assert_eq!(mapped.addr(), block.start);
        }
        for number in [1, 2] {
            let class = doomed(t, &format!("Engine{number}"));
            let engine = t.new_object(class).unwrap();
            assert_calls(t, power, &[engine], 100, number);
            assert!(power.optimized_code().is_some());
            gc::collect(t, Collection::Major);
        }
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
            StableId::of(copy)
        });
        gc::collect(t, Collection::Major);
        assert!(is_freed(copy) && !is_freed(StableId::of(declared)));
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
        let (id, freed) = (StableId::of(collect), stats.methods_freed.get());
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
