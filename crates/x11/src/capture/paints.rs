//! When windows were last painted on.

use std::collections::VecDeque;
use std::time::Instant;

use parking_lot::Mutex;
use x11rb::NONE;
use x11rb::connection::Connection as _;
use x11rb::protocol::damage::{ConnectionExt as _, Damage, ReportLevel};
use x11rb::protocol::xfixes::RegionWrapper;
use x11rb::protocol::xproto::Window;

use super::redirect::size;
use crate::fault::Result;
use crate::server::Server;

const FOLLOWED: usize = 8;

/// Each window's record of damage, and when that last had any. The latest to be asked about is last.
#[derive(Default)]
pub struct Paints(Mutex<VecDeque<(Window, Damage, Instant)>>);

impl Paints {
    /// A paint counts from when it is noticed here, so the answer errs toward the present.
    pub fn last(&self, server: &Server, window: Window) -> Result<Instant> {
        let (x, mut followed) = (&server.x, self.0.lock());
        let known = followed.iter().position(|(other, ..)| *other == window).and_then(|index| followed.remove(index));
        let (damage, last) = match known {
            Some((_, damage, last)) => (damage, Some(last)),
            None => {
                let damage = x.generate_id()?;
                x.damage_create(damage, window, ReportLevel::NON_EMPTY)?;
                (damage, None)
            }
        };
        let painted = RegionWrapper::create_region(x, &[])?;
        let taken = x.damage_subtract(damage, NONE, painted.region())?;
        let untouched = size(server, painted.region())? == 0;
        // The record ends with its window, whose id a new one may have.
        taken.check()?;
        let last = last.filter(|_| untouched).unwrap_or_else(Instant::now);
        followed.push_back((window, damage, last));
        if followed.len() > FOLLOWED
            && let Some((_, oldest, _)) = followed.pop_front()
        {
            x.damage_destroy(oldest)?;
        }
        Ok(last)
    }
}
