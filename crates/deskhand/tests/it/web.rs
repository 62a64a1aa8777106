//! Controls that web pages build themselves, out of elements with no role.

use std::fs;

use deskhand_testkit::Toolkit;
use serde_json::json;

const PAGE: &str = r#"
<div class="icon trash" style="width: 20px; height: 20px" onclick="log('Icon', true)"></div>
<input aria-label="Departure" readonly onclick="log('Picker', true)">
<input aria-label="Guess" type="number" oninput="log('Guess', this.value)">
<textarea aria-label="Notes" onselect="log('From', this.selectionStart)">one two three</textarea>
<div role="menu" onclick="log('Picked', window.active ?? 'nothing')">
  <div role="menuitem" onmouseover="active = 'Open'">Open</div>
</div>
<div style="height: 60px; overflow: auto">
  <div style="height: 50px"></div>
  <ul style="margin: 0"><li style="height: 100px" onclick="log('Cut off', true)">Last</ul>
</div>
<div style="height: 100px"></div>
<p>Run <code>make</code> as <b>root</b>, see <a href="/">the notes</a>.</p>
<ul><li><a href="/">Home</a></ul>"#;

#[test]
fn a_pages_own_controls_are_seen_and_reached() {
    let desktop = crate::desktop();
    let page = desktop.file("controls.html");
    fs::write(&page, PAGE).unwrap();
    let app = desktop.fixture(Toolkit::Chromium).arg(&format!("--page={}", page.display())).start();
    let mut mcp = desktop.mcp(&[]);
    mcp.ok("wait", json!({"window": app.title, "target": r#"link "Home""#, "timeout": 50}));
    let tree = mcp.ok("observe", json!({"window": app.title}));
    tree.shows(r#"group ".icon.trash""#).lacks(r#"item "Home""#);
    tree.shows(r#"paragraph "Run make as root, see the notes.""#).shows(r#"link "the notes""#).lacks(r#"text "root""#);

    for (target, record) in [(r#"".icon.trash""#, "Icon"), ("Departure", "Picker"), (r#"item "Last""#, "Cut off")] {
        mcp.ok("click", json!({"target": target}));
        app.expect(record, true);
    }
    mcp.ok("click", json!({"target": r#"menuitem "Open""#}));
    app.expect("Picked", "Open");
    mcp.ok("set", json!({"target": "Guess", "value": "4"}));
    app.expect("Guess", "4");
    mcp.ok("select", json!({"target": "Notes", "text": "two"}));
    app.expect("From", 4);
    mcp.ok("select", json!({"target": "document", "text": "root"}));
}

#[test]
fn the_end_of_a_page_that_no_read_can_hold_is_found_and_reached() {
    let desktop = crate::desktop();
    let page = desktop.file("long.html");
    let entry =
        |number| format!(r#"<p>Entry {number}</p><a href="javascript:log('Link', {number})"><b>Open {number}</b></a>"#);
    fs::write(&page, (1..=4500).map(entry).collect::<String>()).unwrap();
    let app = desktop.fixture(Toolkit::Chromium).arg(&format!("--page={}", page.display())).start();
    let mut mcp = desktop.mcp(&[]);
    mcp.ok("wait", json!({"window": app.title, "text": "Open 3", "timeout": 50}));
    let found = mcp.ok("observe", json!({"window": app.title, "query": "4400"}));
    found.shows("searched only in part").shows(r#"paragraph "Entry 4400""#).lacks(r#"text "Open 4400""#);
    mcp.ok("click", json!({"target": r#"link "Open 4400""#}));
    app.expect("Link", 4400);
}

#[test]
fn firefox_gives_whole_sentences_and_outlives_reads_of_combo_boxes_that_come_and_go() {
    const CHURN: &str = r#"
    <select aria-label="Size"><option>Small<optgroup label="Big"><option selected>Large</select>
    <p>Run <code>make</code> <em>twice</em>.</p>
    <div id="box"></div>
    <script>setInterval(() => box.innerHTML = '<select><option>Brief</select>'.repeat(20), 20)</script>"#;
    let desktop = crate::desktop();
    let page = desktop.file("churn.html");
    fs::write(&page, CHURN).unwrap();
    let app = desktop.fixture(Toolkit::Firefox).arg(&format!("--page={}", page.display())).start();
    let mut mcp = desktop.mcp(&[]);
    mcp.ok("wait", json!({"window": app.title, "target": r#"combobox "Size""#, "timeout": 50}));
    mcp.ok("observe", json!({"window": app.title})).shows(r#"paragraph "Run make twice.""#);
    for _ in 0..20 {
        assert!(mcp.ok("observe", json!({"window": app.title})).line(r#"combobox "Size""#).contains(r#": "Large""#));
    }
}
