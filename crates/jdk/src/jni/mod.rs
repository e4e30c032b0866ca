//! JNI, and the `libjvm.so` that native libraries link against.
