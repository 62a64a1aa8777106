//! One D-Bus connection: any number of calls go out together, and every wait has a deadline.

use std::io::{self, ErrorKind, IoSlice};
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::sync::Arc;

use deskhand_core::Deadline;
use rustix::buffer::spare_capacity;
use rustix::event::{PollFd, PollFlags, poll};
use rustix::io::Errno;
use rustix::net::{self, SendAncillaryBuffer, SendAncillaryMessage, SendFlags, SocketAddrUnix, SocketFlags};
use rustix::pipe::{PipeFlags, pipe_with};
use zbus::address::transport::{Transport, UnixSocket};

use crate::wire::{Header, Request};

const CHUNK: usize = 64 << 10;
/// Bytes of calls that are sent without waiting for more: about a dozen.
const HEAD_START: usize = 1800;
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

#[derive(Clone)]
pub struct Body {
    pub bytes: Arc<[u8]>,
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
    /// To send with the next bytes, beside this end of the socket.
    token: Option<OwnedFd>,
    /// Hangs up once the peer has dropped the token.
    receipt: Option<OwnedFd>,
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

fn has_hung_up(fd: &OwnedFd) -> bool {
    poll(&mut [PollFd::new(fd, PollFlags::RDHUP)], Some(&Default::default())) == Ok(1)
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
        let mut socket = Self {
            fd,
            output,
            input,
            discard: 0,
            first: 1,
            slots,
            waiting: 0,
            token: None,
            receipt: None,
            closed: false,
        };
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
        let before = self.output.len();
        let serial = self.push(request, keep, 0);
        // The peer starts on these while the rest are made. A failure shows at the exchange.
        if before < HEAD_START && self.output.len() >= HEAD_START {
            let _ = self.write();
        }
        serial
    }

    /// Queues the first call of an exchange with two descriptors, which the peer holds until it has handled the call.
    /// This end of the socket keeps the connection open, even if this process is gone by then. The end of a pipe tells
    /// [`Self::is_busy`] when that is.
    pub fn queue_holding_open(&mut self, request: &Request, keep: usize) -> u32 {
        let pipe = pipe_with(PipeFlags::CLOEXEC).ok().filter(|_| self.output.is_empty());
        let serial = self.push(request, keep, if pipe.is_some() { 2 } else { 0 });
        if let Some((receipt, token)) = pipe {
            (self.receipt, self.token) = (Some(receipt), Some(token));
        }
        serial
    }

    /// Whether the peer is still inside the last call that held the connection open.
    pub fn is_busy(&self) -> bool {
        self.receipt.as_ref().is_some_and(|receipt| !has_hung_up(receipt))
    }

    fn push(&mut self, request: &Request, keep: usize, descriptors: u32) -> u32 {
        let serial = self.first + self.slots.len() as u32;
        request.encode(serial, descriptors, &mut self.output);
        self.slots.push(Slot { keep, reply: None });
        self.waiting += usize::from(keep > 0);
        serial
    }

    /// The reply, if it has come. A `shared` one stays for others who wait for it.
    pub fn take(&mut self, serial: u32, shared: bool) -> Option<Answer<Body>> {
        let reply = &mut self.slots.get_mut(serial.checked_sub(self.first)? as usize)?.reply;
        let reply = if shared { reply.clone() } else { reply.take() };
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
        has_hung_up(&self.fd)
    }

    /// Waits for signals, and gives each one's header and the start of its body.
    pub fn signals(&mut self, deadline: Deadline, each: impl FnMut(&Header, &[u8])) -> io::Result<()> {
        self.transfer(deadline)?;
        self.sort_input(each);
        if self.closed { Err(ErrorKind::InvalidData.into()) } else { Ok(()) }
    }

    fn write(&mut self) -> io::Result<()> {
        let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(2))];
        let held = self.token.as_ref().map(|token| [self.fd.as_fd(), token.as_fd()]);
        let mut control = SendAncillaryBuffer::new(&mut space);
        if let Some(held) = &held {
            control.push(SendAncillaryMessage::ScmRights(held));
        }
        let sent = net::sendmsg(&self.fd, &[IoSlice::new(&self.output)], &mut control, SendFlags::NOSIGNAL);
        match sent {
            Ok(written) => {
                self.output.drain(..written);
                self.token = None;
            }
            Err(Errno::AGAIN | Errno::INTR) => {}
            Err(error) => return Err(error.into()),
        }
        Ok(())
    }

    /// Writes what it can, then reads what has come, waiting until either is possible.
    fn transfer(&mut self, deadline: Deadline) -> io::Result<()> {
        if !self.output.is_empty() {
            self.write()?;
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
                let body = || Body { bytes: bytes.into(), big_endian: header.big_endian };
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
