//! What a desktop has besides windows: apps, the clipboard, permissions, the lock and the person.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Answer, Deadline, Result};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct App {
    /// A desktop entry's id, a bundle id or an application user model id.
    pub id: String,
    /// As the system's launcher shows it.
    pub name: String,
    /// The program or the bundle.
    pub path: String,
    /// Other names that it goes by: localized ones, and what [`crate::Window::app`] will be.
    pub aliases: Vec<String>,
}

#[derive(Clone, Debug)]
pub struct Launch<'a> {
    pub app: &'a App,
    /// An absolute path or a URL.
    pub path: Option<&'a str>,
    /// Without it, the user's window keeps the focus and stays in front.
    pub activate: bool,
}

/// One line of `deskhand doctor`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Check {
    pub name: String,
    pub ok: bool,
    /// What was found and, when it is not ok, the command or setting that mends it.
    pub detail: String,
}

impl Check {
    pub fn new(name: &str, ok: bool, detail: impl Into<String>) -> Self {
        Self { name: name.into(), ok, detail: detail.into() }
    }

    /// With `found` as its detail if it is ok, and else with `mend`.
    pub fn either(name: &str, ok: bool, found: &str, mend: &str) -> Self {
        Self::new(name, ok, if ok { found } else { mend })
    }
}

/// What the main thread of a process has done so far.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Activity {
    /// How often it has gone to sleep, a present sleep included.
    pub sleeps: u64,
    pub asleep: bool,
}

pub trait Host: Send + Sync {
    /// The installed apps that the system's launcher shows.
    fn apps(&self, deadline: Deadline) -> Result<Vec<App>>;

    /// A program that the launcher does not show, by its name on `PATH` or by its path.
    fn program(&self, name: &str) -> Option<App>;

    /// The app that opens this absolute path or URL by default.
    fn default_app(&self, path: &str, deadline: Deadline) -> Result<App>;

    /// Starts an app without waiting for its window, and gives its process id if that is known.
    fn launch(&self, launch: &Launch, deadline: Deadline) -> Result<Option<u32>>;

    /// Why a launched process has already failed: its exit status and last words.
    fn launch_failure(&self, _pid: u32) -> Option<String> {
        None
    }

    /// `None` where the system does not tell.
    fn activity(&self, _pid: u32) -> Option<Activity> {
        None
    }

    /// Shows the file, selected, in the file manager.
    fn reveal(&self, path: &str, deadline: Deadline) -> Result<()>;

    /// Whether the screen is locked. Called for every command, so it must be quick.
    fn locked(&self) -> bool;

    /// Asks the person a yes-or-no question on their desktop.
    fn ask(&self, question: &str, deadline: Deadline) -> Answer;

    /// Permissions and services, each with its mend.
    fn checks(&self, deadline: Deadline) -> Vec<Check>;
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ClipboardFormat {
    Text(String),
    Html(String),
}

pub trait Clipboard: Send + Sync {
    /// `None` when it holds no text. Text that its owner marks as a secret is refused with `NOT_ALLOWED`.
    fn read(&self, deadline: Deadline) -> Result<Option<String>>;

    /// The process that made the last copy, where the system tells.
    fn owner(&self) -> Option<u32> {
        None
    }

    fn write(&self, text: &str, deadline: Deadline) -> Result<()>;

    /// Offers `formats` until the loan is dropped or the process is killed. Then every earlier format is back,
    /// unless the user has copied something newer.
    fn borrow(&self, formats: &[ClipboardFormat], deadline: Deadline) -> Result<Box<dyn Loan>>;
}

pub trait Loan: Send {
    /// Waits until an app has fetched the content. `None` at once where the system cannot tell.
    fn fetched(&self, deadline: Deadline) -> Option<bool>;
}
