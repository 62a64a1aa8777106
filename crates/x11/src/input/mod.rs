//! Input: events sent to a window, and real input through XTEST.

mod background;
mod debts;
mod keyboard;
mod keymap;
mod parking;
mod person;
mod takeover;
mod undo;

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

pub use debts::stand_by;
use deskhand_core::{Button, Channel, Code, Deadline, Input, Point, Window};
pub use person::Person;

use self::background::Background;
use self::debts::{Debts, Ledger};
use self::parking::Parking;
use self::takeover::Takeover;
use crate::watch::Watch;
use crate::windows::xid;

pub struct XInput(Arc<Shared>);

/// What all channels share.
struct Shared {
    watch: Arc<Watch>,
    ledger: Arc<Ledger>,
    /// The focus that an app was told it has.
    pretended: Arc<Parking>,
    /// The person's focus and pointer, while a takeover's menu is open.
    borrowed: Arc<Parking>,
    takeovers: AtomicUsize,
}

impl Shared {
    fn debts(&self) -> Debts {
        Debts::new(self.ledger.clone())
    }
}

impl XInput {
    pub fn new(watch: Arc<Watch>) -> Self {
        Self(Arc::new(Shared {
            ledger: Arc::new(Ledger::new(watch.server.clone())),
            pretended: Parking::new(watch.clone()),
            borrowed: Parking::new(watch.clone()),
            takeovers: AtomicUsize::new(0),
            watch,
        }))
    }
}

impl Input for XInput {
    fn background(&self, window: &Window, deadline: Deadline) -> deskhand_core::Result<Box<dyn Channel>> {
        Ok(Box::new(Background::open(self.0.clone(), xid(window), deadline)?))
    }

    fn takeover(
        &self,
        window: Option<&Window>,
        hand_back: bool,
        deadline: Deadline,
    ) -> deskhand_core::Result<Box<dyn Channel>> {
        if !self.0.watch.server.has.xtest {
            return Err(Code::Unsupported.because("real input needs the X server's XTEST and XInput extensions"));
        }
        Ok(Box::new(Takeover::open(self.0.clone(), window.map(xid), hand_back, deadline)?))
    }

    fn user_idle(&self) -> Option<Duration> {
        let state = keymap::state(&self.0.watch.server).ok()?;
        let holding = u16::from(state.base_mods) | u16::from(state.ptr_btn_state) != 0;
        if holding && self.0.takeovers.load(Ordering::Relaxed) == 0 {
            return Some(Duration::ZERO);
        }
        self.0.watch.heard().person.idle()
    }
}

fn button_number(button: Button) -> u8 {
    match button {
        Button::Left => 1,
        Button::Middle => 2,
        Button::Right => 3,
        Button::Back => 8,
        Button::Forward => 9,
    }
}

/// The button of each notch.
fn wheel_buttons(dx: i32, dy: i32) -> impl Iterator<Item = u8> {
    let notches =
        |count: i32, back, on| std::iter::repeat_n(if count < 0 { back } else { on }, count.unsigned_abs() as usize);
    notches(dy, 4, 5).chain(notches(dx, 6, 7))
}

fn coordinates(point: Point) -> (i16, i16) {
    let clamp = |value: i32| value.clamp(i16::MIN.into(), i16::MAX.into()) as i16;
    (clamp(point.x), clamp(point.y))
}
