//! The window of `deskhand doctor --self-test`: standard controls that report what arrives, one line each.

use std::io::Write;
use std::sync::OnceLock;

use windows::Win32::Foundation::{COLORREF, HWND, LPARAM, LRESULT, WPARAM};
use windows::Win32::Graphics::Gdi::{COLOR_BTNFACE, CreateSolidBrush, GetSysColorBrush};
use windows::Win32::UI::Controls::{ICC_BAR_CLASSES, INITCOMMONCONTROLSEX, InitCommonControlsEx};
use windows::Win32::UI::Input::KeyboardAndMouse::{GetKeyState, VK_CONTROL};
use windows::Win32::UI::WindowsAndMessaging::*;
use windows_core::{HSTRING, Owned, Result, w};

use super::from_wide;

const FIELD: u32 = WS_BORDER.0 | WS_TABSTOP.0;
const PING: usize = 100;

/// Class, text, style and height. A control's id is its place here, from 1.
const CONTROLS: [(&str, &str, u32, i32); 18] = [
    ("Button", "&Press", WS_TABSTOP.0, 24),
    ("Button", "Agree", BS_AUTOCHECKBOX as u32, 20),
    ("Static", "Name:", 0, 18),
    ("Edit", "", FIELD | ES_AUTOHSCROLL as u32, 22),
    ("Static", "Notes:", 0, 18),
    ("Edit", "", FIELD | (ES_MULTILINE | ES_WANTRETURN | ES_AUTOVSCROLL) as u32, 56),
    ("Static", "Volume:", 0, 18),
    ("msctls_trackbar32", "", WS_TABSTOP.0, 26),
    ("Static", "Colour:", 0, 18),
    ("ComboBox", "", CBS_DROPDOWNLIST as u32, 100),
    ("Static", "Password:", 0, 18),
    ("Edit", "", FIELD | ES_PASSWORD as u32, 22),
    ("Static", "Items:", 0, 18),
    ("ListBox", "", FIELD | WS_VSCROLL.0 | LBS_NOTIFY as u32, 56),
    ("Button", "Small", WS_GROUP.0 | BS_AUTORADIOBUTTON as u32, 20),
    ("Button", "Large", BS_AUTORADIOBUTTON as u32, 20),
    ("Button", "More", WS_GROUP.0, 24),
    ("DeskhandArea", "", 0, 64),
];

static REPORT: OnceLock<fn(&str)> = OnceLock::new();

fn report(line: &str) {
    REPORT.get().inspect(|report| report(line));
}

extern "system" fn on_area(area: HWND, message: u32, word: WPARAM, long: LPARAM) -> LRESULT {
    match message {
        WM_LBUTTONDOWN => report("down left"),
        WM_RBUTTONDOWN => report("down right"),
        WM_MBUTTONDOWN => report("down middle"),
        WM_LBUTTONDBLCLK => report("double"),
        WM_MOUSEMOVE if word.0 & 1 != 0 => report("drag"),
        WM_MOUSEWHEEL => report("wheel"),
        // SAFETY: passes on what it got.
        _ => return unsafe { DefWindowProcW(area, message, word, long) },
    }
    LRESULT(0)
}

/// The id of the item that is picked from a popup menu.
fn pop_up(window: HWND) -> Result<i32> {
    // SAFETY: the strings are constants.
    unsafe {
        let menu = Owned::new(CreatePopupMenu()?);
        AppendMenuW(*menu, MF_STRING, 1, w!("First"))?;
        AppendMenuW(*menu, MF_STRING, 2, w!("Second"))?;
        Ok(TrackPopupMenu(*menu, TPM_RETURNCMD, 200, 200, None, window, None).0)
    }
}

extern "system" fn on_window(window: HWND, message: u32, word: WPARAM, long: LPARAM) -> LRESULT {
    let (control, id, code) = (HWND(long.0 as _), word.0 & 0xFFFF, (word.0 >> 16) as u32);
    // SAFETY: the messages carry no pointers, and the buffer's length is passed along.
    unsafe {
        let ask = |message| SendMessageW(control, message, None, None).0;
        let text = || {
            let mut text = vec![0; GetWindowTextLengthW(control) as usize + 1];
            GetWindowTextW(control, &mut text);
            from_wide(&text).replace("\r\n", "\\n")
        };
        match (message, id, code) {
            (WM_COMMAND, PING, _) => report("ping"),
            (WM_COMMAND, 1, BN_CLICKED) => report("pressed"),
            (WM_COMMAND, 2, BN_CLICKED) => report(&format!("agree {}", ask(BM_GETCHECK) == 1)),
            (WM_COMMAND, 4, EN_CHANGE) => report(&format!("name {}", text())),
            (WM_COMMAND, 6, EN_CHANGE) => report(&format!("notes {}", text())),
            (WM_COMMAND, 10, CBN_SELCHANGE) => report(&format!("colour {}", text())),
            (WM_COMMAND, 12, EN_CHANGE) => report(&format!("password {}", text())),
            (WM_COMMAND, 14, LBN_SELCHANGE) => report(&format!("item {}", ask(LB_GETCURSEL))),
            (WM_COMMAND, 15 | 16, BN_CLICKED) => report(&format!("size {}", text())),
            (WM_COMMAND, 17, BN_CLICKED) => report(&format!("picked {}", pop_up(window).unwrap_or_default())),
            (WM_HSCROLL, ..) => report(&format!("volume {}", ask(WM_USER))),
            (WM_DESTROY, ..) => PostQuitMessage(0),
            _ => return DefWindowProcW(window, message, word, long),
        }
    }
    LRESULT(0)
}

fn open() -> Result<HWND> {
    // SAFETY: every string outlives its call, and the procedures are of the right type.
    unsafe {
        let _ = InitCommonControlsEx(&INITCOMMONCONTROLSEX { dwSize: 8, dwICC: ICC_BAR_CLASSES });
        let class = WNDCLASSW { style: CS_DBLCLKS, hCursor: LoadCursorW(None, IDC_ARROW)?, ..Default::default() };
        let (plain, blue) = (GetSysColorBrush(COLOR_BTNFACE), CreateSolidBrush(COLORREF(0xCC_66_33)));
        RegisterClassW(&WNDCLASSW {
            lpszClassName: w!("DeskhandWitness"),
            lpfnWndProc: Some(on_window),
            hbrBackground: plain,
            ..class
        });
        RegisterClassW(&WNDCLASSW {
            lpszClassName: w!("DeskhandArea"),
            lpfnWndProc: Some(on_area),
            hbrBackground: blue,
            ..class
        });
        let (bar, menu) = (CreateMenu()?, CreatePopupMenu()?);
        AppendMenuW(menu, MF_STRING, PING, w!("&Ping\tF9"))?;
        AppendMenuW(bar, MF_POPUP, menu.0 as usize, w!("&Test"))?;
        let (name, title, style) = (
            w!("DeskhandWitness"),
            &HSTRING::from(deskhand_core::Window::SELF_TEST),
            WS_OVERLAPPEDWINDOW | WS_CLIPCHILDREN,
        );
        let window =
            CreateWindowExW(Default::default(), name, title, style, 40, 40, 300, 620, None, Some(bar), None, None)?;
        let mut y = 8;
        for (index, (class, text, style, height)) in CONTROLS.into_iter().enumerate() {
            let (style, id) = (WS_CHILD | WS_VISIBLE | WINDOW_STYLE(style), HMENU((index + 1) as _));
            let (name, text) = (HSTRING::from(class), HSTRING::from(text));
            let control = CreateWindowExW(
                Default::default(),
                &name,
                &text,
                style,
                10,
                y,
                260,
                height,
                Some(window),
                Some(id),
                None,
                None,
            )?;
            let add = |message, text: &str| {
                SendMessageW(control, message, None, Some(LPARAM(HSTRING::from(text).as_ptr() as isize)))
            };
            if class == "ComboBox" {
                let _ = ["Red", "Green", "Blue"].map(|colour| add(CB_ADDSTRING, colour));
                SendMessageW(control, CB_SETCURSEL, None, None);
            } else if class == "ListBox" {
                (0..200).for_each(|item| _ = add(LB_ADDSTRING, &format!("Item {item}")));
            }
            // A combo box's height includes its dropdown.
            y += 3 + if class == "ComboBox" { 26 } else { height };
        }
        let _ = ShowWindow(window, SW_SHOWNOACTIVATE);
        Ok(window)
    }
}

/// Shows the window until it is closed.
pub fn show(to: fn(&str)) {
    let (_, mut message) = (REPORT.set(to), MSG::default());
    let window = match open() {
        Ok(window) => window,
        Err(error) => return report(&format!("no window: {error}")),
    };
    report("ready");
    // SAFETY: `message` outlives the calls.
    unsafe {
        while GetMessageW(&mut message, None, 0, 0).0 > 0 {
            if message.message == WM_KEYDOWN
                && message.wParam.0 == usize::from(b'K')
                && GetKeyState(VK_CONTROL.0.into()) < 0
            {
                report("shortcut");
            } else if !IsDialogMessageW(window, &message).as_bool() {
                let _ = (TranslateMessage(&message), DispatchMessageW(&message));
            }
        }
    }
}

/// Shows the window and reports on stdout, until it is closed or stdin ends.
pub fn witness() -> ! {
    std::thread::spawn(|| {
        std::io::stdin().lines().map_while(std::io::Result::ok).for_each(drop);
        std::process::exit(0)
    });
    show(|line| _ = writeln!(std::io::stdout(), "{line}"));
    std::process::exit(0)
}
