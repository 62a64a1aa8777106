//! What input has changed and must put back. The guardian is told of each debt before it is made.

use std::collections::BTreeMap;
use std::io::{BufRead as _, BufReader, Write as _};
use std::os::unix::net::UnixStream;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use parking_lot::Mutex;
use x11rb::wrapper::ConnectionExt as _;

use super::undo::Undo;
use crate::connection::Address;
use crate::fault::Result;
use crate::guardian;
use crate::server::Server;

/// Our line to the guardian, which starts with the first debt.
pub struct Ledger {
    server: Arc<Server>,
    guardian: Mutex<Option<UnixStream>>,
    entries: AtomicU64,
}

impl Ledger {
    pub fn new(server: Arc<Server>) -> Self {
        Self { server, guardian: Mutex::default(), entries: AtomicU64::new(0) }
    }

    /// An entry without an `undo` is struck out.
    fn write(&self, entry: u64, undo: Option<&Undo>) -> Result<()> {
        let line = serde_json::to_string(&(entry, undo)).map_err(std::io::Error::from)? + "\n";
        let mut guardian = self.guardian.lock();
        if guardian.as_ref().is_none_or(|mut stream| stream.write_all(line.as_bytes()).is_err()) {
            guardian.insert(guardian::start(&self.server.address, guardian::INPUT)?).write_all(line.as_bytes())?;
        }
        Ok(())
    }
}

/// Paid when dropped, the latest first.
pub struct Debts {
    ledger: Arc<Ledger>,
    owed: Vec<(u64, Undo)>,
}

impl Debts {
    pub fn new(ledger: Arc<Ledger>) -> Self {
        Self { ledger, owed: Vec::new() }
    }

    pub fn iter(&self) -> impl Iterator<Item = &Undo> {
        self.owed.iter().map(|(_, undo)| undo)
    }

    pub fn owe(&mut self, undo: Undo) -> Result<()> {
        if !self.iter().any(|owed| *owed == undo) {
            let entry = self.ledger.entries.fetch_add(1, Ordering::Relaxed);
            self.ledger.write(entry, Some(&undo))?;
            self.owed.push((entry, undo));
        }
        Ok(())
    }

    /// Strikes out debts that need no paying any more. The server must have done whatever settled them.
    pub fn forget(&mut self, mut settled: impl FnMut(&Undo) -> bool) {
        for (entry, _) in self.owed.extract_if(.., |(_, undo)| settled(undo)) {
            let _ = self.ledger.write(entry, None);
        }
    }

    /// Pays the debts that are `due`.
    pub fn pay(&mut self, due: impl Fn(&Undo) -> bool) {
        if self.iter().any(&due) {
            pay(&self.ledger.server, self.owed.iter().map(|(_, undo)| undo).filter(|undo| due(undo)));
            self.forget(due);
        }
    }

    /// Moves all debts to a new holder.
    pub fn take(&mut self) -> Self {
        Self { ledger: self.ledger.clone(), owed: std::mem::take(&mut self.owed) }
    }
}

impl Drop for Debts {
    fn drop(&mut self) {
        self.pay(|_| true);
    }
}

fn pay<'a>(server: &Server, debts: impl DoubleEndedIterator<Item = &'a Undo>) {
    for undo in debts.rev() {
        // One that fails, for a window that has closed, must not keep the others unpaid.
        let _ = undo.apply(server);
    }
    let _ = server.x.sync();
}

/// The guardian's side: pays whatever is still owed when its parent has ended.
///
/// Until then it only reads. Its parent writes while holding the server, so waiting for the server could stop both.
pub fn stand_by(address: Address, parent: &UnixStream) -> Result<()> {
    let mut owed = BTreeMap::<u64, Undo>::new();
    for line in BufReader::new(parent).lines().map_while(std::io::Result::ok) {
        match serde_json::from_str(&line) {
            Ok((entry, Some(undo))) => owed.insert(entry, undo),
            Ok((entry, None)) => owed.remove(&entry),
            Err(_) => break,
        };
    }
    if !owed.is_empty() {
        pay(&Server::connect(address)?, owed.values());
    }
    Ok(())
}
