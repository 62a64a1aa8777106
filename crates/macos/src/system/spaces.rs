//! Which Space a window is on, and moving it to the user's.

use std::time::Duration;

use deskhand_core::{Code, Deadline, Result, Sent};
use objc2::rc::{Allocated, Retained};
use objc2::runtime::{AnyClass, AnyObject};
use objc2::{msg_send, sel};
use objc2_core_foundation::{CFNumber, CFRetained};
use objc2_foundation::{NSArray, NSNumber};

use super::{eventually, private, server};
use crate::surfaces::Whereabouts;

const EVERY_KIND_OF_SPACE: i32 = 7;

fn spaces(window: u32) -> Option<Vec<u64>> {
    let (copy, windows) = ((*private::SLSCopySpacesForWindows)?, server::id_array([window]));
    // SAFETY: the array holds window ids, and the result is ours to release.
    let spaces = unsafe { CFRetained::from_raw(copy(private::connection()?, EVERY_KIND_OF_SPACE, &windows)?) };
    Some(spaces.iter().filter_map(|space| space.downcast_ref::<CFNumber>()?.as_i64()).map(i64::cast_unsigned).collect())
}

/// The Space that shows on the window's display.
fn showing(window: u32) -> Option<u64> {
    let (display, current) =
        ((*private::SLSCopyManagedDisplayForWindow)?, (*private::SLSManagedDisplayGetCurrentSpace)?);
    let connection = private::connection()?;
    // SAFETY: the display's name is ours to release, and is what the second call takes.
    Some(unsafe { current(connection, &CFRetained::from_raw(display(connection, window)?)) })
}

/// For a window that is not on the screen.
pub fn whereabouts(window: u32) -> Whereabouts {
    match spaces(window) {
        Some(spaces) if spaces.is_empty() => Whereabouts::Nowhere,
        Some(spaces) if showing(window).is_some_and(|showing| !spaces.contains(&showing)) => Whereabouts::OtherSpace,
        _ => Whereabouts::ThisSpace,
    }
}

/// The way to move another app's window, since macOS 14.5 ignores the older call for those.
fn move_operation() -> Option<&'static AnyClass> {
    let class = AnyClass::get(c"SLSBridgedMoveWindowsToManagedSpaceOperation")?;
    (class.responds_to(sel!(initWithWindows:spaceID:)) && class.responds_to(sel!(performWithWMBridgeDelegate)))
        .then_some(class)
}

pub fn can_move() -> bool {
    private::SLSGetActiveSpace.is_some()
        && (move_operation().is_some() || private::SLSMoveWindowsToManagedSpace.is_some())
}

pub fn bring_here(window: u32, deadline: Deadline) -> Result<()> {
    let absent = || private::absent("moving windows between Spaces");
    let (connection, active) = private::connection().zip(*private::SLSGetActiveSpace).ok_or_else(absent)?;
    // SAFETY: it takes our connection alone.
    let here = unsafe { active(connection) };
    let arrived = || spaces(window).is_some_and(|spaces| spaces.contains(&here));
    if arrived() {
        return Ok(());
    }
    if let Some(class) = move_operation() {
        // SAFETY: the class has both methods; the first takes an array of numbers and a 64-bit id. The second calls
        // into AppKit, hence the main thread.
        dispatch2::run_on_main(|_| unsafe {
            let windows = NSArray::from_retained_slice(&[NSNumber::new_u32(window)]);
            let blank: Allocated<AnyObject> = msg_send![class, alloc];
            let operation: Option<Retained<AnyObject>> = msg_send![blank, initWithWindows: &*windows, spaceID: here];
            if let Some(operation) = operation {
                let () = msg_send![&operation, performWithWMBridgeDelegate];
            }
        });
    } else {
        let older = private::SLSMoveWindowsToManagedSpace.ok_or_else(absent)?;
        // SAFETY: the array holds window ids.
        unsafe { older(connection, &server::id_array([window]), here) };
    }
    if eventually(deadline.within(Duration::from_millis(1500)), arrived) {
        return Ok(());
    }
    Err(Code::Unsupported
        .because("macOS did not move the window to this Space; ask the user to move it")
        .sent(Sent::Maybe))
}
