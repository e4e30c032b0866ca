//! Says at exit how much `--self-verify` has checked, since silence could also mean nothing.

use grimsey_runtime::events::Observer;
use grimsey_runtime::vm;

use crate::output::say;

pub struct VerifiedCalls;

impl Observer for VerifiedCalls {
    fn exiting(&self) {
        let [same, unchecked] = [&vm().stats.verified_calls, &vm().stats.unverified_calls].map(|count| count.get());
        say(&format!("grimsey: {same} calls agree with the interpreter; {unchecked} more could not be checked\n"));
    }
}
