//! One takeover: turns strokes into a device's events, and releases what it pressed.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use deskhand_core::keys::{Key, Named};
use deskhand_core::{Button, Channel, Code, Deadline, Point, Result, Sent, Stroke, Window};

use super::RealInput;
use crate::device::{Device, Event, button_code};
use crate::shell::Scene;

/// Key events that go out in one piece, where no change of focus can come between them. With the changes of modifiers
/// they fit in the 4096 bytes that a compositor reads at once.
const PINNED_EVENTS: usize = 102;
/// For a character that needs Shift and AltGr.
const MOST_EVENTS: usize = 6;

pub struct Takeover {
    pub(super) input: RealInput,
    pub(super) device: Arc<dyn Device>,
    pub(super) window: Option<Window>,
    /// XWayland hears of a focus that [`Event::Pinned`] takes back only after the keys.
    pub(super) under_x11: bool,
    /// How many presses the app may not have read yet.
    pub(super) unread: u32,
    /// The last press was of the right button.
    pub(super) asked_for_menu: bool,
    /// From [`Device::pin`].
    slipped: Option<Arc<AtomicBool>>,
    /// What to hand back.
    pub(super) before: Option<Scene>,
    /// Where we last put the pointer.
    pub(super) pointer: Option<Point>,
    /// For the person's Escape.
    listening: bool,
    /// What is down, and the events that release it.
    held: Vec<(Held, Vec<Event>)>,
}

#[derive(Clone, Copy, PartialEq)]
enum Held {
    Key(Key),
    Button(u32),
}

impl Takeover {
    pub fn begin(input: &RealInput, window: Option<&Window>, hand_back: bool, deadline: Deadline) -> Result<Self> {
        let device = input.device.clone()?;
        device.open(deadline)?;
        let before = window.map(|window| input.borrow(window, hand_back, deadline)).transpose()?.flatten();
        // One that came as the last takeover ended is not meant for this one.
        device.escaped();
        let mut takeover = Self {
            input: input.clone(),
            listening: device.listen_for_escape(true, deadline),
            device,
            before,
            window: window.cloned(),
            pointer: None,
            held: Vec::new(),
            unread: 0,
            asked_for_menu: false,
            slipped: None,
            under_x11: false,
        };
        if let Some(window) = window {
            let surface = input.focus(window.id, deadline)?;
            (takeover.slipped, takeover.under_x11) = (takeover.device.pin(&surface, deadline), surface.x11);
        }
        Ok(takeover)
    }

    pub(super) fn emit(&self, events: &[Event], deadline: Deadline) -> Result<()> {
        self.input
            .activity
            .note(events.iter().any(|event| matches!(event, Event::Key(_, true) | Event::Button(_, true))));
        let presses_key = events.iter().any(|event| matches!(event, Event::Key(_, true)));
        let pin = self.window.as_ref().filter(|_| presses_key).map(|window| Event::Pinned(window.id.0));
        let sent = self.device.send(&[pin.as_slice(), events].concat(), deadline);
        let sent = sent.map_err(|error| {
            error.clone().sent(if error.code == Code::UserIntervened { Sent::No } else { Sent::Maybe })
        });
        self.input.activity.note(false);
        sent?;
        if pin.is_some() && self.under_x11 && self.has_slipped() {
            let why = "the window lost the focus just as keys went out, so they may be lost; look before going on";
            return Err(Code::UserIntervened.because(why).sent(Sent::Maybe));
        }
        Ok(())
    }

    pub(super) fn has_slipped(&self) -> bool {
        self.slipped.iter().any(|flag| flag.load(Ordering::SeqCst))
    }

    /// Comes before a button goes down, and gives its code.
    fn ready_button(&mut self, button: Button, click: u8, deadline: Deadline) -> Result<u32> {
        // A compositor that is busy drawing the first click's effect could answer too late for the second.
        if click == 1 {
            self.check(self.pointer, deadline)?;
        }
        self.asked_for_menu = button == Button::Right;
        Ok(button_code(button))
    }

    fn press(&mut self, what: Held, down: &[Event], up: Vec<Event>, deadline: Deadline) -> Result<()> {
        self.release(what, deadline)?;
        self.held.push((what, up));
        self.emit(down, deadline)
    }

    fn release(&mut self, what: Held, deadline: Deadline) -> Result<()> {
        let Some(index) = self.held.iter().position(|(held, _)| *held == what) else { return Ok(()) };
        let (_, up) = self.held.remove(index);
        self.emit(&up, deadline)
    }

    /// The events that press and release these keys, less the modifiers that are down already.
    fn strokes(&self, mut codes: Vec<u32>) -> (Vec<Event>, Vec<Event>) {
        codes.retain(|code| {
            !self.held.iter().any(|(held, up)| {
                matches!(held, Held::Key(key) if key.is_modifier()) && up.contains(&Event::Key(*code, false))
            })
        });
        let down = codes.iter().map(|code| Event::Key(*code, true)).collect();
        (down, codes.iter().rev().map(|code| Event::Key(*code, false)).collect())
    }

    fn type_text(&mut self, text: &str, deadline: Deadline) -> Result<()> {
        let keyboard = self.device.keyboard(text, deadline)?;
        let keys: Vec<_> = text.chars().map(|character| keyboard.character(character)).collect::<Result<_>>()?;
        let together = match 2 * keys.iter().map(Vec::len).sum::<usize>() {
            _ if self.slipped.is_none() => 1,
            ..=PINNED_EVENTS => keys.len(),
            _ => PINNED_EVENTS / MOST_EVENTS,
        };
        for (index, run) in keys.chunks(together).enumerate() {
            self.check(None, deadline).map_err(|error| error.sent(if index == 0 { Sent::No } else { Sent::Yes }))?;
            self.unread += run.len() as u32 - 1;
            let events = run.iter().map(|codes| self.strokes(codes.clone())).flat_map(|(down, up)| [down, up].concat());
            let sent = self.emit(&events.collect::<Vec<_>>(), deadline);
            sent.map_err(|error| if index == 0 { error } else { error.sent(Sent::Yes) })?;
        }
        Ok(())
    }

    fn undo(&mut self, deadline: Deadline) -> Result<()> {
        let releases: Vec<Event> = self.held.drain(..).rev().flat_map(|(_, up)| up).collect();
        let released = if releases.is_empty() { Ok(()) } else { self.emit(&releases, deadline) };
        self.stop_listening(deadline);
        released.and_then(|()| self.hand_back(deadline))
    }

    fn stop_listening(&mut self, deadline: Deadline) {
        if std::mem::take(&mut self.listening) {
            self.device.listen_for_escape(false, deadline);
        }
    }
}

impl Channel for Takeover {
    fn send(&mut self, stroke: &Stroke, deadline: Deadline) -> Result<()> {
        match *stroke {
            Stroke::Text(ref text) if text.is_empty() => self.check_hold(None, deadline),
            Stroke::Text(ref text) => self.type_text(text, deadline),
            Stroke::Key { key, down: false } => self.release(Held::Key(key), deadline),
            Stroke::Button { button, down: false, .. } => self.release(Held::Button(button_code(button)), deadline),
            Stroke::Key { key, down: true } => {
                let text = if let Key::Char(character) = key { character.to_string() } else { String::new() };
                let in_shortcut = self.held.iter().any(|(held, _)| matches!(held, Held::Key(key) if key.is_modifier()));
                let (down, up) = self.strokes(self.device.keyboard(&text, deadline)?.key(key, in_shortcut)?);
                self.check(None, deadline)?;
                // The compositor would take our own Escape for the person's.
                if key == Key::Named(Named::Escape) {
                    self.stop_listening(deadline);
                }
                self.asked_for_menu = false;
                self.press(Held::Key(key), &down, up, deadline)
            }
            Stroke::Button { button, down: true, click } => {
                let code = self.ready_button(button, click, deadline)?;
                self.press(Held::Button(code), &[Event::Button(code, true)], vec![Event::Button(code, false)], deadline)
            }
            Stroke::Move(point) => {
                // While a button is down, the window keeps the pointer wherever it goes.
                let dragging = self.held.iter().any(|(held, _)| matches!(held, Held::Button(_)));
                self.check(Some(point).filter(|_| !dragging), deadline)?;
                // sway ends a drag and drop by taking the focus for a moment.
                self.slipped.take_if(|_| dragging);
                // The first move only enters the window, and toolkits learn of a hover from the second.
                if self.pointer.replace(point).is_none() {
                    let beside = Point::new(point.x + if point.x % 2 == 0 { 1 } else { -1 }, point.y);
                    self.emit(&[Event::Move(beside)], deadline)?;
                }
                self.emit(&[Event::Move(point)], deadline)
            }
            Stroke::Wheel { dx, dy } => {
                self.check(self.pointer, deadline)?;
                self.check_wheel(deadline)?;
                let across = std::iter::repeat_n(Event::Notch(dx.signum(), 0), dx.unsigned_abs() as usize);
                let along = std::iter::repeat_n(Event::Notch(0, dy.signum()), dy.unsigned_abs() as usize);
                across.chain(along).try_for_each(|notch| {
                    self.emit(&[notch], deadline)?;
                    self.check(self.pointer, deadline).map_err(|error| error.sent(Sent::Yes))
                })
            }
        }
    }

    fn click(&mut self, button: Button, click: u8, deadline: Deadline) -> Result<()> {
        let code = self.ready_button(button, click, deadline)?;
        self.release(Held::Button(code), deadline)?;
        self.emit(&[Event::Button(code, true), Event::Button(code, false)], deadline)
    }

    fn finish(mut self: Box<Self>, deadline: Deadline) -> Result<()> {
        self.undo(deadline)
    }
}

impl Drop for Takeover {
    fn drop(&mut self) {
        let _ = self.undo(Deadline::after(Duration::from_secs(2)));
    }
}
