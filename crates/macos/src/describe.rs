//! One element as a node. Its role and name hang on nothing around it, so a read of it alone agrees with the tree.

use deskhand_core::text::head;
use deskhand_core::{Deadline, Node, NodeId, Read, Role, States};

use crate::ax::{Attributes, Element, Name, Reply, Value, optional};
use crate::roles;

/// The first batch: enough to tell what an element is and whether it shows. The value and the children wait for the
/// second, because they may be a password, megabytes of text or 100,000 rows.
pub const GLANCE: &[Name] = &[
    "AXRole",
    "AXSubrole",
    "AXTitle",
    "AXDescription",
    "AXHelp",
    "AXPosition",
    "AXSize",
    "AXEnabled",
    "AXFocused",
    "AXSelected",
];

const LABELS: [Name; 2] = ["AXTitleUIElement", "AXPlaceholderValue"];

fn second_batch(role: Role, native: &str) -> Vec<Name> {
    use Role::*;
    let labelled = |more: &[Name]| [&LABELS, more].concat();
    match role {
        Text => vec!["AXValue"],
        Button if native == "AXButton" => vec!["AXTitleUIElement"],
        Checkbox | Radio | Switch | Tab | Slider | Progress | Scrollbar => vec!["AXTitleUIElement", "AXValue"],
        Button | Combobox | Spinbutton => labelled(&["AXValue", "AXExpanded", "AXChildren"]),
        Textfield | Textarea => labelled(&["AXNumberOfCharacters", "AXRequired", "AXInvalid", "AXChildren"]),
        Table | Tree => vec!["AXVisibleRows", "AXHeader", "AXDOMIdentifier"],
        List => vec!["AXVisibleChildren", "AXSelectedChildren"],
        Row => vec!["AXChildren", "AXDisclosing", "AXIndex"],
        Menu | MenuItem => vec!["AXChildren", "AXMenuItemMarkChar"],
        Window | Dialog => vec!["AXChildren", "AXModal"],
        Document => vec!["AXChildren", "AXElementBusy"],
        _ => vec!["AXChildren"],
    }
}

pub fn role<E: Clone>(glance: &Attributes<E>) -> Role {
    roles::role(glance.text("AXRole"), glance.text("AXSubrole"))
}

/// Completes `attributes`, which hold the [`GLANCE`]. `bounds` are left to the caller.
pub fn node<E: Element>(element: &E, attributes: &mut Attributes<E>, read: &Read, deadline: Deadline) -> Reply<Node> {
    let mut node = Node::new(NodeId::new(element.clone()), role(attributes));
    node.native_role = attributes.text("AXRole").to_owned().into();
    attributes.0.extend(element.read(&second_batch(node.role, &node.native_role), deadline)?.0);
    let is_text = matches!(node.role, Role::Textfield | Role::Textarea);
    let mut unread = 0;
    if is_text && !attributes.is_secret() {
        unread = read_text(element, attributes, read.max_text, deadline)?;
    }
    node.name = head(&name(attributes, node.role, deadline), read.max_text).into();
    node.states = states(attributes, &node);
    if is_text || node.native_role == "AXComboBox" {
        let editable = optional(element.settable("AXValue", deadline))?;
        node.states |= if editable { States::EDITABLE | States::FOCUSABLE } else { States::READONLY };
    }
    if let Some(value) = value(attributes, &node) {
        node.value_rest = unread + value.chars().count().saturating_sub(read.max_text);
        node.value = Some(head(&value, read.max_text).into());
    }
    if node.role == Role::MenuItem && !attributes.elements("AXChildren").is_empty() {
        node.role = Role::Menu;
    } else if node.role == Role::MenuItem && node.name.is_empty() && node.is(States::DISABLED) {
        node.role = Role::Separator;
    }
    if read.details {
        node.description = head(attributes.text("AXHelp"), read.max_text).into();
    }
    let may_open = matches!(node.role, Role::Image | Role::Item | Role::Cell | Role::Textfield);
    if read.details || may_open || (node.role == Role::Group && !node.name.is_empty()) {
        node.actions = optional(element.actions(deadline))?.iter().map(|native| roles::action_name(native)).collect();
        node.actions.retain(|action| match action.as_str() {
            "scrolltovisible" | "showdefaultui" | "showalternateui" => false,
            // Nearly everything in a web page has the first, and every text field the second.
            "showmenu" | "confirm" => read.details,
            _ => true,
        });
    }
    if node.role == Role::Row && attributes.flag("AXDisclosing").is_some() {
        if node.is(States::EXPANDED) {
            node.actions.push("collapse".into());
        } else if optional(element.settable("AXDisclosing", deadline))? {
            node.states |= States::COLLAPSED;
            node.actions.push("expand".into());
        }
    }
    Ok(node)
}

/// Adds `AXValue`, or only its start if it is long, and gives the number of UTF-16 units left unread.
fn read_text<E: Element>(element: &E, into: &mut Attributes<E>, max_text: usize, deadline: Deadline) -> Reply<usize> {
    let (length, enough) = (into.number("AXNumberOfCharacters").unwrap_or(0.0) as usize, max_text.saturating_mul(2));
    if length > enough
        && let start @ Value::Text(_) = optional(element.text_start(enough, deadline))?
    {
        into.0.push(("AXValue", start));
        return Ok(length - enough);
    }
    into.0.extend(element.read(&["AXValue"], deadline)?.0);
    Ok(0)
}

fn name<E: Element>(attributes: &Attributes<E>, role: Role, deadline: Deadline) -> String {
    let first = |from: &Attributes<E>, names: &[Name]| {
        names.iter().map(|name| without_bidi_marks(from.text(name))).find(|text| !text.trim().is_empty())
    };
    let own: &[Name] = if role == Role::Text { &["AXValue", "AXTitle"] } else { &["AXTitle"] };
    let label = || {
        let label = attributes.elements("AXTitleUIElement").pop()?;
        let read = label.read(&["AXRole", "AXValue", "AXTitle"], deadline).ok()?;
        first(&read, if read.text("AXRole") == "AXStaticText" { &["AXValue"] } else { &["AXTitle"] })
    };
    let name = first(attributes, own).or_else(|| first(attributes, &["AXDescription"])).or_else(label);
    let implied = Some(roles::implied_name(attributes.text("AXSubrole"))).filter(|name| !name.is_empty());
    (name.or(implied.map(str::to_owned)))
        .or_else(|| first(attributes, &["AXPlaceholderValue", "AXHelp"]))
        .unwrap_or_default()
}

/// Apple's apps wrap numbers and names in these, which would defeat every match by name.
fn without_bidi_marks(text: &str) -> String {
    text.replace(|mark| matches!(mark, '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}'), "")
}

fn value<E: Clone>(attributes: &Attributes<E>, node: &Node) -> Option<String> {
    use Role::*;
    let has_value = node.role.holds_text() || matches!(node.role, Combobox | Slider | Progress | Scrollbar);
    match attributes.get("AXValue").filter(|_| has_value)? {
        Value::Text(text) | Value::Date(text) => Some(text.clone()),
        // Apps compute in single precision, so 0.1 arrives as 0.10000000149.
        Value::Number(number) if f64::from(*number as f32) == *number => Some((*number as f32).to_string()),
        Value::Number(number) => Some(number.to_string()),
        _ => None,
    }
}

fn states<E: Clone>(attributes: &Attributes<E>, node: &Node) -> States {
    use Role::*;
    let (on, number) = (|name| attributes.flag(name) == Some(true), attributes.number("AXValue"));
    let checkable = matches!(node.role, Checkbox | Radio | Switch);
    let mark = attributes.text("AXMenuItemMarkChar");
    let triangle = attributes.flag("AXValue").filter(|_| node.native_role == "AXDisclosureTriangle");
    // Containers and text areas often call themselves disabled while they work.
    let can_be_disabled = node.role.is_control() && node.role != Textarea;
    let table = [
        (States::DISABLED, can_be_disabled && attributes.flag("AXEnabled") == Some(false)),
        (States::FOCUSED, on("AXFocused")),
        (States::SELECTED, on("AXSelected") || (node.role == Tab && number == Some(1.0))),
        (States::SELECTABLE, matches!(node.role, Row | Tab | Item)),
        (States::CHECKABLE, checkable),
        (States::CHECKED, (checkable && number == Some(1.0)) || !matches!(mark, "" | "-")),
        (States::MIXED, (checkable && number == Some(2.0)) || mark == "-"),
        (States::EXPANDED, on("AXExpanded") || on("AXDisclosing") || triangle == Some(true)),
        (States::COLLAPSED, triangle == Some(false)),
        (States::REQUIRED, on("AXRequired")),
        (States::INVALID, !matches!(attributes.text("AXInvalid"), "" | "false")),
        (States::BUSY, on("AXElementBusy")),
        (States::MODAL, on("AXModal") || node.native_role == "AXSheet"),
        (States::SECRET, attributes.is_secret()),
        (States::NUMERIC, matches!(node.role, Slider | Spinbutton | Scrollbar) && number.is_some()),
    ];
    table.into_iter().filter(|(_, holds)| *holds).map(|(state, _)| state).collect()
}
