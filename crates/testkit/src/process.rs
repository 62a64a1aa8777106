//! Child processes that end with the test, and one-off commands.

use std::io::{Read, Seek, Write};
use std::process::{Child, Command, ExitStatus};

use rustix::process::{Pid, Signal, kill_process};
use serde_json::Value;

use crate::eventually;

/// Killed when dropped.
pub struct Process(pub Child);

impl Process {
    #[track_caller]
    pub fn spawn(command: &mut Command) -> Self {
        match command.spawn() {
            Ok(child) => Self(child),
            Err(error) => panic!("cannot run {:?}: {error}; run `cargo xtask setup`", command.get_program()),
        }
    }

    pub fn pid(&self) -> u32 {
        self.0.id()
    }

    #[track_caller]
    pub fn wait(&mut self) -> ExitStatus {
        eventually("a process to exit", || self.0.try_wait().unwrap())
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

#[track_caller]
pub fn signal(pid: u32, signal: Signal) {
    kill_process(Pid::from_raw(pid.cast_signed()).unwrap(), signal).expect("the process runs");
}

fn status_field(pid: u32, name: &str) -> Option<String> {
    let status = std::fs::read_to_string(format!("/proc/{pid}/status")).ok()?;
    Some(status.lines().find_map(|line| line.strip_prefix(name))?.split_whitespace().next()?.to_owned())
}

pub fn is_running(pid: u32) -> bool {
    status_field(pid, "State:").is_some_and(|state| state != "Z")
}

/// The process and all below it.
pub fn family(pid: u32) -> Vec<u32> {
    let pids =
        std::fs::read_dir("/proc").unwrap().flatten().filter_map(|entry| entry.file_name().to_str()?.parse().ok());
    let parents: Vec<(u32, u32)> =
        pids.filter_map(|pid| Some((pid, status_field(pid, "PPid:")?.parse().ok()?))).collect();
    let children = |level: &Vec<u32>| {
        let below = parents.iter().filter(|(_, parent)| level.contains(parent)).map(|(pid, _)| *pid);
        Some(below.collect::<Vec<_>>()).filter(|below| !below.is_empty())
    };
    std::iter::successors(Some(vec![pid]), children).flatten().collect()
}

/// Resident memory.
pub fn memory_kb(pid: u32) -> u64 {
    status_field(pid, "VmRSS:").expect("the process runs").parse().unwrap()
}

#[derive(Debug)]
pub struct Output {
    pub success: bool,
    pub stdout: String,
    pub stderr: String,
}

impl Output {
    /// Its standard output, if it succeeded.
    #[track_caller]
    pub fn ok(self) -> String {
        assert!(self.success, "the command failed:\n{}{}", self.stdout, self.stderr);
        self.stdout
    }

    #[track_caller]
    pub fn json(self) -> Value {
        serde_json::from_str(&self.ok()).unwrap()
    }

    /// All that it printed, if it failed with these words.
    #[track_caller]
    pub fn fails(self, words: &str) -> String {
        let printed = self.stdout + &self.stderr;
        assert!(!self.success && printed.contains(words), "expected a failure with {words:?}:\n{printed}");
        printed
    }
}

/// Runs a command to its end.
pub trait Run {
    #[track_caller]
    fn run(&mut self) -> Output {
        self.run_with("")
    }

    fn run_with(&mut self, input: &str) -> Output;
}

impl Run for Command {
    #[track_caller]
    fn run_with(&mut self, input: &str) -> Output {
        // Files and not pipes, which a program that leaves a daemon behind (xclip) would hold open.
        let [mut stdin, stdout, stderr] = [(); 3].map(|()| tempfile::tempfile().unwrap());
        stdin.write_all(input.as_bytes()).and_then(|()| stdin.rewind()).unwrap();
        self.stdin(stdin).stdout(stdout.try_clone().unwrap()).stderr(stderr.try_clone().unwrap());
        let success = Process::spawn(self).wait().success();
        let [stdout, stderr] = [stdout, stderr].map(|mut file| {
            let mut bytes = Vec::new();
            file.rewind().and_then(|()| file.read_to_end(&mut bytes)).unwrap();
            String::from_utf8_lossy(&bytes).into_owned()
        });
        Output { success, stdout, stderr }
    }
}
