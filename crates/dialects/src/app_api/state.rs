//! Observations: a window's elements under indices, shown whole or as a diff, and the screenshots that go with them.

use std::collections::{HashMap, HashSet, VecDeque};

use deskhand_core::outcome::{Element, Outcome, WindowInfo};
use deskhand_core::{Rect, Result};
use serde_json::{Value, json};

use crate::screen::lacks;
use crate::{Reply, apps, outline};

/// How many windows' observations, and how many screenshots, are remembered.
const KEPT: usize = 32;

pub(super) struct Observation {
    pub window: WindowInfo,
    rows: Vec<Row>,
    next_index: usize,
    /// A pointer action since then showed no effect.
    unchanged: bool,
}

struct Row {
    index: usize,
    element: Element,
    line: String,
}

#[derive(Clone)]
pub(super) struct Raster {
    pub frame: String,
    pub window: WindowInfo,
    pub area: Rect,
    pub size: [u32; 2],
}

/// Each newest first.
#[derive(Default)]
pub(super) struct Memory {
    pub observations: VecDeque<Observation>,
    pub rasters: VecDeque<Raster>,
    states: u64,
}

impl Observation {
    pub fn element(&self, index: usize) -> Option<&Element> {
        self.rows.iter().find(|row| row.index == index).map(|row| &row.element)
    }
}

impl Row {
    fn new(index: usize, element: Element) -> Self {
        let mut line = format!("[{index}] {}", element.role);
        line.extend(
            Some(&element.name).filter(|name| !name.is_empty()).map(|name| format!(" {}", outline::quoted(name))),
        );
        line.extend(element.value.as_deref().map(|value| format!(" value={}", outline::quoted(value))));
        line.extend(outline::states(&element).map(|state| format!(" ({state})")));
        line.extend(outline::rows(&element));
        let actions: Vec<_> = element.actions.iter().take(8).map(|action| outline::action(action)).collect();
        line.extend((!actions.is_empty()).then(|| format!(" actions=[{}]", actions.join(", "))));
        Self { index, element, line }
    }

    fn data(&self) -> Value {
        let Element { role, name, value, actions, .. } = &self.element;
        let title = Some(name).filter(|name| !name.is_empty());
        json!({"index": self.index, "kind": role, "title": title, "value": value, "actions": actions})
    }
}

fn changes(before: &[Row], after: &[Row]) -> Vec<(usize, String)> {
    let old: HashMap<_, _> = before.iter().map(|row| (row.index, row)).collect();
    let kept: HashSet<_> = after.iter().map(|row| row.index).collect();
    let removed = before.iter().filter(|row| !kept.contains(&row.index)).map(|row| ('-', row));
    let others = after.iter().filter_map(|row| match old.get(&row.index) {
        None => Some(('+', row)),
        Some(old) => (old.line != row.line || old.element.value != row.element.value).then_some(('~', row)),
    });
    others.chain(removed).map(|(sign, row)| (0, format!("{sign} {}", row.line))).collect()
}

impl Memory {
    pub fn note_effect(&mut self, outcome: &Outcome) {
        let acted_on =
            |seen: &&mut Observation| outcome.window.as_ref().is_some_and(|window| window.id == seen.window.id);
        if let Some(observation) = self.observations.iter_mut().find(acted_on) {
            observation.unchanged = outcome.changed == Some(false);
        }
    }

    /// Numbers an observation. A whole tree counts from 0; in a diff, elements keep their indices.
    pub fn show(&mut self, outcome: Outcome, diff: bool) -> Result<Reply> {
        let window = outcome.window.ok_or_else(|| lacks("its window"))?;
        // After another window of the app was shown, the model's indices are that window's.
        let follows = self
            .observations
            .iter()
            .find(|seen| seen.window.pid == window.pid)
            .is_some_and(|seen| seen.window.id == window.id);
        let earlier = self.observations.iter().position(|seen| seen.window.id == window.id);
        let earlier = earlier.and_then(|at| self.observations.remove(at));
        let unchanged = earlier.as_ref().is_some_and(|earlier| earlier.unchanged);
        let base = earlier.filter(|_| diff && follows);

        let known: HashMap<_, _> =
            base.iter().flat_map(|base| &base.rows).map(|row| (&row.element.r#ref, row.index)).collect();
        let mut next_index = base.as_ref().map_or(0, |base| base.next_index);
        let numbered = |element: Element| {
            let index = known.get(&element.r#ref).copied().unwrap_or(next_index);
            next_index = next_index.max(index + 1);
            Row::new(index, element)
        };
        let rows: Vec<_> = outcome.elements.into_iter().map(numbered).collect();
        let indented = |row: &Row| (row.element.depth, "  ".repeat(row.element.depth) + &row.line);
        let lines =
            base.as_ref().map_or_else(|| rows.iter().map(indented).collect(), |base| changes(&base.rows, &rows));
        let shown = outline::fitting(&lines);

        self.states += 1;
        let (state, window_id) = (format!("s{}", self.states), apps::number(&window));
        let modal = if window.modal { " (modal)" } else { "" };
        let mut text = vec![
            format!("app: {} pid={} state_id={state}", outline::quoted(&window.app), window.pid),
            format!("window: {} window_id={window_id}{modal}", outline::quoted(&window.title)),
        ];
        let window_data = json!({"window_id": window_id, "title": window.title, "pid": window.pid, "app": window.app});
        let mut data =
            json!({"state_id": state, "window": window_data, "elements": Value::from_iter(rows.iter().map(Row::data))});
        if let Some(picture) = &outcome.image {
            text.push(format!("screenshot: {}x{} frame_id={}", picture.width, picture.height, picture.frame));
            data["frame_id"] = picture.frame.clone().into();
            let size = [picture.width, picture.height];
            self.rasters.push_front(Raster {
                frame: picture.frame.clone(),
                window: window.clone(),
                area: picture.area,
                size,
            });
            self.rasters.truncate(KEPT);
        }
        let notes = [
            (unchanged && (base.is_none() || lines.is_empty()), "[effect_evidence unchanged]"),
            (base.is_some() && lines.is_empty(), "no change since the last observation"),
            (base.is_some() && !lines.is_empty(), "changes since the last observation; other indices stay valid:"),
            (shown.len() < lines.len(), "indices are sparse: rows were left out for length"),
            (outcome.truncated && shown.len() == lines.len(), "partial: the app has more than was read"),
        ];
        text.extend(
            notes.into_iter().filter(|(applies, _)| *applies).map(|(_, note)| note).chain(shown).map(String::from),
        );
        self.observations.push_front(Observation { window, rows, next_index, unchanged: false });
        self.observations.truncate(KEPT);
        Ok(Reply::text(text.join("\n")).with_data(data).with_image(outcome.image))
    }
}
