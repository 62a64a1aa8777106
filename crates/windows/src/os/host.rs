//! The lock screen, questions to the person, and `deskhand doctor`'s lines.

use deskhand_core::{Answer, App, Check, Deadline, Host, Launch, Result};
use windows::Win32::Foundation::HANDLE;
use windows::Win32::System::RemoteDesktop::*;
use windows::Win32::System::StationsAndDesktops::*;
use windows::Win32::UI::WindowsAndMessaging::*;
use windows_core::{HSTRING, Owned, PWSTR};

use super::{Session, apps, compositor, from_wide, launch, process, tree};

/// The sign-in screen and elevation prompts have a desktop of their own, which we may not open.
fn input_goes_elsewhere() -> bool {
    let mut name = [0; 64];
    // SAFETY: the handle is ours to close, and the buffer's size is passed along.
    unsafe {
        let Ok(desktop) = OpenInputDesktop(Default::default(), false, DESKTOP_READOBJECTS) else { return true };
        let (desktop, size) = (Owned::new(desktop), size_of_val(&name) as u32);
        GetUserObjectInformationW(HANDLE(desktop.0), UOI_NAME, Some(name.as_mut_ptr().cast()), size, None).is_ok()
            && !from_wide(&name).eq_ignore_ascii_case("Default")
    }
}

/// The lock screen's picture lies on the ordinary desktop.
fn session_is_locked() -> bool {
    let (mut buffer, mut size) = (PWSTR::null(), 0);
    // SAFETY: on success the buffer holds `size` bytes, and is ours to free.
    unsafe {
        if WTSQuerySessionInformationW(None, WTS_CURRENT_SESSION, WTSSessionInfoEx, &mut buffer, &mut size).is_err() {
            return false;
        }
        let info = (size as usize >= size_of::<WTSINFOEXW>()).then(|| buffer.0.cast::<WTSINFOEXW>().read_unaligned());
        WTSFreeMemory(buffer.0.cast());
        info.is_some_and(|info| {
            info.Level == 1 && info.Data.WTSInfoExLevel1.SessionFlags == WTS_SESSIONSTATE_LOCK as i32
        })
    }
}

impl Host for Session {
    fn apps(&self, deadline: Deadline) -> Result<Vec<App>> {
        apps::installed(deadline)
    }

    fn program(&self, name: &str) -> Option<App> {
        apps::program(name)
    }

    fn default_app(&self, path: &str, _: Deadline) -> Result<App> {
        apps::default_for(path)
    }

    fn launch(&self, wanted: &Launch, deadline: Deadline) -> Result<Option<u32>> {
        launch::start(wanted, deadline)
    }

    fn launch_failure(&self, pid: u32) -> Option<String> {
        launch::failure(pid)
    }

    fn reveal(&self, path: &str, deadline: Deadline) -> Result<()> {
        launch::reveal(path, deadline)
    }

    fn locked(&self) -> bool {
        input_goes_elsewhere() || session_is_locked()
    }

    /// The system itself shows this box, so no agent can answer it. Its buttons have no access keys and Cancel is the
    /// default, so neither can a person who is typing when it appears.
    fn ask(&self, question: &str, deadline: Deadline) -> Answer {
        let (title, question, mut answer) = (HSTRING::from("deskhand"), HSTRING::from(question), Default::default());
        let (style, seconds) = (MB_OKCANCEL | MB_DEFBUTTON2 | MB_ICONQUESTION, deadline.left().as_secs().max(1) as u32);
        let bytes = |text: &HSTRING| 2 * text.len() as u32;
        // SAFETY: each text comes with its size, and `answer` outlives the call.
        let shown = unsafe {
            WTSSendMessageW(
                None,
                WTS_CURRENT_SESSION,
                &title,
                bytes(&title),
                &question,
                bytes(&question),
                style,
                seconds,
                &mut answer,
                true,
            )
        };
        match shown.map(|()| answer) {
            Ok(IDOK) => Answer::Granted,
            Ok(IDCANCEL) => Answer::Denied,
            Ok(_) => Answer::Unanswered,
            Err(_) => Answer::NoUi,
        }
    }

    fn checks(&self, _: Deadline) -> Vec<Check> {
        let elevation = match process::is_elevated() {
            true => "deskhand runs as administrator, so it can drive apps that do",
            false => "apps that run as administrator are refused; to drive one, run deskhand as administrator too",
        };
        vec![
            Check::either(
                "session",
                !self.locked(),
                "interactive and unlocked",
                "the screen is locked or shows a prompt; unlock it",
            ),
            Check::either(
                "accessibility",
                tree::automation().is_ok(),
                "UI Automation answers",
                "UI Automation does not start, so only standard controls and MSAA are read; run `sfc /scannow`",
            ),
            Check::either(
                "capture",
                compositor::is_supported(),
                "Windows.Graphics.Capture is there",
                "some covered windows cannot be captured; that needs Windows 10 version 1903 or later",
            ),
            Check::new("elevation", true, elevation),
        ]
    }
}
