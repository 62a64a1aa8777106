//! A headless Wayland compositor in place of the test desktop's X server. `fixtures/compositor.py` runs it.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};
use std::sync::Mutex;

use deskhand_desktop::{Environment, Named};
use serde_json::Value;

use crate::{Cover, Desktop, Fixture, Process, Run, Witness, XWindow, poll};

const OWN_HOME: &str = ".person";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Compositor {
    Sway,
    Gnome,
    Kwin,
}

impl Compositor {
    /// The one that `DESKHAND_TEST_DESKTOP` names.
    pub fn chosen() -> Option<Self> {
        let name = std::env::var("DESKHAND_TEST_DESKTOP").ok()?;
        let named = [Self::Sway, Self::Gnome, Self::Kwin].into_iter().find(|compositor| compositor.name() == name);
        Some(named.expect("DESKHAND_TEST_DESKTOP is sway, gnome or kwin"))
    }

    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }
}

impl Desktop {
    /// From now on the desktop is this compositor, with `DISPLAY` leading to its XWayland.
    pub fn run_compositor(&mut self, compositor: Compositor, scale: f64, with_helper: bool) {
        // GNOME must find the extension among its settings, which the private desktop would keep in memory.
        self.variables.0.insert("GSETTINGS_BACKEND".into(), "keyfile".into());
        match compositor {
            Compositor::Gnome if with_helper => drop(self.cli(&["doctor", "--install-helper", "gnome"]).ok()),
            Compositor::Kwin if with_helper => drop(self.cli(&["doctor", "--install-helper", "kde"]).ok()),
            _ => {}
        }
        let mut command = self.command("/usr/bin/python3");
        command.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/compositor.py"));
        let mut process = Process::spawn(command.args([compositor.name(), scale.to_string()]).stdout(Stdio::piped()));
        let line = BufReader::new(process.0.stdout.take().unwrap()).lines().next().expect("the compositor starts");
        self.variables.0.extend(serde_json::from_str::<Environment>(&line.unwrap()).unwrap().0);
        self.compositor = Some((compositor, process));

        let entry = self.file(".deskhand/desktops").join(Self::NAME);
        let named: Named = serde_json::from_slice(&std::fs::read(&entry).unwrap()).unwrap();
        std::fs::write(entry, serde_json::to_vec(&Named { variables: self.variables.clone(), ..named }).unwrap())
            .unwrap();
        std::fs::create_dir(self.file(OWN_HOME)).unwrap();
        std::os::unix::fs::symlink(self.file(".deskhand/desktops"), self.file(OWN_HOME).join("desktops")).unwrap();
        // The daemon's devices stay plugged in, as a person's keyboard and mouse would.
        self.as_person(&["list"]).run().ok();
    }

    pub fn compositor(&self) -> Option<Compositor> {
        self.compositor.as_ref().map(|(compositor, _)| *compositor)
    }

    /// What deskhand declares that it can do here.
    pub fn capabilities(&self) -> Value {
        self.cli(&["control", "--json"]).json()["status"]["desktop"]["capabilities"].take()
    }

    pub fn is_x11(&self) -> bool {
        self.compositor.is_none()
    }

    /// No outside tool lists, raises and types on every compositor, so a second deskhand does, which shares no leases
    /// or stop switch with the one under test. The apps stay the witnesses.
    pub fn as_person(&self, arguments: &[&str]) -> Command {
        let mut command = self.command(self.deskhand(&[]).get_program());
        command.env("DESKHAND_HOME", self.file(OWN_HOME)).args(arguments).args(["--desktop", Self::NAME, "--json"]);
        command
    }

    /// Waits for a window with these words in its title, and gives the topmost. On Wayland its `id` is 0.
    #[track_caller]
    pub fn window(&self, title: &str) -> XWindow {
        if self.is_x11() {
            return self.observer().window(title);
        }
        let describe = |window: &Value| XWindow {
            id: 0,
            title: window["title"].as_str().unwrap().into(),
            pid: window["pid"].as_u64().unwrap() as u32,
            bounds: ["x", "y", "width", "height"].map(|side| window["bounds"][side].as_i64().unwrap() as i32),
        };
        poll(|| {
            let listed = self.as_person(&["list"]).run().json();
            let mut windows = listed["windows"].as_array().into_iter().flatten().map(describe);
            windows.find(|window| window.title.contains(title)).ok_or_else(|| format!("a window {title:?} in {listed}"))
        })
    }
}

/// [`Cover`] as an app.
pub(crate) struct CoverApp {
    pub app: Witness,
    raise: Mutex<Command>,
}

impl CoverApp {
    pub fn open(desktop: &Desktop) -> Self {
        let app = Fixture::script(desktop, "cover_app.py").title(Cover::TITLE).arg("--app=cover").start();
        let raise = desktop.as_person(&["perform", "--window", Cover::TITLE, "--action", "raise"]);
        let cover = Self { app, raise: Mutex::new(raise) };
        cover.steal_focus();
        cover.await_focus();
        cover.clear();
        cover
    }

    pub fn steal_focus(&self) {
        self.raise.lock().unwrap().run();
    }

    #[track_caller]
    pub fn await_focus(&self) {
        self.app.expect("Focus", true);
    }

    pub fn clear(&self) {
        self.app.keep_last("Focus");
    }
}
