//! A table's size, and which of its rows and columns are in view.

use std::ops::Range;

use deskhand_core::{Rect, Role, Toolkit};
use futures_util::future::join;

use super::{Place, Walk};
use crate::link::all;
use crate::protocol::*;
use crate::wire::Object;

/// Up to so many columns are read whether or not they are in view.
const FEW_COLUMNS: usize = 24;
/// Rows or columns measured in one step of finding the edge of the view.
const STRIDE: usize = 8;
/// More rows or columns than any screen shows, the hidden ones between them included.
pub const MAX_SPAN: usize = 2048;
/// No row is lower.
const ROW_HEIGHT: i32 = 14;

pub struct Grid<'a> {
    pub table: &'a Object,
    pub rows: usize,
    pub columns: usize,
    pub sheet: bool,
    /// Its cells do not last, and go by their place.
    pub fleeting: bool,
    pub view: Option<Rect>,
    /// Of its cells.
    pub place: Place,
}

/// `B3` for row 2 and column 1.
pub fn address(row: usize, column: usize) -> String {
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
    pub(super) async fn grid<'a>(&self, table: &'a Object, place: Place) -> Option<Grid<'a>> {
        let (rows, columns) = self.link.table_size(table);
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

    /// `None` for a cell in a hidden row or column, which says nothing about those beyond it.
    pub(super) async fn cell_shows(&self, grid: &Grid<'_>, row: usize, column: usize) -> Option<bool> {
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
    pub(super) async fn in_view(&self, grid: &Grid<'_>) -> (Vec<usize>, Vec<usize>) {
        let first_columns = || (0..grid.columns.min(FEW_COLUMNS)).collect();
        let Some(view) = grid.view.filter(|_| grid.rows > 0) else { return (Vec::new(), first_columns()) };
        // Between two rows that show, Qt may hide some. Those are dropped once they have been read.
        let may_all_show = |rows: usize| !grid.sheet && rows <= (view.height / ROW_HEIGHT) as usize;
        if may_all_show(grid.rows) && grid.columns <= FEW_COLUMNS && !self.is(Toolkit::LibreOffice) {
            let ends = join(self.cell_shows(grid, 0, 0), self.cell_shows(grid, grid.rows - 1, 0)).await;
            if ends == (Some(true), Some(true)) {
                return ((0..grid.rows).collect(), first_columns());
            }
        }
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
        let span = hits.iter().map(|hit| hit.0).min().unwrap_or(0)..hits.iter().map(|hit| hit.0).max().unwrap_or(0);
        let gapless = self.is(Toolkit::Gtk3) || self.is(Toolkit::Qt) && may_all_show(span.len());
        let row_shows = async |row| match gapless && span.contains(&row) {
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
