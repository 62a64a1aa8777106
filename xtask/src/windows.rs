//! Checks the Windows backend from Linux: clippy, a build with MinGW, and the tests that run it under Wine.

use std::path::PathBuf;

use anyhow::{Result, ensure};

use crate::shell::{cargo, run, workspace};
use crate::{cross, setup};

const MINGW: &str = "x86_64-pc-windows-gnu";
const WINE: &str = "wine wine64 fonts-wine libxcomposite1 libxfixes3 libxi6 libxrandr2 libxrender1";

pub fn all(_: &[String]) -> Result<()> {
    ensure!(cfg!(target_os = "linux"), "this task is for Linux; on Windows run `deskhand doctor --self-test`");
    setup::packages(&[setup::DESKTOP, "bubblewrap debootstrap gcc-mingw-w64-x86-64-win32 xdotool"])?;
    cross::clippy(cross::MSVC)?;
    run(cross::cargo("build", MINGW)?.args([
        "--package",
        "deskhand",
        "--package",
        "deskhand-windows",
        "--bins",
        "--examples",
    ]))?;
    let exe = cross::target_dir().join(MINGW).join("debug/deskhand.exe");
    let mut tests = cargo("test --package deskhand --test it -- --ignored --test-threads 1 wine::");
    run(tests.env("TEST_WINE", wine()?).env("TEST_EXE", exe))
}

/// A script that runs a program of Wine 10. Rust's standard library needs that version, so it comes from a Debian 13
/// in a folder.
fn wine() -> Result<PathBuf> {
    let root = cross::cache()?.join("wine");
    // debootstrap removes its own folder when it has finished.
    if !root.exists() || root.join("debootstrap").exists() {
        run(setup::as_root("debootstrap --variant=minbase trixie")?.arg(&root))?;
    }
    if !root.join("usr/bin/wine").is_symlink() {
        run(setup::as_root("cp /etc/resolv.conf /etc/hosts")?.arg(root.join("etc")))?;
        let install = format!("apt-get install -y --no-install-recommends {WINE}");
        run(setup::as_root("chroot")?.arg(&root).args(install.split(' ')))?;
    }
    let quoted = |path: &std::path::Path| format!("'{}'", path.display().to_string().replace('\'', r"'\''"));
    let (root, workspace, prefix) =
        (quoted(&root), quoted(workspace()), quoted(&cross::target_dir().join("wine-prefix")));
    let text = format!(
        r#"
export WINEPREFIX={prefix} WINEDEBUG=-all WINEDLLOVERRIDES=mscoree,mshtml,winemenubuilder.exe=
exec bwrap --ro-bind {root}/usr /usr --ro-bind {root}/etc /etc --symlink usr/bin /bin --symlink usr/lib /lib \
    --symlink usr/lib64 /lib64 --dev-bind /dev /dev --bind /proc /proc --bind /tmp /tmp \
    --bind {workspace} {workspace} /usr/lib/wine/wine64 "$@"
"#
    );
    cross::script("wine", text.trim())
}
