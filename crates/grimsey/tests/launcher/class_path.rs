use std::fs;

use crate::support::{in_repository, tools};
use crate::{assert_output, assert_prints, command, fixtures};

#[test]
fn folders_and_jars_are_searched_in_order() {
    assert_prints("-cp probe:a:b.jar Probe which", "a\n");
    assert_prints("-classpath b.jar:a:probe.jar Probe which", "b\n");
    assert_prints("--class-path absent:probe.jar:c/:a.jar Probe resources", "c\na\n");
    assert_prints("-cp probe:b.jar:a Probe services", "b\na\n");
}

#[test]
fn dex_and_class_files_share_one_search_order() {
    let kinds = ["", ".jar", ".apk", ".dex"];
    for (row, first) in kinds.iter().enumerate() {
        for (column, second) in kinds.iter().enumerate() {
            let probe = kinds[(row + column) % kinds.len()];
            assert_prints(&format!("-cp b{first}:probe{probe}:a{second} Probe which"), "b\n");
        }
    }
}

#[test]
fn resources_and_services_come_from_dex_archives_and_jars_alike() {
    assert_prints("-cp probe.dex:c.apk:a.jar:b.apk Probe resources", "c\na\nb\n");
    assert_prints("-cp probe.jar:c.apk:a.jar:b.dex Probe services", "c\na\n");
}

#[test]
fn a_multidex_apk_runs_compressed_or_stored() {
    for apk in ["multidex.apk", "stored.apk"] {
        assert_prints(&format!("-cp {apk} Probe which"), "a\n");
        assert_prints(&format!("-cp {apk} Probe resources"), "multidex\n");
        assert_prints(&format!("-cp {apk} Probe services"), "b\na\n");
    }
}

#[test]
fn jars_and_dex_files_are_the_code_source_of_their_classes() {
    for library in ["a.jar", "a/", "a.apk"] {
        let url = format!("file:{}/{library}\n", fixtures::FOLDER.canonicalize().unwrap().display());
        assert_prints(&format!("-cp probe:{library} Probe source"), &url);
    }
}

#[test]
fn a_jar_names_its_main_class_libraries_and_opened_packages() {
    assert_prints("-cp c -jar bin/app.jar services", "a\nb\n");
    assert_prints("-jar bin/app.jar properties java.class.path", "bin/app.jar\n");
    assert_prints("-jar bin/app.jar open", "open\n");
    assert_prints("-cp bin/app.jar Probe which", "a\n");
    assert_prints("-cp bin/app.jar Probe open", "closed\n");
}

#[test]
fn a_jar_of_dex_files_is_executable_too() {
    assert_prints("-jar bin/dexed.jar which", "a\n");
}

#[test]
fn a_manifest_may_name_dex_files_and_itself() {
    assert_prints("-jar bin/mixed.jar which", "b\n");
}

#[test]
fn a_multi_release_jar_gives_the_newest_version_up_to_the_jdks() {
    assert_prints("-cp probe:multi-release.jar Probe which", if tools::JDK.release() < 21 { "b\n" } else { "c\n" });
    assert_prints("-cp probe:undeclared-versions.jar Probe which", "a\n");
}

#[test]
fn a_wildcard_takes_the_jars_of_one_folder() {
    assert_prints("-cp lib/* Probe services", "a\n");
    assert_prints("-cp probe:lib/deeper/* Probe properties java.class.path", "probe:lib/deeper/b.jar\n");
}

#[test]
fn a_wildcard_takes_dex_files_and_apks() {
    assert_prints("-cp dexlib/* Probe services", "b\n");
}

#[test]
fn the_default_is_the_environment_and_then_the_current_folder() {
    assert_output(command("Probe which").env("CLASSPATH", "probe:c.jar"), "c\n");
    assert_output(command("-cp probe:a Probe which").env("CLASSPATH", "c.jar"), "a\n");
    assert_output(command("Probe arguments").current_dir(fixtures::FOLDER.join("probe")), "[arguments]\n");
    assert_output(command("-cp ../probe: Probe which").current_dir(fixtures::FOLDER.join("b")), "b\n");
}

#[test]
fn a_path_may_hold_spaces_and_other_scripts() {
    let folder = tempfile::tempdir().unwrap();
    for (kind, name) in [("jar", "my app/caf\u{e9} #1 100%.jar"), ("apk", "my app/\u{65e5}\u{672c} #1 100%.apk")] {
        let library = folder.path().join(name);
        fixtures::write(&library, fixtures::read(&format!("a.{kind}")));
        let class_path = format!("probe:{}", library.display());
        assert_output(command("-cp").args([&class_path, "Probe", "services"]), "a\n");
    }
}

#[test]
fn class_files_of_older_releases_run() {
    for release in fixtures::old_releases() {
        assert_prints(&format!("-cp probe{release}:a Probe services"), "a\n");
    }
    assert_prints("-cp java1.1 Subroutines", "149000\n6000\n");
}

#[test]
fn subroutines_run_in_every_tier() {
    for options in ["--tier interpreter", "--eager", "--eager --verify-heap --gc-stress 100"] {
        assert_prints(&format!("{options} -cp java1.1 Subroutines"), "149000\n6000\n");
    }
}

#[test]
fn the_example_apk_runs() {
    let example = in_repository("examples/plot");
    let expected = fs::read_to_string(example.join("expected.txt")).unwrap();
    assert_output(command("-cp plot.apk Main").current_dir(example), &expected);
}

#[test]
fn the_dalvik_loaders_search_in_their_orders() {
    let expected = "PathClassLoader b true [b]\n\
                    PathClassLoader a false [a, b]\n\
                    DexClassLoader c true [a]\n\
                    InMemoryDexClassLoader c true []\n\
                    DelegateLastClassLoader b true [b, a]\n\
                    DelegateLastClassLoader a false [a]\n\
                    Didn't find class \"Which\" on path: [absent.dex, a/which.txt], with 2 causes\n";
    assert_prints("--android -cp dex-loaders:a DexLoaders", expected);
}
