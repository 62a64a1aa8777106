//! The list of running private desktops: one file each, which its supervisor keeps locked for as long as it lives.

use std::fs::{self, File};
use std::io::{self, Write};
use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;
use std::time::Duration;

use deskhand_core::{Code, Deadline, Result, home};
use rustix::fs::{FlockOperation, fcntl_lock};
use rustix::process::{FlockType, Pid, Signal, fcntl_getlk, kill_process};
use serde::{Deserialize, Serialize};

use crate::{Environment, Size, services};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Named {
    pub name: String,
    /// Its supervisor.
    pub pid: u32,
    pub size: Size,
    pub variables: Environment,
}

fn path(name: &str) -> Result<PathBuf> {
    let plain = |letter: char| letter.is_alphanumeric() || "-_".contains(letter);
    if name.is_empty() || name.len() > 64 || !name.chars().all(plain) || name.eq_ignore_ascii_case("private") {
        let rule = "up to 64 letters, digits, - and _, other than `private`";
        return Err(Code::InvalidArgument.because(format!("{name:.80?} cannot name a desktop; use {rule}")));
    }
    Ok(home::folder("desktops")?.join(name.to_lowercase()))
}

/// A supervisor's hold on a name.
pub(crate) struct Entry {
    file: File,
    path: PathBuf,
}

impl Entry {
    /// `None` if a running desktop has the name.
    pub fn claim(name: &str) -> Result<Option<Self>> {
        let path = path(name)?;
        let failed = |error: io::Error| Code::PermissionDenied.because(format!("{}: {error}", path.display()));
        loop {
            let file = File::options().read(true).append(true).create(true).open(&path).map_err(failed)?;
            if fcntl_lock(&file, FlockOperation::NonBlockingLockExclusive).is_err() {
                return Ok(None);
            }
            // The last holder may have removed the file between the open and the lock.
            if file.metadata().map_err(failed)?.nlink() > 0 {
                // A record is only left when its supervisor was killed, and then so is its folder.
                if let Ok(left) = serde_json::from_reader::<_, Named>(&file) {
                    services::remove_files(&left.variables);
                }
                file.set_len(0).map_err(failed)?;
                return Ok(Some(Self { file, path }));
            }
        }
    }

    pub fn publish(&mut self, desktop: &Named) -> io::Result<()> {
        self.file.write_all(&serde_json::to_vec(desktop)?)
    }
}

impl Drop for Entry {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.path);
    }
}

fn supervisor(file: &File) -> Option<Pid> {
    fcntl_getlk(file, &FlockType::WriteLock.into()).ok()??.pid
}

/// Looks until `look` gives a value. Another process's start and end have no event that all can wait on.
fn soon<T>(look: impl FnMut() -> Option<T>) -> Option<T> {
    Deadline::after(services::START_TIME).poll(Duration::from_millis(5), look)
}

/// Waits for a desktop that is still starting.
fn running(name: &str) -> Result<Option<Named>> {
    let path = path(name)?;
    let look = || match File::open(&path).ok().filter(|file| supervisor(file).is_some()) {
        Some(file) => serde_json::from_reader(io::BufReader::new(file)).ok().map(Some),
        None => Some(None),
    };
    Ok(soon(look).flatten())
}

/// The running desktops, by name. What killed ones left behind is cleared away.
pub fn list() -> Result<Vec<Named>> {
    let files = fs::read_dir(home::folder("desktops")?).into_iter().flatten().flatten();
    let mut desktops = Vec::new();
    for name in files.filter_map(|file| file.file_name().into_string().ok()).filter(|name| path(name).is_ok()) {
        match running(&name)? {
            Some(desktop) => desktops.push(desktop),
            None => drop(Entry::claim(&name)),
        }
    }
    desktops.sort_by(|a, b| a.name.cmp(&b.name));
    Ok(desktops)
}

pub fn named(name: &str) -> Result<Named> {
    if let Some(desktop) = running(name)? {
        return Ok(desktop);
    }
    let others: Vec<_> = list()?.into_iter().map(|desktop| desktop.name).collect();
    let others = if others.is_empty() { "none".into() } else { others.join(", ") };
    Err(Code::NoDesktop.because(format!(
        "no desktop is named {name} (running: {others}); start it with `deskhand desktop start {name}`"
    )))
}

/// Returns once the desktop and all its programs have ended.
pub fn stop(name: &str) -> Result<()> {
    named(name)?;
    let Ok(file) = File::open(path(name)?) else { return Ok(()) };
    if let Some(pid) = supervisor(&file) {
        let _ = kill_process(pid, Signal::TERM);
    }
    let ended = soon(|| supervisor(&file).is_none().then_some(()));
    ended.ok_or_else(|| Code::Timeout.because(format!("desktop {name} is still ending; see `deskhand desktop list`")))
}
