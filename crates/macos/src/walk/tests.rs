use super::*;
use crate::ax::Value;
use crate::fake::{Fake, fake, soon};

fn window(children: &[Fake]) -> Fake {
    fake("AXWindow", "Main").at(100, 100, 400, 300).holding(children)
}

fn tree(root: &Fake, options: Read) -> Node {
    read(root.clone(), Vec::new(), Point::new(100, 100), &options, soon()).unwrap()
}

fn names(node: &Node) -> Vec<&str> {
    node.walk().skip(1).map(|node| node.name.as_str()).collect()
}

fn table(total: i32, first_shown: i32, visible: std::ops::Range<usize>) -> (Fake, Vec<Fake>) {
    let row = |index: i32| {
        let row = fake("AXRow", &index.to_string()).at(100, 100 + (index - first_shown) * 100, 400, 100);
        row.with("AXIndex", Value::Number(index.into()))
    };
    let rows: Vec<Fake> = (0..total).map(row).collect();
    let table = fake("AXTable", "Files").with("AXRows", Value::Elements(rows.clone()));
    (table.with("AXVisibleRows", Value::Elements(rows[visible].to_vec())), rows)
}

#[test]
fn controls_come_with_names_values_states_and_local_bounds() {
    let label = fake("AXStaticText", "").text("AXValue", "\u{200e}Name:");
    let field = fake("AXTextField", "").text("AXValue", "Ada").with("AXTitleUIElement", Value::Element(label));
    let root = window(&[
        field.tweak(|state| state.settable.push("AXValue")),
        fake("AXCheckBox", "All").with("AXValue", Value::Number(2.0)).with("AXEnabled", Value::Flag(false)),
        fake("AXSlider", "Gain").with("AXValue", Value::Number(0.1f32.into())),
        fake("AXButton", "").text("AXSubrole", "AXCloseButton"),
    ]);
    let node = tree(&root, Read { details: true, ..Read::default() });
    assert_eq!(names(&node), ["Name:", "All", "Gain", "Close"]);
    let [field, checkbox, slider, _] = &node.children[..] else { panic!() };
    assert_eq!((field.value.as_deref(), field.bounds), (Some("Ada"), Some(Rect::new(10, 10, 50, 20))));
    assert!(field.is(States::EDITABLE));
    assert_eq!(checkbox.states, States::CHECKABLE | States::MIXED | States::DISABLED);
    assert_eq!((slider.value.as_deref(), slider.states), (Some("0.1"), States::NUMERIC));
}

#[test]
fn a_password_is_never_asked_for() {
    let field = fake("AXTextField", "Key").text("AXSubrole", "AXSecureTextField").text("AXValue", "hunter2");
    let node = tree(&field, Read::default());
    assert!(node.is(States::SECRET) && node.value.is_none());
    assert!(!field.log().iter().any(|request| request.contains("AXValue") || request == "start"));
}

#[test]
fn only_the_start_of_a_long_text_is_fetched() {
    let text = fake("AXTextArea", "").text("AXValue", &"x".repeat(9000));
    let text = text.with("AXNumberOfCharacters", Value::Number(9000.0));
    let node = tree(&text, Read { max_text: 100, ..Read::default() });
    assert_eq!((node.value.unwrap().len(), node.value_rest), (100, 8900));
    assert!(!text.log().contains(&"AXValue".into()));
}

#[test]
fn what_is_scrolled_away_costs_one_call_and_what_shows_two() {
    let (shown, inner) = (fake("AXButton", "Shown"), fake("AXButton", "Inner").at(110, 310, 50, 20));
    let away = fake("AXGroup", "Away").at(110, 300, 100, 50).holding(std::slice::from_ref(&inner));
    let wrapper = fake("AXGroup", "").at(0, 0, 0, 0).holding(std::slice::from_ref(&shown));
    let root = window(&[fake("AXScrollArea", "").at(100, 100, 400, 100).holding(&[wrapper, away.clone()])]);
    assert_eq!(names(&tree(&root, Read::default())), ["", "", "Shown"]);
    assert_eq!([shown.log().len(), away.log().len(), inner.log().len()], [2, 1, 0]);
    let all = tree(&root, Read { hidden: true, ..Read::default() });
    let hidden: Vec<_> = all.walk().filter(|node| node.is(States::OFFSCREEN)).map(|node| &node.name).collect();
    assert_eq!(hidden, ["Away", "Inner"]);
}

#[test]
fn a_huge_table_costs_only_its_visible_rows() {
    let (table, rows) = table(10_000, 500, 500..503);
    let node = tree(&window(&[table]), Read::default());
    assert_eq!(names(&node), ["Files", "500", "501", "502"]);
    assert_eq!(node.children[0].rows, Some(Rows { first: 500, shown: 3, total: 10_000 }));
    assert_eq!(rows.iter().filter(|row| !row.log().is_empty()).count(), 3);
}

#[test]
fn a_web_table_that_calls_all_rows_visible_is_not_believed() {
    let node = tree(&window(&[table(200, 20, 0..200).0]), Read { hidden: true, ..Read::default() });
    assert_eq!(node.children[0].rows, Some(Rows { first: 20, shown: 3, total: 200 }));
}

#[test]
fn rows_come_in_pages() {
    let page = |first| tree(&table(70, 0, 0..3).0, Read { first_row: Some(first), ..Read::default() }).rows.unwrap();
    assert_eq!(page(10), Rows { first: 10, shown: 50, total: 70 });
    assert_eq!(page(60), Rows { first: 60, shown: 10, total: 70 });
    assert_eq!(page(usize::MAX).shown, 0);
}

#[test]
fn a_large_container_leaves_room_for_its_siblings() {
    let many: Vec<Fake> = (0..1000).map(|index| fake("AXButton", &index.to_string())).collect();
    let deep = fake("AXGroup", "").holding(&[fake("AXGroup", "").holding(&[fake("AXButton", "Save")])]);
    let node = tree(&window(&[fake("AXGroup", "").holding(&many), deep]), Read { max_nodes: 20, ..Read::default() });
    assert_eq!(node.walk().count(), 20);
    assert_eq!((names(&node)[1..4].to_vec(), names(&node)[18]), (vec!["0", "1", "2"], "Save"));
    assert_eq!((node.children[0].omitted, node.children[1].omitted), (Some(Omitted::Limit), None));
}

#[test]
fn faults_cost_no_more_than_they_must() {
    let broken = |fault| fake("AXButton", "Broken").tweak(|state| state.fault = Some(fault));
    let root =
        window(&[broken(Fault::Gone), fake("AXButton", "Kept"), broken(Fault::Silent), fake("AXButton", "Late")]);
    let node = tree(&root, Read::default());
    assert_eq!((names(&node), node.omitted), (vec!["Kept"], Some(Omitted::Unanswered)));
    assert_eq!(read(broken(Fault::Gone), vec![], Point::default(), &Read::default(), soon()), Err(Fault::Gone));
}

#[test]
fn an_element_that_cannot_be_reached_leaves_a_mark() {
    let remote = fake("AXGroup", "Remote").tweak(|state| state.fault = Some(Fault::Unreachable));
    let node = tree(&window(&[remote, fake("AXButton", "Kept")]), Read::default());
    assert_eq!((names(&node), node.omitted), (vec!["Kept"], Some(Omitted::Limit)));
}

#[test]
fn a_page_is_missed_only_in_a_whole_window() {
    let lacks = |role, depth| lacks_page(&tree(&window(&[fake(role, "")]), Read { depth, ..Read::default() }));
    assert!(lacks("AXToolbar", 9));
    assert!(!lacks("AXWebArea", 9) && !lacks("AXSheet", 9) && !lacks("AXWebArea", 0));
}

#[test]
fn a_cycle_ends() {
    let group = fake("AXGroup", "Loop");
    let root = window(std::slice::from_ref(&group));
    group.holding(std::slice::from_ref(&root));
    assert_eq!(names(&tree(&root, Read::default())), ["Loop"]);
}

#[test]
fn menus_lose_their_untitled_levels() {
    let entry = |role, title, items: &[Fake]| fake(role, title).holding(&[fake("AXMenu", "").holding(items)]);
    let item = fake("AXMenuItem", "PDF").at(0, 0, 0, 0).text("AXMenuItemMarkChar", "✓");
    let line = fake("AXMenuItem", "").with("AXEnabled", Value::Flag(false));
    let file = entry("AXMenuBarItem", "File", &[entry("AXMenuItem", "Export", &[item]), line]);
    let node = tree(&fake("AXMenuBar", "").holding(&[file]), Read { hidden: true, ..Read::default() });
    let roles: Vec<Role> = node.walk().map(|node| node.role).collect();
    assert_eq!(roles, [Role::MenuBar, Role::Menu, Role::Menu, Role::MenuItem, Role::Separator]);
    assert_eq!(node.walk().nth(3).unwrap().states, States::CHECKED | States::OFFSCREEN);
}

#[test]
fn an_open_menu_shows_outside_its_window() {
    let menu = fake("AXMenu", "").at(600, 600, 100, 40).holding(&[fake("AXMenuItem", "Copy").at(600, 600, 100, 20)]);
    let node = read(window(&[]), vec![menu], Point::default(), &Read::default(), soon()).unwrap();
    assert_eq!(names(&node), ["", "Copy"]);
}
