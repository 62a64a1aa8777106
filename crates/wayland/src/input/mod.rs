//! Real input: gives the window the focus, checks it before every press, and hands it back.

mod checks;
mod hand_back;
mod takeover;

use std::sync::Arc;
use std::time::{Duration, Instant};

use deskhand_core::{Channel, Code, Deadline, Events, Input, Result, Tree, Window, WindowAction, WindowId};
use parking_lot::Mutex;

use self::hand_back::Last;
use self::takeover::Takeover;
use crate::activity::Activity;
use crate::device::Device;
use crate::link::Link;
use crate::shell::{Listing, Shell, Surface};

#[derive(Clone)]
pub struct RealInput {
    pub link: Arc<Link>,
    pub shell: Arc<dyn Shell>,
    /// Or why there is none.
    pub device: Result<Arc<dyn Device>>,
    pub activity: Arc<Activity>,
    pub events: Arc<Events>,
    pub tree: Arc<dyn Tree>,
    pub under_x11: Listing,
    pub last: Arc<Mutex<Option<Last>>>,
}

impl RealInput {
    /// XWayland hears of the focus by another road than the keys take. Keys that overtake it go to the X window that
    /// had the focus before, or nowhere.
    fn awaits_x11(&self, surface: &Surface, deadline: Deadline) -> bool {
        let windows = if surface.x11 { (self.under_x11)(deadline) } else { Vec::new() };
        let mut same = windows.iter().filter(|window| window.title == surface.title).peekable();
        same.peek().is_some() && !same.any(|window| window.focused)
    }

    fn focus(&self, id: WindowId, deadline: Deadline) -> Result<Surface> {
        let (until, mut asked) = (deadline.within(Duration::from_secs(2)), false);
        loop {
            let (mark, scene) = (self.events.mark(Some(0)), self.shell.scene(deadline)?);
            let surface = scene.find(id)?;
            let in_front = surface.focused && (asked || scene.cover(surface, surface.bounds).is_none());
            if in_front && !self.awaits_x11(surface, deadline) {
                return Ok(surface.clone());
            } else if !std::mem::replace(&mut asked, true) {
                self.shell.perform(surface, WindowAction::Raise, deadline)?;
            } else if until.passed() {
                return Err(Code::NotActionable.because(
                    "the compositor did not give the window the focus; a dialog, a menu or a launcher may hold it",
                ));
            } else {
                self.events.wait(mark, Instant::now() + Duration::from_millis(if in_front { 5 } else { 50 }));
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
        Ok(Box::new(Takeover::begin(self, window, hand_back, deadline)?))
    }

    fn user_idle(&self) -> Option<Duration> {
        self.activity.user_idle()
    }

    fn can_type(&self, text: &str, deadline: Deadline) -> bool {
        self.device.as_ref().map_or(true, |device| device.can_type(text, deadline))
    }
}
