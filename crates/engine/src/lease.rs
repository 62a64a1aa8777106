//! Who may act on an app, and who holds real input. A lease is a file lock, so it ends with its process.

use std::collections::HashMap;
use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use deskhand_core::{Code, Error, Result, home};
use parking_lot::{Condvar, Mutex};

use crate::view::text::brief;

/// One client's leases.
pub struct Leases {
    folder: PathBuf,
    owner: String,
    held: Mutex<HashMap<String, Held>>,
    released: Condvar,
}

struct Held {
    _lock: Lock,
    in_use: bool,
    until: Instant,
}

/// Sole use of a lease, even among the client's own calls. The lease lingers once this is dropped.
pub struct Turn {
    leases: Arc<Leases>,
    name: String,
    linger: Duration,
}

impl Leases {
    pub fn new(home: &Path, client: &str) -> Arc<Self> {
        let owner = format!("{client} (process {})", std::process::id());
        Arc::new(Self { folder: home.join("leases"), owner, held: Mutex::default(), released: Condvar::new() })
    }

    /// `None` while another call of this client has the turn. `what` names the thing in a refusal.
    pub fn try_take(self: &Arc<Self>, name: &str, what: &str, linger: Duration) -> Result<Option<Turn>> {
        let name = name.replace(|character: char| !character.is_ascii_alphanumeric(), "_");
        let mut held = self.held.lock();
        match held.get_mut(&name) {
            Some(lease) if lease.in_use => return Ok(None),
            Some(lease) => lease.in_use = true,
            None => {
                let lock = Lock::take(self.folder.join(&name), &self.owner, what)?;
                held.insert(name.clone(), Held { _lock: lock, in_use: true, until: Instant::now() });
                if !linger.is_zero() {
                    let (leases, name) = (self.clone(), name.clone());
                    std::thread::spawn(move || leases.expire(&name, linger));
                }
            }
        }
        Ok(Some(Turn { leases: self.clone(), name, linger }))
    }

    pub fn release_all(&self) {
        self.held.lock().retain(|_, lease| {
            lease.until = Instant::now();
            lease.in_use
        });
        self.released.notify_all();
    }

    fn expire(&self, name: &str, linger: Duration) {
        let mut held = self.held.lock();
        while let Some(lease) = held.get(name) {
            let until = if lease.in_use { Instant::now() + linger } else { lease.until };
            if until <= Instant::now() {
                held.remove(name);
            } else {
                self.released.wait_until(&mut held, until);
            }
        }
    }
}

impl Drop for Turn {
    fn drop(&mut self) {
        let (mut held, now) = (self.leases.held.lock(), Instant::now());
        if let Some(lease) = held.get_mut(&self.name) {
            (lease.in_use, lease.until) = (false, lease.until.max(now + self.linger));
            if lease.until <= now {
                held.remove(&self.name);
            }
        }
    }
}

/// A locked file, and beside it one that names the owner, as Windows lets nobody read a locked file.
struct Lock {
    path: PathBuf,
    file: File,
}

impl Lock {
    /// Taking and deleting happen under one lock on the folder, or two clients could lock two files of one name.
    fn guard(path: &Path) -> std::io::Result<File> {
        let guard = File::create(path.with_file_name("guard"))?;
        guard.lock()?;
        Ok(guard)
    }

    fn take(path: PathBuf, owner: &str, what: &str) -> Result<Lock> {
        let failed = |error: std::io::Error| -> Error {
            Code::PermissionDenied
                .because(format!("cannot lock {}: {error}; set DESKHAND_HOME to a local folder", path.display()))
        };
        home::create_private(path.parent().unwrap_or(&path))?;
        let _guard = Self::guard(&path).map_err(failed)?;
        let file = File::options().create(true).write(true).truncate(false).open(&path).map_err(failed)?;
        match file.try_lock() {
            Ok(()) => fs::write(path.with_extension("owner"), owner).map_err(failed)?,
            Err(TryLockError::Error(error)) => return Err(failed(error)),
            Err(TryLockError::WouldBlock) => {
                let owner = brief(&fs::read_to_string(path.with_extension("owner")).unwrap_or_default());
                let next = "reading still works, and it is free again once that client idles or ends";
                return Err(Code::ControllerBusy.because(format!("{what} is in use by {owner}; {next}")));
            }
        }
        Ok(Lock { path, file })
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        let _guard = Self::guard(&self.path);
        let _ = (self.file.unlock(), fs::remove_file(self.path.with_extension("owner")), fs::remove_file(&self.path));
    }
}
