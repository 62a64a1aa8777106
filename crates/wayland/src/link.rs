//! A connection to the compositor. One thread reads it and hands each event to its object's closure.

use std::marker::PhantomData;
use std::net::Shutdown;
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, channel};
use std::sync::{Arc, OnceLock};

use deskhand_core::{Code, Deadline, Error, Result};
use parking_lot::Mutex;
use wayland_client::backend::{ObjectData, WaylandError};
use wayland_client::globals::Global;
use wayland_client::protocol::wl_registry::{self, WlRegistry};
use wayland_client::protocol::wl_seat::WlSeat;
use wayland_client::{Connection, Dispatch, Proxy, QueueHandle};

pub fn lost(cause: impl std::fmt::Display) -> Error {
    Code::NoDesktop.because(format!("the Wayland compositor cannot be reached ({cause}); check that it still runs"))
}

pub fn late() -> Error {
    Code::Timeout.because("the Wayland compositor did not answer in time; try again")
}

/// The process at the other end, or 0.
pub fn peer(socket: &UnixStream) -> u32 {
    rustix::net::sockopt::socket_peercred(socket).map_or(0, |peer| peer.pid.as_raw_pid() as u32)
}

/// The state of the event queue. There is none: each object carries its own handler.
pub struct Pump;

type Handler<E> = Box<dyn Fn(E) + Send + Sync>;

/// The handler of an object's events. `Child` is the kind of object that those events create.
pub struct On<I: Proxy, Child = I>(OnceLock<Handler<I::Event>>, PhantomData<fn() -> Child>);

impl<I: Proxy, Child> On<I, Child> {
    pub fn parent(handler: impl Fn(I::Event) + Send + Sync + 'static) -> Self {
        Self(OnceLock::from(Box::new(handler) as Handler<_>), PhantomData)
    }
}

pub fn on<I: Proxy>(handler: impl Fn(I::Event) + Send + Sync + 'static) -> On<I> {
    On::parent(handler)
}

pub fn ignore<I: Proxy>() -> On<I> {
    On(OnceLock::new(), PhantomData)
}

/// A handler that queues the events for whoever waits for them.
pub fn inbox<I: Proxy<Event: Send + 'static>>() -> (On<I>, Receiver<I::Event>) {
    let (sender, receiver) = channel();
    (on(move |event| drop(sender.send(event))), receiver)
}

/// Gives a handler to an object that the compositor created. Call it while handling the event that announces it.
pub fn adopt<I: Proxy + 'static>(child: &I, handler: impl Fn(I::Event) + Send + Sync + 'static) {
    if let Some(data) = child.data::<On<I>>() {
        let _ = data.0.set(Box::new(handler));
    }
}

impl<I: Proxy + 'static, Child: Proxy + 'static> Dispatch<I, On<I, Child>> for Pump {
    fn event(_: &mut Self, _: &I, event: I::Event, data: &On<I, Child>, _: &Connection, _: &QueueHandle<Self>) {
        if let Some(handler) = data.0.get() {
            handler(event);
        }
    }

    fn event_created_child(_opcode: u16, queue: &QueueHandle<Self>) -> Arc<dyn ObjectData> {
        queue.make_data::<Child, _>(ignore::<Child>())
    }
}

pub struct Link {
    pub queue: QueueHandle<Pump>,
    /// The process that made the socket.
    pub pid: u32,
    pub path: PathBuf,
    connection: Connection,
    dropped: Arc<AtomicBool>,
    registry: WlRegistry,
    globals: Arc<Mutex<Vec<Global>>>,
}

impl Link {
    /// `ended` is called once the connection is over.
    pub fn connect(path: &Path, ended: impl FnOnce() + Send + 'static, deadline: Deadline) -> Result<Arc<Self>> {
        let socket = UnixStream::connect(path).map_err(|error| lost(format!("{}: {error}", path.display())))?;
        let pid = peer(&socket);
        let connection = Connection::from_socket(socket.try_clone().map_err(lost)?).map_err(lost)?;
        let mut events = connection.new_event_queue();
        let (queue, globals) = (events.handle(), Arc::<Mutex<Vec<Global>>>::default());
        let known = globals.clone();
        let announced = on(move |event| match event {
            wl_registry::Event::Global { name, interface, version } => {
                known.lock().push(Global { name, interface, version })
            }
            wl_registry::Event::GlobalRemove { name } => known.lock().retain(|global| global.name != name),
            _ => {}
        });
        let registry = connection.display().get_registry(&queue, announced);
        let dropped = Arc::<AtomicBool>::default();
        let link = Self { queue, pid, path: path.into(), connection, dropped: dropped.clone(), registry, globals };
        std::thread::spawn(move || {
            while events.blocking_dispatch(&mut Pump).is_ok() && !dropped.load(Ordering::SeqCst) {}
            let _ = socket.shutdown(Shutdown::Both);
            ended();
        });
        link.roundtrip(deadline)?;
        Ok(Arc::new(link))
    }

    pub fn offers(&self, interface: &str) -> bool {
        self.globals.lock().iter().any(|global| global.interface == interface)
    }

    pub fn globals<I: Proxy>(&self) -> Vec<Global> {
        self.globals.lock().iter().filter(|global| global.interface == I::interface().name).cloned().collect()
    }

    pub fn bind_to<I: Proxy + 'static, C: Proxy + 'static>(&self, global: &Global, newest: u32, on: On<I, C>) -> I {
        self.registry.bind(global.name, global.version.min(newest), &self.queue, on)
    }

    pub fn bind<I: Proxy + 'static, C: Proxy + 'static>(&self, newest: u32, on: On<I, C>) -> Option<I> {
        Some(self.bind_to(self.globals::<I>().first()?, newest, on))
    }

    pub fn seat(&self) -> Option<WlSeat> {
        self.bind(5, ignore())
    }

    pub fn flush(&self) -> Result<()> {
        match self.connection.flush() {
            // The reading thread sends the rest.
            Err(WaylandError::Io(error)) if error.kind() == std::io::ErrorKind::WouldBlock => Ok(()),
            result => result.map_err(lost),
        }
    }

    pub fn next<E>(&self, events: &Receiver<E>, deadline: Deadline) -> Result<E> {
        self.flush()?;
        events.recv_timeout(deadline.left()).map_err(|_| self.flush().err().unwrap_or_else(late))
    }

    /// Returns once the compositor has handled all requests so far, and we their events.
    pub fn roundtrip(&self, deadline: Deadline) -> Result<()> {
        let (done, events) = inbox();
        self.connection.display().sync(&self.queue, done);
        self.next(&events, deadline).map(drop)
    }
}

impl Drop for Link {
    /// Wakes the reading thread to end the connection. Ending it under that thread would print an error.
    fn drop(&mut self) {
        self.dropped.store(true, Ordering::SeqCst);
        self.connection.display().sync(&self.queue, ignore());
        let _ = self.connection.flush();
    }
}
