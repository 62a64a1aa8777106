//! Running apps: what each is, and the elements of its windows.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, LazyLock};

use deskhand_core::{Code, Deadline, Result, Toolkit};
use objc2::rc::{Retained, autoreleasepool};
use objc2_app_kit::NSRunningApplication;
use parking_lot::Mutex;

use super::element::Ax;
use super::signals::Observer;
use super::{permissions, private, process};
use crate::ax::{Element, Fault, optional};
use crate::bundles;
use crate::grants::Grant;

pub struct Running {
    started: Option<(u64, u64)>,
    pub bundle_id: String,
    pub toolkit: Toolkit,
    pub element: Ax,
    /// It has been asked to build the trees of its web pages.
    pub woken: AtomicBool,
    pub observer: Mutex<Option<Observer>>,
    /// A window on another Space is missing from its app's list, but an element that we kept still works.
    windows: Mutex<HashMap<u32, Ax>>,
}

pub fn native(pid: u32) -> Option<Retained<NSRunningApplication>> {
    autoreleasepool(|_| NSRunningApplication::runningApplicationWithProcessIdentifier(pid.cast_signed()))
}

pub fn running(pid: u32) -> Arc<Running> {
    static KNOWN: LazyLock<Mutex<HashMap<u32, Arc<Running>>>> = LazyLock::new(Mutex::default);
    let (started, mut known) = (process::started(pid), KNOWN.lock());
    if let Some(app) = known.get(&pid).filter(|app| app.started == started) {
        return app.clone();
    }
    known.retain(|pid, app| process::started(*pid) == app.started);
    let (bundle_id, bundle) = autoreleasepool(|_| {
        let app = native(pid);
        let id = app.as_ref().and_then(|app| app.bundleIdentifier()).map(|id| id.to_string());
        (
            id.unwrap_or_default(),
            app.and_then(|app| app.bundleURL()?.path()).map(|path| PathBuf::from(path.to_string())),
        )
    });
    let app = Arc::new(Running {
        started,
        toolkit: bundles::toolkit(&bundle_id, &bundle.or_else(|| process::program(pid)).unwrap_or_default()),
        bundle_id,
        element: Ax::application(pid),
        woken: AtomicBool::new(false),
        observer: Mutex::default(),
        windows: Mutex::default(),
    });
    known.insert(pid, app.clone());
    app
}

impl Running {
    pub fn window(&self, id: u32, deadline: Deadline) -> Result<Ax> {
        permissions::require(Grant::Accessibility)?;
        private::_AXUIElementGetWindow.ok_or_else(|| private::absent("finding a window's elements"))?;
        let kept = self.windows.lock().get(&id).cloned();
        if let Some(kept) = kept {
            match kept.window_id(deadline) {
                Ok(same) if same == id => return Ok(kept),
                Err(Fault::Silent) => return Err(Fault::Silent.into()),
                _ => drop(self.windows.lock().remove(&id)),
            }
        }
        // An app in the background may leave a window out of any one of these.
        const LISTS: [&str; 4] = ["AXWindows", "AXFocusedWindow", "AXMainWindow", "AXChildren"];
        let lists = self.element.read(&LISTS, deadline)?;
        for candidate in LISTS.iter().flat_map(|list| lists.elements(list)) {
            match optional(candidate.window_id(deadline)) {
                Ok(same) if same == id => {
                    self.windows.lock().insert(id, candidate.clone());
                    return Ok(candidate);
                }
                Err(Fault::Silent) => return Err(Fault::Silent.into()),
                _ => {}
            }
        }
        Err(Code::Unsupported.because(
            "the app shows no elements for this window; use a screenshot, or bring the window here if it is on another Space",
        ))
    }

    /// The window or sheet that takes the keys that are sent to this app.
    pub fn key_window(&self, deadline: Deadline) -> Option<u32> {
        let read = self.element.read(&["AXFocusedWindow"], deadline).ok()?;
        read.elements("AXFocusedWindow").first()?.window_id(deadline).ok().filter(|id| *id != 0)
    }
}
