use super::*;
use crate::fake::{Fake, fake, soon};

fn on(element: &Fake, action: Semantic) -> Result<()> {
    act(&fake("AXWindow", ""), element, &action, soon())
}

fn writable(role: &str, name: Name) -> Fake {
    fake(role, "").tweak(|state| state.settable.push(name))
}

fn button() -> Fake {
    fake("AXButton", "OK").tweak(|state| state.actions = vec!["AXShowMenu".into(), "AXPress".into()])
}

fn press() -> Semantic {
    Semantic::Perform("press".into())
}

#[test]
fn what_would_be_dropped_is_refused_unsent() {
    let web = writable("AXTextField", "AXValue").text("AXDOMIdentifier", "");
    for field in [fake("AXTextField", ""), web] {
        let error = on(&field, Semantic::SetText("x".into())).unwrap_err();
        assert_eq!((error.code, error.sent, field.get("AXValue")), (Code::Unsupported, Sent::No, Value::Missing));
    }
    assert_eq!(on(&fake("AXImage", ""), press()).unwrap_err().sent, Sent::No);
}

#[test]
fn a_press_that_opens_a_modal_dialog_counts_and_one_that_hangs_may_have() {
    let modal = button().tweak(|state| state.after_action = (Some(Fault::Silent), None));
    assert_eq!(on(&modal, press()), Ok(()));
    assert_eq!(modal.log().iter().filter(|request| *request == "perform AXPress").count(), 1);
    for later in [Fault::Silent, Fault::Unreachable] {
        let hung = button().tweak(|state| state.after_action = (Some(Fault::Silent), Some(later)));
        let error = on(&hung, press()).unwrap_err();
        assert_eq!((error.code, error.sent), (Code::AppNotResponding, Sent::Maybe));
    }
}

#[test]
fn a_sheet_blocks_its_window_but_not_itself() {
    let sheet = fake("AXSheet", "");
    let window = fake("AXWindow", "").holding(std::slice::from_ref(&sheet));
    let inside = |top: &Fake| button().with("AXTopLevelUIElement", Value::Element(top.clone()));
    assert_eq!(act(&window, &inside(&window), &press(), soon()).unwrap_err().code, Code::NotActionable);
    assert_eq!(act(&window, &inside(&sheet), &press(), soon()), Ok(()));
}

#[test]
fn selections_cross_between_characters_and_utf16() {
    let field = writable("AXTextArea", "AXSelectedTextRange").text("AXValue", "a🙂b🙂c");
    on(&field, Semantic::SelectText(2..4)).unwrap();
    assert_eq!(field.get("AXSelectedTextRange"), Value::Range(3..6));
    assert_eq!(selection(&field, soon()), Ok(2..4));
}

#[test]
fn choosing_a_row_replaces_the_selection() {
    let table = writable("AXTable", "AXSelectedRows");
    let row = writable("AXRow", "AXSelected").with("AXParent", Value::Element(table.clone()));
    on(&row, Semantic::Choose).unwrap();
    assert_eq!(table.get("AXSelectedRows"), Value::Elements(vec![row]));
}

#[test]
fn a_date_keeps_the_half_that_is_left_out() {
    let set = |text: &str| {
        let field = writable("AXDateTimeArea", "AXValue").with("AXValue", Value::Date("2027-01-04T09:30:15".into()));
        on(&field, Semantic::SetText(text.into())).map(|()| field.get("AXValue")).map_err(|error| error.code)
    };
    let date = |text: &str| Ok(Value::Date(text.into()));
    assert_eq!(set("2028-2-29"), date("2028-02-29T09:30:15"));
    assert_eq!(set(" 7:05\n"), date("2027-01-04T07:05:00"));
    assert_eq!(set("2027-03-01 18:00:30"), date("2027-03-01T18:00:30"));
    for bad in ["", "tomorrow", "2027-02-29", "2027-13-01", "24:00", "2027-01-04T09:30Z", "01-04-27"] {
        assert_eq!(set(bad), Err(Code::InvalidArgument), "{bad}");
    }
}

#[test]
fn a_command_of_the_menu_bar_is_told_from_one_of_a_popup() {
    let under = |role, parent: Fake| fake(role, "").with("AXParent", Value::Element(parent));
    let item = |holder| under("AXMenuItem", under("AXMenu", under("AXMenuItem", under("AXMenu", fake(holder, "")))));
    assert_eq!(is_in_menu_bar(&item("AXMenuBarItem"), soon()), Ok(true));
    assert_eq!(is_in_menu_bar(&item("AXPopUpButton"), soon()), Ok(false));
    assert_eq!(is_in_menu_bar(&button(), soon()), Ok(false));
}
