use std::fs;
use std::path::Path;

use crate::fixtures::FOLDER;
use crate::grimsey;
use crate::support::in_repository;
use crate::support::vm::Outcome;

#[test]
fn traces_equal_those_of_r8s_retrace_however_the_mapping_is_saved() {
    let folder = tempfile::tempdir().unwrap();
    let (plain, edited) = (FOLDER.join("mapping.txt"), folder.path().join("edited.txt"));
    let text = fs::read_to_string(&plain).unwrap().replace("    ", "\t").replace('\n', " \r\n\r\n");
    fs::write(&edited, format!("\u{feff}{text}")).unwrap();
    for (name, arguments) in [("coupon", "-Dcoupon=HalfOff shop.Main 100"), ("price", "shop.Main -5")] {
        let expected = fs::read_to_string(in_repository(&format!("examples/shop/retraced/{name}.txt"))).unwrap();
        for mapping in [&plain, &edited] {
            let outcome = grimsey(&format!("run -cp shop.apk --mapping={} {arguments}", mapping.display()), &[]);
            assert_eq!((outcome.exit_code(), outcome.stderr), (Some(1), expected.clone()));
        }
    }
    grimsey("run -cp shop -Dcoupon=HalfOff shop.Main 100", &[]).prints("50");
}

/// R8's retrace gives these lines too.
#[test]
fn the_first_pc_has_its_inlined_frames_and_a_cause_is_folded_as_on_a_device() {
    let mapping = in_repository("tests/android/crash-mapping.txt");
    let outcome = grimsey("run -cp crash.dex --mapping", &[mapping.to_str().unwrap(), "app.Crash"]);
    let frames: Vec<&str> = outcome.stderr.lines().filter_map(|line| line.strip_prefix('\t')).collect();
    let expected = [
        "at app.Crash.guard(Crash.java:12)",
        "at app.Crash.start(Crash.java:7)",
        "at app.Crash.main(Crash.java:3)",
        "at app.Crash.hash(Crash.java:20)",
        "at app.Crash.use(Crash.java:15)",
        "at app.Crash.guard(Crash.java:10)",
        "... 1 more",
    ];
    assert_eq!(frames, expected, "\n{outcome}");
}

#[test]
fn classes_outside_the_app_link_by_the_sources_names() {
    for form in ["outsider", "outsider.dex"] {
        let outcome = grimsey(&format!("run --mapping mapping.txt -cp shop.apk:{form} Outsider"), &[]);
        outcome.fails(1, &["NoSuchMethodError", "clear: if the source has it, R8 removed"]);
        let trace =
            "shop.BadPrice: -8 is negative\n\tat shop.Cart.checked(Cart.java:22)\n\tat shop.Cart.add(Cart.java:8)\n";
        assert_eq!(outcome.stdout, format!("true true true\n101 50 -100\nfalse\n{trace}"));
    }
}

#[test]
fn call_takes_the_sources_names_and_the_shipped_ones() {
    let call = |line: &str| grimsey(&format!("call --mapping mapping.txt -cp shop.apk {line}"), &[]);
    for name in ["shop.Cart.add", "Lshop/Cart;->add(I)V", "shop.b.a"] {
        call(&format!("{name} -1")).fails(1, &["shop.BadPrice: -1 is negative\n\tat shop.Cart.checked(Cart.java:22)"]);
    }
    call("shop.Cart.total x").fails(2, &["Lshop/Cart;->total(Lshop/Coupon;)I: argument 1: wanted shop.Coupon"]);
    call("shop.Cart.checked 1").fails(2, &["R8 inlined"]);
    call("shop.Coupons.named a").fails(2, &["shop.Coupon"]);
    grimsey("call --mapping shop.apk a.b", &[]).fails(1, &["shop.apk:"]);
}

#[test]
fn another_builds_mapping_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let older = folder.path().join("older.txt");
    let text = fs::read_to_string(FOLDER.join("mapping.txt")).unwrap();
    fs::write(&older, text.replace("# pg_map_id: ", "# pg_map_id: 0")).unwrap();
    for (verb, target) in [("run", "shop.Main"), ("call", "shop.Cart.add")] {
        let outcome = grimsey(&format!("{verb} -cp shop.apk --mapping"), &[older.to_str().unwrap(), target, "1"]);
        outcome.fails(1, &["older.txt: this is another build's mapping"]);
    }
}

#[test]
fn tools_take_and_show_the_sources_names() {
    let folder = tempfile::tempdir().unwrap();
    let run = |options: &str| {
        let options = options.replace('@', folder.path().to_str().unwrap());
        let outcome =
            grimsey(&format!("run --eager --mapping mapping.txt {options} -cp shop.apk shop.Main"), &["1"; 20]);
        assert_eq!(outcome.exit_code(), Some(0), "\n{outcome}");
        outcome.stdout + &outcome.stderr
    };
    let has = |text: &str, parts: &[&str]| {
        for part in parts {
            assert!(text.contains(part), "{part:?} is not in\n{text}");
        }
        assert!(!text.contains("shop.b") && !text.contains("shop/b"), "{text}");
    };
    let inlined = "shop.Cart.checked, line 22 < shop.Cart.add pc";
    has(&run("--dump-code Cart.add"), &["== shop.Cart.add(I)V", inlined]);
    has(&run("--print-ir Cart.add"), &["shop.Cart.add(I)V", "shop/Cart.cents"]);
    has(&run("-verbose:class"), &["shop.Cart source:"]);
    run("--trace @/trace.json --save-profile @/rules.txt --startup-end shop.Cart.total");
    let read = |name: &str| fs::read_to_string(folder.path().join(name)).unwrap();
    has(&read("trace.json"), &["class shop.Cart", "shop.Cart.add(I)V"]);
    has(&read("rules.txt"), &["Lshop/Cart;\n", "Lshop/Cart;->add(I)V", "PLshop/Cart;->total(Lshop/Coupon;)I"]);
}

#[test]
fn a_tests_override_and_its_suppressed_exceptions_have_the_sources_names() {
    let outcome = grimsey("run --mapping mapping.txt -cp shop.apk:overrider Overrider", &[]);
    let lines: Vec<&str> = outcome.stderr.lines().map(|line| line.split('(').next().unwrap()).collect();
    let expected = [
        "Exception in thread \"main\" java.lang.IllegalStateException",
        "\tat Overrider.add",
        "\tat Overrider.main",
        "\tSuppressed: shop.BadPrice: -1 is negative",
        "\t\tat shop.Cart.checked",
        "\t\tat shop.Cart.add",
        "\t\tat Overrider.add",
        "\t\t... 1 more",
    ];
    assert_eq!(lines, expected, "\n{outcome}");
}

/// Runs commands in which `@` is a folder whose `map.txt` is the example's, with some text replaced.
fn with_edited_mapping(edits: &[(&str, &str)], test: impl FnOnce(&dyn Fn(&str) -> Outcome, &Path)) {
    let folder = tempfile::tempdir().unwrap();
    let text = fs::read_to_string(FOLDER.join("mapping.txt")).unwrap();
    fs::write(folder.path().join("map.txt"), edits.iter().fold(text, |text, (old, new)| text.replace(old, new)))
        .unwrap();
    test(&|line| grimsey(&line.replace('@', folder.path().to_str().unwrap()), &[]), folder.path());
}

#[test]
fn saved_rules_have_the_sources_signatures_even_where_a_run_without_the_mapping_began_them() {
    with_edited_mapping(&[("add(int)", "add(long,int)")], |run, folder| {
        run("run -cp shop.apk --mapping @/map.txt --save-profile @/fresh.txt shop.Main 100");
        let fresh = fs::read_to_string(folder.join("fresh.txt")).unwrap();
        assert!(fresh.contains("HSLshop/Cart;->add(JI)V\n"), "{fresh}");
        run("run -cp shop.apk --save-profile @/mixed.txt shop.Main 100");
        for _ in 0..2 {
            run("run -cp shop.apk --mapping @/map.txt --save-profile @/mixed.txt shop.Main 100");
            assert_eq!(fs::read_to_string(folder.join("mixed.txt")).unwrap(), fresh);
        }
    });
}

#[test]
fn saved_rules_name_what_r8_put_inside_its_own_methods() {
    let lambda = "shop.Main$$ExternalSyntheticLambda0 -> shop.b:
    0:6:void shop.Main.lambda$main$0(int):8:8 -> a
    0:6:void accept(int):0 -> a
shop.Cart -> R8$$REMOVED$$CLASS$$0:";
    with_edited_mapping(&[("shop.Cart -> shop.b:", lambda)], |run, folder| {
        run("run -cp shop.apk --mapping @/map.txt --save-profile @/rules.txt shop.Main 100");
        let rules = fs::read_to_string(folder.join("rules.txt")).unwrap();
        assert!(rules.contains("HSLshop/Main;->lambda$main$0(I)V\n") && !rules.contains("Synthetic"), "{rules}");
    });
}

#[test]
fn call_follows_reordered_parameters_and_refuses_other_changes() {
    let listed = "java.lang.Integer -> java.lang.Integer:
    int read(int,java.lang.String) -> parseInt
      # {'id':'com.android.tools.r8.residualsignature','signature':'(Ljava/lang/String;I)I'}
shop.Coupon -> shop.c:";
    with_edited_mapping(&[("shop.Coupon -> shop.c:", listed), ("add(int)", "add(int,int)")], |run, _| {
        let call = |line: &str| run(&format!("call --mapping @/map.txt -cp shop.apk {line}"));
        call("java.lang.Integer.read 16 11").prints("17");
        call("Ljava/lang/Integer;->parseInt(Ljava/lang/String;I)I 11 16").prints("17");
        call("shop.Cart.add 1 2").fails(2, &["R8 changed its parameters; call 'Lshop/b;->a(I)V'"]);
        call("Lshop/b;->a(I)V -1").fails(1, &["-1 is negative"]);
    });
}
