//! `--batch`: a line of JSON in, a line of JSON out. The worker sees a line only once it has answered the one before.

use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::os::fd::AsFd;

use super::request::Line;
use super::{Answer, Options, Supervisor};

/// Returns the exit status: 1 if any line failed. Each answer is written at once, so a script can wait for it.
pub fn serve(supervisor: &mut Supervisor, options: &Options) -> io::Result<u8> {
    let mut requests = BufReader::new(File::from(io::stdin().as_fd().try_clone_to_owned()?));
    let (mut has_failed, mut number, usual_timeout) = (false, 0u64, options.timeout());
    while let Some(text) = next_line(&mut requests, supervisor)? {
        number += 1;
        let text = text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&text).trim_ascii();
        if text.is_empty() {
            continue;
        }
        let line = Line::read(text);
        let id = line.as_ref().ok().and_then(Line::id).map(|id| format!(r#""id":{id},"#));
        let answer = match line.and_then(|line| line.timeout()) {
            Ok(timeout) => supervisor.ask(text, timeout.or(usual_timeout)),
            Err(problem) => Answer::from(problem),
        };
        let label = format!(r#""line":{number},{}"#, id.unwrap_or_default().replace(['\r', '\t'], " "));
        has_failed |= supervisor.streams.answer(&label, &answer)? != 0;
    }
    Ok(has_failed.into())
}

/// The code's threads are served while there is nothing to read.
fn next_line(requests: &mut BufReader<File>, supervisor: &mut Supervisor) -> io::Result<Option<Vec<u8>>> {
    let mut line = Vec::new();
    while !line.ends_with(b"\n") {
        if requests.buffer().is_empty() {
            supervisor.idle_until_readable(requests.get_ref().as_fd());
        }
        if requests.fill_buf()?.is_empty() {
            return Ok((!line.is_empty()).then_some(line));
        }
        let taken = requests.buffer().read_until(b'\n', &mut line)?;
        requests.consume(taken);
    }
    Ok(Some(line))
}
