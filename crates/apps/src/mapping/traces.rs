//! Printing stack traces with their original names and lines, and with the frames that R8 inlined.

use std::cell::Cell;
use std::collections::BTreeSet;

use grimsey_jdk::bind::around;
use grimsey_jdk::release::common::traces::{
    ELEMENT_CLASS_NAME, ELEMENT_FILE, ELEMENT_LINE, ELEMENT_METHOD, NEW_OUTPUT, PRINT_LINE,
};
use grimsey_profile::{Frame, Retraced};
use grimsey_runtime::known::THROWABLE_MESSAGE;
use grimsey_runtime::{Handle, Implementation, KnownField, KnownMethod, SourceNames, Thread};

use super::Mapping;

static NEW_BUFFER: KnownMethod = KnownMethod::new("java/io/StringWriter", "<init>", "()V");
static BUFFERED: KnownMethod = KnownMethod::new("java/io/StringWriter", "toString", "()Ljava/lang/String;");
static NEW_PRINTER: KnownMethod = KnownMethod::new("java/io/PrintWriter", "<init>", "(Ljava/io/Writer;)V");

thread_local! {
    /// Set while a trace is printed as a device prints it, so that no frame is translated twice.
    static IS_PRINTING: Cell<bool> = const { Cell::new(false) };
}

fn frame_of(t: &Thread, element: Handle) -> Frame {
    let text = |field: &KnownField<Handle>| field.of(element.obj(t)).map(|text| text.string_lossy());
    let (class, method) = (text(&ELEMENT_CLASS_NAME).unwrap_or_default(), text(&ELEMENT_METHOD).unwrap_or_default());
    Frame { class, method, file: text(&ELEMENT_FILE), line: ELEMENT_LINE.get(t, element) }
}

/// Reads a line of a trace as its indentation and its frame.
fn parse_frame(line: &str) -> Option<(&str, Frame)> {
    let rest = line.trim_start_matches('\t');
    let (name, place) = rest.strip_prefix("at ")?.strip_suffix(')')?.split_once('(')?;
    let (class, method) = name.rsplit('/').next()?.rsplit_once('.')?;
    let numbered = place.rsplit_once(':').and_then(|(file, number)| Some((file, number.parse().ok()?)));
    let (file, number) = numbered.unwrap_or((place, if place == "Native Method" { -2 } else { -1 }));
    let frame = Frame { class: class.into(), method: method.into(), file: Some(file.into()), line: number };
    Some((&line[..line.len() - rest.len()], frame))
}

/// Splits the line that names an exception into what comes before its class, that class, and its message.
fn parse_heading(line: &str) -> (&str, &str, &str) {
    let rest = line.trim_start_matches('\t');
    let rest = ["Caused by: ", "Suppressed: "].iter().find_map(|label| rest.strip_prefix(label)).unwrap_or(rest);
    let (class, message) = rest.split_at(rest.find(':').unwrap_or(rest.len()));
    (&line[..line.len() - rest.len()], class, message)
}

impl Mapping {
    fn has_frame(&self, frame: &Frame) -> bool {
        self.original_class(&frame.class.replace('.', "/")).is_some() || !self.override_names(frame).is_empty()
    }

    /// What the source calls a method outside the app that has been renamed: several names if overloads share the new one.
    fn override_names(&self, frame: &Frame) -> BTreeSet<String> {
        let overrides = self.overrides.read();
        let methods = overrides.get(&frame.class.replace('.', "/")).into_iter().flatten();
        let namesakes = methods.filter(|(shipped, _)| shipped.split('(').next() == Some(&frame.method));
        namesakes.map(|(_, own)| own.clone()).collect()
    }

    pub(super) fn retrace_frames(&self, thrown: Option<&str>, frames: &[Frame]) -> Vec<Retraced> {
        let mut all = Vec::new();
        for retraced in self.lines.retrace(thrown, frames) {
            let names = self.override_names(&retraced.frame);
            if names.is_empty() {
                all.push(retraced);
                continue;
            }
            for (number, method) in names.into_iter().enumerate() {
                all.push(Retraced { frame: Frame { method, ..retraced.frame.clone() }, is_alternative: number > 0 });
            }
        }
        all
    }

    /// The lines for neighbouring frames, without their indentation. `thrown` is the class of the exception if they are its
    /// first frames.
    pub fn retrace(&self, thrown: Option<&str>, frames: &[Frame]) -> Vec<String> {
        let line = |it: &Retraced| format!("{}at {}", if it.is_alternative { "<OR> " } else { "" }, it.frame);
        self.retrace_frames(thrown, frames).iter().map(line).collect()
    }

    /// Works on the text, as R8's retrace does, so that `... 2 more` counts the frames that a device has.
    fn retrace_text(&self, trace: &str) -> String {
        let of_app = |line| parse_frame(line).filter(|(_, frame)| self.has_frame(frame));
        let lines: Vec<_> = trace.split_terminator('\n').map(|line| (line, of_app(line))).collect();
        let (mut retraced, mut thrown) = (Vec::new(), None);
        for run in lines.chunk_by(|one, next| one.1.is_some() && next.1.is_some()) {
            let Some((indentation, _)) = &run[0].1 else {
                let (label, class, message) = parse_heading(run[0].0);
                if !label.trim_start().is_empty() || retraced.is_empty() {
                    thrown = Some(class);
                    retraced.push(format!("{label}{}{message}", self.heading_class(class)));
                } else {
                    // The rest of a message is no frame, and leaves the next one the first.
                    if parse_frame(run[0].0).is_some() {
                        thrown = None;
                    }
                    retraced.push(run[0].0.to_owned());
                }
                continue;
            };
            let frames: Vec<Frame> = run.iter().filter_map(|line| Some(line.1.as_ref()?.1.clone())).collect();
            retraced.extend(self.retrace(thrown.take(), &frames).iter().map(|line| format!("{indentation}{line}")));
        }
        retraced.join("\n")
    }

    /// `Throwable.toString` gives the original name already, but a class may have a `toString` of its own.
    fn heading_class(&self, printed: &str) -> String {
        let name = printed.replace('.', "/");
        match self.original_class(&name) {
            Some(original) if self.shipped_class(&name) == name => original.replace('/', "."),
            _ => printed.to_owned(),
        }
    }

    /// What takes the place of the method through which traces are printed.
    pub fn trace_printer(&'static self) -> Implementation {
        around(|t, original, arguments| {
            let buffer = NEW_BUFFER.construct(t, &[])?;
            let printer = NEW_PRINTER.construct(t, &[buffer.into()])?;
            let output = NEW_OUTPUT.construct(t, &[printer.into()])?;
            let is_nested = IS_PRINTING.replace(true);
            let printed = t.call(original, &[arguments[0], output.into()]);
            IS_PRINTING.set(is_nested);
            printed?;
            let shipped = BUFFERED.call(t, &[buffer.into()])?.handle().obj(t).string_lossy();
            let text = if is_nested { shipped.trim_end().to_owned() } else { self.retrace_text(&shipped) };
            let text = t.new_string(&text)?;
            PRINT_LINE.call(t, &[arguments[1], text.into()])
        })
    }
    /// What takes the place of `Throwable.toString`.
    pub fn throwable_describer(&'static self) -> Implementation {
        around(|t, original, arguments| {
            let (text, shipped) = (t.call(original, arguments)?, arguments[0].handle().obj(t).class().java_name());
            let Some(name) = self.original_class(&shipped.replace('.', "/")) else { return Ok(text) };
            let message: Vec<u16> = text.handle().obj(t).string_units().skip(shipped.encode_utf16().count()).collect();
            Ok(t.new_string_utf16(&[name.replace('/', ".").encode_utf16().collect(), message].concat())?.into())
        })
    }

    /// What takes the place of `StackTraceElement.toString`. Test runners and loggers print the elements one by one.
    pub fn frame_describer(&'static self) -> Implementation {
        around(|t, original, arguments| {
            let mut frame = frame_of(t, arguments[0].handle());
            if IS_PRINTING.get() || !self.has_frame(&frame) {
                return t.call(original, arguments);
            }
            let mut text = self.retrace(None, std::slice::from_ref(&frame)).join("\n\t");
            // A trace leaves out a frame that R8 has made, but an element needs some text.
            if text.is_empty() {
                frame.class = self.class(&frame.class.replace('.', "/")).replace('/', ".");
                text = frame.to_string();
            }
            Ok(t.new_string(text.strip_prefix("at ").unwrap_or(&text))?.into())
        })
    }
}

pub(super) fn message_of(t: &Thread, error: Handle) -> String {
    THROWABLE_MESSAGE.of(error.obj(t)).map(|message| message.string_lossy()).unwrap_or_default()
}
