//! Writes a trace as a script that finds windows by app and title, and elements by role and name.

use std::collections::HashMap;

use deskhand_core::text::{defuse, quote};
use serde_json::{Map, Value, json};

use crate::Trace;
use crate::format::{Step, Window};

#[derive(Clone, Copy, PartialEq)]
pub enum Language {
    JavaScript,
    Python,
}

const ACTIONS: [&str; 12] =
    ["open", "click", "type", "key", "set", "select", "scroll", "drag", "perform", "menu", "clipboard", "hold"];
/// Arguments that only meant something to the recorded client.
const PASSING: [&str; 6] = ["frame", "quiet", "x", "y", "display", "timeout"];

struct Script {
    language: Language,
    lines: Vec<String>,
    secrets: Vec<String>,
    /// The variable of each client's window id.
    windows: HashMap<(usize, String), String>,
}

pub fn script(trace: &Trace, language: Language) -> String {
    let mut script = Script { language, lines: Vec::new(), secrets: Vec::new(), windows: HashMap::new() };
    for (number, entry) in (1..).zip(&trace.entries) {
        script.step(number, entry.client, &entry.step);
    }
    let start = if language == Language::Python { include_str!("start.py") } else { include_str!("start.mjs") };
    let start = start
        .strip_prefix("// biome-ignore-all lint/correctness/noUnusedVariables: the steps follow\n")
        .unwrap_or(start);
    let gap = if language == Language::Python { "\n\n" } else { "\n" };
    format!("{start}{gap}{}\n", [script.secrets, script.lines].concat().join("\n"))
}

fn has_ref(target: &str) -> bool {
    let first = target.trim().trim_start_matches(['@', '[']).trim_start_matches("ref=");
    target.contains("[ref=") || first.strip_prefix(['e', 'E']).is_some_and(|rest| rest.starts_with(char::is_numeric))
}

impl Script {
    fn literal(&self, value: &Value) -> String {
        let python = self.language == Language::Python;
        match value {
            Value::String(text) => {
                // Python would not join the halves of a surrogate pair.
                let quoted = text.chars().map(|letter| match quote(letter.encode_utf8(&mut [0; 4])) {
                    _ if python && ('\u{e0000}'..='\u{e007f}').contains(&letter) => format!("\\U{:08x}", letter as u32),
                    quoted => quoted[1..quoted.len() - 1].to_owned(),
                });
                let inside: String = quoted.collect();
                if text.contains('"') && !text.contains(['\'', '\\']) {
                    format!("'{}'", inside.replace("\\\"", "\""))
                } else {
                    format!("\"{inside}\"")
                }
            }
            Value::Array(items) => format!("[{}]", Vec::from_iter(items.iter().map(|it| self.literal(it))).join(", ")),
            Value::Bool(true) if python => "True".into(),
            Value::Bool(false) if python => "False".into(),
            Value::Null | Value::Object(_) => if python { "None" } else { "null" }.into(),
            other => other.to_string(),
        }
    }

    /// A statement that calls one of the script's helpers.
    fn call(&self, variable: Option<&str>, helper: &str, arguments: &[String]) -> String {
        let call = format!("{helper}({})", arguments.join(", "));
        match (self.language, variable) {
            (Language::Python, Some(name)) => format!("{name} = {call}"),
            (Language::Python, None) => call,
            (Language::JavaScript, Some(name)) => format!("const {name} = await {call};"),
            (Language::JavaScript, None) => format!("await {call};"),
        }
    }

    fn comment(&mut self, number: usize, step: &Step, why: &str) {
        let sign = if self.language == Language::Python { "#" } else { "//" };
        let text = defuse(&format!("Step {number} ({}) is left out: {why}.", step.tool)).replace('\n', " ");
        self.lines.push(format!("{sign} {text}"));
    }

    fn window(&mut self, number: usize, client: usize, window: &Window) -> String {
        let key = (client, window.id.clone());
        if !self.windows.contains_key(&key) {
            let name = format!("window{number}");
            let arguments = [json!(number), json!(window.app), json!(window.title)].map(|it| self.literal(&it));
            self.lines.push(self.call(Some(&name), "find", &arguments));
            self.windows.insert(key.clone(), name);
        }
        self.windows[&key].clone()
    }

    fn step(&mut self, number: usize, client: usize, step: &Step) {
        let (tool, mut args) = (step.tool.as_str(), step.args.clone());
        let only_reads = tool == "clipboard" && args.is_empty() || tool == "menu" && step.route.is_none();
        if !ACTIONS.contains(&tool) && tool != "wait" || only_reads {
            return;
        }
        if let Some(error) = &step.error {
            return self.comment(number, step, &format!("it failed with {} (sent: {})", error.code, error.sent));
        }
        if let Some(window) = step.window.as_ref().filter(|_| tool == "wait" && step.targets.is_empty()) {
            // It may have waited for a new title.
            self.windows.remove(&(client, window.id.clone()));
            return drop(self.window(number, client, window));
        }
        args.retain(|name, _| !PASSING.contains(&name.as_str()) || tool == "wait");
        let names = ["target", "from", "to"].into_iter().filter(|name| step.args.contains_key(*name));
        for (index, name) in names.enumerate() {
            let given = step.args[name].as_str().unwrap_or_default();
            match step.targets.get(index).filter(|_| tool != "wait" || !args.contains_key("text")) {
                _ if !has_ref(given) => {}
                Some(target) => args[name] = json!(target.selector),
                None if args.contains_key("text") => _ = args.shift_remove(name),
                None => return self.comment(number, step, "it waited for a ref to go"),
            }
        }
        let mut code = Map::new();
        let mut how = Map::new();
        let local = |[left, top, width, height]: [i32; 4]| {
            let points = step.points.iter().map(|[x, y]| [x.saturating_sub(left), y.saturating_sub(top)]);
            let points: Vec<_> = points.collect();
            let inside = points.iter().all(|[x, y]| (0..width).contains(x) && (0..height).contains(y));
            (inside || !step.on_display).then_some((points, [width, height]))
        };
        let placed = step.window.as_ref().and_then(|window| Some((window, local(window.bounds)?)));
        // Input to a display without a point goes to wherever the pointer is; keys follow their window.
        let at_pointer = step.on_display && step.points.is_empty() && !["type", "key"].contains(&tool);
        match placed.filter(|_| tool != "open" && !at_pointer) {
            Some((window, (points, size))) => {
                code.insert("window".into(), self.window(number, client, window).into());
                if step.on_display {
                    args.insert("takeover".into(), true.into());
                }
                how.extend(
                    (!points.is_empty())
                        .then(|| [("points".into(), json!(points)), ("size".into(), json!(size))])
                        .into_iter()
                        .flatten(),
                );
            }
            None if step.on_display => {
                args.insert("display".into(), "all".into());
                how.extend((!step.points.is_empty()).then(|| ("points".into(), json!(step.points))));
            }
            None => {
                let given = args.get("window").and_then(Value::as_str).unwrap_or_default().to_owned();
                match self.windows.get(&(client, given.clone())) {
                    Some(name) => _ = code.insert("window".into(), name.clone().into()),
                    None if given.strip_prefix('w').is_some_and(|rest| rest.parse::<u64>().is_ok()) => {
                        return self.comment(number, step, "no action names its window");
                    }
                    None => {}
                }
            }
        }
        if tool == "drag" {
            args.shift_remove("path");
        }
        let pressed = tool == "click" && step.targets.iter().any(|target| target.selector.starts_with("button"));
        if pressed && step.changed == Some(true) && step.text.lines().skip(1).any(|line| !line.contains("button")) {
            how.insert("changes".into(), true.into());
        }
        for name in step.withheld.iter().filter(|name| args.contains_key(*name)) {
            let variable = format!("secret{}", self.secrets.len() + 1);
            let what = format!("`{name}` of step {number} ({tool})");
            let arguments =
                [format!("REPLAY_SECRET_{}", self.secrets.len() + 1), what].map(|it| self.literal(&json!(it)));
            self.secrets.push(self.call(Some(&variable), "secret", &arguments).replace("await ", ""));
            code.insert(name.clone(), variable.into());
        }
        let entry = |name: &String, source: String| match self.language {
            Language::JavaScript if name.chars().all(|letter| letter.is_ascii_lowercase()) => {
                format!("{name}: {source}")
            }
            _ => format!("{}: {source}", self.literal(&json!(name))),
        };
        let object = |entries: Vec<String>| match self.language {
            Language::JavaScript => format!("{{ {} }}", entries.join(", ")),
            Language::Python => format!("{{{}}}", entries.join(", ")),
        };
        let variables = code.iter().map(|(name, source)| entry(name, source.as_str().unwrap_or_default().into()));
        let values = args.iter().filter(|(name, _)| !code.contains_key(*name));
        let values = values.map(|(name, value)| entry(name, self.literal(value)));
        let mut arguments =
            vec![number.to_string(), self.literal(&json!(tool)), object(variables.chain(values).collect())];
        let how = how.iter().map(|(name, value)| (name, self.literal(value)));
        match self.language {
            Language::Python => arguments.extend(how.map(|(name, value)| format!("{name}={value}"))),
            _ if how.len() > 0 => arguments.push(object(how.map(|(name, value)| entry(name, value)).collect())),
            _ => {}
        }
        self.lines.push(self.call(None, "step", &arguments));
    }
}
