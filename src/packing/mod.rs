//! Putting numbers into the integer tables that shaders read.

mod layout;
mod lists;
mod table;

pub(crate) use layout::{Code, Cursor, layout};
pub(crate) use lists::{LAST_BIT, Lists};
pub(crate) use table::{Mirror, Patch, Span, Table};

/// An element of the table of records.
pub(crate) type Texel = [u32; 4];
