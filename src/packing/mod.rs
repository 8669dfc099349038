//! Putting numbers into the integer tables that shaders read.

mod layout;
mod table;

pub(crate) use layout::{Code, Cursor, layout};
pub(crate) use table::{Mirror, Patch, Span, Table};

/// An element of the table of records.
pub(crate) type Texel = [u32; 4];
