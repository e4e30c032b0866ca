//! What the targets for class files and for the verifier share.

use grimsey_bytecode::access::{ABSTRACT, NATIVE};
use grimsey_bytecode::verify::{self, Subject};
use grimsey_bytecode::{Body, ClassDef, HeldLocals, Liveness, Reg};

/// The methods that can be lowered. Each must keep the guarantees that the tiers rely on.
pub fn bodies<'a>(class: &ClassDef<'a>) -> Vec<(usize, Body<'a>)> {
    let with_code = (0..class.methods.len()).filter(|&index| class.methods[index].flags & (ABSTRACT | NATIVE) == 0);
    // The methods of a DEX file may all share one body, so taking every one would time the harness.
    let bodies: Vec<_> =
        with_code.take(32).filter_map(|index| Some((index, class.source.lower(index).ok()?))).collect();
    for (_, body) in &bodies {
        check(body);
    }
    bodies
}

/// Verifies each method as if every assumption held, and as if none could be judged yet.
pub fn verify(class: &ClassDef<'_>) {
    for (index, body) in bodies(class) {
        let [trusting, waiting] = [Some(true), None].map(|verdict| {
            let mut body = body.clone();
            let open = verify::method(&mut body, Subject::of(class, index), &mut |_| verdict).ok()?;
            check(&body);
            for open in open.iter() {
                _ = (&body.symbols[usize::from(open.source.0)], open.get(&body).refusal());
            }
            Some(open)
        });
        assert!(waiting.is_none() || trusting.is_some_and(|open| open.is_empty()));
    }
}

fn check(body: &Body<'_>) {
    body.check().unwrap_or_else(|error| panic!("{error}\n{body}"));
    let (live, with_locals) = (Liveness::new(body), Liveness::with_locals(body));
    HeldLocals::until(body, None);
    // The collector reads these, so each must have been written.
    assert!(with_locals.before(0).iter().all(|reg| body.parameters.contains(&Reg::Ref(reg))), "{body}");
    for index in 0..body.insns.len() as u32 {
        assert!(live.before(index).iter().all(|reg| with_locals.before(index).contains(reg)), "{body}");
    }
}
