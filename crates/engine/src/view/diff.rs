//! What changed between two reads of a window.

use std::collections::{HashMap, VecDeque};

use deskhand_core::{NodeId, Role, States};

use super::print::{Printer, SHOWN_STATES, VALUE_PREVIEW, shown_states, shown_value};
use super::trim::Item;
use crate::locate::focused;

/// How far on a rebuilt row is looked for.
const NEARBY: usize = 16;

pub enum Change<'a> {
    /// With how many added ancestors it has.
    Added(&'a Item<'a>, usize),
    /// The root of a subtree that is gone.
    Removed(&'a Item<'a>),
    /// Old and new. The new one may be another element that took the old one's place.
    Altered(&'a Item<'a>, &'a Item<'a>),
    /// With the sibling that it now follows.
    Moved(&'a Item<'a>, Option<&'a Item<'a>>),
    Focused(&'a Item<'a>),
}

/// How much a change says about an action having had its effect.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Weight {
    /// Nothing, or what moves by itself.
    #[default]
    None,
    Focus,
    Content,
    Structure,
}

impl Change<'_> {
    pub fn weight(&self) -> Weight {
        match self {
            Change::Altered(_, new) if new.node.role == Role::Progress => Weight::None,
            Change::Altered(old, new) if is_words(new) && is_tick(&old.label, &new.label) => Weight::None,
            Change::Altered(old, new) if old.node.id != new.node.id && !is_words(new) => Weight::Structure,
            Change::Focused(_) => Weight::Focus,
            Change::Altered(..) => Weight::Content,
            _ => Weight::Structure,
        }
    }
}

fn is_words(item: &Item) -> bool {
    matches!(item.node.role, Role::Text | Role::Paragraph)
}

/// Whether two texts differ only in a time such as `12:04` or `1:02:59`, and that by a tick or two.
fn is_tick(old: &str, new: &str) -> bool {
    let in_time = |character: char| character.is_ascii_digit() || character == ':';
    let count = |time: &str| {
        let mut parts = time.trim_matches(':').split(':');
        let first: u16 = parts.next()?.parse().ok()?;
        let sixtieths = |all: u64, part: &str| {
            let part = part.parse::<u64>().ok().filter(|number| part.len() == 2 && *number < 60)?;
            all.checked_mul(60)?.checked_add(part)
        };
        time.trim_matches(':').contains(':').then(|| parts.try_fold(u64::from(first), sixtieths))?
    };
    let ticked = |(old, new): (&str, &str)| count(old).zip(count(new)).is_some_and(|(old, new)| old.abs_diff(new) <= 2);
    let numbers = |text| str::split(text, move |character| !in_time(character)).filter(|run| !run.is_empty());
    old != new
        && old.replace(in_time, "") == new.replace(in_time, "")
        && numbers(old).count() == numbers(new).count()
        && numbers(old).zip(numbers(new)).all(|pair| pair.0 == pair.1 || ticked(pair))
}

type Places<'a> = HashMap<&'a NodeId, &'a Item<'a>>;

fn places<'a>(root: &'a Item<'a>) -> Places<'a> {
    root.walk().map(|(_, _, item)| (&item.node.id, item)).collect()
}

fn looks_same(old: &Item, new: &Item) -> bool {
    let looks = |item: &Item| {
        let node = item.node;
        (
            node.role,
            shown_states(node) - States::FOCUSED,
            node.value_rest,
            node.rows.filter(|rows| rows.shown < rows.total),
            node.omitted,
        )
    };
    old.node.id == new.node.id
        && old.label == new.label
        && shown_value(old.node) == shown_value(new.node)
        && looks(old) == looks(new)
}

pub fn diff<'a>(old: &'a Item<'a>, new: &'a Item<'a>) -> Vec<Change<'a>> {
    let mut comparison = Comparison { old: places(old), new: places(new), changes: Vec::new() };
    comparison.children(Some(old), new, 0);
    let focus = focused(new.node).map(|node| &node.id);
    comparison.changes.retain(|change| !matches!(change, Change::Focused(item) if Some(&item.node.id) != focus));
    comparison.changes
}

struct Comparison<'a> {
    old: Places<'a>,
    new: Places<'a>,
    changes: Vec<Change<'a>>,
}

impl<'a> Comparison<'a> {
    fn children(&mut self, old_parent: Option<&'a Item<'a>>, new_parent: &'a Item<'a>, added_depth: usize) {
        let old_children = old_parent.map_or(&[][..], |parent| &parent.children);
        let (kept, mut gone): (VecDeque<_>, VecDeque<_>) =
            old_children.iter().partition(|child| self.new.contains_key(&child.node.id));
        let rank: HashMap<_, _> = kept.iter().enumerate().map(|(rank, child)| (&child.node.id, rank)).collect();
        let (mut previous, mut last_rank) = (None, 0);
        for new in &new_parent.children {
            // Toolkits often rebuild a label rather than change it, and all rows of a list rather than one.
            let replaced = || match new.node.role {
                role if is_words(new) => gone.pop_front_if(|old| old.node.role == role),
                role @ (Role::Row | Role::Item) => {
                    let is_it = |old: &&Item| old.node.role == role && old.label == new.label;
                    gone.iter().take(NEARBY).position(is_it).and_then(|at| gone.remove(at))
                }
                _ => None,
            };
            let old = self.old.get(&new.node.id).copied().or_else(replaced);
            let old_rank = rank.get(&new.node.id).copied();
            self.changes.extend(match old {
                None => Some(Change::Added(new, added_depth)),
                Some(old) if !looks_same(old, new) => Some(Change::Altered(old, new)),
                Some(_) if old_rank.map_or(added_depth == 0, |rank| rank < last_rank) => {
                    Some(Change::Moved(new, previous))
                }
                Some(old) if new.node.is(States::FOCUSED) && !old.node.is(States::FOCUSED) => {
                    Some(Change::Focused(new))
                }
                Some(_) => None,
            });
            (previous, last_rank) = (Some(new), old_rank.unwrap_or(last_rank));
            self.children(old, new, if old.is_none() { added_depth + 1 } else { 0 });
        }
        self.changes.extend(gone.into_iter().map(Change::Removed));
    }
}

impl Printer<'_> {
    /// Prints until about `budget` bytes are used. Many removals are counted, not listed.
    pub fn changes(&mut self, changes: &[Change], budget: usize) {
        let (removed, others): (Vec<_>, Vec<_>) =
            changes.iter().partition(|change| matches!(change, Change::Removed(_)));
        let listed = if removed.len() > 6 { 3 } else { removed.len() };
        for (index, change) in others.iter().chain(&removed[..listed]).enumerate() {
            if self.out.len() >= budget {
                self.truncated = true;
                return self.push(
                    "",
                    0,
                    &format!("… {} more changes; observe shows the whole window", changes.len() - index),
                );
            }
            let (sign, depth, line) = match change {
                Change::Added(item, depth) => ("+ ", *depth, self.line(item, 0)),
                Change::Removed(item) => ("- ", 0, self.removal(item)),
                Change::Altered(old, new) => ("~ ", 0, self.alteration(old, new)),
                Change::Moved(item, None) => ("~ ", 0, format!("{} (now first)", self.line(item, 0))),
                Change::Moved(item, Some(after)) => {
                    ("~ ", 0, format!("{} (now after e{})", self.line(item, 0), self.number(after)))
                }
                Change::Focused(item) => ("~ ", 0, format!("focus on {}", self.mention(item))),
            };
            self.push(sign, depth, &line);
        }
        if removed.len() > listed {
            self.push("- ", 0, &format!("… and {} more", removed.len() - listed));
        }
    }

    fn removal(&mut self, item: &Item) -> String {
        match item.walk().count() - 1 {
            0 => format!("- {}", self.mention(item)),
            inside => format!("- {} and {inside} inside", self.mention(item)),
        }
    }

    fn alteration(&mut self, old: &Item, new: &Item) -> String {
        let values = (shown_value(old.node).unwrap_or_default(), shown_value(new.node).unwrap_or_default());
        let common = values.0.chars().zip(values.1.chars()).take_while(|(old, new)| old == new).count();
        // A preview of the start would hide a change further in.
        let from = if values.0 != values.1 && common > VALUE_PREVIEW / 2 && values.1.chars().count() > VALUE_PREVIEW {
            common - 40
        } else {
            0
        };
        let was = self.refs.issued(&old.node.id);
        let mut line = self.line(new, from);
        let lost = shown_states(old.node) - shown_states(new.node) - States::FOCUSED;
        for (_, name) in SHOWN_STATES.iter().filter(|(state, _)| lost.contains(*state)) {
            line += &format!(" (not {name})");
        }
        match was.filter(|was| *was != self.number(new)) {
            Some(was) => format!("{line} (was e{was})"),
            None => line,
        }
    }
}
