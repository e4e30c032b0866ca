//! The native methods of `java.base` that belong to the VM.
