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

pub struct Column {
    toolkit: String,
    compositor: Option<Compositor>,
    cells: Vec<(&'static str, &'static str)>,
}

impl Column {
    pub fn new(toolkit: &str) -> Self {
        Self { toolkit: toolkit.to_owned(), compositor: None, cells: Vec::new() }
    }

    /// Each compositor has a table of its own, under a heading in `wayland.md`.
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
        let whole = std::fs::read_to_string(&path).unwrap();
        let heading = self.compositor.map(|compositor| format!("{} actions", compositor.name()));
        let is_ours = |part: &&str| heading.as_ref().is_none_or(|heading| part.to_lowercase().starts_with(heading));
        let page = whole.split("\n### ").find(is_ours).unwrap().to_owned();
        let split =
            |line: &str| line.trim_matches('|').split('|').map(|cell| cell.trim().to_owned()).collect::<Vec<_>>();
        let header = split(page.lines().find(|line| line.starts_with("| Action")).unwrap());
        let column = header.iter().position(|name| name.to_lowercase().replace(' ', "") == self.toolkit).unwrap();
        let mut updated = page.clone();
        for (action, cell) in self.cells {
            let line = page.lines().find(|line| line.starts_with(&format!("| {action} |")));
            let line = line.unwrap_or_else(|| panic!("{path} has no row {action:?}"));
            let mut cells = split(line);
            // A dash in a compositor's table claims nothing.
            if self.compositor.is_some() && cells[column] == "-" && std::env::var_os("DESKHAND_UPDATE_DOCS").is_none() {
                continue;
            }
            cells[column] = cell.to_owned();
            updated = updated.replace(line, &format!("| {} |", cells.join(" | ")));
        }
        if std::env::var_os("DESKHAND_UPDATE_DOCS").is_some() {
            return std::fs::write(path, whole.replacen(&page, &updated, 1)).unwrap();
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
