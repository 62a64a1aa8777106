//! This user's processes, as `/proc` shows them.

use std::fs;
use std::os::unix::fs::MetadataExt;

pub(crate) struct Process {
    pub pid: i32,
    pub parent: i32,
    /// At most 15 bytes.
    pub name: String,
}

impl Process {
    /// `None` if it has ended or is another user's.
    pub fn read(pid: i32) -> Option<Self> {
        if fs::metadata(format!("/proc/{pid}")).ok()?.uid() != rustix::process::geteuid().as_raw() {
            return None;
        }
        let stat = fs::read(format!("/proc/{pid}/stat")).ok()?;
        let stat = String::from_utf8_lossy(&stat);
        let (name, rest) = stat.split_once('(')?.1.rsplit_once(") ")?;
        let [state, parent, ..] = rest.split(' ').collect::<Vec<_>>()[..] else { return None };
        let process = Self { pid, parent: parent.parse().ok()?, name: name.into() };
        (state != "Z").then_some(process)
    }

    pub fn all() -> impl Iterator<Item = Self> {
        let entries = fs::read_dir("/proc").into_iter().flatten().flatten();
        entries.filter_map(|entry| Self::read(entry.file_name().to_str()?.parse().ok()?))
    }

    /// See [`crate::Environment::apply`].
    pub fn mark(&self) -> Option<u64> {
        let limits = fs::read_to_string(format!("/proc/{}/limits", self.pid)).ok()?;
        limits.split_once("Max file locks")?.1.split_whitespace().next()?.parse().ok()
    }

    /// The variables that it was started with.
    pub fn variables(&self) -> Vec<(String, String)> {
        let bytes = fs::read(format!("/proc/{}/environ", self.pid)).unwrap_or_default();
        let pairs = bytes.split(|byte| *byte == 0).filter_map(|entry| str::from_utf8(entry).ok()?.split_once('='));
        pairs.map(|(name, value)| (name.to_owned(), value.to_owned())).collect()
    }
}
