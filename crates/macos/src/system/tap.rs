//! Hears the person's keyboard and pointer.

use std::ffi::c_void;
use std::ptr::{self, NonNull};
use std::time::{Duration, Instant};

use dispatch2::MainThreadBound;
use objc2::MainThreadMarker;
use objc2_core_foundation::{CFMachPort, CFRetained};
use objc2_core_graphics::{
    CGEvent, CGEventField, CGEventSource, CGEventSourceStateID, CGEventTapLocation, CGEventTapOptions,
    CGEventTapPlacement, CGEventTapProxy, CGEventType,
};
use parking_lot::{Mutex, MutexGuard};

use super::{permissions, post, signals};
use crate::grants::Grant;
use crate::keys::ESCAPE;
use crate::person::Person;

const PRESSES: [CGEventType; 4] =
    [CGEventType::KeyDown, CGEventType::LeftMouseDown, CGEventType::RightMouseDown, CGEventType::OtherMouseDown];
const OTHER_INPUT: [CGEventType; 6] = [
    CGEventType::FlagsChanged,
    CGEventType::MouseMoved,
    CGEventType::LeftMouseDragged,
    CGEventType::RightMouseDragged,
    CGEventType::OtherMouseDragged,
    CGEventType::ScrollWheel,
];

static PERSON: Mutex<Person> = Mutex::new(Person { posted: None, active: None, escaped: None });
static TAP: std::sync::OnceLock<MainThreadBound<CFRetained<CFMachPort>>> = std::sync::OnceLock::new();

/// When the latest such event came from a device, or was posted as if it had. This needs no grant.
fn latest(kind: CGEventType) -> Option<Instant> {
    let age = CGEventSource::seconds_since_last_event_type(CGEventSourceStateID::HIDSystemState, kind);
    Instant::now().checked_sub(Duration::try_from_secs_f64(age).ok()?)
}

pub fn person() -> MutexGuard<'static, Person> {
    let mut person = PERSON.lock();
    // Kind by kind, since events that we post to a process also reset the system's idle time.
    if let Some(latest) = PRESSES.into_iter().chain(OTHER_INPUT).filter_map(latest).max() {
        person.notice(latest);
    }
    person
}

pub fn pressed_since(start: Instant) -> bool {
    PRESSES.into_iter().any(|kind| latest(kind) > Some(start))
}

/// By a click, or by letting go of Command-Tab just now.
pub fn may_have_switched_apps(start: Instant) -> bool {
    latest(CGEventType::LeftMouseDown) > Some(start)
        || latest(CGEventType::FlagsChanged).is_some_and(|at| at > start && at.elapsed() < Duration::from_millis(300))
}

pub fn held_flags() -> u64 {
    CGEventSource::flags_state(CGEventSourceStateID::HIDSystemState).0
}

extern "C-unwind" fn heard(
    _: CGEventTapProxy,
    kind: CGEventType,
    event: NonNull<CGEvent>,
    _: *mut c_void,
) -> *mut CGEvent {
    if matches!(kind, CGEventType::TapDisabledByTimeout | CGEventType::TapDisabledByUserInput) {
        if let Some((tap, main_thread)) = TAP.get().zip(MainThreadMarker::new()) {
            CGEvent::tap_enable(tap.get(main_thread), true);
        }
        return event.as_ptr();
    }
    // SAFETY: the event lives for the length of the callback.
    let field = |field| CGEvent::integer_value_field(Some(unsafe { event.as_ref() }), field);
    // The press that makes a window key has no user data. Unlike any of the person's, it has no click count either.
    let makes_key = kind == CGEventType::LeftMouseDown && field(CGEventField::MouseEventClickState) == 0;
    if field(CGEventField::EventSourceUserData) != post::OURS && !makes_key {
        let mut person = PERSON.lock();
        person.active = Some(Instant::now());
        if kind == CGEventType::KeyDown && field(CGEventField::KeyboardEventKeycode) == i64::from(ESCAPE) {
            person.escaped = person.active;
        }
    }
    event.as_ptr()
}

/// Whether Escape can be heard. Without the grant no tap is made, since that would put a prompt on the screen.
pub fn install(main_thread: MainThreadMarker) -> bool {
    if TAP.get().is_none()
        && permissions::granted(Grant::InputMonitoring)
        && let Some(tap) = create()
    {
        TAP.get_or_init(|| MainThreadBound::new(tap, main_thread));
    }
    TAP.get().is_some()
}

fn create() -> Option<CFRetained<CFMachPort>> {
    let mask = PRESSES.iter().chain(&OTHER_INPUT).fold(0, |mask, kind| mask | 1 << kind.0);
    let (at, place) = (CGEventTapLocation::SessionEventTap, CGEventTapPlacement::HeadInsertEventTap);
    // SAFETY: the callback has the declared type, returns the event that it was given, and needs no context.
    let tap =
        unsafe { CGEvent::tap_create(at, place, CGEventTapOptions::ListenOnly, mask, Some(heard), ptr::null_mut()) }?;
    signals::add_to_main_loop(&*CFMachPort::new_run_loop_source(None, Some(&tap), 0)?)?;
    Some(tap)
}
