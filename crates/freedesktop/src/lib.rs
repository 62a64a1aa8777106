//! Apps, launching, prompts and the lock screen on Linux desktops.
#![cfg(target_os = "linux")]

mod entries;
mod launch;
mod lock;
mod mime;
mod prompt;
mod services;

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use deskhand_core::{Activity, Answer, App, Check, Code, Deadline, Host, Launch, Result};
use deskhand_desktop::Environment;
use rustix::fs::{Access, access};

pub struct Freedesktop {
    environment: Environment,
    /// Where apps keep their profiles, on a private desktop.
    private_dir: Option<PathBuf>,
    launches: launch::Launches,
    lock: lock::Lock,
}

/// The short name of the app whose windows have this class or app id: `mousepad` for `org.xfce.Mousepad`.
pub fn app_name(class: &str, pid: u32) -> String {
    let parts: Vec<_> = class.trim_end_matches(".desktop").split('.').collect();
    match parts[..] {
        [""] => std::fs::read_to_string(format!("/proc/{pid}/comm")).unwrap_or("unknown".into()).trim().to_lowercase(),
        [_, _, .., last] if last.starts_with(char::is_alphabetic) => last.to_lowercase(),
        [_, vendor] if class.ends_with(".desktop") => vendor.to_lowercase(),
        _ => class.to_lowercase(),
    }
}

fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

impl Freedesktop {
    /// `variables` override this process's own, for the apps that it lists and starts. An empty one is removed.
    pub fn new(variables: BTreeMap<String, String>, private_dir: Option<PathBuf>) -> Self {
        Self {
            environment: Environment(variables),
            private_dir,
            launches: Default::default(),
            lock: Default::default(),
        }
    }

    fn variable(&self, name: &str) -> Option<String> {
        self.environment.0.get(name).cloned().or_else(|| std::env::var(name).ok()).filter(|value| !value.is_empty())
    }

    fn list(&self, name: &str, default: &str) -> Vec<String> {
        let value = self.variable(name).unwrap_or_else(|| default.to_owned());
        value.split(':').filter(|item| !item.is_empty()).map(str::to_owned).collect()
    }

    /// The user's folder of a kind (`DATA`, `CONFIG`), then the system's.
    fn folders(&self, kind: &str, own: &str, system: &str) -> Vec<PathBuf> {
        let home = self.variable("HOME").map(|home| format!("{home}/{own}"));
        let own = self.variable(&format!("XDG_{kind}_HOME")).or(home);
        own.into_iter().chain(self.list(&format!("XDG_{kind}_DIRS"), system)).map(PathBuf::from).collect()
    }

    fn find_program(&self, name: &str) -> Option<PathBuf> {
        let runs = |path: &PathBuf| path.is_file() && access(path, Access::EXEC_OK).is_ok();
        if name.contains('/') {
            return std::path::absolute(name).ok().filter(runs);
        }
        self.list("PATH", "/usr/local/bin:/usr/bin:/bin").iter().map(|folder| Path::new(folder).join(name)).find(runs)
    }

    /// A program on this desktop, cut off from our own input and output, which may be an MCP client's.
    fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        self.environment.apply(&mut command).stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
        command
    }
}

impl Host for Freedesktop {
    fn apps(&self, _deadline: Deadline) -> Result<Vec<App>> {
        Ok(self.entries().iter().filter(|entry| self.is_shown(entry)).map(|entry| self.describe(entry)).collect())
    }

    fn program(&self, name: &str) -> Option<App> {
        let path = self.find_program(name)?.to_str()?.to_owned();
        Some(App { id: path.clone(), name: file_name(&path).to_owned(), path, aliases: Vec::new() })
    }

    fn default_app(&self, path: &str, _deadline: Deadline) -> Result<App> {
        self.opener(path)
    }

    fn launch(&self, launch: &Launch, _deadline: Deadline) -> Result<Option<u32>> {
        self.start(launch).map(Some)
    }

    fn launch_failure(&self, pid: u32) -> Option<String> {
        self.launches.failure(pid)
    }

    fn activity(&self, pid: u32) -> Option<Activity> {
        let status = std::fs::read_to_string(format!("/proc/{pid}/status")).ok()?;
        let field = |name: &str| Some(status.lines().find_map(|line| line.strip_prefix(name))?.trim());
        let sleeps = field("voluntary_ctxt_switches:")?.parse().ok()?;
        Some(Activity { sleeps, asleep: field("State:")?.starts_with('S') })
    }

    fn reveal(&self, path: &str, deadline: Deadline) -> Result<()> {
        let shown = services::within(deadline, async {
            let bus = services::connect(self.variable("DBUS_SESSION_BUS_ADDRESS")).await?;
            let (manager, arguments) = (Some("org.freedesktop.FileManager1"), (vec![launch::file_url(path)], ""));
            bus.call_method(manager, "/org/freedesktop/FileManager1", manager, "ShowItems", &arguments).await
        });
        shown.map(drop).map_err(|error| {
            Code::Unsupported.because(format!("no file manager here can select a file ({error}); open its folder"))
        })
    }

    fn locked(&self) -> bool {
        self.private_dir.is_none() && self.lock.is_locked(self)
    }

    fn ask(&self, question: &str, deadline: Deadline) -> Answer {
        if self.private_dir.is_some() { Answer::NoUi } else { self.prompt(question, deadline) }
    }

    fn checks(&self, deadline: Deadline) -> Vec<Check> {
        let check = |name: &str, found: std::result::Result<String, String>| Check {
            name: name.into(),
            ok: found.is_ok(),
            detail: found.unwrap_or_else(|mend| mend),
        };
        let bus = services::within(deadline, services::connect(self.variable("DBUS_SESSION_BUS_ADDRESS")));
        let bus = bus.map(|_| "connected".into()).map_err(|error| format!("{error}; set DBUS_SESSION_BUS_ADDRESS"));
        let apps = format!("{} installed", self.apps(deadline).map_or(0, |apps| apps.len()));
        let mut checks = vec![check("session bus", bus), check("apps", Ok(apps))];
        if self.private_dir.is_none() {
            let mend = "`--takeover ask` cannot ask on the desktop; install zenity or kdialog";
            checks.push(check("prompts", self.prompter().map(|name| format!("shown by {name}")).ok_or(mend.into())));
        }
        checks
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn an_app_is_named_after_its_class() {
        let names = [
            ("Mousepad", "mousepad"),
            ("org.gnome.Nautilus", "nautilus"),
            ("org.telegram.desktop", "telegram"),
            ("Gimp-2.10", "gimp-2.10"),
            ("Tool-1.2.3", "tool-1.2.3"),
            ("", "unknown"),
        ];
        for (class, name) in names {
            assert_eq!(super::app_name(class, 0), name);
        }
    }
}
