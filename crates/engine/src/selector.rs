//! Selectors, in the tree's own syntax: `row "Item 7" > checkbox (not checked) #2`.

use std::collections::HashSet;

use deskhand_core::{Code, Node, NodeId, Result, Role, States};

use crate::refs::numbered;
use crate::view::print::{SHOWN_STATES, shown_value};
use crate::view::text::{brief, fold};
use crate::view::trim::{cell_texts, label, trim};

const MOST_STEPS: usize = 16;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Selector {
    /// The ref that the steps start from, or that is the whole selector.
    pub start: Option<u64>,
    /// The states and value that the ref must have.
    pub filter: Step,
    /// Each matches somewhere below the one before.
    pub steps: Vec<Step>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Step {
    pub role: Option<Role>,
    pub name: Option<String>,
    pub value: Option<String>,
    pub with: States,
    pub without: States,
    /// Counted from 1, before states and value are looked at.
    pub nth: Option<usize>,
}

impl Selector {
    pub fn parse(text: &str) -> Result<Selector> {
        Self::read(text).map_err(|why| {
            let example = r#"write a ref (e12) or a selector like button "Save" or row "Item 7" > button"#;
            Code::InvalidArgument.because(format!("{} is not a target: {why}; {example}", brief(text)))
        })
    }

    fn read(text: &str) -> std::result::Result<Selector, String> {
        let mut selector = Selector::default();
        let mut rest = text.trim().trim_start_matches("+ ").trim_start_matches("~ ").trim_start_matches("- ");
        loop {
            match step(&mut rest)? {
                (Some(number), filter) => selector = Selector { start: Some(number), filter, steps: Vec::new() },
                (None, step) if step == Step::default() => return Err("a part of it is empty".into()),
                (None, step) => selector.steps.push(step),
            }
            match rest.strip_prefix('>') {
                _ if selector.steps.len() > MOST_STEPS => return Err(format!("it has over {MOST_STEPS} parts")),
                Some(after) => rest = after,
                None if rest.is_empty() => return Ok(selector),
                None => return Err(format!("{} does not belong there", brief(rest))),
            }
        }
    }

    /// The elements below `root` that it matches best, in reading order.
    pub fn matches<'a>(&self, root: &'a Node) -> Vec<&'a Node> {
        let start: Vec<_> = [root]
            .into_iter()
            .filter(|root| self.filter.passes(root) && self.filter.nth.is_none_or(|nth| nth == 1))
            .collect();
        if self.steps.is_empty() {
            return start;
        }
        let tree = trim(root);
        let shown: HashSet<&NodeId> = tree.walk().map(|(_, _, item)| &item.node.id).collect();
        self.steps.iter().fold(start, |parents, step| {
            let mut seen = HashSet::new();
            let fresh = |parent: &'a Node| {
                let below: Vec<_> =
                    if seen.contains(&parent.id) { Vec::new() } else { parent.walk().skip(1).collect() };
                seen.extend(below.iter().map(|node| &node.id));
                below
            };
            step.best(parents.into_iter().flat_map(fresh).collect(), &shown)
        })
    }
}

impl Step {
    fn best<'a>(&self, mut found: Vec<&'a Node>, shown: &HashSet<&NodeId>) -> Vec<&'a Node> {
        fn prefer(found: &mut Vec<&Node>, wanted: impl Fn(&Node) -> bool) {
            if found.iter().any(|node| wanted(node)) {
                found.retain(|node| wanted(node));
            }
        }
        found.retain(|node| {
            self.role.is_none_or(|role| role == node.role || self.name.is_some() && akin(role, node.role))
        });
        if let Some(name) = &self.name {
            let folded = fold(name);
            found.retain(|node| is_called(node, |called| fold(called) == folded));
            prefer(&mut found, |node| is_called(node, |called| called == name));
        }
        prefer(&mut found, |node| Some(node.role) == self.role);
        prefer(&mut found, |node| shown.contains(&node.id));
        if self.role.is_none() && self.name.is_some() {
            prefer(&mut found, |node| node.role.is_control());
        }
        if let Some(nth) = self.nth {
            found = found.into_iter().skip(nth - 1).take(1).collect();
        }
        found.retain(|node| self.passes(node));
        found
    }

    fn passes(&self, node: &Node) -> bool {
        let has_value = |value: &String| shown_value(node).unwrap_or_default() == value;
        node.states.contains(self.with) && !node.is(self.without) && self.value.as_ref().is_none_or(has_value)
    }
}

/// A row goes by the text of any of its cells. There is no match by part: `Save` must not press `Don't Save`.
fn is_called(node: &Node, fits: impl Fn(&str) -> bool) -> bool {
    fits(&label(node)) || node.role == Role::Row && cell_texts(node).iter().any(|text| fits(text))
}

/// Roles that toolkits do not agree on, so that one script can serve them all.
fn akin(a: Role, b: Role) -> bool {
    use Role::*;
    let families: [&[Role]; 6] = [
        &[Textfield, Textarea],
        &[Menu, MenuItem],
        &[Checkbox, Switch],
        &[Row, Item, Option],
        &[Table, Tree, List],
        &[Text, Paragraph, Heading],
    ];
    families.iter().any(|family| family.contains(&a) && family.contains(&b))
}

/// Reads one step, or a ref, from the start of `rest`.
fn step(rest: &mut &str) -> std::result::Result<(Option<u64>, Step), String> {
    let (mut number, mut step) = (None, Step::default());
    *rest = rest.trim_start();
    let bare_end = rest.find(['"', '“', '>', '(', '[', '#']).into_iter().chain(rest.find(" '")).chain(rest.find(": "));
    let bare_end = if rest.starts_with('\'') { 0 } else { bare_end.min().unwrap_or(rest.len()) };
    let bare = rest[..bare_end].trim();
    *rest = &rest[bare_end..];
    let (first, others) = bare.split_once(char::is_whitespace).unwrap_or((bare, ""));
    let role = |words: &str| words.replace([' ', '_', '-'], "").replace("textbox", "textfield").parse::<Role>().ok();
    match (numbered(bare.trim_start_matches("ref=").trim_start_matches('@'), 'e'), role(bare), role(first)) {
        (Some(found), ..) => number = Some(found),
        (_, Some(role), _) => step.role = Some(role),
        _ if bare.is_empty() => {}
        _ if rest.trim_start().starts_with(['"', '“', '\'']) => return Err(format!("{} is not a role", brief(bare))),
        (_, _, Some(role)) => (step.role, step.name) = (Some(role), Some(others.trim().to_owned())),
        _ => step.name = Some(bare.to_owned()),
    }
    loop {
        *rest = rest.trim_start();
        if let Some(after) = rest.strip_prefix("[ref=") {
            number = after.split(']').next().and_then(|inside| numbered(inside, 'e'));
            // The rest of a pasted line only describes the element.
            *rest = after.split_once(']').map_or("", |(_, after)| after.trim_start());
            *rest = if rest.starts_with('>') { rest } else { "" };
            return number.map(|_| (number, Step::default())).ok_or("its ref is not like [ref=e12]".into());
        } else if let Some(after) = rest.strip_prefix(':') {
            *rest = after.trim_start();
            step.value = Some(quoted(rest)?);
        } else if let Some(after) = rest.strip_prefix('(') {
            let (inside, after) = after.split_once(')').ok_or("a bracket is not closed")?;
            state(&fold(inside), &mut step)?;
            *rest = after;
        } else if let Some(after) = rest.strip_prefix('#') {
            let (digits, after) = after.split_at(after.find(|c: char| !c.is_ascii_digit()).unwrap_or(after.len()));
            step.nth = Some(digits.parse().ok().filter(|nth| *nth > 0).ok_or("# takes a number from 1 on")?);
            *rest = after;
        } else if rest.starts_with(['"', '“', '\'']) && step.name.is_none() {
            step.name = Some(quoted(rest)?);
        } else {
            return Ok((number, step));
        }
    }
}

fn state(words: &str, step: &mut Step) -> std::result::Result<(), String> {
    let words = words.replace("enabled", "not disabled").replace("unchecked", "not checked").replace("not not ", "");
    let (set, name) = words.strip_prefix("not ").map_or((&mut step.with, &*words), |name| (&mut step.without, name));
    let state = SHOWN_STATES.iter().find(|(_, known)| *known == name);
    *set |= state.ok_or_else(|| format!("{} is not a state, and a name with brackets needs quotes", brief(name)))?.0;
    Ok(())
}

/// Reads a string with JSON's escapes, in any kind of quotes.
fn quoted(rest: &mut &str) -> std::result::Result<String, String> {
    let mut characters = rest.chars();
    let closing = match characters.next() {
        Some('“') => '”',
        Some(quote @ ('"' | '\'')) => quote,
        _ => return Err("a value needs quotes".into()),
    };
    let mut units: Vec<u16> = Vec::new();
    loop {
        let character = match characters.next().ok_or("a quote is not closed")? {
            character if character == closing => break,
            '\\' => match characters.next().ok_or("a quote is not closed")? {
                'n' => '\n',
                't' => '\t',
                'r' => '\r',
                'u' => {
                    let digits: String = characters.by_ref().take(4).collect();
                    units.push(u16::from_str_radix(&digits, 16).map_err(|_| "\\u takes four hex digits")?);
                    continue;
                }
                escaped @ ('"' | '\'' | '\\' | '/') => escaped,
                other => {
                    units.push(u16::from(b'\\'));
                    other
                }
            },
            character => character,
        };
        units.extend_from_slice(character.encode_utf16(&mut [0; 2]));
    }
    *rest = characters.as_str();
    Ok(String::from_utf16_lossy(&units))
}
