//! Tables that have cells but no rows, as in GTK 3, Qt and LibreOffice. Their children are never listed: a spreadsheet
//! would try to create billions.

use deskhand_core::{Node, Omitted, Rect, Role, Rows, States, Toolkit};
use futures_util::future::join;

use super::grid::{Grid, MAX_SPAN, address};
use super::{Place, Sighting, Walk, page};
use crate::link::all;
use crate::protocol::*;
use crate::socket::{Answer, Fault};
use crate::toolkit::is_office;
use crate::vocabulary::{Native, State};
use crate::wire::Object;

impl Walk<'_> {
    /// Dolphin calls its files a table, with a row for each line of icons, and with no row if they do not fill one.
    /// Qt's own tables have a child for each header too.
    pub(super) async fn is_icon_view(&self, table: &Object, place: Place) -> bool {
        if !self.is(Toolkit::Qt) || place.in_page || is_office(self.app.pid) {
            return false;
        }
        let ((rows, columns), count) = (self.link.table_size(table), self.link.child_count(table));
        let (Ok(rows), Ok(columns), Ok(count)) = (rows.await, columns.await, count.await) else { return false };
        // The count of a huge table overflows.
        let fits = rows.saturating_add(1).checked_mul(columns.saturating_add(1)).is_some();
        fits && columns > 0 && count <= rows.max(1) * columns
    }

    /// Reads the rows in view, or the page that was asked for. False if this is no such table.
    pub(super) async fn table(&self, table: &Sighting, place: Place, inside: Place, node: &mut Node) -> bool {
        let is_icon_view = table.role == Role::List && table.native == Native::TABLE;
        let own_rows = is_icon_view || place.in_page || self.is(Toolkit::Gtk4) || self.is(Toolkit::Chromium);
        // Qt gives this state to all that offer the interface.
        let surely = self.is(Toolkit::Qt) && table.state.contains(State::MANAGES_DESCENDANTS);
        if own_rows || !(surely || self.link.interfaces(&table.object).await.is_ok_and(|offered| offered.has(TABLE))) {
            return false;
        }
        let Some(grid) = self.grid(&table.object, inside).await else {
            node.omitted = self.link.expired().then_some(Omitted::Unanswered);
            return true;
        };
        if place.depth >= self.read.depth {
            node.omitted = (grid.rows > 0).then_some(Omitted::Limit);
            node.rows = Some(Rows { first: 0, shown: 0, total: grid.rows });
            return true;
        }
        let (visible, columns) = self.in_view(&grid).await;
        let rows: Vec<usize> = match self.read.first_row.filter(|_| place.depth == 0) {
            Some(first) => page(first, grid.rows).collect(),
            None if place.in_combo && (self.read.hidden || inside.wanted) => (0..grid.rows.min(MAX_SPAN)).collect(),
            None if self.read.hidden && !grid.sheet || inside.wanted => {
                let first = if grid.rows <= deskhand_core::limits::PAGE_ROWS {
                    0
                } else {
                    visible.first().copied().unwrap_or(0)
                };
                (first..page(first, grid.rows).end.max(visible.last().map_or(0, |last| last + 1))).collect()
            }
            None => visible.clone(),
        };
        let cost = columns.len() + 1;
        let afforded = self.spend(rows.len() * cost, grid.place) / cost;
        let single = table.role == Role::List && grid.columns == 1;
        let read = all(rows.iter().take(afforded).map(async |row| {
            let showing = visible.binary_search(row).is_ok();
            let place = Place { offscreen: !showing, ..grid.place };
            let node = match single {
                true => self.visit(self.link.cell(grid.table, *row, 0).await?, place).await?,
                false => self.row(&grid, *row, &columns, place).await?,
            };
            let is_hidden = |node: &Node| node.walk().skip(usize::from(!single)).all(|cell| cell.is(States::OFFSCREEN));
            Answer::Ok(node.filter(|node| !(showing && self.is(Toolkit::Qt) && is_hidden(node))))
        }));
        let (headers, read) = join(self.headers(&grid, &columns, single), read).await;
        let read: Vec<Node> = read.into_iter().flatten().flatten().collect();
        let first = rows.first().copied().or(self.read.first_row).unwrap_or(0);
        node.rows = Some(Rows { first, shown: read.len(), total: grid.rows });
        node.children = headers.into_iter().chain(read).collect();
        node.omitted =
            self.link.expired().then_some(Omitted::Unanswered).or((afforded < rows.len()).then_some(Omitted::Limit));
        true
    }

    /// One row or cell, read as the root.
    pub(super) async fn table_part(&self, root: &Handle, place: Place) -> Answer<Option<Node>> {
        let (table, row) = match root.part {
            Part::RowAt(row) | Part::CellAt(row, _) => (root.object.clone(), row),
            _ => self.link.row_of(&root.object).await?,
        };
        let grid = self.grid(&table, place).await.ok_or_else(Fault::gone)?;
        if let Part::CellAt(_, column) = root.part {
            let offscreen = !self.cell_shows(&grid, row, column).await.unwrap_or(false);
            return self.cell(&grid, row, column, Place { offscreen, ..grid.place }).await;
        }
        let (visible, columns) = self.in_view(&grid).await;
        let node = self.row(&grid, row, &columns, Place { offscreen: !visible.contains(&row), ..grid.place }).await?;
        Ok(node.filter(|node| node.id.handle() == Some(root)))
    }

    async fn headers(&self, grid: &Grid<'_>, columns: &[usize], single: bool) -> Vec<Node> {
        if grid.sheet || single {
            return Vec::new();
        }
        let place = Place { wanted: false, ..grid.place };
        let headers = all(columns.iter().take(self.spend(columns.len(), place)).map(async |column| {
            // Qt would make a new header for each question. Its first children are lasting ones, after a table's corner.
            let header = match self.is(Toolkit::Qt) {
                true => self.link.child(grid.table, column + usize::from(place.parent == Role::Table)).await?,
                false => self.link.call(grid.table, TABLE, "GetColumnHeader", &[int(*column)]).await?,
            };
            let id = if grid.fleeting { grid.table.id(Part::HeaderAt(*column)) } else { header.id(Part::Whole) };
            Answer::Ok(self.visit_as(header, id, place).await?.filter(|header| header.role == Role::Header))
        }));
        headers.await.into_iter().flatten().flatten().collect()
    }

    async fn row(&self, grid: &Grid<'_>, row: usize, columns: &[usize], place: Place) -> Answer<Option<Node>> {
        let inside =
            Place { depth: place.depth + 1, parent: Role::Row, is_cell: !self.is(Toolkit::LibreOffice), ..place };
        let cells = all(columns.iter().map(|column| self.cell(grid, row, *column, inside)));
        let mut cells: Vec<Node> = cells.await.into_iter().flatten().flatten().collect();
        let Some(first) = cells.first().and_then(|first| first.id.handle::<Handle>()) else { return Ok(None) };
        let id = if grid.fleeting { grid.table.id(Part::RowAt(row)) } else { first.object.id(Part::Row) };
        let mut node = Node::new(id, Role::Row);
        node.native_role = "table row".into();
        node.bounds = cells.iter().filter_map(|cell| cell.bounds).reduce(Rect::union);
        if !grid.sheet {
            // What the cells have in common is said once, by their row.
            let shared = States::SELECTED | States::FOCUSED | States::EXPANDED | States::COLLAPSED | States::SELECTABLE;
            node.states = cells.iter().map(|cell| cell.states & shared).collect();
            if node.is(States::EXPANDED) {
                node.states -= States::COLLAPSED;
            }
            node.states |= cells[0].states & (States::DISABLED | States::FOCUSABLE);
            node.actions = cells[0].actions.iter().filter(|action| *action != "press").cloned().collect();
            cells.iter_mut().for_each(|cell| fold_into_row(cell, shared - States::SELECTABLE));
        }
        node.states.set(States::OFFSCREEN, place.offscreen);
        node.children = cells;
        Ok(Some(node))
    }

    async fn cell(&self, grid: &Grid<'_>, row: usize, column: usize, place: Place) -> Answer<Option<Node>> {
        if grid.sheet {
            return self.sheet_cell(grid, row, column, place).await;
        }
        let object = self.link.cell(grid.table, row, column).await?;
        let id = if grid.fleeting { grid.table.id(Part::CellAt(row, column)) } else { object.id(Part::Whole) };
        self.visit_as(object, id, place).await
    }

    async fn sheet_cell(&self, grid: &Grid<'_>, row: usize, column: usize, place: Place) -> Answer<Option<Node>> {
        let Some(object) = existing(self.link.cell(grid.table, row, column).await) else { return Ok(None) };
        let state = self.link.state(&object);
        let extents = self.read.details.then(|| self.link.extents(&object, self.frame.coordinates));
        let text = self.text(&object, Role::Cell).await;
        let (state, extents) = (state.await?, crate::link::maybe(extents).await);
        let (native, role, showing) = (Native::TABLE_CELL, Role::Cell, !place.offscreen);
        let Place { zoom, drop, misplaced, .. } = place;
        let cell =
            Sighting { object: grid.table.clone(), native, role, state, extents, zoom, showing, drop, misplaced };
        let mut node = self.blank(&cell, Part::CellAt(row, column));
        node.name = address(row, column);
        (node.value, node.value_rest) = text.map_or((None, 0), |(text, rest)| (Some(text), rest));
        Ok(Some(node))
    }
}

fn fold_into_row(cell: &mut Node, shared: States) {
    cell.states -= shared;
    cell.actions.retain(|action| action == "press");
    cell.children.iter_mut().for_each(|inner| fold_into_row(inner, shared));
}
