//! What a step takes over from the read before it.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use deskhand_core::{Node, NodeId, Read, Window};

use crate::call::{Call, millis, soon};
use crate::locate::{Found, Target};
use crate::memory::LastRead;
use crate::view::diff::{Change, diff};
use crate::view::trim::trim;

/// A tree this young is no older than one whose read has just taken its time.
const YOUNG: Duration = millis(25);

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

/// The elements that have changed since the last read, with no step to cause it.
pub fn restless(last: LastRead, now: &Arc<Node>) -> HashSet<NodeId> {
    if Arc::ptr_eq(&last.tree, now) {
        return last.restless;
    }
    if last.tree == *now {
        return HashSet::new();
    }
    let (earlier, now) = (trim(&last.tree), trim(now));
    let altered = |change: &Change| if let Change::Altered(_, new) = change { Some(new.node.id.clone()) } else { None };
    diff(&earlier, &now).iter().filter_map(altered).collect()
}
