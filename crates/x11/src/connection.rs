//! Connections to a given display with a given authority file, whatever this process's environment says.

use std::io::{self, IoSlice};
use std::path::PathBuf;
use std::time::Duration;

use deskhand_core::Code;
use rustix::event::{PollFd, PollFlags, Timespec};
use x11rb::reexports::x11rb_protocol::parse_display::parse_display;
use x11rb::reexports::x11rb_protocol::xauth::Family;
use x11rb::rust_connection::{DefaultStream, PollMode, RustConnection, Stream};
use x11rb::utils::RawFdContainer;

use crate::fault::{Fault, Result};

/// How long a silent server is waited for.
const PATIENCE: Duration = Duration::from_secs(10);
const COOKIE: &[u8] = b"MIT-MAGIC-COOKIE-1";

pub type Connection = RustConnection<Socket>;

#[derive(Clone)]
pub struct Address {
    pub display: String,
    pub xauthority: Option<PathBuf>,
}

impl Address {
    /// The connection and its screen.
    pub fn connect(&self) -> Result<(Connection, usize)> {
        self.try_connect().map_err(|cause| {
            let (display, cause) = (&self.display, cause.to_string());
            let advice = "check DISPLAY and XAUTHORITY, or use --desktop private";
            Fault(Code::NoDesktop.because(format!("cannot connect to X display {display}: {}; {advice}", cause.trim())))
        })
    }

    fn try_connect(&self) -> std::result::Result<(Connection, usize), Box<dyn std::error::Error>> {
        let display = parse_display(Some(&self.display))?;
        let mut attempt = Err(io::ErrorKind::NotFound.into());
        for address in display.connect_instruction() {
            attempt = attempt.or_else(|_| DefaultStream::connect(&address));
        }
        let (stream, (family, host)) = attempt?;
        let file = self.xauthority.clone().or_else(|| Some(std::env::home_dir()?.join(".Xauthority")));
        let entries = file.and_then(|file| std::fs::read(file).ok()).unwrap_or_default();
        let (name, secret) = match cookie(&entries, family, &host, display.display) {
            Some(secret) => (COOKIE.to_vec(), secret.to_vec()),
            None => Default::default(),
        };
        let screen = display.screen.into();
        Ok((RustConnection::connect_to_stream_with_auth_info(Socket(stream), screen, name, secret)?, screen))
    }
}

/// The secret for one display among the entries of an authority file.
fn cookie<'a>(mut entries: &'a [u8], family: Family, host: &[u8], display: u16) -> Option<&'a [u8]> {
    fn number(bytes: &mut &[u8]) -> Option<u16> {
        Some(u16::from_be_bytes(bytes.split_off(..2)?.try_into().ok()?))
    }
    loop {
        let kind = Family::from(number(&mut entries)?);
        let mut field = || number(&mut entries).and_then(|length| entries.split_off(..usize::from(length)));
        let (address, digits, name, secret) = (field()?, field()?, field()?, field()?);
        let same_host = kind == Family::WILD || (kind == family && address == host);
        if same_host && name == COOKIE && (digits.is_empty() || digits == display.to_string().as_bytes()) {
            return Some(secret);
        }
    }
}

/// A stream on which no request waits for ever.
pub struct Socket(pub DefaultStream);

impl Socket {
    /// Whether it became ready in time.
    pub fn wait(&self, flags: PollFlags, limit: Option<Duration>) -> io::Result<bool> {
        let limit = limit.and_then(|limit| Timespec::try_from(limit).ok());
        let poll = || rustix::event::poll(&mut [PollFd::new(&self.0, flags)], limit.as_ref());
        Ok(rustix::io::retry_on_intr(poll)? > 0)
    }

    /// Whether file descriptors can pass through it.
    pub fn is_local(&self) -> bool {
        rustix::net::getsockname(&self.0).is_ok_and(|name| name.address_family() == rustix::net::AddressFamily::UNIX)
    }
}

impl Stream for Socket {
    fn poll(&self, mode: PollMode) -> io::Result<()> {
        let mut flags = PollFlags::empty();
        flags.set(PollFlags::IN, mode.readable());
        flags.set(PollFlags::OUT, mode.writable());
        if self.wait(flags, Some(PATIENCE))? { Ok(()) } else { Err(io::ErrorKind::TimedOut.into()) }
    }

    fn read(&self, buffer: &mut [u8], descriptors: &mut Vec<RawFdContainer>) -> io::Result<usize> {
        self.0.read(buffer, descriptors)
    }

    fn write(&self, buffer: &[u8], descriptors: &mut Vec<RawFdContainer>) -> io::Result<usize> {
        self.0.write(buffer, descriptors)
    }

    fn write_vectored(&self, buffers: &[IoSlice<'_>], descriptors: &mut Vec<RawFdContainer>) -> io::Result<usize> {
        self.0.write_vectored(buffers, descriptors)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn entry(family: u16, fields: [&[u8]; 4]) -> Vec<u8> {
        let fields = fields.iter().flat_map(|field| [&(field.len() as u16).to_be_bytes(), *field].concat());
        family.to_be_bytes().into_iter().chain(fields).collect()
    }

    #[test]
    fn the_cookie_is_that_of_this_host_and_display() {
        let file = [
            entry(256, [b"there", b"1", COOKIE, b"other host"]),
            entry(256, [b"here", b"1", b"XDM-AUTHORIZATION-1", b"other kind"]),
            entry(256, [b"here", b"1", COOKIE, b"one"]),
            entry(65535, [b"", b"", COOKIE, b"any"]),
        ]
        .concat();
        assert_eq!(cookie(&file, Family::LOCAL, b"here", 1), Some(&b"one"[..]));
        assert_eq!(cookie(&file, Family::LOCAL, b"here", 11), Some(&b"any"[..]));
        assert_eq!(cookie(&file[..file.len() - 1], Family::LOCAL, b"here", 11), None);
    }
}
