//! One client's file. Each line goes to the system in one write, so a killed process loses no finished step.

use std::fs::{File, OpenOptions};
use std::hash::{DefaultHasher, Hasher};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::SystemTime;

use deskhand_core::home;

use crate::format::{Line, PICTURES, VERSION};

pub fn now() -> f64 {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_micros() as f64 / 1000.0
}

/// For files that only this user can read, also in a folder that others can enter.
fn private() -> OpenOptions {
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.create(true);
    options
}

pub struct Log {
    pub folder: PathBuf,
    name: String,
    warned: bool,
}

impl Log {
    pub fn new(folder: &Path) -> Self {
        static COUNT: AtomicU64 = AtomicU64::new(0);
        let name = format!("{:.0}-{}-{}.jsonl", now(), std::process::id(), COUNT.fetch_add(1, Ordering::Relaxed));
        Self { folder: folder.to_owned(), name, warned: false }
    }

    /// The step has happened, so a full disk must not turn its reply into an error.
    pub fn append(&mut self, line: &Line) {
        if let Err(error) = self.try_append(line)
            && !std::mem::replace(&mut self.warned, true)
        {
            eprintln!("steps are missing from the trace in {}: {error}", self.folder.display());
        }
    }

    /// The file is opened anew each time, as a daemon outlives the removal of its folder.
    fn try_append(&self, line: &Line) -> io::Result<()> {
        let open = || private().append(true).open(self.folder.join(&self.name));
        let mut file = open().or_else(|_| home::create_private(&self.folder).map_err(io::Error::other).and(open()))?;
        let mut text = String::new();
        if file.metadata()?.len() == 0 {
            text = serde_json::to_string(&Line::Trace { version: VERSION })? + "\n";
        } else if self.warned {
            text.push('\n');
        }
        file.write_all((text + &serde_json::to_string(line)? + "\n").as_bytes())
    }
}

/// Keeps an image under a name made of its content, so that a window that has not changed takes no more room.
pub fn keep_picture(folder: &Path, bytes: &[u8], extension: &str) -> io::Result<String> {
    let mut hasher = DefaultHasher::new();
    hasher.write(bytes);
    let (folder, name) = (folder.join(PICTURES), format!("{:016x}.{extension}", hasher.finish()));
    home::create_private(&folder).map_err(io::Error::other)?;
    let mut file = private().write(true).open(folder.join(&name))?;
    if file.metadata()?.len() != bytes.len() as u64 {
        file.write_all(bytes)?;
    }
    Ok(name)
}

/// Fails unless files can be made in the folder.
pub fn check(folder: &Path) -> deskhand_core::Result<()> {
    home::create_private(folder)?;
    let probe = folder.join(Log::new(folder).name).with_extension("probe");
    private().write(true).open(&probe).and_then(|_| std::fs::remove_file(&probe)).map_err(|error| {
        let message = format!("cannot write in {}: {error}; give --trace a writable folder", folder.display());
        deskhand_core::Code::PermissionDenied.because(message)
    })
}
