//! Reading and writing files on the desktop. `web.rs` has the same functions for the browser.

use std::{
    fs::File,
    io::{Read, Write},
    path::Path,
};

use anyhow::{Context, Result, ensure};
use tempfile::NamedTempFile;

const MOST_TEXT: u64 = 1 << 20;

/// Reads a file of at most `limit` bytes.
pub fn read(path: &Path, limit: u64) -> Result<Vec<u8>> {
    let read = || {
        let mut bytes = Vec::new();
        File::open(path)?.take(limit + 1).read_to_end(&mut bytes)?;
        ensure!(bytes.len() as u64 <= limit, "it is larger than the limit of {} MB", limit >> 20);
        Ok(bytes)
    };
    read().with_context(|| format!("cannot read {}", path.display()))
}

pub fn read_text(path: &Path) -> Result<String> {
    String::from_utf8(read(path, MOST_TEXT)?)
        .with_context(|| format!("{} is not UTF-8 text", path.display()))
}

/// Writes a file whole or not at all, so that an earlier one survives a full disk or an interrupt.
pub fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    let write = || {
        // Renaming onto a link would replace the link, and leave the file that it names as it was.
        let path = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        let mut file = temporary_beside(&path)?;
        if let Ok(old) = path.metadata() {
            file.as_file().set_permissions(old.permissions())?;
        }
        file.write_all(bytes)?;
        file.as_file().sync_all()?;
        file.persist(&path).map_err(|error| error.error)?;
        anyhow::Ok(())
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}

/// Fails now if [`write`] is sure to fail later.
pub fn check_writable(path: &Path) -> Result<()> {
    temporary_beside(path).map(drop).with_context(|| format!("cannot write {}", path.display()))
}

fn temporary_beside(path: &Path) -> Result<NamedTempFile> {
    ensure!(path.is_file() || !path.exists(), "it is not a plain file");
    ensure!(!path.metadata().is_ok_and(|old| old.permissions().readonly()), "it is read-only");
    let folder =
        path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(".".as_ref());
    ensure!(folder.is_dir(), "there is no folder {}", folder.display());
    // The usual temporary file is private to its owner, which a picture should not be.
    Ok(tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?)
}
