//! Sets a date or time control, which is a row of fields.

use deskhand_core::{Code, Node, Result, Role};

use super::set::{Holds, numeric};
use crate::act::hand::Hand;
use crate::act::{Step, Ways};
use crate::locate::Found;
use crate::routes::Gesture;
use crate::view::print::shown_value;
use crate::view::text::fold;

const UNITS: [&str; 7] = ["year", "month", "day", "hour", "minute", "second", "am/pm"];

/// The fields of a date or time control, each with its place in [`UNITS`].
pub fn parts(node: &Node) -> Vec<(&Node, usize)> {
    let unit = |field: &Node| {
        let name = fold(&field.name);
        UNITS.iter().position(|unit| name.starts_with(unit))
    };
    node.walk()
        .skip(1)
        .filter(|field| field.role == Role::Spinbutton)
        .filter_map(|field| Some((field, unit(field)?)))
        .collect()
}

/// Types an ISO date or time into its fields, in whatever order the locale has them.
pub fn date<'a>(step: &Step, found: &Found, value: &str) -> Result<Holds<'a>> {
    let fields = parts(&found.node);
    let first = fields.iter().map(|(_, unit)| *unit).min().unwrap_or(0);
    let given: Vec<u32> =
        value.split(|character: char| !character.is_ascii_digit()).filter_map(|digits| digits.parse().ok()).collect();
    let twelve_hours = fields.iter().any(|(_, unit)| *unit == 6);
    let part = |unit: usize| given.get(unit - first).copied();
    let wanted = |unit: usize| match unit {
        0 => part(0).filter(|year| *year > 999).map(|year| year.to_string()),
        3 if twelve_hours => part(3).map(|hour| format!("{:02}", (hour + 11) % 12 + 1)),
        5 => Some(format!("{:02}", part(5).unwrap_or(0))),
        6 => part(3).map(|hour| if hour < 12 { "A" } else { "P" }.to_owned()),
        _ => part(unit).map(|number| format!("{number:02}")),
    };
    let keys: Option<Vec<String>> = fields.iter().map(|(_, unit)| wanted(*unit)).collect();
    let keys = keys.ok_or_else(|| {
        Code::InvalidArgument.because("write a date as 2027-03-14, a time as 15:30, and both with a space between")
    })?;
    let by_hand = |hand: &mut Hand| {
        fields.iter().zip(&keys).try_for_each(|((field, _), keys)| {
            step.focus(hand, &Found { node: (*field).clone(), ancestors: found.ancestors.clone() })?;
            hand.text(keys)
        })
    };
    step.deliver(Ways::new(Gesture::Text, Some(&found.node)).by_hand(&by_hand))?;
    let agrees =
        |field: &Node, keys: &String| numeric(keys).is_none() || shown_value(field).and_then(numeric) == numeric(keys);
    Ok(Box::new(move |node| {
        parts(node).iter().zip(&keys).filter(|((field, _), keys)| agrees(field, keys)).count() == keys.len()
    }))
}
