//! Operates one element.

use std::ops::Range;

use deskhand_core::{Code, Error, Result, Role, Semantic, Sent, Toolkit, Window};

use futures_util::future::join;

use crate::bus::App;
use crate::link::Link;
use crate::protocol::*;
use crate::socket::{Answer, Fault};
use crate::text::{Unit, unpadded};
use crate::vocabulary::{self, Native, State};
use crate::wire::{Arg, Object};

/// `ATSPI_SCROLL_ANYWHERE`
const NEAREST_EDGE: u32 = 6;

struct Element<'a> {
    link: &'a Link,
    app: &'a App,
    window: &'a Window,
    toolkit: Toolkit,
    handle: &'a Handle,
    object: Object,
    native: Native,
    state: State,
    interfaces: Interfaces,
}

pub async fn perform(link: &Link, app: &App, window: &Window, handle: &Handle, action: &Semantic) -> Result<()> {
    if matches!(action, Semantic::SetText(text) | Semantic::InsertText(text) if text.contains('\0')) {
        return Err(Code::InvalidArgument.because("the text holds a NUL character, which apps cannot take; remove it"));
    }
    let element = Element::new(link, app, window, handle).await?;
    match action {
        Semantic::Perform(name) => element.perform(name).await,
        Semantic::Focus => element.focus().await,
        Semantic::Choose => element.choose().await,
        Semantic::SetText(text) => element.set_text(text).await,
        Semantic::InsertText(text) => element.insert(text).await,
        Semantic::SetNumber(number) => element.set_number(*number).await,
        Semantic::SelectText(range) => element.select(range).await,
        Semantic::ScrollIntoView => element.scroll_into_view().await,
    }
}

pub async fn selection(link: &Link, app: &App, window: &Window, handle: &Handle) -> Result<Range<usize>> {
    let element = Element::new(link, app, window, handle).await?;
    let range = element.selected().await?;
    if element.unit() == Unit::Character || element.native == Native::PASSWORD_TEXT {
        return Ok(range);
    }
    let (start, end) = join(element.text(range.start), element.text(range.end)).await;
    Ok(start?.chars().count()..end?.chars().count())
}

/// Whether the app went away with a request in hand.
fn left(fault: &Fault) -> bool {
    *fault == Fault::Closed || matches!(fault, Fault::Refused(error) if error.ends_with(".NoReply"))
}

impl<'a> Element<'a> {
    async fn new(link: &'a Link, app: &'a App, window: &'a Window, handle: &'a Handle) -> Result<Self> {
        let found = async {
            let object = handle.resolve(link).await?;
            let (native, state, interfaces) = (link.role(&object), link.state(&object), link.interfaces(&object));
            let (native, state, interfaces) = (native.await?, state.await?, interfaces.await?);
            let element = Self { link, window, app, toolkit: app.toolkit(), handle, object, native, state, interfaces };
            if state.contains(State::DEFUNCT) { Err(Fault::gone()) } else { Ok(element) }
        };
        found.await.map_err(|fault| crate::failure(window, fault))
    }

    /// The answer to a question, which changes nothing.
    fn asked<T>(&self, answer: Answer<T>) -> Result<T> {
        answer.map_err(|fault| crate::failure(self.window, fault))
    }

    fn unable(&self, to: &str) -> Error {
        Code::Unsupported.because(format!("{} cannot {to} through accessibility", self.window.app))
    }

    fn require(&self, interface: &str, to: &str) -> Result<()> {
        if self.interfaces.has(interface) { Ok(()) } else { Err(self.unable(to)) }
    }

    /// The answer to a request for a change.
    fn outcome(&self, answer: Answer<bool>, to: &str) -> Result<()> {
        match answer {
            Ok(true) => Ok(()),
            Err(Fault::Silent) => Err(crate::failure(self.window, Fault::Silent).sent(Sent::Maybe)),
            Err(fault) if left(&fault) => Err(crate::failure(self.window, Fault::Closed).sent(Sent::Maybe)),
            Ok(false) | Err(_) => Err(self.unable(to)),
        }
    }

    async fn command(&self, object: &Object, interface: &str, member: &str, args: &[Arg<'_>], to: &str) -> Result<()> {
        self.outcome(self.link.command(object, interface, member, args).await, to)
    }

    async fn perform(&self, action: &str) -> Result<()> {
        let to = format!("{action} this element");
        self.require(ACTION, &to)?;
        // Over the bus, as for a sandboxed app, a modal dialog that this opens would hang the app.
        let opens_dialogs = matches!(self.native.role(), Role::Button | Role::MenuItem | Role::Cell | Role::Textfield);
        if opens_dialogs && self.toolkit == Toolkit::Gtk3 && !self.link.is_direct() {
            return Err(self.unable(&to));
        }
        let names = self.asked(self.link.action_names(&self.object).await)?;
        let role = crate::read::refine_by_actions(self.native.role(), self.toolkit, &names);
        let offered = vocabulary::actions(role, vocabulary::states(self.native, role, self.state), &names);
        let index = offered.iter().position(|name| name.as_deref() == Some(action)).ok_or_else(|| self.unable(&to))?;

        let answer = if self.toolkit == Toolkit::Qt {
            // Qt answers only once a modal dialog that the action opens has closed, but answers the next call.
            self.link.tell(&self.object, ACTION, "DoAction", &[int(index)]);
            match self.link.role(&self.object).await {
                Ok(_) | Err(Fault::Refused(_)) => Ok(true),
                Err(fault) => Err(fault),
            }
        } else {
            self.link.command(&self.object, ACTION, "DoAction", &[int(index)]).await
        };
        match answer {
            // As it does for Quit.
            Err(fault) if left(&fault) => Ok(()),
            answer => self.outcome(answer, &to),
        }
    }

    async fn focus(&self) -> Result<()> {
        self.require(COMPONENT, "focus this element")?;
        self.command(&self.object, COMPONENT, "GrabFocus", &[], "focus this element").await
    }

    async fn choose(&self) -> Result<()> {
        let (link, to) = (self.link, "select this element");
        if matches!(self.handle.part, Part::CellAt(..) | Part::RowAt(_)) && self.toolkit != Toolkit::Qt {
            return self.focus().await;
        }
        let (parent, index) = (link.parent(&self.object), link.index(&self.object));
        let parent = Some(self.asked(parent.await)?).filter(Object::exists).ok_or_else(|| self.unable(to))?;
        let (offers, state, above) = (link.interfaces(&parent), link.state(&parent), link.parent(&parent));
        let (offers, index) = (self.asked(offers.await)?, Arg::Int(self.asked(index.await)?));
        let mut combo = None;
        if let Some(above) = existing(above.await)
            && link.role(&above).await.is_ok_and(|native| native.role() == Role::Combobox)
        {
            combo = Some(above);
        }
        match (combo, self.toolkit) {
            // Qt only highlights the option in its list, and Firefox says yes and does nothing.
            (Some(_), Toolkit::Qt | Toolkit::Firefox) => return Err(self.unable("pick an option")),
            (Some(_), Toolkit::Chromium) => return self.perform("press").await,
            (Some(combo), _) => return self.command(&combo, SELECTION, "SelectChild", &[index], to).await,
            (None, _) => {}
        }
        if offers.has(TABLE) {
            let (table, row) = self.asked(link.row_of(&self.object).await)?;
            let selected = link.call::<Vec<i32>>(&table, TABLE, "GetSelectedRows", &[]).await.unwrap_or_default();
            if !selected.contains(&(row as i32)) {
                self.command(&table, TABLE, "AddRowSelection", &[int(row)], to).await?;
            }
            for other in selected.into_iter().filter(|other| *other != row as i32) {
                let _ = link.command::<bool>(&table, TABLE, "RemoveRowSelection", &[Arg::Int(other)]).await;
            }
            return Ok(());
        }

        if !offers.has(SELECTION) || self.in_browser() && self.native.role() == Role::Tab {
            return self
                .perform("press")
                .await
                .map_err(|error| if error.code == Code::Unsupported { self.unable(to) } else { error });
        }
        // GTK's icon views and GTK 4's lists do not tell that they take several.
        let untold = self.native == Native::ICON || self.toolkit == Toolkit::Gtk4;
        if state.await.is_ok_and(|state| state.contains(State::MULTISELECTABLE)) || untold {
            let _ = link.command::<bool>(&parent, SELECTION, "ClearSelection", &[]).await;
        }
        self.command(&parent, SELECTION, "SelectChild", &[index], to).await
    }

    async fn text(&self, end: usize) -> Result<String> {
        if end == 0 {
            return Ok(String::new());
        }
        Ok(unpadded(self.asked(self.link.text(&self.object, end).await)?, self.toolkit))
    }

    fn unit(&self) -> Unit {
        Unit::of_offsets(self.toolkit, self.native.role())
    }

    fn in_browser(&self) -> bool {
        matches!(self.toolkit, Toolkit::Chromium | Toolkit::Firefox)
    }

    /// Browsers list the interface and may answer yes, but change nothing.
    fn require_editable(&self, to: &str) -> Result<()> {
        let works = (self.state.contains(State::EDITABLE) || self.native.role() == Role::Spinbutton)
            && !self.state.contains(State::READ_ONLY);
        if works && !self.in_browser() { self.require(EDITABLE_TEXT, to) } else { Err(self.unable(to)) }
    }

    async fn set_text(&self, text: &str) -> Result<()> {
        let to = "set this element's text";
        self.require_editable(to)?;
        self.command(&self.object, EDITABLE_TEXT, "SetTextContents", &[Arg::Str(text)], to).await
    }

    /// In the toolkit's own units.
    async fn selected(&self) -> Result<Range<usize>> {
        let (link, object) = (self.link, &self.object);
        self.require(TEXT, "tell this element's selection")?;
        let (count, caret) =
            (link.call::<i32>(object, TEXT, "GetNSelections", &[]), link.get(object, TEXT, "CaretOffset"));
        if self.asked(count.await)? > 0 {
            let (a, b): (i32, i32) = self.asked(link.call(object, TEXT, "GetSelection", &[int(0)]).await)?;
            if a != b && a.min(b) >= 0 {
                return Ok(a.min(b) as usize..a.max(b) as usize);
            }
            // Chromium tells only the end of a selection that ends a text with an emoji in it.
            if self.toolkit == Toolkit::Chromium {
                let end = natural(caret.await);
                let ours = self
                    .app
                    .selected
                    .lock()
                    .clone()
                    .filter(|(text, range)| text == object && Some(range.end) == end && !range.is_empty());
                return ours.map(|(_, range)| range).ok_or_else(|| self.unable("tell this selection"));
            }
        }
        let caret = natural(caret.await).ok_or_else(|| self.unable("tell where this element's caret is"))?;
        Ok(caret..caret)
    }

    async fn insert(&self, text: &str) -> Result<()> {
        let (object, to) = (&self.object, "insert text here");
        self.require_editable(to)?;
        let Range { start, end } = self.selected().await?;
        let mut sent = Sent::No;
        if start < end {
            self.command(object, EDITABLE_TEXT, "DeleteText", &[int(start), int(end)], to).await?;
            sent = Sent::Yes;
        }
        let before = self.link.text_length(object);
        let before = natural(before.await).unwrap_or(0);
        let args = [int(start), Arg::Str(text), int(Unit::of_insertions(self.toolkit).length(text))];
        self.command(object, EDITABLE_TEXT, "InsertText", &args, to).await.map_err(|error| error.sent(sent))?;
        // The app may have shortened or completed it.
        let (after, caret) = (self.link.text_length(object), self.link.get(object, TEXT, "CaretOffset"));
        let added = natural(after.await).unwrap_or(0).saturating_sub(before);
        let behind = start + added.min(self.unit().length(text));
        if natural(caret.await) != Some(behind) {
            let _ = self.link.command::<bool>(object, TEXT, "SetCaretOffset", &[int(behind)]).await;
        }
        Ok(())
    }

    async fn set_number(&self, number: f64) -> Result<()> {
        let to = "set this element's number";
        let mut range = self.object.clone();
        match (self.toolkit, self.native.role()) {
            (Toolkit::Firefox, Role::Spinbutton) => return Err(self.unable(to)),
            // Chromium says yes, and leaves an empty field empty.
            (_, Role::Spinbutton) if self.in_browser() && self.link.text_length(&range).await == Ok(0) => {
                return Err(self.unable(to));
            }
            (Toolkit::Gtk4, Role::Scrollbar) if !self.interfaces.has(VALUE) => {
                range = self.asked(self.link.child(&range, 0).await)?
            }
            _ => self.require(VALUE, to)?,
        }
        self.outcome(self.link.set(&range, VALUE, "CurrentValue", Arg::Double(number)).await.map(|()| true), to)
    }

    async fn select(&self, range: &Range<usize>) -> Result<()> {
        let (link, object, to) = (self.link, &self.object, "select this element's text");
        self.require(TEXT, to)?;
        // A browser's field shows a selection only while it has the focus, and drops it on getting the focus.
        if self.in_browser() && self.state.contains(State::EDITABLE) && !self.state.contains(State::FOCUSED) {
            self.focus().await?;
        }
        let (mut start, mut end, unit) = (range.start, range.end, self.unit());
        if unit != Unit::Character && self.native != Native::PASSWORD_TEXT {
            let length = natural(link.text_length(object).await).unwrap_or(0);
            let text = self.text(length.min(end.saturating_mul(2))).await?;
            (start, end) = (unit.offset(&text, start), unit.offset(&text, end));
        }
        *self.app.selected.lock() = Some((object.clone(), start..end));
        let selections = match self.toolkit {
            // It can make a selection, but not change one.
            Toolkit::Gtk4 => {
                link.tell(object, TEXT, "SetCaretOffset", &[int(start)]);
                0
            }
            _ => self.asked(link.call::<i32>(object, TEXT, "GetNSelections", &[]).await)?,
        };
        // In LibreOffice the other two calls add to a selection in another paragraph.
        let replaces = self.toolkit == Toolkit::LibreOffice;
        let (member, args) = match (start == end && !replaces, selections > 0 || replaces) {
            (true, _) => ("SetCaretOffset", vec![int(start)]),
            (false, true) => ("SetSelection", vec![int(0), int(start), int(end)]),
            (false, false) => ("AddSelection", vec![int(start), int(end)]),
        };
        // GTK 4.8's text view never answers, and Qt's answer holds no value.
        let answer = match self.toolkit {
            Toolkit::Gtk4 => {
                link.tell(object, TEXT, member, &args);
                Ok(false)
            }
            _ => link.command(object, TEXT, member, &args).await,
        };
        let taken = answer == Ok(true) || self.selected().await.is_ok_and(|now| now == (start..end));
        if taken { Ok(()) } else { self.outcome(answer, to) }
    }

    async fn scroll_into_view(&self) -> Result<()> {
        let to = "scroll to this element";
        self.require(COMPONENT, to)?;
        self.command(&self.object, COMPONENT, "ScrollTo", &[Arg::Uint(NEAREST_EDGE)], to).await
    }
}
