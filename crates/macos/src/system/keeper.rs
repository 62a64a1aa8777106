//! What a channel must undo, and the helper process that undoes it if we are killed first.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::process::{Child, ExitCode};
use std::time::Duration;

use deskhand_core::{Deadline, Point, Result};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use super::focus::Spot;
use super::post::{self, Address};
use super::{helper, helper_failed};
use crate::gesture::Event;

pub const MODE: &str = "--keeper";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Undo {
    pub address: Address,
    pub releases: Vec<Event>,
    pub pointer: Option<Point>,
    pub focus: Focus,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Focus {
    Untouched,
    /// This app was told that it is active.
    Feigned(Spot),
    /// `covering` lay over the target, back to front.
    Taken {
        target: Spot,
        person: Spot,
        covering: Vec<Spot>,
    },
}

impl Undo {
    pub fn let_go(&mut self) {
        for release in self.releases.drain(..) {
            // One that fails must not keep the others down.
            let _ = post::post(&release, self.address);
        }
    }

    pub fn restore(&self) {
        if let Some(pointer) = self.pointer {
            post::warp(pointer);
        }
        let deadline = Deadline::after(Duration::from_secs(3));
        match &self.focus {
            Focus::Feigned(target) if !target.is_front_app() => drop(target.feign_active(false)),
            // Otherwise the person has moved on, and stays where they went.
            Focus::Taken { target, person, covering } if target.is_front_app() => {
                covering.iter().for_each(|window| window.lift(deadline.within(Duration::from_millis(100))));
                // Their window may have closed meanwhile.
                let _ = person.activate(deadline);
            }
            _ => {}
        }
    }
}

/// Tells the keeper what a channel has to undo now, or that it has nothing.
pub fn note(channel: u32, undo: Option<&Undo>) -> Result<()> {
    static KEEPER: Mutex<Option<Child>> = Mutex::new(None);
    let send = || -> io::Result<()> {
        let mut keeper = KEEPER.lock();
        keeper.take_if(|child| !matches!(child.try_wait(), Ok(None)));
        let child = match &mut *keeper {
            Some(child) => child,
            none => none.insert(helper(MODE)?),
        };
        let line = serde_json::to_string(&(channel, undo))? + "\n";
        child.stdin.as_mut().ok_or(io::ErrorKind::BrokenPipe)?.write_all(line.as_bytes())
    };
    send().map_err(helper_failed)
}

pub fn main() -> ExitCode {
    let notes = io::stdin().lines().map_while(|line| serde_json::from_str::<(u32, Option<Undo>)>(&line.ok()?).ok());
    let mut open = BTreeMap::new();
    for (channel, undo) in notes {
        match undo {
            Some(undo) => open.insert(channel, undo),
            None => open.remove(&channel),
        };
    }
    for undo in open.values_mut().rev() {
        undo.let_go();
        undo.restore();
        // Events of a process that ends at once can be lost.
        std::thread::sleep(Duration::from_millis(100));
    }
    ExitCode::SUCCESS
}
