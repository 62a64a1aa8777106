//! `deskhand doctor --self-test` on Linux.

use deskhand_testkit::Run;

#[test]
fn every_action_reaches_the_self_tests_window() {
    let table = crate::desktop().cli(&["doctor", "--self-test"]).ok();
    assert_eq!(table.matches("| ok |").count(), 21, "{table}");
}

#[test]
fn an_action_that_fails_is_shown_and_fails_the_self_test() {
    let output =
        crate::home().deskhand(&["doctor", "--self-test", "--desktop=private", "--read-only"]).output().unwrap();
    let table = String::from_utf8_lossy(&output.stdout);
    assert!(!output.status.success() && table.contains("FAILED: NOT_ALLOWED"), "{table}");
    assert_eq!(table.matches("| ok |").count(), 2, "{table}");
}

#[test]
fn inside_wsl_a_missing_exe_is_named_and_no_other_desktop_is_taken() {
    let home = crate::home();
    let mut test = home.deskhand(&["doctor", "--self-test"]);
    test.env("WSL_DISTRO_NAME", "Debian").env("DESKHAND_WINDOWS_EXE", home.path().join("none.exe"));
    test.run().fails("none.exe is missing");
}
