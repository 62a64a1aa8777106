//! Tables that have cells but no rows, as in GTK 3, Qt and LibreOffice. Their children are never listed: a spreadsheet
//! would try to create billions.

use std::ops::Range;

use deskhand_core::{Node, Omitted, Rect, Role, Rows, States, Toolkit};
use futures_util::future::join;

use super::{Place, Sighting, Walk, page};
use crate::link::all;
use crate::protocol::*;
use crate::socket::{Answer, Fault};
use crate::vocabulary::Native;
use crate::wire::Object;

/// Up to so many columns are read whether or not they are in view.
const FEW_COLUMNS: usize = 24;
/// Rows or columns measured in one step of finding the edge of the view.
const STRIDE: usize = 8;
/// More rows or columns than any screen shows, the hidden ones between them included.
const MAX_SPAN: usize = 2048;

struct Grid<'a> {
    table: &'a Object,
    rows: usize,
    columns: usize,
    sheet: bool,
    /// Its cells do not last, and go by their place.
    fleeting: bool,
    view: Option<Rect>,
    /// Of its cells.
    place: Place,
}

/// `B3` for row 2 and column 1.
fn address(row: usize, column: usize) -> String {
    let places = std::iter::successors(Some(column), |rest| (rest / 26).checked_sub(1));
    let letters: Vec<char> = places.map(|place| char::from(b'A' + (place % 26) as u8)).collect();
    format!("{}{}", letters.iter().rev().collect::<String>(), row + 1)
}

/// The row and column in a name such as `B3` or `Cell B3`.
fn position(name: &str) -> Option<(usize, usize)> {
    name.split_whitespace().find_map(|word| {
        let (letters, digits) = word.split_at(word.find(|letter: char| !letter.is_ascii_uppercase())?);
        let column = letters.bytes().take(4).fold(0, |column, letter| column * 26 + usize::from(letter - b'A') + 1);
        Some((digits.parse::<usize>().ok()?.checked_sub(1)?, column.checked_sub(1)?))
    })
}

impl Walk<'_> {
    async fn grid<'a>(&self, table: &'a Object, place: Place) -> Option<Grid<'a>> {
        let (rows, columns) = (self.link.get(table, TABLE, "NRows"), self.link.get(table, TABLE, "NColumns"));
        let extents = self.link.extents(table, self.frame.coordinates).await.ok();
        let view = extents.and_then(|extents| extents.intersection(place.clip.unwrap_or(extents)));
        let view = view.filter(|_| !place.offscreen);
        let place = Place { wanted: true, crowded: true, clip: view, scrolled: false, ..place };
        Some(Grid {
            table,
            rows: natural(rows.await)?,
            columns: natural(columns.await)?,
            sheet: place.in_sheet,
            fleeting: place.in_sheet || self.is(Toolkit::Qt) && place.parent == Role::Tree,
            view,
            place,
        })
    }

    /// Reads the rows in view, or the page that was asked for. False if this is no such table.
    pub(super) async fn table(&self, table: &Sighting, place: Place, inside: Place, node: &mut Node) -> bool {
        let own_rows = place.in_page || self.is(Toolkit::Gtk4) || self.is(Toolkit::Chromium);
        if own_rows || !self.link.interfaces(&table.object).await.is_ok_and(|offered| offered.has(TABLE)) {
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
            match single {
                true => self.visit(self.link.cell(grid.table, *row, 0).await?, place).await,
                false => self.row(&grid, *row, &columns, place).await,
            }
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

    /// `None` for a cell in a hidden row or column, which says nothing about those beyond it.
    async fn cell_shows(&self, grid: &Grid<'_>, row: usize, column: usize) -> Option<bool> {
        let Some(cell) = existing(self.link.cell(grid.table, row, column).await) else { return Some(false) };
        let extents = self.link.extents(&cell, self.frame.coordinates).await.unwrap_or_default();
        (!extents.is_empty() || extents.x < i32::MIN / 2)
            .then(|| grid.view.and_then(|view| view.intersection(extents)).is_some())
    }

    async fn cell_at(&self, grid: &Grid<'_>, x: i32, y: i32) -> Option<(usize, usize)> {
        let cell = existing(self.link.object_at(grid.table, x, y, self.frame.coordinates).await)?;
        if grid.sheet {
            // The index of a cell far down a sheet does not fit AT-SPI's 32 bits.
            return position(&self.link.name(&cell).await.ok()?);
        }
        let index = [int(natural(self.link.index(&cell).await)?)];
        let row = self.link.call(grid.table, TABLE, "GetRowAtIndex", &index);
        let column = self.link.call(grid.table, TABLE, "GetColumnAtIndex", &index);
        Some((natural(row.await)?, natural(column.await)?))
    }

    /// The rows in view, and the columns worth reading.
    async fn in_view(&self, grid: &Grid<'_>) -> (Vec<usize>, Vec<usize>) {
        let first_columns = || (0..grid.columns.min(FEW_COLUMNS)).collect();
        let Some(view) = grid.view.filter(|_| grid.rows > 0) else { return (Vec::new(), first_columns()) };
        // Points down a diagonal meet each frozen pane, whatever headers and gaps there are.
        let points = [(4, 4), (2, 8), (12, 16), (32, 32), (8, 48), (4, 63)];
        let along =
            |start: i32, length: i32, share: i32| start.saturating_add(length / 64 * share + length % 64 * share / 64);
        let points = points.map(|(x, y)| (along(view.x, view.width, x), along(view.y, view.height, y)));
        let corners = [(view.x.saturating_add(1), view.y.saturating_add(1)), (view.right() - 2, view.bottom() - 2)];
        let points = if grid.sheet { [&points[..], &corners].concat() } else { vec![points[0], points[2], points[5]] };
        let hits = all(points.into_iter().map(|(x, y)| self.cell_at(grid, x, y)));
        let mut hits: Vec<_> = hits
            .await
            .into_iter()
            .flatten()
            .filter(|(row, column)| *row < grid.rows && *column < grid.columns)
            .collect();
        if hits.is_empty() {
            hits.push((0, 0));
        }
        let (row, column) = hits[hits.len() / 2];
        // GTK 3 has no hidden rows, so all between two that show do so too.
        let span = hits.iter().map(|hit| hit.0).min().unwrap_or(0)..hits.iter().map(|hit| hit.0).max().unwrap_or(0);
        let row_shows = async |row| match self.is(Toolkit::Gtk3) && span.contains(&row) {
            true => Some(true),
            false => self.cell_shows(grid, row, column).await,
        };
        let rows = spread(hits.iter().map(|hit| hit.0), grid.rows, row_shows);
        if grid.columns <= FEW_COLUMNS {
            return (rows.await, first_columns());
        }
        let shows = async |column| self.cell_shows(grid, row, column).await;
        join(rows, spread(hits.iter().map(|hit| hit.1), grid.columns, shows)).await
    }
}

fn fold_into_row(cell: &mut Node, shared: States) {
    cell.states -= shared;
    cell.actions.retain(|action| action == "press");
    cell.children.iter_mut().for_each(|inner| fold_into_row(inner, shared));
}

/// The rows or columns that show, found by spreading out from some that do until the view ends.
async fn spread(
    seeds: impl Iterator<Item = usize>,
    total: usize,
    shows: impl AsyncFn(usize) -> Option<bool>,
) -> Vec<usize> {
    let mut known = std::collections::BTreeMap::new();
    let seeds: Vec<usize> = seeds.collect();
    // LibreOffice gives no extents beyond the view either, so a gap is crossed only on the way to another seed.
    let between = |index: usize| seeds.iter().any(|seed| *seed < index) && seeds.iter().any(|seed| *seed > index);
    let mut next: Vec<Range<usize>> = seeds.iter().map(|seed| seed.saturating_sub(2)..seed + 3).collect();
    while known.len() < MAX_SPAN {
        let mut indices: Vec<usize> =
            next.drain(..).flatten().filter(|index| *index < total && !known.contains_key(index)).collect();
        indices.sort_unstable();
        indices.dedup();
        if indices.is_empty() {
            break;
        }
        let answers = all(indices.iter().map(|index| shows(*index))).await;
        known.extend(indices.into_iter().zip(answers));
        for (index, _) in known.iter().filter(|(index, shows)| shows.unwrap_or_else(|| between(**index))) {
            if !known.contains_key(&(index + 1)) {
                next.push(index + 1..index + 1 + STRIDE);
            }
            if *index > 0 && !known.contains_key(&(index - 1)) {
                next.push(index.saturating_sub(STRIDE / 4)..*index);
            }
        }
    }
    known.into_iter().filter(|(_, shows)| *shows == Some(true)).map(|(index, _)| index).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn addresses_and_positions_agree() {
        for (name, row, column) in [("A1", 0, 0), ("Z9", 8, 25), ("AA10", 9, 26), ("XFD1048576", 1_048_575, 16_383)] {
            assert_eq!(address(row, column), name);
            assert_eq!(position(&format!("Cell {name}")), Some((row, column)));
        }
        assert_eq!(position("Sheet 1"), None);
    }
}
