//! The variables that lead a program to one desktop.

use std::collections::BTreeMap;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use serde::{Deserialize, Serialize};

/// The name of a private desktop's cookie file, by which such a desktop is known wherever it is met.
const COOKIE: &str = "deskhand.cookie";

/// Holds the number that marks the programs which end with a private desktop.
const MARK: &str = "DESKHAND_MARK";

/// What a login session tells its programs about the desktop.
const SESSION: [&str; 19] = [
    "AT_SPI_BUS_ADDRESS",
    "DBUS_SESSION_BUS_ADDRESS",
    "DESKTOP_SESSION",
    "DISPLAY",
    "GDK_BACKEND",
    "GSETTINGS_BACKEND",
    "GTK_IM_MODULE",
    "HYPRLAND_INSTANCE_SIGNATURE",
    "QT_IM_MODULE",
    "QT_QPA_PLATFORM",
    "SESSION_MANAGER",
    "SWAYSOCK",
    "WAYLAND_DISPLAY",
    "XAUTHORITY",
    "XDG_CURRENT_DESKTOP",
    "XDG_RUNTIME_DIR",
    "XDG_SESSION_ID",
    "XDG_SESSION_TYPE",
    "XMODIFIERS",
];

/// What else is worth taking from a session, for the apps that are listed and started there.
const PREFERENCES: [&str; 3] = ["LANG", "XDG_CONFIG_DIRS", "XDG_DATA_DIRS"];

/// Changes to a process's own variables. An empty value removes the variable.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Environment(pub BTreeMap<String, String>);

impl Environment {
    /// Set to 1, these make Chromium, Firefox, Qt and the web pages in Qt apps offer their trees.
    pub const ACCESSIBLE: [&str; 4] = [
        "ACCESSIBILITY_ENABLED",
        "GNOME_ACCESSIBILITY",
        "QT_LINUX_ACCESSIBILITY_ALWAYS_ON",
        "QTWEBENGINE_ENABLE_LINUX_ACCESSIBILITY",
    ];

    /// Keeps those of a process's variables that describe its desktop.
    pub(crate) fn of(variables: impl Iterator<Item = (String, String)>) -> Self {
        let wanted = |name: &str| SESSION.contains(&name) || PREFERENCES.contains(&name) || name == MARK;
        Self(variables.filter(|(name, value)| wanted(name) && !value.is_empty()).collect())
    }

    /// The variables of the private desktop that lives in `folder`. Nothing in them leads to the user's desktop.
    pub(crate) fn private(folder: &Path, display: u32, mark: u32) -> Self {
        let folder = folder.display();
        let removed = SESSION.into_iter().chain(["GTK_A11Y", "NO_AT_BRIDGE"]).map(|name| (name, String::new()));
        let set = [
            (MARK, mark.to_string()),
            ("DISPLAY", format!(":{display}")),
            ("XAUTHORITY", format!("{folder}/{COOKIE}")),
            ("XDG_RUNTIME_DIR", folder.to_string()),
            ("DBUS_SESSION_BUS_ADDRESS", format!("unix:path={folder}/bus")),
            ("XDG_SESSION_TYPE", "x11".into()),
            // Turning accessibility on is a setting, which must not reach the user's own database.
            ("GSETTINGS_BACKEND", "memory".into()),
            // GTK 4 would draw with software OpenGL, which is far slower.
            ("GSK_RENDERER", "cairo".into()),
        ];
        let accessible = Self::ACCESSIBLE.map(|name| (name, "1".into()));
        Self(removed.chain(set).chain(accessible).map(|(name, value)| (name.to_owned(), value)).collect())
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.0.get(name).map(String::as_str).filter(|value| !value.is_empty())
    }

    /// The folder of the private desktop that these variables lead to, if they lead to one.
    pub fn private_folder(&self) -> Option<PathBuf> {
        let cookie = Path::new(self.get("XAUTHORITY")?);
        cookie.parent().filter(|_| cookie.ends_with(COOKIE)).map(Path::to_owned)
    }

    pub(crate) fn mark(&self) -> Option<u64> {
        self.get(MARK)?.parse().ok()
    }

    /// Makes a program start on this desktop. On a private one, it and all that it starts will end with the desktop.
    pub fn apply<'a>(&self, command: &'a mut Command) -> &'a mut Command {
        for (name, value) in &self.0 {
            match value.is_empty() {
                true => command.env_remove(name),
                false => command.env(name, value),
            };
        }
        // The mark is worn as the limit on file locks, which Linux does not enforce and every descendant inherits. A
        // variable would not do: Chromium wipes its own, and daemons leave their parent and session.
        if let Some(mark) = self.mark() {
            let limit = Rlimit { current: Some(mark), ..getrlimit(Resource::Locks) };
            // SAFETY: the closure makes one system call, which is safe between fork and exec.
            unsafe { command.pre_exec(move || Ok(setrlimit(Resource::Locks, limit)?)) };
        }
        command
    }
}
