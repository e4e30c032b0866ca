//! Lowers and checks every method of the class files under a folder, and says how long that took.
//!
//! `cargo run --release -p grimsey-bytecode --example lower_classes -- FOLDER`; given one file, it lists the methods.

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::{Duration, Instant};

use grimsey_bytecode::{Body, ClassDef, Name, Result, Symbol, access, classfile, spin};

type Parser = fn(&[u8]) -> Result<ClassDef<'_>>;

fn find_classes(path: &Path, found: &mut Vec<PathBuf>) -> std::io::Result<()> {
    if path.is_dir() {
        for entry in path.read_dir()? {
            find_classes(&entry?.path(), found)?;
        }
    } else if path.extension().is_some_and(|extension| extension == "class") && !path.ends_with("module-info.class") {
        found.push(path.to_owned());
    }
    Ok(())
}

#[derive(Default)]
struct Totals {
    parsing: Duration,
    lowering: Duration,
    methods: u128,
    insns: u128,
    sites: u32,
    spun: u32,
}

fn lower_all(bytes: &[u8], parse: Parser, list: bool, totals: &mut Totals) -> Result<()> {
    let start = Instant::now();
    let class = parse(bytes)?;
    totals.parsing += start.elapsed();
    class.source.details()?;
    for field in 0..class.fields.len() {
        class.source.field_details(field)?;
    }
    for (index, method) in class.methods.iter().enumerate() {
        class.source.method_details(index)?;
        if method.flags & (access::ABSTRACT | access::NATIVE) == 0 {
            let start = Instant::now();
            let body = class.source.lower(index)?;
            totals.lowering += start.elapsed();
            totals.methods += 1;
            totals.insns += body.insns.len() as u128;
            if list {
                println!("{}{} {body}", method.name.escape_ascii(), method.descriptor.escape_ascii());
            }
            body.check()?;
            spin_all(&body, class.name, totals)?;
        }
    }
    Ok(())
}

fn spin_all(body: &Body, host: Name, totals: &mut Totals) -> Result<()> {
    for symbol in &body.symbols {
        let Symbol::CallSite(site) = symbol else { continue };
        totals.sites += 1;
        if let Some(bytes) =
            spin::lambda(site, spin::Resolved { is_serializable: false, is_as_named: true }, host, b"Spun")
                .or_else(|| spin::concat(site, b"Spun"))
        {
            totals.spun += 1;
            lower_all(&bytes, classfile::parse, false, &mut Totals::default())?;
        }
    }
    Ok(())
}

fn main() -> std::io::Result<ExitCode> {
    let mut paths = Vec::new();
    for root in std::env::args().skip(1) {
        find_classes(root.as_ref(), &mut paths)?;
    }
    let mut status = ExitCode::SUCCESS;
    for (label, parse) in [("checked", classfile::parse as Parser), ("trusted", classfile::parse_trusted)] {
        let mut totals = Totals::default();
        for path in &paths {
            if let Err(error) = lower_all(&std::fs::read(path)?, parse, paths.len() == 1, &mut totals) {
                eprintln!("{}: {error}", path.display());
                status = ExitCode::FAILURE;
            }
        }
        let Totals { parsing, lowering, methods, insns, sites, spun } = totals;
        let per_class = parsing.as_nanos() / paths.len().max(1) as u128;
        let [per_method, per_insn] = [methods, insns].map(|count| lowering.as_nanos() / count.max(1));
        print!("{label}: {} classes at {per_class} ns; ", paths.len());
        println!("{methods} methods at {per_method} ns; {insns} instructions at {per_insn} ns");
        println!("{spun} of {sites} call sites need no java.lang.invoke");
    }
    Ok(status)
}
