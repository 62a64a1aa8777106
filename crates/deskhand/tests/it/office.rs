//! LibreOffice's column of the matrix, as whole tasks in Calc and Writer with the saved file as the witness.

use std::fs;
use std::path::PathBuf;

use deskhand_testkit::{Cover, Desktop, Mcp, Process, Reply, until};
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
        let namespaces = ["office", "table", "text"]
            .map(|name| format!(r#"xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0""#));
        let root = format!(
            r#"{} office:version="1.3" office:mimetype="application/vnd.oasis.opendocument.{kind}""#,
            namespaces.join(" ")
        );
        let document = format!(
            "<office:document {root}><office:body><office:{kind}>{body}</office:{kind}></office:body></office:document>"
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

#[test]
fn a_formula_goes_into_a_sheet_of_5000_rows() {
    let row = |number| {
        format!(
            r#"<table:table-row><table:table-cell office:value-type="float" office:value="{number}"/></table:table-row>"#
        )
    };
    let sheet = format!("<table:table>{}</table:table>", (1..=5000).map(row).collect::<String>());
    let mut calc = Office::open("big.fods", "spreadsheet", &sheet, r#"cell "A1""#);
    calc.step("set text", "set", json!({"target": r#"cell "C2""#, "value": "=SUM(A1:A5000)"})).shows("12502500");
    calc.mcp.ok("observe", json!({"target": "table", "offset": 4990})).shows(r#"row "5000""#).shows("(rows 4991-");
    calc.step("click a row", "click", json!({"target": r#"cell "A3""#}));
    calc.step("key", "key", json!({"keys": "Delete"})).shows("12502497");
    calc.step("context menu", "click", json!({"target": r#"cell "A5""#, "button": "right", "menu": ["Cut"]}));
    calc.step("scroll a table", "scroll", json!({"direction": "down"})).lacks("(rows 1-").shows("(rows ");
    calc.save(r#"office:value="12502492""#);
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
