//! Sizes as `java` spells them, and HotSpot's rules for the size of the heap.

use crate::{Flags, Result, mistake};

/// A quarter of a small memory would be of little use, so a larger share is taken to reach this.
const SMALL_HEAP: u64 = 128 << 20;
const LEAST_HEAP: u64 = 2 << 20;
/// What `-XX:+AggressiveHeap` leaves to the system.
const LEFT_OVER: u64 = 160 << 20;

/// Reads `512m`, `0x20000000` and the like.
pub fn parse_size(text: &str) -> Option<u64> {
    let unit = ['k', 'm', 'g', 't'].iter().position(|unit| text.ends_with([*unit, unit.to_ascii_uppercase()]));
    let number = &text[..text.len() - usize::from(unit.is_some())];
    let (digits, radix) = number.strip_prefix("0x").or(number.strip_prefix("0X")).map_or((number, 10), |hex| (hex, 16));
    if digits.starts_with('+') {
        return None;
    }
    let count = u64::from_str_radix(digits, radix).ok()?;
    count.checked_mul(1 << unit.map_or(0, |unit| 10 * (unit + 1)))
}

#[derive(Debug, PartialEq, Eq)]
pub struct HeapSizes {
    /// Zero leaves it to the collector.
    pub initial: u64,
    pub max: u64,
    /// Whether `max` is the user's own number.
    pub is_explicit: bool,
}

impl HeapSizes {
    /// `memory` gives the size of the machine or the container, which takes time to find.
    pub fn of(flags: &Flags, memory: impl FnOnce() -> u64) -> Result<HeapSizes> {
        let size = |name| flags.number(name).filter(|&size| size > 0);
        let memory = std::cell::LazyCell::new(|| size("MaxRAM").unwrap_or_else(memory));
        let percentage = |kind: &str| {
            let fraction = flags.number(&format!("{kind}RAMFraction")).map(|parts| 100.0 / parts.max(1) as f64);
            flags.fraction(&format!("{kind}RAMPercentage")).or(fraction)
        };
        let share = |percentage: f64| (*memory as f64 * percentage / 100.0) as u64;
        let asked = size("InitialHeapSize").max(size("MinHeapSize"));
        let explicit = flags.number("MaxHeapSize");
        let max = explicit.unwrap_or_else(|| {
            let usual = match share(percentage("Min").unwrap_or(50.0)) {
                _ if flags.is_on("AggressiveHeap", false) => (*memory / 2).min(memory.saturating_sub(LEFT_OVER)),
                small if small < SMALL_HEAP => small,
                _ => share(percentage("Max").unwrap_or(25.0)).max(SMALL_HEAP),
            };
            usual.min(size("ErgoHeapSizeLimit").unwrap_or(u64::MAX)).max(asked.unwrap_or(0)).max(LEAST_HEAP)
        });
        let initial = asked.or_else(|| percentage("Initial").map(|percentage| share(percentage).min(max)));
        match initial.unwrap_or(0) {
            _ if max < LEAST_HEAP => mistake("-Xmx: the size must be at least 2m"),
            initial if initial > max => mistake("-Xms is larger than -Xmx"),
            initial => Ok(HeapSizes { initial, max, is_explicit: explicit.or(asked).is_some() }),
        }
    }
}
