//! Builds events, and posts them to a window or as real input.

use std::ffi::c_void;
use std::sync::LazyLock;
use std::time::Instant;

use deskhand_core::{Code, Point, Result};
use objc2::rc::autoreleasepool;
use objc2::runtime::{AnyClass, AnyObject, Imp, Sel};
use objc2::sel;
use objc2_core_foundation::CFRetained;
use objc2_core_graphics::{
    CGAssociateMouseAndMouseCursorPosition, CGEvent, CGEventField, CGEventFlags, CGEventSource, CGEventSourceStateID,
    CGEventTapLocation, CGEventType, CGMouseButton, CGScrollEventUnit, CGWarpMouseCursorPosition,
};
use serde::{Deserialize, Serialize};

use super::private::{self, RECORD_SIZE, Record};
use super::server::cg_point;
use super::tap;
use crate::gesture::Event;
use crate::keys::COMMAND;

/// The user data of our events, by which the tap of any deskhand process tells them from the person's.
pub const OURS: i64 = i64::from_be_bytes(*b"deskhand");

// Fields of an event. Apple does not publish 50, 51 and 58.
const SUBTYPE: u32 = 7;
const RECORD_LENGTH: CGEventField = CGEventField(50);
const GESTURE: u32 = 58;
const WINDOW: [u32; 3] = [51, 91, 92];

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Address {
    /// Wherever the pointer and the focus are.
    Desktop,
    /// Keys go to the process. Pointer events go to the surface, whose corner is `origin`.
    Surface { pid: u32, id: u32, origin: Point, gesture: u32 },
}

pub fn can_address() -> bool {
    private::SLEventPostToPid.is_some()
        && private::SLEventSetIntegerValueField.is_some()
        && private::CGEventSetWindowLocation.is_some()
        && private::SLPSPostEventRecordTo.is_some()
}

pub fn warp(to: Point) {
    CGWarpMouseCursorPosition(cg_point(to));
    // Or the person's mouse would be dead for a quarter of a second.
    CGAssociateMouseAndMouseCursorPosition(true);
}

pub fn post(event: &Event, address: Address) -> Result<()> {
    let native = build(event, address).ok_or_else(|| Code::Internal.because("macOS made no input event; try again"))?;
    let Address::Surface { pid, id, origin, gesture } = address else {
        if let Some(at) = event.point() {
            warp(at);
        }
        tap::person().posted = Some(Instant::now());
        CGEvent::post(CGEventTapLocation::HIDEventTap, Some(&native));
        return Ok(());
    };
    let calls =
        private::SLEventPostToPid.zip(*private::SLEventSetIntegerValueField).zip(*private::CGEventSetWindowLocation);
    let ((send, set_field), set_place) = calls.ok_or_else(|| private::absent("input in the background"))?;
    let mut record = Record([0; 256]);
    autoreleasepool(|_| {
        // A signature is made of the event as it is, so this comes first.
        CGEvent::set_integer_value_field(Some(&native), CGEventField::EventTargetUnixProcessID, pid.into());
        if let Some(at) = event.point() {
            let of_mouse = matches!(event, Event::Mouse { .. }).then_some([(SUBTYPE, 3), (GESTURE, gesture)]);
            let fields = WINDOW.map(|field| (field, id)).into_iter();
            for (field, value) in fields.chain(of_mouse.into_iter().flatten()) {
                // SAFETY: the event is live, and a field that it lacks is ignored.
                unsafe { set_field(&native, field, value.into()) };
            }
            // SAFETY: the event is live.
            unsafe { set_place(&native, cg_point(Point::new(at.x - origin.x, at.y - origin.y))) };
        } else if event.flags() & COMMAND == 0 {
            // A signed key passes by the menu bar, so shortcuts go unsigned.
            sign(&native, pid, &mut record);
        }
        // SAFETY: the event is live. The public call is not made as well: on macOS 26 the two are one function.
        unsafe { send(pid.cast_signed(), &native) };
    });
    Ok(())
}

fn build(event: &Event, address: Address) -> Option<CFRetained<CGEvent>> {
    let state = match (address, event) {
        (Address::Desktop, _) => CGEventSourceStateID::HIDSystemState,
        (_, Event::Key { .. }) => CGEventSourceStateID::Private,
        // AppKit raises an inactive window for a click from a private source.
        _ => CGEventSourceStateID::CombinedSessionState,
    };
    let source = CGEventSource::new(state)?;
    let source = Some(&*source);
    CGEventSource::set_user_data(source, OURS);
    // By default each posted event mutes the person's own devices for a moment.
    CGEventSource::set_local_events_suppression_interval(source, 0.0);
    let native = match *event {
        Event::Mouse { kind, at, button, click, .. } => {
            let native = CGEvent::new_mouse_event(source, CGEventType(kind), cg_point(at), CGMouseButton(button))?;
            CGEvent::set_integer_value_field(Some(&native), CGEventField::MouseEventClickState, click.into());
            CGEvent::set_integer_value_field(Some(&native), CGEventField::MouseEventButtonNumber, button.into());
            native
        }
        Event::Wheel { at, up, left, .. } => {
            let native = CGEvent::new_scroll_wheel_event2(source, CGScrollEventUnit::Pixel, 2, up, left, 0)?;
            CGEvent::set_location(Some(&native), cg_point(at));
            native
        }
        Event::Key { code, down, text, .. } => {
            let native = CGEvent::new_keyboard_event(source, code, down)?;
            if let Some(character) = text {
                let mut buffer = [0; 2];
                let units = character.encode_utf16(&mut buffer);
                // SAFETY: the length is that of the units, which are copied.
                unsafe { CGEvent::keyboard_set_unicode_string(Some(&native), units.len() as _, units.as_ptr()) };
            }
            native
        }
    };
    CGEvent::set_flags(Some(&native), CGEventFlags(event.flags()));
    Some(native)
}

type Factory = unsafe extern "C-unwind" fn(&AnyClass, Sel, *mut c_void, libc::pid_t, u32) -> *mut AnyObject;

/// macOS 14 has the class without this method.
fn signer() -> Option<(&'static AnyClass, Sel, Factory)> {
    private::SLEventGetEventRecord.and(*private::SLEventSetAuthenticationMessage)?;
    let (class, selector) =
        (AnyClass::get(c"SLSEventAuthenticationMessage")?, sel!(messageWithEventRecord:pid:version:));
    // SAFETY: this is the method's signature. `msg_send!` would want the encoding of the private record.
    Some((class, selector, unsafe {
        std::mem::transmute::<Imp, Factory>(class.class_method(selector)?.implementation())
    }))
}

/// Chromium drops keys that are addressed to it unsigned.
pub fn can_sign() -> bool {
    static CAN: LazyLock<bool> = LazyLock::new(|| {
        let (trial, mut record) = (CGEvent::new_keyboard_event(None, 0, true), Record([0; 256]));
        autoreleasepool(|_| trial.and_then(|trial| sign(&trial, std::process::id(), &mut record)).is_some())
    });
    *CAN
}

/// The message may point into `record`, and lives until the caller's autorelease pool ends.
fn sign(event: &CGEvent, pid: u32, record: &mut Record) -> Option<()> {
    let (class, selector, factory) = signer()?;
    let (copy, attach) = private::SLEventGetEventRecord.zip(*private::SLEventSetAuthenticationMessage)?;
    // SAFETY: the record is copied only if it has the size that we know, as any other would abort. The factory gives
    // null or an autoreleased message.
    unsafe {
        let known = CGEvent::integer_value_field(Some(event), RECORD_LENGTH) == i64::from(RECORD_SIZE);
        (known && copy(event, record, RECORD_SIZE.into()) == 0).then_some(())?;
        attach(event, factory(class, selector, record.0.as_mut_ptr().cast(), pid.cast_signed(), 0).as_ref()?);
    }
    Some(())
}
