//! The JDK's JMX agent, which `-Dcom.sun.management…` starts before `main`, and a command at any time.

use std::ffi::OsStr;

use grimsey_runtime::{Handle, KnownMethod, Result, Thread, Value};

use super::command_line::{Arguments, Form, Parameter};
use super::commands::{self, Output};
use super::flags;
use crate::bind::{jdk, platform_text};
use crate::lang::agents;
use crate::release::common::management::{
    AGENT_MODULE, AGENT_STATUS, START_AGENT, START_LOCAL_AGENT, START_REMOTE_AGENT, STOP_REMOTE_AGENT,
};

static SET_PROPERTY: KnownMethod =
    KnownMethod::new("java/util/Properties", "setProperty", "(Ljava/lang/String;Ljava/lang/String;)Ljava/lang/Object;");

macro_rules! settings {
    ($($name:literal)*) => { &[$(Parameter::new(Form::Valued, $name, concat!("As -Dcom.sun.management.", $name))),*] };
}

pub(super) const SETTINGS: &[Parameter] = settings!("config.file" "jmxremote.host" "jmxremote.port" "jmxremote.rmi.port"
    "jmxremote.ssl" "jmxremote.registry.ssl" "jmxremote.authenticate" "jmxremote.password.file" "jmxremote.login.config"
    "jmxremote.access.file" "jmxremote.ssl.enabled.cipher.suites" "jmxremote.ssl.enabled.protocols"
    "jmxremote.ssl.need.client.auth" "jmxremote.ssl.config.file" "jmxremote.autodiscovery" "jdp.port" "jdp.address"
    "jdp.source_addr" "jdp.ttl" "jdp.pause" "jdp.name");

pub fn start_if_asked(t: &mut Thread) -> Result<()> {
    if flags::given().is_on("ManagementServer", false) {
        // A program that is a module need not have resolved it.
        agents::load_module(t, AGENT_MODULE)?;
        START_AGENT.call(t, &[])?;
    }
    Ok(())
}

fn call(t: &mut Thread, method: &KnownMethod, arguments: &[Value]) -> Output {
    commands::need_thread_object(t)?;
    agents::load_module(t, AGENT_MODULE)?;
    commands::text_from(t, method, arguments)
}

pub(super) fn start_remote(t: &mut Thread, given: &Arguments) -> Output {
    let settings: Vec<_> = given.0.iter().map(|(name, value)| format!("com.sun.management.{name}={value}")).collect();
    let settings = t.new_string(&settings.join(","))?;
    call(t, &START_REMOTE_AGENT, &[settings.into()])
}

pub(super) fn start_local(t: &mut Thread, _: &Arguments) -> Output {
    call(t, &START_LOCAL_AGENT, &[])
}

pub(super) fn stop_remote(t: &mut Thread, _: &Arguments) -> Output {
    call(t, &STOP_REMOTE_AGENT, &[])
}

pub(super) fn status(t: &mut Thread, _: &Arguments) -> Output {
    call(t, &AGENT_STATUS, &[])
}

/// What `VirtualMachine.getAgentProperties` has before any agent has added to it.
pub(crate) fn fill_properties(t: &mut Thread, properties: Handle) -> Result<Handle> {
    let (config, none) = (&jdk().config, OsStr::new(""));
    let arguments = config.vm_arguments.join(OsStr::new(" "));
    for (key, value) in [("sun.java.command", config.command()), ("sun.jvm.args", &*arguments), ("sun.jvm.flags", none)]
    {
        let (key, value) = (t.new_string(key)?, platform_text::string(t, value)?);
        SET_PROPERTY.call(t, &[properties.into(), key.into(), value.into()])?;
    }
    Ok(properties)
}
