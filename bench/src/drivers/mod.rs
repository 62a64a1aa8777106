//! The contestants. Each takes steps in deskhand's vocabulary and does them in its own best way.

mod cua;
mod deskhand;
mod worker;

use std::process::{Command, Stdio};
use std::sync::OnceLock;
use std::time::Duration;

use deskhand_testkit::{Desktop, Mcp, Value, XWindow};

pub use deskhand::Server;

use crate::workspace;

/// Whether the peers take part in this run.
pub static PEERS: OnceLock<bool> = OnceLock::new();

/// How long one call may take.
const PATIENCE: Duration = Duration::from_secs(15);

#[derive(Clone)]
pub struct Step {
    pub tool: &'static str,
    pub args: Value,
    /// The step lasts until the driver has shown these words, in its reply or in further reads.
    pub sees: String,
}

impl Step {
    pub fn new(tool: &'static str, args: Value, sees: &str) -> Self {
        Self { tool, args, sees: sees.into() }
    }

    /// The role and the name of a target such as `button "Save"`.
    fn target(&self) -> (&str, &str) {
        let mut parts = self.args["target"].as_str().unwrap_or_default().split('"');
        (parts.next().unwrap_or_default().trim(), parts.next().unwrap_or_default())
    }
}

#[derive(Default)]
pub struct Sample {
    pub ms: f64,
    /// Of all its replies.
    pub text: String,
    /// Of all its MCP results, as JSON.
    pub bytes: usize,
    pub png: Vec<u8>,
}

pub trait Driver {
    /// `None` if it has no way to do that.
    fn step(&mut self, window: &XWindow, step: &Step) -> Option<Sample>;

    /// Its server, if it is one.
    fn pid(&self) -> Option<u32> {
        None
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Who {
    /// deskhand through MCP, with these options.
    Mcp(&'static [&'static str]),
    Cli,
    Run,
    Node,
    Python,
    Cua,
    Xa11y,
    OhMyPi,
}

impl Who {
    pub const DESKHAND: Self = Self::Mcp(&[]);
    /// The table's columns.
    pub const RIVALS: [Self; 4] = [Self::DESKHAND, Self::Cua, Self::Xa11y, Self::OhMyPi];

    pub fn takes_part(self) -> bool {
        PEERS.get() == Some(&true) || !Self::RIVALS[1..].contains(&self)
    }

    /// It runs on the desktop, so that whatever it leaves behind ends with it.
    pub fn command(self, desktop: &Desktop) -> Command {
        let (program, arguments) = match self {
            Self::Mcp(options) => (crate::binary(), [&["mcp"], options].concat()),
            Self::Run => (crate::binary(), vec!["mcp"]),
            Self::Cli => (crate::binary(), vec![]),
            Self::Cua => (cua::binary(), vec!["mcp"]),
            Self::Node => ("node".into(), vec!["deskhand.mjs"]),
            Self::OhMyPi => ("node".into(), vec!["oh-my-pi.mjs"]),
            Self::Python => (workspace("target/venv/peers/bin/python"), vec!["-B", "deskhand_worker.py"]),
            Self::Xa11y => (workspace("target/venv/peers/bin/python"), vec!["-B", "xa11y_worker.py"]),
        };
        let mut command = desktop.command(program);
        command.args(arguments).current_dir(workspace("bench/workers")).stderr(Stdio::null());
        command.env("DESKHAND_BIN", crate::binary()).env("PYTHONPATH", workspace("sdk/python/src"));
        command.env("CUA_DRIVER_RS_TELEMETRY_ENABLED", "0").env("CUA_DRIVER_RS_UPDATE_CHECK", "0");
        command
    }

    /// Returns once it is loaded and has shaken hands.
    pub fn connect(self, desktop: &Desktop) -> Mcp {
        let mut mcp = Mcp::start(&mut self.command(desktop));
        mcp.patience = PATIENCE;
        mcp
    }

    pub fn start(self, desktop: &Desktop) -> Box<dyn Driver + '_> {
        match self {
            Self::Mcp(_) => Box::new(Server(self.connect(desktop))),
            Self::Run => Box::new(deskhand::Script(Server(self.connect(desktop)))),
            Self::Cli => Box::new(deskhand::Cli(desktop)),
            Self::Cua => Box::new(cua::Cua::new(self.connect(desktop))),
            Self::Node | Self::Python => Box::new(deskhand::Sdk(worker::Worker(self.connect(desktop)))),
            Self::Xa11y | Self::OhMyPi => Box::new(worker::Worker(self.connect(desktop))),
        }
    }
}

/// One MCP call, which must succeed.
fn call(mcp: &mut Mcp, tool: &str, arguments: Value) -> (Sample, Value) {
    let (reply, ms) = crate::measure::timed(|| mcp.call(tool, arguments));
    assert!(!reply.is_error, "{tool}: {}", reply.text);
    let has_image = reply.result["content"].as_array().into_iter().flatten().any(|part| part["type"] == "image");
    let png = if has_image { reply.image_bytes() } else { Vec::new() };
    (Sample { ms, png, bytes: reply.result.to_string().len(), text: reply.text }, reply.result)
}
