//! Keeps an action that an HTTP client retries from being done twice.
//!
//! A retry is the same tool with the same arguments, either under the same id or after the reply could not be
//! delivered. Any other call in between shows that the client has moved on.

use std::collections::HashMap;
use std::hash::{BuildHasher, RandomState};
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use deskhand_core::Sent;
use deskhand_dialects::{Content, Reply};
use parking_lot::Mutex;
use rmcp::model::RequestId;
use serde_json::Value;
use tokio::sync::{Mutex as Turn, OwnedMutexGuard};

use super::{Request, http};

const REMEMBERED: Duration = Duration::from_secs(60);
const NOTE: &str = "not done again: this is the reply to the same request before. To really repeat it, call once more \
                    with a new request id.";

#[derive(Default)]
pub(super) struct Retries {
    hasher: RandomState,
    /// Equal calls take turns, because a retry may arrive while the first try still runs.
    turns: Mutex<HashMap<u64, Weak<Turn<()>>>>,
    done: Mutex<HashMap<u64, Done>>,
}

struct Done {
    id: RequestId,
    delivered: bool,
    reply: Reply,
    at: Instant,
}

pub(super) struct Attempt<'a> {
    retries: &'a Retries,
    call: u64,
    _turn: OwnedMutexGuard<()>,
}

impl Retries {
    pub fn forget(&self) {
        self.done.lock().clear();
    }

    pub async fn begin(&self, tool: &str, arguments: &Value) -> Attempt<'_> {
        let call = self.hasher.hash_one((tool, arguments));
        let turn = {
            let mut turns = self.turns.lock();
            turns.retain(|_, turn| turn.strong_count() > 0);
            let turn = turns.get(&call).and_then(Weak::upgrade).unwrap_or_default();
            turns.insert(call, Arc::downgrade(&turn));
            turn
        };
        Attempt { retries: self, call, _turn: turn.lock_owned().await }
    }
}

impl Attempt<'_> {
    /// The earlier reply, if this is a retry.
    pub fn repeats(&self, request: &Request) -> Option<Reply> {
        let mut done = self.retries.done.lock();
        let retried = |done: &&mut Done| done.at.elapsed() < REMEMBERED && (!done.delivered || done.id == request.id);
        let Some(earlier) = done.get_mut(&self.call).filter(retried) else {
            done.clear();
            return None;
        };
        (earlier.id, earlier.delivered) = (request.id.clone(), http::is_listening(request));
        let mut reply = earlier.reply.clone();
        reply.content.push(Content::Text { text: NOTE.to_owned() });
        Some(reply)
    }

    pub fn ended(&self, reply: &Reply, request: &Request) {
        if reply.error.as_ref().is_none_or(|error| error.sent != Sent::No) {
            let (id, delivered) = (request.id.clone(), http::is_listening(request));
            self.retries
                .done
                .lock()
                .insert(self.call, Done { id, delivered, reply: reply.clone(), at: Instant::now() });
        }
    }
}
