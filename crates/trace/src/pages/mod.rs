//! The two pages. Each is one file that loads nothing, and puts text from apps only into text nodes.

use std::collections::BTreeMap;
use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::json;

use crate::Trace;
use crate::format::PICTURES;
use crate::replay::{self, Language};

fn page(title: &str, body: &str, script: &str) -> String {
    let (style, steps) = (include_str!("style.css"), include_str!("steps.js").replace("export ", ""));
    let script = script.split_once("./steps.js\";").map_or(script, |(_import, rest)| rest);
    let policy = "default-src 'none'; img-src data: blob:; style-src 'unsafe-inline'; script-src 'unsafe-inline'; \
        connect-src 'self'";
    format!(
        r#"<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="{policy}">
<link rel="icon" href="data:,">
<title>{title}</title>
<style>{style}</style>
{body}
<script type="module">{steps}{script}</script>
</html>
"#
    )
}

/// The page of `deskhand view`.
pub fn view() -> String {
    page("deskhand view", include_str!("view.html"), include_str!("view.js"))
}

/// The page of a trace, with its pictures and its scripts inside.
pub fn trace(trace: &Trace) -> String {
    let mut images = BTreeMap::new();
    for picture in trace.entries.iter().flat_map(|entry| entry.before.iter().chain(&entry.after)) {
        images.entry(&picture.file).or_insert_with(|| image(&trace.folder, &picture.file));
    }
    let data = json!({
        "steps": trace.entries,
        "damaged": trace.damaged,
        "images": images,
        "scripts": {
            "replay.mjs": replay::script(trace, Language::JavaScript),
            "replay.py": replay::script(trace, Language::Python),
        },
    });
    let data = data.to_string().replace('<', "\\u003c");
    let body = format!(r#"{}<script type="application/json" id="data">{data}</script>"#, include_str!("trace.html"));
    page("deskhand trace", &body, include_str!("trace.js"))
}

/// A trace may come from somebody else, so it cannot name a file outside its folder.
fn image(folder: &Path, name: &str) -> Option<String> {
    let (stem, kind) = name.split_once('.')?;
    let path = folder.join(PICTURES).join(name);
    let plain = stem.chars().all(|letter| letter.is_ascii_alphanumeric()) && ["png", "jpeg"].contains(&kind);
    let bytes = (plain && path.symlink_metadata().ok()?.is_file()).then(|| std::fs::read(path).ok())??;
    Some(format!("data:image/{kind};base64,{}", BASE64_STANDARD.encode(bytes)))
}
