//! Starts a private desktop's supervisor, and holds the pipe whose closing ends it.

use std::fmt;
use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::str::FromStr;

use deskhand_core::{Code, Result};
use serde::{Deserialize, Serialize};

use crate::{Named, SUPERVISOR_MODE};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Size {
    pub width: u16,
    pub height: u16,
}

impl Default for Size {
    fn default() -> Self {
        Self { width: 1920, height: 1080 }
    }
}

impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}x{}", self.width, self.height)
    }
}

impl FromStr for Size {
    type Err = &'static str;

    fn from_str(text: &str) -> std::result::Result<Self, Self::Err> {
        let side = |text: &str| text.trim().parse().ok().filter(|pixels| (64..=8192).contains(pixels));
        let sides = text.split_once(['x', 'X', '×']);
        let size = sides.and_then(|(width, height)| Some(Self { width: side(width)?, height: side(height)? }));
        size.ok_or("write it as 1920x1080, each side from 64 to 8192")
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Lifetime {
    /// It ends when its [`Private`] is dropped or this process ends, however that happens.
    Owned,
    UntilStopped,
}

/// What a supervisor is started with.
#[derive(Serialize, Deserialize)]
pub(crate) struct Order {
    /// Without one, it makes one up.
    pub name: Option<String>,
    pub size: Size,
    pub lifetime: Lifetime,
}

pub struct Private {
    pub desktop: Named,
    supervisor: Child,
    lifetime: Lifetime,
}

impl Private {
    /// Returns once apps can start on it. A desktop of that name that already runs is left as it is and returned.
    pub fn start(name: Option<&str>, size: Size, lifetime: Lifetime) -> Result<Self> {
        let order = Order { name: name.map(str::to_owned), size, lifetime };
        let spawn = || {
            // Not the binary's path, which an upgrade may have replaced since this process started.
            let mut command = Command::new("/proc/self/exe");
            std::os::unix::process::CommandExt::arg0(&mut command, "deskhand");
            command.arg(SUPERVISOR_MODE).arg(serde_json::to_string(&order)?);
            let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
            let mut answer = String::new();
            BufReader::new(child.stdout.take().expect("it is piped")).read_line(&mut answer)?;
            std::io::Result::Ok((child, answer))
        };
        let (mut supervisor, answer) =
            spawn().map_err(|error| Code::NoDesktop.because(format!("cannot start a private desktop: {error}")))?;
        let killed = |_| Err(Code::NoDesktop.because("the private desktop was ended while it started; try again"));
        match serde_json::from_str::<Result<Named>>(&answer).unwrap_or_else(killed) {
            Ok(desktop) => Ok(Self { desktop, supervisor, lifetime }),
            Err(error) => {
                let _ = supervisor.wait();
                Err(error)
            }
        }
    }

    /// False if it ran before.
    pub fn is_new(&self) -> bool {
        self.desktop.pid == self.supervisor.id()
    }
}

impl Drop for Private {
    fn drop(&mut self) {
        if self.lifetime == Lifetime::Owned {
            // `wait` closes the pipe first.
            let _ = self.supervisor.wait();
        }
    }
}
