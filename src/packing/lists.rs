//! A list for each cell of a grid, in one run of words.
//!
//! There is a word for each cell, and then the lists. A cell's word is the distance to its list, or
//! zero. A list's last entry has [`LAST_BIT`] set, so it can be of any length.

use std::ops::Range;

pub(crate) const LAST_BIT: u32 = 1 << 31;

#[derive(Default)]
pub(crate) struct Lists {
    /// Runs of cells, and the entry that each of them gets.
    pub rows: Vec<(Range<u32>, u32)>,
    ends: Vec<u32>,
}

impl Lists {
    /// Adds the words of so many cells and of their lists, by a counting sort of the rows.
    pub fn write(&mut self, cells: usize, words: &mut Vec<u32>) {
        let indices = |row: &Range<u32>| row.start as usize..row.end as usize;
        self.ends.clear();
        self.ends.resize(cells, 0);
        for (row, _) in &self.rows {
            self.ends[indices(row)].iter_mut().for_each(|count| *count += 1);
        }

        let (start, mut next) = (words.len(), cells as u32);
        words.extend((0..).zip(&mut self.ends).map(|(cell, end)| {
            let count = std::mem::replace(end, next);
            next += count;
            if count == 0 { 0 } else { *end - cell }
        }));
        words.resize(start + next as usize, 0);

        let words = &mut words[start..];
        for (row, entry) in self.rows.drain(..) {
            for end in &mut self.ends[indices(&row)] {
                words[*end as usize] = entry;
                *end += 1;
            }
        }
        for (cell, &end) in self.ends.iter().enumerate() {
            if words[cell] != 0 {
                words[end as usize - 1] |= LAST_BIT;
            }
        }
    }
}
