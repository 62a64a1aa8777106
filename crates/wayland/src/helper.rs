//! What GNOME and KDE need installed before they let deskhand in. Installing it is the person's consent.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;
use std::{env, fs, io};

use deskhand_core::{Code, Deadline, Error, Result};

use crate::Address;
use crate::session::Session;

const UUID: &str = "deskhand@deskhand";

/// Runs a program on the person's desktop.
pub type Launcher<'a> = &'a dyn Fn(&str) -> Command;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Helper {
    /// A shell extension.
    Gnome,
    /// A desktop entry that names this binary and the KWin interfaces that it uses.
    Kde,
}

fn failed(cause: impl std::fmt::Display) -> Error {
    Code::PermissionDenied.because(format!("cannot change the desktop's helper: {cause}"))
}

fn write(path: &Path, text: &str) -> Result<()> {
    let written = path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::write(path, text));
    written.map_err(|error| failed(format!("{}: {error}", path.display())))
}

fn run(launcher: Launcher, program: &str, arguments: &[&str]) -> Result<String> {
    match launcher(program).args(arguments).output().map_err(|error| failed(format!("{program}: {error}")))? {
        output if output.status.success() => Ok(String::from_utf8_lossy(&output.stdout).into_owned()),
        output => Err(failed(format!("{program}: {}", String::from_utf8_lossy(&output.stderr).trim()))),
    }
}

/// Through the settings, since a running shell refuses to enable an extension that it has not loaded.
fn list_extension(launcher: Launcher, key: &str, listed: bool) -> Result<()> {
    let list = run(launcher, "gsettings", &["get", "org.gnome.shell", key])?;
    let (ours, items) = (format!("'{UUID}'"), list.trim().trim_start_matches("@as ").trim_matches(['[', ']']));
    let others = items.split(", ").filter(|item| !item.is_empty() && *item != ours);
    let items: Vec<&str> = others.chain(listed.then_some(ours.as_str())).collect();
    run(launcher, "gsettings", &["set", "org.gnome.shell", key, &format!("[{}]", items.join(", "))]).map(drop)
}

/// GNOME 45 changed how extensions import and export.
fn extension_source(version: u32) -> String {
    let bridge = include_str!("gnome/extension.js");
    match version {
        45.. => format!(
            "import * as Main from 'resource:///org/gnome/shell/ui/main.js';\n\
             import * as KeyboardManager from 'resource:///org/gnome/shell/misc/keyboardManager.js';\n\
             {bridge}\nexport default Bridge;\n"
        ),
        _ => format!(
            "const Main = imports.ui.main, KeyboardManager = imports.misc.keyboardManager;\n\
             {bridge}\nfunction init() {{ return new Bridge(); }}\n"
        ),
    }
}

fn declaration(binary: &Path) -> String {
    // Quoted for the command line, and then escaped for the file.
    let escape = |letter: char| match letter {
        '"' | '`' | '$' => format!("\\\\{letter}"),
        '\\' => "\\".repeat(4),
        '\n' => "\\n".into(),
        _ => letter.into(),
    };
    format!(
        "[Desktop Entry]\nType=Application\nName=deskhand\nNoDisplay=true\nExec=\"{}\"\n\
         X-KDE-Wayland-Interfaces=org_kde_kwin_fake_input,org_kde_kwin_keystate,org_kde_plasma_window_management\n\
         X-KDE-DBUS-Restricted-Interfaces=org.kde.KWin.ScreenShot2\n",
        binary.to_string_lossy().chars().map(escape).collect::<String>()
    )
}

impl Helper {
    /// The one that this desktop takes, if any.
    pub fn of(address: &Address) -> Result<Option<Self>> {
        let deadline = Deadline::after(Duration::from_secs(10));
        Ok(Session::connect(address, || (), deadline)?.helper(deadline))
    }

    fn path(self) -> Result<PathBuf> {
        let chosen = env::var_os("XDG_DATA_HOME").map(PathBuf::from).filter(|path| path.is_absolute());
        let data = chosen.or_else(|| Some(env::home_dir()?.join(".local/share"))).ok_or_else(|| failed("no home"))?;
        Ok(match self {
            Self::Gnome => data.join("gnome-shell/extensions").join(UUID),
            Self::Kde => data.join("applications/deskhand.desktop"),
        })
    }

    pub(crate) fn advice(self) -> String {
        let command = "run `deskhand doctor --install-helper`";
        match (self, self.path().is_ok_and(|path| path.exists())) {
            (Self::Gnome, true) => format!(
                "the extension is installed but does not run: allow extensions, {command} if GNOME was upgraded, and \
                 log in again"
            ),
            _ => command.into(),
        }
    }

    /// Says what was done, and what is left to the person.
    pub fn install(self, launcher: Launcher) -> Result<String> {
        let path = self.path()?;
        if self == Self::Kde {
            write(&path, &declaration(&env::current_exe().map_err(failed)?))?;
            refresh_kde(launcher);
            return Ok(format!(
                "wrote {}; restart deskhand's servers, and repeat this if the binary moves",
                path.display()
            ));
        }
        let said = run(launcher, "gnome-shell", &["--version"])?;
        let version = said.split([' ', '.']).find_map(|word| word.parse::<u32>().ok()).filter(|version| *version >= 42);
        let version = version.ok_or_else(|| failed(format!("it needs GNOME 42 or later, not {}", said.trim())))?;
        let metadata = serde_json::json!({
            "uuid": UUID,
            "name": "deskhand",
            "description": "Lets your own programs list windows, take screenshots and send input, as deskhand does.",
            "shell-version": [version.to_string()],
            "session-modes": ["user", "unlock-dialog"],
        });
        write(&path.join("metadata.json"), &metadata.to_string())?;
        write(&path.join("extension.js"), &extension_source(version))?;
        list_extension(launcher, "disabled-extensions", false)?;
        list_extension(launcher, "enabled-extensions", true)?;
        Ok(format!("wrote and enabled {}; log out and in again, so that GNOME loads it", path.display()))
    }

    pub fn remove(self, launcher: Launcher) -> Result<String> {
        let path = self.path()?;
        let removed = match self {
            Self::Gnome => list_extension(launcher, "enabled-extensions", false).map(|()| fs::remove_dir_all(&path))?,
            Self::Kde => fs::remove_file(&path).inspect(|()| refresh_kde(launcher)),
        };
        match removed {
            Ok(()) => Ok(format!("removed {}", path.display())),
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(format!("{} is not there", path.display())),
            Err(error) => Err(failed(format!("{}: {error}", path.display()))),
        }
    }
}

/// KWin reads desktop entries from a cache, which it would otherwise renew a little later.
fn refresh_kde(launcher: Launcher) {
    let _ = run(launcher, "kbuildsycoca6", &[]).or_else(|_| run(launcher, "kbuildsycoca5", &[]));
}
