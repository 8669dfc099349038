//! Space in a GPU table, and the writes that wait to be uploaded to it.

use std::collections::{BTreeMap, BTreeSet};

use bevy::prelude::*;

use crate::problem::InvalidValue;

/// A run of texels.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Span {
    pub start: u32,
    pub len: u32,
}

impl Span {
    pub fn end(self) -> u32 {
        self.start + self.len
    }
}

/// Texels to be written from `start` on.
pub(crate) struct Patch<T> {
    pub start: u32,
    pub texels: Vec<T>,
}

/// A one-dimensional table that lives on the GPU. Best-fit allocation keeps it short.
pub(crate) struct Table<T> {
    /// The most texels that it may hold.
    pub capacity: u32,
    /// Whether anything collects the patches. A server would otherwise hoard them.
    pub uploaded: bool,
    len: u32,
    holes_by_start: BTreeMap<u32, u32>,
    holes_by_len: BTreeSet<(u32, u32)>,
    patches: Vec<Patch<T>>,
}

impl<T: Copy> Table<T> {
    pub fn new(capacity: u32) -> Self {
        let (holes_by_start, holes_by_len, patches) = default();
        Self { capacity, uploaded: false, len: 0, holes_by_start, holes_by_len, patches }
    }

    /// One past the last texel in use.
    pub fn len(&self) -> u32 {
        self.len
    }

    /// The length and the capacity.
    pub fn extent(&self) -> (u32, u32) {
        (self.len, self.capacity)
    }

    /// Starts keeping patches, for a texture that can hold `capacity` texels.
    pub fn upload_up_to(&mut self, capacity: u32) {
        (self.uploaded, self.capacity) = (true, self.capacity.min(capacity));
    }

    pub fn allocate(&mut self, len: usize) -> Result<Span, InvalidValue> {
        let len = u32::try_from(len).unwrap_or(u32::MAX);
        if let Some(&(size, start)) = self.holes_by_len.range((len, 0)..).next() {
            self.remove_hole(start, size);
            self.add_hole(start + len, size - len);
            return Ok(Span { start, len });
        }
        if len > self.capacity.saturating_sub(self.len) {
            let allowed = "few enough for the lamp tables on this device; the rest stay dark";
            return Err(InvalidValue::new("the number of lamps", "too high", allowed));
        }
        self.len += len;
        Ok(Span { start: self.len - len, len })
    }

    pub fn free(&mut self, span: Span) {
        if span.len == 0 {
            return;
        }
        let (mut start, mut end) = (span.start, span.end());
        if let Some((&before, &len)) = self.holes_by_start.range(..start).next_back()
            && before + len == start
        {
            self.remove_hole(before, len);
            start = before;
        }
        if let Some(&len) = self.holes_by_start.get(&end) {
            self.remove_hole(end, len);
            end += len;
        }
        if end == self.len { self.len = start } else { self.add_hole(start, end - start) }
    }

    /// Queues a write, as part of the one before if they touch: each upload has a fixed cost.
    pub fn write(&mut self, start: u32, texels: &[T]) {
        const LONGEST_PATCH: usize = 1 << 20;
        match self.patches.last_mut() {
            _ if !self.uploaded => {}
            Some(last)
                if last.start + last.texels.len() as u32 == start
                    && last.texels.len() < LONGEST_PATCH =>
            {
                last.texels.extend_from_slice(texels);
            }
            _ => self.patches.push(Patch { start, texels: texels.to_vec() }),
        }
    }

    /// Allocates room for `texels` and writes them.
    pub fn insert(&mut self, texels: &[T]) -> Result<Span, InvalidValue> {
        self.allocate(texels.len()).inspect(|span| self.write(span.start, texels))
    }

    pub fn take_patches(&mut self) -> Vec<Patch<T>> {
        std::mem::take(&mut self.patches)
    }

    fn add_hole(&mut self, start: u32, len: u32) {
        if len > 0 {
            self.holes_by_start.insert(start, len);
            self.holes_by_len.insert((len, start));
        }
    }

    fn remove_hole(&mut self, start: u32, len: u32) {
        self.holes_by_start.remove(&start);
        self.holes_by_len.remove(&(len, start));
    }
}

/// A table with a copy on the CPU, so that scattered writes go up as a few long ones.
pub(crate) struct Mirrored<T> {
    pub table: Table<T>,
    texels: Vec<T>,
    dirty_pages: Vec<bool>,
}

impl<T: Copy + Default> Mirrored<T> {
    const PAGE: usize = 512;

    pub fn new(capacity: u32) -> Self {
        Self { table: Table::new(capacity), texels: Vec::new(), dirty_pages: Vec::new() }
    }

    /// Allocates zeroed texels.
    pub fn allocate(&mut self, len: usize) -> Result<Span, InvalidValue> {
        let span = self.table.allocate(len)?;
        let needed = (span.end() as usize).next_multiple_of(Self::PAGE);
        if needed > self.texels.len() {
            // Doubling, as a `Vec` does, would waste more than a lamp's budget allows.
            if needed > self.texels.capacity() {
                self.texels.reserve_exact(needed + needed / 8 - self.texels.len());
            }
            self.texels.resize(needed, T::default());
            self.dirty_pages.resize(needed / Self::PAGE, true);
        }
        Ok(span)
    }

    pub fn free(&mut self, span: Span) {
        (span.start..span.end()).for_each(|at| self.set(at, T::default()));
        self.table.free(span);
    }

    pub fn get(&self, at: u32) -> T {
        self.texels.get(at as usize).copied().unwrap_or_default()
    }

    pub fn set(&mut self, at: u32, texel: T) {
        self.texels[at as usize] = texel;
        self.dirty_pages[at as usize / Self::PAGE] = true;
    }

    pub fn touch_all(&mut self) {
        self.dirty_pages.fill(true);
    }

    pub fn take_patches(&mut self) -> Vec<Patch<T>> {
        for (page, texels) in self.texels.chunks(Self::PAGE).enumerate() {
            if std::mem::take(&mut self.dirty_pages[page]) {
                self.table.write((page * Self::PAGE) as u32, texels);
            }
        }
        self.table.take_patches()
    }

    pub fn heap_bytes(&self) -> usize {
        self.texels.capacity() * size_of::<T>()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::noise::hash;

    #[test]
    fn spans_never_overlap_and_all_space_comes_back() {
        let mut table = Table::<u32>::new(u32::MAX);
        let mut live: Vec<Span> = Vec::new();
        for step in 0..3000 {
            if hash(step) % 5 < 3 || live.is_empty() {
                let new = table.allocate(1 + hash(!step) as usize % 40).unwrap();
                assert!(live.iter().all(|old| old.end() <= new.start || new.end() <= old.start));
                live.push(new);
            } else {
                table.free(live.swap_remove(hash(!step) as usize % live.len()));
            }
        }
        live.into_iter().for_each(|span| table.free(span));
        assert_eq!(table.len(), 0);
    }

    #[test]
    fn a_full_table_refuses() {
        let mut table = Table::<u32>::new(10);
        assert!(table.allocate(10).is_ok() && table.allocate(1).is_err());
    }
}
