//! The leaf routines that stand for methods of the JDK in compiled code; see
//! [`Routine`](grimsey_runtime::compiler::Routine).
//!
//! Each is a plain function whose parameters are the method's. One that returns an `Option` declines with `None`, which
//! it must do before any write that the method would not make again. All check their own bounds, apart from those that
//! the JDK hands raw addresses.

pub mod arrays;
pub mod base64;
pub mod big_integer;
mod binding;
pub mod bits;
mod blocks;
pub mod carrier;
pub mod chacha20_poly1305;
pub mod ciphers;
pub mod digests;
pub mod objects;
pub mod raw_memory;
mod stretches;
pub mod strict_math;
pub mod strings;
mod view;
mod x86_64;
