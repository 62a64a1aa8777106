//! LibreOffice's column of the matrix, as whole tasks in Calc and Writer with the saved file as the witness.

use std::fs;
use std::path::PathBuf;

use deskhand_testkit::{CANVAS_COLOUR, Cover, Desktop, Mcp, Process, Reply, until};
use serde_json::{Value, json};

use crate::support_table::{Column, cell};

struct Office {
    mcp: Mcp,
    column: Column,
    cover: Cover,
    file: PathBuf,
    _app: Process,
    _desktop: Desktop,
}

impl Office {
    fn open(name: &str, kind: &str, body: &str, landmark: &str) -> Self {
        let desktop = crate::desktop();
        let file = desktop.file(name);
        let namespaces = ["office", "table", "text", "style"]
            .map(|name| format!(r#"xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0""#));
        let root = format!(
            r#"{} xmlns:fo="urn:oasis:names:tc:opendocument:xmlns:xsl-fo-compatible:1.0" office:version="1.3" office:mimetype="application/vnd.oasis.opendocument.{kind}""#,
            namespaces.join(" ")
        );
        let fill = r##"<style:table-cell-properties fo:background-color="#01c87b"/>"##;
        let style = format!(r#"<style:style style:name="canvas" style:family="table-cell">{fill}</style:style>"#);
        let styles = format!("<office:automatic-styles>{style}</office:automatic-styles>");
        let document = format!(
            "<office:document {root}>{styles}<office:body><office:{kind}>{body}</office:{kind}></office:body></office:document>"
        );
        fs::write(&file, format!("<?xml version=\"1.0\"?>{document}")).unwrap();
        // A careless read of a sheet takes all the memory there is.
        let capped = [
            "--as=6000000000",
            "env",
            "SAL_USE_VCLPLUGIN=gtk3",
            "soffice",
            "--norestore",
            "--nologo",
            file.to_str().unwrap(),
        ];
        let app = desktop.launch("prlimit", &capped, name);
        let mut mcp = desktop.mcp(&[]);
        mcp.ok("wait", json!({"window": name, "target": landmark, "timeout": 50}));
        Self { mcp, column: Column::new("libreoffice"), cover: desktop.cover(), file, _app: app, _desktop: desktop }
    }

    #[track_caller]
    fn step(&mut self, action: &'static str, tool: &str, arguments: Value) -> Reply {
        let reply = self.mcp.ok(tool, arguments);
        self.column.add(action, cell(&reply));
        reply
    }

    #[track_caller]
    fn dialog(&mut self, path: &[&str], title: &str) {
        self.mcp.ok("menu", json!({"path": path}));
        self.mcp.ok("wait", json!({"window": title, "target": r#"button "OK""#, "timeout": 50}));
    }

    #[track_caller]
    fn answer(&mut self, title: &str) {
        self.step("answer a modal dialog", "click", json!({"target": r#"button "OK""#}));
        self.mcp.ok("wait", json!({"window": title, "gone": true}));
        self.mcp.ok("observe", json!({"window": self.file.file_name().unwrap().to_str()}));
    }

    /// Saves, and gives the file once it has these words.
    fn save(mut self, words: &str) -> String {
        self.step("shortcut", "key", json!({"keys": "ctrl+s"}));
        let saved = || fs::read_to_string(&self.file).unwrap_or_default();
        until("the file is saved", || saved().contains(words) && saved().trim_end().ends_with("</office:document>"));
        self.cover.assert_undisturbed();
        let saved = saved();
        self.column.check();
        saved
    }
}

/// Each cell of column A has its row's number. A5 to A10 have the colour of a canvas, and A12 a comment.
fn sheet(rows: usize) -> String {
    let row = |number| {
        let style = if (5..=10).contains(&number) { r#"table:style-name="canvas""# } else { "" };
        let comment = if number == 12 { "<office:annotation><text:p>A dozen</text:p></office:annotation>" } else { "" };
        let cell = format!(r#"{style} office:value-type="float" office:value="{number}""#);
        format!("<table:table-row><table:table-cell {cell}>{comment}</table:table-cell></table:table-row>")
    };
    format!("<table:table>{}</table:table>", (1..=rows).map(row).collect::<String>())
}

#[test]
fn a_formula_goes_into_a_sheet_of_5000_rows() {
    let mut calc = Office::open("big.fods", "spreadsheet", &sheet(5000), r#"cell "A1""#);
    calc.step("set text", "set", json!({"target": r#"cell "C2""#, "value": "=SUM(A1:A5000)"})).shows("12502500");
    calc.mcp.ok("observe", json!({"target": "table", "offset": 4990})).shows(r#"row "5000""#).shows("(rows 4991-");
    calc.step("click a row", "click", json!({"target": r#"cell "A3""#}));
    calc.step("key", "key", json!({"keys": "Delete"})).shows("12502497");
    calc.step("context menu", "click", json!({"target": r#"cell "A5""#, "button": "right", "menu": ["Cut"]}));
    calc.step("scroll a table", "scroll", json!({"direction": "down"})).lacks("(rows 1-").shows("(rows ");
    calc.save(r#"office:value="12502492""#);
}

#[test]
fn calcs_cells_take_every_gesture_and_its_dialogs_every_value() {
    let mut calc = Office::open("small.fods", "spreadsheet", &sheet(12), r#"cell "A1""#);
    calc.mcp.ok("perform", json!({"action": "place", "bounds": [100, 100, 700, 560]}));
    calc.mcp.ok("set", json!({"target": r#"cell "C1""#, "value": "=SUM(A1:A12)"})).shows("78");
    let delete = |calc: &mut Office, sum: u32| {
        calc.mcp.ok("key", json!({"keys": "Delete"}));
        calc.mcp.ok("wait", json!({"target": format!(r#"cell "C1": "{sum}""#)}));
    };
    calc.mcp.ok("click", json!({"target": r#"cell "A2""#}));
    calc.step("click a row with ctrl", "click", json!({"target": r#"cell "A4""#, "modifiers": ["ctrl"]}));
    delete(&mut calc, 72);
    calc.step("double-click a row", "click", json!({"target": r#"cell "A3""#, "count": 2})).shows(r#"button "Accept""#);
    calc.mcp.ok("key", json!({"keys": "End 0 Return"}));
    calc.mcp.ok("wait", json!({"target": r#"cell "C1": "99""#}));

    let [x, y, _, height] =
        calc.mcp.ok("screenshot", json!({"window": "small.fods"})).image().find(CANVAS_COLOUR).unwrap();
    let at = |row: u32| [x + 20, y + (2 * (row - 5) + 1) * height / 12];
    let pixel = |row, mut arguments: Value| {
        [arguments["x"], arguments["y"]] = at(row).map(Value::from);
        arguments
    };
    calc.step("click a pixel", "click", pixel(10, json!({})));
    delete(&mut calc, 89);
    calc.step("hold the button", "click", pixel(5, json!({"hold": 0.05})));
    delete(&mut calc, 84);
    calc.step("drag along pixels", "drag", json!({"path": [at(7), at(9)]}));
    delete(&mut calc, 60);
    calc.step("hover", "click", pixel(12, json!({"count": 0}))).shows("A dozen");
    calc.step("wheel at a pixel", "scroll", pixel(6, json!({"direction": "down"}))).lacks("(rows 1-").shows("(rows ");

    calc.mcp.ok("set", json!({"target": r#"toolbar "Formula Tool Bar" > textfield"#, "value": "A1"}));
    calc.step("key in a field", "key", json!({"keys": "Return"}));
    calc.mcp.ok("wait", json!({"text": "Average: 1; Sum: 1"}));
    calc.dialog(&["Sheet", "Insert Cells"], "Insert Cells");
    calc.step("set a radio button", "set", json!({"target": r#"radio "Entire column""#, "value": "true"}));
    calc.answer("Insert Cells");
    calc.mcp.ok("wait", json!({"target": r#"cell "D1": "60""#}));

    calc.dialog(&["Format", "Cells"], "Format Cells");
    calc.mcp.ok("click", json!({"target": r#"tab "Alignment""#}));
    calc.step("set a combo box", "set", json!({"target": r#"combobox "Horizontal""#, "value": "right"}));
    calc.step("set a checkbox", "set", json!({"target": r#"checkbox "Shrink to fit cell size""#, "value": "true"}));
    calc.step("set a spin button", "set", json!({"target": r#"spinbutton "Degrees""#, "value": "15"}));
    calc.answer("Format Cells");

    calc.dialog(&["Tools", "Protect Sheet"], "Protect Sheet");
    calc.step("set a password", "set", json!({"target": r#"textfield "Password""#, "value": "hunter2"}));
    calc.mcp.ok("set", json!({"target": r#"textfield "Confirm""#, "value": "hunter2"}));
    calc.answer("Protect Sheet");
    let saved = calc.save("table:protection-key=");
    for look in [r#"fo:text-align="end""#, r#"style:shrink-to-fit="true""#, r#"style:rotation-angle="15""#] {
        assert!(saved.contains(look), "the file lacks {look}");
    }
}

#[test]
fn one_word_is_made_bold_in_writer() {
    let text = "<text:p>Make this word bold.</text:p><text:p>Lean on me.</text:p>";
    let mut writer = Office::open("letter.fodt", "text", text, "document");
    writer.step("select text", "select", json!({"target": "document", "text": "word"}));
    writer.step("click a button", "click", json!({"target": r#"button "Bold" #1"#}));
    writer.mcp.ok("select", json!({"target": "document", "text": "Lean"}));
    writer.step("menu bar", "menu", json!({"path": ["Format", "Text", "Italic"]}));
    writer.mcp.ok("select", json!({"target": "document", "text": "on", "prefix": "Lean", "caret": "end"}));
    writer.step("type", "type", json!({"text": " naïve 東京 🙂"})).lacks("unconfirmed");
    writer.step("paste", "type", json!({"text": " pasted", "paste": "text"}));
    let saved = writer.save("naïve 東京 🙂 pasted");
    assert!(saved.contains("Make this ") && saved.contains(" bold.") && !saved.contains("italic\" fo:font-weight"));
    for (word, look) in [("word", r#"fo:font-weight="bold""#), ("Lean", r#"fo:font-style="italic""#)] {
        let before = saved.split(&format!("\">{word}</text:span>")).next().unwrap();
        let style = saved.split(&format!(r#"<style:style style:name="{}""#, before.rsplit('"').next().unwrap())).nth(1);
        assert!(
            style.is_some_and(|style| style.split("</style:style>").next().unwrap().contains(look)),
            "{word} lacks {look}"
        );
    }
}
