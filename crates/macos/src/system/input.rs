//! Channels of input: addressed to a window, or real.

use std::sync::atomic::{AtomicU32, Ordering};
use std::thread::sleep;
use std::time::{Duration, Instant};

use deskhand_core::{Channel, Code, Deadline, Input, Point, Result, Sent, Stroke, Toolkit, Window};

use super::element::Ax;
use super::focus::Spot;
use super::keeper::{self, Focus, Undo};
use super::post::{self, Address};
use super::{Mac, apps, eventually, layout, permissions, private, server, tap, windows};
use crate::ax::Element;
use crate::gesture::{self, Event, Gesture};
use crate::grants::Grant;
use crate::keys::{self, Layout};
use crate::surfaces;

/// For posted events to reach their app. No call says when they have.
const DRAIN: Duration = Duration::from_millis(40);

struct Line {
    id: u32,
    target: Option<Spot>,
    toolkit: Toolkit,
    /// Where the person was at the start.
    person: Option<Spot>,
    start: Instant,
    layout: Layout,
    gesture: Gesture,
    undo: Undo,
    /// Chromium takes its first click in the background for the one that activates its window.
    needs_primer: bool,
}

impl Input for Mac {
    fn background(&self, window: &Window, deadline: Deadline) -> Result<Box<dyn Channel>> {
        let (target, refuse) = (Spot::of(window), |why| Err(Code::Unsupported.because(why)));
        let mut line = Line::new(Some(window))?;
        let shown = server::shown();
        let family = surfaces::family(&shown, target.window);
        if family.is_empty() {
            return refuse("a window that is minimized, hidden or on another Space takes no events; restore it first");
        }
        line.undo.address =
            Address::Surface { pid: target.pid, id: target.window, origin: window.bounds.origin(), gesture: line.id };
        if !target.is_front_app() {
            line.undo.focus = Focus::Feigned(target);
            line.needs_primer = line.is_chromium();
            line.note()?;
            target.feign_active(true).ok_or_else(|| private::absent("input in the background"))?;
            let patience = deadline.within(Duration::from_millis(200));
            eventually(patience, || target.feels_active(patience));
            // That makes no window key. Until one is, it spends a click on becoming so, and Chromium's pages take no
            // keys. The press would close an open menu.
            if surfaces::menus(&shown, target.pid).next().is_none() {
                let focused = apps::running(target.pid).key_window(deadline.within(Duration::from_millis(500)));
                let sheet_or_window = focused.filter(|id| family.iter().any(|member| member.id == *id));
                Spot { window: sheet_or_window.unwrap_or(target.window), ..target }.make_key();
                sleep(DRAIN);
            }
        } else if line.person != Some(target) {
            return refuse("the user is in another window of this app, which input to this one would take them from");
        }
        Ok(Box::new(line))
    }

    fn takeover(&self, window: Option<&Window>, hand_back: bool, deadline: Deadline) -> Result<Box<dyn Channel>> {
        let mut line = Line::new(window)?;
        if let Some((window, target)) = window.zip(line.target) {
            if hand_back {
                line.undo.pointer = server::pointer();
                if let Some(person) = line.person.filter(|person| *person != target) {
                    let shown = server::shown();
                    let covering = surfaces::covering(&shown, target.window, window.bounds).into_iter();
                    let covering = covering.map(|surface| Spot { pid: surface.pid, window: surface.id }).collect();
                    line.undo.focus = Focus::Taken { target, person, covering };
                }
                line.note()?;
            }
            if window.minimized || !target.has_keyboard(deadline) {
                windows::raise(window, deadline)?;
            }
        }
        Ok(Box::new(line))
    }

    fn user_idle(&self) -> Option<Duration> {
        Some(tap::person().active?.elapsed())
    }

    fn can_type(&self, _: &str, _: Deadline) -> bool {
        !layout::composes()
    }
}

impl Line {
    fn new(window: Option<&Window>) -> Result<Self> {
        static COUNT: AtomicU32 = AtomicU32::new(1);
        // Without the grant, events vanish and no call fails.
        permissions::require(Grant::Accessibility)?;
        let toolkit = window.map_or(Toolkit::Unknown, |window| apps::running(window.pid).toolkit);
        Ok(Self {
            id: COUNT.fetch_add(1, Ordering::Relaxed),
            target: window.map(Spot::of),
            toolkit,
            person: Spot::focused(),
            start: Instant::now(),
            layout: layout::current(),
            gesture: Gesture::new(server::pointer().unwrap_or_default(), toolkit == Toolkit::ScreenSharing),
            undo: Undo { address: Address::Desktop, releases: Vec::new(), pointer: None, focus: Focus::Untouched },
            needs_primer: false,
        })
    }

    fn is_real(&self) -> bool {
        self.undo.address == Address::Desktop
    }

    fn is_chromium(&self) -> bool {
        matches!(self.toolkit, Toolkit::Chromium | Toolkit::Electron)
    }

    fn note(&self) -> Result<()> {
        keeper::note(self.id, Some(&self.undo))
    }

    fn check_person(&self) -> Result<()> {
        let start = Some(self.start);
        let stepped_in = if self.is_real() {
            let person = tap::person();
            if person.escaped > start {
                return Err(Code::ControlStopped.because("the user pressed Escape; stop, and tell them what is left"));
            }
            person.active > start
        } else {
            self.target.is_some_and(Spot::is_front_app) && tap::pressed_since(self.start)
        };
        if stepped_in {
            return Err(Code::UserIntervened.because("the user stepped in; observe the window before you go on"));
        }
        Ok(())
    }

    fn check_keys(&self, target: Spot, events: &[Event], deadline: Deadline) -> Result<()> {
        let refuse = |why| Err(Code::Unsupported.because(why));
        let reaches_target =
            || if self.is_real() { target.has_keyboard(deadline) } else { target.takes_keys(deadline) == Some(true) };
        let modified = || events.iter().map(Event::flags).chain([tap::held_flags()]).any(keys::has_modifier);
        if !self.is_real() && self.is_chromium() && !post::can_sign() {
            refuse("on this macOS, Chromium drops keys that are sent to it in the background")
        } else if !self.is_real() && self.toolkit == Toolkit::ScreenSharing && modified() {
            refuse("in the background a remote screen gets the user's modifier keys and Caps Lock in place of ours")
        } else if reaches_target() {
            Ok(())
        } else {
            Err(Code::UserIntervened.because("the window has lost the keyboard focus; observe it before you go on"))
        }
    }

    /// Addresses the popup or window under the point, or makes sure that real input there reaches one of them.
    fn aim(&mut self, target: Spot, at: Point, deadline: Deadline) -> Result<()> {
        let shown = server::shown();
        let family = surfaces::family(&shown, target.window);
        let under = surfaces::under(&family, target.window, at)
            .ok_or_else(|| Code::NotFound.because("the window has left the screen; list the windows"))?;
        if !self.is_real() {
            self.undo.address =
                Address::Surface { pid: under.pid, id: under.id, origin: under.bounds.origin(), gesture: self.id };
            self.needs_primer &= family.len() == 1;
            return Ok(());
        }
        let hit = || Ax::system().at(at, deadline.within(Duration::from_millis(250))).ok()?.pid();
        match surfaces::blocker(&shown, under.id, at, hit) {
            None if under.bounds.contains(at) => Ok(()),
            None => Err(Code::StaleFrame.because("that point is outside the window; take a new screenshot")),
            Some(blocker) => Err(Code::NotActionable
                .because(format!("{:?} covers that point; move the window with `perform` place", blocker.app))),
        }
    }

    fn post(&mut self, events: &[Event]) -> Result<()> {
        events.iter().enumerate().try_for_each(|(index, event)| {
            post::post(event, self.undo.address)
                .map_err(|error| error.sent(if index == 0 { Sent::No } else { Sent::Yes }))?;
            sleep(event.pause());
            Ok(())
        })
    }
}

impl Channel for Line {
    fn send(&mut self, stroke: &Stroke, deadline: Deadline) -> Result<()> {
        let mut next = self.gesture.clone();
        let events = next.events(stroke, &self.layout)?;
        // The focus can move, and the person step in, between any two characters.
        if let Stroke::Text(text) = stroke
            && text.chars().nth(1).is_some()
        {
            return text.chars().enumerate().try_for_each(|(index, character)| {
                let sent = if index == 0 { Sent::No } else { Sent::Yes };
                self.send(&Stroke::Text(character.into()), deadline).map_err(|error| error.sent(sent))
            });
        }
        let releases = gesture::releases(stroke);
        if !releases {
            match (self.target, stroke) {
                _ if events.is_empty() => {}
                (Some(target), Stroke::Key { .. } | Stroke::Text(_)) => self.check_keys(target, &events, deadline)?,
                // A drag stays with the surface where it began.
                (Some(target), _) if !self.gesture.is_dragging() => self.aim(target, next.at(), deadline)?,
                _ => {}
            }
            self.check_person()?;
        }
        if matches!(stroke, Stroke::Button { down: true, .. })
            && std::mem::take(&mut self.needs_primer)
            && let Address::Surface { origin, .. } = self.undo.address
        {
            self.post(&gesture::primer(origin))?;
        }
        // The keeper hears of a press before it goes out, and of a release after.
        let held = next.letting_go();
        let changed = held != self.undo.releases;
        self.undo.releases = held;
        if changed && !releases {
            self.note()?;
        }
        self.gesture = next;
        self.post(&events)?;
        if changed && releases {
            self.note().map_err(|error| error.sent(Sent::Yes))?;
        }
        Ok(())
    }

    fn finish(mut self: Box<Self>, deadline: Deadline) -> Result<()> {
        self.undo.let_go();
        sleep(DRAIN);
        if let Some(target) = self.target {
            // The app answers on the thread that handles its events. One that hangs shows in the read that follows.
            let _ = apps::running(target.pid).element.values(&["AXRole"], deadline.within(Duration::from_secs(1)));
        }
        Ok(())
    }
}

impl Drop for Line {
    fn drop(&mut self) {
        self.undo.let_go();
        // A pointer that is not where we left it is in the person's hand.
        self.undo.pointer.take_if(|_| server::pointer() != Some(self.gesture.at()));
        let (id, undo, start, target) = (self.id, self.undo.clone(), self.start, self.target);
        let reclaim = self.person.zip(target).filter(|_| !self.is_real());
        let has_menu =
            move || target.is_some_and(|target| surfaces::menus(&server::shown(), target.pid).next().is_some());
        let restore = move || {
            undo.restore();
            if let Some((person, target)) = reclaim {
                person.reclaim_from(target.pid, start);
            }
            // A keeper that has ended has nothing to forget.
            let _ = keeper::note(id, None);
        };
        if !has_menu() {
            return restore();
        }
        // Handing the focus back would close the menu before its item is chosen.
        std::thread::spawn(move || {
            eventually(Deadline::after(Duration::from_secs(10)), || !has_menu());
            restore();
        });
    }
}
