//! Windows and displays.

use std::collections::BTreeMap;
use std::time::Duration;

use deskhand_core::{Code, Deadline, Display, Point, Rect, Result, Window, WindowAction, Windows};
use objc2::rc::autoreleasepool;
use objc2_app_kit::NSScreen;
use parking_lot::Mutex;

use super::element::Ax;
use super::focus::{self, Spot};
use super::{Mac, apps, eventually, permissions, server, signals, spaces};
use crate::ax::{Element, Fault, Value};
use crate::grants::Grant;
use crate::{act, screens, surfaces};

/// Where windows were before we maximized them. macOS has no such state: its green button zooms or fills a Space.
static UNMAXIMIZED: Mutex<BTreeMap<u32, Rect>> = Mutex::new(BTreeMap::new());

/// Each display, with the part of it that the menu bar and the Dock leave free. The primary one comes first.
pub fn screens() -> Vec<(Display, Rect)> {
    dispatch2::run_on_main(|main_thread| {
        let all = NSScreen::screens(main_thread);
        let height = all.firstObject().map_or(0, |primary| server::rect(primary.frame()).height);
        let place = |frame| screens::flipped(server::rect(frame), height);
        let describe = |(index, screen): (usize, objc2::rc::Retained<NSScreen>)| {
            let (name, scale) = (screen.localizedName().to_string(), screen.backingScaleFactor());
            (Display { name, bounds: place(screen.frame()), scale, primary: index == 0 }, place(screen.visibleFrame()))
        };
        all.iter().enumerate().map(describe).collect()
    })
}

impl Windows for Mac {
    fn list(&self, _: Deadline) -> Result<Vec<Window>> {
        signals::windows_listed();
        let titled = permissions::granted(Grant::ScreenRecording);
        let mut windows = surfaces::windows(&server::surfaces(), focus::front(), titled, spaces::whereabouts);
        for window in &mut windows {
            window.class = apps::running(window.pid).bundle_id.clone();
        }
        Ok(windows)
    }

    fn displays(&self, _: Deadline) -> Result<Vec<Display>> {
        Ok(screens().into_iter().map(|(display, _)| display).collect())
    }

    fn perform(&self, window: &Window, action: WindowAction, deadline: Deadline) -> Result<()> {
        let id = Spot::of(window).window;
        let element = || apps::running(window.pid).window(id, deadline);
        match action {
            WindowAction::Raise => raise(window, deadline),
            WindowAction::BringHere => spaces::bring_here(id, deadline),
            WindowAction::Minimize => act::write(&element()?, "AXMinimized", Value::Flag(true), deadline),
            WindowAction::Place(bounds) => place(&element()?, bounds, deadline),
            WindowAction::Maximize => {
                let free: Vec<Rect> = screens().into_iter().map(|(_, free)| free).collect();
                let home = screens::home(window.bounds, &free).unwrap_or(window.bounds);
                if home != window.bounds {
                    UNMAXIMIZED.lock().insert(id, window.bounds);
                }
                unhide(window, deadline)?;
                place(&element()?, home, deadline)
            }
            WindowAction::Restore if window.minimized => unhide(window, deadline),
            WindowAction::Restore => {
                let (element, before) = (element()?, UNMAXIMIZED.lock().remove(&id));
                clear(&element, "AXFullScreen", deadline)?;
                before.map_or(Ok(()), |bounds| place(&element, bounds, deadline))
            }
            WindowAction::Close => match element()?.related("AXCloseButton", deadline)?.first() {
                Some(button) => act::perform(button, "press", deadline),
                None => Err(Code::Unsupported.because("this window has no close button; use one of its own buttons")),
            },
        }
    }

    /// An answer shows that the app is alive, but requests can overtake events, so it is no barrier.
    fn sync(&self, window: &Window, deadline: Deadline) -> Result<bool> {
        match apps::running(window.pid).element.values(&["AXRole"], deadline) {
            Err(Fault::Silent) => Err(Fault::Silent.into()),
            _ => Ok(false),
        }
    }

    fn pointer(&self, _: Deadline) -> Result<Point> {
        server::pointer().ok_or_else(|| Code::NoDesktop.because("the window server does not answer; try again"))
    }
}

pub fn raise(window: &Window, deadline: Deadline) -> Result<()> {
    unhide(window, deadline)?;
    let target = Spot::of(window);
    target.activate(deadline)?;
    // It may still be on its way from the Dock or from another Space.
    let settled = |surface: &surfaces::Surface| surface.id == target.window && surface.bounds == window.bounds;
    eventually(deadline.within(Duration::from_millis(1500)), || server::shown().iter().any(settled));
    Ok(())
}

/// A window counts as minimized also when its app is hidden.
fn unhide(window: &Window, deadline: Deadline) -> Result<()> {
    if !window.minimized {
        return Ok(());
    }
    autoreleasepool(|_| apps::native(window.pid).map(|app| app.unhide()));
    clear(&apps::running(window.pid).window(Spot::of(window).window, deadline)?, "AXMinimized", deadline)
}

fn clear(window: &Ax, name: &'static str, deadline: Deadline) -> Result<()> {
    let is_set = window.read(&[name], deadline)?.flag(name) == Some(true);
    if is_set { act::write(window, name, Value::Flag(false), deadline) } else { Ok(()) }
}

/// A size is cut to the display that the window is on, so it is set both before and after the move.
fn place(window: &Ax, bounds: Rect, deadline: Deadline) -> Result<()> {
    let frame = window.read(&["AXPosition", "AXSize"], deadline)?.frame();
    let resized = frame.is_none_or(|frame| (frame.width, frame.height) != (bounds.width, bounds.height));
    let resize = || {
        if resized { act::write(window, "AXSize", Value::Size(bounds.width, bounds.height), deadline) } else { Ok(()) }
    };
    resize()?;
    act::write(window, "AXPosition", Value::Point(bounds.origin()), deadline)?;
    resize()
}
