//! The channel of real input: the window comes to the front, and the user gets focus and pointer back.

use std::time::Duration;

use deskhand_core::keys::Key;
use deskhand_core::{Channel, Code, Deadline, Point, Result, Stroke};
use windows::Win32::UI::Input::KeyboardAndMouse::*;
use windows::Win32::UI::WindowsAndMessaging::*;

use super::inject::{self, Press};
use super::person::Person;
use super::{Layout, not_in_front};
use crate::keys;
use crate::os::hwnd::Hwnd;
use crate::os::{focus, list, process};

pub struct Takeover {
    window: Option<Hwnd>,
    person: Person,
    before: Option<Before>,
    /// Where the pointer was sent last.
    point: Option<Point>,
    /// What is down, under the key that it was pressed for.
    held: Vec<(Option<Key>, Vec<Press>)>,
}

struct Before {
    foreground: Option<Hwnd>,
    pointer: Point,
    /// The window that lay directly on top of ours.
    above: Option<Hwnd>,
}

impl Takeover {
    pub fn open(window: Option<Hwnd>, hand_back: bool, deadline: Deadline) -> Result<Self> {
        let ours = inject::keys_down();
        // SAFETY: plain values.
        let is_down = |code: &u16| unsafe { GetAsyncKeyState((*code).into()) } < 0 && !ours.contains(code);
        if [keys::SHIFT, keys::CONTROL, keys::ALT, keys::SUPER, VK_RWIN.0].iter().any(is_down) {
            return Err(Code::UserIntervened.because("the user is holding a modifier key; try again in a moment"));
        }
        let above = window.and_then(|window| {
            let higher = std::iter::successors(window.related(GW_HWNDPREV), |other| other.related(GW_HWNDPREV));
            higher.take(1000).find(|other| other.shows())
        });
        let before = Before { foreground: Hwnd::foreground(), pointer: list::pointer()?, above };
        let before = Some(before).filter(|_| hand_back && window.is_some());
        let channel = Self { window, person: Person::watch()?, before, point: None, held: Vec::new() };
        if let Some(window) = window {
            window.ask(WM_NULL, 0, 0, deadline)?;
            let control = focus::of(window).filter(|&control| control != window);
            if !focus::activate(window, deadline) {
                return Err(not_in_front());
            }
            window.drain(deadline).map_err(|_| crate::os::worker::silent())?;
            if control.is_some_and(|control| focus::was_chosen(control) && !focus::apply(control, deadline)) {
                return Err(Code::NotActionable.because("the element does not take the focus; click it first"));
            }
        }
        Ok(channel)
    }

    /// Refuses unless input would reach the window, or one that we may send to: by the focus, or else at the pointer.
    fn check(&self, pointed: bool) -> Result<()> {
        self.person.check()?;
        let front = Hwnd::foreground();
        let receiver = if pointed { Hwnd::at(list::pointer()?) } else { front };
        let Some(window) = self.window else {
            let above_us = receiver.is_some_and(|receiver| process::is_above_us(receiver.pid()) != Some(false));
            let refusal = "the window there runs as administrator, and Windows drops our input to it; ask the user";
            return if above_us { Err(Code::PermissionDenied.because(refusal)) } else { Ok(()) };
        };
        let is_ours =
            |other: Option<Hwnd>| other.is_some_and(|other| other == window || list::popups(window).contains(&other));
        if !is_ours(front) {
            return Err(Code::UserIntervened.because("the window has lost the focus; observe again"));
        }
        if !is_ours(receiver) || pointed && self.point.is_some_and(|point| list::pointer() != Ok(point)) {
            return Err(
                Code::NotActionable.because("that point is off the screen or under another window; move the window")
            );
        }
        Ok(())
    }

    fn presses(key: Key) -> Result<Vec<Press>> {
        let (layout, down) = (Layout::of(Hwnd::foreground()), inject::keys_down());
        let codes = match (layout.virtual_keys(key), key) {
            (None, Key::Char(character)) if down.is_empty() => {
                return Ok(character.encode_utf16(&mut [0; 2]).iter().map(|&unit| Press::Unit(unit)).collect());
            }
            (None, Key::Char(character)) => keys::shortcut_key(character).map(|code| vec![code]),
            (codes, _) => codes,
        };
        let codes =
            codes.ok_or_else(|| Code::InvalidArgument.because(format!("this keyboard layout has no {key} key")))?;
        let fresh = codes.into_iter().filter(|code| !down.contains(code));
        Ok(fresh.map(|code| Press::Key { code, scan_code: layout.scan_code(code) }).collect())
    }

    fn press(&mut self, key: Option<Key>, presses: Vec<Press>) -> Result<()> {
        self.held.push((key, presses.clone()));
        inject::press(&presses)
    }

    fn drain(&self, deadline: Deadline) -> Result<()> {
        self.window.map_or(Ok(()), |window| focus::of(window).unwrap_or(window).drain(deadline))
    }
}

impl Channel for Takeover {
    fn send(&mut self, stroke: &Stroke, deadline: Deadline) -> Result<()> {
        match *stroke {
            Stroke::Key { key, down: false } => {
                let held = self.held.extract_if(.., |(held, _)| *held == Some(key)).flat_map(|(_, presses)| presses);
                inject::release(&held.collect::<Vec<_>>())?;
                // A key may open a dialog, which must show before the next stroke's check.
                if self.held.is_empty() { self.drain(deadline) } else { Ok(()) }
            }
            Stroke::Button { button, down: false, .. } => {
                self.held.retain(|(_, presses)| *presses != [Press::Button(button)]);
                inject::release(&[Press::Button(button)])
            }
            Stroke::Key { key, .. } => self.check(false).and_then(|()| self.press(Some(key), Self::presses(key)?)),
            Stroke::Button { button, .. } => {
                self.check(true).and_then(|()| self.press(None, vec![Press::Button(button)]))
            }
            Stroke::Move(point) => {
                if self.window.is_some() { self.check(false) } else { self.person.check() }?;
                self.point = Some(point);
                inject::move_to(point)
            }
            Stroke::Wheel { dx, dy } => {
                self.check(true)?;
                let turns =
                    [(MOUSEEVENTF_HWHEEL, dx), (MOUSEEVENTF_WHEEL, -dy)].into_iter().flat_map(|(axis, notches)| {
                        let notch = inject::mouse(axis, Point::default(), notches.signum() * WHEEL_DELTA as i32);
                        std::iter::repeat_n(notch, notches.unsigned_abs() as usize)
                    });
                inject::send(&turns.collect::<Vec<_>>())
            }
            Stroke::Text(ref text) if text.is_empty() => self.person.check(),
            Stroke::Text(ref text) => {
                self.check(false)?;
                let events =
                    text.encode_utf16().flat_map(|unit| [true, false].map(|down| Press::Unit(unit).event(down)));
                inject::send(&events.collect::<Vec<_>>())?;
                self.drain(deadline)
            }
        }
    }

    fn finish(self: Box<Self>, deadline: Deadline) -> Result<()> {
        self.drain(deadline)
    }
}

impl Drop for Takeover {
    fn drop(&mut self) {
        for (_, presses) in self.held.drain(..).rev() {
            let _ = inject::release(&presses);
        }
        // Once the person has stepped in, focus and pointer are where they want them.
        let (Some(before), Some(window)) = (self.before.take().filter(|_| !self.person.stepped_in()), self.window)
        else {
            return;
        };
        if self.point.is_some() {
            let _ = inject::move_to(before.pointer);
        }
        if let Some(foreground) = before.foreground.filter(|&other| other != window && other.shows())
            && focus::activate(foreground, Deadline::after(Duration::from_secs(1)))
            && let Some(above) = before.above
        {
            window.put_behind(above);
        }
    }
}
