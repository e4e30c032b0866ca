//! The memory and the processors that this process may use: the machine's, unless a cgroup allows less.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicI32, AtomicI64, Ordering::*};

use super::clock::monotonic_nanos;
use super::state::jdk;

/// Programs ask in their inner loops, and limits can change while they run. HotSpot keeps an answer as long.
const FRESH_NANOS: i64 = 20_000_000;

static OWN: LazyLock<Groups> = LazyLock::new(|| Groups::under(Path::new("/")));

/// The folders of this process's cgroups and of their ancestors, each with whether it is of version 2.
struct Groups {
    memory: Vec<(PathBuf, bool)>,
    cpu: Vec<(PathBuf, bool)>,
}

/// In bytes.
pub fn memory(heeds_container: bool) -> u64 {
    // SAFETY: it only reads a value.
    let pages = unsafe { libc::sysconf(libc::_SC_PHYS_PAGES) };
    let machine = u64::try_from(pages).map_or(4 << 30, |pages| pages * grimsey_os::page_size() as u64);
    let limit = if heeds_container { OWN.memory_limit() } else { None };
    limit.map_or(machine, |limit| limit.min(machine))
}

pub extern "C" fn processors() -> i32 {
    static COUNT: AtomicI32 = AtomicI32::new(1);
    static STALE_AT: AtomicI64 = AtomicI64::new(0);
    let behavior = &jdk().config.behavior;
    if let Some(count) = behavior.processors {
        return count as i32;
    }
    let now = monotonic_nanos();
    if now >= STALE_AT.load(Acquire) {
        let quota = if behavior.heeds_container { OWN.processor_limit() } else { None };
        COUNT.store(quota.unwrap_or(u64::MAX).min(allowed_processors()).max(1) as i32, Relaxed);
        STALE_AT.store(now + FRESH_NANOS, Release);
    }
    COUNT.load(Relaxed)
}

pub extern "C" fn is_heeded() -> bool {
    jdk().config.behavior.heeds_container
}

pub extern "C" fn has_limits() -> bool {
    is_heeded() && (memory(true) < memory(false) || OWN.processor_limit().is_some())
}

/// Those in the process's affinity mask.
fn allowed_processors() -> u64 {
    let mut mask = [0u64; 128];
    // SAFETY: the size is the mask's.
    unsafe { libc::sched_getaffinity(std::process::id() as i32, size_of_val(&mask), mask.as_mut_ptr().cast()) };
    mask.iter().map(|word| u64::from(word.count_ones())).sum()
}

fn read(path: &Path) -> String {
    String::from_utf8_lossy(&std::fs::read(path).unwrap_or_default()).into_owned()
}

impl Groups {
    fn under(root: &Path) -> Groups {
        let [groups, mounts] = ["proc/self/cgroup", "proc/self/mountinfo"].map(|path| read(&root.join(path)));
        let of = |controller| {
            let folders = mounts.lines().filter_map(|mount| folders(mount, &groups, controller)).flatten();
            let rooted = |folder: &Path| root.join(folder.strip_prefix("/").unwrap_or(folder));
            folders.map(|(folder, is_unified)| (rooted(&folder), is_unified)).collect()
        };
        Groups { memory: of("memory"), cpu: of("cpu") }
    }

    fn memory_limit(&self) -> Option<u64> {
        let limit = |(folder, is_unified): &(PathBuf, bool)| {
            read(&folder.join(if *is_unified { "memory.max" } else { "memory.limit_in_bytes" })).trim().parse().ok()
        };
        self.memory.iter().filter_map(limit).min()
    }

    /// A part of a processor counts as a whole one.
    fn processor_limit(&self) -> Option<u64> {
        let limit = |(folder, is_unified): &(PathBuf, bool)| {
            let text = read(&folder.join(if *is_unified { "cpu.max" } else { "cpu.cfs_quota_us" }));
            let mut words = text.split_whitespace();
            let quota: u64 = words.next()?.parse().ok()?;
            let period = words.next().map_or_else(|| read(&folder.join("cpu.cfs_period_us")), str::to_owned);
            Some(quota.div_ceil(period.trim().parse().ok().filter(|&period| period > 0)?))
        };
        self.cpu.iter().filter_map(limit).min()
    }
}

/// The groups that bind this process under one line of `mountinfo`, given the text of `/proc/self/cgroup`.
fn folders(mount: &str, groups: &str, controller: &str) -> Option<Vec<(PathBuf, bool)>> {
    let has_controller = |list: &str| list.split(',').any(|name| name == controller);
    let (place, filesystem) = mount.split_once(" - ")?;
    let is_unified = match filesystem.split(' ').collect::<Vec<_>>()[..] {
        ["cgroup2", ..] => true,
        ["cgroup", _, options] if has_controller(options) => false,
        _ => return None,
    };
    let own = groups.lines().find_map(|line| {
        let (controllers, path) = line.split_once(':')?.1.split_once(':')?;
        (if is_unified { controllers.is_empty() } else { has_controller(controllers) }).then_some(path)
    })?;
    let mut paths = place.split(' ').skip(3).map(|path| path.replace("\\040", " ").replace("\\134", "\\"));
    let (mounted, mount_point) = (paths.next()?, PathBuf::from(paths.next()?));
    // A container may be told its group's name on the host, and yet have only that group mounted.
    let below = Path::new(own).strip_prefix(mounted).unwrap_or(Path::new(""));
    Some(below.ancestors().map(|group| (mount_point.join(group), is_unified)).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    const V1: &str = "40 36 0:36 /docker/a /cg/memory rw shared:9 - cgroup cgroup rw,memory\n\
                      41 36 0:37 / /cg/cpu rw - cgroup cgroup rw,cpu,cpuacct\n";
    const V2: &str = "22 1 8:1 / / rw - ext4 /dev/sda1 rw\n46 36 0:42 / /c\\040g rw - cgroup2 cgroup2 rw\n";

    /// Of memory, and of processors.
    fn limits(mounts: &str, groups: &str, files: &[(&str, &str)]) -> (Option<u64>, Option<u64>) {
        let root = tempfile::tempdir().unwrap();
        for (path, text) in [("proc/self/mountinfo", mounts), ("proc/self/cgroup", groups)].iter().chain(files) {
            let path = root.path().join(path);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(path, text).unwrap();
        }
        let groups = Groups::under(root.path());
        (groups.memory_limit(), groups.processor_limit())
    }

    #[test]
    fn the_tightest_of_a_unified_group_and_its_ancestors_counts() {
        let files = [("c g/a/b/memory.max", "max\n"), ("c g/a/memory.max", "700\n"), ("c g/other/memory.max", "5\n")];
        assert_eq!(limits(V2, "0::/a/b\n", &files).0, Some(700));
        assert_eq!(limits(V2, "0::/\n", &files).0, None);
        assert_eq!(limits(V2, "0::/\n", &[("c g/memory.max", "900\n")]).0, Some(900));
    }

    #[test]
    fn a_version_1_group_is_found_below_what_is_mounted() {
        let files = [("cg/memory/memory.limit_in_bytes", "600\n"), ("cg/memory/b/memory.limit_in_bytes", "300\n")];
        let both = format!("{V2}{V1}");
        assert_eq!(limits(&both, "5:cpu:/x\n4:memory:/docker/a/b\n0::/\n", &files).0, Some(300));
        assert_eq!(limits(V1, "4:memory:/elsewhere\n", &files).0, Some(600));
    }

    #[test]
    fn a_quota_is_rounded_up() {
        let files = [("c g/a/cpu.max", "150000 100000\n"), ("c g/cpu.max", "max 100000\n")];
        assert_eq!([limits(V2, "0::/a\n", &files).1, limits(V2, "0::/\n", &files).1], [Some(2), None]);
        for (quota, count) in [("20000\n", Some(1)), ("300000\n", Some(3)), ("300001\n", Some(4)), ("-1\n", None)] {
            let files = [("cg/cpu/cpu.cfs_quota_us", quota), ("cg/cpu/cpu.cfs_period_us", "100000\n")];
            assert_eq!(limits(V1, "3:cpu,cpuacct:/\n", &files).1, count);
        }
    }
}
