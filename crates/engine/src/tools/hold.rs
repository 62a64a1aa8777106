//! `hold`: real keys or a button left down between calls.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use deskhand_core::command::Hold;
use deskhand_core::keys::Chord;
use deskhand_core::outcome::{Outcome, Route};
use deskhand_core::{Code, Result, Stroke};

use crate::call::{Call, millis, soon};
use crate::session::Client;

const LONGEST_HOLD: Duration = Duration::from_secs(30);
/// A grant of real input ends when its client has made no call for this long.
const LONGEST_IDLE_GRANT: Duration = Duration::from_secs(120);

pub fn run<'a>(call: &'a Call<'a>, hold: &Hold) -> Result<Outcome> {
    let keys = hold.keys.as_deref().map(Chord::parse).transpose()?.unwrap_or_default().0;
    if keys.is_empty() && hold.button.is_none() {
        return Err(Code::InvalidArgument.because("give `keys` or a `button` to hold"));
    }
    let pointer: Vec<_> = hold.button.and_then(|_| call.backend.windows.pointer(soon()).ok()).into_iter().collect();
    let windows = call.windows()?;
    let _turn =
        if hold.down { call.met(&windows, &pointer)?.map(|window| call.lease_app(window)).transpose()? } else { None };
    let mut hand = call.take_over(None)?;
    let strokes = |down| {
        keys.iter()
            .map(|key| hand.key(*key, down))
            .chain(hold.button.map(|button| Stroke::Button { button, down, click: 1 }))
            .collect::<Vec<_>>()
    };
    let (presses, releases) = (strokes(true), strokes(false));
    hand.grip.held.retain(|stroke| !presses.contains(stroke));
    if hold.down {
        presses.iter().try_for_each(|stroke| hand.send(stroke.clone()))?;
        hand.grip.held.extend(presses);
        hand.grip.until = Instant::now() + LONGEST_HOLD;
    } else {
        releases.into_iter().rev().try_for_each(|stroke| hand.send(stroke))?;
    }
    hand.finish()?;
    watch(call.client);
    let text = format!("{} (takeover)", if hold.down { "holding" } else { "released" });
    Ok(Outcome { route: Some(Route::Takeover), ..text.into() })
}

/// Takes back what a client holds between calls, on a stop or once its time is up.
pub fn watch(client: &Arc<Client>) {
    if client.watched.swap(true, Ordering::Relaxed) {
        return;
    }
    let weak = Arc::downgrade(client);
    std::thread::spawn(move || {
        while let Some(client) = weak.upgrade() {
            let (stop, idle) = (&client.engine.stop, client.last_call.lock().elapsed());
            let stopped = stop.check(&client.id).is_err();
            client.grip.lock().take_if(|grip| {
                let heard = grip.channel.send(&Stroke::Text(String::new()), soon());
                if heard.as_ref().is_err_and(|error| error.code == Code::ControlStopped) {
                    let _ = stop.stop();
                }
                heard.is_err() || stopped || grip.until < Instant::now()
            });
            client.grant.lock().take_if(|_| stopped || idle > LONGEST_IDLE_GRANT);
            // A call may have the grip in its hand just now, so an empty one counts only after a while.
            if idle > LONGEST_HOLD && client.grant.lock().is_none() && client.grip.lock().is_none() {
                return client.watched.store(false, Ordering::Relaxed);
            }
            drop(client);
            std::thread::sleep(millis(40));
        }
    });
}
