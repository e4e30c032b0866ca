use std::fs;

use crate::fixtures::FOLDER;
use crate::grimsey;
use crate::support::in_repository;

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
