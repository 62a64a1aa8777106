//! Debts that are paid a little later, because losing the focus closes an app's menus and ends its inline edits.

use std::sync::Arc;
use std::time::Duration;

use deskhand_core::Deadline;
use parking_lot::Mutex;
use x11rb::protocol::xproto::Window;

use super::debts::Debts;
use crate::watch::Watch;

pub struct Parking {
    watch: Arc<Watch>,
    spot: Mutex<Spot>,
}

#[derive(Default)]
struct Spot {
    parked: Option<Parked>,
    attended: bool,
}

struct Parked {
    window: Window,
    debts: Debts,
    until: Deadline,
}

impl Parking {
    pub fn new(watch: Arc<Watch>) -> Arc<Self> {
        Arc::new(Self { watch, spot: Mutex::default() })
    }

    /// Pays `debts` once `wait` has passed and the window has no menu open.
    pub fn park(self: &Arc<Self>, window: Window, debts: Debts, wait: Duration) {
        let mut spot = self.spot.lock();
        spot.parked = Some(Parked { window, debts, until: Deadline::after(wait) });
        if !spot.attended {
            let parking = self.clone();
            spot.attended =
                std::thread::Builder::new().name("x11-parking".into()).spawn(move || parking.attend()).is_ok();
        }
    }

    /// The debts that are parked for this window. Those of another are paid now.
    pub fn resume(&self, window: Option<Window>) -> Option<Debts> {
        let parked = self.spot.lock().parked.take()?;
        (Some(parked.window) == window).then_some(parked.debts)
    }

    fn attend(&self) {
        let mut lost = false;
        loop {
            let changes = self.watch.heard().changes;
            let mut spot = self.spot.lock();
            let has_menu = |window| self.watch.server.menus(window).is_ok_and(|menus| !menus.is_empty());
            let until = match &spot.parked {
                Some(parked) if !lost && !parked.until.passed() => parked.until,
                Some(parked) if !lost && has_menu(parked.window) => Deadline::after(Duration::from_secs(60)),
                _ => return *spot = Spot::default(),
            };
            drop(spot);
            lost = self.watch.wait(until, |heard| heard.changes != changes).is_err();
        }
    }
}
