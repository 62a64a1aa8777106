//! `deskhand trace`: a recorded run as a page or a script.

use std::io::Write;
use std::path::{Path, PathBuf};

use deskhand_core::{Code, Result};
use deskhand_trace::replay::{self, Language};
use deskhand_trace::{Trace, pages};

use crate::options::Options;
use crate::terminal::say;

#[derive(clap::Args)]
pub struct Args {
    /// The folder of --trace, or one client's file in it
    #[arg(value_name = "DIR", value_hint = clap::ValueHint::AnyPath)]
    folder: Option<PathBuf>,
    /// Open nothing, and write FILE.html (the page), or FILE.mjs or FILE.py (a script that replays the run)
    #[arg(long, short = 'o', visible_alias = "output", value_name = "FILE")]
    save: Vec<PathBuf>,
}

pub fn run(args: Args, options: &Options) -> Result<()> {
    let folder = args.folder.or(options.trace.clone());
    let folder = folder.ok_or_else(|| Code::InvalidArgument.because("name the folder that --trace recorded in"))?;
    let trace = Trace::open(&folder)?;
    if trace.damaged > 0 {
        eprintln!("{} line(s) of the trace are cut off or damaged, and left out", trace.damaged);
    }
    for file in &args.save {
        let content = match file.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            Some("html" | "htm") => pages::trace(&trace),
            Some("mjs" | "js") => replay::script(&trace, Language::JavaScript),
            Some("py") => replay::script(&trace, Language::Python),
            _ => return Err(Code::InvalidArgument.because(format!("{file:?} must end in .html, .mjs, .js or .py"))),
        };
        write_private(file, &content)?;
        say(format!("saved {} steps as {}", trace.steps(), file.display()));
    }
    if args.save.is_empty() {
        let page = trace.folder().join("trace.html");
        write_private(&page, &pages::trace(&trace))?;
        say(format!("{} steps are in {}", trace.steps(), page.display()));
        browse(&page);
    }
    Ok(())
}

/// Replaces a file at once with one that only this user can read.
pub fn write_private(path: &Path, content: &str) -> Result<()> {
    let write = || {
        let path = std::path::absolute(path)?;
        let mut file = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(&path))?;
        file.write_all(content.as_bytes())?;
        file.persist(path).map(drop).map_err(std::io::Error::from)
    };
    write().map_err(|error| {
        Code::PermissionDenied.because(format!(
            "cannot write {}: {}; choose another place",
            path.display(),
            error.kind()
        ))
    })
}

pub fn browse(page: &Path) {
    if let Err(error) = std::path::absolute(page).and_then(open::that_detached) {
        eprintln!("no browser started ({error}); open it in one yourself");
    }
}
