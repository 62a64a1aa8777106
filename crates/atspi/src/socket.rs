//! One D-Bus connection: any number of calls go out together, and every wait has a deadline.

use std::io::{self, ErrorKind, IoSlice};
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;

use deskhand_core::Deadline;
use rustix::buffer::spare_capacity;
use rustix::event::{PollFd, PollFlags, poll};
use rustix::io::Errno;
use rustix::net::{self, SendAncillaryBuffer, SendAncillaryMessage, SendFlags, SocketAddrUnix, SocketFlags};
use zbus::address::transport::{Transport, UnixSocket};

use crate::wire::{Header, Request};

const CHUNK: usize = 64 << 10;
/// Bytes kept of a signal.
const SIGNAL: usize = 32;

/// Why a call has no answer.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Fault {
    /// The deadline passed.
    Silent,
    /// The connection is lost.
    Closed,
    /// A D-Bus error, by its name.
    Refused(String),
    /// What the toolkit cannot do, and what to do instead.
    Unable(&'static str),
}

pub type Answer<T> = Result<T, Fault>;

pub struct Body {
    pub bytes: Vec<u8>,
    pub big_endian: bool,
}

struct Slot {
    /// Bytes of the reply that are worth keeping.
    keep: usize,
    reply: Option<Answer<Body>>,
}

pub struct Socket {
    fd: OwnedFd,
    output: Vec<u8>,
    input: Vec<u8>,
    /// What is left of a message that was cut short.
    discard: usize,
    /// The serial of `slots[0]`.
    first: u32,
    slots: Vec<Slot>,
    waiting: usize,
    send_self: bool,
    closed: bool,
}

fn unix_address(address: &str) -> io::Result<SocketAddrUnix> {
    let found = address.split(';').find_map(|address| match address.parse::<zbus::Address>().ok()?.transport() {
        Transport::Unix(unix) => match unix.path() {
            UnixSocket::File(path) => SocketAddrUnix::new(path).ok(),
            UnixSocket::Abstract(name) => SocketAddrUnix::new_abstract_name(name.as_bytes()).ok(),
            _ => None,
        },
        _ => None,
    });
    found.ok_or_else(|| io::Error::other("not the address of a Unix socket"))
}

impl Socket {
    /// With `pid`, only that process is accepted at the other end.
    pub fn connect(address: &str, pid: Option<u32>, deadline: Deadline) -> io::Result<Self> {
        let flags = SocketFlags::CLOEXEC | SocketFlags::NONBLOCK;
        let fd = net::socket_with(net::AddressFamily::UNIX, net::SocketType::STREAM, flags, None)?;
        net::connect(&fd, &unix_address(address)?)?;
        if let Some(pid) = pid
            && net::sockopt::socket_peercred(&fd)?.pid.as_raw_pid().cast_unsigned() != pid
        {
            return Err(io::Error::other("another process listens there"));
        }
        let user = rustix::process::geteuid().as_raw().to_string();
        let user: String = user.bytes().map(|digit| format!("{digit:x}")).collect();
        let output = format!("\0AUTH EXTERNAL {user}\r\nNEGOTIATE_UNIX_FD\r\nBEGIN\r\n").into_bytes();
        let (input, slots) = (Vec::new(), Vec::new());
        let mut socket =
            Self { fd, output, input, discard: 0, first: 1, slots, waiting: 0, send_self: false, closed: false };
        while socket.input.iter().filter(|byte| **byte == b'\n').count() < 2 && socket.input.len() < CHUNK {
            socket.transfer(deadline)?;
        }
        if !std::mem::take(&mut socket.input).starts_with(b"OK ") {
            return Err(ErrorKind::PermissionDenied.into());
        }
        Ok(socket)
    }

    /// Queues a call, and gives its serial. If nothing of its reply is to be kept, none is waited for.
    pub fn queue(&mut self, request: &Request, keep: usize) -> u32 {
        self.push(request, keep, false)
    }

    /// Queues the first call of an exchange so that it carries this end of the socket with it. The peer then holds
    /// the connection open until it has handled the call, even if this process is gone by then.
    pub fn queue_holding_open(&mut self, request: &Request, keep: usize) -> u32 {
        self.send_self = self.output.is_empty();
        self.push(request, keep, self.send_self)
    }

    fn push(&mut self, request: &Request, keep: usize, descriptor: bool) -> u32 {
        let serial = self.first + self.slots.len() as u32;
        request.encode(serial, descriptor, &mut self.output);
        self.slots.push(Slot { keep, reply: None });
        self.waiting += usize::from(keep > 0);
        serial
    }

    pub fn take(&mut self, serial: u32) -> Option<Answer<Body>> {
        let reply = self.slots.get_mut(serial.checked_sub(self.first)? as usize)?.reply.take();
        reply.or(self.closed.then_some(Err(Fault::Closed)))
    }

    /// Sends what is queued and waits for every reply. False if the deadline came first.
    pub fn exchange(&mut self, deadline: Deadline) -> bool {
        while self.waiting > 0 && !self.closed {
            match self.transfer(deadline) {
                Ok(()) => self.sort_input(|_, _| {}),
                Err(error) if error.kind() == ErrorKind::TimedOut => return false,
                Err(_) => self.closed = true,
            }
            if self.waiting > 0 && deadline.passed() {
                return false;
            }
        }
        true
    }

    /// Forgets all calls so far, so that late replies are dropped. False if the connection is of no more use.
    pub fn reset(&mut self) -> bool {
        self.first += std::mem::take(&mut self.slots).len() as u32;
        self.waiting = 0;
        self.output.shrink_to(CHUNK);
        self.input.shrink_to(2 * CHUNK);
        !self.closed && self.output.is_empty() && self.first < 1 << 31
    }

    pub fn hung_up(&self) -> bool {
        let mut fds = [PollFd::new(&self.fd, PollFlags::RDHUP)];
        poll(&mut fds, Some(&Default::default())) == Ok(1)
    }

    /// Waits for signals, and gives each one's header and the start of its body.
    pub fn signals(&mut self, deadline: Deadline, each: impl FnMut(&Header, &[u8])) -> io::Result<()> {
        self.transfer(deadline)?;
        self.sort_input(each);
        if self.closed { Err(ErrorKind::InvalidData.into()) } else { Ok(()) }
    }

    /// Writes what it can, then reads what has come, waiting until either is possible.
    fn transfer(&mut self, deadline: Deadline) -> io::Result<()> {
        if !self.output.is_empty() {
            let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))];
            let (own, mut control) = ([self.fd.as_fd()], SendAncillaryBuffer::new(&mut space));
            if self.send_self {
                control.push(SendAncillaryMessage::ScmRights(&own));
            }
            match net::sendmsg(&self.fd, &[IoSlice::new(&self.output)], &mut control, SendFlags::NOSIGNAL) {
                Ok(written) => {
                    self.output.drain(..written);
                    self.send_self = false;
                }
                Err(Errno::AGAIN | Errno::INTR) => {}
                Err(error) => return Err(error.into()),
            }
        }
        let wanted = if self.output.is_empty() { PollFlags::IN } else { PollFlags::IN | PollFlags::OUT };
        if poll(&mut [PollFd::new(&self.fd, wanted)], deadline.left().try_into().ok().as_ref()) == Ok(0) {
            return Err(ErrorKind::TimedOut.into());
        }
        self.input.reserve(CHUNK);
        match rustix::io::read(&self.fd, spare_capacity(&mut self.input)) {
            Ok(0) => Err(ErrorKind::UnexpectedEof.into()),
            Ok(_) | Err(Errno::AGAIN | Errno::INTR) => Ok(()),
            Err(error) => Err(error.into()),
        }
    }

    /// Files each reply that has arrived under its call.
    fn sort_input(&mut self, mut other: impl FnMut(&Header, &[u8])) {
        let mut at = 0;
        loop {
            let dropped = self.discard.min(self.input.len() - at);
            self.discard -= dropped;
            at += dropped;
            let Some(header) = Header::decode(&self.input[at..]) else {
                self.closed |= self.input.len() - at > CHUNK;
                break;
            };
            let slot = header.reply_to.checked_sub(self.first).and_then(|index| self.slots.get_mut(index as usize));
            let slot = slot.filter(|slot| slot.keep > 0);
            let kept = slot.as_ref().map_or(SIGNAL, |slot| slot.keep).min(header.body);
            let Some(bytes) = self.input[at + header.length..].get(..kept) else { break };
            if let Some(slot) = slot {
                let body = || Body { bytes: bytes.to_vec(), big_endian: header.big_endian };
                *slot = Slot { keep: 0, reply: Some(header.error.map(Fault::Refused).map_or_else(|| Ok(body()), Err)) };
                self.waiting -= 1;
            } else {
                other(&header, bytes);
            }
            at += header.length;
            self.discard = header.body;
        }
        self.input.drain(..at);
    }
}
