//! Where a desktop's daemon is found: a socket in a folder that only its user can enter, or on Windows a pipe that
//! only its user can open.

use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io;
use std::path::PathBuf;
use std::time::Duration;

use deskhand_core::{Code, Deadline, Error, Result, home};
use interprocess::local_socket::prelude::*;
use interprocess::local_socket::{GenericFilePath, Listener, ListenerOptions, Stream};

use super::{PATIENCE, failed};
use crate::options::Options;

/// The variables that say which desktop is the user's own.
const SESSION: [&str; 5] = ["DISPLAY", "XAUTHORITY", "WAYLAND_DISPLAY", "DBUS_SESSION_BUS_ADDRESS", "SESSIONNAME"];

pub struct Address {
    folder: PathBuf,
    key: String,
}

impl Address {
    pub fn of(options: &Options) -> Result<Self> {
        let mut hasher = DefaultHasher::new();
        options.desktop.as_ref().ok_or_else(|| SESSION.map(std::env::var_os)).hash(&mut hasher);
        let folder = std::path::absolute(home::folder("daemons")?).map_err(failed)?;
        Ok(Self { folder, key: format!("{:016x}", hasher.finish()) })
    }

    pub fn path(&self, extension: &str) -> PathBuf {
        self.folder.join(&self.key).with_extension(extension)
    }

    fn pid(&self) -> Option<u32> {
        fs::read_to_string(self.path("pid")).ok()?.parse().ok()
    }

    pub fn lock_file(&self, extension: &str) -> Result<File> {
        File::options().create(true).truncate(false).write(true).open(self.path(extension)).map_err(failed)
    }

    /// Waits for the daemon that is there to end. No other starts while the file is open.
    pub fn occupy(&self) -> Result<File> {
        let file = self.lock_file("lock")?;
        Deadline::after(PATIENCE)
            .poll(Duration::from_millis(5), || file.try_lock().ok())
            .ok_or_else(|| self.stuck())?;
        Ok(file)
    }

    pub fn stuck(&self) -> Error {
        let pid = self.pid().unwrap_or_default();
        Code::NoDesktop.because(format!("the deskhand daemon does not answer; end process {pid} and try again"))
    }

    pub fn listen(&self) -> Result<Listener> {
        self.vacate();
        fs::write(self.path("pid"), std::process::id().to_string()).and_then(|()| self.bind()).map_err(failed)
    }

    /// False once this process can no longer be found here.
    pub fn is_ours(&self) -> bool {
        self.pid() == Some(std::process::id()) && (cfg!(windows) || self.path("sock").exists())
    }

    pub fn vacate(&self) {
        for extension in ["sock", "pid"] {
            let _ = fs::remove_file(self.path(extension));
        }
    }
}

#[cfg(unix)]
impl Address {
    /// A socket's path may have about 100 bytes, and a home folder more, so it is named from inside its folder.
    /// Neither side has a second thread yet.
    fn at_socket<T>(&self, open: impl FnOnce(interprocess::local_socket::Name) -> io::Result<T>) -> io::Result<T> {
        let before = std::env::current_dir();
        std::env::set_current_dir(&self.folder)?;
        let opened = format!("{}.sock", self.key).to_fs_name::<GenericFilePath>().and_then(open);
        let _ = before.and_then(std::env::set_current_dir);
        opened
    }

    fn bind(&self) -> io::Result<Listener> {
        fs::set_permissions(&self.folder, std::os::unix::fs::PermissionsExt::from_mode(0o700))?;
        self.at_socket(|name| ListenerOptions::new().name(name).reclaim_name(false).create_sync())
    }

    pub fn connect(&self) -> io::Result<Stream> {
        self.at_socket(Stream::connect)
    }
}

#[cfg(windows)]
impl Address {
    fn pipe(&self, pid: u32) -> io::Result<interprocess::local_socket::Name<'static>> {
        format!(r"\\.\pipe\deskhand-{}-{pid}", self.key).to_fs_name::<GenericFilePath>()
    }

    fn bind(&self) -> io::Result<Listener> {
        use interprocess::os::windows::local_socket::ListenerOptionsExt;
        use interprocess::os::windows::security_descriptor::SecurityDescriptor;
        let owner_only = SecurityDescriptor::deserialize(widestring::u16cstr!("D:P(A;;GA;;;OW)"))?;
        ListenerOptions::new().name(self.pipe(std::process::id())?).security_descriptor(owner_only).create_sync()
    }

    /// Any user may take the name of a pipe that is gone, so the process behind it is checked.
    pub fn connect(&self) -> io::Result<Stream> {
        let pid = self.pid().ok_or(io::ErrorKind::NotFound)?;
        let stream = Stream::connect(self.pipe(pid)?)?;
        if stream.peer_creds()?.pid() == Some(pid) { Ok(stream) } else { Err(io::ErrorKind::NotFound.into()) }
    }
}
