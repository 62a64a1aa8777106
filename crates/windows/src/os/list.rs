//! Top-level windows, their popups and the monitors.

use deskhand_core::{Code, Deadline, Display, Point, Result, Sent, Window, WindowAction, WindowId, Windows};
use windows::Win32::Foundation::{E_ACCESSDENIED, LPARAM, POINT, RECT};
use windows::Win32::Graphics::Gdi::*;
use windows::Win32::UI::HiDpi::{GetDpiForMonitor, MDT_EFFECTIVE_DPI};
use windows::Win32::UI::WindowsAndMessaging::*;
use windows_core::BOOL;

use super::hwnd::{self, Hwnd};
use super::{Session, failed, focus, from_wide, process, worker};
use crate::{formats, maths};

pub const MENU_CLASS: &str = "#32768";

pub fn is_app_window(window: Hwnd) -> bool {
    let extra = WINDOW_EX_STYLE(window.long(GWL_EXSTYLE));
    let floats = extra.contains(WS_EX_TOOLWINDOW) || extra.contains(WS_EX_NOACTIVATE);
    let plain = window.has(WS_CAPTION) || extra.contains(WS_EX_APPWINDOW) || !floats && !window.title().is_empty();
    plain && window.shows() && !window.outer().is_empty() && window.class() != "Progman"
}

/// A window's open menus and dropdowns, from front to back.
pub fn popups(window: Hwnd) -> Vec<Hwnd> {
    // A menu's owner may also be a hidden helper window.
    let menu_owner = Hwnd::new(window.thread_state().hwndMenuOwner).map(Hwnd::root);
    let belongs = |popup: Hwnd| match &*popup.class() {
        "SysShadow" | "tooltips_class32" => false,
        MENU_CLASS if menu_owner.is_some_and(|owner| owner != window && is_app_window(owner)) => false,
        MENU_CLASS | "ComboLBox" => popup.makers() == window.makers() && !window.has(WS_DISABLED),
        _ => {
            std::iter::successors(Some(popup), |popup| popup.related(GW_OWNER)).take(8).find(|&up| is_app_window(up))
                == Some(window)
        }
    };
    let showing = hwnd::enumerate(None).into_iter().filter(|&popup| popup != window && popup.shows());
    showing.filter(|&popup| belongs(popup) && !popup.outer().is_empty()).collect()
}

pub fn pointer() -> Result<Point> {
    let mut point = POINT::default();
    // SAFETY: `point` outlives the call.
    unsafe { GetCursorPos(&mut point) }.map_err(failed)?;
    Ok(Point::new(point.x, point.y))
}

fn describe(window: Hwnd, foreground: Option<Hwnd>) -> Window {
    let (pid, class, minimized) = (window.app_pid(), window.class(), window.has(WS_MINIMIZE));
    let owner = window.related(GW_OWNER).map(Hwnd::root).filter(|&owner| is_app_window(owner));
    let mut placement = WINDOWPLACEMENT { length: size_of::<WINDOWPLACEMENT>() as u32, ..Default::default() };
    // SAFETY: `placement` carries its size.
    let parked = minimized && unsafe { GetWindowPlacement(window.raw(), &mut placement) }.is_ok();
    Window {
        id: WindowId(window.0 as u64),
        pid,
        app: process::program(pid).map_or_else(|| class.to_lowercase(), |program| formats::app_name(&program)),
        class,
        title: window.title(),
        bounds: if parked { hwnd::rect(placement.rcNormalPosition) } else { window.frame() },
        unplaced: false,
        owner: owner.map(|owner| WindowId(owner.0 as u64)),
        modal: owner.is_some_and(|owner| owner.has(WS_DISABLED)) && !window.has(WS_DISABLED),
        focused: foreground == Some(window),
        minimized,
    }
}

unsafe extern "system" fn add_display(monitor: HMONITOR, _: HDC, _: *mut RECT, found: LPARAM) -> BOOL {
    let (mut info, mut dpi, mut vertical) = (MONITORINFOEXW::default(), 96, 96);
    info.monitorInfo.cbSize = size_of::<MONITORINFOEXW>() as u32;
    // SAFETY: `info` carries its size, and `found` is the vector of `displays`, which outlives the enumeration.
    unsafe {
        let _ = GetDpiForMonitor(monitor, MDT_EFFECTIVE_DPI, &mut dpi, &mut vertical);
        if GetMonitorInfoW(monitor, (&raw mut info).cast()).as_bool() {
            (*(found.0 as *mut Vec<Display>)).push(Display {
                name: from_wide(&info.szDevice).trim_start_matches(['\\', '.']).to_owned(),
                bounds: hwnd::rect(info.monitorInfo.rcMonitor),
                scale: f64::from(dpi) / 96.0,
                primary: info.monitorInfo.dwFlags & MONITORINFOF_PRIMARY != 0,
            });
        }
    }
    true.into()
}

fn show(window: Hwnd, command: SHOW_WINDOW_CMD, shown: impl Fn() -> bool, deadline: Deadline) -> Result<()> {
    // SAFETY: plain values.
    let _ = unsafe { ShowWindowAsync(window.raw(), command) };
    worker::poll(deadline, || shown().then_some(())).ok_or_else(|| worker::silent().sent(Sent::Maybe))
}

impl Windows for Session {
    fn list(&self, _: Deadline) -> Result<Vec<Window>> {
        let foreground = Hwnd::foreground();
        let windows = hwnd::enumerate(None).into_iter().filter(|&window| is_app_window(window));
        Ok(windows.map(|window| describe(window, foreground)).collect())
    }

    fn displays(&self, _: Deadline) -> Result<Vec<Display>> {
        let mut found: Vec<Display> = Vec::new();
        // SAFETY: see `add_display`.
        unsafe { EnumDisplayMonitors(None, None, Some(add_display), LPARAM(&raw mut found as isize)) }
            .ok()
            .map_err(failed)?;
        Ok(found)
    }

    fn perform(&self, window: &Window, action: WindowAction, deadline: Deadline) -> Result<()> {
        if action != WindowAction::Raise && process::is_above_us(window.pid) == Some(true) {
            return Err(failed(E_ACCESSDENIED.into()));
        }
        let window = Hwnd::of(window)?;
        let is_normal = || !window.has(WS_MINIMIZE) && !window.has(WS_MAXIMIZE);
        match action {
            WindowAction::Raise if focus::activate(window, deadline) => Ok(()),
            WindowAction::Raise => Err(super::input::not_in_front()),
            WindowAction::Minimize => show(window, SW_SHOWMINNOACTIVE, || window.has(WS_MINIMIZE), deadline),
            WindowAction::Maximize => show(window, SW_MAXIMIZE, || window.has(WS_MAXIMIZE), deadline),
            WindowAction::Restore if window.has(WS_MINIMIZE) => {
                show(window, SW_SHOWNOACTIVATE, || !window.has(WS_MINIMIZE), deadline)
            }
            WindowAction::Restore => show(window, SW_SHOWNOACTIVATE, is_normal, deadline),
            WindowAction::Place(wanted) => {
                if !is_normal() {
                    show(window, SW_SHOWNOACTIVATE, is_normal, deadline)?;
                }
                let to = maths::with_margin(wanted, window.frame(), window.outer());
                let flags = SWP_NOZORDER | SWP_NOOWNERZORDER | SWP_NOACTIVATE | SWP_ASYNCWINDOWPOS;
                // SAFETY: plain values.
                unsafe { SetWindowPos(window.raw(), None, to.x, to.y, to.width, to.height, flags) }.map_err(failed)?;
                window.drain(deadline)
            }
            WindowAction::Close => window.post(WM_SYSCOMMAND, SC_CLOSE as usize, 0),
            WindowAction::BringHere => Err(Code::Unsupported
                .because("Windows lets no program move another's window between virtual desktops; ask the user to")),
        }
    }

    fn sync(&self, window: &Window, deadline: Deadline) -> Result<bool> {
        // Draining is a good sign but no proof, so the engine must still wait for events.
        Hwnd::of(window).map_or(Ok(()), |window| focus::of(window).unwrap_or(window).drain(deadline)).map(|()| false)
    }

    fn pointer(&self, _: Deadline) -> Result<Point> {
        pointer()
    }
}
