//! Lowers and checks every method of the DEX files and APKs named on the command line, and reports the time taken.

use std::error::Error;
use std::time::{Duration, Instant};

use grimsey_bytecode::access::{ABSTRACT, NATIVE};
use grimsey_bytecode::dex::DexClasses;
use grimsey_dex::DexFile;
use grimsey_dex::archive::Archive;

#[derive(Default)]
struct Totals {
    classes: usize,
    methods: usize,
    instructions: usize,
    lowered: usize,
    failures: usize,
    opening: Duration,
    reading: Duration,
    lowering: Duration,
}

fn timed<T>(total: &mut Duration, job: impl FnOnce() -> T) -> T {
    let start = Instant::now();
    let result = job();
    *total += start.elapsed();
    result
}

fn lower_all(name: &str, bytes: &[u8], totals: &mut Totals) -> Result<(), Box<dyn Error>> {
    for dex in timed(&mut totals.opening, || DexFile::parse_all(name, bytes))? {
        let classes = timed(&mut totals.opening, || DexClasses::new(dex.clone()))?;
        for index in 0..dex.class_count() {
            let class = timed(&mut totals.reading, || classes.class(index))?;
            assert_eq!(classes.find(class.name), Some(index));
            totals.classes += 1;
            class.source.details()?;
            for field in 0..class.fields.len() {
                class.source.field_details(field)?;
            }
            for (at, method) in class.methods.iter().enumerate() {
                class.source.method_details(at)?;
                if method.flags & (ABSTRACT | NATIVE) != 0 {
                    continue;
                }
                totals.methods += 1;
                match timed(&mut totals.lowering, || class.source.lower(at))
                    .and_then(|body| body.check().map(|()| body))
                {
                    Ok(body) => totals.lowered += body.insns.len(),
                    Err(error) => {
                        totals.failures += 1;
                        println!("{}.{}: {error}", class.name.escape_ascii(), method.name.escape_ascii());
                    }
                }
            }
            for method in dex.class_data(&dex.class_def(index)?)?.methods() {
                totals.instructions += dex.code(method)?.map_or(0, |code| code.instructions().count());
            }
        }
    }
    Ok(())
}

fn main() -> Result<(), Box<dyn Error>> {
    for path in std::env::args().skip(1) {
        let (bytes, mut totals) = (std::fs::read(&path)?, Totals::default());
        if DexFile::has_magic(&bytes) {
            lower_all(&path, &bytes, &mut totals)?;
        } else {
            let archive = Archive::parse(&path, &bytes)?;
            for entry in archive.dex_entries()? {
                lower_all(&archive.location(&entry), &archive.read(&entry)?, &mut totals)?;
            }
        }
        let Totals { classes, methods, instructions, lowered, failures, opening, reading, lowering } = totals;
        println!(
            "{path}: opened in {opening:.0?}; {classes} classes, {} ns each; {methods} methods, {failures} refused; \
             {instructions} instructions became {lowered}, {} ns each",
            reading.as_nanos() / classes.max(1) as u128,
            lowering.as_nanos() / instructions.max(1) as u128,
        );
    }
    Ok(())
}
