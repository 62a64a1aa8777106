//! What GTK 4 leaves unsaid, as of 4.8.

use std::ops::Range;

use deskhand_core::{Rect, Role, Rows};

use futures_util::future::join;

use super::{Children, Place, Sighting, Walk};
use crate::link::all;
use crate::protocol::*;
use crate::vocabulary::{Native, State};
use crate::wire::{Arg, Object};

/// A list keeps about so many rows around its view, and has no element for the others.
pub const LIVE_ROWS: usize = 200;
/// Levels of widgets in a row.
const ROW_DEPTH: usize = 12;
/// `ATSPI_TEXT_GRANULARITY_CHAR`
const BY_CHARACTER: u32 = 0;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Layer {
    #[default]
    None,
    /// The content of a page of a stack or a notebook.
    Page,
    /// Only if it has these extents, which are its parent's.
    IfFilling(Rect),
}

/// A widget without a label is named after its class, such as `GtkImage`, and one with a label says it twice.
pub fn name(name: String, sighting: &Sighting) -> String {
    if sighting.native == Native::LABEL {
        return name;
    }
    // The first of the two may have the mark of its access key.
    let plain = name.replacen('_', "", usize::from(name.len().is_multiple_of(2)));
    let name = match plain.split_at_checked(plain.len() / 2) {
        Some((once, again)) if again.strip_prefix(' ') == Some(once) => once.to_owned(),
        _ => name,
    };
    let labelled = sighting.role.is_pressed() || matches!(sighting.role, Role::Window | Role::Dialog | Role::Tab);
    let stock = name.starts_with("Gtk") || name.starts_with("Adw");
    if is_class(&name) && (stock || !labelled) { String::new() } else { name }
}

fn is_class(name: &str) -> bool {
    let humps = name.as_bytes().windows(2).any(|pair| pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase());
    humps
        && name.starts_with(|first: char| first.is_ascii_uppercase())
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric())
}

impl Walk<'_> {
    /// An entry that hides its text has the role of any other, and gives the text away. Only this question answers
    /// with what is drawn. While it is empty, its name is all that there is to go by.
    pub(super) async fn is_masked(&self, entry: &Object, name: &str) -> bool {
        let drawn =
            self.link.call::<String>(entry, TEXT, "GetStringAtOffset", &[int(0), Arg::Uint(BY_CHARACTER)]).await;
        match drawn.as_deref() {
            Ok("") => ["password", "passphrase", "passwort"].iter().any(|word| name.to_lowercase().contains(word)),
            Ok("●" | "•" | "✱" | "∗" | "·") => true,
            // People also type this one, as in `*.txt`.
            Ok("*") => {
                let line = self.link.call::<String>(entry, TEXT, "GetStringAtOffset", &[int(0), Arg::Uint(3)]).await;
                line.is_ok_and(|line| line.len() > 1 && line.bytes().all(|byte| byte == b'*'))
            }
            _ => false,
        }
    }

    /// The label that a dropdown's button shows.
    pub(super) async fn first_label(&self, combo: &Object) -> Option<Object> {
        let link = self.link;
        let mut level = vec![existing(link.child(combo, 0).await)?];
        for _ in 0..6 {
            let children = all(level.iter().map(|object| link.gtk4_children(object))).await;
            let children = children.into_iter().flatten().flatten().filter(Object::exists).take(8);
            let shown = all(children.map(async |child| {
                let (native, state) = (link.role(&child), link.state(&child));
                let extents = link.extents(&child, self.frame.coordinates).await;
                let shows =
                    state.await.ok()?.contains(State::VISIBLE) && !extents.is_ok_and(|extents| extents.is_empty());
                shows.then_some((native.await.ok()?, child))
            }));
            let shown: Vec<_> = shown.await.into_iter().flatten().collect();
            if let Some((_, label)) = shown.iter().find(|(native, _)| *native == Native::LABEL) {
                return Some(label.clone());
            }
            level = shown.into_iter().map(|(_, child)| child).collect();
        }
        None
    }

    /// A stack lists the content of its pages, while that names a page as its parent.
    pub(super) async fn layers(&self, holder: &Sighting, children: &Children) -> Layer {
        let named = async { self.link.parent(&children.get(self.link, 0).await?).await };
        match named.await {
            Ok(parent) if parent != holder.object => Layer::Page,
            _ => holder.extents.map_or(Layer::None, Layer::IfFilling),
        }
    }

    /// A page that has been left keeps its extents and its state. But no point meets it, while one meets its holder.
    pub(super) async fn is_buried(&self, page: &Sighting, layer: Layer) -> bool {
        let Some(extents) = page.extents.filter(|extents| layer == Layer::Page || layer == Layer::IfFilling(*extents))
        else {
            return false;
        };
        let (link, middle) = (self.link, extents.center());
        let met = async |object: &Object| link.object_at(object, middle.x, middle.y, self.frame.coordinates).await.ok();
        let instead = async {
            met(&page.object).await.filter(|met| !met.exists())?;
            let mut holder = existing(link.parent(&page.object).await)?;
            if layer == Layer::Page {
                holder = existing(link.parent(&holder).await)?;
            }
            // No point meets what is disabled either.
            let is_enabled = link.state(&page.object).await.ok()?.contains(State::SENSITIVE);
            met(&holder).await.filter(|met| met.exists() && (is_enabled || *met != holder))
        };
        instead.await.is_some()
    }

    /// The rows of a list that show. Those that were scrolled away keep their last extents, but no point meets them.
    pub(super) async fn rows_in_view(&self, list: &Sighting, inside: Place, count: usize) -> Range<usize> {
        let link = self.link;
        let Some(view) = list.extents.and_then(|own| own.intersection(inside.clip?)) else { return 0..count };
        // This one makes all its rows, and lists their headers after them.
        if link.name(&list.object).await.is_ok_and(|class| class == "GtkListBox") {
            return 0..count;
        }
        let row_at = async |x: i32, y: i32| {
            let mut inner = existing(link.object_at(&list.object, x, y, self.frame.coordinates).await)?;
            for _ in 0..ROW_DEPTH {
                let (parent, index) = (link.parent(&inner), link.index(&inner));
                let native = link.role(&inner).await;
                inner = existing(parent.await)?;
                if inner == list.object {
                    return natural(index.await).filter(|_| native.is_ok_and(|native| native.role() != Role::Text));
                }
            }
            None
        };
        let (first, last) = join(
            row_at(view.x + view.width / 16, view.y + 1),
            row_at(view.right() - view.width / 16, view.bottom() - 2),
        )
        .await;
        first.unwrap_or(0)..last.map_or(count, |last| count.min(last + 1))
    }

    /// The size of a long list and the place of its view, from its scrollbar. Exact where the rows are of one height.
    pub(super) async fn estimate_rows(&self, list: &Sighting, shown: &[usize]) -> Option<Rows> {
        let (link, coordinates) = (self.link, self.frame.coordinates);
        let row = async |index: &usize| {
            link.extents(&existing(link.child(&list.object, *index).await)?, coordinates).await.ok()
        };
        let (first, last) = (row(shown.first()?).await?, row(shown.last()?).await?);
        let pitch = f64::from(last.y.saturating_sub(first.y)) / (shown.len() - 1) as f64;
        let mut holder = list.object.clone();
        for _ in 0..2 {
            holder = existing(link.parent(&holder).await)?;
            // A scrolled window's last child is its vertical scrollbar.
            let bar = link.children(&holder).await.ok()?.pop().filter(Object::exists)?;
            if link.role(&bar).await.ok()?.role() == Role::Scrollbar && pitch >= 1.0 {
                let range = existing(link.child(&bar, 0).await)?;
                let (value, end) =
                    (link.get::<f64>(&range, VALUE, "CurrentValue"), link.get::<f64>(&range, VALUE, "MaximumValue"));

                let (first, total) = (value.await.ok()? / pitch, end.await.ok()? / pitch);
                return Some(Rows { first: first as usize, shown: shown.len(), total: total.round() as usize });
            }
        }
        None
    }
}
