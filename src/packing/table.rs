//! Space in a GPU table, and the writes that wait to be uploaded to it.

use std::num::NonZero;

use orderly_allocator::{Allocation, Allocator};

use crate::problem::{InvalidValue, require};

/// A run of elements.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Span {
    pub start: u32,
    pub len: u32,
}

impl Span {
    pub fn range(self) -> std::ops::Range<u32> {
        self.start..self.start + self.len
    }
}

/// Elements to be written from `start` on.
pub(crate) struct Patch<T> {
    pub start: u32,
    pub elements: Vec<T>,
}

/// A one-dimensional table that lives on the GPU. Best-fit allocation keeps it short.
pub(crate) struct Table<T> {
    /// The most elements that it may hold.
    pub capacity: u32,
    /// Whether anything collects the patches. A server would otherwise hoard them.
    pub is_uploaded: bool,
    space: Allocator,
    patches: Vec<Patch<T>>,
}

impl<T: Copy> Table<T> {
    pub fn new(capacity: u32) -> Self {
        Self { capacity, is_uploaded: false, space: Allocator::new(u32::MAX), patches: Vec::new() }
    }

    /// One past the last element in use. What follows that is always the largest gap.
    pub fn len(&self) -> u32 {
        u32::MAX - self.space.largest_available()
    }

    /// Starts keeping patches, for a texture that can hold `capacity` elements.
    pub fn upload_up_to(&mut self, capacity: u32) {
        (self.is_uploaded, self.capacity) = (true, self.capacity.min(capacity));
    }

    pub fn allocate(&mut self, len: usize) -> Result<Span, InvalidValue> {
        let len = len.min(self.capacity as usize + 1) as u32;
        let span = Span { start: self.space.alloc(len).map_or(0, |found| found.offset), len };
        let fits = span.range().end <= self.capacity;
        let allowed = "few enough for the lamp tables on this device; the rest stay dark";
        require(fits, "the number of lamps", "too high", allowed)
            .inspect_err(|_| self.free(span))?;
        Ok(span)
    }

    pub fn free(&mut self, span: Span) {
        if let Some(size) = NonZero::new(span.len) {
            self.space.free(Allocation { offset: span.start, size });
        }
    }

    /// Queues a write, as part of the one before if they touch: each upload has a fixed cost.
    pub fn write(&mut self, start: u32, elements: &[T]) {
        const LONGEST_PATCH: usize = 1 << 20;
        let goes_on = |last: &&mut Patch<T>| {
            last.start + last.elements.len() as u32 == start && last.elements.len() < LONGEST_PATCH
        };
        match self.patches.last_mut().filter(goes_on) {
            _ if !self.is_uploaded => {}
            Some(last) => last.elements.extend_from_slice(elements),
            None => self.patches.push(Patch { start, elements: elements.to_vec() }),
        }
    }

    /// Allocates room for `elements` and writes them.
    pub fn insert(&mut self, elements: &[T]) -> Result<Span, InvalidValue> {
        self.allocate(elements.len()).inspect(|span| self.write(span.start, elements))
    }

    /// Keeps a copy of `mirror` at `span`, which moves when the mirror outgrows it.
    pub fn mirror(&mut self, mirror: &mut Mirror<T>, span: &mut Span) -> Result<(), InvalidValue> {
        if mirror.len() > span.len {
            let larger = self.allocate((mirror.elements.len() * 5 / 4).next_multiple_of(PAGE))?;
            self.free(std::mem::replace(span, larger));
            mirror.touch_all();
        }
        mirror.write_to(self, span.start);
        Ok(())
    }

    pub fn take_patches(&mut self) -> Vec<Patch<T>> {
        std::mem::take(&mut self.patches)
    }
}

const PAGE: usize = 512;

/// Elements that the CPU keeps, so that scattered writes go up as a few long ones.
#[derive(Default)]
pub(crate) struct Mirror<T> {
    elements: Vec<T>,
    dirty_pages: Vec<bool>,
}

impl<T: Copy> Mirror<T> {
    pub fn len(&self) -> u32 {
        self.elements.len() as u32
    }

    #[inline]
    pub fn set(&mut self, at: u32, element: T) {
        self.elements[at as usize] = element;
        self.dirty_pages[at as usize / PAGE] = true;
    }

    pub fn touch_all(&mut self) {
        self.dirty_pages.fill(true);
    }

    /// Writes what has changed to a table, in which the mirror begins at `start`.
    pub fn write_to(&mut self, table: &mut Table<T>, start: u32) {
        for (page, elements) in self.elements.chunks(PAGE).enumerate() {
            if std::mem::take(&mut self.dirty_pages[page]) {
                table.write(start + (page * PAGE) as u32, elements);
            }
        }
    }

    pub fn heap_bytes(&self) -> usize {
        self.elements.capacity() * size_of::<T>()
    }
}

impl<T: Copy + Default> Mirror<T> {
    #[inline]
    pub fn get(&self, at: u32) -> T {
        self.elements.get(at as usize).copied().unwrap_or_default()
    }

    /// Adds zeros, until it has at least `len` elements.
    pub fn grow_to(&mut self, len: u32) {
        let len = (len as usize).next_multiple_of(PAGE).max(self.elements.len());
        // Doubling, as a `Vec` does, would waste more than a lamp's budget allows.
        if len > self.elements.capacity() {
            self.elements.reserve_exact(len + len / 8 - self.elements.len());
        }
        self.elements.resize(len, T::default());
        self.dirty_pages.resize(len / PAGE, true);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_full_table_refuses_and_all_space_comes_back() {
        let mut table = Table::<u32>::new(10);
        let spans = [4, 6].map(|len| table.allocate(len).unwrap());
        assert!(table.allocate(1).is_err() && table.len() == 10);
        spans.into_iter().for_each(|span| table.free(span));
        assert_eq!(table.len(), 0);
    }
}
