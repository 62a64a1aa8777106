//! Installs what is missing on Debian or Ubuntu.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use crate::shell::{command, printed, run, workspace};

/// For a private desktop and the demo.
pub const DESKTOP: &str =
    "adwaita-icon-theme at-spi2-core dbus fonts-dejavu-core librsvg2-common mousepad openbox xvfb";

/// The apps that the tests drive, and the tools that watch them.
pub const TESTS: &str = "
    gtk-3-examples gtk-4-examples
    breeze-icon-theme dolphin
    chromium firefox-esr libreoffice-calc libreoffice-gtk3 libreoffice-writer thunar xterm zenity
    fonts-noto-color-emoji gir1.2-gtk-3.0 gir1.2-gtk-4.0 python3-gi python3-gi-cairo
    python3-pyqt5 python3-pyqt6 python3-pyqt6.qtwebengine python3-tk python3-venv qt6-qpa-plugins
    python3-pyqt6.qtqml qml6-module-qtqml-workerscript qml6-module-qtquick qml6-module-qtquick-controls
    qml6-module-qtquick-templates qml6-module-qtquick-window
    qt6-wayland qtwayland5 sway wl-clipboard xwayland
    x11-utils x11-xkb-utils x11-xserver-utils xclip xdotool
";

pub fn for_tests() -> Result<()> {
    packages(&[DESKTOP, TESTS, missing_node()])
}

/// A Node from elsewhere serves as well as the system's.
fn missing_node() -> &'static str {
    if command("npm", "--version").output().is_ok() { "" } else { "nodejs npm" }
}

pub fn npm(arguments: &str) -> Result<Command> {
    packages(&[missing_node()])?;
    Ok(command(if cfg!(windows) { "npm.cmd" } else { "npm" }, arguments))
}

/// Installs pinned npm `packages` in `target/npm/NAME`.
pub fn node(name: &str, packages: &str) -> Result<()> {
    let install =
        format!("install --silent --no-audit --no-fund --ignore-scripts --prefer-offline {packages} --prefix");
    run(npm(&install)?.arg(workspace().join("target/npm").join(name)))
}

/// Installs those of the packages in `lists` that are missing. Other systems have none of them, and need none.
pub fn packages(lists: &[&str]) -> Result<()> {
    let mut missing: Vec<_> = lists.iter().flat_map(|list| list.split_whitespace()).collect();
    if !cfg!(target_os = "linux") || missing.is_empty() {
        return Ok(());
    }
    if !Path::new("/etc/debian_version").exists() {
        eprintln!("this needs your system's packages for what Debian calls {}", missing.join(" "));
        return Ok(());
    }
    let states = printed(command("dpkg-query", r"-W -f ${Package}:${db:Status-Status}\n").args(&missing))?;
    missing.retain(|package| !states.lines().any(|line| line == format!("{package}:installed")));
    if missing.is_empty() {
        return Ok(());
    }
    eprintln!("installing {}", missing.join(" "));
    let apt = "apt-get -qq -y -o DPkg::Lock::Timeout=600 -o Dpkg::Use-Pty=0";
    run(&mut as_root(&format!("{apt} update"))?)?;
    if missing.iter().any(|package| ["chromium", "firefox-esr"].contains(package)) && is_ubuntu() {
        // Ubuntu's own browsers are snaps, which cannot reach a private desktop's buses. The tool asks before it adds
        // an archive.
        packages(&["software-properties-common"])?;
        run(&mut as_root("add-apt-repository ppa:xtradeb/apps")?)?;
        run(&mut as_root("add-apt-repository ppa:mozillateam/ppa")?)?;
    }
    run_quietly(as_root(&format!("{apt} install --no-install-recommends"))?.args(&missing))
}

fn is_ubuntu() -> bool {
    std::fs::read_to_string("/etc/os-release").is_ok_and(|release| release.lines().any(|line| line == "ID=ubuntu"))
}

fn run_quietly(command: &mut Command) -> Result<()> {
    let log = workspace().join("target/setup.log");
    std::fs::create_dir_all(workspace().join("target"))?;
    run(command.stdout(std::fs::File::create(&log)?)).with_context(|| format!("see {}", log.display()))
}

pub fn as_root(line: &str) -> Result<Command> {
    let line = format!("DEBIAN_FRONTEND=noninteractive {line}");
    Ok(command(if printed(&mut command("id", "-u"))?.trim() == "0" { "env" } else { "sudo" }, &line))
}

/// Installs pinned `requirements` (`ruff==1.2.3 ...`) in the virtual environment `target/venv/NAME`, and gives its
/// `bin` folder.
pub fn python(name: &str, requirements: &str) -> Result<PathBuf> {
    let folder = workspace().join("target/venv").join(name);
    let (bin, stamp) = (folder.join(if cfg!(windows) { "Scripts" } else { "bin" }), folder.join("requirements.txt"));
    if std::fs::read_to_string(&stamp).ok().as_deref() != Some(requirements) {
        packages(&["python3-venv"])?;
        run(command("python3", "-m venv").arg(&folder))?;
        run(&mut command(
            bin.join("python"),
            &format!("-m pip install -q --disable-pip-version-check {requirements}"),
        ))?;
        std::fs::write(stamp, requirements)?;
    }
    Ok(bin)
}
