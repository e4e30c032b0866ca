//! Sizes as the `java` launcher spells them, and the default size of the heap.

use std::path::{Path, PathBuf};

use grimsey_runtime::gc::MAX_HEAP;

/// Reads `512m` and the like.
pub fn parse_size(text: &str) -> Option<usize> {
    let digits = text.trim_end_matches(char::is_alphabetic);
    let unit = ["", "k", "m", "g", "t"].iter().position(|unit| unit.eq_ignore_ascii_case(&text[digits.len()..]))?;
    digits.parse::<usize>().ok()?.checked_mul(1 << (10 * unit))
}

/// A quarter of the machine's memory, or of the container's, as on HotSpot.
pub fn default_max_heap() -> usize {
    memory_limit(Path::new("/")).map_or(1 << 30, heap_for)
}

/// A quarter of a small memory would be of little use, so up to half is taken to reach 128 MiB.
fn heap_for(memory: usize) -> usize {
    (memory / 4).max((memory / 2).min(128 << 20)).clamp(16 << 20, MAX_HEAP)
}

/// The least of the machine's memory and the limits of this process's cgroup and its ancestors, in files under `root`.
fn memory_limit(root: &Path) -> Option<usize> {
    let read = |path: &Path| {
        let bytes = std::fs::read(root.join(path.strip_prefix("/").unwrap_or(path))).unwrap_or_default();
        String::from_utf8_lossy(&bytes).into_owned()
    };
    let [machine, groups, mounts] =
        ["/proc/meminfo", "/proc/self/cgroup", "/proc/self/mountinfo"].map(|path| read(Path::new(path)));
    let machine = machine.split_whitespace().nth(1).and_then(|kib| parse_size(&format!("{kib}k")));
    let files = mounts.lines().filter_map(|mount| limit_files(mount, &groups)).flatten();
    files.filter_map(|file| parse_size(read(&file).trim())).chain(machine).min()
}

/// The files that limit this process under one line of `mountinfo`, given the text of `/proc/self/cgroup`.
fn limit_files(mount: &str, groups: &str) -> Option<Vec<PathBuf>> {
    let has_memory = |list: &str| list.split(',').any(|name| name == "memory");
    let (place, filesystem) = mount.split_once(" - ")?;
    let (is_unified, file) = match filesystem.split(' ').collect::<Vec<_>>()[..] {
        ["cgroup2", ..] => (true, "memory.max"),
        ["cgroup", _, options] if has_memory(options) => (false, "memory.limit_in_bytes"),
        _ => return None,
    };
    let own = groups.lines().find_map(|line| {
        let (controllers, path) = line.split_once(':')?.1.split_once(':')?;
        (if is_unified { controllers.is_empty() } else { has_memory(controllers) }).then_some(path)
    })?;
    let mut paths = place.split(' ').skip(3).map(|path| path.replace("\\040", " ").replace("\\134", "\\"));
    let (mounted, mount_point) = (paths.next()?, PathBuf::from(paths.next()?));
    // A container may be told its group's name on the host, and yet have only that group mounted.
    let below = Path::new(own).strip_prefix(mounted).unwrap_or(Path::new(""));
    Some(below.ancestors().map(|group| mount_point.join(group).join(file)).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    const V1: &str = "40 36 0:36 /docker/a /cg/memory rw shared:9 - cgroup cgroup rw,memory\n";
    const V2: &str = "22 1 8:1 / / rw - ext4 /dev/sda1 rw\n46 36 0:42 / /c\\040g rw - cgroup2 cgroup2 rw\n";

    /// On a machine of 8,192 bytes.
    fn limit(mounts: &str, groups: &str, limits: &[(&str, &str)]) -> Option<usize> {
        let root = tempfile::tempdir().unwrap();
        let proc =
            [("proc/meminfo", "MemTotal:  8 kB\n"), ("proc/self/mountinfo", mounts), ("proc/self/cgroup", groups)];
        for (path, text) in proc.iter().chain(limits) {
            let path = root.path().join(path);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(path, text).unwrap();
        }
        memory_limit(root.path())
    }

    #[test]
    fn the_tightest_of_a_unified_group_and_its_ancestors_counts() {
        let files = [("c g/a/b/memory.max", "max\n"), ("c g/a/memory.max", "700\n"), ("c g/other/memory.max", "5\n")];
        assert_eq!(limit(V2, "0::/a/b\n", &files), Some(700));
        assert_eq!(limit(V2, "0::/\n", &files), Some(8192));
        assert_eq!(limit(V2, "0::/\n", &[("c g/memory.max", "900\n")]), Some(900));
    }

    #[test]
    fn a_version_1_group_is_found_below_what_is_mounted() {
        let files = [("cg/memory/memory.limit_in_bytes", "600\n"), ("cg/memory/b/memory.limit_in_bytes", "300\n")];
        let both = format!("{V2}{V1}");
        assert_eq!(limit(&both, "5:cpu:/x\n4:memory:/docker/a/b\n0::/\n", &files), Some(300));
        assert_eq!(limit(V1, "4:memory:/elsewhere\n", &files), Some(600));
        let unlimited = [("cg/memory/memory.limit_in_bytes", "9223372036854771712\n")];
        assert_eq!(limit(V1, "4:memory:/docker/a\n", &unlimited), Some(8192));
    }

    #[test]
    fn a_small_container_gives_the_heap_a_larger_share() {
        assert_eq!([100, 400, 4096].map(|mib| heap_for(mib << 20) >> 20), [50, 128, 1024]);
    }

    #[test]
    fn a_size_has_one_unit_of_either_case() {
        assert_eq!(["7", "7k", "7M", "7g"].map(parse_size), [Some(7), Some(7 << 10), Some(7 << 20), Some(7 << 30)]);
        assert_eq!(["", "m", "7mb", "-7m", "1.5g", "99999999999t"].map(parse_size), [None; 6]);
    }
}
