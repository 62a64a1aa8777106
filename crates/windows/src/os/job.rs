//! Clients put their servers in job objects, and end the whole job. What must outlive us has to get out of it.

use std::os::windows::process::CommandExt;
use std::process::Command;

use windows::Win32::Foundation::{HANDLE_FLAG_INHERIT, HANDLE_FLAGS, SetHandleInformation};
use windows::Win32::System::Com::{CLSCTX_LOCAL_SERVER, CoCreateInstance, IDispatch, IServiceProvider};
use windows::Win32::System::Console::{GetStdHandle, STD_ERROR_HANDLE, STD_INPUT_HANDLE, STD_OUTPUT_HANDLE};
use windows::Win32::System::JobObjects::*;
use windows::Win32::System::Threading::*;
use windows::Win32::System::Variant::VARIANT;
use windows::Win32::UI::Shell::*;
use windows_core::{BSTR, Interface, Result};

/// Of the job that we are in; none without one.
fn limits() -> JOB_OBJECT_LIMIT {
    let mut info = JOBOBJECT_EXTENDED_LIMIT_INFORMATION::default();
    let (class, size) = (JobObjectExtendedLimitInformation, size_of_val(&info) as u32);
    // SAFETY: `info` is of the class that is asked for, and its size is passed along.
    let _ = unsafe { QueryInformationJobObject(None, class, (&raw mut info).cast(), size, None) };
    info.BasicLimitInformation.LimitFlags
}

/// Makes a process independent of our console, our job and our pipes.
pub fn detach(command: &mut Command) {
    // Whoever reads our own pipes would otherwise wait for the child's end.
    for stream in [STD_INPUT_HANDLE, STD_OUTPUT_HANDLE, STD_ERROR_HANDLE] {
        // SAFETY: it changes one flag of a handle of this process.
        let _ = unsafe {
            GetStdHandle(stream).and_then(|handle| SetHandleInformation(handle, HANDLE_FLAG_INHERIT.0, HANDLE_FLAGS(0)))
        };
    }
    let leave = if limits().contains(JOB_OBJECT_LIMIT_BREAKAWAY_OK) { CREATE_BREAKAWAY_FROM_JOB.0 } else { 0 };
    command.creation_flags(DETACHED_PROCESS.0 | CREATE_NEW_PROCESS_GROUP.0 | leave);
}

/// Whether an app that we start would be killed with us, unsaved work and all.
pub fn holds_our_apps() -> bool {
    let limits = limits();
    limits.contains(JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE) && !limits.contains(JOB_OBJECT_LIMIT_SILENT_BREAKAWAY_OK)
}

/// The desktop's File Explorer, which can start an app as a child of its own.
pub struct Explorer(IShellDispatch2);

impl Explorer {
    pub fn find() -> Result<Self> {
        let (desktop, none) = (VARIANT::from(CSIDL_DESKTOP as i32), VARIANT::default());
        // SAFETY: calls on live objects.
        unsafe {
            let windows: IShellWindows = CoCreateInstance(&ShellWindows, None, CLSCTX_LOCAL_SERVER)?;
            let found = windows.FindWindowSW(&desktop, &none, SWC_DESKTOP, &mut 0, SWFO_NEEDDISPATCH)?;
            let browser: IShellBrowser = found.cast::<IServiceProvider>()?.QueryService(&SID_STopLevelBrowser)?;
            let view: IDispatch = browser.QueryActiveShellView()?.GetItemObject(SVGIO_BACKGROUND)?;
            view.cast::<IShellFolderViewDual>()?.Application()?.cast().map(Self)
        }
    }

    pub fn execute(&self, file: &str, arguments: &str, show: i32) -> Result<()> {
        let none = VARIANT::default();
        // SAFETY: a call on a live object.
        unsafe { self.0.ShellExecute(&BSTR::from(file), &arguments.into(), &none, &none, &show.into()) }
    }
}
