//! The diagnostic commands, which `jcmd` and the `DiagnosticCommand` bean run. Names and layouts are HotSpot's.

use crate::release::jdk25::management::{PRINT_POLLERS, PRINT_SCHEDULER};
use std::ffi::OsStr;
use std::fmt::Write;
use std::path::Path;

use grimsey_runtime::gc::{self, Cause, Collection, Pool};
use grimsey_runtime::{Handle, KnownMethod, Thread, Thrown, Value, vm};

use super::command_line::Form::{Optional, Required, Switch, Valued};
use super::command_line::{self, Arguments, Parameter};
use super::{flags, heap_dump, histogram, jmx_agent, memory_beans};
use crate::bind::{JdkVersion, jdk};
use crate::lang::natives::management::STARTED;
use crate::lang::{thread_dump, threads};
use crate::release::common::management::SERIALIZE_PROPERTIES;
use crate::release::jdk21::management::{DUMP_THREADS, DUMP_THREADS_TO_JSON};

static RUN_FINALIZATION: KnownMethod = KnownMethod::new("java/lang/System", "runFinalization", "()V");

pub enum Failure {
    /// The request is wrong, or is for what grimsey lacks.
    Refused(String),
    Failed(String),
    Thrown(Thrown),
}

impl From<Thrown> for Failure {
    fn from(thrown: Thrown) -> Failure {
        Failure::Thrown(thrown)
    }
}

pub type Output = Result<String, Failure>;

/// Who may run a command through the bean, beside the tools that attach.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Access {
    NoBean,
    /// Under a security manager these two need the `ManagementPermission` of that name.
    Monitor,
    Control,
    /// It needs the permission to read all properties.
    Properties,
}

pub struct Command {
    pub name: &'static str,
    pub description: &'static str,
    pub access: Access,
    pub parameters: &'static [Parameter],
    run: fn(&mut Thread, &Arguments) -> Output,
}

macro_rules! commands {
    ($($name:literal $access:ident $description:literal $parameters:expr => $run:expr;)*) => {
        &[$(Command { name: $name, description: $description, access: Access::$access, parameters: $parameters, run: $run }),*]
    };
}

const ALL_OBJECTS: Parameter = Parameter::new(Switch, "-all", "Include dead objects, and do not collect first");
const OVERWRITE: Parameter = Parameter::new(Switch, "-overwrite", "Replace the file if it exists");
const PARALLEL: Parameter = Parameter::new(Valued, "-parallel", "Has no effect: one thread does the work");
const FILE: Parameter = Parameter::new(Required, "filename", "The file to write; %p is the id of the process");

const COMMANDS: &[Command] = commands! {
    "GC.class_histogram" Monitor "Count the objects of each class." &[ALL_OBJECTS, PARALLEL]
        => |t, given| Ok(histogram::text(t, !given.is_on("-all")));
    "GC.heap_dump" NoBean "Write the heap to an HPROF file."
        &[ALL_OBJECTS, Parameter::new(Valued, "-gz", "Compress, at a level from 1 to 9"), OVERWRITE, PARALLEL, FILE]
        => heap_dump_command;
    "GC.heap_info" Monitor "Show the sizes of the heap." &[] => heap_info;
    "GC.run" Monitor "Collect the whole heap." &[] => |t, _| {
        gc::collect_for(t, Collection::Major, Cause::Command);
        Ok(String::new())
    };
    "GC.run_finalization" Monitor "Call System.runFinalization." &[] => |t, _| text_from(t, &RUN_FINALIZATION, &[]);
    "JVMTI.agent_load" Control "Load a native agent, or a Java agent's JAR."
        &[Parameter::new(Required, "library path", "The agent's file"), Parameter::new(Optional, "agent option", "For the agent")]
        => agent_load;
    "ManagementAgent.start" NoBean "Start the JMX agent for remote clients." jmx_agent::SETTINGS => jmx_agent::start_remote;
    "ManagementAgent.start_local" NoBean "Start the JMX agent for local clients." &[] => jmx_agent::start_local;
    "ManagementAgent.status" Monitor "Show the JMX agent's state." &[] => jmx_agent::status;
    "ManagementAgent.stop" NoBean "Stop the JMX agent for remote clients." &[] => jmx_agent::stop_remote;
    "Thread.dump_to_file" Monitor "Write all threads, virtual ones too, to a file."
        &[OVERWRITE, Parameter::new(Valued, "-format", "plain or json"), FILE] => threads_to_file;
    "Thread.print" Monitor "Show the platform threads, with their stacks and deadlocks."
        &[Parameter::new(Switch, "-l", "Show java.util.concurrent's locks"), Parameter::new(Switch, "-e", "Has no effect")]
        => |t, given| Ok(thread_dump::text(t, given.is_on("-l")));
    "Thread.vthread_pollers" Monitor "Show the pollers for virtual threads' input and output." &[]
        => |t, _| text_from(t, &PRINT_POLLERS, &[]);
    "Thread.vthread_scheduler" Monitor "Show the scheduler of virtual threads." &[] => |t, _| text_from(t, &PRINT_SCHEDULER, &[]);
    "VM.command_line" Monitor "Show how the VM was started." &[] => |_, _| Ok(command_line());
    "VM.flags" Monitor "Show the -XX: flags." &[Parameter::new(Switch, "-all", "Show those that have their defaults too")]
        => |_, given| Ok(flags::listing(given.is_on("-all")));
    "VM.set_flag" Control "Change a flag."
        &[Parameter::new(Required, "flag name", "The flag"), Parameter::new(Optional, "string value", "Its value")]
        => |_, given| set_flag(given.text("flag name"), given.text("string value"));
    "VM.system_properties" Properties "Show the system properties." &[] => |t, _| text_from(t, &SERIALIZE_PROPERTIES, &[]);
    "VM.uptime" Monitor "Show for how long the VM has run." &[]
        => |_, _| Ok(format!("{:.3} s\n", STARTED.elapsed().as_secs_f64()));
    "VM.version" Monitor "Show the versions of grimsey and of the JDK." &[]
        => |_, _| Ok(format!("grimsey version {}\nJDK {}\n", env!("CARGO_PKG_VERSION"), jdk().config.installation.version()));
    "help" Monitor "List the commands, or describe one."
        &[Parameter::new(Switch, "-all", "Describe each in a line"), Parameter::new(Optional, "command name", "The command")]
        => help;
};

pub fn all() -> impl Iterator<Item = &'static Command> {
    // The JDK's own code does these.
    COMMANDS.iter().filter(|command| match command.name {
        "Thread.dump_to_file" => jdk().version != JdkVersion::Jdk17,
        "Thread.vthread_pollers" | "Thread.vthread_scheduler" => jdk().version == JdkVersion::Jdk25,
        _ => true,
    })
}

pub fn find(name: &str) -> Result<&'static Command, Failure> {
    let refusal = || {
        Failure::Refused(format!("Unknown diagnostic command: grimsey has no {name}; 'help' lists those that it has"))
    };
    all().find(|command| command.name == name).ok_or_else(refusal)
}

/// Runs a command for each line.
pub fn run_lines(t: &mut Thread, lines: &str) -> Output {
    lines.lines().filter(|line| !line.trim_start().starts_with('#')).map(|line| run(t, line, |_| true)).collect()
}

pub fn run(t: &mut Thread, line: &str, is_permitted: fn(&Command) -> bool) -> Output {
    let words = command_line::words(line).map_err(Failure::Refused)?;
    let Some((name, words)) = words.split_first() else { return Ok(String::new()) };
    let command = find(name)?;
    if !is_permitted(command) {
        return Err(Failure::Refused(format!("{name} is only for tools that attach")));
    }
    (command.run)(t, &Arguments::parse(command.parameters, words).map_err(Failure::Refused)?)
}

/// Call before running Java.
pub fn need_thread_object(t: &mut Thread) -> Result<(), Thrown> {
    if t.object().is_null() { threads::adopt_as_daemon(t, "Attach Listener") } else { Ok(()) }
}

/// Calls a static method that gives a string, its bytes, or nothing.
pub fn text_from(t: &mut Thread, method: &KnownMethod, arguments: &[Value]) -> Output {
    need_thread_object(t)?;
    let result: Handle = method.call(t, arguments)?.handle();
    Ok(match result.get(t) {
        Some(bytes) if bytes.is_array() => String::from_utf8_lossy(bytes.elements()).into_owned(),
        Some(string) => string.string_lossy(),
        None => String::new(),
    })
}

pub fn load_agent(t: &mut Thread, library: &str, is_path: bool, options: &str) -> Output {
    if !flags::given().is_on("EnableDynamicAgentLoading", true) {
        let reason = "Dynamic agent loading is not enabled. Use -XX:+EnableDynamicAgentLoading to launch target VM.";
        return Err(Failure::Failed(reason.into()));
    }
    need_thread_object(t)?;
    let status = jdk().config.tools.load_agent(t, library, is_path, options).map_err(Failure::Failed)?;
    Ok(format!("return code: {status}\n"))
}

fn agent_load(t: &mut Thread, given: &Arguments) -> Output {
    match (given.text("library path"), given.get("agent option")) {
        (jar, Some(options)) if jar.ends_with(".jar") => {
            load_agent(t, "instrument", false, &format!("{jar}={options}"))
        }
        (jar, None) if jar.ends_with(".jar") => load_agent(t, "instrument", false, jar),
        (library, options) => load_agent(t, library, true, options.unwrap_or_default()),
    }
}

pub fn set_flag(name: &str, value: &str) -> Output {
    flags::change(name, value, flags::BY_TOOL).map(|()| String::new()).map_err(Failure::Failed)
}

pub fn gzip_level(text: Option<&str>) -> Result<u32, Failure> {
    let Some(text) = text else { return Ok(0) };
    let level = text.parse().ok().filter(|level| (1..=9).contains(level));
    level.ok_or_else(|| Failure::Refused(format!("Compression level out of range (1-9): {text}")))
}

pub fn dump_heap(t: &mut Thread, request: heap_dump::Request) -> Output {
    let mut lines = String::new();
    let is_written = heap_dump::write_and_tell(t, request, &mut |line| _ = writeln!(lines, "{line}"));
    if is_written { Ok(lines) } else { Err(Failure::Failed(lines.trim_end().into())) }
}

fn file_name(given: &Arguments) -> String {
    given.text(FILE.name).replace("%p", &std::process::id().to_string())
}

fn heap_dump_command(t: &mut Thread, given: &Arguments) -> Output {
    let (file, gzip_level) = (file_name(given), gzip_level(given.get("-gz"))?);
    let (only_live, overwrites) = (!given.is_on("-all"), given.is_on("-overwrite"));
    dump_heap(t, heap_dump::Request { path: Path::new(&file), only_live, overwrites, gzip_level })
}

fn threads_to_file(t: &mut Thread, given: &Arguments) -> Output {
    let method = match given.get("-format") {
        None | Some("plain" | "text") => &DUMP_THREADS,
        Some("json") => &DUMP_THREADS_TO_JSON,
        Some(other) => return Err(Failure::Refused(format!("-format={other}: the choices are plain and json"))),
    };
    let file = t.new_string(&file_name(given))?;
    text_from(t, method, &[file.into(), given.is_on("-overwrite").into()])
}

fn heap_info(t: &mut Thread, _: &Arguments) -> Output {
    let (heap, sizes) = (gc::usage(t), vm().collector.history.sizes(t));
    let [total, used, max] = [heap.capacity, heap.used, heap.max].map(|bytes| bytes >> 10);
    let mut text = format!(" heap   total {total}K, used {used}K, max {max}K\n");
    for (pool, size) in Pool::ALL.into_iter().zip(sizes) {
        let (name, indent) = (memory_beans::name_of(pool), if pool.is_heap() { "  " } else { " " });
        let _ = writeln!(text, "{indent}{name:<15} used {}K, committed {}K", size.used >> 10, size.committed >> 10);
    }
    Ok(text)
}

fn command_line() -> String {
    let config = &jdk().config;
    format!(
        "VM Arguments:\njvm_args: {}\njava_command: {}\njava_class_path (initial): {}\nLauncher Type: SUN_STANDARD\n",
        config.vm_arguments.join(OsStr::new(" ")).display(),
        config.command().display(),
        config.application.class_path_property().display()
    )
}

fn help(_: &mut Thread, given: &Arguments) -> Output {
    let Some(name) = given.get("command name") else {
        let line = |command: &Command| match given.is_on("-all") {
            true => format!("{}\n\t{}\n\n", command.name, command.description),
            false => format!("{}\n", command.name),
        };
        let list: String = all().map(line).collect();
        return Ok(format!(
            "The following commands are available:\n{list}\nFor more information about a specific command use 'help <command>'.\n"
        ));
    };
    let command = find(name)?;
    let (mut syntax, mut details) = (String::new(), String::new());
    for Parameter { name, description, form } in command.parameters {
        syntax += &match form {
            Switch => format!(" [{name}]"),
            Valued => format!(" [{name}=VALUE]"),
            Required => format!(" <{name}>"),
            Optional => format!(" [<{name}>]"),
        };
        let _ = writeln!(details, "\t{name} : {description}");
    }
    Ok(format!("{name}\n{}\n\nSyntax: {name}{syntax}\n{details}", command.description))
}
