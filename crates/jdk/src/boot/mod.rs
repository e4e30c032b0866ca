//! Starting the class library, and showing it to the runtime.

mod library;
mod state;
mod tables;

use std::sync::LazyLock;

use grimsey_runtime::{Loader, Result, Thread, vm};
pub use tables::{for_runtime, methods};

use crate::lang::natives::{management, security, signal};
use crate::lang::threads;
use crate::release::common::threads::NEW_SYSTEM_GROUP;
use crate::release::{Step, release};

/// Returns false if the module system has failed to start, and has said why.
pub fn run(t: &mut Thread) -> Result<bool> {
    LazyLock::force(&management::STARTED);
    signal::replace_default_actions();
    state::open();
    vm().classes.bootstrap(t)?;
    for step in release().boot {
        match *step {
            Step::Initialize(classes) => {
                for name in classes {
                    Loader::boot().resolve(t, name.as_bytes())?.initialize(t)?;
                }
            }
            Step::CreateMainThread => {
                let (system, name) = (NEW_SYSTEM_GROUP.construct(t, &[])?, t.new_string("main")?);
                let main = (release().threads.new_main_group)(t, system, name)?;
                threads::start_main(t, system, main)?;
            }
            Step::SetConstants(name, value_of) => {
                let class = Loader::boot().resolve(t, name.as_bytes())?;
                class.initialize(t)?;
                for field in class.fields() {
                    field.store(class.object(t), value_of(field.name));
                }
            }
            Step::Call(method) => {
                method.call(t, &[])?;
            }
            Step::DefinePrivilegedCalls => security::define_privileged_calls(t)?,
            Step::FinishCore => {
                t.prepare_resource_errors()?;
                vm().classes.finish_core();
            }
            Step::StartModules(start) => {
                if !start(t)? {
                    return Ok(false);
                }
                state::close(t)?;
            }
        }
    }
    Ok(true)
}
