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
/// Chromium takes two presses in one millisecond for the same event.
const BETWEEN_CLICKS: Duration = millis(25);
const FRAME: Duration = millis(18);
const DOUBLE_CLICK: Duration = millis(600);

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
        self.call.check()?;
        self.grip.channel.send(&stroke, soon()).or_else(|error| {
            if error.code == Code::ControlStopped {
                self.call.client.engine.stop.stop()?;
                self.call.check().map_err(|stopped| stopped.sent(error.sent))?;
            }
            Err(error)
        })?;
        if !matches!(stroke, Stroke::Move(_)) {
            self.call.note_sent();
        }
        Ok(())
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

    pub fn click(&mut self, point: Option<Point>, button: Button, count: u8, hold: Duration) -> Result<()> {
        // GTK 3 takes a move from outside for an entry alone, and a hover must be a motion too.
        let moves = if count == 0 { 2 } else { 1 };
        point.iter().cycle().take(moves).try_for_each(|point| self.send(Stroke::Move(*point)))?;
        (1..=count).try_for_each(|click| {
            self.pause(if click > 1 { BETWEEN_CLICKS } else { Duration::ZERO })?;
            self.send(Stroke::Button { button, down: true, click })?;
            self.pause(if click == count { hold } else { Duration::ZERO })?;
            self.send(Stroke::Button { button, down: false, click })
        })
    }

    /// Apps take two quick clicks on one spot for a double click, which opens a row or selects a word. A click a few
    /// pixels from the last one is never taken so.
    pub fn tap(&mut self, area: Rect) -> Result<()> {
        let (middle, now) = (area.center(), Instant::now());
        let last = self.call.memory().last_click;
        let repeats = last.is_some_and(|(point, when)| point == middle && now - when < DOUBLE_CLICK);
        let point = Some(Point::new(middle.x + 7, middle.y))
            .filter(|beside| repeats && area.contains(*beside))
            .unwrap_or(middle);
        self.call.memory().last_click = Some((point, now));
        self.click(Some(point), Button::Left, 1, Duration::ZERO)
    }

    /// `pace` is the time between moves. Drag and drop needs some, for the two sides to talk.
    pub fn drag(&mut self, path: &[Point], button: Button, pace: Duration) -> Result<()> {
        self.send(Stroke::Move(path[0]))?;
        self.send(Stroke::Button { button, down: true, click: 1 })?;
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
