//! The warm cache. Most runs are eager, so that they wait for the optimiser.

use std::fs::{self, File, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::process::Stdio;
use std::time::{Duration, SystemTime};

use crate::Sandbox;
use crate::support::zip::{CompressionMethod, zip};
use crate::support::{files_under, tools, vm};

const JARS: &str = "-cp shop.jar:library.jar:stable.jar Shop";
const ALL: &str = "all\ntotal 3100\nRate is initialised\nscaled 200\ncharge 100\nswap 150\nmix 2982400\n";

impl Sandbox {
    pub fn cached(&self, rest: &str) -> String {
        self.ok(&format!("run --cache c --eager --stats stats.json {rest}"))
    }

    /// Runs `all`, and returns how many pieces of code it has restored.
    #[track_caller]
    fn shop(&self, options: &str) -> u64 {
        assert_eq!(self.cached(&format!("{options} {JARS} all")), ALL);
        self.stat("cache", "optimized_restored")
    }

    fn explanation(&self) -> String {
        self.ok("cache explain --cache c")
    }

    #[track_caller]
    pub fn explains(&self, part: &str) {
        assert!(self.explanation().contains(part), "{part:?} is not in\n{}", self.explanation());
    }

    fn cache_files(&self) -> Vec<PathBuf> {
        files_under(&self.at("c"))
    }

    pub fn cache_file(&self, prefix: &str) -> PathBuf {
        let is_meant = |file: &PathBuf| file.file_name().unwrap().to_str().unwrap().starts_with(prefix);
        self.cache_files().into_iter().find(is_meant).unwrap()
    }

    /// The size of the cache, in bytes.
    fn cache_size(&self) -> u64 {
        self.cache_files().iter().map(|file| fs::metadata(file).unwrap().len()).sum()
    }

    /// Runs `check` after each of several flips of a bit, from the file's head to its last byte.
    pub fn with_flipped_bits(&self, prefix: &str, check: impl Fn()) {
        let file = self.cache_file(prefix);
        let whole = fs::read(&file).unwrap();
        for at in [16, 23, 24, 32, 40, 47, whole.len() / 2, whole.len() - 1] {
            let mut bytes = whole.clone();
            bytes[at] ^= 1;
            fs::write(&file, bytes).unwrap();
            check();
        }
    }
}

fn warmed() -> Sandbox {
    let sandbox = Sandbox::new();
    assert_eq!(sandbox.shop(""), 0);
    sandbox
}

#[test]
fn the_next_run_restores_the_code_also_under_stress() {
    let sandbox = warmed();
    sandbox.explains("It had no entry");
    for options in ["", "--gc-stress 500 --verify-heap"] {
        assert!(sandbox.shop(options) >= 5 && sandbox.stat("cache", "methods_restored") > 100);
        assert!(
            !["total", "scaled", "charge", "swap"]
                .iter()
                .any(|name| sandbox.explanation().contains(&format!("Shop.{name}:")))
        );
    }
    sandbox.shop("--deopt-stress 7");
    sandbox.explains("Its entry was for runs with only --eager");
    assert!(sandbox.shop("--deopt-stress 7") > 0 && sandbox.stat("jit", "deoptimizations") > 0);

    let outputs = [(); 2].map(|()| sandbox.cached("-cp app.apk Sites all"));
    assert!(outputs[0] == outputs[1] && sandbox.stat("cache", "optimized_restored") > 0);
}

#[test]
fn a_changed_callee_and_layout_are_seen_in_a_jar_of_the_same_size_and_time() {
    let sandbox = warmed();
    let before = fs::metadata(sandbox.at("library.jar")).unwrap();
    fs::write(sandbox.at("library.jar"), sandbox.read("edited.jar")).unwrap();
    File::open(sandbox.at("library.jar")).unwrap().set_modified(before.modified().unwrap()).unwrap();
    assert_eq!(fs::metadata(sandbox.at("library.jar")).unwrap().len(), before.len());

    assert_eq!(sandbox.cached(&format!("{JARS} all")), ALL.replace("3100", "3200"));
    sandbox.explains("Shop.total: the file of Price, or of a supertype, has changed");
    assert!(
        sandbox
            .explanation()
            .lines()
            .nth(1)
            .unwrap()
            .ends_with("since the file of Price, or of a supertype, has changed.")
    );
    let explanation = sandbox.explanation();
    assert!(sandbox.stat("cache", "optimized_restored") >= 4);
    assert!(!explanation.contains("Stable.mix:") && !explanation.contains("Shop.charge:"), "{explanation}");
}

#[test]
fn copying_and_touching_keep_the_entries() {
    let sandbox = warmed();
    let restored = sandbox.shop("");
    fs::create_dir(sandbox.at("lib")).unwrap();
    for name in ["shop", "library", "stable"] {
        fs::copy(sandbox.at(&format!("{name}.jar")), sandbox.at(&format!("lib/{name}-2.jar"))).unwrap();
        File::open(sandbox.at(&format!("lib/{name}-2.jar"))).unwrap().set_modified(SystemTime::UNIX_EPOCH).unwrap();
    }
    assert_eq!(sandbox.cached("-cp lib/* Shop all"), ALL);
    assert!(sandbox.stat("cache", "optimized_restored") >= restored.min(5));
    sandbox.explains("It started from the entry of Shop in shop.jar and 2 more");
}

#[test]
fn another_jdk_and_another_build_have_their_own_entries() {
    let sandbox = warmed();
    fs::create_dir(sandbox.at("jdk")).unwrap();
    for part in ["lib", "conf"] {
        std::os::unix::fs::symlink(tools::JDK.home().join(part), sandbox.at("jdk").join(part)).unwrap();
    }
    fs::write(sandbox.at("jdk/release"), format!("JAVA_VERSION=\"{}.0.999\"\n", tools::JDK.release())).unwrap();
    assert_eq!(sandbox.shop("--java-home jdk"), 0);
    sandbox.explains(&format!("Its entry was for JDK {}", tools::JDK.version()));

    // Changes the build id, which follows the header of its ELF note. Another process makes the copy, since a file that
    // this one has open for writing may be inherited by another test's child, and could then not be run.
    let mut start = [0; 4096];
    std::io::Read::read_exact(&mut File::open(env!("CARGO_BIN_EXE_grimsey")).unwrap(), &mut start).unwrap();
    let id = start.windows(8).position(|window| window == b"\x03\0\0\0GNU\0").unwrap() + 8;
    let script = format!(
        "cp \"$0\" other && printf another | dd of=other bs=1 seek={id} conv=notrunc && exec ./other run --cache c --eager {JARS} all"
    );
    let mut other = vm::isolated(std::process::Command::new("sh"));
    other.args(["-c", &script, env!("CARGO_BIN_EXE_grimsey")]).current_dir(sandbox.at("."));
    assert_eq!(vm::run(&mut other).stdout, ALL);
    sandbox.explains("Its entry was for another build of grimsey");
    assert!(sandbox.shop("") > 0);
}

#[test]
fn a_portable_cache_serves_in_another_place() {
    let sandbox = Sandbox::new();
    sandbox.shop("--cpu portable");
    let elsewhere = Sandbox::new();
    fs::rename(sandbox.at("c"), elsewhere.at("c")).unwrap();
    assert!(elsewhere.shop("--cpu portable") >= 5);
    if is_x86_feature_detected!("avx") {
        assert_eq!(elsewhere.shop(""), 0);
        elsewhere.explains("other processor features");
        assert!(elsewhere.stat("cache", "classes_restored") > 100 && elsewhere.stat("cache", "methods_restored") > 100);
        assert!(elsewhere.shop("") >= 5 && elsewhere.shop("--cpu portable") >= 5);
    }
}

#[test]
fn a_large_dex_file_is_inflated_once() {
    let sandbox = Sandbox::new();
    // What follows the size in its header is not read.
    let dex = [sandbox.read("first.dex"), vec![0; 1 << 20]].concat();
    fs::write(sandbox.at("large.apk"), zip(CompressionMethod::DEFLATE, &[("classes.dex", dex)])).unwrap();
    for _ in 0..2 {
        assert_eq!(sandbox.ok("run --cache c -cp large.apk Sites none"), "0\n");
        assert_eq!(sandbox.ok("cache list --cache c").matches("an inflated DEX file").count(), 1);
    }
}

#[test]
fn a_folded_value_and_a_new_subclass_are_checked() {
    let sandbox = warmed();
    let expected = ALL.replace("all", "dear").replace("scaled 200", "scaled 600").replace("charge 100", "charge 10000");
    assert_eq!(sandbox.cached(&format!("-Dfactor=3 {JARS} dear")), expected);
    sandbox.explains("Shop.scaled: Shop$Rate.FACTOR has another value: it was 1, and is 3");
    sandbox.explains("Shop.charge: int Shop$Till.fee() has other overriders");
    // Here the subclass arrives while the restored code is in use.
    assert!(sandbox.cached(&format!("{JARS} all dear")).contains("charge 10000\n"));
    assert!(sandbox.stat("jit", "invalidations") > 0);
}

#[test]
fn classes_of_a_programs_own_loader_are_served() {
    let sandbox = Sandbox::new();
    let outputs = [(); 2].map(|()| sandbox.cached("-cp shop.jar Shop loader"));
    assert!(outputs[0] == outputs[1] && sandbox.stat("cache", "optimized_restored") > 0);
    assert!(!sandbox.explanation().contains("Stable.mix:"), "{}", sandbox.explanation());
    assert_eq!(sandbox.cached("-cp shop.jar Shop loader loader"), outputs[0].repeat(2));
}

#[test]
fn the_code_of_a_loader_that_has_died_is_kept() {
    let sandbox = Sandbox::new();
    sandbox.cached("-cp shop.jar Shop loader collect collect");
    assert!(sandbox.stat("classes", "unloaded") > 0);
    sandbox.cached("-cp shop.jar Shop");
    sandbox.explains("Stable.mix: its class was not loaded");
}

#[test]
fn baseline_code_is_restored_unless_it_is_damaged() {
    let sandbox = warmed();
    let share = || {
        sandbox.shop("");
        sandbox.stat("cache", "baseline_restored") * 100 / sandbox.stat("jit", "baseline_methods")
    };
    assert_eq!(share(), 0);
    assert!(share() > 80);
    for file in sandbox.cache_files().into_iter().filter(|file| file.to_str().unwrap().contains("/pack-")) {
        fs::write(file, "damaged").unwrap();
    }
    assert_eq!(share(), 0);
    assert!(share() > 80);
}

#[test]
fn nothing_is_saved_of_a_file_that_is_overwritten_during_the_run() {
    let sandbox = Sandbox::new();
    let mut child = sandbox.waiting("run --cache c --eager -cp app.apk Sites all wait");
    fs::write(sandbox.at("app.apk"), sandbox.read("app.apk")).unwrap();
    assert!(child.wait().unwrap().success());
    sandbox.explains("app.apk was changed or touched during the run");
    assert!(!sandbox.ok("cache list --cache c").contains("Sites in app.apk"));
}

#[test]
fn the_surroundings_are_the_new_runs() {
    let sandbox = Sandbox::new();
    let outputs =
        [("1", "a", "de", "Asia/Tokyo"), ("2", "b", "fr", "Europe/Oslo")].map(|(factor, name, language, zone)| {
            fs::create_dir(sandbox.at(name)).unwrap();
            let path = format!("../{name}/../shop.jar");
            let line =
                format!("run --cache ../c -Dfactor={factor} -Duser.language={language} -cp {path} Shop surroundings");
            let output =
                vm::run(sandbox.command(&line).current_dir(sandbox.at(name)).env("SHOP", name).env("TZ", zone)).stdout;
            assert!(output.contains(&format!("[{factor}, {name}, {name}, {language}, {zone}, {path}]")), "{output}");
            output.lines().last().unwrap().to_owned()
        });
    assert_ne!(outputs[0], outputs[1]);
    sandbox.explains("The JDK's modules were restored");
}

#[test]
fn restored_modules_are_like_fresh_ones() {
    let sandbox = Sandbox::new();
    let modules = |options: &str| sandbox.ok(&format!("run {options} -cp shop.jar Shop modules"));
    let fresh = modules("");
    assert_eq!([modules("--cache c"), modules("--cache c --verify-heap --gc-stress 5000")], [&*fresh; 2]);
    sandbox.explains("The JDK's modules were restored");
    assert!(modules("--cache c --add-modules java.se").contains("module java.se "));
    sandbox.explains("an option changes them");
}

#[test]
fn counts_add_up_over_runs() {
    let sandbox = Sandbox::new();
    let has_code = |steps: &str| {
        sandbox.ok(&format!("run --cache c -cp shop.jar Shop {steps}"));
        // A run that does not call it tells whether there is code for it.
        sandbox.ok("run --cache c -cp shop.jar Shop");
        sandbox.explanation().contains("Shop.lukewarm: it was not called")
    };
    assert!(!has_code("lukewarm") && !has_code("lukewarm"));
    assert!((0..20).any(|_| has_code("lukewarm pause")));
}

#[test]
fn damage_anywhere_is_ignored_and_repaired() {
    let sandbox = warmed();
    let files: Vec<_> = sandbox.cache_files().into_iter().map(|file| (fs::read(&file).unwrap(), file)).collect();
    let flip = |at: usize| {
        move |bytes: &mut Vec<u8>| {
            let at = at % bytes.len();
            bytes[at] ^= 1 << (at % 8);
        }
    };
    let spoil = |damage: &dyn Fn(&mut Vec<u8>)| {
        for (bytes, file) in &files {
            let mut bytes = bytes.clone();
            damage(&mut bytes);
            fs::write(file, bytes).unwrap();
        }
        sandbox.ok("cache list --cache c");
        sandbox.shop("")
    };
    let mut random = fastrand::Rng::with_seed(1);
    for at in [0, 8, 16, 30].into_iter().chain((0..4).map(|_| random.usize(..))) {
        spoil(&flip(at));
    }
    spoil(&|bytes| bytes.clear());
    spoil(&|bytes| bytes.truncate(bytes.len() / 2));
    assert_eq!(spoil(&|bytes| *bytes = b"not ours".to_vec()), 0);
    sandbox.explains("Its entry was damaged");
    assert!(sandbox.shop("") > 0);
}

#[test]
fn sixteen_processes_share_it_and_some_are_killed() {
    let sandbox = warmed();
    let start =
        |_| sandbox.command(&format!("run --cache c --eager {JARS} all")).stdout(Stdio::piped()).spawn().unwrap();
    for child in (0..16).map(start).collect::<Vec<_>>() {
        assert_eq!(String::from_utf8(child.wait_with_output().unwrap().stdout).unwrap(), ALL);
    }
    for delay in (0..6).map(|step| Duration::from_micros(step * step * 400)) {
        // It saves right after its last line.
        let mut child = start(0);
        std::io::Read::read_exact(child.stdout.as_mut().unwrap(), &mut [0; ALL.len()]).unwrap();
        std::thread::sleep(delay);
        child.kill().unwrap();
        child.wait().unwrap();
    }
    assert!(sandbox.shop("") >= 5);
}

#[test]
fn it_is_private_and_may_be_read_only_or_missing() {
    let sandbox = warmed();
    let set_mode = |path: &PathBuf, mode| fs::set_permissions(path, Permissions::from_mode(mode)).unwrap();
    let (folder, files) = (sandbox.at("c"), sandbox.cache_files());
    assert!(files.iter().chain([&folder]).all(|path| fs::metadata(path).unwrap().permissions().mode() & 0o077 == 0));

    set_mode(&folder, 0o500);
    assert!(sandbox.shop("") > 0);
    set_mode(&folder, 0o777);
    let outcome = sandbox.run(&format!("run --cache c --stats stats.json --eager {JARS} all"));
    outcome.says(0, &["the cache c is not used: another user can write to it"]);
    assert_eq!((&*outcome.stdout, sandbox.stat("cache", "methods_restored")), (ALL, 0));
    set_mode(&folder, 0o700);
    for file in &files {
        set_mode(file, 0o666);
    }
    assert_eq!(sandbox.shop(""), 0);

    assert_eq!(sandbox.ok(&format!("run --cache shop.jar/below {JARS} all")), ALL);
    let mut full = vm::isolated(std::process::Command::new("sh"));
    full.args([
        "-c",
        &format!("ulimit -f 128; exec \"$0\" run --cache full {JARS} all"),
        env!("CARGO_BIN_EXE_grimsey"),
    ]);
    assert_eq!(vm::run(full.current_dir(sandbox.at("."))).stdout, ALL);
    assert!(sandbox.ok("cache explain --cache full").contains("not saved: File too large"));
}

#[test]
fn it_has_a_default_place_and_a_size_limit_and_can_be_cleared() {
    let sandbox = Sandbox::new();
    let grimsey = |line: &str, limit: u64| {
        let mut command = sandbox.command(line);
        command.env_remove("GRIMSEY_CACHE").env("XDG_CACHE_HOME", sandbox.at("home"));
        vm::run(command.env("GRIMSEY_CACHE_SIZE", limit.to_string())).stdout
    };
    let size =
        || files_under(&sandbox.at("home/grimsey")).iter().map(|file| fs::metadata(file).unwrap().len()).sum::<u64>();
    grimsey("run -cp app.jar Sites", 1 << 30);
    let limit = size() * 5 / 4;
    assert!(grimsey("cache list", limit).contains("Sites in app.jar"));
    for file in files_under(&sandbox.at("home/grimsey")) {
        File::open(file).unwrap().set_modified(SystemTime::UNIX_EPOCH).unwrap();
    }
    grimsey("run -cp shop.jar Shop", limit);
    let listing = grimsey("cache list", limit);
    assert!(size() <= limit && listing.contains("Shop in shop.jar"), "{listing}");
    // There is room for one program, and the latest has it.
    assert!(!listing.contains("Sites") && grimsey("cache explain Sites", limit).contains("was evicted"), "{listing}");
    grimsey("run --stats stats.json -cp shop.jar Shop", limit);
    assert!(sandbox.stat("cache", "classes_restored") > 0);

    fs::create_dir(sandbox.at("home/grimsey/folder-12345678.warm")).unwrap();
    for name in ["notes.txt", "notes.warm"] {
        fs::write(sandbox.at("home/grimsey").join(name), "mine").unwrap();
    }
    grimsey("cache clear", limit);
    assert_eq!(size(), 8);
    sandbox.run("cache list").says(1, &["the cache is off"]);
}

#[test]
fn a_run_outlasts_a_copy_over_the_cache() {
    let sandbox = Sandbox::new();
    let expected = sandbox.cached("-cp app.jar Sites all long");
    let mut child = sandbox.waiting("run --cache c --eager -cp app.jar Sites wait all long");
    for file in sandbox.cache_files() {
        fs::write(file, "shorter").unwrap();
    }
    drop(child.stdin.take());
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), String::from_utf8(output.stdout).unwrap()), (Some(0), expected));
}

#[test]
fn a_program_whose_files_get_other_names_has_one_entry() {
    for is_removed in [false, true] {
        let sandbox = Sandbox::new();
        let sizes = (0..6).map(|run| {
            // Neither the name nor the size is the same twice.
            let name = format!("booter{run}.jar");
            fs::write(sandbox.at(&name), [vec![b'#'; run], sandbox.read("upcast.jar")].concat()).unwrap();
            assert_eq!(sandbox.ok(&format!("run --cache c --stats stats.json -cp {name} Upcast many")), "300\n");
            if is_removed {
                fs::remove_file(sandbox.at(&name)).unwrap();
            }
            sandbox.cache_size()
        });
        let sizes: Vec<_> = sizes.collect();
        assert!(sizes[5] < sizes[1] * 5 / 4 && sandbox.stat("cache", "classes_restored") > 100, "{sizes:?}");
        assert_eq!(sandbox.ok("cache list --cache c").matches("Upcast in").count(), 1);
    }
}

#[test]
fn a_jar_that_only_names_others_is_not_part_of_the_programs_name() {
    let sandbox = Sandbox::new();
    for name in ["a.jar", "b.jar"] {
        let manifest = b"Main-Class: Shop\nClass-Path: shop.jar library.jar stable.jar\n";
        fs::write(sandbox.at(name), zip(CompressionMethod::DEFLATE, &[("META-INF/MANIFEST.MF", manifest)])).unwrap();
        assert_eq!(sandbox.ok(&format!("run --cache c -jar {name} all")), ALL);
    }
    assert!(sandbox.explanation().starts_with("Shop in shop.jar and 2 more\nIts entry was found."));
}

#[test]
fn two_versions_of_a_program_share_what_is_equal_until_one_is_removed() {
    let sandbox = warmed();
    let (alone, edited) = (sandbox.cache_size(), "-cp shop.jar:edited.jar:stable.jar Shop all");
    sandbox.cached(edited);
    let listing = sandbox.ok("cache list --cache c");
    assert!(listing.matches("Shop in").count() == 2 && listing.contains("it shares"), "{listing}");
    assert!(sandbox.cache_size() < alone * 7 / 4, "{listing}");
    sandbox.shop("");
    assert!(!sandbox.explanation().contains("has changed"));
    assert!(sandbox.ok("cache explain edited.jar --cache c").contains("Price, or of a supertype, has changed"));
    sandbox.run("cache explain Nothing --cache c").says(1, &["no run of Nothing has left a report"]);

    let sandbox = warmed();
    fs::remove_file(sandbox.at("library.jar")).unwrap();
    sandbox.cached(edited);
    assert_eq!(sandbox.ok("cache list --cache c").matches("Shop in").count(), 1);
}

#[test]
fn a_first_run_takes_classes_and_code_from_another_program_and_keeps_only_those_it_has_used() {
    let sandbox = warmed();
    assert_eq!(sandbox.cached("-cp upcast.jar Upcast many"), "300\n");
    sandbox.explains("It had no entry, and took what it has in common with Shop in shop.jar");
    assert!(sandbox.stat("cache", "classes_restored") > 100 && sandbox.stat("cache", "methods_restored") == 0);
    sandbox.cached("-cp upcast.jar Upcast many");
    sandbox.explains("and 0 were new");
    assert!(!sandbox.explanation().contains("Shop") && !sandbox.ok("cache list --cache c").contains("it shares"));
}

#[test]
fn code_that_allows_for_what_no_longer_happens_is_replaced() {
    let sandbox = Sandbox::new();
    sandbox.cached("-cp shop.jar Shop short");
    // Which run has enough samples depends on the machine.
    let has_audited = || {
        sandbox.ok("run --cache c --stats stats.json -cp shop.jar Shop long");
        sandbox.stat("cache", "audits") > 0
    };
    assert!((0..5).any(|_| has_audited()));
    sandbox.explains("new pieces of optimised code");
    assert!(sandbox.stat("jit", "optimized_methods") > sandbox.stat("cache", "optimized_restored"));
}

#[test]
fn initialisers_read_each_outside_value_anew() {
    let sandbox = Sandbox::new();
    let outputs = [("1", "de", "Asia/Tokyo"), ("22", "fr", "Europe/Oslo")].map(|(value, language, zone)| {
        fs::create_dir(sandbox.at(value)).unwrap();
        fs::write(sandbox.at(value).join("value"), value).unwrap();
        let line = format!("run --cache ../c --eager --stats ../stats.json -Dvalue={value} -Duser.language={language} -cp ../shop.jar Outside");
        let output = vm::run(sandbox.command(&line).current_dir(sandbox.at(value)).env("VALUE", value).env("TZ", zone)).stdout;
        assert!(output.starts_with(&format!("{value}\n{value}\n{value}\n{value}\n{language}\n{zone}\n")), "{output}");
        output
    });
    assert!(
        outputs[0].lines().zip(outputs[1].lines()).filter(|(first, second)| first != second).count() == 11,
        "{outputs:?}"
    );
    assert!(sandbox.stat("cache", "optimized_restored") > 0);
}

#[test]
fn dead_variables_live_as_long_warm_as_cold() {
    let sandbox = Sandbox::new();
    for nodes in [10, 10, 10, 10, 30_000_000, 30_000_000, 30_000_000, 10] {
        assert_eq!(sandbox.ok(&format!("run --cache c -Xmx256m -cp upcast.jar Locals {nodes}")), "0\n", "{nodes}");
    }
}
