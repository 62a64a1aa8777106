//! Runs many questions to one app side by side.
//!
//! A call is queued when it is made, not when it is awaited. [`Link::run`] advances every branch of a job as far as it
//! can, sends all that they asked in one write, and repeats. So a read costs a few round trips for each level of the
//! tree, however wide it is, and goes the same way each time.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::pin::{Pin, pin};
use std::sync::Arc;
use std::task::{Context, Poll, Waker};

use deskhand_core::Deadline;
use futures_util::future::maybe_done;

use crate::snapshot::{Item, Snapshot};
use crate::socket::{Answer, Fault, Socket};
use crate::wire::{Arg, Decode, Object, Reader, Request};

/// Bytes kept of a reply, unless the call asks for more.
const KEEP: usize = 64 << 10;
const PROPERTIES: &str = "org.freedesktop.DBus.Properties";

pub struct Link {
    bus: RefCell<Socket>,
    /// The app's own socket and its name on the bus. Objects that it embeds from other programs go by the bus.
    direct: Option<(Arc<str>, RefCell<Socket>)>,
    pub deadline: Deadline,
    expired: Cell<bool>,
    pub snapshot: RefCell<Snapshot>,
    /// During a read: the serial of each [`Link::fact`] so far, and whether it went by the direct socket.
    asked: RefCell<Option<HashMap<Question, (u32, bool)>>>,
}

type Question = (Object, &'static str, [i32; 2], usize);

pub enum Call<'a, T> {
    Sent {
        link: &'a Link,
        socket: &'a RefCell<Socket>,
        serial: u32,
        in_variant: bool,
        shared: bool,
    },
    /// The snapshot had the answer.
    Known(Option<T>),
}

impl<T: Decode + Unpin> Future for Call<'_, T> {
    type Output = Answer<T>;

    fn poll(self: Pin<&mut Self>, _: &mut Context) -> Poll<Answer<T>> {
        let (link, socket, serial, in_variant, shared) = match *self.get_mut() {
            Self::Sent { link, socket, serial, in_variant, shared } => (link, socket, serial, in_variant, shared),
            Self::Known(ref mut answer) => return Poll::Ready(answer.take().ok_or(Fault::Closed)),
        };
        let Some(reply) = socket.borrow_mut().take(serial, shared) else {
            return if link.expired() { Poll::Ready(Err(Fault::Silent)) } else { Poll::Pending };
        };
        Poll::Ready(reply.and_then(|body| {
            let mut reader = Reader::new(&body.bytes, body.big_endian);
            if in_variant {
                reader.skip_signature();
            }
            reader.read().ok_or_else(|| Fault::Refused("a malformed reply".into()))
        }))
    }
}

impl Link {
    pub fn new(bus: Socket, deadline: Deadline) -> Self {
        let (expired, snapshot, asked) = Default::default();
        Self { bus: RefCell::new(bus), direct: None, deadline, expired, snapshot, asked }
    }

    /// Connects to a message bus.
    pub fn open(address: &str, deadline: Deadline) -> std::io::Result<Self> {
        let link = Self::new(Socket::connect(address, None, deadline)?, deadline);
        link.ask_bus::<()>("Hello", &[]);
        Ok(link)
    }

    pub fn attach(&mut self, owner: &Arc<str>, socket: Socket) {
        self.direct = Some((owner.clone(), RefCell::new(socket)));
    }

    pub fn detach(&mut self) -> Option<Socket> {
        self.direct.take().map(|(_, socket)| socket.into_inner())
    }

    /// Drops all that is known of the app. With `reading`, a fact is asked for only once from now on.
    pub fn start_afresh(&self, reading: bool) {
        self.snapshot.take();
        self.asked.replace(reading.then(HashMap::new));
    }

    pub fn into_bus(self) -> Socket {
        self.bus.into_inner()
    }

    pub fn is_direct(&self) -> bool {
        self.direct.is_some()
    }

    pub fn expired(&self) -> bool {
        self.expired.get()
    }

    pub fn run<T>(&self, job: impl Future<Output = T>) -> T {
        let mut job = pin!(job);
        loop {
            if let Poll::Ready(result) = job.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
                return result;
            }
            let mut sockets = self.direct.iter().map(|(_, socket)| socket).chain([&self.bus]);
            let answered = !self.deadline.passed() && sockets.all(|socket| socket.borrow_mut().exchange(self.deadline));
            self.expired.set(!answered);
        }
    }

    fn goes_direct(&self, object: &Object) -> bool {
        self.direct.as_ref().is_some_and(|(owner, _)| *owner == object.owner)
    }

    fn socket(&self, direct: bool) -> &RefCell<Socket> {
        self.direct.as_ref().filter(|_| direct).map_or(&self.bus, |(_, socket)| socket)
    }

    fn send<T>(&self, object: &Object, in_variant: bool, queue: impl FnOnce(&mut Socket, bool) -> u32) -> Call<'_, T> {
        let direct = self.goes_direct(object);
        let socket = self.socket(direct);
        let serial = queue(&mut socket.borrow_mut(), direct);
        Call::Sent { link: self, socket, serial, in_variant, shared: false }
    }

    /// A call with a small answer that several parts of a read want. Making it early, and dropping it, saves them a wait.
    pub fn fact<T>(&self, object: &Object, interface: &str, member: &'static str, args: &[Arg]) -> Call<'_, T> {
        self.once(member, &Request { object, interface, member, args }, KEEP)
    }

    pub fn property_fact<T>(&self, object: &Object, interface: &str, property: &'static str) -> Call<'_, T> {
        self.property_fact_keeping(KEEP, object, interface, property)
    }

    pub fn property_fact_keeping<T>(
        &self,
        keep: usize,
        object: &Object,
        interface: &str,
        property: &'static str,
    ) -> Call<'_, T> {
        let args = &[Arg::Str(interface), Arg::Str(property)];
        self.once(property, &Request { object, interface: PROPERTIES, member: "Get", args }, keep)
    }

    fn once<T>(&self, what: &'static str, request: &Request, keep: usize) -> Call<'_, T> {
        let number = |index: usize| match request.args.get(index) {
            Some(Arg::Int(number)) => *number,
            _ => 0,
        };
        let ask = || {
            let direct = self.goes_direct(request.object);
            (self.socket(direct).borrow_mut().queue(request, keep), direct)
        };
        let (serial, direct) = match &mut *self.asked.borrow_mut() {
            Some(asked) => {
                *asked.entry((request.object.clone(), what, [number(0), number(1)], keep)).or_insert_with(ask)
            }
            None => ask(),
        };
        let in_variant = request.interface == PROPERTIES;
        Call::Sent { link: self, socket: self.socket(direct), serial, in_variant, shared: true }
    }

    pub fn is_reading(&self) -> bool {
        self.asked.borrow().is_some()
    }

    pub fn known<T>(&self, object: &Object, fact: impl FnOnce(&Item) -> Option<T>) -> Option<Call<'_, T>> {
        self.snapshot.borrow().item(object).and_then(fact).map(|fact| Call::Known(Some(fact)))
    }

    /// A call whose answer is not waited for.
    pub fn tell(&self, object: &Object, interface: &str, member: &str, args: &[Arg]) {
        self.call_keeping::<()>(0, &Request { object, interface, member, args });
    }

    pub fn call<T>(&self, object: &Object, interface: &str, member: &str, args: &[Arg]) -> Call<'_, T> {
        self.call_keeping(KEEP, &Request { object, interface, member, args })
    }

    pub fn call_keeping<T>(&self, keep: usize, request: &Request) -> Call<'_, T> {
        self.send(request.object, false, |socket, _| socket.queue(request, keep))
    }

    /// A call that runs the app's own code. While that code shows a modal dialog, GTK 3 hangs at the next key press if
    /// the direct connection has closed or holds another call. So the call holds it open, and marks it as busy.
    pub fn command<T>(&self, object: &Object, interface: &str, member: &str, args: &[Arg]) -> Call<'_, T> {
        let request = Request { object, interface, member, args };
        self.send(object, false, |socket, direct| match direct {
            true => socket.queue_holding_open(&request, KEEP),
            false => socket.queue(&request, KEEP),
        })
    }

    /// One property. `GetAll` crashes Qt 5 apps.
    pub fn get<T>(&self, object: &Object, interface: &str, property: &str) -> Call<'_, T> {
        let args = &[Arg::Str(interface), Arg::Str(property)];
        let request = Request { object, interface: PROPERTIES, member: "Get", args };
        self.send(object, true, |socket, _| socket.queue(&request, KEEP))
    }

    pub fn set(&self, object: &Object, interface: &str, property: &str, value: Arg) -> Call<'_, ()> {
        self.command(object, PROPERTIES, "Set", &[Arg::Str(interface), Arg::Str(property), Arg::Variant(&value)])
    }

    pub fn ask_bus<T>(&self, member: &str, args: &[Arg]) -> Call<'_, T> {
        self.call(&Object::bus(), "org.freedesktop.DBus", member, args)
    }
}

/// Runs jobs side by side. The library's `join_all` waits to be woken, and [`Link::run`] wakes nobody.
pub fn all<F: Future>(jobs: impl IntoIterator<Item = F>) -> impl Future<Output = Vec<F::Output>> {
    let mut jobs: Vec<_> = jobs.into_iter().map(|job| Box::pin(maybe_done(job))).collect();
    std::future::poll_fn(move |context| {
        if jobs.iter_mut().map(|job| job.as_mut().poll(context)).filter(Poll::is_pending).count() > 0 {
            return Poll::Pending;
        }
        Poll::Ready(jobs.iter_mut().filter_map(|job| job.as_mut().take_output()).collect())
    })
}

/// The answer to a call that may not have been made.
pub async fn maybe<T>(call: Option<impl Future<Output = Answer<T>>>) -> Option<T> {
    call?.await.ok()
}
