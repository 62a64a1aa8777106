//! GNOME, through the shell extension in `extension.js`.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::Shutdown;
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};

use deskhand_core::{Code, Deadline, Events, Image, Rect, Result, WindowAction, WindowId};
use parking_lot::Mutex;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::capture::{Camera, compose, decode};
use crate::device::{Device, Event, Keyboard};
use crate::layout::Keymap;
use crate::link::{Link, late, lost};
use crate::shell::{Scene, Shell, Surface, order};

/// A line from the extension. `bytes` of a PNG follow it. Without a serial it says that windows changed, or
/// that the person pressed Escape.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Answer {
    serial: u64,
    value: Value,
    error: Option<(Code, String)>,
    escaped: bool,
    bytes: usize,
    png: Vec<u8>,
}

pub struct Extension {
    socket: UnixStream,
    /// The last serial, and the answers.
    exchange: Mutex<(u64, Receiver<Answer>)>,
    keymap: Arc<Mutex<Arc<Keymap>>>,
    escaped: Arc<AtomicBool>,
}

fn listen(socket: UnixStream, answers: &Sender<Answer>, events: &Events, escaped: &AtomicBool) -> io::Result<()> {
    let mut socket = BufReader::new(socket);
    loop {
        let mut line = Vec::new();
        socket.read_until(b'\n', &mut line)?;
        let mut answer: Answer = serde_json::from_slice(&line)?;
        (&mut socket).take(answer.bytes as u64).read_to_end(&mut answer.png)?;
        match answer.serial {
            0 if answer.escaped => escaped.store(true, Ordering::SeqCst),
            0 => events.windows_changed(),
            _ => drop(answers.send(answer)),
        }
    }
}

impl Extension {
    /// Its socket lies beside the compositor's.
    pub fn connect(compositor: &Path, events: &Arc<Events>) -> Option<Self> {
        let socket = UnixStream::connect(compositor.with_added_extension("deskhand")).ok()?;
        let ((sender, answers), reading, events) = (channel(), socket.try_clone().ok()?, events.clone());
        let escaped = Arc::<AtomicBool>::default();
        let heard = escaped.clone();
        std::thread::spawn(move || listen(reading, &sender, &events, &heard));
        Some(Self { socket, exchange: Mutex::new((0, answers)), keymap: Arc::default(), escaped })
    }

    /// The extension's devices come with its first client, and on a seat without others the keymap comes with them.
    pub fn follow_keymap(mut self, link: &Link, deadline: Deadline) -> Self {
        let _ = self.exchange(json!({"do": "Keyboard"}), deadline);
        self.keymap = Keymap::follow(link, deadline);
        self
    }

    fn exchange(&self, mut request: Value, deadline: Deadline) -> Result<Answer> {
        let (serial, answers) = &mut *self.exchange.try_lock_until(deadline.0).ok_or_else(late)?;
        *serial += 1;
        request["serial"] = json!(*serial);
        (&self.socket).write_all(format!("{request}\n").as_bytes()).map_err(lost)?;
        loop {
            match answers.recv_timeout(deadline.left()) {
                Ok(answer) if answer.serial != *serial => {}
                Ok(Answer { error: Some((code, message)), .. }) => return Err(code.because(message)),
                Ok(answer) => return Ok(answer),
                Err(RecvTimeoutError::Timeout) => return Err(late()),
                Err(RecvTimeoutError::Disconnected) => return Err(lost("deskhand's extension has ended")),
            }
        }
    }

    fn ask<T: DeserializeOwned>(&self, request: Value, deadline: Deadline) -> Result<T> {
        let outdated = |error| {
            let mend = "run `deskhand doctor --install-helper` and log in again";
            Code::Unsupported.because(format!("deskhand's GNOME extension is of another version ({error}); {mend}"))
        };
        serde_json::from_value(self.exchange(request, deadline)?.value).map_err(outdated)
    }
}

impl Drop for Extension {
    fn drop(&mut self) {
        let _ = self.socket.shutdown(Shutdown::Both);
    }
}

impl Shell for Extension {
    fn scene(&self, deadline: Deadline) -> Result<Scene> {
        self.ask(json!({"do": "Scene"}), deadline)
    }

    fn perform(&self, surface: &Surface, action: WindowAction, deadline: Deadline) -> Result<()> {
        self.exchange(order(surface, action), deadline).map(drop)
    }
}

impl Camera for Extension {
    fn screen(&self, area: Rect, deadline: Deadline) -> Result<Image> {
        decode(&self.exchange(json!({"do": "Screen", "area": area}), deadline)?.png, area, true)
    }

    fn sees_covered(&self) -> bool {
        true
    }

    fn keep_drawing(&self, _shell: &dyn Shell, window: WindowId, deadline: Deadline) -> bool {
        self.ask(json!({"do": "KeepDrawing", "id": window.0}), deadline).unwrap_or(false)
    }

    fn surface(&self, surface: &Surface, deadline: Deadline) -> Result<Option<Image>> {
        let answer = self.exchange(json!({"do": "Picture", "id": surface.id}), deadline)?;
        let Ok(area) = serde_json::from_value(answer.value) else { return Ok(None) };
        compose(vec![decode(&answer.png, area, false)?], surface.bounds).map(Some)
    }
}

impl Device for Extension {
    /// The extension refuses keys for a window without the focus, so it never has to take it back.
    fn pin(&self, _surface: &Surface, _deadline: Deadline) -> Option<Arc<AtomicBool>> {
        Some(Arc::default())
    }

    fn listen_for_escape(&self, listen: bool, deadline: Deadline) -> bool {
        self.exchange(json!({"do": "Escape", "listen": listen}), deadline).is_ok()
    }

    fn escaped(&self) -> bool {
        self.escaped.swap(false, Ordering::SeqCst)
    }

    fn send(&self, events: &[Event], deadline: Deadline) -> Result<()> {
        self.exchange(json!({"do": "Send", "events": events}), deadline).map(drop)
    }

    fn keyboard(&self, _text: &str, deadline: Deadline) -> Result<Keyboard> {
        let (group, exact) = self.ask(json!({"do": "Keyboard"}), deadline)?;
        Ok(Keyboard { keymap: self.keymap.lock().clone(), group, exact })
    }
}
