//! The guardian that offers a copy, until somebody makes a newer one.

use std::io::{BufRead as _, BufReader, Write as _};
use std::net::Shutdown;
use std::os::unix::net::UnixStream;
use std::rc::Rc;
use std::time::Duration;

use deskhand_core::{Code, Deadline};
use rustix::event::{PollFd, PollFlags};
use x11rb::NONE;
use x11rb::connection::Connection as _;
use x11rb::protocol::Event;
use x11rb::protocol::xproto::{
    Atom, AtomEnum, ChangeWindowAttributesAux, ConnectionExt as _, EventMask, PropMode, Property,
    SELECTION_NOTIFY_EVENT, SelectionNotifyEvent, SelectionRequestEvent, Window,
};
use x11rb::wrapper::ConnectionExt as _;

use super::fetch::{Content, fetch, targets};
use super::{Order, Report, owner};
use crate::fault::{Result, refuse};
use crate::server::Server;

/// The name of a keeper's window.
pub const NAME: &str = "deskhand clipboard";
/// Bytes of all formats of the person's copy together.
const SAVE_LIMIT: usize = 256 << 20;
/// Bytes in one property. Every server takes a request of this size.
const PART: usize = 240 << 10;
/// How long an app may leave a transfer waiting once there is a newer copy.
const TRANSFER_PATIENCE: Duration = Duration::from_secs(5);

pub fn keep(server: &Server, parent: &UnixStream) -> Result<()> {
    let mut line = String::new();
    BufReader::new(parent).read_line(&mut line)?;
    let order: Order = serde_json::from_str(&line).map_err(std::io::Error::from)?;
    let mut keeper = Keeper { server, parent, offer: Vec::new(), since: 0, owns: false, transfers: Vec::new() };
    let earlier = keeper.begin(order).inspect_err(|fault| keeper.report(&Report::Failed(fault.0.clone())))?;
    keeper.report(&Report::Offered);
    if let Some(earlier) = earlier {
        keeper.serve_until_parent_ends()?;
        keeper.give_back(earlier)?;
    }
    let _ = parent.shutdown(Shutdown::Both);
    while keeper.owns || !keeper.transfers.is_empty() {
        let Some(event) = server.next_event((!keeper.owns).then_some(TRANSFER_PATIENCE))? else { break };
        keeper.handle(event)?;
    }
    Ok(server.x.sync()?)
}

struct Keeper<'a> {
    server: &'a Server,
    parent: &'a UnixStream,
    offer: Vec<Rc<Content>>,
    since: u32,
    owns: bool,
    transfers: Vec<Transfer>,
}

/// The copy that a loan has displaced.
struct Earlier {
    formats: Vec<Content>,
    pid: Option<u32>,
}

/// Content that goes out in parts.
struct Transfer {
    window: Window,
    property: Atom,
    content: Rc<Content>,
    sent: usize,
}

impl Keeper<'_> {
    fn begin(&mut self, order: Order) -> Result<Option<Earlier>> {
        let server = self.server;
        server.x.change_property8(
            PropMode::REPLACE,
            server.hidden,
            AtomEnum::WM_NAME,
            AtomEnum::STRING,
            NAME.as_bytes(),
        )?;
        let deadline = Deadline::after(order.patience);
        loop {
            let holder = self.holder()?;
            let earlier = order.loan.then(|| save(server, deadline)).transpose()?;
            let _grab = server.grab()?;
            // Otherwise the person has copied something while we saved the copy before it.
            if !order.loan || self.holder()? == holder {
                self.own(formats(server, &order))?;
                return Ok(earlier);
            }
        }
    }

    fn holder(&self) -> Result<Window> {
        Ok(self.server.x.get_selection_owner(self.server.atoms.CLIPBOARD)?.reply()?.owner)
    }

    /// Offers `formats`; none leaves the clipboard empty.
    fn own(&mut self, formats: Vec<Content>) -> Result<()> {
        let Server { x, atoms, hidden, .. } = self.server;
        // Not `Server::now`, which would throw away requests that are waiting.
        x.change_property8(PropMode::APPEND, *hidden, atoms._DESKHAND, AtomEnum::STRING, &[])?;
        self.since = loop {
            match self.server.next_event(None)? {
                Some(Event::PropertyNotify(change)) if change.atom == atoms._DESKHAND => break change.time,
                event => event.map_or(Ok(()), |event| self.handle(event))?,
            }
        };
        self.owns = !formats.is_empty();
        self.offer = formats.into_iter().map(Rc::new).collect();
        let holder = if self.owns { *hidden } else { NONE };
        x.set_selection_owner(holder, atoms.CLIPBOARD, self.since)?;
        if self.holder()? == holder {
            Ok(())
        } else {
            refuse(Code::Internal, "the X server did not hand the clipboard over")
        }
    }

    fn give_back(&mut self, earlier: Earlier) -> Result<()> {
        let Server { x, atoms, hidden, .. } = self.server;
        let _grab = self.server.grab()?;
        if self.holder()? != *hidden {
            self.owns = false;
            return Ok(());
        }
        x.change_property32(PropMode::REPLACE, *hidden, atoms._NET_WM_PID, AtomEnum::CARDINAL, earlier.pid.as_slice())?;
        self.own(earlier.formats)
    }

    fn serve_until_parent_ends(&mut self) -> Result<()> {
        loop {
            while let Some(event) = self.server.next_event(Some(Duration::ZERO))? {
                self.handle(event)?;
            }
            let mut sources =
                [PollFd::new(self.parent, PollFlags::IN), PollFd::new(&self.server.x.stream().0, PollFlags::IN)];
            rustix::io::retry_on_intr(|| rustix::event::poll(&mut sources, None)).map_err(std::io::Error::from)?;
            if !sources[0].revents().is_empty() {
                return Ok(());
            }
        }
    }

    fn report(&self, report: &Report) {
        let _ = { self.parent }.write_all((serde_json::to_string(report).unwrap_or_default() + "\n").as_bytes());
    }

    fn handle(&mut self, event: Event) -> Result<()> {
        match event {
            Event::SelectionClear(_) => self.owns = false,
            Event::SelectionRequest(request) => self.answer(request)?,
            Event::DestroyNotify(gone) => self.transfers.retain(|transfer| transfer.window != gone.window),
            Event::PropertyNotify(change) if change.state == Property::DELETE => {
                let waiting =
                    |transfer: &Transfer| (transfer.window, transfer.property) == (change.window, change.atom);
                if let Some(index) = self.transfers.iter().position(waiting) {
                    let transfer = self.transfers.swap_remove(index);
                    let rest = &transfer.content.bytes[transfer.sent..];
                    let part = &rest[..rest.len().min(PART)];
                    self.put(change.window, change.atom, &transfer.content, part)?;
                    if !part.is_empty() {
                        self.transfers.push(Transfer { sent: transfer.sent + part.len(), ..transfer });
                    }
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn answer(&mut self, request: SelectionRequestEvent) -> Result<()> {
        let SelectionRequestEvent { time, requestor, selection, target, .. } = request;
        let Server { x, atoms, .. } = self.server;
        let mut property = if request.property == NONE { target } else { request.property };
        if target == atoms.MULTIPLE {
            let mut pairs = self.server.property(requestor, property)?.numbers()?;
            for [target, property] in pairs.as_chunks_mut().0 {
                if !self.convert(requestor, *target, *property)? {
                    *property = NONE;
                }
            }
            x.change_property32(PropMode::REPLACE, requestor, property, atoms.ATOM_PAIR, &pairs)?;
        } else if !self.convert(requestor, target, property)? {
            property = NONE;
        }
        let response_type = SELECTION_NOTIFY_EVENT;
        let answer = SelectionNotifyEvent { response_type, sequence: 0, time, requestor, selection, target, property };
        self.server.send(requestor, answer)?;
        Ok(x.flush()?)
    }

    /// False if there is no such format.
    fn convert(&mut self, window: Window, target: Atom, property: Atom) -> Result<bool> {
        let Server { x, atoms, .. } = self.server;
        if target == atoms.TARGETS {
            let offered = self.offer.iter().map(|content| content.target);
            let all: Vec<_> = [atoms.TARGETS, atoms.TIMESTAMP, atoms.MULTIPLE].into_iter().chain(offered).collect();
            x.change_property32(PropMode::REPLACE, window, property, AtomEnum::ATOM, &all)?;
        } else if target == atoms.TIMESTAMP {
            x.change_property32(PropMode::REPLACE, window, property, AtomEnum::INTEGER, &[self.since])?;
        } else if let Some(content) = self.offer.iter().find(|content| content.target == target).cloned() {
            if target != atoms.SECRET_HINT {
                self.report(&Report::Fetched(self.server.pid(window)?.get()?));
            }
            if content.bytes.len() <= PART {
                self.put(window, property, &content, &content.bytes)?;
                return Ok(true);
            }
            let mask = EventMask::PROPERTY_CHANGE | EventMask::STRUCTURE_NOTIFY;
            x.change_window_attributes(window, &ChangeWindowAttributesAux::new().event_mask(mask))?;
            x.change_property32(PropMode::REPLACE, window, property, atoms.INCR, &[content.bytes.len() as u32])?;
            self.transfers.retain(|old| (old.window, old.property) != (window, property));
            self.transfers.push(Transfer { window, property, content, sent: 0 });
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    fn put(&self, window: Window, property: Atom, content: &Content, bytes: &[u8]) -> Result<()> {
        let items = bytes.len() / usize::from(content.unit / 8);
        self.server.x.change_property(
            PropMode::REPLACE,
            window,
            property,
            content.kind,
            content.unit,
            items as u32,
            bytes,
        )?;
        Ok(())
    }
}

fn save(server: &Server, deadline: Deadline) -> Result<Earlier> {
    let atoms = &server.atoms;
    // These are questions and orders to the owner, not formats.
    let mut passed = vec![
        atoms.TARGETS,
        atoms.TIMESTAMP,
        atoms.MULTIPLE,
        atoms.SAVE_TARGETS,
        atoms.DELETE,
        atoms.INSERT_PROPERTY,
        atoms.INSERT_SELECTION,
        NONE,
    ];
    let (mut earlier, mut room) = (Earlier { formats: Vec::new(), pid: owner(server)? }, SAVE_LIMIT);
    for target in targets(server, deadline)? {
        if !passed.contains(&target)
            && let Some(content) = fetch(server, target, room.max(4), deadline)?
        {
            room = room.saturating_sub(content.bytes.len());
            earlier.formats.push(content);
        }
        passed.push(target);
    }
    Ok(earlier)
}

fn formats(server: &Server, order: &Order) -> Vec<Content> {
    let atoms = &server.atoms;
    let content = |target, kind, bytes| Content { target, kind, unit: 8, bytes };
    let mut formats = Vec::new();
    if let Some(html) = &order.html {
        // Without this, some apps read it as Latin-1.
        let html = format!(r#"<meta http-equiv="content-type" content="text/html; charset=utf-8">{html}"#);
        formats.push(content(atoms.HTML, atoms.HTML, html.into()));
    }
    if let Some(text) = &order.text {
        formats.extend(
            [atoms.UTF8_STRING, atoms.PLAIN_UTF8, atoms.PLAIN].map(|kind| content(kind, kind, text.clone().into())),
        );
        formats.push(content(atoms.TEXT, atoms.UTF8_STRING, text.clone().into()));
        let latin1 = text.chars().map(|character| u8::try_from(character).ok()).collect::<Option<_>>();
        formats.extend(latin1.map(|bytes| content(AtomEnum::STRING.into(), AtomEnum::STRING.into(), bytes)));
    }
    if order.loan {
        // Keeps it out of the history of clipboard managers.
        formats.push(content(atoms.SECRET_HINT, atoms.SECRET_HINT, b"secret".into()));
    }
    formats
}
