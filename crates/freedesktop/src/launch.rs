//! Starts apps so that they are accessible and, on a private desktop, stay there.

use std::collections::VecDeque;
use std::fs::File;
use std::os::unix::fs::FileExt;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::sync::Arc;

use deskhand_core::{Code, Launch, Result, home};
use deskhand_desktop::Environment;
use parking_lot::Mutex;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use crate::entries::past_env;
use crate::{Freedesktop, file_name};

/// These turn accessibility off, hand an app the focus, or make Electron run as Node, as editors set for their tools.
const UNWANTED: [&str; 5] =
    ["NO_AT_BRIDGE", "GTK_A11Y", "XDG_ACTIVATION_TOKEN", "DESKTOP_STARTUP_ID", "ELECTRON_RUN_AS_NODE"];
const REMEMBERED_FAILURES: usize = 32;
const LAST_WORDS: u64 = 400;

const FIREFOX_SETTINGS: &str = r#"user_pref("browser.aboutwelcome.enabled", false);
user_pref("browser.shell.checkDefaultBrowser", false);
user_pref("browser.startup.homepage_override.mstone", "ignore");
user_pref("toolkit.telemetry.reportingpolicy.firstRun", false);
"#;
const OFFICE_SETTINGS: &str = r#"<oor:items xmlns:oor="http://openoffice.org/2001/registry">
<item oor:path="/org.openoffice.Office.Common/Misc"><prop oor:name="ShowTipOfTheDay"><value>false</value></prop></item>
</oor:items>
"#;

/// Apps that need flags to be accessible, or that hand over to a copy of themselves on any of the user's desktops.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Family {
    Chromium,
    Electron,
    Firefox,
    Office,
}

fn family(program: &Path, id: &str) -> Option<Family> {
    let real = program.canonicalize().unwrap_or_else(|_| program.to_owned());
    let names =
        format!("{} {} {id}", file_name(&program.to_string_lossy()), file_name(&real.to_string_lossy())).to_lowercase();
    let named = |any: &[&str]| names.split([' ', '.', '-', '_', '/']).any(|word| any.contains(&word));
    // The program may be a script in `bin`, beside the app's own files.
    let beside = |file: &str| real.ancestors().skip(1).take(2).any(|folder| folder.join(file).exists());
    if named(&["chromium", "chrome", "brave", "vivaldi", "opera", "msedge"]) || beside("msedge") {
        Some(Family::Chromium)
    } else if beside("chrome_100_percent.pak") || named(&["electron"]) {
        Some(Family::Electron)
    } else if named(&["firefox", "thunderbird", "librewolf"]) || beside("libxul.so") {
        Some(Family::Firefox)
    } else {
        named(&["libreoffice", "soffice", "localc", "lowriter", "loimpress", "lodraw"]).then_some(Family::Office)
    }
}

pub fn file_url(path: &str) -> String {
    const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');
    format!("file://{}", utf8_percent_encode(path, RESERVED))
}

fn failed(why: impl std::fmt::Display) -> deskhand_core::Error {
    Code::LaunchFailed.because(format!("{why}; `list` with what=apps shows what is installed"))
}

/// The launches that failed lately, by process.
#[derive(Clone, Default)]
pub struct Launches(Arc<Mutex<VecDeque<(u32, String)>>>);

impl Launches {
    pub fn failure(&self, pid: u32) -> Option<String> {
        self.0.lock().iter().find(|(failed, _)| *failed == pid).map(|(_, why)| why.clone())
    }

    fn follow(self, mut child: std::process::Child, errors: File) {
        let Some(status) = child.wait().ok().filter(|status| !status.success()) else { return };
        let length = errors.metadata().map_or(0, |file| file.len());
        let mut tail = vec![0; length.min(LAST_WORDS) as usize];
        let _ = errors.read_exact_at(&mut tail, length.saturating_sub(LAST_WORDS));
        let words = String::from_utf8_lossy(&tail).split_whitespace().collect::<Vec<_>>().join(" ");
        let mut failures = self.0.lock();
        failures.truncate(REMEMBERED_FAILURES);
        failures
            .push_front((child.id(), if words.is_empty() { status.to_string() } else { format!("{status}: {words}") }));
    }
}

impl Freedesktop {
    pub(crate) fn start(&self, launch: &Launch) -> Result<u32> {
        let entry = self.entries().into_iter().find(|entry| entry.appid == launch.app.id);
        let mut words = match &entry {
            Some(entry) => entry
                .parse_exec_with_uris(launch.path.as_slice(), &self.locales())
                .map_err(|error| failed(format!("{} has a faulty Exec line ({error})", entry.path.display())))?,
            None => vec![launch.app.path.clone()],
        };
        if let Some(path) = launch.path.filter(|path| !words[1..].iter().any(|word| word == path)) {
            words.push(path.to_owned());
        }
        let at = past_env(&words);
        let program = self.find_program(&words[at]).ok_or_else(|| failed(format!("{} is not installed", words[at])))?;
        let family = family(&program, &launch.app.id);
        // Flatpak's own options come before the app's id, and the app's after it.
        let app =
            words.iter().position(|word| entry.as_ref().and_then(|entry| entry.flatpak()) == Some(word)).unwrap_or(at);
        words.splice(app + 1..app + 1, self.flags(family, &program)?);
        if entry.as_ref().is_some_and(|entry| entry.terminal()) {
            let terminal = ["x-terminal-emulator", "xterm"].into_iter().find(|name| self.find_program(name).is_some());
            let terminal = terminal
                .ok_or_else(|| failed(format!("{} needs a terminal, and xterm is not installed", launch.app.name)))?;
            words.splice(..0, [terminal.to_owned(), "-e".to_owned()]);
        }

        let mut command = self.command(&words[0]);
        command.args(&words[1..]).envs(Environment::ACCESSIBLE.map(|name| (name, "1")));
        // GTK 2 has a tree only with these. Later versions pass them over.
        let modules = self.environment.get("GTK_MODULES").into_iter().chain(["gail:atk-bridge"]);
        command.env("GTK_MODULES", modules.collect::<Vec<_>>().join(":"));
        if family == Some(Family::Office) && self.variable("SAL_USE_VCLPLUGIN").is_none() {
            // On Qt, version 7.4 has no cells, and other elements at each read. Without this plugin it picks another.
            command.env("SAL_USE_VCLPLUGIN", "gtk3");
        }
        for name in UNWANTED {
            command.env_remove(name);
        }
        if !launch.activate && self.private_dir.is_none() {
            // A launch that dates from long ago: window managers then leave the focus where it is.
            command.env("DESKTOP_STARTUP_ID", format!("deskhand-{}_TIME1", std::process::id()));
        }
        if let Some(folder) = entry.as_ref().and_then(|entry| entry.path()).filter(|folder| Path::new(folder).is_dir())
        {
            command.current_dir(folder);
        }
        // A file and not a pipe, since the app outlives this process.
        let errors = tempfile::tempfile().map_err(failed)?;
        command.stderr(errors.try_clone().map_err(failed)?);
        // SAFETY: the closure makes one system call, which is safe between fork and exec.
        unsafe { command.pre_exec(|| Ok(rustix::process::setsid().map(drop)?)) };
        let child = command.spawn().map_err(|error| failed(format!("cannot start {}: {error}", words[0])))?;
        let (pid, launches) = (child.id(), self.launches.clone());
        std::thread::spawn(move || launches.follow(child, errors));
        Ok(pid)
    }

    fn flags(&self, family: Option<Family>, program: &Path) -> Result<Vec<String>> {
        let Some(family) = family else { return Ok(Vec::new()) };
        let mut flags = Vec::new();
        if matches!(family, Family::Chromium | Family::Electron) {
            flags.push("--force-renderer-accessibility".to_owned());
            // A covered window would stop updating its tree.
            flags.push("--disable-backgrounding-occluded-windows".to_owned());
            // It refuses to start as root with its sandbox on.
            flags.extend(rustix::process::geteuid().is_root().then(|| "--no-sandbox".to_owned()));
        }
        let Some(private) = &self.private_dir else { return Ok(flags) };
        let name =
            if family == Family::Office { "libreoffice".as_ref() } else { program.file_name().unwrap_or_default() };
        let profile = private.join("profiles").join(name);
        let seed = |file: &str, text: &str| {
            let file = profile.join(file);
            home::create_private(file.parent().unwrap_or(&profile))?;
            if file.exists() { Ok(()) } else { std::fs::write(file, text).map_err(failed) }
        };
        let folder = profile.display().to_string();
        match family {
            Family::Chromium => {
                flags.push(format!("--user-data-dir={folder}"));
                // Nobody is there to unlock a key ring.
                flags.extend(
                    ["--no-first-run", "--no-default-browser-check", "--password-store=basic"].map(String::from),
                );
            }
            Family::Electron => flags.push(format!("--user-data-dir={folder}")),
            Family::Firefox => {
                seed("user.js", FIREFOX_SETTINGS)?;
                flags.extend(["--profile".to_owned(), folder]);
            }
            Family::Office => {
                seed("user/registrymodifications.xcu", OFFICE_SETTINGS)?;
                flags.extend([format!("-env:UserInstallation={}", file_url(&folder)), "--nologo".to_owned()]);
            }
        }
        Ok(flags)
    }
}
