//! Runs the toolkit matrix and the Wayland tests on each headless compositor.

use anyhow::{Result, ensure};

use crate::setup;
use crate::shell::{self, cargo};

/// Each one's packages, and the test that does not apply to it.
const COMPOSITORS: [(&str, &str, &str); 3] = [
    ("sway", "", "--skip without_the_helper"),
    ("gnome", "gnome-shell libglib2.0-bin", ""),
    ("kwin", "kwin-style-breeze kwin-wayland", ""),
];

/// Arguments name compositors; any others narrow the tests to those whose names have them.
pub fn run(arguments: &[String]) -> Result<()> {
    let is_compositor = |word: &String| COMPOSITORS.iter().any(|(name, ..)| name == word);
    let (named, words): (Vec<_>, Vec<_>) = arguments.iter().map(|word| word.to_lowercase()).partition(is_compositor);
    let filters = if words.is_empty() { "matrix:: wayland::".into() } else { words.join(" ") };
    setup::for_tests()?;
    let mut failed = Vec::new();
    for (name, packages, skip) in
        COMPOSITORS.iter().filter(|(name, ..)| named.is_empty() || named.contains(&name.to_string()))
    {
        setup::packages(&[packages])?;
        let test =
            format!("test --package deskhand --test it -- --include-ignored --skip wayland::actions {skip} {filters}");
        if shell::run(cargo(&test).env("DESKHAND_TEST_DESKTOP", name)).is_err() {
            failed.push(*name);
        }
    }
    ensure!(failed.is_empty(), "failed on {}", failed.join(", "));
    Ok(())
}
