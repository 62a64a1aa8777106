//! `version-1` is a real trace of the first release. Never change it: every later release must open it whole.

use std::fs;
use std::path::{Path, PathBuf};

use deskhand_core::Code;
use deskhand_trace::replay::{Language, script};
use deskhand_trace::{Trace, pages};
use serde_json::Value;

fn sample() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/version-1")
}

fn text() -> String {
    fs::read_to_string(sample().join("1799063883355-1-0.jsonl")).unwrap()
}

fn shown(trace: &Trace) -> Value {
    let page = pages::trace(trace);
    serde_json::from_str(page.split_once(r#"id="data">"#).unwrap().1.split_once("</script>").unwrap().0).unwrap()
}

fn open(content: impl AsRef<[u8]>) -> (tempfile::TempDir, deskhand_core::Result<Trace>) {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("a.jsonl"), content).unwrap();
    fs::write(folder.path().join("other.jsonl"), "{\"of\": \"another program\"}\n[]\n").unwrap();
    let trace = Trace::open(folder.path());
    (folder, trace)
}

#[test]
fn version_1_opens_whole() {
    let trace = Trace::open(&sample()).unwrap();
    assert_eq!((trace.steps(), trace.damaged), (8, 0));
    let data = shown(&trace);
    let lines: Vec<Value> = text().lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    for (index, recorded) in lines.iter().filter_map(|line| line["step"].as_object()).enumerate() {
        recorded.iter().for_each(|(name, value)| assert_eq!(&data["steps"][index][name], value, "{name} of {index}"));
    }
    for picture in lines.iter().filter_map(|line| line.get("picture")) {
        let step = picture["after"].as_u64().unwrap() as usize;
        assert_eq!(&data["steps"][step - 1]["after"], picture);
        assert!(
            data["images"][picture["file"].as_str().unwrap()]
                .as_str()
                .unwrap()
                .starts_with("data:image/png;base64,iVBOR")
        );
    }
    assert_eq!(data["steps"][6]["before"]["after"], 6);
    let steps = r#"
secret1 = secret("REPLAY_SECRET_1", "`value` of step 3 (set)")
window1 = find(1, "zenity", "Sign in")
step(2, "type", {"window": window1, "target": "textfield #1", "text": "Zoë"})
step(3, "set", {"window": window1, "value": secret1, "target": "textfield #2"})
# Step 4 (click) is left out: it failed with NOT_FOUND (sent: no).
step(6, "click", {"window": window1}, points=[[20, 20]], size=[331, 227])
step(7, "click", {"window": window1, "target": 'button "OK"'}, changes=True)
"#;
    let script = script(&trace, Language::Python);
    assert!(script.ends_with(steps), "{script}");
}

#[test]
fn a_trace_cut_off_anywhere_opens_up_to_there() {
    let text = text();
    let inside_a_letter = text.find('ë').unwrap() + 1;
    for end in (0..text.len()).step_by(37).chain([inside_a_letter]) {
        let kept = &text.as_bytes()[..end];
        let whole = |line: &&[u8]| line.starts_with(b"{\"step\"") && serde_json::from_slice::<Value>(line).is_ok();
        let expected = kept.split(|byte| *byte == b'\n').filter(whole).count();
        assert_eq!(open(kept).1.map_or(0, |trace| trace.steps()), expected, "cut at {end}");
    }
    assert_eq!(open(&text.as_bytes()[..inside_a_letter]).1.unwrap().damaged, 1);
}

#[test]
fn line_ends_and_later_fields_do_no_harm_and_a_later_version_is_refused() {
    let edited = format!("\u{feff}{}\r\n", text().replace('\n', "\r\n").replace("\"tool\"", "\"new\":1,\"tool\""));
    let trace = open(edited).1.unwrap();
    assert_eq!((trace.steps(), trace.damaged), (8, 0));
    assert_eq!(open(text().replace("\"version\":1", "\"version\":2")).1.unwrap_err().code, Code::Unsupported);
}

#[test]
fn a_trace_cannot_pull_in_other_files() {
    let (folder, trace) = open(text().replace("d7472cc56b9b03fe.png", "../outside.png"));
    fs::create_dir(folder.path().join("pictures")).unwrap();
    fs::write(folder.path().join("outside.png"), "private").unwrap();
    assert_eq!(shown(&trace.unwrap())["images"].get("../outside.png"), Some(&Value::Null));
}
