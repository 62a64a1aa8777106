//! Gestures, composed of strokes on one channel.

use std::time::{Duration, Instant};

use deskhand_core::keys::{Chord, Key, Named};
use deskhand_core::outcome::Route;
use deskhand_core::{Button, Channel, Code, Deadline, Platform, Point, Rect, Result, Stroke};

use crate::call::{Call, millis, soon};
use crate::lease::Turn;

/// Characters in one stroke. A stop takes effect between strokes.
const BATCH: usize = 32;
/// Apps tell a drag from a click by seeing the pointer on its way.
const DRAG_STEPS: i32 = 8;
/// Chromium takes two presses with one timestamp for the same event. With a longer gap, the second press would
/// queue behind the drawing of the first one's effect.
const BETWEEN_CLICKS: Duration = millis(5);
const FRAME: Duration = millis(18);
/// How long apps count on from a press: 500 ms at most by default, from when they get to handle it.
const COUNTED_FOR: Duration = millis(600);
/// GTK 3 takes a third press for a triple click twice as long.
const DOUBLE_COUNTED_FOR: Duration = millis(900);
/// Presses this far apart are never counted together, at scale 1. Qt 6 takes Wayland's pointer for a touchpad, and allows 10.
const APART: f64 = 12.0;

/// A press that apps would count together with the next one.
#[derive(Clone, Copy)]
pub struct LastClick {
    /// `None` for wherever the pointer was.
    point: Option<Point>,
    button: Button,
    counted: Deadline,
}

/// A channel of real input that stays open between calls, with what it holds.
pub struct Grip {
    pub channel: Box<dyn Channel>,
    pub turn: Option<Turn>,
    pub held: Vec<Stroke>,
    pub until: Instant,
}

pub struct Hand<'a> {
    call: &'a Call<'a>,
    pub route: Route,
    pub grip: Grip,
}

impl<'a> Hand<'a> {
    pub fn new(call: &'a Call<'a>, route: Route, channel: Box<dyn Channel>, turn: Option<Turn>) -> Self {
        Self::with(call, route, Grip { channel, turn, held: Vec::new(), until: Instant::now() })
    }

    pub fn with(call: &'a Call<'a>, route: Route, grip: Grip) -> Self {
        Self { call, route, grip }
    }

    /// Ends the gesture. What an earlier `hold` pressed stays down.
    pub fn finish(self) -> Result<()> {
        if self.grip.held.is_empty() {
            let Grip { channel, turn: _turn, .. } = self.grip;
            return channel.finish(soon());
        }
        *self.call.client.grip.lock() = Some(self.grip);
        Ok(())
    }

    pub fn send(&mut self, stroke: Stroke) -> Result<()> {
        self.on_channel(|channel| channel.send(&stroke, soon()))?;
        if !matches!(stroke, Stroke::Move(_)) && stroke != Stroke::Text(String::new()) {
            self.call.note_sent();
        }
        Ok(())
    }

    fn on_channel(&mut self, send: impl FnOnce(&mut dyn Channel) -> Result<()>) -> Result<()> {
        self.call.check()?;
        send(&mut *self.grip.channel).or_else(|error| {
            if error.code == Code::ControlStopped {
                self.call.client.engine.stop.stop()?;
                self.call.check().map_err(|stopped| stopped.sent(error.sent))?;
            }
            Err(error)
        })
    }

    /// Lets time pass as a part of the gesture. The person can still stop it.
    pub fn pause(&mut self, time: Duration) -> Result<()> {
        let end = Deadline::after(time);
        while !end.passed() {
            std::thread::sleep(end.left().min(millis(20)));
            // An empty stroke sends nothing, but hears of Escape and of the person stepping in.
            if self.route == Route::Takeover && !end.passed() {
                self.send(Stroke::Text(String::new()))?;
            }
            self.call.check()?;
        }
        Ok(())
    }

    pub fn key(&self, key: Key, down: bool) -> Stroke {
        let shortcut =
            if self.call.backend.desktop.platform == Platform::MacOs { Named::Super } else { Named::Control };
        Stroke::Key { key: if key == Key::Named(Named::Command) { Key::Named(shortcut) } else { key }, down }
    }

    /// Does `gesture` while `keys` are down. If it fails, dropping the channel releases them.
    pub fn holding(&mut self, keys: &[Key], gesture: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        keys.iter().try_for_each(|key| self.send(self.key(*key, true)))?;
        gesture(self)?;
        keys.iter().rev().try_for_each(|key| self.send(self.key(*key, false)))
    }

    /// Presses chords that are spelled in our own code.
    pub fn press(&mut self, chords: &str) -> Result<()> {
        Chord::parse_sequence(chords)?.iter().try_for_each(|chord| self.holding(&chord.0, |_| Ok(())))
    }

    /// An error says how many characters went out.
    pub fn text(&mut self, text: &str) -> Result<()> {
        let characters: Vec<char> = text.chars().collect();
        let runs = characters.chunk_by(|a, b| !a.is_control() && !b.is_control()).flat_map(|run| run.chunks(BATCH));
        let mut typed = 0;
        for run in runs {
            let sent = match run {
                ['\n'] => self.press("Return"),
                ['\t'] => self.press("Tab"),
                _ => self.send(Stroke::Text(run.iter().collect())),
            };
            sent.map_err(|mut error| {
                let more = if error.sent == deskhand_core::Sent::No {
                    String::new()
                } else {
                    format!(", and perhaps up to {} more", run.len())
                };
                error.message += &format!(". {typed} of {} characters were sent{more}", characters.len());
                error
            })?;
            typed += run.len();
        }
        Ok(())
    }

    fn last_click(&self, button: Button) -> Option<LastClick> {
        self.call.memory().last_click.filter(|last| last.button == button && !last.counted.passed())
    }

    /// [`APART`] in the desktop's units, which may be as fine as the finest display's pixels.
    fn apart(&self) -> Result<i32> {
        let scale = self.call.backend.windows.displays(soon())?.iter().map(|display| display.scale).fold(1.0, f64::max);
        Ok((APART * scale) as i32)
    }

    /// Waits until apps count `count` presses at `point` from one. A press near the last one would add to it. And a
    /// GTK widget that is still counting forgets the button at a press elsewhere, so that the next press is a first too.
    fn await_fresh_count(&mut self, point: Option<Point>, button: Button, count: u8) -> Result<()> {
        let Some(last) = self.last_click(button).filter(|_| count > 0) else { return Ok(()) };
        match last.point.zip(point) {
            Some((last, next)) if count == 1 && distance(last, next) >= self.apart()? => Ok(()),
            _ => self.pause(last.counted.left()),
        }
    }

    fn button_down(&mut self, point: Option<Point>, button: Button, click: u8) -> Result<()> {
        let sent = self.send(Stroke::Button { button, down: true, click });
        self.note_press(point, button, click);
        sent
    }

    fn note_press(&self, point: Option<Point>, button: Button, click: u8) {
        let counted = Deadline::after(if click > 1 { DOUBLE_COUNTED_FOR } else { COUNTED_FOR });
        self.call.memory().last_click = Some(LastClick { point, button, counted });
    }

    pub fn click(&mut self, point: Option<Point>, button: Button, count: u8, hold: Duration) -> Result<()> {
        self.await_fresh_count(point, button, count)?;
        // GTK 3 takes a move from outside for an entry alone, and a hover must be a motion too.
        let moves = if count == 0 { 2 } else { 1 };
        point.iter().cycle().take(moves).try_for_each(|point| self.send(Stroke::Move(*point)))?;
        (1..=count).try_for_each(|click| {
            self.pause(if click > 1 { BETWEEN_CLICKS } else { Duration::ZERO })?;
            if click < count || hold.is_zero() {
                let sent = self.on_channel(|channel| channel.click(button, click, soon()));
                self.note_press(point, button, click);
                return sent.map(|()| self.call.note_sent());
            }
            self.button_down(point, button, click)?;
            self.pause(hold)?;
            self.send(Stroke::Button { button, down: false, click })
        })
    }

    /// A click in the middle of `area`, or beside it where that spares the wait after the last click.
    pub fn tap(&mut self, area: Rect) -> Result<()> {
        let mut point = area.center();
        if let Some(last) = self.last_click(Button::Left).and_then(|last| last.point) {
            let apart = self.apart()?;
            let beside = Point::new(last.x + apart, point.y);
            if distance(last, point) < apart && area.contains(beside) {
                point = beside;
            }
        }
        self.click(Some(point), Button::Left, 1, Duration::ZERO)
    }

    /// `pace` is the time between moves. Drag and drop needs some, for the two sides to talk.
    pub fn drag(&mut self, path: &[Point], button: Button, pace: Duration) -> Result<()> {
        self.await_fresh_count(Some(path[0]), button, 1)?;
        self.send(Stroke::Move(path[0]))?;
        self.button_down(Some(path[0]), button, 1)?;
        let steps = (DRAG_STEPS / (path.len() as i32 - 1)).max(1);
        for (index, leg) in path.windows(2).enumerate() {
            // Apps merge the moves of one frame, which would cut the corner.
            self.pause(if index > 0 { FRAME } else { Duration::ZERO })?;
            for step in 1..=steps {
                let between = |from: i32, to: i32| from + (to - from) * step / steps;
                self.pause(pace)?;
                self.send(Stroke::Move(Point::new(between(leg[0].x, leg[1].x), between(leg[0].y, leg[1].y))))?;
            }
        }
        self.pause(4 * pace)?;
        self.send(Stroke::Move(path[path.len() - 1]))?;
        self.pause(4 * pace)?;
        self.send(Stroke::Button { button, down: false, click: 1 })?;
        self.pause(4 * pace)
    }
}

/// Along the axis on which they are further apart, as toolkits measure it.
fn distance(one: Point, other: Point) -> i32 {
    (one.x - other.x).abs().max((one.y - other.y).abs())
}
