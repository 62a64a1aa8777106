//! Waits for a step's effect: on the app's events, and no longer than the effect takes.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::{Duration, Instant};

use deskhand_core::outcome::Route;
use deskhand_core::{Node, Result, Role, States, Toolkit, Window};

use super::Step;
use super::baseline::passed_on;
use super::surface::is_real;
use crate::call::{Absent, Call, NO_TREE, millis, soon};
use crate::locate::by_id;
use crate::memory::LastRead;
use crate::view::diff::{Change, Weight, diff};
use crate::view::trim::{Item, trim};
use crate::windows::by_key;

/// A change of structure is over once nothing has changed for this long.
const QUIET: Duration = millis(30);
/// And is reported as it is if it goes on for this long.
const LONGEST_CHANGE: Duration = millis(500);
const LONGEST_SETTLE: Duration = Duration::from_secs(3);

/// What a tool knows about its effect.
#[derive(Clone, Copy)]
pub enum Expect<'e> {
    Anything,
    /// Nothing that a tree shows, or what the tool has already seen for itself.
    Nothing,
    Dialog,
    /// What shows only while the pointer rests, such as a tooltip.
    Hover,
    /// Other rows or, in a text, only a scrollbar that has moved.
    Scroll,
    /// A tree that passes this test.
    Tree(&'e dyn Fn(&Node) -> Result<bool>),
}

#[derive(Default)]
pub struct After {
    pub windows: Vec<Window>,
    pub tree: Option<Arc<Node>>,
    pub weight: Weight,
    /// The expected tree was seen.
    pub confirmed: bool,
    pub pixels_changed: bool,
    /// What was expected has begun to show.
    pub arrived: bool,
}

/// A label that ends in an ellipsis promises a dialog.
pub fn after_pressing(node: &Node) -> Expect<'static> {
    if node.role.is_pressed() && (node.name.contains('…') || node.name.contains("...")) {
        Expect::Dialog
    } else {
        Expect::Anything
    }
}

fn is_loading(tree: &Node) -> bool {
    tree.walk().any(|node| node.role == Role::Document && node.is(States::BUSY))
}

fn scrolled(before: &Node, after: &Node) -> bool {
    let mut bars = after.walk().filter(|node| node.role == Role::Scrollbar);
    bars.any(|bar| by_id(before, &bar.id).is_some_and(|was| was.value != bar.value))
}

impl Call<'_> {
    /// The tree of a window that has just opened, once `ready` and no longer changing, or as it is at the `limit`.
    pub fn steady_tree(&self, window: &Window, limit: Duration, ready: impl Fn(&Node) -> bool) -> Result<Result<Node>> {
        let (mut last, mut since): (Result<Node>, _) = (self.tree(window), Instant::now());
        let mut first_ready = None;
        self.poll(Some(window.pid), limit, || {
            let tree = self.tree(window);
            let same = matches!((&last, &tree), (Ok(old), Ok(new)) if old == new);
            (last, since) = (tree, if same { since } else { Instant::now() });
            let is_ready =
                last.as_ref().is_ok_and(|tree| !trim(tree).children.is_empty() && !is_loading(tree) && ready(tree));
            let restless = is_ready && first_ready.get_or_insert_with(Instant::now).elapsed() > LONGEST_CHANGE;
            let closed = last.is_err() && by_key(&self.windows()?, window.into()).is_none();
            Ok((is_ready && since.elapsed() >= QUIET || restless || closed).then_some(()))
        })?;
        Ok(last)
    }
}

impl Step<'_> {
    /// Whether the app may still be at work when it has taken the input.
    pub fn works_later(&self, synced: bool) -> bool {
        use Toolkit::*;
        match self.facts.toolkit {
            Gtk3 | Qt | Tk | Win32 | WinForms => !synced,
            _ => true,
        }
    }

    /// How long an idle app may take to show an effect.
    fn patience(&self, expect: Expect, synced: bool) -> Duration {
        let animated = self.route.get() == Some(Route::Semantic)
            && (self.facts.toolkit == Toolkit::Gtk4 || self.facts.toolkit == Toolkit::Qt && self.target.is_some());
        match expect {
            Expect::Nothing => Duration::ZERO,
            Expect::Dialog => millis(2000),
            Expect::Tree(_) => millis(1500),
            Expect::Hover if self.target.is_some() => millis(900),
            _ if animated => millis(600),
            _ if self.before.is_some() && self.works_later(synced) => millis(450),
            _ => millis(150),
        }
    }

    fn windows_came_or_went(&self, now: &[Window]) -> bool {
        let own = |windows: &[Window]| -> HashSet<_> {
            windows.iter().filter(|window| window.pid == self.window.pid).map(|window| window.id).collect()
        };
        now.iter().any(|window| by_key(&self.windows, window.into()).is_none()) || own(now) != own(&self.windows)
    }

    fn title_weight(&self, now: &[Window]) -> Weight {
        match by_key(now, (&self.window).into()) {
            Some(window) if window.title != self.window.title && self.before.is_none() => Weight::Content,
            // A save may show nowhere else. But a page's title comes before the page.
            Some(window) if window.title != self.window.title && !self.works_later(true) => Weight::Structure,
            _ => Weight::None,
        }
    }

    /// Whether rows may follow a scrollbar's move.
    fn may_add_rows(&self) -> bool {
        let has_rows = |node: &Node| matches!(node.role, Role::Document | Role::Table | Role::Tree | Role::List);
        self.works_later(true) && self.before.iter().flat_map(|tree| tree.walk()).any(has_rows)
    }

    fn pixels_changed(&self) -> bool {
        let now = || self.call.backend.capture.window(&self.window, soon());
        self.pixels_before.as_ref().is_some_and(|before| now().is_ok_and(|now| now.rgb != before.rgb))
    }

    pub fn settle(&self, expect: Expect) -> Result<After> {
        if !matches!(expect, Expect::Hover) {
            self.let_go()?;
        }
        let after = self.watch(expect)?;
        let (window, settled) = ((&self.window).into(), Some(Instant::now()));
        let last = |(before, tree): (&Arc<Node>, Arc<Node>)| LastRead {
            window,
            settled,
            restless: passed_on(&self.restless, before, &tree),
            tree,
        };
        self.call.memory().last_read = self.before.as_ref().zip(after.tree.clone()).map(last);
        self.let_go().map(|()| after)
    }

    /// The app as it is now, weighed against the trimmed tree from `before` the step.
    fn look(&self, expect: Expect, before: Option<&Item>) -> Result<After> {
        let call = self.call;
        let tree = if before.is_some() { call.tree(&self.window).absent_if(NO_TREE)?.map(Arc::new) } else { None };
        let windows = call.windows()?;
        let mut dialog = self.windows_came_or_went(&windows);
        let mut weight = if dialog { Weight::Structure } else { self.title_weight(&windows) };
        if let Some((before, tree)) = before.zip(tree.as_ref().filter(|_| tree != self.before)) {
            let is_dialog = |item: &Item| matches!(item.node.role, Role::Dialog | Role::Alert);
            for change in diff(before, &trim(tree)) {
                dialog |= matches!(change, Change::Added(item, _) if is_dialog(item));
                if !matches!(change, Change::Altered(old, _) if self.restless.contains_key(&old.node.id)) {
                    weight = weight.max(change.weight());
                }
            }
        }
        let confirmed = match (expect, &tree) {
            (Expect::Tree(passes), Some(tree)) => passes(tree)?,
            (Expect::Scroll, Some(tree)) => self.before.as_deref().is_some_and(|before| scrolled(before, tree)),
            _ => false,
        };
        let pixels_changed = before.is_none() && self.pixels_changed();
        let arrived = match expect {
            Expect::Anything | Expect::Hover => weight >= Weight::Content || pixels_changed,
            Expect::Scroll => weight >= Weight::Content || pixels_changed || confirmed && !self.may_add_rows(),
            Expect::Nothing => true,
            Expect::Dialog => dialog,
            Expect::Tree(_) => confirmed || dialog && tree.is_none(),
        };
        Ok(After { windows, tree, weight, confirmed, pixels_changed, arrived })
    }

    fn watch(&self, expect: Expect) -> Result<After> {
        let (call, semantic) = (self.call, self.route.get() == Some(Route::Semantic));
        let mut synced = is_real(&self.window) && !semantic && self.sync()?;
        let at_once = !self.works_later(synced || semantic && self.facts.toolkit == Toolkit::Gtk3);
        let unwatched =
            self.delivery.quiet == Some(true) && matches!(expect, Expect::Anything | Expect::Nothing | Expect::Scroll);
        if unwatched && at_once && self.loan.borrow().is_none() {
            return Ok(After { windows: call.windows()?, ..After::default() });
        }
        let before = self.before.as_deref().map(trim);
        // A page that never finishes loading must not slow every step.
        let was_loading = self.before.as_deref().is_some_and(is_loading);
        let (began, mut idle, mut changing_since) = (Instant::now(), Duration::ZERO, None);
        let mut last: Option<After> = None;
        loop {
            let mark = call.events().mark(Some(self.window.pid));
            let after = self.look(expect, before.as_ref())?;
            let moved_on = |last: &After| last.tree != after.tree || last.windows.len() != after.windows.len();
            if after.weight >= Weight::Content && last.as_ref().is_some_and(moved_on) {
                idle = Duration::ZERO;
            }
            let wait = match after {
                _ if !was_loading && after.tree.as_deref().is_some_and(is_loading) => LONGEST_SETTLE,
                After { arrived: false, .. } => self.patience(expect, synced),
                _ if changing_since.get_or_insert_with(Instant::now).elapsed() > LONGEST_CHANGE => Duration::ZERO,
                After { weight: Weight::Structure, .. } => QUIET,
                // Pixels change first, as a button goes down, and the effect follows.
                After { pixels_changed: true, .. } => 3 * QUIET,
                _ => return Ok(after),
            };
            if idle >= wait || began.elapsed() > LONGEST_SETTLE {
                let pixels_changed = after.pixels_changed || after.weight < Weight::Content && self.pixels_changed();
                return Ok(After { pixels_changed, ..after });
            }
            if last.replace(after).is_none() && semantic && self.sync()? {
                synced = true;
                continue;
            }
            // Only time in which the app is free to work counts, so a busy app gets longer.
            let (napped, longest_nap) = (Instant::now(), millis(if before.is_some() { 60 } else { 10 }));
            call.events().wait(mark, napped + longest_nap.min(wait - idle));
            if began.elapsed() > QUIET {
                // An event storm must leave the app some time.
                std::thread::sleep(millis(4).saturating_sub(napped.elapsed()));
            }
            idle += napped.elapsed();
            call.check()?;
        }
    }
}
