//! Which app and window have the keyboard, and changing that.

use std::time::{Duration, Instant};

use deskhand_core::{Code, Deadline, Result, Window};
use serde::{Deserialize, Serialize};

use super::element::Ax;
use super::private::{self, RECORD_SIZE, Record, Serial};
use super::{apps, eventually, server, tap};
use crate::ax::{Element, Value};
use crate::{act, surfaces};

/// `kCPSUserGenerated`: brings forward the named window alone.
const AS_THE_USER_WOULD: u32 = 0x200;

/// Far past a window's corner. Just outside it is the resize border, and NaN ends Chromium's web apps.
const NOWHERE: f64 = 300_000.0;

/// A window, in a form that the keeper can be told.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Spot {
    pub pid: u32,
    /// 0 for an app without a window.
    pub window: u32,
}

pub fn can_activate() -> bool {
    private::_SLPSSetFrontProcessWithOptions.is_some() && private::_SLPSGetFrontProcess.is_some()
}

/// The active app. `NSWorkspace` learns of a change too late to guard a key.
pub fn front() -> Option<u32> {
    let (get_front, get_pid) = ((*private::_SLPSGetFrontProcess)?, (*private::GetProcessPID)?);
    let (mut serial, mut pid) = (Serial::default(), 0);
    // SAFETY: each call only fills the place that it is given.
    unsafe { get_front(&mut serial) == 0 && get_pid(&serial, &mut pid) == 0 }.then_some(pid.cast_unsigned())
}

impl Spot {
    pub fn of(window: &Window) -> Self {
        Self { pid: window.pid, window: window.id.0 as u32 }
    }

    /// Where the person is.
    pub fn focused() -> Option<Self> {
        let pid = front()?;
        Some(Self { pid, window: surfaces::front_window(&server::shown(), pid).map_or(0, |surface| surface.id) })
    }

    pub fn is_front_app(self) -> bool {
        front() == Some(self.pid)
    }

    /// Whether keys that reach its app go to this window, or to its sheet.
    pub fn takes_keys(self, deadline: Deadline) -> Option<bool> {
        match apps::running(self.pid).key_window(deadline) {
            Some(key) if key == self.window => Some(true),
            Some(key) => Some(surfaces::family(&server::shown(), self.window).iter().any(|member| member.id == key)),
            None => surfaces::is_alone(&server::shown(), self.window).then_some(true),
        }
    }

    pub fn has_keyboard(self, deadline: Deadline) -> bool {
        let takes_keys = self.takes_keys(deadline.within(Duration::from_millis(500)));
        takes_keys.unwrap_or_else(|| Self::focused() == Some(self)) && self.is_front_app()
    }

    /// Makes it the window that its app's commands act on, unless the person is working in another window of that app.
    pub fn make_main(self, window: &Ax, deadline: Deadline) -> bool {
        let is_main = || window.read(&["AXMain"], deadline).is_ok_and(|read| read.flag("AXMain") == Some(true));
        self.takes_keys(deadline) == Some(true)
            || is_main()
            || (!self.is_front_app() && act::write(window, "AXMain", Value::Flag(true), deadline).is_ok() && is_main())
    }

    fn serial(self) -> Option<Serial> {
        let (get, mut serial) = ((*private::GetProcessForPID)?, Serial::default());
        // SAFETY: it only fills the serial number.
        (unsafe { get(self.pid.cast_signed(), &mut serial) } == 0).then_some(serial)
    }

    fn post_record(self, kind: u8, fill: impl FnOnce(&mut [u8])) -> Option<()> {
        let (post, mut record) = ((*private::SLPSPostEventRecordTo)?, Record([0; 256]));
        (record.0[0x04], record.0[0x08]) = (RECORD_SIZE, kind);
        record.0[0x3c..0x40].copy_from_slice(&self.window.to_le_bytes());
        fill(&mut record.0);
        // SAFETY: the record is as long as it says, and holds no pointers.
        (unsafe { post(&mut self.serial()?, &mut record) } == 0).then_some(())
    }

    /// Tells the app that it is active, or no longer so. The window server is not told, so the person's keys go on to
    /// their own app, and no window is raised.
    pub fn feign_active(self, active: bool) -> Option<()> {
        self.post_record(0x0d, |record| record[0x8a] = if active { 1 } else { 2 })
    }

    /// A press that hits nothing makes the window key. It has no release, so no app can take it for a click.
    pub fn make_key(self) {
        self.post_record(1, |record| {
            record[0x20..0x30].copy_from_slice([NOWHERE.to_le_bytes(); 2].as_flattened());
            record[0x3a] = 0x10;
        });
    }

    /// What the app itself believes.
    pub fn feels_active(self, deadline: Deadline) -> bool {
        let read = apps::running(self.pid).element.read(&["AXFrontmost"], deadline);
        read.is_ok_and(|read| read.flag("AXFrontmost") == Some(true))
    }

    /// Puts the window over those of other inactive apps.
    pub fn lift(self, deadline: Deadline) {
        if let Ok(window) = apps::running(self.pid).window(self.window, deadline) {
            // A window that stays behind shows in the checks that come before each stroke.
            let _ = window.perform("AXRaise", deadline);
        }
    }

    pub fn activate(self, deadline: Deadline) -> Result<()> {
        let set_front =
            private::_SLPSSetFrontProcessWithOptions.ok_or_else(|| private::absent("activating a window"))?;
        let mut serial = self.serial().ok_or_else(|| Code::NotFound.because("the app has ended; list the windows"))?;
        // SAFETY: the serial number is live; a window that is gone is an error, which the wait below reports.
        unsafe { set_front(&mut serial, self.window, AS_THE_USER_WOULD) };
        if self.window != 0 {
            self.make_key();
            self.lift(deadline.within(Duration::from_millis(500)));
        }
        let arrived = || if self.window == 0 { self.is_front_app() } else { self.has_keyboard(deadline) };
        if eventually(deadline.within(Duration::from_secs(2)), arrived) {
            return Ok(());
        }
        Err(Code::NotActionable.because("the window did not take the focus; see whether a dialog blocks it"))
    }

    /// Takes the focus back from an app that has activated itself since `start`, but not from one that the person chose.
    pub fn reclaim_from(self, pid: u32, start: Instant) {
        if self.pid != pid && front() == Some(pid) && !tap::may_have_switched_apps(start) {
            // There is nobody to tell if the person's window has closed.
            let _ = self.activate(Deadline::after(Duration::from_secs(1)));
        }
    }
}
