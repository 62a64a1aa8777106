//! The benchmark. A job that goes wrong panics, and becomes a marked cell of the table.
#![cfg(target_os = "linux")]

mod drivers;
mod measure;
mod page;
mod sections;
mod stage;
mod table;

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Instant;

use crate::sections::SECTIONS;
use crate::table::Row;

fn workspace(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name(path)
}

/// The deskhand that was built with this program, unless `DESKHAND_BIN` names another.
fn binary() -> PathBuf {
    std::env::var_os("DESKHAND_BIN")
        .map_or_else(|| std::env::current_exe().unwrap().with_file_name("deskhand"), Into::into)
}

pub fn main() -> ExitCode {
    let (flags, names): (Vec<_>, Vec<_>) = std::env::args().skip(1).partition(|word| word.starts_with('-'));
    let known = SECTIONS.map(|section| section.name);
    if flags.iter().any(|flag| !["--write", "--alone"].contains(&flag.as_str()))
        || names.iter().any(|name| !known.contains(&name.as_str()))
    {
        eprintln!("usage: cargo xtask bench [--write] [--alone] [SECTION]...\nsections: {}", known.join(" "));
        eprintln!("A whole run writes docs/performance.md; --write makes a part do so. --alone leaves out the peers.");
        return ExitCode::FAILURE;
    }
    let flag = |name: &str| flags.iter().any(|flag| flag == name);
    drivers::PEERS.set(!flag("--alone")).unwrap();
    let write = flag("--write") || names.is_empty() && flags.is_empty();
    std::panic::set_hook(Box::new(|panic| eprintln!("  ! {:.600}", panic.to_string().replace('\n', " "))));
    for section in SECTIONS.iter().filter(|section| names.is_empty() || names.iter().any(|name| name == section.name)) {
        let began = Instant::now();
        let rows = measure::survive(section.rows).unwrap_or_else(|| vec![Row::alone("All jobs", table::Cell::Failed)]);
        let lines = table::lines(section.title, &rows);
        println!("{}", lines.join("\n"));
        eprintln!("  {} took {} s", section.name, began.elapsed().as_secs());
        if write {
            page::write(&lines);
        }
    }
    ExitCode::SUCCESS
}
