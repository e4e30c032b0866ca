//! What `jdk.jfr` needs of a VM that never records: enough to read recordings, and to declare and describe events.
//!
//! Events need no code. `Event`'s own methods do nothing and say that it is not enabled, until a recorder replaces them.

use foldhash::HashMap;
use grimsey_runtime::sync::Mutex;
use grimsey_runtime::{Class, Global, Handle, Implementation, KnownMethod, Method, Result, Thread, errors};

use crate::bind::{Unused, around, clock};
use crate::release::common::management::{IS_REGISTERED, REGISTER_EVENT, REGISTERED};

/// The JDK's file of built-in types numbers them from zero, and takes all ids up to 400 for the VM's.
const FIRST_NAMED_ID: usize = 380;
const FIRST_CLASS_ID: u64 = 1000;

static ANNOTATION: KnownMethod =
    KnownMethod::new("java/lang/Class", "getAnnotation", "(Ljava/lang/Class;)Ljava/lang/annotation/Annotation;");
static EMPTY_LIST: KnownMethod = KnownMethod::new("java/util/List", "of", "()Ljava/util/List;");

/// The dozen types that fields can have, in the order in which the JDK has asked for them.
static NAMED: Mutex<Vec<String>> = Mutex::new(Vec::new());

/// A side table of a loader: by the serial number of an event's class, what the JDK has made of it.
#[derive(Default)]
struct Configurations(Mutex<HashMap<u64, Global>>);

pub fn ticks() -> i64 {
    clock::monotonic_nanos()
}

pub fn refuse(t: &mut Thread, _: Unused) -> Result<()> {
    Err(t.throw(errors::ILLEGAL_STATE, "grimsey has no flight recorder, so a recording cannot be started"))
}

pub fn process_id(t: &mut Thread) -> Result<Handle> {
    t.new_string(&std::process::id().to_string())
}

pub fn id_of_name(t: &mut Thread, name: Handle) -> Result<i64> {
    let (name, mut named) = (name.non_null(t)?.obj(t).string_lossy(), NAMED.lock());
    if !named.contains(&name) {
        named.push(name.clone());
    }
    Ok((FIRST_NAMED_ID + named.iter().take_while(|other| **other != name).count()) as i64)
}

pub fn id_of_class(class: &'static Class) -> i64 {
    (FIRST_CLASS_ID + class.serial) as i64
}

pub fn configuration(class: &'static Class) -> Handle {
    let Configurations(all) = class.home.side_table();
    all.lock().get(&class.serial).map_or(Handle::NULL, |found| found.handle())
}

pub fn configure(t: &mut Thread, class: &'static Class, configuration: Handle) -> bool {
    let (Configurations(all), held) = (class.home.side_table(), class.hold(t, configuration));
    all.lock().insert(class.serial, held);
    true
}

/// HotSpot makes an event's class register itself as it is initialised. Only `EventType.getEventType` can tell, so here that
/// does it, and a program that just commits events does not pay for the JDK's metadata.
pub fn registering_first(_: &'static Method) -> Option<Implementation> {
    Some(around(|t, bytecode, arguments| {
        let class = arguments[1].handle().as_class(t)?;
        if configuration(class).is_null() {
            let registered = REGISTERED.get(t)?;
            let annotation = ANNOTATION.call(t, &[class.into(), registered.into()])?;
            if annotation.handle().is_null() || IS_REGISTERED.call(t, &[annotation])?.bits() != 0 {
                REGISTER_EVENT.call(t, &[class.into()])?;
            }
        }
        t.call(bytecode, arguments)
    }))
}

/// JDK 17 spins a class to write each type of event, from fields that only a recorder adds. Nothing calls it here.
pub fn no_fields(t: &mut Thread, _: Unused, _: Unused) -> Result<Handle> {
    no_classes(t)
}

/// The JDK then lists only the VM's own types of event.
pub fn no_classes(t: &mut Thread) -> Result<Handle> {
    Ok(EMPTY_LIST.call(t, &[])?.handle())
}

pub fn no_writer(_: Unused) {}

/// Until JDK 25 the native methods are not static.
pub mod with_receiver {
    use super::*;
    pub fn process_id(t: &mut Thread, _: Unused) -> Result<Handle> {
        super::process_id(t)
    }

    pub fn no_classes(t: &mut Thread, _: Unused) -> Result<Handle> {
        super::no_classes(t)
    }

    pub fn id_of_name(t: &mut Thread, _: Unused, name: Handle) -> Result<i64> {
        super::id_of_name(t, name)
    }

    pub fn id_of_class(_: Unused, class: &'static Class) -> i64 {
        super::id_of_class(class)
    }

    pub fn configuration(_: Unused, class: &'static Class) -> Handle {
        super::configuration(class)
    }

    pub fn configure(t: &mut Thread, _: Unused, class: &'static Class, configuration: Handle) -> bool {
        super::configure(t, class, configuration)
    }
}
