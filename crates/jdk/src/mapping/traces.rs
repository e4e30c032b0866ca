//! Printing stack traces with their original names and lines, and with the frames that R8 inlined.

use std::cell::Cell;

use grimsey_runtime::jdk17::THROWABLE_MESSAGE;
use grimsey_runtime::{Handle, Implementation, KnownField, KnownMethod, Method, Thread};
use proguard::{ProguardMapper, ProguardMapping, StackFrame, StackTrace, Throwable};

use super::Mapping;
use crate::library::jdk;
use crate::natives::around;
use crate::natives::stack_trace::{CLASS_NAME, ELEMENT_NAME, FILE, LINE, METHOD};

static NEW_BUFFER: KnownMethod = KnownMethod::new("java/io/StringWriter", "<init>", "()V");
static BUFFERED: KnownMethod = KnownMethod::new("java/io/StringWriter", "toString", "()Ljava/lang/String;");
static NEW_PRINTER: KnownMethod = KnownMethod::new("java/io/PrintWriter", "<init>", "(Ljava/io/Writer;)V");
static NEW_OUTPUT: KnownMethod =
    KnownMethod::new("java/lang/Throwable$WrappedPrintWriter", "<init>", "(Ljava/io/PrintWriter;)V");
static PRINT_LINE: KnownMethod =
    KnownMethod::new("java/lang/Throwable$PrintStreamOrWriter", "println", "(Ljava/lang/Object;)V");

thread_local! {
    /// Set while a trace is printed as a device prints it, so that no frame is translated twice.
    static IS_PRINTING: Cell<bool> = const { Cell::new(false) };
}

/// A line of a stack trace. The class has dots, and the line is negative as in `StackTraceElement`.
#[derive(Clone)]
pub struct Frame {
    pub class: String,
    pub method: String,
    pub file: Option<String>,
    pub line: i32,
}

impl std::fmt::Display for Frame {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "{}.{}", self.class, self.method)?;
        match (&self.file, self.line) {
            (_, -2) => write!(out, "(Native Method)"),
            (None, _) => write!(out, "(Unknown Source)"),
            (Some(file), 0..) => write!(out, "({file}:{})", self.line),
            (Some(file), _) => write!(out, "({file})"),
        }
    }
}

impl Frame {
    fn of(t: &Thread, element: Handle) -> Frame {
        let text = |field: &KnownField<Handle>| field.of(element.obj(t)).map(|text| text.string_lossy());
        let (class, method) = (text(&CLASS_NAME).unwrap_or_default(), text(&METHOD).unwrap_or_default());
        Frame { class, method, file: text(&FILE), line: LINE.get(t, element) }
    }

    /// Reads a line of a trace as its indentation and its frame.
    fn parse(line: &str) -> Option<(&str, Frame)> {
        let rest = line.trim_start_matches('\t');
        let (name, place) = rest.strip_prefix("at ")?.strip_suffix(')')?.rsplit_once('(')?;
        let (class, method) = name.rsplit('/').next()?.rsplit_once('.')?;
        let (file, number) = match place.rsplit_once(':') {
            Some((file, number)) => (file, number.parse().ok()?),
            None => (place, if place == "Native Method" { -2 } else { -1 }),
        };
        let frame = Frame { class: class.into(), method: method.into(), file: Some(file.into()), line: number };
        Some((&line[..line.len() - rest.len()], frame))
    }
}

impl Mapping {
    pub fn has_frame(&self, frame: &Frame) -> bool {
        self.original_class(&frame.class.replace('.', "/")).is_some()
    }

    /// Translates neighbouring frames of the app together, since an outline's line depends on its caller. `thrown` is the
    /// class of the exception if they are its first frames.
    pub fn retrace(&self, thrown: Option<&str>, frames: &[Frame]) -> Vec<Frame> {
        let mapper = self.frames.get_or_init(|| ProguardMapper::new(ProguardMapping::new(self.text.as_bytes())));
        let shipped = frames.iter().map(|frame| {
            let file = frame.file.as_deref().unwrap_or("Unknown Source");
            // The crate takes 0 for no line, but it is also the first pc. The next is then in the same range.
            let is_first_pc = frame.line == 0 && self.ranged_from_zero.contains(&(&*frame.class, &*frame.method));
            StackFrame::with_file(&frame.class, &frame.method, frame.line.max(is_first_pc.into()) as usize, file)
        });
        let trace = StackTrace::new(thrown.map(Throwable::new), shipped.collect());
        let trace = mapper.remap_stacktrace_typed(&trace);
        let written = trace.frames().iter().filter(|frame| !frame.method_synthesized());
        written
            .map(|frame| Frame {
                class: frame.class().to_owned(),
                method: frame.method().to_owned(),
                file: frame.file().map(str::to_owned),
                line: frame.line().filter(|&line| line > 0).map_or(-1, |line| line as i32),
            })
            .collect()
    }

    /// Works on the text, as R8's retrace does, so that `... 2 more` counts the frames that a device has.
    fn retrace_text(&self, trace: &str) -> String {
        let of_app = |line| Frame::parse(line).filter(|(_, frame)| self.has_frame(frame));
        let lines: Vec<_> = trace.split_terminator('\n').map(|line| (line, of_app(line))).collect();
        let (mut retraced, mut thrown) = (Vec::new(), None);
        for run in lines.chunk_by(|one, next| one.1.is_some() && next.1.is_some()) {
            let Some((indentation, _)) = &run[0].1 else {
                let heading = run[0].0.trim_start();
                let heading =
                    ["Caused by: ", "Suppressed: "].iter().find_map(|it| heading.strip_prefix(it)).unwrap_or(heading);
                thrown = heading.split(':').next();
                retraced.push(run[0].0.to_owned());
                continue;
            };
            let frames: Vec<Frame> = run.iter().filter_map(|line| Some(line.1.as_ref()?.1.clone())).collect();
            retraced.extend(self.retrace(thrown, &frames).iter().map(|frame| format!("{indentation}at {frame}")));
        }
        retraced.join("\n")
    }
}

/// What takes the place of the methods through which traces are printed, if there is a mapping.
pub fn replace(class: &str, name: &str, method: &Method) -> Option<Implementation> {
    let mapping = jdk().launch.mapping.as_ref()?;
    Some(match (class, name) {
        ("java/lang/Throwable", "printStackTrace") if method.descriptor.ends_with(b"$PrintStreamOrWriter;)V") => {
            around(|t, original, arguments| {
                let buffer = NEW_BUFFER.construct(t, &[])?;
                let printer = NEW_PRINTER.construct(t, &[buffer.into()])?;
                let output = NEW_OUTPUT.construct(t, &[printer.into()])?;
                let is_nested = IS_PRINTING.replace(true);
                let printed = t.call(original, &[arguments[0], output.into()]);
                IS_PRINTING.set(is_nested);
                printed?;
                let shipped = BUFFERED.call(t, &[buffer.into()])?.handle().obj(t).string_lossy();
                let text = if is_nested { shipped.trim_end().to_owned() } else { mapping.retrace_text(&shipped) };
                let text = t.new_string(&text)?;
                PRINT_LINE.call(t, &[arguments[1], text.into()])
            })
        }
        ("java/lang/Throwable", "toString") => around(|t, original, arguments| {
            let (text, shipped) = (t.call(original, arguments)?, arguments[0].handle().obj(t).class().java_name());
            let Some(name) = mapping.original_class(&shipped.replace('.', "/")) else { return Ok(text) };
            let message: Vec<u16> = text.handle().obj(t).string_units().skip(shipped.encode_utf16().count()).collect();
            Ok(t.new_string_utf16(&[name.replace('/', ".").encode_utf16().collect(), message].concat())?.into())
        }),
        // Test runners and loggers print the elements one by one.
        (ELEMENT_NAME, "toString") => around(|t, original, arguments| {
            let frame = Frame::of(t, arguments[0].handle());
            let is_shipped = !IS_PRINTING.get() && mapping.has_frame(&frame);
            let frames = if is_shipped { mapping.retrace(None, &[frame]) } else { Vec::new() };
            if frames.is_empty() {
                return t.call(original, arguments);
            }
            Ok(t.new_string(&frames.iter().map(Frame::to_string).collect::<Vec<_>>().join("\n\tat "))?.into())
        }),
        _ => return None,
    })
}

pub(super) fn message_of(t: &Thread, error: Handle) -> String {
    THROWABLE_MESSAGE.of(error.obj(t)).map(|message| message.string_lossy()).unwrap_or_default()
}
