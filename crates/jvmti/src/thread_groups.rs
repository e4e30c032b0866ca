//! Questions about thread groups.

use std::ffi::c_char;

use grimsey_bytecode::mutf8;
use grimsey_jdk::lang::threads::system_group;
use grimsey_jdk::release::common::threads::{
    GROUP_CHILDREN, GROUP_DAEMON, GROUP_MAX_PRIORITY, GROUP_NAME, GROUP_PARENT,
};
use grimsey_jdk::release::release;
use grimsey_runtime::known::REFERENT;
use grimsey_runtime::{Handle, KnownField, Thread};

use crate::environment::Environment;
use crate::error::{Error, Status};
use crate::ffi::{Out, in_live_vm, text_out};
use crate::threads::listed;

const CLASS: &str = "java/lang/ThreadGroup";

#[repr(C)]
pub struct Info {
    parent: Handle,
    name: *mut c_char,
    max_priority: i32,
    is_daemon: bool,
}

fn with_group(env: &Environment, group: Handle, work: impl FnOnce(&Thread) -> Status) -> Status {
    in_live_vm(env, |t| {
        group.get(t).filter(|it| it.class().extends_boot_class(CLASS)).ok_or(Error::INVALID_THREAD_GROUP)?;
        work(t)
    })
}

pub extern "C" fn get_top(env: &Environment, count: Out<i32>, groups: Out<*mut Handle>) -> Status {
    in_live_vm(env, |t| groups.set_all(count, &[t.handle(system_group().get(t))]))
}

pub extern "C" fn get_info(env: &Environment, group: Handle, info: Out<Info>) -> Status {
    with_group(env, group, |t| {
        let name = GROUP_NAME.of(group.obj(t)).map(|name| name.string_lossy()).unwrap_or_default();
        info.set(Info {
            parent: GROUP_PARENT.get(t, group),
            name: text_out(&mutf8::encode(&name))?,
            max_priority: GROUP_MAX_PRIORITY.get(t, group),
            is_daemon: GROUP_DAEMON.get(t, group) != 0,
        })
    })
}

pub extern "C" fn get_children(
    env: &Environment,
    group: Handle,
    thread_count: Out<i32>,
    threads: Out<*mut Handle>,
    group_count: Out<i32>,
    groups: Out<*mut Handle>,
) -> Status {
    with_group(env, group, |t| {
        let members: Vec<_> =
            listed(t).into_iter().filter(|thread| release().threads.group.of(thread.obj(t)) == group.get(t)).collect();
        let elements = |field: &KnownField<Handle>| {
            field.of(group.obj(t)).into_iter().flat_map(|all| (0..all.length()).filter_map(move |at| all.element(at)))
        };
        let weak = release().threads.weak_subgroups.iter().flat_map(elements).filter_map(|weak| REFERENT.of(weak));
        let children: Vec<_> = elements(&GROUP_CHILDREN).chain(weak).map(|child| t.handle(child)).collect();
        threads.set_all(thread_count, &members).and_then(|()| groups.set_all(group_count, &children))
    })
}
