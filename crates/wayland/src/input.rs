//! Real input: gives the window the focus, checks it before every press, and hands it back.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use deskhand_core::keys::Key;
use deskhand_core::{
    Button, Channel, Code, Deadline, Events, Input, Point, Read, Rect, Result, Sent, Stroke, Tree, Window,
    WindowAction, WindowId,
};
use parking_lot::Mutex;

use crate::activity::Activity;
use crate::device::{Device, Event, button_code};
use crate::link::Link;
use crate::shell::{Kind, Scene, Shell, Surface};
use crate::wlroots::pointer;

/// A compositor disconnects an app whose socket overflows, which takes a few hundred events.
const MOST_UNREAD: u32 = 24;
/// For each press, where the app cannot be asked whether it keeps up.
const PACE: Duration = Duration::from_millis(3);
/// Characters that go out in one piece, where no change of focus can come between them.
const PINNED_KEYS: usize = 8;
/// For a menu to open, before the focus goes back.
const LINGER: Duration = Duration::from_millis(100);
/// In units of [`LINGER`].
const LONGEST_LINGER: u32 = 6;

#[derive(Clone)]
pub struct RealInput {
    pub link: Arc<Link>,
    pub shell: Arc<dyn Shell>,
    /// Or why there is none.
    pub device: Result<Arc<dyn Device>>,
    pub activity: Arc<Activity>,
    pub events: Arc<Events>,
    pub tree: Arc<dyn Tree>,
    pub last: Arc<Mutex<Option<Last>>>,
}

/// The last takeover, until the person does something.
pub struct Last {
    pid: u32,
    /// What was not handed back because a menu was open. The next input to that app makes up for it.
    owed: Option<Scene>,
}

impl RealInput {
    /// What is to be handed back after input to this window.
    fn borrow(&self, window: &Window, hand_back: bool, deadline: Deadline) -> Result<Option<Scene>> {
        let mut scene = self.shell.scene(deadline)?;
        let mut last = self.last.lock();
        last.take_if(|_| self.activity.user_idle().is_some_and(|idle| idle <= self.activity.since_ours()));
        // On sway an open menu gets the keys whichever window has the focus, and it may have opened after a hand-back.
        let in_front = scene.focused().map(|focused| focused.pid);
        let suspect = last.as_ref().map(|last| last.pid).filter(|_| scene.pointer.is_none()).or(in_front);
        if suspect != Some(window.pid) && self.shell.has_menu(&scene, deadline) {
            return Err(Code::UserIntervened.because("another app has a menu open; try again once it has closed"));
        }
        let earlier = last.replace(Last { pid: window.pid, owed: None });
        if let Some(owed) =
            earlier.filter(|last| last.pid == window.pid && in_front == Some(last.pid)).and_then(|last| last.owed)
        {
            return Ok(Some(owed));
        }
        if hand_back && scene.pointer.is_none() {
            scene.pointer = pointer::position(&self.link.path, deadline);
        }
        Ok(hand_back.then_some(scene))
    }

    fn focus(&self, id: WindowId, deadline: Deadline) -> Result<Surface> {
        let (until, mut asked) = (deadline.min(Deadline::after(Duration::from_secs(2))), false);
        loop {
            let (mark, scene) = (self.events.mark(Some(0)), self.shell.scene(deadline)?);
            let surface = scene.find(id)?;
            if surface.focused && (asked || scene.cover(surface, surface.bounds).is_none()) {
                return Ok(surface.clone());
            } else if !std::mem::replace(&mut asked, true) {
                self.shell.perform(surface, WindowAction::Raise, deadline)?;
            } else if until.passed() {
                return Err(Code::NotActionable.because(
                    "the compositor did not give the window the focus; a dialog, a menu or a launcher may hold it",
                ));
            } else {
                self.events.wait(mark, Instant::now() + Duration::from_millis(50));
            }
        }
    }
}

impl Input for RealInput {
    fn background(&self, _window: &Window, _deadline: Deadline) -> Result<Box<dyn Channel>> {
        Err(Code::BackgroundUnavailable
            .because("Wayland has no input for a window without the focus; allow a takeover"))
    }

    fn takeover(&self, window: Option<&Window>, hand_back: bool, deadline: Deadline) -> Result<Box<dyn Channel>> {
        let device = self.device.clone()?;
        device.open(deadline)?;
        let (target, input) = (window.map(|window| (window.id, window.pid)), self.clone());
        let before = window.map(|window| self.borrow(window, hand_back, deadline)).transpose()?.flatten();
        let mut takeover = Takeover {
            input,
            device,
            target,
            before,
            window: window.cloned(),
            pointer: None,
            held: Vec::new(),
            unread: 0,
            asked_for_menu: false,
            slipped: None,
        };
        if let Some(window) = window {
            takeover.slipped = takeover.device.pin(&self.focus(window.id, deadline)?, deadline);
        }
        Ok(Box::new(takeover))
    }

    fn user_idle(&self) -> Option<Duration> {
        self.activity.user_idle()
    }

    fn can_type(&self, text: &str, deadline: Deadline) -> bool {
        self.device.as_ref().map_or(true, |device| device.can_type(text, deadline))
    }
}

struct Takeover {
    input: RealInput,
    device: Arc<dyn Device>,
    /// The window and its process.
    target: Option<(WindowId, u32)>,
    window: Option<Window>,
    /// How many presses the app may not have read yet.
    unread: u32,
    /// The last press was of the right button.
    asked_for_menu: bool,
    /// From [`Device::pin`].
    slipped: Option<Arc<AtomicBool>>,
    /// What to hand back.
    before: Option<Scene>,
    /// Where we last put the pointer.
    pointer: Option<Point>,
    /// What is down, and the events that release it.
    held: Vec<(Held, Vec<Event>)>,
}

#[derive(Clone, Copy, PartialEq)]
enum Held {
    Key(Key),
    Button(u32),
}

impl Takeover {
    fn emit(&self, events: &[Event], deadline: Deadline) -> Result<()> {
        self.input
            .activity
            .note(events.iter().any(|event| matches!(event, Event::Key(_, true) | Event::Button(_, true))));
        let presses_key = events.iter().any(|event| matches!(event, Event::Key(_, true)));
        let pin = self.target.filter(|_| presses_key).map(|(id, _)| Event::Pinned(id.0));
        let sent = self.device.send(&[pin.as_slice(), events].concat(), deadline);
        let sent = sent.map_err(|error| {
            error.clone().sent(if error.code == Code::UserIntervened { Sent::No } else { Sent::Maybe })
        });
        self.input.activity.note(false);
        sent
    }

    /// Waits until the app has had a turn to read its input.
    fn catch_up(&mut self, deadline: Deadline) -> Result<()> {
        let (unread, root) = (std::mem::take(&mut self.unread), Read { depth: 0, ..Read::default() });
        match self.window.as_ref().map(|window| self.input.tree.read(window, &root, deadline)) {
            Some(Ok(_)) => {}
            Some(Err(error)) if error.code == Code::AppNotResponding => return Err(error),
            _ => std::thread::sleep(unread * PACE),
        }
        Ok(())
    }

    /// Comes before each press.
    fn check(&mut self, point: Option<Point>, deadline: Deadline) -> Result<()> {
        if self.unread >= MOST_UNREAD {
            self.catch_up(deadline)?;
        }
        self.unread += 1;
        self.check_hold(point, deadline)
    }

    /// Refuses unless keys, and a press at `point`, would reach the target.
    fn check_hold(&mut self, point: Option<Point>, deadline: Deadline) -> Result<()> {
        let Some((id, pid)) = self.target else { return Ok(()) };
        let scene = self.input.shell.scene(deadline)?;
        let (surface, focused) = (scene.find(id)?, scene.focused());
        let moved = |(now, ours): (Point, Point)| now.x.abs_diff(ours.x).max(now.y.abs_diff(ours.y)) > 2;
        let in_popup = focused.is_some_and(|focused| focused.kind == Kind::Popup && focused.pid == pid);
        if !surface.focused && !in_popup || self.slipped.iter().any(|flag| flag.load(Ordering::SeqCst)) {
            return Err(
                Code::UserIntervened.because("the window lost the focus, so input stopped; look before going on")
            );
        } else if scene.pointer.zip(self.pointer).is_some_and(moved) {
            self.pointer = None;
            return Err(
                Code::UserIntervened.because("the person moved the pointer, so input stopped; look before going on")
            );
        }
        match point {
            Some(_) if surface.unplaced => Err(Code::Unsupported.because(
                "this compositor does not tell where the window is, so no point of it can be reached; act on its \
                 elements, or on a screenshot of the display",
            )),
            Some(Point { x, y }) => {
                let spot = Rect::new(x, y, 1, 1);
                // Where popups are not listed, one may reach beyond the window, and while it is open no other app gets a click.
                let stranger =
                    |other: &&Surface| other.shown && other.pid != pid && other.bounds.contains(spot.origin());
                let in_own = surface.bounds.contains(spot.origin())
                    || scene.popups(surface).any(|popup| popup.bounds.contains(spot.origin()));
                let beside = || {
                    scene
                        .surfaces
                        .iter()
                        .find(stranger)
                        .filter(|_| !in_own && !self.input.shell.has_menu(&scene, deadline))
                };
                match scene.cover(surface, spot).or_else(beside) {
                    Some(_) => Err(Code::NotActionable.because(
                        "another window is on top at that point and would get the input; move one of the two with \
                         `perform` place, or act on an element",
                    )),
                    None => Ok(()),
                }
            }
            None => Ok(()),
        }
    }

    fn press(&mut self, what: Held, down: &[Event], up: Vec<Event>, deadline: Deadline) -> Result<()> {
        self.release(what, deadline)?;
        self.asked_for_menu = what == Held::Button(button_code(Button::Right));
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
        let together = if self.slipped.is_some() { PINNED_KEYS } else { 1 };
        for (index, run) in keys.chunks(together).enumerate() {
            self.check(None, deadline).map_err(|error| error.sent(if index == 0 { Sent::No } else { Sent::Yes }))?;
            self.unread += run.len() as u32 - 1;
            let events = run.iter().map(|codes| self.strokes(codes.clone())).flat_map(|(down, up)| [down, up].concat());
            let sent = self.emit(&events.collect::<Vec<_>>(), deadline);
            sent.map_err(|error| error.sent(if index == 0 { Sent::No } else { Sent::Yes }))?;
        }
        Ok(())
    }

    /// The scene once a menu has had the time to open or to close, and whether the app has one open.
    fn settled(&self, pid: u32, deadline: Deadline) -> Result<(Scene, bool)> {
        let mut rounds = 1..LONGEST_LINGER;
        loop {
            std::thread::sleep(LINGER);
            let scene = self.input.shell.scene(deadline)?;
            let has_menu =
                scene.focused().is_some_and(|now| now.pid == pid) && self.input.shell.has_menu(&scene, deadline);
            if has_menu == self.asked_for_menu || rounds.next().is_none() {
                return Ok((scene, has_menu));
            }
        }
    }

    fn undo(&mut self, deadline: Deadline) -> Result<()> {
        let releases: Vec<Event> = self.held.drain(..).rev().flat_map(|(_, up)| up).collect();
        if !releases.is_empty() {
            self.emit(&releases, deadline)?;
        }
        let (Some(before), Some((id, pid))) = (self.before.take(), self.target) else { return Ok(()) };
        // XWayland takes keys and the focus by different roads, and a paste needs the focus until it has begun.
        let _ = self.catch_up(deadline.min(Deadline::after(Duration::from_secs(1))));
        // Before the pointer goes back, which the focus may follow.
        let (scene, has_menu) = self.settled(pid, deadline)?;
        if has_menu {
            *self.input.last.lock() = Some(Last { pid, owed: Some(before) });
            return Ok(());
        }
        if let (Some(theirs), Some(_)) = (before.pointer, self.pointer) {
            self.emit(&[Event::Move(theirs)], deadline)?;
        }
        // A window that the person has turned to meanwhile keeps the focus.
        let still_ours = scene.focused().is_none_or(|now| now.id == id.0 || now.pid == pid) || scene.find(id).is_err();
        match before
            .focused()
            .filter(|theirs| still_ours && (theirs.id != id.0 || scene.focused().is_some_and(|now| now.id == id.0)))
            .map(|theirs| WindowId(theirs.id))
        {
            Some(theirs) if scene.find(theirs).is_ok() => self.input.focus(theirs, deadline).map(drop).or(Ok(())),
            _ => Ok(()),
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
                self.press(Held::Key(key), &down, up, deadline)
            }
            Stroke::Button { button, down: true, .. } => {
                let code = button_code(button);
                self.check(self.pointer, deadline)?;
                self.press(Held::Button(code), &[Event::Button(code, true)], vec![Event::Button(code, false)], deadline)
            }
            Stroke::Move(point) => {
                // While a button is down, the window keeps the pointer wherever it goes.
                let dragging = self.held.iter().any(|(held, _)| matches!(held, Held::Button(_)));
                self.check(Some(point).filter(|_| !dragging), deadline)?;
                // The first move only enters the window, and toolkits learn of a hover from the second.
                if self.pointer.replace(point).is_none() {
                    let beside = Point::new(point.x + if point.x % 2 == 0 { 1 } else { -1 }, point.y);
                    self.emit(&[Event::Move(beside)], deadline)?;
                }
                self.emit(&[Event::Move(point)], deadline)
            }
            Stroke::Wheel { dx, dy } => {
                self.check(self.pointer, deadline)?;
                let across = std::iter::repeat_n(Event::Notch(dx.signum(), 0), dx.unsigned_abs() as usize);
                let along = std::iter::repeat_n(Event::Notch(0, dy.signum()), dy.unsigned_abs() as usize);
                across.chain(along).try_for_each(|notch| {
                    self.emit(&[notch], deadline)?;
                    self.check(self.pointer, deadline).map_err(|error| error.sent(Sent::Yes))
                })
            }
        }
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
