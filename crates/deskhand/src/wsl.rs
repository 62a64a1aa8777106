//! Inside WSL the user's desktop is Windows. One long-lived `deskhand.exe serve` drives it, over its standard streams.

use std::io::BufReader;
use std::path::{Path, PathBuf};
use std::process::{Child, Command as Program, ExitCode, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use deskhand_core::command::{Command, Open};
use deskhand_core::outcome::Outcome;
use deskhand_core::{Code, Context, Driver, Result};
use parking_lot::Mutex;

use crate::options::Options;
use crate::wire::Remote;

/// The `--desktop` that means WSL's own Linux windows.
pub const WSLG: &str = "wslg";
const EXE_VARIABLE: &str = "DESKHAND_WINDOWS_EXE";
const SECRET_WORDS: [&str; 9] =
    ["AUTH", "COOKIE", "CREDENTIAL", "KEY", "PASS", "PRIVATE", "SECRET", "SESSION", "TOKEN"];
/// Each exe numbers its refs, windows and frames this far above the last one's, so that old ones never name new things.
const NUMBERS_PER_EXE: u64 = 1_000_000;

static STARTED: AtomicU64 = AtomicU64::new(0);

/// MCP clients strip WSL's variables, so the kernel's handler for Windows programs counts too.
pub fn is_chosen(options: &Options) -> bool {
    let handler = |name| Path::new("/proc/sys/fs/binfmt_misc").join(name).exists();
    cfg!(target_os = "linux")
        && options.desktop.is_none()
        && (std::env::var_os("WSL_DISTRO_NAME").is_some() || ["WSLInterop", "WSLInterop-late"].into_iter().any(handler))
}

fn is_withheld(variable: &str) -> bool {
    let name = variable.to_uppercase();
    // Our own options go as flags, and the paths among them mean nothing to Windows.
    let is_secret = name.ends_with("_PWD") || SECRET_WORDS.iter().any(|word| name.contains(word));
    // `XAUTHORITY` names a file.
    name.starts_with("DESKHAND_") || is_secret && name != "XAUTHORITY"
}

fn exe() -> Result<Program> {
    let given = std::env::var_os(EXE_VARIABLE).filter(|path| !path.is_empty()).map(PathBuf::from);
    let path = given.unwrap_or_else(|| std::env::current_exe().unwrap_or_default().with_file_name("deskhand.exe"));
    if !path.is_file() {
        return Err(Code::NoDesktop.because(format!(
            "inside WSL the desktop is Windows, and {} is missing; put the Windows build there or set {EXE_VARIABLE} \
             to its Linux path, or pass --desktop {WSLG} or --desktop private for Linux apps",
            path.display()
        )));
    }
    let mut program = Program::new(path);
    program.env_clear().envs(std::env::vars_os().filter(|(name, _)| !is_withheld(&name.to_string_lossy())));
    Ok(program)
}

fn unstarted(error: std::io::Error) -> deskhand_core::Error {
    Code::NoDesktop.because(format!(
        "deskhand.exe did not start: {error}; make it executable, and turn on [interop] in /etc/wsl.conf"
    ))
}

/// Scripts and traces stay on this side.
fn flags(options: &Options) -> Vec<String> {
    Options { trace: None, ..options.clone() }.flags()
}

pub fn self_test(options: &Options) -> Result<ExitCode> {
    let status = exe()?.args(["doctor", "--self-test"]).args(flags(options)).status().map_err(unstarted)?;
    Ok(if status.success() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// Sets or releases the Windows side's stop switch too. Without an exe, nothing of ours runs there.
pub fn switch(job: &str) -> Result<()> {
    if is_chosen(&Options::default())
        && let Ok(mut exe) = exe()
        && !exe.arg(job).stdout(Stdio::null()).status().map_err(unstarted)?.success()
    {
        return Err(Code::Internal.because(format!("`deskhand.exe {job}` failed; run it on Windows")));
    }
    Ok(())
}

/// The exe ends when its input closes, also if we are killed.
pub struct Bridge {
    flags: Vec<String>,
    running: Mutex<Option<(Child, Arc<Remote>)>>,
}

impl deskhand_trace::Traced for Bridge {}

impl Bridge {
    pub fn new(options: &Options) -> Self {
        Self { flags: flags(options), running: Mutex::default() }
    }

    fn remote(&self) -> Result<Arc<Remote>> {
        let mut running = self.running.lock();
        if let Some((_, remote)) = running.as_ref().filter(|(_, remote)| remote.is_connected()) {
            return Ok(remote.clone());
        }
        if let Some((mut lost, _)) = running.take() {
            let _ = (lost.kill(), lost.wait());
        }
        let mut program = exe()?;
        let numbered = format!("--number-from={}", STARTED.fetch_add(1, Ordering::Relaxed) * NUMBERS_PER_EXE);
        program.args(["serve", &numbered]).args(&self.flags).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut child = program.spawn().map_err(unstarted)?;
        let (input, output) = child.stdin.take().zip(child.stdout.take()).expect("both are piped");
        Ok(running.insert((child, Arc::new(Remote::new("deskhand.exe", BufReader::new(output), input)))).1.clone())
    }
}

/// A Linux path as Windows knows it. URLs and Windows paths stay as they are.
fn windows_path(path: &str) -> Result<String> {
    let home = || Some(std::env::home_dir()?.join(path.strip_prefix("~/")?));
    let local = home().or_else(|| (path.starts_with('/') || Path::new(path).exists()).then(|| path.into()));
    let Some(local) = local.and_then(|local| std::path::absolute(local).ok()) else { return Ok(path.to_owned()) };
    let output = Program::new("wslpath").arg("-w").arg(local).output().ok().filter(|output| output.status.success());
    output.map(|output| String::from_utf8_lossy(&output.stdout).trim_end_matches('\n').to_owned()).ok_or_else(|| {
        Code::NotFound.because(format!("wslpath knows no Windows path for {path:?}; check it, or give a Windows path"))
    })
}

impl Driver for Bridge {
    fn execute(&self, command: &Command, context: &Context) -> Result<Outcome> {
        match command {
            Command::Open(open @ Open { path: Some(path), .. }) => {
                let open = Open { path: Some(windows_path(path)?), ..open.clone() };
                self.remote()?.execute(&open.into(), context)
            }
            _ => self.remote()?.execute(command, context),
        }
    }
}
