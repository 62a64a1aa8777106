//! What a script can and cannot do, and how its end is told.

use std::sync::Arc;
use std::time::Duration;

use deskhand_core::command::Command;
use deskhand_core::outcome::Outcome;
use deskhand_core::{Code, Context, Driver, Error, Result, Sent, limits};
use deskhand_script::Scripted;
use parking_lot::Mutex;
use serde_json::{Value, json};

/// Notes each target that it clicks. `missing` is not found, `stop` meets the stop switch, and `wait` never ends.
#[derive(Default)]
struct Clicks(Mutex<Vec<String>>);

impl Driver for Clicks {
    fn execute(&self, command: &Command, context: &Context) -> Result<Outcome> {
        let target = command.arguments().get("target").and_then(Value::as_str).unwrap_or_default().to_owned();
        while command.name() == "wait" && !context.cancel.is_cancelled() {
            std::thread::sleep(Duration::from_millis(5));
        }
        match target.as_str() {
            _ if context.cancel.is_cancelled() => Err(Code::ControlStopped.because("cancelled")),
            _ if context.read_only => Err(Code::NotAllowed.because("read-only")),
            "missing" => Err(Code::NotFound.because("no such element")),
            "half" => Err(Code::Timeout.because("no answer").sent(Sent::Maybe)),
            "first" => Ok(Outcome { notice: Some("this desktop is private".into()), ..Outcome::default() }),
            "stop" => Err(Code::ControlStopped.because("the person stopped it")),
            _ => {
                self.0.lock().push(target.clone());
                Ok(format!("clicked {target}").into())
            }
        }
    }
}

struct Client {
    clicks: Arc<Clicks>,
    driver: Scripted,
}

impl Client {
    fn new() -> Self {
        let clicks = Arc::new(Clicks::default());
        Self { driver: Scripted::new(clicks.clone()), clicks }
    }

    fn call(&self, arguments: Value) -> Result<Outcome> {
        self.driver.execute(&Command::parse("run", arguments)?, &Context::default())
    }

    fn text(&self, code: &str) -> String {
        self.call(json!({"code": code})).unwrap().text
    }

    fn error(&self, code: &str) -> Error {
        self.call(json!({"code": code})).unwrap_err()
    }

    fn clicked(&self) -> Vec<String> {
        self.clicks.0.lock().clone()
    }
}

#[test]
fn a_script_gives_what_it_printed_and_its_value() {
    let client = Client::new();
    let outcome = client.call(json!({"code": "console.log('a', {b: 1});\r\nawait wait(1); return {n: [1]}"})).unwrap();
    assert_eq!(outcome.text, "a {\"b\":1}\n{\"n\":[1]}");
    assert_eq!((outcome.value, outcome.printed.as_str()), (Some(json!({"n": [1]})), "a {\"b\":1}\n"));
    assert_eq!(client.text("#!/usr/bin/env deskhand\nawait 'the last expression' // a comment"), "the last expression");
    assert_eq!(client.text("await computer.ref('e1').click()"), "the script ran 1 step and returned nothing");
    let odd = "const loop = {big: 1n, set: new Set([1]), half: '\\ud800'}; loop.self = loop; loop";
    assert_eq!(client.text(odd), "{\"big\":\"1\",\"set\":[1],\"half\":\"\u{fffd}\",\"self\":\"[circular]\"}");
}

#[test]
fn variables_last_between_calls_and_can_be_declared_again() {
    let client = Client::new();
    client.text("const save = computer.ref('e1'), {n} = {n: 2}; function twice(x) { return 2 * x } const wait = 1");
    assert_eq!(client.text("await save.click(); await wait(1); return twice(n)"), "4");
    client.error("const n = 5; throw new Error('late')");
    assert_eq!(client.text("n"), "5");
    assert_eq!(client.clicked(), ["e1"]);
    assert!(Client::new().error("n").message.contains("n is not defined"));
}

#[test]
fn a_syntax_error_runs_nothing() {
    let client = Client::new();
    let error = client.error("await computer.ref('e1').click();\nlet = = 1;\nreturn 1");
    assert_eq!((error.code, error.sent), (Code::ScriptError, Sent::No));
    assert!(error.message.starts_with("line 2: SyntaxError"), "{error}");
    assert!(client.clicked().is_empty());
}

#[test]
fn a_failure_names_its_line_and_the_steps_that_had_run() {
    let client = Client::new();
    let steps = ["e1", "e2", "missing", "e4"].map(|target| format!("await computer.ref('{target}').type('hunter2');"));
    let error = client.error(&format!("console.log('begun');\n{}", steps.join("\n")));
    assert_eq!((error.code, error.sent), (Code::NotFound, Sent::Yes));
    assert_eq!(
        error.message,
        "line 4: no such element\nIt had printed:\nbegun\n2 steps had run:\n  line 2: clicked e1\n  line 3: clicked e2"
    );
    assert_eq!(client.clicked(), ["e1", "e2"]);
    assert!(client.error("await wait(1);\n\nassert(false, 'no')").message.starts_with("line 3: AssertionError: no"));
    assert!(client.error("1;\nawait wait(() => false, {timeout: 5})").message.starts_with("line 2: what wait()"));
}

#[test]
fn a_notice_and_input_that_may_have_been_sent_are_not_lost() {
    let client = Client::new();
    assert_eq!(client.text("await computer.ref('first').click(); 1"), "1\nnote: this desktop is private");
    let error = client.error("await computer.ref('half').click().catch(() => {});\nthrow new Error('late')");
    assert!(error.message.ends_with("1 step had run:\n  line 1: click failed with TIMEOUT (sent: maybe)"), "{error}");
    assert_eq!(error.sent, Sent::Maybe);
}

#[test]
fn close_ends_one_script_s_use_of_the_desktop() {
    let client = Client::new();
    assert!(client.error("await computer.close(); await computer.ref('e1').click()").message.contains("closed"));
    client.text("await computer.ref('e2').click()");
    assert_eq!(client.clicked().last().unwrap(), "e2");
    assert!(!client.clicked().contains(&"e1".into()));
}

#[test]
fn work_that_is_not_awaited_still_runs_and_still_fails() {
    let client = Client::new();
    client.text("(async () => { await wait(20); await computer.ref('e1').click() })(); 1");
    assert_eq!(client.clicked(), ["e1"]);
    assert_eq!(client.error("computer.ref('missing').click(); return 'done'").code, Code::NotFound);
    assert!(client.error("await new Promise(() => {})").message.contains("nothing will resolve"));
    let caught = "try { await computer.ref('missing').click() } catch (e) { return [e.name, e instanceof NotFound] }";
    assert_eq!(client.text(caught), r#"["NotFound",true]"#);
}

#[test]
fn runaway_scripts_end_and_the_next_call_works() {
    let client = Client::new();
    for (code, timeout, expected, words) in [
        ("1;\nMath.abs(1); while (true) {}", 0.2, Code::Timeout, "(last seen at line 2)"),
        ("for (;;) try { for (;;); } catch {}", 0.2, Code::Timeout, "0.2 s"),
        ("for (;;) await null", 0.2, Code::Timeout, "0.2 s"),
        ("const again = () => { queueMicrotask(again); queueMicrotask(again) }; again()", 0.2, Code::Timeout, "0.2 s"),
        ("/(a+)+$/.test('a'.repeat(99) + 'b')", 0.2, Code::Timeout, "0.2 s"),
        ("return { get x() { for (;;); } }", 0.2, Code::Timeout, "0.2 s"),
        ("await wait(1e9)", 0.2, Code::Timeout, "0.2 s"),
        ("await computer.tools.wait({text: 'x'})", 0.2, Code::Timeout, "0.2 s"),
        ("for (;;) console.log('x'.repeat(9999))", 0.5, Code::Timeout, "bytes left out"),
        ("const all = []; for (;;) all.push(new Array(1e5).fill(0))", 60.0, Code::ScriptError, "128 MB"),
        ("let list; for (;;) list = {list, pad: new ArrayBuffer(999)}", 60.0, Code::ScriptError, "128 MB"),
        ("const down = () => 1 + down();\ndown()", 60.0, Code::ScriptError, "line 1: RangeError"),
        ("JSON.parse('['.repeat(1e6))", 60.0, Code::ScriptError, "stack"),
    ] {
        let error = client.call(json!({"code": code, "timeout": timeout})).unwrap_err();
        assert_eq!(error.code, expected, "{code}: {error}");
        assert!(error.message.contains(words) && error.message.len() < limits::REPLY, "{code}: {error}");
        assert_eq!(client.text("6 * 7"), "42", "after {code}");
    }
}

#[test]
fn long_output_is_cut_and_leaves_room_for_the_result() {
    let text = Client::new().text("for (let i = 0; i < 300; i++) console.log('é'.repeat(5000)); return 'the end'");
    assert!(text.len() <= limits::REPLY && text.ends_with("bytes left out)\nthe end"));
    for printed in ["", "console.log('a');", "console.log('a'.repeat(1e5));"] {
        let text = Client::new().text(&format!("{printed} 'é'.repeat(1e5)"));
        assert!(text.len() <= limits::REPLY && text.ends_with("bytes left out)"));
    }
}

#[test]
fn there_is_no_way_out() {
    let client = Client::new();
    for code in ["require('fs')", "await import('node:fs')", "import fs from 'fs'", "fetch('/')", "process.env"] {
        assert!(client.error(code).message.contains("no files, network or imports"), "{code}");
    }
    assert_eq!(client.text("[typeof std, typeof os].join()"), "undefined,undefined");
}

#[test]
fn read_only_and_the_timeout_of_an_inner_run_hold() {
    let client = Client::new();
    let click = "await computer.ref('e1').click()";
    let lifted = format!("await computer.run(async () => {click}, {{read_only: false}})");
    assert_eq!(client.call(json!({"code": lifted, "read_only": true})).unwrap_err().code, Code::NotAllowed);
    assert_eq!(client.error(&format!("await computer.run({click:?}, {{read_only: true}})")).code, Code::NotAllowed);
    for work in ["wait(1e6)", "computer.tools.wait({text: 'x'})"] {
        let code = format!("await computer.run(() => {work}, {{timeout: 0.05}}).catch((error) => error.code)");
        assert_eq!(client.text(&code), "TIMEOUT");
    }
    assert!(client.clicked().is_empty());
}

#[test]
fn a_stop_or_a_cancellation_ends_a_script_that_catches_errors() {
    let client = Client::new();
    let error = client.error("for (;;) await computer.ref('stop').click().catch(() => {})");
    assert!(error.code == Code::ControlStopped && error.message.contains("the person stopped it"), "{error}");

    let context = Context::default();
    let code = "await computer.ref('e1').click(); for (;;) await computer.tools.wait({text: 'x'}).catch(() => {})";
    let command = Command::parse("run", json!({"code": code})).unwrap();
    std::thread::scope(|scope| {
        let running = scope.spawn(|| client.driver.execute(&command, &context));
        while client.clicked().is_empty() && !running.is_finished() {
            std::thread::sleep(Duration::from_millis(5));
        }
        context.cancel.cancel();
        assert!(running.join().unwrap().unwrap_err().message.contains("the script was cancelled"));
    });
}

#[test]
fn a_script_that_only_listed_a_menu_has_sent_nothing() {
    assert_eq!(Client::new().error("await computer.tools.menu({}); throw new Error()").sent, Sent::No);
}
