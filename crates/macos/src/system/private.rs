//! Apple's private functions. Each is looked up at run time, and is `None` on a system that lacks it.

#![allow(non_upper_case_globals)]

use std::ffi::{CString, c_void};
use std::ptr::NonNull;
use std::sync::LazyLock;

use deskhand_core::{Code, Error};
use objc2::runtime::AnyObject;
use objc2_application_services::AXUIElement;
use objc2_core_foundation::{CFArray, CFNumber, CFString, CFType, CGPoint};
use objc2_core_graphics::CGEvent;

/// A `ProcessSerialNumber`.
pub type Serial = [u32; 2];

/// What a `Copy` function returns: the caller releases it.
pub type Owned<T> = Option<NonNull<T>>;

pub const RECORD_SIZE: u8 = 0xf8;

/// The window server's form of an event. Some releases read a little past its size.
#[repr(C, align(16))]
pub struct Record(pub [u8; 256]);

fn address(name: &str) -> Option<NonNull<c_void>> {
    static SKYLIGHT: std::sync::Once = std::sync::Once::new();
    SKYLIGHT.call_once(|| {
        let path = c"/System/Library/PrivateFrameworks/SkyLight.framework/SkyLight";
        // SAFETY: the path is a C string, and names a system library that is never unloaded.
        unsafe { libc::dlopen(path.as_ptr(), libc::RTLD_LAZY | libc::RTLD_GLOBAL) };
    });
    let name = CString::new(name).ok()?;
    // SAFETY: the name is a C string that outlives the call.
    NonNull::new(unsafe { libc::dlsym(libc::RTLD_DEFAULT, name.as_ptr()) })
}

macro_rules! functions {
    ($($name:ident($($argument:ty),*) $(-> $result:ty)?;)*) => {
        $(pub static $name: LazyLock<Option<unsafe extern "C" fn($($argument),*) $(-> $result)?>> = LazyLock::new(|| {
            // SAFETY: the symbol is a function. Its signature is the one that window managers have long called it by.
            address(stringify!($name)).map(|address| unsafe {
                std::mem::transmute::<NonNull<c_void>, unsafe extern "C" fn($($argument),*) $(-> $result)?>(address)
            })
        });)*

        pub fn missing() -> Vec<&'static str> {
            [$((stringify!($name), $name.is_none())),*].into_iter().filter(|(_, gone)| *gone).map(|(name, _)| name).collect()
        }
    };
}

functions! {
    _AXUIElementGetWindow(&AXUIElement, &mut u32) -> i32;
    responsibility_get_pid_responsible_for_pid(libc::pid_t) -> libc::pid_t;

    GetProcessForPID(libc::pid_t, &mut Serial) -> i32;
    GetProcessPID(&Serial, &mut libc::pid_t) -> i32;
    _SLPSGetFrontProcess(&mut Serial) -> i32;
    _SLPSSetFrontProcessWithOptions(&mut Serial, u32, u32) -> i32;
    SLPSPostEventRecordTo(&mut Serial, &mut Record) -> i32;

    SLEventPostToPid(libc::pid_t, &CGEvent);
    SLEventSetIntegerValueField(&CGEvent, u32, i64);
    CGEventSetWindowLocation(&CGEvent, CGPoint);
    SLEventGetEventRecord(&CGEvent, &mut Record, u32) -> i32;
    SLEventSetAuthenticationMessage(&CGEvent, &AnyObject);

    SLSMainConnectionID() -> i32;
    SLSWindowQueryWindows(i32, &CFArray<CFNumber>, i32) -> Owned<CFType>;
    SLSWindowQueryResultCopyWindows(&CFType) -> Owned<CFType>;
    SLSWindowIteratorAdvance(&CFType) -> bool;
    SLSWindowIteratorGetWindowID(&CFType) -> u32;
    SLSWindowIteratorGetParentID(&CFType) -> u32;
    SLSGetActiveSpace(i32) -> u64;
    SLSCopySpacesForWindows(i32, i32, &CFArray<CFNumber>) -> Owned<CFArray<CFType>>;
    SLSCopyManagedDisplayForWindow(i32, u32) -> Owned<CFString>;
    SLSManagedDisplayGetCurrentSpace(i32, &CFString) -> u64;
    SLSMoveWindowsToManagedSpace(i32, &CFArray<CFNumber>, u64);
}

/// Our connection to the window server.
pub fn connection() -> Option<i32> {
    // SAFETY: it takes no arguments, and connects if need be.
    SLSMainConnectionID.map(|connection| unsafe { connection() })
}

pub fn absent(purpose: &str) -> Error {
    Code::Unsupported.because(format!("this macOS has no call for {purpose}; `deskhand doctor` lists what is missing"))
}
