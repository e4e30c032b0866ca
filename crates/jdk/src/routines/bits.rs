//! Gathering and scattering the bits of a number.

use super::x86_64::Bmi2;

pub fn compress(cpu: Bmi2, value: u64, mask: u64) -> i64 {
    cpu.extract(value, mask) as i64
}

pub fn expand(cpu: Bmi2, value: u64, mask: u64) -> i64 {
    cpu.deposit(value, mask) as i64
}

pub fn compress_int(cpu: Bmi2, value: u32, mask: u32) -> u32 {
    cpu.extract(value.into(), mask.into()) as u32
}

pub fn expand_int(cpu: Bmi2, value: u32, mask: u32) -> u32 {
    cpu.deposit(value.into(), mask.into()) as u32
}
