//! How a server ends: its running calls are cancelled, and get the time to release what they hold.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::Duration;

use deskhand_core::{Cancel, Code, Error, Result, Sent};
use parking_lot::{Condvar, Mutex};

/// What a call may still take after the end of stdin, so that requests can be piped in.
pub const GRACE: Duration = Duration::from_secs(1);
const THREAD_IDLE: Duration = Duration::from_secs(10 * 60);
const RELEASE: Duration = Duration::from_secs(4);

static CALLS: Mutex<Calls> = Mutex::new(Calls { running: Vec::new(), closing: false });
static ENDED: Condvar = Condvar::new();

struct Calls {
    running: Vec<Arc<Cancel>>,
    closing: bool,
}

/// A call that the process waits for before it exits.
pub struct Running(Arc<Cancel>);

impl Running {
    pub fn begin(cancel: &Cancel) -> Self {
        let (mut calls, cancel) = (CALLS.lock(), Arc::new(cancel.clone()));
        if calls.closing {
            cancel.cancel();
        }
        calls.running.push(cancel.clone());
        Self(cancel)
    }

    /// Does the call's work. A panic is an answer too, so that no client waits for ever.
    pub fn run<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        if self.0.is_cancelled() {
            return Err(Code::ControlStopped.because("the call was cancelled before it began"));
        }
        catch_unwind(AssertUnwindSafe(work))
            .unwrap_or_else(|_| Err(Code::Internal.because("deskhand failed; its stderr says where").sent(Sent::Maybe)))
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        CALLS.lock().running.retain(|other| !Arc::ptr_eq(other, &self.0));
        ENDED.notify_all();
    }
}

/// Lets running calls go on for `grace`, then cancels them and all later ones, and waits for them to end.
pub fn drain(grace: Duration) {
    let mut calls = CALLS.lock();
    ENDED.wait_while_for(&mut calls, |calls| !calls.running.is_empty(), grace);
    calls.closing = true;
    calls.running.iter().for_each(|cancel| cancel.cancel());
    ENDED.wait_while_for(&mut calls, |calls| !calls.running.is_empty(), RELEASE);
}

/// Runs a server until it ends or the process is asked to.
pub fn run(server: impl Future<Output = Result<()>>) -> Result<()> {
    let mut runtime = tokio::runtime::Builder::new_current_thread();
    let runtime = runtime.enable_all().thread_keep_alive(THREAD_IDLE).build().map_err(internal)?;
    // So that no call waits for its thread to start.
    runtime.spawn_blocking(|| {});
    let result = runtime.block_on(async {
        tokio::select! {
            biased;
            asked = asked_to_end() => asked.map_err(internal),
            result = server => result,
        }
    });
    // A read of stdin cannot be interrupted, so the runtime's threads are not waited for.
    runtime.shutdown_background();
    drain(Duration::ZERO);
    result
}

/// [`run`] for a server that blocks.
pub fn run_blocking(server: impl FnOnce() + Send + 'static) -> Result<()> {
    run(async { tokio::task::spawn_blocking(server).await.map_err(internal) })
}

#[cfg(unix)]
async fn asked_to_end() -> std::io::Result<()> {
    use tokio::signal::unix::{SignalKind, signal};
    let (mut terminate, mut hangup) = (signal(SignalKind::terminate())?, signal(SignalKind::hangup())?);
    tokio::select! {
        _ = terminate.recv() => Ok(()),
        _ = hangup.recv() => Ok(()),
        interrupt = tokio::signal::ctrl_c() => interrupt,
    }
}

#[cfg(not(unix))]
async fn asked_to_end() -> std::io::Result<()> {
    tokio::signal::ctrl_c().await
}

pub fn internal(error: impl ToString) -> Error {
    Code::Internal.because(error.to_string())
}
