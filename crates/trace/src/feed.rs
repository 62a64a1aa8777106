//! How `deskhand view` hears of every client's steps. While a viewer holds a lock in the desktop's folder, clients write
//! a trace without pictures there.

use std::collections::HashMap;
use std::fs::{self, File, TryLockError};
use std::io::{Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use deskhand_core::{Code, Desktop, Result, home};
use serde_json::{Value, json};

use crate::format::Line;
use crate::read::trace_files;

const LOCK: &str = "watching";

fn folder(desktop: &str) -> Result<PathBuf> {
    Ok(home::root()?.join("views").join(desktop.replace(|letter: char| !letter.is_ascii_alphanumeric(), "_")))
}

/// Where to write, if somebody watches this desktop.
pub fn watched(desktop: &Desktop) -> Option<PathBuf> {
    let folder = folder(&desktop.id).ok().filter(|_| desktop.private)?;
    let held = matches!(File::open(folder.join(LOCK)).ok()?.try_lock(), Err(TryLockError::WouldBlock));
    held.then_some(folder)
}

pub struct Feed {
    folder: PathBuf,
    lock: File,
    /// How far each file has been read.
    read: HashMap<PathBuf, u64>,
}

impl Feed {
    /// `desktop` is a [`Desktop::id`].
    pub fn open(desktop: &str) -> Result<Self> {
        let folder = folder(desktop)?;
        // What a killed viewer left may be of another desktop on the same display.
        File::open(folder.join(LOCK)).into_iter().for_each(|lock| clear_unless_watched(&folder, &lock));
        home::create_private(&folder)?;
        let lock = File::create(folder.join(LOCK)).and_then(|lock| lock.lock_shared().map(|()| lock));
        let lock = lock.map_err(|error| Code::PermissionDenied.because(format!("{}: {error}", folder.display())))?;
        Ok(Self { folder, lock, read: HashMap::new() })
    }

    /// The steps that have ended since the last call.
    pub fn news(&mut self) -> Vec<Value> {
        let mut steps = Vec::new();
        for path in trace_files(&self.folder).unwrap_or_default() {
            let (mut bytes, read) = (Vec::new(), self.read.entry(path.clone()).or_default());
            let _ = File::open(path)
                .and_then(|mut file| file.seek(SeekFrom::Start(*read)).and(file.read_to_end(&mut bytes)));
            for line in bytes.split_inclusive(|byte| *byte == b'\n').filter(|line| line.ends_with(b"\n")) {
                *read += line.len() as u64;
                if let Ok(Line::Step(step)) = serde_json::from_slice(line) {
                    steps.push(step);
                }
            }
        }
        steps.sort_by(|a, b| (a.began + a.ms).total_cmp(&(b.began + b.ms)));
        steps.iter().map(|step| json!(step)).collect()
    }
}

fn clear_unless_watched(folder: &Path, lock: &File) {
    if lock.try_lock().is_ok() {
        let _ = fs::remove_dir_all(folder);
    }
}

impl Drop for Feed {
    fn drop(&mut self) {
        let _ = self.lock.unlock();
        clear_unless_watched(&self.folder, &self.lock);
    }
}
