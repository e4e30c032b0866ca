//! `grimsey methods`.

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;

use grimsey_bytecode::{Constant, Symbol, access, mutf8};
use grimsey_probe::Pattern;
use serde_json::json;

use super::{Member, Program};

const MODIFIERS: [(u16, &str); 7] = [
    (access::PUBLIC, "public"),
    (access::PROTECTED, "protected"),
    (access::PRIVATE, "private"),
    (access::STATIC, "static"),
    (access::ABSTRACT, "abstract"),
    (access::NATIVE, "native"),
    (access::SYNTHETIC, "synthetic"),
];

#[derive(clap::Args)]
#[command(after_help = "Examples:
  grimsey methods -cp app.apk 'com.example.*.decode'
  grimsey methods -cp app.apk '([B)Ljava/lang/String;'
  grimsey methods -cp app.apk --uses Cipher.init")]
pub struct Args {
    /// The .apk, .aab, .aar, .dex and .jar files and folders, with ':' between; also -cp
    #[arg(long, value_name = "PATH")]
    class_path: OsString,
    /// A part of pkg.Cls.name, or of pkg.Cls.name(I)V if it has a parenthesis; * is any text, and a comma means or
    pattern: Option<String>,
    /// Only methods whose code has a string, a call or a field that matches this
    #[arg(long, value_name = "PATTERN")]
    uses: Option<String>,
    /// Print and search the names from before R8
    #[arg(long, value_name = "FILE")]
    mapping: Option<PathBuf>,
    /// Print a line of JSON for each method
    #[arg(long)]
    json: bool,
}

fn pattern(text: Option<&String>) -> Option<Pattern> {
    let mut pattern = Pattern::default();
    pattern.add(text?);
    Some(pattern).filter(|pattern| !pattern.is_empty())
}

pub fn run(args: Args) -> ExitCode {
    super::finish(list(&args))
}

fn list(args: &Args) -> Result<Vec<String>, String> {
    let program = Program::open(&args.class_path, args.mapping.as_deref())?;
    let (wanted, used) = (pattern(args.pattern.as_ref()), pattern(args.uses.as_ref()));
    let mut lines = Vec::new();
    for method in program.methods() {
        let (source, shipped) = (program.source_name(&method.reference()), Program::shipped_name(&method.reference()));
        if wanted.as_ref().is_some_and(|it| !it.matches_signature(&source) && !it.matches_signature(&shipped))
            || used.as_ref().is_some_and(|used| !uses(&program, method, used))
        {
            continue;
        }
        let modifiers: Vec<_> = MODIFIERS.iter().filter(|it| method.def().flags & it.0 != 0).map(|it| it.1).collect();
        lines.push(if args.json {
            let size = method.class.source.code_length(method.index);
            json!({"method": source, "shipped": shipped, "modifiers": modifiers, "size": size}).to_string()
        } else {
            format!("{source}\t{}", modifiers.join(" ")).trim_end().to_owned()
        });
    }
    if lines.is_empty() {
        eprintln!("grimsey: no method matches, of the {} that the class path has", program.methods().count());
    }
    Ok(lines)
}

fn uses(program: &Program, method: Member, pattern: &Pattern) -> bool {
    method.body().iter().flat_map(|body| &body.symbols).any(|symbol| match symbol {
        Symbol::Field { member, .. } | Symbol::Method { member, .. } => {
            pattern.matches_signature(&program.source_name(member))
                || pattern.matches_signature(&Program::shipped_name(member))
        }
        Symbol::Constant(Constant::String(text)) => {
            pattern.matches_name(&(mutf8::decode_lossy(text).replace('/', ".") + "("))
        }
        _ => false,
    })
}
