//! Turns apps' notifications and changes of the window list into [`Events`].

use std::ffi::c_void;
use std::ptr::{self, NonNull};
use std::sync::{Arc, Once, Weak};
use std::time::{Duration, Instant};

use deskhand_core::{Deadline, Events};
use objc2_application_services::{AXError, AXObserver, AXUIElement};
use objc2_core_foundation::{CFRetained, CFRunLoop, CFRunLoopSource, CFString, kCFRunLoopCommonModes};
use parking_lot::Mutex;

use super::element::Ax;
use super::{focus, server};

const OF_WINDOWS: [&str; 9] = [
    "AXWindowCreated",
    "AXSheetCreated",
    "AXFocusedWindowChanged",
    "AXWindowMoved",
    "AXWindowResized",
    "AXWindowMiniaturized",
    "AXWindowDeminiaturized",
    "AXMenuOpened",
    "AXMenuClosed",
];

const OF_TREES: [&str; 13] = [
    "AXValueChanged",
    "AXTitleChanged",
    "AXFocusedUIElementChanged",
    "AXCreated",
    "AXUIElementDestroyed",
    "AXLayoutChanged",
    "AXSelectedTextChanged",
    "AXSelectedChildrenChanged",
    "AXSelectedRowsChanged",
    "AXRowCountChanged",
    "AXRowExpanded",
    "AXRowCollapsed",
    "AXLoadComplete",
];

static LISTENERS: Mutex<Vec<Weak<Events>>> = Mutex::new(Vec::new());
static LAST_LISTED: Mutex<Option<Instant>> = Mutex::new(None);

fn signal(send: impl Fn(&Events)) {
    LISTENERS.lock().retain(|events| events.upgrade().inspect(|events| send(events)).is_some());
}

pub fn subscribe(events: &Arc<Events>) {
    static POLLER: Once = Once::new();
    LISTENERS.lock().push(Arc::downgrade(events));
    POLLER.call_once(|| drop(std::thread::spawn(poll_windows)));
}

/// Somebody is at work, so the window list is watched closely for a while.
pub fn windows_listed() {
    *LAST_LISTED.lock() = Some(Instant::now());
}

/// No public call announces the windows of an app that is not observed.
fn poll_windows() {
    let mut before = None;
    for tick in 0_u64.. {
        std::thread::sleep(Duration::from_millis(100));
        let busy = LAST_LISTED.lock().is_some_and(|listed| listed.elapsed() < Duration::from_secs(5));
        if busy || tick % 10 == 0 {
            let now = Some((crate::surfaces::outline(server::shown()), focus::front()));
            if now != before {
                signal(Events::windows_changed);
            }
            before = now;
        }
    }
}

pub fn add_to_main_loop(source: &CFRunLoopSource) -> Option<()> {
    // SAFETY: the mode's name is a constant.
    CFRunLoop::main().map(|main| main.add_source(Some(source), unsafe { kCFRunLoopCommonModes }))
}

/// Releasing it takes its source off the run loop.
pub struct Observer(#[expect(dead_code, reason = "held for its release")] CFRetained<AXObserver>);

// SAFETY: once set up it is only released, after its app has ended, and our callback never touches it.
unsafe impl Send for Observer {}

extern "C-unwind" fn notified(
    _: NonNull<AXObserver>,
    _: NonNull<AXUIElement>,
    name: NonNull<CFString>,
    pid: *mut c_void,
) {
    // SAFETY: the name lives for the length of the callback.
    if OF_WINDOWS.contains(&server::string(unsafe { name.as_ref() }).as_str()) {
        signal(Events::windows_changed);
    }
    signal(|events| events.tree_changed(pid.addr() as u32));
}

/// `None` while the app takes no registration, as when it is still starting.
pub fn observe(app: &Ax, deadline: Deadline) -> Option<Observer> {
    let (pid, mut observer) = (app.pid()?, ptr::null_mut());
    // SAFETY: the callback has the declared type, and an observer that was created is ours to release.
    let observer = unsafe {
        let status = AXObserver::create(pid.cast_signed(), Some(notified), NonNull::from(&mut observer));
        CFRetained::from_raw(NonNull::new(observer).filter(|_| status == AXError::Success)?)
    };
    let register = |name: &&&str| {
        let (name, context) = (CFString::from_str(name), ptr::without_provenance_mut(pid as usize));
        // SAFETY: the context is a number, and is never read through.
        app.ask(deadline, |app| unsafe { observer.add_notification(app, &name, context) }).is_ok()
    };
    if OF_TREES.iter().chain(&OF_WINDOWS).filter(register).count() == 0 || deadline.passed() {
        return None;
    }
    // SAFETY: the observer is live.
    add_to_main_loop(&*unsafe { observer.run_loop_source() })?;
    Some(Observer(observer))
}
