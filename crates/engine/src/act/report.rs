//! Tells what a step changed, since this client last saw the window.

use std::sync::Arc;

use deskhand_core::outcome::Outcome;
use deskhand_core::{Node, Result, Window, limits};

use super::Step;
use super::settle::{After, Expect};
use super::surface::is_real;
use crate::call::{Absent, Call, NO_TREE, millis, soon};
use crate::view::diff::{Weight, diff};
use crate::view::print::Printer;
use crate::view::trim::trim;
use crate::windows::{blocker, by_key};

pub const UNCHANGED: &str = "\nno change seen";

impl Call<'_> {
    /// The lines that lead from `base` to `tree`; without a base, or where that is shorter, the whole tree.
    pub fn show(
        &self,
        window: &Window,
        state: u64,
        base: Option<&Node>,
        tree: Arc<Node>,
        budget: usize,
    ) -> (String, bool) {
        let memory = &mut *self.memory();
        let mut printer = Printer::new(&mut memory.refs, window.into());
        if base != Some(&tree) {
            let (old, new) = (base.map(trim), trim(&tree));
            match old.as_ref().map(|old| diff(old, &new)) {
                Some(changes) if changes.len() <= 8 || 3 * changes.len() <= 2 * new.walk().count() => {
                    printer.changes(&changes, budget)
                }
                changes => {
                    if changes.is_some() {
                        printer.push("", 0, "most of the window changed; it now shows:");
                    }
                    printer.tree(&new, 0, usize::MAX, budget);
                }
            }
        }
        let shown = (printer.out, printer.truncated);
        memory.keep(state, window, tree);
        shown
    }

    /// `~ window w2 "notes.txt - Mousepad"`, if its title is not the one last shown.
    pub fn retitled(&self, was: &Window, now: &Window) -> String {
        if was.title == now.title { String::new() } else { format!("\n~ {}", self.mention(now)) }
    }
}

impl Step<'_> {
    /// Settles and reports. `did` starts the reply: `clicked button "Save" [ref=e3]`.
    pub fn finish(&self, did: &str, expect: Expect) -> Result<Outcome> {
        self.report(did, self.settle(expect)?)
    }

    pub fn report(&self, did: &str, after: After) -> Result<Outcome> {
        let (call, key) = (self.call, (&self.window).into());
        let route = self.route.get().map(|route| format!(" ({route})")).unwrap_or_default();
        let mut outcome = Outcome {
            text: format!("{did}{route}"),
            window: is_real(&self.window).then(|| call.info(by_key(&after.windows, key).unwrap_or(&self.window))),
            target: self.target.as_ref().map(|found| self.as_it_was(found)),
            route: self.route.get(),
            ..Outcome::default()
        };
        if !self.on_display && self.route.get().is_some() {
            call.hand_focus_back(&self.windows, &after.windows, &self.window);
        }
        if self.on_display {
            call.memory().frames.display_focus = after.windows.iter().find(|window| window.focused).map(Into::into);
        }
        if self.delivery.quiet == Some(true) {
            return Ok(outcome);
        }
        let state = call.memory().next_state();
        let changes = self.changes(&after, state)?;
        let changed = after.weight >= Weight::Focus || after.confirmed;
        outcome.text += &format!(" state=s{state}");
        outcome.text += match (changes.is_empty(), after.pixels_changed) {
            (true, true) if self.before.is_none() => {
                "\nits pixels changed; it has no tree, so take a screenshot to see how"
            }
            (true, true) => "\nno change seen in the tree, but pixels changed; take a screenshot to see how",
            (true, false) if !after.confirmed => UNCHANGED,
            _ => "",
        };
        outcome.text += &changes;
        Ok(Outcome { state: Some(format!("s{state}")), changed: Some(changed || after.pixels_changed), ..outcome })
    }

    fn as_it_was(&self, found: &crate::locate::Found) -> deskhand_core::outcome::Element {
        let bounds = found
            .node
            .bounds
            .or_else(|| self.aimed.get().map(|area| area.moved(-self.window.bounds.x, -self.window.bounds.y)));
        self.call.element(&self.window, &Node { bounds, ..found.node.clone() })
    }

    fn changes(&self, after: &After, state: u64) -> Result<String> {
        let (call, now) = (self.call, &after.windows);
        let is_own = |window: &&Window| window.pid == self.window.pid && is_real(&self.window);
        // The app's own windows count from the last reply, as one may have come or gone since.
        let mut known = call.memory().windows.clone();
        if by_key(&known, (&self.window).into()).is_none() {
            known = self.windows.clone();
        }
        let closed = known.iter().filter(is_own).filter(|window| by_key(now, (*window).into()).is_none());
        let mut text: String = closed.map(|window| format!("\nclosed {}", call.mention(window))).collect();
        let is_new =
            |window: &&Window| by_key(if is_own(window) { &known } else { &self.windows }, (*window).into()).is_none();
        let opened: Vec<_> = now.iter().filter(is_new).collect();
        let budget = limits::REPLY / (1 + opened.len());
        let still_open = by_key(now, (&self.window).into());
        // A dialog's effect shows in the window that it belonged to.
        let owner = || now.iter().find(|window| Some(window.id) == self.window.owner && call.policy.allows(window));
        let mut observed = still_open.or_else(owner);
        if let Some(window) = observed {
            let shown = call.memory().shown(window.into()).cloned();
            let tree = match still_open {
                Some(_) => after.tree.clone(),
                None => {
                    let _ = call.backend.windows.sync(window, soon());
                    shown.as_ref().map(|_| call.tree(window).absent_if(NO_TREE)).transpose()?.flatten().map(Arc::new)
                }
            };
            let latest = if still_open.is_some() { now.clone() } else { call.windows()? };
            let window = by_key(&latest, window.into()).unwrap_or(window);
            let was = shown.as_ref().map(|shown| &shown.window).or(by_key(&self.windows, window.into()));
            text += &call.retitled(was.unwrap_or(window), window);
            if let Some(tree) = tree {
                let base = shown.as_ref().map(|shown| &shown.tree).or(self.before.as_ref());
                text += &call.show(window, state, base.map(|base| &**base), tree, budget).0;
            }
        }
        for window in opened.iter().rev().take(4) {
            text += &format!("\nopened {}", call.heading(window, None));
            // Another app's window, or one that came between calls, may be the person's doing, so it is only named.
            let by_step = by_key(&self.windows, (*window).into()).is_none();
            let belongs = by_step && (is_own(window) || window.owner == Some(self.window.id));
            if belongs && call.policy.allows(window) {
                let patience = millis(if self.before.is_some() { 2000 } else { 0 });
                text += &match call.steady_tree(window, patience, |_| true)? {
                    Ok(tree) => call.show(window, state, None, Arc::new(tree), budget).0,
                    Err(_) => "\nit gives no tree; take a screenshot".into(),
                };
                observed = Some(blocker(now, window).unwrap_or(window));
            }
        }
        if !self.on_display {
            call.memory().observe(observed.unwrap_or(&self.window));
        }
        Ok(text)
    }
}
