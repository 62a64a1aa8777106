//! What a model would have to read for five whole tasks. The same steps go to deskhand and to cua-driver.

use deskhand_testkit::{Desktop, Toolkit, Value, XWindow, json};

use super::desktop;
use super::reading::await_landmark;
use crate::drivers::{Driver, Step, Who};
use crate::measure::{confirm, survive};
use crate::stage::witness;
use crate::table::{Cell, Row, Target};

struct Agent<'a> {
    desktop: &'a Desktop,
    driver: Box<dyn Driver + 'a>,
    window: XWindow,
    /// Of the whole results, and of their text alone.
    bytes: [usize; 2],
}

impl Agent<'_> {
    fn step(&mut self, tool: &'static str, args: Value, sees: &str) {
        let sample = self.driver.step(&self.window, &Step::new(tool, args, sees)).expect("it has the tool");
        self.bytes = [self.bytes[0] + sample.bytes, self.bytes[1] + sample.text.len()];
    }

    fn turn_to(&mut self, title: &str) {
        self.window = XWindow { title: title.into(), ..self.desktop.observer().window(title) };
    }

    /// How every task begins.
    fn find(&mut self, title: &str, landmark: &str) {
        self.turn_to(title);
        await_landmark(self.desktop, &self.window, landmark);
        self.step("list", json!({}), title);
        self.step("observe", json!({}), landmark);
    }

    fn click(&mut self, target: &str, sees: &str) {
        self.step("click", json!({ "target": target }), sees);
    }

    fn fill(&mut self, tool: &'static str, target: &str, text: &str) {
        self.step(tool, json!({"target": target, if tool == "set" { "value" } else { "text" }: text}), text);
    }
}

fn form(agent: &mut Agent, toolkit: Toolkit) {
    let app = witness(agent.desktop, toolkit, 100);
    agent.find(&app.title, "Add one");
    agent.fill("type", r#"textfield "Name""#, "Ada Lovelace");
    agent.fill("type", r#"textarea "Notes""#, "Call back on Monday");
    agent.click(r#"checkbox "Subscribe""#, "");
    agent.click(r#"button "Add one""#, "Count: 1");
    let record = || json!(["Name", "Notes", "Subscribe", "Count"].map(|name| app.value(name)));
    confirm("the form", || record() == json!(["Ada Lovelace", "Call back on Monday", true, 1]));
}

fn dialog(agent: &mut Agent) {
    let app = witness(agent.desktop, Toolkit::Qt6, 100);
    agent.find(&app.title, "Add one");
    agent.click(r#"button "Open dialog""#, "");
    agent.turn_to("Question");
    agent.fill("set", r#"textfield "Answer""#, "forty-two");
    agent.click(r#"button "OK""#, "");
    confirm("the answer", || app.value("Answer") == "forty-two" && app.value("Dialog") == "OK");
}

fn edit(agent: &mut Agent) {
    let file = agent.desktop.file("list.txt");
    std::fs::write(&file, "").unwrap();
    let _app = agent.desktop.launch("mousepad", &["list.txt"], "list.txt");
    agent.find("list.txt", "File");
    agent.fill("type", "textarea", "Buy oat milk");
    agent.step("menu", json!({"path": ["File", "Save"]}), "");
    confirm("the file", || std::fs::read_to_string(&file).unwrap().trim() == "Buy oat milk");
}

fn calculate(agent: &mut Agent) {
    let _app = agent.desktop.launch("galculator", &[], "galculator");
    agent.find("galculator", "sqrt");
    for key in ["3", "7", "*", "4", "1"] {
        agent.click(&format!(r#"button "{key}""#), "");
    }
    agent.click(r#"button "=""#, "1517");
}

type Task = fn(&mut Agent);

const TASKS: [(&str, Task); 5] = [
    ("Fill in a GTK 3 form", |agent| form(agent, Toolkit::Gtk3)),
    ("Fill in a web form in Chromium", |agent| form(agent, Toolkit::Chromium)),
    ("Answer a Qt 6 dialog", dialog),
    ("Write and save a note in Mousepad", edit),
    ("Multiply in galculator", calculate),
];

fn attempt(task: Task, who: Who) -> Option<[usize; 2]> {
    survive(|| {
        let desktop = desktop();
        let mut agent =
            Agent { desktop: &desktop, driver: who.start(&desktop), window: XWindow::default(), bytes: [0; 2] };
        task(&mut agent);
        agent.bytes
    })
}

pub fn rows() -> Vec<Row> {
    let rivals: Vec<_> = [Who::DESKHAND, Who::Cua].into_iter().filter(|who| who.takes_part()).collect();
    let results = TASKS.map(|(_, task)| rivals.iter().map(|who| attempt(task, *who)).collect::<Vec<_>>());
    let sum = |tasks: &[Vec<Option<[usize; 2]>>], part: usize| {
        let total = |rival: usize| tasks.iter().map(|task| Some(task[rival]?[part] as f64)).sum::<Option<f64>>();
        (0..rivals.len()).map(|rival| total(rival).map_or(Cell::Failed, Cell::Figure)).collect::<Vec<_>>()
    };
    let each = TASKS.iter().zip(results.chunks(1)).map(|((name, _), task)| Row::new(*name, sum(task, 0)));
    let finished: Vec<_> = results.iter().filter(|task| task[1..].iter().all(Option::is_some)).cloned().collect();
    let all = if finished.len() == TASKS.len() {
        "All five".into()
    } else {
        format!("The {} that cua-driver finished", finished.len())
    };
    let totals = [
        Row::new(&all, sum(&finished, 0)).target(Target::Lead(5.0)),
        Row::new("The same without cua-driver's `structuredContent`", sum(&finished, 1)),
    ];
    each.chain(totals).collect()
}
