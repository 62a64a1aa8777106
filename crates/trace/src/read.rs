//! Reads a trace folder: all its clients' steps in order, each with its pictures.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader};
use std::path::{Path, PathBuf};

use deskhand_core::{Code, Result};
use serde::Serialize;

use crate::format::{Line, Picture, Step, VERSION};

#[derive(Debug, Default)]
pub struct Trace {
    pub(crate) folder: PathBuf,
    pub(crate) entries: Vec<Entry>,
    /// Lines that were cut off or cannot be read.
    pub damaged: usize,
}

#[derive(Debug, Serialize)]
pub(crate) struct Entry {
    /// Window ids belong to one client.
    pub client: usize,
    #[serde(flatten)]
    pub step: Step,
    /// The latest picture of its window from before it began.
    pub before: Option<Picture>,
    /// The last one taken before another step ended.
    pub after: Option<Picture>,
}

pub(crate) fn trace_files(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let paths = fs::read_dir(folder)?.flatten().map(|entry| entry.path());
    let mut paths: Vec<_> =
        paths.filter(|path| path.extension().is_some_and(|it| it == "jsonl") && path.is_file()).collect();
    paths.sort();
    Ok(paths)
}

impl Trace {
    /// Opens a folder, or one client's file in it.
    pub fn open(path: &Path) -> Result<Self> {
        let unreadable = |error: io::Error| {
            Code::NotFound.because(format!("cannot read {}: {error}; name the folder of --trace", path.display()))
        };
        let (folder, files) = match path.parent().filter(|_| path.is_file()) {
            Some(folder) => (folder, vec![path.to_owned()]),
            None => (path, trace_files(path).map_err(unreadable)?),
        };
        let mut trace = Self { folder: folder.to_owned(), ..Self::default() };
        for (client, file) in files.iter().enumerate() {
            let (mut steps, mut pictures) = (Vec::new(), Vec::new());
            let lines = BufReader::new(File::open(file).map_err(unreadable)?).split(b'\n');
            for (index, line) in lines.enumerate() {
                let line = line.map_err(unreadable)?;
                let line = String::from_utf8_lossy(&line);
                match serde_json::from_str(line.trim_start_matches('\u{feff}')) {
                    Ok(Line::Trace { version }) if version > VERSION => {
                        let message = format!("{} is a trace of version {version}; update deskhand", file.display());
                        return Err(Code::Unsupported.because(message));
                    }
                    Ok(Line::Trace { .. }) => {}
                    // Another program's file.
                    Err(error) if index == 0 && error.is_data() => break,
                    Ok(Line::Step(step)) => steps.push(*step),
                    Ok(Line::Picture(picture)) => pictures.push(picture),
                    Err(_) => trace.damaged += usize::from(!line.trim().is_empty()),
                }
            }
            trace.entries.extend(illustrate(client, steps, &pictures));
        }
        if trace.entries.is_empty() {
            let message =
                format!("{} holds no recorded step; record some with `deskhand mcp --trace DIR`", path.display());
            return Err(Code::NotFound.because(message));
        }
        trace.entries.sort_by(|a, b| (a.step.began + a.step.ms).total_cmp(&(b.step.began + b.step.ms)));
        Ok(trace)
    }

    pub fn steps(&self) -> usize {
        self.entries.len()
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }
}

/// `pictures` are in the order in which they were taken.
fn illustrate(client: usize, steps: Vec<Step>, pictures: &[Picture]) -> Vec<Entry> {
    fn subject(picture: &Picture) -> Option<&str> {
        picture.window.as_ref().map(|window| window.id.as_str())
    }
    let (mut latest, mut next) = (HashMap::new(), 0);
    let entry = |step: Step| {
        while let Some(picture) = pictures.get(next).filter(|picture| picture.after < step.number) {
            latest.insert(subject(picture), picture);
            next += 1;
        }
        let own = step.window.as_ref().filter(|_| !step.on_display).map(|window| window.id.as_str());
        let later = &pictures[next..];
        let batch = || later.iter().take_while(|picture| picture.after == later[0].after);
        let opened = |picture: &&Picture| {
            subject(picture).is_some_and(|id| step.text.contains(&format!("\nopened window {id} ")))
        };
        let after = batch()
            .filter(opened)
            .last()
            .or(batch().filter(|picture| subject(picture) == own).last())
            .or(batch().last());
        Entry { client, before: latest.get(&own).copied().cloned(), after: after.cloned(), step }
    };
    steps.into_iter().map(entry).collect()
}
