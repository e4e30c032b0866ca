//! What is alike in JDK 17, 21 and 25.

#[macro_use]
mod methods;

pub mod agents;
pub mod boot;
pub mod crypto;
pub mod invoke;
pub mod launcher;
pub mod loaders;
pub mod management;
pub mod reflection;
pub mod system;
pub mod threads;
pub mod traces;
