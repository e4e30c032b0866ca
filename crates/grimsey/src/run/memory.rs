//! Sizes as the `java` launcher spells them, and the default size of the heap.

use grimsey_runtime::gc::MAX_HEAP;

/// Reads `512m` and the like.
pub fn parse_size(text: &str) -> Option<usize> {
    let digits = text.trim_end_matches(char::is_alphabetic);
    let unit = ["", "k", "m", "g", "t"].iter().position(|unit| unit.eq_ignore_ascii_case(&text[digits.len()..]))?;
    digits.parse::<usize>().ok()?.checked_mul(1 << (10 * unit))
}

/// A quarter of the machine's memory, or of the container's, as on HotSpot.
pub fn default_max_heap() -> usize {
    let read = |path: &str| std::fs::read_to_string(path).unwrap_or_default();
    let machine = read("/proc/meminfo").split_whitespace().nth(1).and_then(|kib| parse_size(&format!("{kib}k")));
    let limits = ["/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"]
        .map(|path| parse_size(read(path).trim()));
    limits.into_iter().chain([machine]).flatten().min().map_or(1 << 30, |memory| (memory / 4).clamp(16 << 20, MAX_HEAP))
}

#[cfg(test)]
mod tests {
    use super::parse_size;

    #[test]
    fn a_size_has_one_unit_of_either_case() {
        assert_eq!(["7", "7k", "7M", "7g"].map(parse_size), [Some(7), Some(7 << 10), Some(7 << 20), Some(7 << 30)]);
        assert_eq!(["", "m", "7mb", "-7m", "1.5g", "99999999999t"].map(parse_size), [None; 6]);
    }
}
