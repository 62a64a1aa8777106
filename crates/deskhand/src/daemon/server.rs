//! The daemon itself: one engine, and a session for each name of a caller.

use std::collections::HashMap;
use std::io::BufReader;
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use deskhand_core::{Cancel, Driver, Result, limits};
use deskhand_engine::{Engine, Policy, Session};
use interprocess::TryClone;
use interprocess::local_socket::Stream;
use interprocess::local_socket::prelude::*;
use parking_lot::Mutex;

use super::address::Address;
use super::numbering::{Numbered, Numbering};
use super::{Hello, build};
use crate::options::Options;
use crate::terminal::say;
use crate::{shutdown, wire};

const IDLE_SECONDS: u64 = 30 * 60;

struct Daemon {
    engine: Arc<Engine>,
    build: String,
    numbering: Arc<Numbering>,
    quit: mpsc::Sender<()>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    sessions: HashMap<String, Session>,
    /// By client and flags. They are kept because scripts and traces go on from call to call.
    drivers: HashMap<(String, Vec<String>), Arc<dyn Driver>>,
    callers: usize,
    last_call: Option<Instant>,
    ending: bool,
}

pub fn run(address: Address, options: &Options) -> Result<()> {
    let _only_one = address.occupy()?;
    let (quit, asked_to_quit) = mpsc::channel();
    let numbering = Numbering::read(address.path("numbers"));
    let daemon =
        Arc::new(Daemon { engine: options.engine()?, build: build(), numbering, quit, state: Mutex::default() });
    let (listener, address) = (address.listen()?, Arc::new(address));
    // Holding on to the first caller's folder would keep it from being removed or unmounted.
    let _ = std::env::home_dir().map(std::env::set_current_dir);
    say("");
    let (accepting, watched) = (daemon.clone(), address.clone());
    std::thread::spawn(move || {
        for stream in listener.incoming().flatten() {
            let daemon = accepting.clone();
            std::thread::spawn(move || daemon.answer(stream));
        }
    });
    let idle = std::env::var("DESKHAND_IDLE").ok().and_then(|seconds| seconds.trim().parse().ok());
    let (idle, started) = (Duration::from_secs(idle.unwrap_or(IDLE_SECONDS)), Instant::now());
    let ended = shutdown::run_blocking(move || {
        while asked_to_quit.recv_timeout(Duration::from_secs(1)).is_err() && watched.is_ours() {
            let mut state = daemon.state.lock();
            if state.callers == 0 && state.last_call.unwrap_or(started).elapsed() >= idle {
                state.ending = true;
                break;
            }
        }
    });
    if address.is_ours() {
        address.vacate();
    }
    ended
}

impl Daemon {
    fn answer(&self, stream: Stream) -> Option<()> {
        let (mut writer, mut reader) = (stream.try_clone().ok()?, BufReader::new(stream));
        let hello =
            serde_json::from_slice::<Hello>(&wire::read_line(&mut reader, limits::REQUEST)?).unwrap_or_default();
        let mut state = self.state.lock();
        if state.ending || hello.build != self.build {
            state.ending = true;
            return self.quit.send(()).ok();
        }
        let driver = self.driver(&mut state, hello);
        state.callers += 1;
        drop(state);
        if let (Ok(()), Ok(driver)) = (wire::write_line(&mut writer, &driver.as_ref().map(drop)), driver) {
            // A caller that hangs up, as on Ctrl-C, cancels its calls.
            wire::serve(reader, writer, driver, None).iter().for_each(Cancel::cancel);
        }
        let mut state = self.state.lock();
        state.callers -= 1;
        state.last_call = Some(Instant::now());
        Some(())
    }

    fn driver(&self, state: &mut State, hello: Hello) -> Result<Arc<dyn Driver>> {
        let key = (hello.client, hello.flags);
        if let Some(driver) = state.drivers.get(&key) {
            return Ok(driver.clone());
        }
        let options = Options::from_flags(&key.1)?;
        let name = format!("the command line {}", key.0);
        let new = || self.engine.session(name.trim_end(), Policy::default()).number_from(self.numbering.earlier);
        let session = state.sessions.entry(key.0.clone()).or_insert_with(new);
        let driver = options.stack(session.with_policy(options.policy.clone()))?;
        let (session, numbering) = (session.with_policy(options.policy), self.numbering.clone());
        let driver: Arc<dyn Driver> = Arc::new(Numbered { driver, session, numbering });
        state.drivers.insert(key, driver.clone());
        Ok(driver)
    }
}
