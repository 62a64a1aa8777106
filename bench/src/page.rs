//! Keeps the table in `docs/performance.md`.

use std::fs;

use crate::sections::SECTIONS;
use crate::table::{HEAD, heading};

const BEGIN: &str = "<!-- cargo xtask bench: begin -->\n";
const END: &str = "<!-- cargo xtask bench: end -->";

/// Replaces the section that `lines` begin, and keeps the others.
pub fn write(lines: &[String]) {
    let path = crate::workspace("docs/performance.md");
    let page = fs::read_to_string(&path).unwrap();
    let (before, rest) = page.split_once(BEGIN).expect("the page marks where the table begins");
    let (old, after) = rest.split_once(END).expect("the page marks where the table ends");
    let section = |heading: String| match heading == lines[0] {
        true => lines.iter().map(String::as_str).collect::<Vec<_>>(),
        false => {
            let rows = old.lines().skip_while(|line| *line != heading);
            rows.take_while(|line| *line == heading || line.starts_with("| ") && !line.starts_with("| **")).collect()
        }
    };
    let table = SECTIONS.map(|each| section(heading(each.title))).concat().join("\n");
    fs::write(path, format!("{before}{BEGIN}{}\n\n{HEAD}\n{table}\n{END}{after}", machine())).unwrap();
}

fn machine() -> String {
    let field = |file: &str, name: &str| {
        let text = fs::read_to_string(file).unwrap_or_default();
        let value = text.lines().find_map(|line| line.strip_prefix(name));
        value.unwrap_or("unknown").trim_matches(['\t', ' ', ':', '"']).to_owned()
    };
    let cores = std::thread::available_parallelism().map_or(0, usize::from);
    let (processor, system) = (field("/proc/cpuinfo", "model name"), field("/etc/os-release", "PRETTY_NAME="));
    format!("Measured on {cores} cores of {processor}, under {system}.")
}
