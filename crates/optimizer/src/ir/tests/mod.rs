//! The printer, the parser and the verifier.

mod text;
mod verifier;
