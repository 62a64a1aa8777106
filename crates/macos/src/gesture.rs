//! Strokes as the events that macOS wants, and the memory of what is held down.

use std::time::Duration;

use deskhand_core::keys::Key;
use deskhand_core::{Button, Code, Point, Result, Stroke};
use serde::{Deserialize, Serialize};

use crate::keys::{Layout, MODIFIERS, OPTION, Press, SHIFT};

const PIXELS_PER_NOTCH: i32 = 40;

/// `CGEventType` of a move without a button.
const MOVED: u32 = 5;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Event {
    /// `kind` is a `CGEventType`.
    Mouse {
        kind: u32,
        at: Point,
        button: u32,
        click: u8,
        flags: u64,
    },
    /// In pixels; positive is up and left.
    Wheel {
        at: Point,
        up: i32,
        left: i32,
        flags: u64,
    },
    Key {
        code: u16,
        down: bool,
        flags: u64,
        text: Option<char>,
    },
}

impl Event {
    pub fn point(&self) -> Option<Point> {
        if let Event::Mouse { at, .. } | Event::Wheel { at, .. } = self { Some(*at) } else { None }
    }

    pub fn flags(&self) -> u64 {
        let (Event::Mouse { flags, .. } | Event::Wheel { flags, .. } | Event::Key { flags, .. }) = self;
        *flags
    }

    /// How long to wait after it.
    pub fn pause(&self) -> Duration {
        Duration::from_millis(match self {
            // `NSButton` misses a release that comes before its tracking loop has started.
            Event::Mouse { kind: 1 | 3 | 25, .. } => 28,
            Event::Mouse { .. } | Event::Wheel { .. } => 8,
            Event::Key { .. } => 2,
        })
    }
}

/// A click outside the window whose corner is `origin`, and clear of its resize border, so that it hits nothing.
pub fn primer(origin: Point) -> [Event; 2] {
    let mut gesture = Gesture::new(Point::new(origin.x - 64, origin.y - 64), false);
    [true, false].map(|down| gesture.button(Button::Left, down, 1))
}

#[derive(Clone, Default)]
pub struct Gesture {
    at: Point,
    buttons: Vec<Button>,
    keys: Vec<(Key, Press)>,
    /// The app forwards key codes and ignores the characters on them, as Screen Sharing does.
    codes_only: bool,
}

pub fn releases(stroke: &Stroke) -> bool {
    matches!(stroke, Stroke::Button { down: false, .. } | Stroke::Key { down: false, .. })
}

/// A button's number, and its event types for down, up and dragged.
fn button_events(button: Button) -> (u32, [u32; 3]) {
    match button {
        Button::Left => (0, [1, 2, 6]),
        Button::Right => (1, [3, 4, 7]),
        Button::Middle => (2, [25, 26, 27]),
        Button::Back => (3, [25, 26, 27]),
        Button::Forward => (4, [25, 26, 27]),
    }
}

fn modifier_flag(code: u16) -> u64 {
    MODIFIERS.iter().find(|(modifier, _)| *modifier == code).map_or(0, |(_, flag)| *flag)
}

impl Gesture {
    /// `at` is where the pointer starts.
    pub fn new(at: Point, codes_only: bool) -> Self {
        Self { at, codes_only, ..Self::default() }
    }

    pub fn at(&self) -> Point {
        self.at
    }

    pub fn is_dragging(&self) -> bool {
        !self.buttons.is_empty()
    }

    pub fn events(&mut self, stroke: &Stroke, layout: &Layout) -> Result<Vec<Event>> {
        let flags = self.flags();
        Ok(match *stroke {
            Stroke::Move(at) => {
                self.at = at;
                let dragged = self.buttons.first().map(|held| button_events(*held));
                let (button, kind, click) = dragged.map_or((0, MOVED, 0), |(button, kinds)| (button, kinds[2], 1));
                vec![Event::Mouse { kind, at, button, click, flags }]
            }
            Stroke::Button { button, down, click } => vec![self.button(button, down, click)],
            Stroke::Wheel { dx, dy } => {
                let [left, up] = [dx, dy].map(|notches| notches.saturating_mul(-PIXELS_PER_NOTCH));
                vec![Event::Wheel { at: self.at, up, left, flags }]
            }
            Stroke::Key { key, down: true } => {
                let press = layout.press(key, flags)?;
                self.keys.retain(|(held, _)| *held != key);
                self.keys.push((key, press));
                self.key(press, true)
            }
            Stroke::Key { key, down: false } => self.key_up(key),
            Stroke::Text(ref text) => {
                text.chars().map(|character| self.typed(character, layout)).collect::<Result<Vec<_>>>()?.concat()
            }
        })
    }

    /// The events that would let go of all that is held.
    pub fn letting_go(&self) -> Vec<Event> {
        let mut rest = self.clone();
        let mut events: Vec<Event> = self.buttons.iter().map(|button| rest.button(*button, false, 1)).collect();
        events.extend(self.keys.iter().rev().flat_map(|(key, _)| rest.key_up(*key)));
        events
    }

    fn flags(&self) -> u64 {
        self.keys.iter().fold(0, |flags, (_, press)| flags | modifier_flag(press.code))
    }

    fn button(&mut self, button: Button, down: bool, click: u8) -> Event {
        self.buttons.retain(|held| *held != button);
        self.buttons.extend(down.then_some(button));
        let (button, kinds) = button_events(button);
        Event::Mouse { kind: kinds[usize::from(!down)], at: self.at, button, click, flags: self.flags() }
    }

    fn key_up(&mut self, key: Key) -> Vec<Event> {
        let held = self.keys.iter().position(|(held, _)| *held == key).map(|index| self.keys.remove(index));
        held.map_or_else(Vec::new, |(_, press)| self.key(press, false))
    }

    /// The Shift or Option that a key needs is pressed as a key too, since a flag alone can stick.
    fn key(&self, press: Press, down: bool) -> Vec<Event> {
        let mut flags = self.flags();
        let missing = press.flags & (SHIFT | OPTION) & !flags;
        let mut events = Vec::new();
        for (code, flag) in MODIFIERS.into_iter().filter(|(_, flag)| flag & missing != 0) {
            events.push(Event::Key { code, down, flags: if down { flags | flag } else { flags }, text: None });
            flags |= flag;
        }
        events.push(Event::Key { code: press.code, down, flags: flags | press.flags, text: None });
        if !down {
            events.reverse();
        }
        events
    }

    fn typed(&self, character: char, layout: &Layout) -> Result<Vec<Event>> {
        let press = layout.typing(character);
        if !self.codes_only {
            let code = press.map_or(0, |press| press.code);
            return Ok([true, false].map(|down| Event::Key { code, down, flags: 0, text: Some(character) }).into());
        }
        let press = press.ok_or_else(|| {
            Code::InvalidArgument
                .because("a remote screen takes only what this Mac's keyboard layout has keys for; paste the text")
        })?;
        Ok([self.key(press, true), self.key(press, false)].concat())
    }
}

#[cfg(test)]
mod tests {
    use deskhand_core::keys::Named;

    use super::*;
    use crate::keys::COMMAND;
    use crate::keys::tests::english;

    fn play(gesture: &mut Gesture, strokes: &[Stroke]) -> Vec<Event> {
        strokes.iter().flat_map(|stroke| gesture.events(stroke, &english()).unwrap()).collect()
    }

    fn key(code: u16, down: bool, flags: u64) -> Event {
        Event::Key { code, down, flags, text: None }
    }

    #[test]
    fn a_chord_carries_its_flags_and_ends_with_none() {
        let (command, plus) = (Key::Named(Named::Super), Key::Char('+'));
        let strokes = [(command, true), (plus, true), (plus, false), (command, false)];
        let mut gesture = Gesture::default();
        let both = COMMAND | SHIFT;
        assert_eq!(
            play(&mut gesture, &strokes.map(|(key, down)| Stroke::Key { key, down })),
            [
                key(55, true, COMMAND),
                key(56, true, both),
                key(24, true, both),
                key(24, false, both),
                key(56, false, COMMAND),
                key(55, false, 0)
            ]
        );
        assert_eq!(gesture.letting_go(), []);
    }

    #[test]
    fn a_move_with_a_button_down_is_a_drag_and_can_be_let_go() {
        let (mut gesture, at) = (Gesture::default(), Point::new(-300, 20));
        let shift = Stroke::Key { key: Key::Named(Named::Shift), down: true };
        let press = Stroke::Button { button: Button::Right, down: true, click: 1 };
        let events = play(&mut gesture, &[shift, press, Stroke::Move(at)]);
        let mouse = |kind| Event::Mouse { kind, at, button: 1, click: 1, flags: SHIFT };
        assert_eq!(events[2], mouse(7));
        assert_eq!(gesture.letting_go(), [mouse(4), key(56, false, 0)]);
    }

    #[test]
    fn scrolling_down_is_negative() {
        let events = play(&mut Gesture::default(), &[Stroke::Wheel { dx: 0, dy: 2 }]);
        assert_eq!(events, [Event::Wheel { at: Point::default(), up: -80, left: 0, flags: 0 }]);
    }

    #[test]
    fn text_rides_on_keys_without_flags() {
        let events = play(&mut Gesture::default(), &[Stroke::Text("A🙂".into())]);
        assert_eq!(events.len(), 4);
        assert_eq!(events[2], Event::Key { code: 0, down: true, flags: 0, text: Some('🙂') });
    }

    #[test]
    fn a_remote_screen_gets_real_keys_or_nothing() {
        let mut gesture = Gesture::new(Point::default(), true);
        assert_eq!(
            play(&mut gesture, &[Stroke::Text("A".into())]),
            [key(56, true, SHIFT), key(0, true, SHIFT), key(0, false, SHIFT), key(56, false, 0)]
        );
        assert!(gesture.events(&Stroke::Text("a🙂".into()), &english()).is_err());
    }
}
