//! The clipboard. On X11 a copy lives only as long as the process that offers it, so a guardian offers ours.

mod fetch;
mod keeper;

use std::io::{BufRead as _, BufReader, Write as _};
use std::net::Shutdown;
use std::os::unix::net::UnixStream;
use std::sync::Arc;
use std::time::Duration;

use deskhand_core::{Clipboard, ClipboardFormat, Code, Deadline, Error, Loan, limits};
pub use keeper::keep;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use x11rb::NONE;
use x11rb::protocol::xproto::{AtomEnum, ConnectionExt as _};

use self::fetch::{fetch, targets};
use crate::fault::{Fault, Result, refuse};
use crate::guardian;
use crate::server::{Server, decode};
use crate::watch::Watch;

/// An app may fetch one format after another; it has finished once it has asked for none for this long.
const NEXT_FORMAT: Duration = Duration::from_millis(50);
const RETURN_PATIENCE: Duration = Duration::from_secs(2);

/// What a keeper is to offer.
#[derive(Default, Serialize, Deserialize)]
struct Order {
    text: Option<String>,
    html: Option<String>,
    /// Until its parent lets go. Then it offers what the clipboard held before.
    loan: bool,
    /// How long it may take to save that.
    patience: Duration,
}

#[derive(Serialize, Deserialize)]
enum Report {
    Offered,
    Failed(Error),
    /// By this process; 0 if that is unknown.
    Fetched(u32),
}

pub struct XClipboard(pub Arc<Watch>);

impl Clipboard for XClipboard {
    fn read(&self, deadline: Deadline) -> deskhand_core::Result<Option<String>> {
        // The answer comes as events, so this needs a connection to itself.
        let server = Server::connect(self.0.server.address.clone())?;
        Ok(read_text(&server, deadline)?)
    }

    fn owner(&self) -> Option<u32> {
        owner(&self.0.server).ok().flatten()
    }

    fn write(&self, text: &str, deadline: Deadline) -> deskhand_core::Result<()> {
        self.offer(Order { text: Some(text.to_owned()), ..Order::default() }, deadline)?;
        Ok(())
    }

    fn borrow(&self, formats: &[ClipboardFormat], deadline: Deadline) -> deskhand_core::Result<Box<dyn Loan>> {
        let mut order = Order { loan: true, patience: deadline.left().mul_f32(0.9), ..Order::default() };
        for format in formats {
            match format {
                ClipboardFormat::Text(text) => order.text = Some(text.clone()),
                ClipboardFormat::Html(html) => order.html = Some(html.clone()),
            }
        }
        let reports = self.offer(order, deadline)?;
        Ok(Box::new(XLoan { watch: self.0.clone(), reports, formats: formats.len() }))
    }
}

impl XClipboard {
    fn offer(&self, order: Order, deadline: Deadline) -> Result<Reports> {
        let mut keeper = guardian::start(&self.0.server.address, guardian::CLIPBOARD)?;
        keeper.write_all((serde_json::to_string(&order).map_err(std::io::Error::from)? + "\n").as_bytes())?;
        let reports = Reports(Mutex::new(BufReader::new(keeper)));
        match reports.next(deadline) {
            Some(Report::Offered) => Ok(reports),
            Some(Report::Failed(error)) => Err(Fault(error)),
            _ => {
                self.0.server.focus()?;
                refuse(Code::Timeout, "the clipboard could not be taken in time; try again")
            }
        }
    }
}

fn read_text(server: &Server, deadline: Deadline) -> Result<Option<String>> {
    let atoms = &server.atoms;
    let offered = targets(server, deadline)?;
    let get = |target| fetch(server, target, 4 * limits::TEXT, deadline);
    if offered.contains(&atoms.SECRET_HINT) && get(atoms.SECRET_HINT)?.is_none_or(|hint| hint.bytes != b"public") {
        return refuse(Code::NotAllowed, "the clipboard holds a secret, such as a password; it is not read");
    }
    for target in [atoms.UTF8_STRING, atoms.PLAIN_UTF8, AtomEnum::STRING.into(), atoms.PLAIN] {
        if offered.contains(&target)
            && let Some(content) = get(target)?
        {
            return Ok(Some(decode(content.bytes)));
        }
    }
    Ok(None)
}

fn owner(server: &Server) -> Result<Option<u32>> {
    let window = server.x.get_selection_owner(server.atoms.CLIPBOARD)?.reply()?.owner;
    if window == NONE {
        return Ok(None);
    }
    // A keeper that has put an app's copy back names that app, so that a policy against it still holds.
    let (named, own) = (server.property(window, server.atoms._NET_WM_PID)?, server.pid(window)?);
    let is_keeper = server.property(window, AtomEnum::WM_NAME)?.text()? == keeper::NAME;
    Ok(if is_keeper { named.number()? } else { Some(own.get()?).filter(|pid| *pid != 0) })
}

struct Reports(Mutex<BufReader<UnixStream>>);

impl Reports {
    /// `None` at the deadline, and once the keeper has no more to say.
    fn next(&self, deadline: Deadline) -> Option<Report> {
        let (mut keeper, mut line) = (self.0.lock(), String::new());
        keeper.get_ref().set_read_timeout(Some(deadline.left().max(Duration::from_millis(1)))).ok()?;
        keeper.read_line(&mut line).ok()?;
        serde_json::from_str(&line).ok()
    }
}

struct XLoan {
    watch: Arc<Watch>,
    reports: Reports,
    formats: usize,
}

impl Loan for XLoan {
    fn fetched(&self, deadline: Deadline) -> Option<bool> {
        // A clipboard manager fetches every copy at once, which says nothing about the app that is to paste.
        let window = self.watch.heard().last_input;
        let app = window.and_then(|window| self.watch.server.pid(window).ok()?.get().ok()).unwrap_or(0);
        loop {
            match self.reports.next(deadline) {
                Some(Report::Fetched(pid)) if app == 0 || pid == 0 || pid == app => break,
                Some(_) => {}
                None => return Some(false),
            }
        }
        while self.formats > 1 && self.reports.next(Deadline::after(NEXT_FORMAT)).is_some() && !deadline.passed() {}
        Some(true)
    }
}

impl Drop for XLoan {
    fn drop(&mut self) {
        let _ = self.reports.0.lock().get_ref().shutdown(Shutdown::Write);
        // The keeper hangs up once the earlier copy is back.
        let deadline = Deadline::after(RETURN_PATIENCE);
        while self.reports.next(deadline).is_some() {}
    }
}
