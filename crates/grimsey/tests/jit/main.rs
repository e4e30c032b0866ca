//! The JIT's heap pointers, while the collector moves and unloads the classes that they name.

mod bench;
mod misuse;
mod passes;
#[path = "../support/mod.rs"]
mod support;
mod unloading;

use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use bench::*;
use grimsey_runtime::code::Compilation;
use grimsey_runtime::gc::{self, Collection};
use grimsey_runtime::{Handle, Method, Thread, Tier, Value, vm};

const BOTH_TIERS: &[Tier] = &[Tier::Interpreter, Tier::Baseline];

#[track_caller]
fn assert_calls(t: &mut Thread, method: &'static Method, arguments: &[Handle], times: usize, expected: i32) {
    let arguments: Vec<Value> = arguments.iter().map(|&argument| argument.into()).collect();
    for _ in 0..times {
        assert_eq!(t.call(method, &arguments).unwrap().int(), expected);
    }
}

fn names(ids: &[i32]) -> Vec<String> {
    ids.iter().map(|id| format!("Shape{id}")).collect()
}

/// `leading` are the arguments before the receiver of the method's one call.
fn record_a_young_class_in_an_old_holder(t: &mut Thread, method: &'static Method, leading: &[Handle]) {
    let first = shape(t, 1);
    assert_calls(t, method, &[leading, &[first]].concat(), 10, 1);
    assert_eq!(method.compiled_code().is_some(), vm().options.tier == Tier::Baseline);
    age_everything(t);

    let second = shape(t, 2);
    let young = second.obj(t).class();
    assert!(gc::is_young(t, young.handle()) && !gc::is_young(t, method.holder.handle()));
    assert_calls(t, method, &[leading, &[second]].concat(), 1, 2);
    // The class is still young after the first of these, so the holder's card has to stay dirty.
    for kind in [Collection::Minor, Collection::Minor, Collection::Major] {
        move_class(t, young, kind);
        assert_eq!(receivers(t, method), (names(&[1, 2]), false));
    }
    assert_calls(t, method, &[leading, &[second]].concat(), 1, 2);
    assert_eq!(receivers(t, method), (names(&[1, 2]), false));
}

#[test]
fn an_old_holders_cache_follows_a_young_class() {
    in_vm(BOTH_TIERS, |t| {
        let call = method(class(t, "Sites"), "call");
        record_a_young_class_in_an_old_holder(t, call, &[]);
    });
}

#[test]
fn a_default_methods_cache_belongs_to_the_class_that_inherits_it() {
    in_vm(BOTH_TIERS, |t| {
        let declared = method(class(t, "Shape"), "idOf");
        // Keeps the interface off the cards of the classes that follow.
        age_everything(t);
        t.new_array(vm().classes.primitive_array(grimsey_bytecode::descriptor::Kind::Byte), 4096).unwrap();
        age_everything(t);
        let (heir, other_heir) = (shape(t, 5), shape(t, 6));
        let [copy, other_copy] = [heir, other_heir].map(|heir| heir.obj(t).class().select(t, declared).unwrap());
        assert!(copy.class == declared.class && copy.holder == heir.obj(t).class());

        assert_calls(t, other_copy, &[other_heir, heir], 10, 5);
        record_a_young_class_in_an_old_holder(t, copy, &[heir]);
        assert_eq!(receivers(t, other_copy), (names(&[5]), false));
        assert!(declared.inline_caches().is_empty());
    });
}

#[test]
fn a_class_moves_between_compilation_and_install() {
    // In this tier nothing is compiled but what the test compiles.
    in_vm(&[Tier::Interpreter], |t| {
        let make = method(class(t, "Sites"), "make");
        age_everything(t);
        let made = t.call(make, &[]).unwrap().handle().obj(t).class();
        let mut compilation = Compilation::begin(t, make).unwrap();
        t.stopped(|| compilation.compile());
        move_class(t, made, Collection::Minor);
        compilation.install(t).unwrap();

        assert!(gc::is_young(t, made.handle()) && make.compiled_code().is_some());
        for kind in [Collection::Minor, Collection::Major] {
            // The first call refills the allocation buffer, and the second takes the class from the pool.
            for _ in 0..2 {
                let object = t.call(make, &[]).unwrap().handle();
                assert_eq!(object.obj(t).class_object(), made.object(t));
            }
            move_class(t, made, kind);
        }
    });
}

#[test]
fn a_class_moves_while_a_patch_is_queued() {
    in_vm(&[Tier::Baseline], |t| {
        let (call, first) = (method(class(t, "Sites"), "call"), shape(t, 1));
        assert_calls(t, call, &[first], 10, 1);
        let cell = &call.compiled_code().unwrap().cells[0];
        age_everything(t);

        let second = shape(t, 2);
        let (young, queued) = (second.obj(t).class(), vm().code.queued_patches());
        assert_calls(t, call, &[second], 5000, 2);
        assert_eq!(vm().code.queued_patches(), queued + 1);
        assert!(cell.prediction(t).unwrap().0 == first.obj(t).class(), "a change waits for a safepoint");

        for kind in [Collection::Minor, Collection::Minor, Collection::Major] {
            move_class(t, young, kind);
            assert!(cell.prediction(t) == Some((young, method(young, "id"))));
            assert_calls(t, call, &[second], 2, 2);
            assert_calls(t, call, &[first], 2, 1);
        }
    });
}

#[test]
fn the_fifth_class_makes_a_site_megamorphic() {
    in_vm(BOTH_TIERS, |t| {
        let call = method(class(t, "Sites"), "call");
        for id in 1..=6 {
            let receiver = shape(t, id);
            assert_calls(t, call, &[receiver], 10, id);
            assert_eq!(receivers(t, call), (names(&(1..=id.min(5)).collect::<Vec<_>>()), id >= 5));
        }
        assert_eq!(call.inline_caches()[0].pc, 1, "the call follows a one-byte load");
    });
}

#[test]
fn a_call_that_lands_on_an_intrinsic_records_its_receiver() {
    in_vm(BOTH_TIERS, |t| {
        let (call, shape) = (method(class(t, "Sites"), "hash"), shape(t, 1));
        let hash = t.identity_hash(shape.obj(t));
        assert_calls(t, call, &[shape], 10, hash);
        let text = t.new_string("a").unwrap();
        assert_calls(t, call, &[text], 10, 97);
        assert_eq!(receivers(t, call), (vec!["Shape1".to_owned(), "java/lang/String".to_owned()], false));
    });
}

#[test]
fn caches_cells_and_patches_keep_no_class_alive() {
    in_vm(&[Tier::Baseline], |t| {
        let call = method(class(t, "Sites"), "call");
        let call_on_doomed_class = |t: &mut Thread, id: i32, times: usize| {
            let loader = new_loader(t);
            let class = copy_of(t, &format!("Shape{id}"), loader);
            let receiver = t.new_object(class).unwrap();
            assert_calls(t, call, &[receiver], times, id);
        };
        let kept = [2, 4, 5].map(|id| (id, shape(t, id)));
        t.scope(|t| {
            call_on_doomed_class(t, 1, 10);
            assert_calls(t, call, &[kept[0].1], 1, 2);
            call_on_doomed_class(t, 3, 5000);
        });
        for &(id, receiver) in &kept {
            assert_calls(t, call, &[receiver], 1, id);
        }
        assert_eq!(receivers(t, call), (names(&[1, 2, 3, 4, 5]), true));

        gc::collect(t, Collection::Major);
        assert_eq!(vm().stats.classes_unloaded.get(), 2);
        assert_eq!(receivers(t, call), (names(&[2, 4, 5]), true));
        assert!(call.compiled_code().unwrap().cells[0].prediction(t).is_none());
        for &(id, receiver) in &kept {
            assert_calls(t, call, &[receiver], 2, id);
        }
    });
}

#[test]
fn four_threads_race_at_one_site() {
    const THREADS: usize = 4;
    const SITES: usize = 30_000;
    in_vm(&[Tier::Baseline], |t| {
        let (shapes, loader) = ([1, 2, 3, 4].map(|id| shape(t, id)), app_loader(t));
        // Each site is compiled, but has an empty cell and an empty cache: a null receiver links it and no more.
        let fresh_site = |_| {
            let call = method(copy_of(t, "Sites", loader), "call");
            while call.compiled_code().is_none() {
                assert!(t.scope(|t| t.call(call, &[Handle::NULL.into()]).is_err() && !t.take_exception().is_null()));
            }
            call
        };
        let sites: Vec<&'static Method> = (0..SITES).map(fresh_site).collect();
        let arrivals: Vec<AtomicUsize> = sites.iter().map(|_| AtomicUsize::new(0)).collect();
        let shapes = shapes.map(|shape| vm().collector.globals.add(t, shape));
        let race = |racer: usize| {
            let (mut t, shapes) = (Thread::attach().unwrap(), shapes.map(|shape| shape.handle()));
            for (number, (&call, arrived)) in sites.iter().zip(&arrivals).enumerate() {
                // Pairs start together, since that is as many as two cores can run at once.
                let ticket = arrived.fetch_add(1, SeqCst);
                for spin in (0..).take_while(|_| arrived.load(SeqCst) <= ticket | 1) {
                    if spin > 20_000 {
                        t.stopped(std::thread::yield_now);
                    }
                }
                // The later of the two has a head start, which this sweeps through zero.
                for step in 0..ticket % 2 * (number % 500) {
                    std::hint::black_box(step);
                }
                assert_calls(&mut t, call, &[shapes[racer]], 1, racer as i32 + 1);
                assert!(receivers(&t, call).0.contains(&format!("Shape{}", racer + 1)), "a receiver was lost");
                for (id, shape) in (1..).zip(shapes) {
                    assert_calls(&mut t, call, &[shape], 1, id);
                }
            }
            t.detach();
        };
        t.stopped(|| {
            std::thread::scope(|scope| {
                for racer in 0..THREADS {
                    scope.spawn(move || race(racer));
                }
            })
        });

        for call in sites {
            let (mut seen, is_megamorphic) = receivers(t, call);
            seen.sort();
            assert_eq!((seen, is_megamorphic), (names(&[1, 2, 3, 4]), false));
            let (class, target) = call.compiled_code().unwrap().cells[0].prediction(t).unwrap();
            assert!(target.class == class, "a cell has one class and another's method");
        }
    });
}
