//! Starts the programs that make up a private desktop: X server, buses, accessibility registry and window manager.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{ChildStdout, Command, Stdio};
use std::time::Duration;

use deskhand_core::{Code, Error, Result};
use rustix::event::{PollFd, PollFlags, poll};
use rustix::process::{Pid, Signal, set_parent_process_death_signal};

use crate::{Environment, Size};

/// Generous: the first start on a machine also builds the font cache.
pub(crate) const START_TIME: Duration = Duration::from_secs(30);

const INSTALL: &str = "on Debian or Ubuntu: sudo apt-get install xvfb openbox dbus at-spi2-core";

fn failed(error: impl std::fmt::Display) -> Error {
    Code::NoDesktop.because(format!("cannot start a private desktop: {error}"))
}

fn socket(display: &str) -> PathBuf {
    format!("/tmp/.X11-unix/X{}", display.trim_start_matches(':')).into()
}

/// Makes the desktop's folder and cookie, and picks its display.
pub(crate) fn prepare() -> Result<Environment> {
    // Xvfb's own choice starts at :0, and replaces the socket of a server that it cannot see, such as the host's in a
    // container. A random number also keeps an ended desktop's variables from leading to the next one.
    let mut numbers = std::iter::repeat_with(getrandom::u32).map_while(|random| Some(1000 + random.ok()? % 30_000));
    let number = numbers.find(|number| !socket(&number.to_string()).exists()).ok_or_else(|| failed("no randomness"))?;
    let mut secret = [0; 16];
    getrandom::fill(&mut secret).map_err(failed)?;
    // One entry of an X authority file, for any host.
    let mut cookie = vec![0xff, 0xff];
    for field in [b"", number.to_string().as_bytes(), b"MIT-MAGIC-COOKIE-1", &secret] {
        cookie.extend((field.len() as u16).to_be_bytes());
        cookie.extend(field);
    }
    // Not under TMPDIR or the home folder: a socket's path holds only 107 bytes, and a bus address few characters.
    let permissions = std::os::unix::fs::PermissionsExt::from_mode(0o700);
    let folder = tempfile::Builder::new().prefix("deskhand-").permissions(permissions).tempdir_in("/tmp");
    let folder = folder.map_err(failed)?;
    let environment = Environment::private(folder.path(), number, getrandom::u32().map_err(failed)? | 1 << 30);
    fs::write(&environment.0["XAUTHORITY"], cookie).map_err(failed)?;
    let _ = folder.keep();
    Ok(environment)
}

pub(crate) fn remove_files(environment: &Environment) {
    let Some(folder) = environment.private_folder() else { return };
    let _ = fs::remove_dir_all(folder);
    // A killed X server leaves its socket.
    let socket = socket(&environment.0["DISPLAY"]);
    if std::os::unix::net::UnixStream::connect(&socket).is_err() {
        let _ = fs::remove_file(socket);
    }
}

/// A program that prints a line when it is ready.
struct Service {
    program: &'static str,
    pid: Option<Pid>,
    output: BufReader<ChildStdout>,
    log: PathBuf,
}

impl Service {
    fn start(environment: &Environment, program: &'static str, arguments: &[&str]) -> Result<Self> {
        let folder = Path::new(&environment.0["XDG_RUNTIME_DIR"]);
        let log = folder.join(format!("{program}.log"));
        let mut command = Command::new(program);
        environment.apply(&mut command).args(arguments).stdin(Stdio::null()).stdout(Stdio::piped());
        command.stderr(File::create(&log).map_err(failed)?);
        if program == "openbox" {
            // Its stock behaviour, whatever the user has set, and no log in their home.
            command.env("XDG_CONFIG_HOME", folder).env("XDG_CACHE_HOME", folder);
        }
        // SAFETY: the closure makes one system call, which is safe between fork and exec.
        unsafe { command.pre_exec(|| Ok(set_parent_process_death_signal(Some(Signal::TERM))?)) };
        let mut child = command.spawn().map_err(|error| match error.kind() {
            io::ErrorKind::NotFound => failed(format!("{program} is not installed; {INSTALL}")),
            _ => failed(format!("{program}: {error}")),
        })?;
        let output = BufReader::new(child.stdout.take().expect("it is piped"));
        Ok(Self { program, pid: Pid::from_raw(child.id().cast_signed()), output, log })
    }

    /// Waits for its first line.
    fn ready(mut self) -> Result<String> {
        let mut line = String::new();
        let output = self.output.get_ref();
        if poll(&mut [PollFd::new(output, PollFlags::IN)], START_TIME.try_into().ok().as_ref()) == Ok(1) {
            self.output.read_line(&mut line).map_err(failed)?;
        }
        if line.is_empty() {
            let log = fs::read_to_string(&self.log).unwrap_or_default();
            let words = log.split_whitespace().collect::<Vec<_>>().join(" ");
            return Err(failed(format!("{} did not start ({words:.400}); {INSTALL}", self.program)));
        }
        // Apps that the bus starts inherit this pipe, and must neither block on it nor die of it.
        std::thread::spawn(move || io::copy(&mut self.output, &mut io::sink()));
        Ok(line)
    }
}

/// Returns once an app that starts is managed and accessible. Gives the processes without which the desktop is over.
pub(crate) fn start(environment: &Environment, size: Size) -> Result<[Option<Pid>; 3]> {
    let variable = |name: &str| environment.0[name].as_str();
    let screen = format!("{size}x24");
    let mut arguments = vec![variable("DISPLAY"), "-auth", variable("XAUTHORITY"), "-screen", "0", &screen];
    arguments.extend("-displayfd 1 -nolisten tcp -noreset -dpi 96 -s 0".split(' '));
    let server = Service::start(environment, "Xvfb", &arguments)?;
    let address = variable("DBUS_SESSION_BUS_ADDRESS");
    let bus = Service::start(environment, "dbus-daemon", &["--session", "--print-address", "--address", address])?;
    let (server_pid, bus_pid) = (server.pid, bus.pid);
    server.ready()?;
    let manager = Service::start(environment, "openbox", &["--sm-disable", "--startup", "echo ready"])?;
    let vital = [server_pid, bus_pid, manager.pid];
    bus.ready()?;
    start_accessibility(environment)?;
    manager.ready()?;
    Ok(vital)
}

/// The buses know where this system keeps the accessibility programs, and start them when asked for them.
fn start_accessibility(environment: &Environment) -> Result<()> {
    let call = |bus: &str, call: &str| {
        let mut command = Command::new("dbus-send");
        let output =
            environment.apply(&mut command).args([bus, "--print-reply=literal"]).args(call.split(' ')).output();
        match output.map_err(|error| failed(format!("dbus-send: {error}; {INSTALL}")))? {
            output if output.status.success() => Ok(String::from_utf8_lossy(&output.stdout).trim().to_owned()),
            output => Err(failed(format!("{}; {INSTALL}", String::from_utf8_lossy(&output.stderr).trim()))),
        }
    };
    let launcher = "--dest=org.a11y.Bus /org/a11y/bus";
    let address = call("--session", &format!("{launcher} org.a11y.Bus.GetAddress"))?;
    let enable = "org.freedesktop.DBus.Properties.Set string:org.a11y.Status string:IsEnabled variant:boolean:true";
    call("--session", &format!("{launcher} {enable}"))?;
    // Qt 5 registers only with a registry that already runs.
    call(&format!("--bus={address}"), "--dest=org.a11y.atspi.Registry / org.freedesktop.DBus.Peer.Ping").map(drop)
}
