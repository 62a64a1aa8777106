//! What a step takes over from the read before it.

use std::sync::Arc;
use std::time::{Duration, Instant};

use deskhand_core::{Node, NodeId, Read, Window};

use crate::call::{Call, millis, soon};
use crate::locate::{Found, Target};
use crate::memory::{LastRead, Restless};
use crate::view::diff::{Change, diff};
use crate::view::trim::trim;

/// A tree this young is no older than one whose read has just taken its time.
const YOUNG: Duration = millis(25);
const RESTLESS_FOR: Duration = Duration::from_secs(10);

/// The tree that the last step ended with, for a step that follows at once. Its target is read anew all the same,
/// and must be unchanged.
pub fn recent(
    call: &Call,
    window: &Window,
    last: &LastRead,
    target: Option<&Target>,
    ready: fn(&Node) -> bool,
) -> Option<(Arc<Node>, Option<Found>)> {
    last.settled.filter(|settled| settled.elapsed() < YOUNG)?;
    call.backend.tree.watch(window, soon());
    let Some(target) = target else { return Some((last.tree.clone(), None)) };
    let [found]: [Found; 1] = call.matches(window, &last.tree, target).ok()?.try_into().ok()?;
    let now = call.read(window, &Read { root: Some(found.node.id.clone()), ..Read::default() }).ok()?;
    (now == found.node && ready(&now)).then(|| (last.tree.clone(), Some(found)))
}

/// The elements that have changed since the last read with no step to cause it, and those that did so of late.
pub fn restless(mut last: LastRead, now: &Node) -> Restless {
    last.restless.retain(|_, seen| seen.elapsed() < RESTLESS_FOR);
    last.restless.extend(altered(&last.tree, now).into_iter().map(|(_, new)| (new, Instant::now())));
    last.restless
}

/// Browsers make a new element for each tick of a clock, so the mark passes on to it.
pub fn passed_on(restless: &Restless, before: &Node, after: &Node) -> Restless {
    let changes = if restless.is_empty() { Vec::new() } else { altered(before, after) };
    let heirs = changes.into_iter().filter_map(|(old, new)| Some((new, *restless.get(&old)?)));
    heirs.chain(restless.clone()).collect()
}

/// The old and the new id of each element whose name, value or state differs.
fn altered(old: &Node, new: &Node) -> Vec<(NodeId, NodeId)> {
    if std::ptr::eq(old, new) || old == new {
        return Vec::new();
    }
    let ids = |change: &Change| match change {
        Change::Altered(old, new) => Some((old.node.id.clone(), new.node.id.clone())),
        _ => None,
    };
    diff(&trim(old), &trim(new)).iter().filter_map(ids).collect()
}
