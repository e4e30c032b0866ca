//! The options that show a run to profilers and to people.

use std::ffi::OsString;
use std::path::PathBuf;

use grimsey_jvmti::Agents;
use grimsey_probe::{
    CodeDump, CpuProfile, Deoptimizations, Filter, HotMethods, JitReport, Jitdump, Output, Pattern, PerfMap, Sampler,
    Sink, Trace, VerifiedCalls,
};
use grimsey_runtime::events::Observer;

pub const VALUED: [&str; 7] =
    ["--dump-code", "--cpu-profile", "--jit-report", "--trace", "--no-compile", "--no-optimize", "--optimize-limit"];

#[derive(Default)]
pub struct Tools {
    pub agents: Agents,
    pub perf_map: bool,
    pub jitdump: bool,
    pub hot_methods: bool,
    pub self_verify: bool,
    dumped: Pattern,
    cpu_profile: Option<PathBuf>,
    jit_report: Option<PathBuf>,
    deoptimizations: Option<&'static Deoptimizations>,
    trace: Option<PathBuf>,
    filter: Filter,
}

impl Tools {
    /// Takes one of [`VALUED`].
    pub fn set(&mut self, option: &str, value: OsString) -> Result<(), String> {
        let text = value.to_string_lossy().trim().to_owned();
        match option {
            _ if text.is_empty() => return Err(format!("{option} needs a value")),
            "--cpu-profile" => self.cpu_profile = Some(value.into()),
            "--jit-report" => self.jit_report = Some(value.into()),
            "--trace" => self.trace = Some(value.into()),
            "--dump-code" => self.dumped.add(&text),
            "--no-compile" => self.filter.not_compiled.add(&text),
            "--no-optimize" => self.filter.not_optimized.add(&text),
            _ => self.filter.limit = Some(text.parse().map_err(|_| format!("{option} {text}: a number is needed"))?),
        }
        Ok(())
    }

    /// Saved code knows its place only at calls, has no record of its inlining, and has passed no filter.
    pub fn need_fresh_code(&self) -> bool {
        let is_sampled = self.hot_methods || self.cpu_profile.is_some() || self.jit_report.is_some();
        is_sampled || !self.dumped.is_empty() || self.filter.is_needed()
    }

    /// They are counted only if this is asked before the start.
    pub fn deoptimizations(&mut self) -> &'static Deoptimizations {
        self.deoptimizations.get_or_insert_with(|| Box::leak(Box::default()))
    }

    /// Opens the files.
    pub fn start(mut self) -> Result<Vec<&'static dyn Observer>, String> {
        fn leak(tool: impl Observer + 'static) -> &'static dyn Observer {
            Box::leak(Box::new(tool))
        }
        let report = self.jit_report.take().map(|path| Output::new(path, "the JIT report")).transpose()?;
        let report = report.map(|output| &*Box::leak(Box::new(JitReport::new(output, self.deoptimizations()))));
        let cpu_profile = self.cpu_profile.map(|path| Output::new(path, "the CPU profile")).transpose()?;
        let mut sinks: Vec<Box<dyn Sink>> = Vec::new();
        sinks.extend(cpu_profile.map(|output| Box::new(CpuProfile::new(output)) as _));
        sinks.extend(self.hot_methods.then(|| Box::new(HotMethods::default()) as _));
        sinks.extend(report.map(|report| Box::new(report) as _));

        let observers = [
            self.deoptimizations.map(|counter| counter as &dyn Observer),
            report.map(|report| report as &dyn Observer),
            (!sinks.is_empty()).then(|| leak(Sampler::new(sinks))),
            self.trace.map(|path| Output::new(path, "the trace")).transpose()?.map(Trace::new).map(leak),
            self.perf_map.then(PerfMap::create).transpose()?.map(leak),
            self.jitdump.then(Jitdump::create).transpose()?.map(leak),
            (!self.dumped.is_empty()).then(|| leak(CodeDump(self.dumped))),
            self.self_verify.then(|| leak(VerifiedCalls)),
            self.filter.is_needed().then(|| leak(self.filter)),
        ];
        Ok(observers.into_iter().flatten().collect())
    }
}
