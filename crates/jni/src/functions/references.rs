//! Local, global and weak references.

use grimsey_runtime::gc::Globals;
use grimsey_runtime::{Global, Handle, Thread, vm};

use crate::env::{Status, running, to_c};
use crate::locals::{self, MAX_CAPACITY};

pub extern "C" fn delete_local(env: Thread, handle: Handle) {
    running(env, |t| locals::delete(t, handle));
}

pub extern "C" fn ensure_local_capacity(_: Thread, capacity: i32) -> Status {
    if (0..=MAX_CAPACITY).contains(&capacity) { Status::OK } else { Status::ERROR }
}

pub extern "C" fn push_local_frame(env: Thread, capacity: i32) -> Status {
    if (0..=MAX_CAPACITY).contains(&capacity) {
        locals::push_frame(&env);
    }
    ensure_local_capacity(env, capacity)
}

pub extern "C" fn pop_local_frame(env: Thread, result: Handle) -> Handle {
    running(env, |t| {
        let base = locals::pop_frame().unwrap_or(t.handle_count());
        locals::keep_only(t, base, result)
    })
}

fn globals<const IS_WEAK: bool>() -> &'static Globals {
    if IS_WEAK { &vm().collector.weak_globals } else { &vm().collector.globals }
}

pub extern "C" fn new_global<const IS_WEAK: bool>(env: Thread, object: Handle) -> u64 {
    running(env, |t| to_c(globals::<IS_WEAK>().add(t, object).into()))
}

pub extern "C" fn delete_global<const IS_WEAK: bool>(env: Thread, handle: Global) {
    running(env, |_| globals::<IS_WEAK>().remove(handle));
}

pub extern "C" fn reference_type(env: Thread, handle: Handle) -> i32 {
    running(env, |t| {
        let is_in =
            [t.position_of(handle).is_some(), globals::<false>().contains(handle), globals::<true>().contains(handle)];
        // `jobjectRefType` counts them from 1, after the invalid one.
        is_in.iter().position(|&is_in| is_in).map_or(0, |index| index as i32 + 1)
    })
}

jni_functions! {
    fn new_local(_t, object: Handle) -> Handle {
        Ok(object)
    }

    fn is_same_object(t, first: Handle, second: Handle) -> bool {
        Ok(first.get(t) == second.get(t))
    }

    fn monitor_enter(t, object: Handle) -> Status {
        let object = object.non_null(t)?;
        t.lock_natively(object);
        Ok(Status::OK)
    }

    fn monitor_exit(t, object: Handle) -> Status {
        let object = object.non_null(t)?;
        t.unlock_natively(object).map(|()| Status::OK)
    }
}
