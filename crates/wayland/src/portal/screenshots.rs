//! Screenshots of the whole desktop, which the portal hands over as files.

use std::ffi::OsString;
use std::os::unix::ffi::OsStringExt;
use std::sync::Arc;

use deskhand_core::{Deadline, Image, Rect, Result};
use parking_lot::Mutex;

use super::{Asking, portal, request, text};
use crate::bus::{Bus, Object};
use crate::capture::{Camera, compose, decode, failed};
use crate::link::{Link, late};

const PORTAL: Object = portal("org.freedesktop.portal.Screenshot");

pub struct Screenshots {
    bus: Bus,
    link: Arc<Link>,
    /// The one that outlasted its call.
    unanswered: Mutex<Option<Asking<Vec<u8>>>>,
}

impl Screenshots {
    /// Before its second version, the portal asks the person for every screenshot.
    pub fn new(bus: &Bus, link: &Arc<Link>, deadline: Deadline) -> Option<Self> {
        let remembers = bus.property::<u32>(PORTAL, "version", deadline)? >= 2;
        remembers.then(|| Self { bus: bus.clone(), link: link.clone(), unanswered: Mutex::default() })
    }
}

fn take(bus: &Bus) -> Result<Vec<u8>> {
    let results = request(bus, |options, deadline| bus.call(PORTAL, "Screenshot", &("", options), deadline))?;
    let uri = text(&results, "uri").unwrap_or_default();
    let path = percent_encoding::percent_decode_str(uri.trim_start_matches("file://"));
    let path = OsString::from_vec(path.collect());
    let png = std::fs::read(&path).map_err(failed);
    let _ = std::fs::remove_file(path);
    png
}

impl Camera for Screenshots {
    fn screen(&self, area: Rect, deadline: Deadline) -> Result<Image> {
        let mut unanswered = self.unanswered.try_lock_until(deadline.0).ok_or_else(late)?;
        if let Some(earlier) = &*unanswered {
            let outcome = earlier.outcome(deadline)?;
            *unanswered = None;
            outcome?;
        }
        let bus = self.bus.clone();
        let png = unanswered.insert(Asking::begin(move || take(&bus))).outcome(deadline)?;
        *unanswered = None;
        compose(vec![decode(&png?, crate::outputs::extent(&self.link, deadline)?, true)?], area)
    }
}
