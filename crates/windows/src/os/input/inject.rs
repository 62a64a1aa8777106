//! Real input by `SendInput`. A guard process knows what is down, and releases it if we die.

use std::time::Duration;

use deskhand_core::{Button, Code, Point, Rect, Result, Sent};
use parking_lot::Mutex;
use windows::Win32::System::SystemInformation::GetTickCount;
use windows::Win32::UI::Input::KeyboardAndMouse::*;
use windows::Win32::UI::WindowsAndMessaging::*;

use crate::idle::Idle;
use crate::maths;
use crate::os::guard::{self, Guard};

/// Marks our events, so that the hooks can tell them from the person's.
pub const OURS: usize = 0x6465_736B;

static IDLE: Mutex<Idle> = Mutex::new(Idle::new());
static DOWN: Mutex<(Vec<Press>, Option<Guard>)> = Mutex::new((Vec::new(), None));

#[derive(Clone, Copy, PartialEq, serde::Serialize, serde::Deserialize)]
pub enum Press {
    Key { code: u16, scan_code: u16 },
    Unit(u16),
    Button(Button),
}

impl Press {
    pub fn event(self, down: bool) -> INPUT {
        let key = |code, scan_code, flags: KEYBD_EVENT_FLAGS| {
            let flags = if down { flags } else { flags | KEYEVENTF_KEYUP };
            let ki =
                KEYBDINPUT { wVk: VIRTUAL_KEY(code), wScan: scan_code, dwFlags: flags, time: 0, dwExtraInfo: OURS };
            INPUT { r#type: INPUT_KEYBOARD, Anonymous: INPUT_0 { ki } }
        };
        // SAFETY: takes a constant.
        let swapped = unsafe { GetSystemMetrics(SM_SWAPBUTTON) } != 0;
        let (pressed, data) = match self {
            Self::Key { code, scan_code } => {
                return key(code, scan_code, KEYBD_EVENT_FLAGS(crate::keys::is_extended(code).into()));
            }
            Self::Unit(unit) => return key(0, unit, KEYEVENTF_UNICODE),
            Self::Button(Button::Middle) => (MOUSEEVENTF_MIDDLEDOWN, 0),
            Self::Button(Button::Back) => (MOUSEEVENTF_XDOWN, 1),
            Self::Button(Button::Forward) => (MOUSEEVENTF_XDOWN, 2),
            // Windows swaps injected buttons too for a left-handed mouse.
            Self::Button(button) if (button == Button::Left) != swapped => (MOUSEEVENTF_LEFTDOWN, 0),
            Self::Button(_) => (MOUSEEVENTF_RIGHTDOWN, 0),
        };
        // Each button's up flag is the bit after its down flag.
        mouse(MOUSE_EVENT_FLAGS(pressed.0 << u32::from(!down)), Point::default(), data)
    }
}

pub fn mouse(flags: MOUSE_EVENT_FLAGS, at: Point, data: i32) -> INPUT {
    let mi = MOUSEINPUT { dx: at.x, dy: at.y, mouseData: data as u32, dwFlags: flags, time: 0, dwExtraInfo: OURS };
    INPUT { r#type: INPUT_MOUSE, Anonymous: INPUT_0 { mi } }
}

pub fn move_to(point: Point) -> Result<()> {
    let metrics = [SM_XVIRTUALSCREEN, SM_YVIRTUALSCREEN, SM_CXVIRTUALSCREEN, SM_CYVIRTUALSCREEN];
    // SAFETY: takes constants.
    let [x, y, width, height] = metrics.map(|metric| unsafe { GetSystemMetrics(metric) });
    let flags = MOUSEEVENTF_MOVE | MOUSEEVENTF_ABSOLUTE | MOUSEEVENTF_VIRTUALDESK;
    send(&[mouse(flags, maths::absolute(point, Rect::new(x, y, width, height)), 0)])
}

/// Input that does nothing.
pub fn nudge() {
    let _ = send(&[mouse(MOUSE_EVENT_FLAGS(0), Point::default(), 0)]);
}

pub fn send(events: &[INPUT]) -> Result<()> {
    idle();
    // SAFETY: the size is that of the slice's items.
    let taken = unsafe { SendInput(events, size_of::<INPUT>() as i32) } as usize;
    last_input().inspect(|&tick| IDLE.lock().we_sent(tick));
    let blocked =
        Code::PermissionDenied.because("Windows blocked the input, as on a secure desktop; ask the user to leave it");
    (taken == events.len()).then_some(()).ok_or(blocked.sent(if taken == 0 { Sent::No } else { Sent::Maybe }))
}

fn last_input() -> Option<u32> {
    let mut last = LASTINPUTINFO { cbSize: size_of::<LASTINPUTINFO>() as u32, dwTime: 0 };
    // SAFETY: `last` carries its size.
    unsafe { GetLastInputInfo(&mut last) }.as_bool().then_some(last.dwTime)
}

pub fn idle() -> Option<Duration> {
    // SAFETY: no arguments.
    let (last, now) = (last_input()?, unsafe { GetTickCount() });
    Some(Duration::from_millis(IDLE.lock().milliseconds(last, now).into()))
}

/// The virtual keys that we hold down.
pub fn keys_down() -> Vec<u16> {
    DOWN.lock()
        .0
        .iter()
        .filter_map(|press| if let Press::Key { code, .. } = press { Some(*code) } else { None })
        .collect()
}

pub fn press(presses: &[Press]) -> Result<()> {
    let (down, guard) = &mut *DOWN.lock();
    let line = serde_json::json!([down, presses].concat()).to_string();
    if !guard.as_mut().is_some_and(|guard| guard.tell(&line)) {
        guard.insert(Guard::start(guard::KEYS)?).tell(&line);
    }
    down.extend(presses);
    send(&presses.iter().map(|press| press.event(true)).collect::<Vec<_>>())
}

pub fn release(presses: &[Press]) -> Result<()> {
    let (down, guard) = &mut *DOWN.lock();
    send(&presses.iter().rev().map(|press| press.event(false)).collect::<Vec<_>>())?;
    down.retain(|press| !presses.contains(press));
    guard.as_mut().map(|guard| guard.tell(&serde_json::json!(down).to_string()));
    Ok(())
}

/// The guard's side: each line lists what is down.
pub fn release_after(lines: impl Iterator<Item = String>) {
    if let Some(down) = lines.filter_map(|line| serde_json::from_str::<Vec<Press>>(&line).ok()).last() {
        let _ = release(&down);
    }
}
