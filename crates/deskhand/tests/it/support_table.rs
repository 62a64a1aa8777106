//! The table of actions by toolkit in the docs. Tests check it, and rewrite it when `DESKHAND_UPDATE_DOCS` is set.

use std::sync::Mutex;

use deskhand_testkit::{Compositor, Reply};

const DOCS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs");

/// What a reply means for the person at the desktop.
pub fn cell(reply: &Reply) -> &'static str {
    match reply.text.lines().next().unwrap_or_default() {
        _ if reply.is_error => "refused",
        first if first.contains("(takeover)") => "takeover",
        _ => "background",
    }
}

/// A cell has sway's outcome, and then those that differ from it: `takeover; KWin: refused`.
fn revised(cell: &str, compositor: Option<Compositor>, outcome: &str) -> String {
    let mut parts: Vec<String> = cell.split("; ").map(str::to_owned).collect();
    let name = match compositor {
        Some(Compositor::Gnome) => "GNOME",
        Some(Compositor::Kwin) => "KWin",
        _ => return [&[outcome.to_owned()], &parts[1..]].concat().join("; "),
    };
    parts.retain(|part| !part.starts_with(name));
    if parts[0] != outcome {
        parts.push(format!("{name}: {outcome}"));
    }
    parts[1..].sort();
    parts.join("; ")
}

pub struct Column {
    toolkit: String,
    compositor: Option<Compositor>,
    cells: Vec<(&'static str, &'static str)>,
}

impl Column {
    pub fn new(toolkit: &str) -> Self {
        Self { toolkit: toolkit.to_owned(), compositor: None, cells: Vec::new() }
    }

    /// The compositors share a table in `wayland.md`.
    pub fn on(self, compositor: Option<Compositor>) -> Self {
        Self { compositor, ..self }
    }

    pub fn add(&mut self, action: &'static str, cell: &'static str) {
        self.cells.push((action, cell));
    }

    pub fn check(self) {
        static WRITING: Mutex<()> = Mutex::new(());
        let _alone = WRITING.lock();
        let path = format!("{DOCS}/{}.md", if self.compositor.is_some() { "wayland" } else { "toolkits" });
        let page = std::fs::read_to_string(&path).unwrap();
        let split =
            |line: &str| line.trim_matches('|').split('|').map(|cell| cell.trim().to_owned()).collect::<Vec<_>>();
        let header = split(page.lines().find(|line| line.starts_with("| Action")).unwrap());
        let column = header.iter().position(|name| name.to_lowercase().replace(' ', "") == self.toolkit).unwrap();
        let mut updated = page.clone();
        for (action, cell) in self.cells {
            let line = page.lines().find(|line| line.starts_with(&format!("| {action} |")));
            let line = line.unwrap_or_else(|| panic!("{path} has no row {action:?}"));
            let mut cells = split(line);
            cells[column] = revised(&cells[column], self.compositor, cell);
            updated = updated.replace(line, &format!("| {} |", cells.join(" | ")));
        }
        if std::env::var_os("DESKHAND_UPDATE_DOCS").is_some() {
            return std::fs::write(path, updated).unwrap();
        }
        let differing: Vec<_> = updated.lines().filter(|line| !page.contains(line)).collect();
        assert!(
            differing.is_empty(),
            "{path} differs from this run in its {} column:\n{}",
            self.toolkit,
            differing.join("\n")
        );
    }
}
