//! The clipboard. On Wayland its content lives in the process that offers it, so a keeper process does the offering.

mod data_control;
pub mod keeper;
mod mutter;

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::os::fd::OwnedFd;
use std::process::ChildStdin;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::Duration;

use deskhand_core::{Clipboard, ClipboardFormat, Code, Deadline, Error, Loan, Result};
use rustix::event::{PollFd, PollFlags, poll};

use self::keeper::{News, Order, Report};
use crate::Address;
use crate::activity::Activity;
use crate::child::{self, Job};
use crate::link::late;
use crate::session::Session;

/// Best first. The last is for apps under XWayland.
const TEXT: [&str; 3] = ["text/plain;charset=utf-8", "text/plain", "UTF8_STRING"];
/// Password managers set it, and clipboard histories then look away.
const SECRET: &str = "x-kde-passwordManagerHint";
const AFTERMATH: Duration = Duration::from_millis(100);
const MAX_BYTES: usize = 128 << 20;

/// One way to the clipboard that needs no focus.
trait Selection {
    /// The MIME types that were on offer when this was opened.
    fn kinds(&self) -> Vec<String>;

    fn receive(&self, kind: &str, deadline: Deadline) -> Result<OwnedFd>;

    /// Takes the clipboard. `news` hears of each fetch, and of a newer copy.
    fn offer(&mut self, kinds: &[&str], news: &Sender<News>, deadline: Deadline) -> Result<()>;
}

pub fn mechanism(session: &Session, deadline: Deadline) -> Option<&'static str> {
    let data_control = data_control::is_offered(&session.link).then_some("data-control");
    data_control.or_else(|| session.serving(mutter::SERVICE, deadline).map(|_| "Mutter's clipboard service"))
}

fn open(session: &Session, deadline: Deadline) -> Result<Box<dyn Selection>> {
    match (data_control::open(&session.link, deadline), session.serving(mutter::SERVICE, deadline)) {
        (Some(selection), _) => Ok(selection),
        (None, Some(bus)) => Ok(Box::new(mutter::Mutter::open(bus, deadline)?)),
        (None, None) => Err(Code::Unsupported.because("this compositor keeps the clipboard to the focused app")),
    }
}

/// Reads a pipe to its end.
pub fn read_all(pipe: OwnedFd, limit: usize, deadline: Deadline) -> io::Result<Vec<u8>> {
    let (mut pipe, mut bytes) = (File::from(pipe), Vec::new());
    rustix::io::ioctl_fionbio(&pipe, true)?;
    loop {
        let room = limit + 1 - bytes.len();
        match (&mut pipe).take(room as u64).read_to_end(&mut bytes) {
            Ok(_) if bytes.len() > limit => return Err(io::ErrorKind::FileTooLarge.into()),
            Err(error) if error.kind() == io::ErrorKind::WouldBlock => {}
            result => return result.map(|_| bytes),
        }
        if poll(&mut [PollFd::new(&pipe, PollFlags::IN)], deadline.left().try_into().ok().as_ref()) == Ok(0) {
            return Err(io::ErrorKind::TimedOut.into());
        }
    }
}

fn unreadable(error: io::Error) -> Error {
    let code = if error.kind() == io::ErrorKind::TimedOut { Code::AppNotResponding } else { Code::NotActionable };
    code.because(format!("cannot read what is on the clipboard ({error}), so it was left as it is"))
}

pub struct Board {
    pub address: Address,
    pub activity: Arc<Activity>,
}

impl Board {
    fn hand_over(&self, order: Order, deadline: Deadline) -> Result<Lent> {
        let (input, output) = child::start(&self.address, Job::Keep(order))?;
        let (sender, reports) = channel();
        let mut lines = BufReader::new(output).lines().map_while(|line| serde_json::from_str(&line.ok()?).ok());
        std::thread::spawn(move || lines.try_for_each(|report| sender.send(report)));
        match reports.recv_timeout(deadline.left()) {
            Ok(Report::Failed(error)) => Err(error),
            Ok(_) => Ok(Lent { input: Some(input), reports, activity: self.activity.clone() }),
            Err(_) => Err(late()),
        }
    }
}

fn spelled(formats: &[ClipboardFormat]) -> Vec<(Vec<String>, String)> {
    let spell = |format: &ClipboardFormat| match format {
        ClipboardFormat::Text(text) => (TEXT.map(String::from).to_vec(), text.clone()),
        ClipboardFormat::Html(html) => (vec!["text/html".into()], html.clone()),
    };
    formats.iter().map(spell).collect()
}

impl Clipboard for Board {
    fn read(&self, deadline: Deadline) -> Result<Option<String>> {
        let session = Session::connect(&self.address, || (), deadline)?;
        let selection = open(&session, deadline)?;
        let kinds = selection.kinds();
        let offered = |wanted: &str| kinds.iter().find(|kind| kind.eq_ignore_ascii_case(wanted));
        if offered(SECRET).is_some() {
            return Err(Code::NotAllowed.because("the clipboard holds something that its owner marks as a secret"));
        }
        let Some(kind) = TEXT.into_iter().find_map(offered) else { return Ok(None) };
        let bytes = read_all(selection.receive(kind, deadline)?, MAX_BYTES, deadline).map_err(unreadable)?;
        Ok(Some(String::from_utf8_lossy(&bytes).into_owned()))
    }

    fn write(&self, text: &str, deadline: Deadline) -> Result<()> {
        let formats = spelled(&[ClipboardFormat::Text(text.into())]);
        self.hand_over(Order { formats, lend: false, patience: deadline.left() }, deadline).map(drop)
    }

    fn borrow(&self, formats: &[ClipboardFormat], deadline: Deadline) -> Result<Box<dyn Loan>> {
        let mut formats = spelled(formats);
        formats.push((vec![SECRET.into()], "secret".into()));
        Ok(Box::new(self.hand_over(Order { formats, lend: true, patience: deadline.left() }, deadline)?))
    }
}

struct Lent {
    /// Closing it ends the loan.
    input: Option<ChildStdin>,
    reports: Receiver<Report>,
    activity: Arc<Activity>,
}

impl Loan for Lent {
    /// Clipboard managers fetch too, and at once. Only a fetch that follows our last key is the app's.
    fn fetched(&self, deadline: Deadline) -> Option<bool> {
        let mut reports = std::iter::from_fn(|| self.reports.recv_timeout(deadline.left()).ok());
        let fetched = reports.any(|report| matches!(report, Report::Fetched(when) if when >= self.activity.pressed()));
        // An app may go on to another format, or get its copy through XWayland or Mutter.
        while fetched && !deadline.passed() && self.reports.recv_timeout(AFTERMATH).is_ok() {}
        Some(fetched)
    }
}

impl Drop for Lent {
    fn drop(&mut self) {
        self.input = None;
        let deadline = Deadline::after(Duration::from_secs(2));
        while self.reports.recv_timeout(deadline.left()).is_ok_and(|report| !matches!(report, Report::Settled)) {}
    }
}
