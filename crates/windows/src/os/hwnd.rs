//! A window handle with safe methods. Windows checks every handle, so a stale one only makes a call fail.

use std::time::Duration;

use deskhand_core::{Code, Deadline, Point, Rect, Result, Sent, Window};
use windows::Win32::Foundation::{HWND, LPARAM, POINT, RECT, WPARAM};
use windows::Win32::Graphics::Dwm::{DWMWA_CLOAKED, DWMWA_EXTENDED_FRAME_BOUNDS, DwmGetWindowAttribute};
use windows::Win32::Graphics::Gdi::{GetUpdateRect, InvalidateRect, ScreenToClient};
use windows::Win32::UI::HiDpi::*;
use windows::Win32::UI::WindowsAndMessaging::*;
use windows_core::BOOL;

use super::{failed, from_wide, gone, process, worker};
use crate::maths;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Hwnd(pub usize);

pub fn rect(rect: RECT) -> Rect {
    Rect::between(rect.left, rect.top, rect.right, rect.bottom)
}

/// Top-level windows from front to back, or all descendants of `parent`.
pub fn enumerate(parent: Option<Hwnd>) -> Vec<Hwnd> {
    unsafe extern "system" fn add(window: HWND, found: LPARAM) -> BOOL {
        // SAFETY: `found` is the vector below, which outlives the enumeration.
        unsafe { &mut *(found.0 as *mut Vec<Hwnd>) }.extend(Hwnd::new(window));
        true.into()
    }
    let mut found: Vec<Hwnd> = Vec::new();
    // SAFETY: see `add`. Without a parent, this is `EnumWindows`.
    let _ = unsafe { EnumChildWindows(parent.map(Hwnd::raw), Some(add), LPARAM(&raw mut found as isize)) };
    found
}

impl Hwnd {
    pub fn new(window: HWND) -> Option<Self> {
        (!window.is_invalid()).then_some(Self(window.0 as usize))
    }

    /// Handles are reused, so it must still belong to the same process.
    pub fn of(window: &Window) -> Result<Self> {
        let handle = Self(window.id.0 as usize);
        let closed = || Code::StaleRef.because("the window has closed; list the windows again");
        (handle.app_pid() == window.pid || handle.pid() == window.pid).then_some(handle).ok_or_else(closed)
    }

    pub fn foreground() -> Option<Self> {
        // SAFETY: no arguments.
        Self::new(unsafe { GetForegroundWindow() }).map(Self::root)
    }

    /// The top-level window that a real click at this desktop point would reach.
    pub fn at(point: Point) -> Option<Self> {
        // SAFETY: plain values.
        Self::new(unsafe { WindowFromPoint(POINT { x: point.x, y: point.y }) }).map(Self::root)
    }

    pub fn raw(self) -> HWND {
        HWND(self.0 as _)
    }

    /// Its thread and process; zeros once it is gone.
    pub fn makers(self) -> (u32, u32) {
        let mut pid = 0;
        // SAFETY: `pid` outlives the call.
        (unsafe { GetWindowThreadProcessId(self.raw(), Some(&mut pid)) }, pid)
    }

    pub fn pid(self) -> u32 {
        self.makers().1
    }

    /// One process frames all UWP apps; the app itself owns the `CoreWindow` inside.
    pub fn app_pid(self) -> u32 {
        let inside = if self.class() == "ApplicationFrameWindow" { self.children() } else { Vec::new() };
        inside.into_iter().find(|child| child.class() == "Windows.UI.Core.CoreWindow").unwrap_or(self).pid()
    }

    pub fn class(self) -> String {
        let mut buffer = [0; 257];
        // SAFETY: the buffer's length is passed along.
        unsafe { GetClassNameW(self.raw(), &mut buffer) };
        from_wide(&buffer)
    }

    /// Never asks the app.
    pub fn title(self) -> String {
        let mut buffer = [0; 1024];
        // SAFETY: the buffer's length is passed along.
        unsafe { InternalGetWindowText(self.raw(), &mut buffer) };
        from_wide(&buffer)
    }

    pub fn long(self, index: WINDOW_LONG_PTR_INDEX) -> u32 {
        // SAFETY: plain values.
        unsafe { GetWindowLongW(self.raw(), index) as u32 }
    }

    pub fn style(self) -> u32 {
        self.long(GWL_STYLE)
    }

    pub fn has(self, style: WINDOW_STYLE) -> bool {
        WINDOW_STYLE(self.style()).contains(style)
    }

    /// Cloaked windows count as visible to Windows: suspended apps, and those on other virtual desktops.
    pub fn shows(self) -> bool {
        let mut cloaked = 0u32;
        // SAFETY: the attribute is the four bytes of `cloaked`.
        unsafe {
            IsWindowVisible(self.raw()).as_bool()
                && (self.has(WS_CHILD)
                    || DwmGetWindowAttribute(self.raw(), DWMWA_CLOAKED, (&raw mut cloaked).cast(), 4).is_err()
                    || cloaked == 0)
        }
    }

    pub fn related(self, relation: GET_WINDOW_CMD) -> Option<Self> {
        // SAFETY: plain values.
        Self::new(unsafe { GetWindow(self.raw(), relation) }.ok()?)
    }

    fn ancestor(self, which: GET_ANCESTOR_FLAGS) -> Self {
        // SAFETY: plain values.
        Self::new(unsafe { GetAncestor(self.raw(), which) }).unwrap_or(self)
    }

    pub fn parent(self) -> Self {
        self.ancestor(GA_PARENT)
    }

    pub fn root(self) -> Self {
        self.ancestor(GA_ROOT)
    }

    pub fn children(self) -> Vec<Self> {
        // Windows that change their order meanwhile could lead in a circle.
        std::iter::successors(self.related(GW_CHILD), |child| child.related(GW_HWNDNEXT)).take(10_000).collect()
    }

    /// What its thread has focused, captured or opened a menu for.
    pub fn thread_state(self) -> GUITHREADINFO {
        let mut state = GUITHREADINFO { cbSize: size_of::<GUITHREADINFO>() as u32, ..Default::default() };
        // Thread 0 would mean the user's foreground thread.
        if let (thread @ 1.., _) = self.makers() {
            // SAFETY: `state` carries its size.
            let _ = unsafe { GetGUIThreadInfo(thread, &mut state) };
        }
        state
    }

    /// With the invisible margin around its frame.
    pub fn outer(self) -> Rect {
        let mut outer = RECT::default();
        // SAFETY: `outer` outlives the call.
        let _ = unsafe { GetWindowRect(self.raw(), &mut outer) };
        rect(outer)
    }

    pub fn frame(self) -> Rect {
        let (mut frame, size) = (RECT::default(), size_of::<RECT>() as u32);
        // SAFETY: the attribute is a `RECT`.
        let _ =
            unsafe { DwmGetWindowAttribute(self.raw(), DWMWA_EXTENDED_FRAME_BOUNDS, (&raw mut frame).cast(), size) };
        Some(rect(frame)).filter(|frame| !frame.is_empty()).unwrap_or_else(|| self.outer())
    }

    /// Its client area on the desktop.
    pub fn client(self) -> Rect {
        let mut info = WINDOWINFO { cbSize: size_of::<WINDOWINFO>() as u32, ..Default::default() };
        // SAFETY: `info` carries its size.
        let _ = unsafe { GetWindowInfo(self.raw(), &mut info) };
        rect(info.rcClient)
    }

    /// Whether it lies outside one of its parents.
    pub fn is_clipped(self) -> bool {
        let mut parents =
            std::iter::successors(Some(self), |part| (*part != part.root()).then(|| part.parent())).skip(1);
        // The parts of a minimized window keep their places, but the window has no area.
        parents.any(|parent| !parent.has(WS_MINIMIZE) && parent.client().intersection(self.outer()).is_none())
    }

    /// A part of its client area, counted in its own DPI, on the desktop.
    pub fn on_desktop(self, part: Rect) -> Rect {
        let client = self.client();
        let far = self.localized(Point::new(client.right(), client.bottom())).1;
        maths::stretched(part, far, client)
    }

    /// A desktop point as this window counts it, in its own DPI: on the screen, and in its client area.
    pub fn localized(self, point: Point) -> (Point, Point) {
        let mut screen = POINT { x: point.x, y: point.y };
        // SAFETY: the points outlive the calls, and the thread gets its own DPI awareness back.
        unsafe {
            let _ = PhysicalToLogicalPointForPerMonitorDPI(Some(self.root().raw()), &mut screen);
            let ours = SetThreadDpiAwarenessContext(GetWindowDpiAwarenessContext(self.raw()));
            let mut client = screen;
            let _ = ScreenToClient(self.raw(), &mut client);
            SetThreadDpiAwarenessContext(ours);
            (Point::new(screen.x, screen.y), Point::new(client.x, client.y))
        }
    }

    pub fn put_behind(self, other: Self) {
        // Going behind a topmost window would make this one topmost.
        if other.long(GWL_EXSTYLE) & WS_EX_TOPMOST.0 == 0 {
            let flags = SWP_NOMOVE | SWP_NOSIZE | SWP_NOACTIVATE | SWP_ASYNCWINDOWPOS;
            // SAFETY: plain values.
            let _ = unsafe { SetWindowPos(self.raw(), Some(other.raw()), 0, 0, 0, 0, flags) };
        }
    }

    /// For messages that carry no pointer.
    pub fn post(self, message: u32, word: usize, long: isize) -> Result<()> {
        // SAFETY: Windows refuses to post a system message that carries a pointer.
        unsafe { PostMessageW(Some(self.raw()), message, WPARAM(word), LPARAM(long)) }.map_err(failed)
    }

    /// For messages that carry no pointer. One that timed out may still be handled.
    pub fn ask(self, message: u32, word: usize, long: isize, deadline: Deadline) -> Result<isize> {
        // SAFETY: no pointer is passed.
        unsafe { self.send(message, word, long, deadline) }
    }

    /// # Safety
    /// Pointers in `word` and `long` must be what `message` asks for. The window must be another process's, so that
    /// Windows copies their content and nothing uses them after a timeout.
    pub unsafe fn send(self, message: u32, word: usize, long: isize, deadline: Deadline) -> Result<isize> {
        let (mut answer, wait) = (0, deadline.left().as_millis().clamp(1, 600_000) as u32);
        let (word, long) = (WPARAM(word), LPARAM(long));
        // SAFETY: the caller's promise.
        match unsafe { SendMessageTimeoutW(self.raw(), message, word, long, SMTO_ABORTIFHUNG, wait, Some(&mut answer)) }
            .0
        {
            0 => Err(match failed(windows_core::Error::from_thread()) {
                _ if self.pid() == 0 => gone(),
                denied if denied.code == Code::PermissionDenied && process::is_above_us(self.pid()) != Some(false) => {
                    denied
                }
                // Its thread is ending.
                denied if denied.code == Code::PermissionDenied => gone(),
                _ => worker::silent(),
            }),
            _ => Ok(answer as isize),
        }
    }

    /// Waits until its thread has worked off its queue. A sent message overtakes posted ones, so it cannot tell; but a
    /// thread paints only when nothing else is queued. A window that is hidden or never validates gives no such sign.
    pub fn drain(self, deadline: Deadline) -> Result<()> {
        let (probes, pixel) = ([self, self.root()], RECT { left: 0, top: 0, right: 1, bottom: 1 });
        for probe in probes {
            // SAFETY: `pixel` outlives the call, and the handle is not null, which would mean all windows.
            let _ = unsafe { InvalidateRect(Some(probe.raw()), Some(&pixel), false) };
        }
        for _ in 0..100 {
            match self.ask(WM_NULL, 0, 0, deadline) {
                Err(error) if error.code == Code::AppNotResponding => return Err(error.sent(Sent::Maybe)),
                Err(_) => break,
                // SAFETY: plain values.
                Ok(_) if probes.iter().all(|probe| !unsafe { GetUpdateRect(probe.raw(), None, false) }.as_bool()) => {
                    break;
                }
                Ok(_) => std::thread::sleep(Duration::from_millis(1)),
            }
        }
        Ok(())
    }
}
