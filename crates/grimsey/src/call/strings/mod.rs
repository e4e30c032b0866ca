//! `grimsey strings`: finds the calls of an app's string decoders, and makes each one as a line of a batch.

mod changes;
mod constants;
mod decoders;
mod sites;

use std::collections::HashMap;
use std::ffi::OsString;
use std::io;
use std::path::Path;
use std::time::{Duration, Instant};

use grimsey::ErrorKind;
use grimsey_probe::Pattern;
use serde_json::json;

use super::{Answer, Options, Problem, Supervisor, escaped};
use crate::inspect::Program;
use sites::Site;

pub const HELP: &str = include_str!("help.txt");

const DEFAULT_TIMEOUT: &str = "--timeout=10";
/// A decoder that has timed out or crashed this often is given up on.
const MAX_LOST_VMS: u32 = 3;
const PROGRESS_PERIOD: Duration = Duration::from_secs(2);
const START_APP: &[u8] = br#"{"method": "android.app.ActivityThread.currentApplication"}"#;

#[derive(Default)]
pub struct Search {
    decoders: Pattern,
    is_json: bool,
}

/// Takes out the command's own options. The rest are those of a batch.
pub fn split_options(words: Vec<OsString>) -> Result<(Search, Vec<OsString>), String> {
    let (mut search, mut rest) = (Search::default(), vec!["--batch".into(), DEFAULT_TIMEOUT.into()]);
    let mut words = words.into_iter();
    while let Some(word) = words.next() {
        let text = word.to_string_lossy().into_owned();
        match text.split_once('=').map_or((&*text, None), |(name, value)| (name, Some(value.to_owned()))) {
            ("--json", None) => search.is_json = true,
            ("--decoder", attached) => {
                let value = attached.or_else(|| Some(words.next()?.to_string_lossy().into_owned()));
                search.decoders.add(&value.filter(|it| !it.trim().is_empty()).ok_or("--decoder needs a method")?);
            }
            ("--batch" | "--args" | "--receiver" | "--as-caller", _) => {
                return Err(format!("{text} is for grimsey call"));
            }
            _ if super::options::is_valued(&word) => rest.extend([word].into_iter().chain(words.next())),
            _ if text.starts_with('-') => rest.push(word),
            _ => return Err(format!("{text} is not an option: name the app with -cp, and a decoder with --decoder")),
        }
    }
    Ok((search, rest))
}

pub fn find(search: &Search, options: &Options) -> Result<Vec<Site>, Problem> {
    let path = options.class_path.as_ref().ok_or_else(|| Problem::new(ErrorKind::Options, "-cp is needed"))?;
    let program = Program::open(path, options.value_of("--mapping").map(Path::new));
    let program = program.map_err(|error| Problem::new(ErrorKind::Start, escaped(&error)))?;
    let sites = sites::find(&program, &search.decoders);
    match search.decoders.unused().next() {
        Some(name) => Err(Problem::new(ErrorKind::Lookup, format!("--decoder {name}: the app calls no such method"))),
        None => Ok(sites),
    }
}

/// Returns the exit status. A string that cannot be decoded is a result, and no failure of the command.
pub fn decode(supervisor: &mut Supervisor, options: &Options, search: &Search, sites: &[Site]) -> io::Result<u8> {
    let mut starts_app = options.vm.iter().any(|option| option == "--android");
    let (mut is_started, mut lost_vms, mut decoded, mut shown) =
        (false, HashMap::<&str, u32>::new(), 0, Instant::now());
    let width =
        |column: fn(&Site) -> &String| sites.iter().map(|site| column(site).chars().count()).max().unwrap_or(0).min(60);
    let (callers, decoders) = (width(|site| &site.caller), width(|site| &site.decoder));
    if !search.is_json && !sites.is_empty() {
        supervisor
            .streams
            .out
            .write(format!("{:callers$}  {:>5}  {:decoders$}  RESULT\n", "CALLER", "PC", "DECODER").as_bytes())?;
    }
    for (done, site) in sites.iter().enumerate() {
        let losses = lost_vms.entry(&site.decoder).or_default();
        let answer = match &site.request {
            Err(cause) => Answer::from(Problem::new(ErrorKind::Argument, cause)),
            Ok(_) if *losses == MAX_LOST_VMS => Problem::new(
                ErrorKind::Timeout,
                format!("not run: {MAX_LOST_VMS} calls of this decoder have timed out or crashed"),
            )
            .into(),
            Ok(request) => {
                // A decoder may need what the app sets up as it starts.
                if starts_app && !is_started {
                    let started = supervisor.ask(START_APP, options.timeout());
                    if let Err(problem) = started.outcome {
                        supervisor
                            .streams
                            .say(format!("grimsey: warning: the app did not start: {}", problem.summary()));
                    }
                    starts_app = supervisor.has_vm();
                }
                let answer = supervisor.ask(request.as_bytes(), options.timeout());
                is_started = supervisor.has_vm();
                *losses += u32::from(!is_started);
                answer
            }
        };
        decoded += usize::from(answer.outcome.is_ok());
        let line = if search.is_json {
            format!(
                r#"{{"caller":{},"pc":{},"decoder":{},{}}}"#,
                json!(site.caller),
                site.pc,
                json!(site.decoder),
                answer.json_members()
            )
        } else {
            let result =
                answer.outcome.as_ref().map_or_else(|it| format!("failed: {}", it.summary()), |it| it.text.clone());
            format!("{:callers$}  {:>5}  {:decoders$}  {result}", site.caller, site.pc, site.decoder)
        };
        supervisor.streams.out.write((escaped(&line.replace('\n', "\\u000a")) + "\n").as_bytes())?;
        supervisor.streams.report(&answer.denials);
        if shown.elapsed() > PROGRESS_PERIOD {
            supervisor.streams.say(format!("grimsey: {} of {} calls", done + 1, sites.len()));
            shown = Instant::now();
        }
    }
    supervisor.streams.say(match sites.len() {
        0 => "grimsey: no call of a likely decoder has constant arguments; name a method with --decoder".to_owned(),
        all => format!("grimsey: decoded {decoded} of {all} calls"),
    });
    Ok(0)
}
