//! Asks the clipboard's owner for its content.

use deskhand_core::{Code, Deadline};
use x11rb::protocol::Event;
use x11rb::protocol::xproto::{Atom, AtomEnum, ConnectionExt as _, Property};
use x11rb::{CURRENT_TIME, NONE};

use crate::fault::{Result, refuse};
use crate::server::Server;

/// One format of a copy.
#[derive(Clone)]
pub struct Content {
    pub target: Atom,
    pub kind: Atom,
    /// Bits of each item: 8, 16 or 32.
    pub unit: u8,
    pub bytes: Vec<u8>,
}

/// The formats on offer.
pub fn targets(server: &Server, deadline: Deadline) -> Result<Vec<Atom>> {
    Ok(match fetch(server, server.atoms.TARGETS, 1 << 16, deadline)? {
        Some(list) => list.bytes.as_chunks().0.iter().map(|atom| Atom::from_ne_bytes(*atom)).collect(),
        // Old apps have text, but no list.
        None => vec![server.atoms.UTF8_STRING, AtomEnum::STRING.into()],
    })
}

/// `None` if there is no owner, or it has no such format.
pub fn fetch(server: &Server, target: Atom, limit: usize, deadline: Deadline) -> Result<Option<Content>> {
    let Server { x, atoms, hidden, .. } = server;
    let inbox = atoms.CLIPBOARD;
    x.convert_selection(*hidden, atoms.CLIPBOARD, target, inbox, CURRENT_TIME)?;
    let next = || match server.next_event(Some(deadline.left()))? {
        Some(event) if !deadline.passed() => Ok(event),
        _ => refuse(Code::AppNotResponding, "the app that holds the clipboard does not hand it over; try again later"),
    };
    let take = |room: usize| {
        let part = x.get_property(true, *hidden, inbox, AtomEnum::ANY, 0, (room / 4 + 1) as u32)?.reply()?;
        if part.value.len() > room {
            return refuse(
                Code::Unsupported,
                "the clipboard holds too much to read or save; enter text without `paste`",
            );
        }
        Ok(Content { target, kind: part.type_, unit: part.format, bytes: part.value })
    };
    loop {
        match next()? {
            Event::SelectionNotify(answer) if answer.property == NONE => return Ok(None),
            Event::SelectionNotify(_) => break,
            _ => {}
        }
    }
    let mut content = take(limit)?;
    if content.kind != atoms.INCR {
        return Ok(Some(content).filter(|content| content.kind != NONE));
    }
    // Large content comes in parts, each once we have deleted the last. An empty one ends it.
    content.bytes.clear();
    loop {
        if matches!(next()?, Event::PropertyNotify(change) if change.atom == inbox && change.state == Property::NEW_VALUE)
        {
            let part = take(limit - content.bytes.len())?;
            if part.kind == NONE {
                continue;
            }
            (content.kind, content.unit) = (part.kind, part.unit);
            if part.bytes.is_empty() {
                return Ok(Some(content));
            }
            content.bytes.extend(part.bytes);
        }
    }
}
