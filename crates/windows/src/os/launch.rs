//! Starting apps behind the user's window.

use std::collections::HashSet;
use std::os::windows::io::{AsRawHandle, FromRawHandle, OwnedHandle};
use std::time::{Duration, Instant};

use deskhand_core::{App, Code, Deadline, Launch, Result, Sent};
use parking_lot::Mutex;
use windows::Win32::Foundation::{HANDLE, STILL_ACTIVE};
use windows::Win32::System::Com::{CLSCTX_LOCAL_SERVER, CoCreateInstance};
use windows::Win32::System::Threading::{GetExitCodeProcess, GetProcessId};
use windows::Win32::UI::Shell::*;
use windows::Win32::UI::WindowsAndMessaging::*;
use windows_core::{HSTRING, PCWSTR};

use super::hwnd::{self, Hwnd};
use super::{apps, focus, input, job, list, process};
use crate::formats;

/// How long after its start an app's first window is still put behind the user's.
const FIRST_WINDOW: Duration = Duration::from_secs(20);

/// The last few processes, whose handles keep their exit codes.
static STARTED: Mutex<Vec<(u32, OwnedHandle)>> = Mutex::new(Vec::new());

fn execute(file: &str, arguments: &str, show: SHOW_WINDOW_CMD) -> windows_core::Result<Option<u32>> {
    if let Some(explorer) = job::holds_our_apps().then(job::Explorer::find).and_then(std::result::Result::ok) {
        return explorer.execute(file, arguments, show.0).map(|()| None);
    }
    let (file, arguments) = (HSTRING::from(file), HSTRING::from(arguments));
    let mut info = SHELLEXECUTEINFOW {
        cbSize: size_of::<SHELLEXECUTEINFOW>() as u32,
        fMask: SEE_MASK_NOCLOSEPROCESS | SEE_MASK_NOASYNC | SEE_MASK_FLAG_NO_UI,
        lpFile: PCWSTR(file.as_ptr()),
        lpParameters: if arguments.is_empty() { PCWSTR::null() } else { PCWSTR(arguments.as_ptr()) },
        nShow: show.0,
        ..Default::default()
    };
    // SAFETY: the strings outlive the call, and the process handle is ours to close.
    unsafe {
        ShellExecuteExW(&mut info)?;
        Ok((!info.hProcess.is_invalid()).then(|| {
            let (pid, mut started) = (GetProcessId(info.hProcess), STARTED.lock());
            started.truncate(15);
            started.insert(0, (pid, OwnedHandle::from_raw_handle(info.hProcess.0)));
            pid
        }))
    }
}

fn activate_package(id: &str, path: Option<&str>) -> windows_core::Result<u32> {
    let id = HSTRING::from(id);
    // SAFETY: calls on live objects.
    unsafe {
        let manager: IApplicationActivationManager =
            CoCreateInstance(&ApplicationActivationManager, None, CLSCTX_LOCAL_SERVER)?;
        let with_file = |path| {
            let item: IShellItem = SHCreateItemFromParsingName(&HSTRING::from(path), None)?;
            manager.ActivateForFile(&id, &SHCreateShellItemArrayFromShellItem::<_, IShellItemArray>(&item)?, None)
        };
        // A packaged desktop program has no file contract, and takes a command line.
        let plainly = || {
            manager.ActivateApplication(
                &id,
                &HSTRING::from(path.map(formats::argument).unwrap_or_default()),
                AO_NOERRORUI,
            )
        };
        path.and_then(|path| with_file(path).ok()).map_or_else(plainly, Ok)
    }
}

fn open(app: &App, path: Option<&str>, show: SHOW_WINDOW_CMD) -> windows_core::Result<Option<u32>> {
    let flags = formats::accessibility_flags(&app.path);
    match path {
        Some(path) if app.id == apps::BY_ASSOCIATION => execute(path, "", show),
        _ if app.id != app.path && app.id.contains('!') => activate_package(&app.id, path).map(Some),
        // The Start menu's entry may carry arguments of its own.
        None if app.id != app.path && flags.is_empty() => execute(&format!(r"shell:AppsFolder\{}", app.id), "", show),
        _ => execute(&app.path, format!("{flags} {}", path.map(formats::argument).unwrap_or_default()).trim(), show),
    }
}

/// Windows puts a new window on top even when it is not activated, and many apps activate theirs regardless.
fn keep_behind(users: Hwnd, known: HashSet<Hwnd>, is_launched: impl Fn(Hwnd) -> bool) {
    let (mut until, mut seen) = (Instant::now() + FIRST_WINDOW, None);
    while Instant::now() < until && users.shows() {
        let is_new = |window: &Hwnd| !known.contains(window) && list::is_app_window(*window) && is_launched(*window);
        let (new, front) = (hwnd::enumerate(None).into_iter().find(is_new), Hwnd::foreground());
        if let Some(new) = new.filter(|_| front.is_none_or(|front| front == users || is_new(&front))) {
            let since = *seen.get_or_insert_with(Instant::now);
            until = since + Duration::from_millis(500);
            // A takeover of ours may want it in front by now, or the user may be clicking it.
            if focus::last_activated() == Some(new) || input::is_clicking() {
                return;
            }
            if front == Some(users) || focus::activate(users, Deadline(until)) {
                new.put_behind(users);
            }
        }
        std::thread::sleep(Duration::from_millis(10));
    }
}

pub fn start(launch: &Launch, deadline: Deadline) -> Result<Option<u32>> {
    let (users, known) = (Hwnd::foreground().filter(|_| !launch.activate), hwnd::enumerate(None));
    let known = known.into_iter().filter(|window| window.shows()).collect();
    let (app, path) = (launch.app.clone(), launch.path.map(str::to_owned));
    let show = if launch.activate { SW_SHOWNORMAL } else { SW_SHOWNOACTIVATE };
    let failed = |why: &str| Code::LaunchFailed.because(format!("{} did not start: {why}", launch.app.name));
    let pid = apps::in_shell(deadline, move || open(&app, path.as_deref(), show).map_err(|error| error.message()))
        .ok_or_else(|| failed("Windows is still at it, or is asking the user; list the windows").sent(Sent::Maybe))?
        .map_err(|why| failed(why.trim()))?;
    if let Some(users) = users {
        let names = [&launch.app.aliases[..], &[formats::app_name(&launch.app.path)]].concat();
        let named =
            move |pid| process::program(pid).is_some_and(|program| names.contains(&formats::app_name(&program)));
        std::thread::spawn(move || {
            keep_behind(users, known, |window| Some(window.app_pid()) == pid || named(window.app_pid()))
        });
    }
    Ok(pid)
}

pub fn failure(pid: u32) -> Option<String> {
    let (started, mut code) = (STARTED.lock(), 0);
    let (_, process) = started.iter().find(|(other, _)| *other == pid)?;
    // SAFETY: the handle is open, and `code` outlives the call.
    unsafe { GetExitCodeProcess(HANDLE(process.as_raw_handle()), &mut code) }.ok()?;
    // Explorer hands over to the running shell, and then always ends with 1.
    (![0, 1, STILL_ACTIVE.0 as u32].contains(&code)).then(|| format!("it ended with code {code:#x}"))
}

pub fn reveal(path: &str, deadline: Deadline) -> Result<()> {
    let select = format!("/select,{}", formats::argument(&path.replace('/', "\\")));
    let shown = apps::in_shell(deadline, move || execute("explorer.exe", &select, SW_SHOWNOACTIVATE).is_ok());
    if shown == Some(true) { Ok(()) } else { Err(Code::LaunchFailed.because("File Explorer did not start")) }
}
