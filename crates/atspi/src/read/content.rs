//! What one element says: its name, value and actions.

use deskhand_core::{Node, Role, States, Toolkit, limits};
use futures_util::future::join3;

use super::{Place, Sighting, Walk};
use crate::link::{Call, all, maybe};
use crate::protocol::*;
use crate::socket::Answer;
use crate::text::{Unit, cut, unpadded};
use crate::vocabulary::{self, Native, State};
use crate::wire::Object;

const LABELLED_BY: u32 = 2;
/// Characters of a name that is made of markup.
const MARKUP_NAME: usize = 48;
/// Bytes of a name that is a label rather than a card of several parts.
const SHORT_NAME: usize = 60;
/// Stands in a text for a child.
const EMBEDDED: char = '\u{fffc}';

/// GTK 3 gives a check box in a table the role of a cell.
pub fn refine_by_actions(role: Role, toolkit: Toolkit, actions: &[String]) -> Role {
    let toggles = role == Role::Cell
        && matches!(toolkit, Toolkit::Gtk3 | Toolkit::LibreOffice)
        && actions.iter().any(|name| name == "toggle");
    if toggles { Role::Checkbox } else { role }
}

fn number(value: f64) -> String {
    // Values pass through single precision in browsers: 0.1 comes back as 0.10000000149.
    if value.fract() == 0.0 { value.to_string() } else { (value as f32).to_string() }
}

/// Qt's tooltips and labels may be HTML.
fn plain(text: &str) -> String {
    if !(text.starts_with('<') && text.trim_end().ends_with('>') && text.contains("</")) {
        return text.to_owned();
    }
    let words = text.split('<').filter_map(|piece| Some(piece.split_once('>')?.1)).collect::<Vec<_>>().join(" ");
    words
        .split_whitespace()
        .collect::<Vec<_>>()
        .join(" ")
        .replace("&lt;", "<")
        .replace("&gt;", ">")
        .replace("&amp;", "&")
}

impl Walk<'_> {
    pub(super) fn keep(&self, text: String) -> String {
        let text = cut(text, self.read.max_text.min(self.text_left.get().max(80)));
        self.text_left.update(|left| left.saturating_sub(text.len()));
        text
    }

    async fn property(&self, object: &Object, which: Words) -> Answer<String> {
        Ok(self.keep(self.link.words(object, which, self.read.max_text).await?))
    }

    /// The start of a text, and how many characters follow.
    pub(super) async fn text(&self, object: &Object, role: Role) -> Option<(String, usize)> {
        let length = natural(self.link.text_length(object).await)?;
        if length == 0 {
            return Some((String::new(), 0));
        }
        let unit = Unit::of_offsets(self.frame.toolkit, role);
        let wanted = self.read.max_text.saturating_mul(if unit == Unit::Utf16 { 2 } else { 1 });
        let text = self.keep(unpadded(self.link.text(object, length.min(wanted)).await.ok()?, self.frame.toolkit));
        let rest =
            if text.chars().count() < self.read.max_text { 0 } else { length.saturating_sub(unit.length(&text)) };
        Some((text, rest))
    }

    pub(super) fn ask_name(&self, object: &Object) -> Call<'_, String> {
        match *object == self.frame.top.object {
            // The search for the window has asked for it.
            true => self.link.name(object),
            false => self.link.words(object, Words::Name, self.read.max_text),
        }
    }

    pub(super) async fn name(&self, sighting: &Sighting) -> Answer<String> {
        // In GTK 4 this is a box, named after its class.
        if self.is(Toolkit::Gtk4) && sighting.native == Native::PANEL {
            return Ok(String::new());
        }
        let name = self.ask_name(&sighting.object).await?;
        Ok(self.own_name(self.keep(name), sighting))
    }

    /// The words of an element of Chromium's that holds nothing else. That saves visiting each run of them.
    pub(super) async fn only_words(&self, sighting: &Sighting) -> Option<String> {
        use Role::*;
        matches!(sighting.role, Cell | Header | Link | Heading | Paragraph | Item).then_some(())?;
        let text = self.link.text(&sighting.object, self.read.max_text).await.ok()?;
        let whole = !text.is_empty() && text.chars().count() < self.read.max_text && !text.contains(EMBEDDED);
        whole.then(|| self.keep(text))
    }

    /// Whether Chromium has made its short name of all that it holds, however deep the markup.
    pub(super) async fn is_named_by_content(
        &self,
        sighting: &Sighting,
        name: impl Future<Output = Answer<String>>,
    ) -> bool {
        if !name.await.is_ok_and(|name| !name.trim().is_empty() && name.len() <= SHORT_NAME) {
            return false;
        }
        let attributes = self.link.attributes(&sighting.object).await.unwrap_or_default();
        attributes.iter().any(|(key, value)| key == "name-from" && value == "contents")
    }

    /// Fills in all but what depends on the children. Gives the text in which they are embedded, if there is one.
    pub(super) async fn content(
        &self,
        sighting: &Sighting,
        place: Place,
        name: impl Future<Output = Answer<String>>,
        node: &mut Node,
    ) -> Answer<Option<String>> {
        let Sighting { object, role, .. } = sighting;
        let details = self.read.details && self.read.at.is_none();
        let prose = match self.frame.toolkit {
            Toolkit::Chromium => false,
            _ if place.in_page => {
                !role.is_control() && !matches!(role, Role::Image | Role::Table | Role::Row | Role::List)
            }
            _ => {
                matches!(role, Role::Paragraph | Role::Heading) || *role == Role::Text && self.is(Toolkit::LibreOffice)
            }
        };
        let unsure = details || prose || *role == Role::Combobox;
        let interfaces = unsure.then(|| self.link.interfaces(object));

        let description = maybe(details.then(|| self.property(object, Words::Description)));
        let (name, description, interfaces) = join3(name, description, maybe(interfaces)).await;
        (node.name, node.description) = (name?, description.unwrap_or_default());
        let offers = |interface| interfaces.as_ref().is_none_or(|offered| offered.has(interface));

        if self.is(Toolkit::Gtk4) && *role == Role::Textfield && self.is_masked(object, &node.name).await {
            node.states |= States::SECRET;
        }
        // Only its first action tells a check box in a GTK 3 table from an empty cell.
        let may_toggle = *role == Role::Cell && self.on_gtk3() && node.name.is_empty();
        let actions = async {
            match details {
                true => maybe(offers(ACTION).then(|| self.link.action_names(object))).await,
                false => maybe(may_toggle.then(|| self.link.call(object, ACTION, "GetName", &[int(0)])))
                    .await
                    .map(|name| vec![name]),
            }
        };
        let has_text = (role.holds_text() || prose) && !node.is(States::SECRET) && offers(TEXT);
        let has_number = matches!(role, Role::Slider | Role::Spinbutton | Role::Scrollbar | Role::Progress);
        let inner = *role == Role::Scrollbar && self.is(Toolkit::Gtk4);
        let range = maybe(inner.then(|| self.link.child(object, 0))).await.filter(Object::exists);
        let value = (has_number && offers(VALUE) || range.is_some())
            .then(|| self.link.get::<f64>(range.as_ref().unwrap_or(object), VALUE, "CurrentValue"));
        let labelled = role.holds_text() || has_number && *role != Role::Scrollbar || *role == Role::Combobox;
        let nameless = node.name.is_empty()
            && (labelled || role.is_control() || matches!(role, Role::Table | Role::Tree | Role::List));
        // Outside web pages, a combo box goes by its choice.
        let relabel = nameless || *role == Role::Combobox && !place.in_page;
        let (text, actions, label) =
            join3(async { if has_text { self.text(object, *role).await } else { None } }, actions, async {
                if relabel { self.label(sighting).await } else { None }
            })
            .await;

        let actions = actions.unwrap_or_default();
        node.role = refine_by_actions(*role, self.frame.toolkit, &actions);
        if node.role != *role {
            node.states |= States::CHECKABLE;
        }
        node.actions = vocabulary::actions(node.role, node.states, &actions).into_iter().flatten().collect();
        if !details {
            node.actions.clear();
        }
        if *role == Role::Combobox {
            node.value = self.choice(sighting, offers(SELECTION), offers(TEXT)).await;
            if !place.in_page && !self.is(Toolkit::Gtk4) && node.value.as_ref().is_none_or(|value| *value == node.name)
            {
                node.value = Some(std::mem::take(&mut node.name));
            }
        }
        if let Some(label) = label.filter(|_| node.name.is_empty()) {
            node.name = label;
        }
        if self.is(Toolkit::LibreOffice) && *role == Role::Button && node.name.is_empty() {
            self.as_office_combo(sighting, node).await;
        }
        let value = maybe(value).await.filter(|value| value.is_finite());
        match text {
            Some((text, _)) if prose && !node.is(States::EDITABLE) => return Ok(Some(text)),
            Some((text, rest)) if !text.is_empty() || value.is_none() || sighting.state.contains(State::EDITABLE) => {
                (node.value, node.value_rest) = (Some(text), rest);
            }
            _ if has_number => node.value = value.map(number),
            _ => {}
        }
        Ok(None)
    }

    fn own_name(&self, name: String, sighting: &Sighting) -> String {
        match self.frame.toolkit {
            Toolkit::Gtk4 => super::gtk4::name(name, sighting),
            Toolkit::Qt if sighting.role == Role::Button => plain(&name),
            // The figure changes by itself.
            Toolkit::Chromium if sighting.role == Role::Tab => {
                name.split(" - Memory usage - ").next().unwrap_or_default().to_owned()
            }
            _ => name,
        }
    }

    /// The words of its label, else its placeholder, else its tooltip.
    async fn label(&self, sighting: &Sighting) -> Option<String> {
        let (link, object) = (self.link, &sighting.object);
        let related = match self.frame.toolkit {
            // These have looked at the label already, in working out the name.
            Toolkit::Gtk4 | Toolkit::Chromium | Toolkit::Firefox => false,
            Toolkit::Qt => !matches!(
                sighting.role,
                Role::Button | Role::Checkbox | Role::Radio | Role::Table | Role::Tree | Role::List
            ),
            _ => true,
        };
        let relations =
            related.then(|| link.call::<Vec<(u32, Vec<Object>)>>(object, ACCESSIBLE, "GetRelationSet", &[]));
        let attributes = sighting.role.holds_text().then(|| link.attributes(object));
        let tooltip = self.property(object, Words::Description).await.ok();
        let labels = maybe(relations).await.unwrap_or_default().into_iter().filter(|(kind, _)| *kind == LABELLED_BY);
        let label = labels.flat_map(|(_, labels)| labels).find(Object::exists);
        let label = maybe(label.as_ref().map(|label| self.property(label, Words::Name))).await;

        let mut attributes = maybe(attributes).await.unwrap_or_default().into_iter();
        let placeholder = attributes.find(|(key, _)| key.starts_with("placeholder")).map(|(_, text)| self.keep(text));
        [label, placeholder, tooltip.map(|tooltip| plain(&tooltip))]
            .into_iter()
            .flatten()
            .find(|words| !words.is_empty())
    }

    /// LibreOffice 7.4 hides a combo box, which keeps the label, and shows a blank button after it. Neither tells the choice.
    async fn as_office_combo(&self, button: &Sighting, node: &mut Node) -> Option<()> {
        let (parent, index) = (self.link.parent(&button.object), self.link.index(&button.object));
        let before = natural(index.await)?.checked_sub(1)?;
        let before = existing(self.link.child(&existing(parent.await)?, before).await)?;
        let combo = self.sight(before, Place::default()).await.ok();
        let combo = combo.filter(|combo| combo.role == Role::Combobox && !combo.showing)?;
        (node.role, node.name) = (Role::Combobox, self.label(&combo).await.unwrap_or_default());
        node.states.set(States::EXPANDED, node.is(States::CHECKED));
        node.states -= States::CHECKED | States::CHECKABLE;
        Some(())
    }

    /// Qt Quick's combo box goes by its choice only if it has no name. The choice is in its one child, a field that always
    /// claims to be editable. A widget has a list too.
    pub(super) async fn as_quick_combo(&self, combo: &Sighting, node: &mut Node) -> Option<()> {
        let field = node.children.first().filter(|field| field.role == Role::Textfield)?;
        self.link.children(&combo.object).await.ok().filter(|children| children.len() == 1)?;
        if node.value != field.value {
            let name = std::mem::replace(&mut node.value, field.value.clone());
            node.name = name.filter(|name| !name.is_empty()).unwrap_or(std::mem::take(&mut node.name));
        }
        if !combo.state.contains(State::EDITABLE) {
            node.children.clear();
        }
        Some(())
    }

    /// A page's icons often take clicks and have no words. Their markup then tells them apart: `#close`, `.fa.fa-trash`.
    pub(super) async fn name_by_markup(&self, sighting: &Sighting, node: &mut Node) {
        let is_blank = |node: &Node| {
            matches!(node.role, Role::Group | Role::Image | Role::Button | Role::Link)
                && node.name.trim().is_empty()
                && node.omitted.is_none()
        };
        if !node.walk().all(is_blank) {
            return;
        }
        if !self.read.details && !node.role.is_control() {
            let actions = self.link.action_names(&sighting.object).await.unwrap_or_default();
            node.actions = vocabulary::actions(node.role, node.states, &actions).into_iter().flatten().collect();
        }
        if !(node.role.is_control() || node.offers("press") || node.is(States::FOCUSABLE)) {
            return;
        }
        let attributes = self.link.attributes(&sighting.object).await.unwrap_or_default();
        let words = |key: &'static str, sign: char| {
            let values = attributes.iter().filter(move |(name, _)| name == key);
            // Later classes tend to come and go with the pointer.
            values.flat_map(|(_, value)| value.split_whitespace()).take(2).map(move |word| format!("{sign}{word}"))
        };
        node.name = cut(words("id", '#').chain(words("class", '.')).collect(), MARKUP_NAME);
    }

    /// What a combo box shows.
    async fn choice(&self, combo: &Sighting, selects: bool, has_text: bool) -> Option<String> {
        let link = self.link;
        if has_text
            && let Some((text, _)) = self.text(&combo.object, Role::Textfield).await
            && !text.is_empty()
            && !text.contains(EMBEDDED)
        {
            return Some(text);
        }
        if combo.state.contains(State::EDITABLE) && has_text {
            return Some(String::new());
        }
        if self.is(Toolkit::Firefox) {
            return self.property(&self.option_by_state(&combo.object).await?, Words::Name).await.ok();
        }
        let selected = async |list: &Object| existing(link.call(list, SELECTION, "GetSelectedChild", &[int(0)]).await);
        let mut option = if selects { selected(&combo.object).await } else { None };
        if option.is_none() && self.is(Toolkit::Gtk4) {
            option = self.first_label(&combo.object).await;
        }
        if option.is_none() && self.is(Toolkit::Chromium) {
            option = selected(&existing(link.child(&combo.object, 0).await)?).await;
        }
        self.property(&option?, Words::Name).await.ok()
    }

    /// Firefox 153 crashes when asked for the selected child of an element that has just gone. Its options lie in a list,
    /// or in groups in that.
    async fn option_by_state(&self, combo: &Object) -> Option<Object> {
        let mut holders = vec![combo.clone()];
        for _ in 0..3 {
            let children = all(holders.iter().map(|holder| self.link.children(holder))).await;
            let children: Vec<_> = children.into_iter().flatten().flatten().take(limits::TREE_NODES).collect();
            let states = all(children.iter().map(|child| self.link.state(child))).await;
            holders.clear();
            for (child, state) in children.into_iter().zip(states) {
                match state {
                    Ok(state) if state.contains(State::SELECTED) => return Some(child),
                    Ok(state) if !state.contains(State::SELECTABLE) => holders.push(child),
                    _ => {}
                }
            }
        }
        None
    }

    /// Completes a node whose children have been read.
    pub(super) async fn finish(&self, sighting: &Sighting, words: Option<String>, node: &mut Node) {
        if sighting.native == Native::DATE_EDITOR && (node.omitted.is_some() || !node.children.is_empty()) {
            // Its parts have the value.
            node.value = None;
        }
        if sighting.native == Native::LABEL
            && !node.children.is_empty()
            && node.children.iter().any(|child| child.role != Role::Text)
        {
            // A label around its control.
            (node.role, node.name) = (Role::Group, String::new());
        }
        if node.value.as_ref().is_some_and(|value| value.contains(EMBEDDED)) {
            node.value = node.value.take().map(|value| value.replace(EMBEDDED, ""));
        }
        let Some(words) =
            words.filter(|words| words.contains(|letter: char| letter != EMBEDDED && !letter.is_whitespace()))
        else {
            return;
        };
        if !words.contains(EMBEDDED) && (node.name.is_empty() || node.name.trim() == words.trim()) {
            if node.role == Role::Group && node.children.is_empty() {
                node.role = Role::Text;
            }
            return node.name = words;
        }
        // Firefox has no elements for plain words: they lie in their parent's text, around its children.
        let order = match words.matches(EMBEDDED).count() <= super::FEW {
            true => self.link.children(&sighting.object).await.unwrap_or_default(),
            false => Vec::new(),
        };
        let mut children = std::mem::take(&mut node.children).into_iter().peekable();
        for (index, run) in words.split(EMBEDDED).enumerate() {
            if !run.is_empty() {
                let mut text = Node::new(sighting.object.id(Part::Words(index)), Role::Text);
                (text.name, text.bounds, text.states) = (run.to_owned(), node.bounds, node.states & States::OFFSCREEN);
                node.children.push(text);
            }
            let next = order.get(index).map(|child| child.id(Part::Whole));
            node.children.extend(children.next_if(|child| Some(&child.id) == next.as_ref()));
        }
        node.children.extend(children);
    }
}
