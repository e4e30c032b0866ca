//! The rows that every release's table has. A row says all that is special about its method; see
//! [`Row`](crate::bind::Row). A native method that no row gives code is left to its library.

#[macro_use]
mod lang;
#[macro_use]
mod library;
#[macro_use]
mod management;
#[macro_use]
mod reflection;
#[macro_use]
mod unsafe_access;
#[macro_use]
mod vectors;
