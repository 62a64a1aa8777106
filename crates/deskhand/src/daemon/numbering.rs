//! Keeps a new daemon from giving out the refs of the one before, which an agent may still hold.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use deskhand_core::command::Command;
use deskhand_core::outcome::Outcome;
use deskhand_core::{Context, Driver, Result};
use deskhand_engine::Session;
use parking_lot::Mutex;

/// Numbers are written down this many at a time, so that few calls touch the disk.
const BLOCK: u64 = 100;
/// After this long nobody holds the old refs, and short ones cost fewer tokens.
const FORGOTTEN: Duration = Duration::from_secs(12 * 60 * 60);

pub struct Numbering {
    file: PathBuf,
    /// What earlier daemons may have used.
    pub earlier: u64,
    written: Mutex<u64>,
}

impl Numbering {
    pub fn read(file: PathBuf) -> Arc<Self> {
        let age = file.metadata().and_then(|file| file.modified()).ok().and_then(|time| time.elapsed().ok());
        let text = std::fs::read_to_string(&file).ok().filter(|_| age < Some(FORGOTTEN));
        let earlier = text.and_then(|text| text.parse::<u32>().ok()).unwrap_or_default().into();
        Arc::new(Self { file, earlier, written: Mutex::new(earlier) })
    }
}

/// A driver that writes down its session's numbers before the caller sees them.
pub struct Numbered {
    pub driver: Arc<dyn Driver>,
    pub session: Session,
    pub numbering: Arc<Numbering>,
}

impl Driver for Numbered {
    fn execute(&self, command: &Command, context: &Context) -> Result<Outcome> {
        let result = self.driver.execute(command, context);
        let (used, mut written) = (self.session.last_number(), self.numbering.written.lock());
        if used > *written {
            *written = used.next_multiple_of(BLOCK);
            // The action is done, so a full disk is no reason to call it failed.
            let _ = std::fs::write(&self.numbering.file, written.to_string());
        }
        result
    }
}
