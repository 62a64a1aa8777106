//! A throw-away user and desktop for one test.

use std::ffi::OsStr;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use deskhand_desktop::{Environment, Named};
use tempfile::TempDir;

use crate::{Compositor, Cover, Fixture, Mcp, Observer, Output, Process, Run, Toolkit, Witness};

/// A user with an empty home folder and no desktop.
pub struct Home {
    binary: PathBuf,
    folder: TempDir,
}

impl Home {
    pub fn new(binary: impl Into<PathBuf>) -> Self {
        Self { binary: binary.into(), folder: tempfile::Builder::new().prefix("home-").tempdir().unwrap() }
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }

    /// With only `PATH` and `HOME`, as MCP clients start their servers.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.env_clear().env("PATH", std::env::var_os("PATH").unwrap()).env("HOME", self.path());
        command.current_dir(self.path());
        command
    }

    pub fn deskhand(&self, arguments: &[&str]) -> Command {
        let mut command = self.command(&self.binary);
        command.args(arguments);
        command
    }
}

/// A private desktop named [`Desktop::NAME`]. It ends, with all its programs, when this is dropped or the test dies.
pub struct Desktop {
    owner: Process,
    pub variables: Environment,
    /// Its supervisor's process id.
    pub supervisor: u32,
    pub home: Home,
    pub(crate) compositor: Option<(Compositor, Process)>,
}

impl Desktop {
    pub const NAME: &str = "test";

    /// X11, unless `DESKHAND_TEST_DESKTOP` names a compositor.
    pub fn start(binary: impl Into<PathBuf>) -> Self {
        match Compositor::chosen() {
            Some(compositor) => Self::wayland(binary, compositor, 1.0),
            None => Self::sized(binary, "1920x1080"),
        }
    }

    pub fn wayland(binary: impl Into<PathBuf>, compositor: Compositor, scale: f64) -> Self {
        let mut desktop = Self::sized(binary, "64x64");
        desktop.run_compositor(compositor, scale, true);
        desktop
    }

    pub fn sized(binary: impl Into<PathBuf>, size: &str) -> Self {
        let home = Home::new(binary);
        let (owner, named) = Self::attach(&home, size);
        Self { owner, variables: named.variables, supervisor: named.pid, home, compositor: None }
    }

    fn attach(home: &Home, size: &str) -> (Process, Named) {
        let mut command = home.deskhand(&["desktop", "start", Self::NAME, "--attached", "--json", "--size", size]);
        let mut owner = Process::spawn(command.env("LANG", "C.UTF-8").stdin(Stdio::piped()).stdout(Stdio::piped()));
        let line = BufReader::new(owner.0.stdout.take().unwrap()).lines().next().expect("the desktop starts");
        (owner, serde_json::from_str(&line.unwrap()).unwrap())
    }

    /// Ends the X server and all programs.
    pub fn stop(&mut self) {
        // Closes its standard input first.
        let _ = self.owner.0.wait();
    }

    /// Starts an empty desktop under the same name, on another display.
    pub fn restart(&mut self) {
        self.stop();
        let (owner, named) = Self::attach(&self.home, "1920x1080");
        (self.owner, self.variables, self.supervisor) = (owner, named.variables, named.pid);
    }

    /// A path in the user's home folder.
    pub fn file(&self, name: &str) -> PathBuf {
        self.home.path().join(name)
    }

    /// Any program, on this desktop.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = self.home.command(program);
        self.variables.apply(&mut command).env("LANG", "C.UTF-8");
        command
    }

    /// Runs a tool such as `setxkbmap`, `xdotool` or `xclip` to its end, and gives what it printed.
    #[track_caller]
    pub fn run(&self, program: &str, arguments: &[&str]) -> String {
        self.command(program).args(arguments).run().ok()
    }

    /// Starts a real app, and waits for a window with `title` in its title.
    #[track_caller]
    pub fn launch(&self, program: &str, arguments: &[&str], title: &str) -> Process {
        let app = Process::spawn(self.command(program).args(arguments).stdout(Stdio::null()).stderr(Stdio::null()));
        self.window(title);
        app
    }

    #[track_caller]
    pub fn witness(&self, toolkit: Toolkit) -> Witness {
        self.fixture(toolkit).start()
    }

    /// A witness with options.
    pub fn fixture(&self, toolkit: Toolkit) -> Fixture<'_> {
        Fixture::new(self, toolkit)
    }

    /// Covers all windows so far, and takes the focus.
    pub fn cover(&self) -> Cover {
        Cover::open(self)
    }

    pub fn observer(&self) -> Observer {
        assert!(self.is_x11(), "only X11 can be watched from outside");
        Observer::connect(&self.variables)
    }

    /// deskhand, to which this is the user's own desktop. It outlives the desktop. With `--desktop test` among the
    /// arguments it knows the desktop to be private.
    pub fn deskhand(&self, arguments: &[&str]) -> Command {
        let mut command = self.home.deskhand(arguments);
        command.envs(self.variables.0.iter().filter(|(_, value)| !value.is_empty())).env("LANG", "C.UTF-8");
        command
    }

    #[track_caller]
    pub fn cli(&self, arguments: &[&str]) -> Output {
        self.deskhand(arguments).run()
    }

    /// `deskhand mcp OPTIONS`, as on the user's own desktop.
    #[track_caller]
    pub fn mcp(&self, options: &[&str]) -> Mcp {
        Mcp::start(self.deskhand(&["mcp"]).args(options))
    }

    /// `deskhand mcp OPTIONS`, as on a private desktop.
    #[track_caller]
    pub fn private_mcp(&self, options: &[&str]) -> Mcp {
        Mcp::start(self.deskhand(&["mcp", "--desktop", Self::NAME]).args(options))
    }
}

impl Drop for Desktop {
    fn drop(&mut self) {
        self.stop();
    }
}
