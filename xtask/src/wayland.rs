//! Runs the desktop tests on each headless compositor.

use anyhow::{Result, ensure};

use crate::setup;
use crate::shell::{self, cargo};

/// The tests that run on X11 and need nothing of it: no observer, no `xclip` and no background events.
const SHARED: &str = "
    matrix:: safety::a_denied safety::a_frozen safety::stale self_test::every_action web::a_pages_own_controls
    tasks::dolphin tasks::mousepad tasks::thunar
";

/// It takes no helper, and its screenshots of a window end at the window's edge.
const NOT_ON_SWAY: &str = "--skip without_the_helper --skip a_denied_apps_menu";

/// Each one's packages, and the tests that do not apply to it. The self-test needs a wheel with notches.
const COMPOSITORS: [(&str, &str, &str); 3] = [
    ("sway", "", NOT_ON_SWAY),
    ("gnome", "gnome-shell libglib2.0-bin", ""),
    ("kwin", "kwin-style-breeze kwin-wayland", "--skip self_test"),
];

fn test(compositor: &str, arguments: &str) -> Result<()> {
    let line = format!("test --workspace --test it -- {arguments}");
    shell::run(cargo(&line).env("DESKHAND_TEST_DESKTOP", compositor))
}

/// For `cargo xtask test`, whose Rust tests have run those of `wayland.rs` on sway already.
pub fn shared_tests_on_sway() -> Result<()> {
    test("sway", &format!("{NOT_ON_SWAY} {SHARED}"))
}

/// Arguments name compositors; any others narrow the tests to those whose names have them.
pub fn run(arguments: &[String]) -> Result<()> {
    let is_compositor = |word: &String| COMPOSITORS.iter().any(|(name, ..)| name == word);
    let (named, words): (Vec<_>, Vec<_>) = arguments.iter().map(|word| word.to_lowercase()).partition(is_compositor);
    let filters = if words.is_empty() { format!("wayland:: {SHARED}") } else { words.join(" ") };
    setup::for_tests()?;
    let mut failed = Vec::new();
    for (name, packages, skip) in
        COMPOSITORS.iter().filter(|(name, ..)| named.is_empty() || named.contains(&name.to_string()))
    {
        setup::packages(&[packages])?;
        if test(name, &format!("--include-ignored {skip} {filters}")).is_err() {
            failed.push(*name);
        }
    }
    ensure!(failed.is_empty(), "failed on {}", failed.join(", "));
    Ok(())
}
