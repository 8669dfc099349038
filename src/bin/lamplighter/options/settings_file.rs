//! The settings file: TOML whose keys are the command line's options.

use std::{
    collections::BTreeMap,
    fmt::Write,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail, ensure};
use bevy_lamplighter::InvalidValue;
use toml::{Spanned, Value};

use super::{Options, describe, to_text};
use crate::{scene::Choice, setup::Setup};

const VERSION: &str = "1";

pub struct SettingsFile {
    path: PathBuf,
    lines: Vec<Line>,
}

struct Line {
    number: usize,
    key: String,
    value: String,
}

impl SettingsFile {
    /// Checks each line by itself. Paths in it are relative to `path`.
    #[cfg_attr(not(feature = "app"), expect(dead_code, reason = "a page opens no files"))]
    pub fn parse(text: &str, path: &Path) -> Result<Self> {
        let table: BTreeMap<Spanned<String>, Spanned<Value>> = toml::from_str(text)?;
        ensure!(!table.is_empty(), "it has no settings");
        let lines = table.into_iter().map(|(key, value)| Line {
            number: text[..key.span().start].matches('\n').count() + 1,
            key: key.into_inner().to_lowercase().replace('_', "-"),
            // A decimal stays as it was written, since its zeros can show a slip: 5.30, or 1.000.
            value: match (value.get_ref(), &text[value.span()]) {
                (Value::Float(_), written) if !written.contains(['_', 'e', 'E']) => written.into(),
                (value, _) => to_text(value),
            },
        });
        let (versions, mut lines): (Vec<_>, Vec<_>) = lines.partition(|line| line.key == "version");
        // A file written by hand may leave the version out.
        if let Some(Line { number, value, .. }) = versions.first() {
            let known = value.trim().trim_end_matches(".0") == VERSION;
            ensure!(
                known,
                "line {number}: version is {value}, but this lamplighter reads only version {VERSION}"
            );
        }

        lines.sort_by_key(|line| line.number);
        for (index, Line { number, key, .. }) in lines.iter().enumerate() {
            if let Some(first) = lines[..index].iter().find(|earlier| earlier.key == *key) {
                bail!("line {number}: {key} is already set on line {}", first.number);
            }
            Options::from_pairs([(key.as_str(), lines[index].value.as_str())])
                .with_context(|| format!("line {number}, {key}"))?;
        }
        for line in &mut lines {
            let is_model =
                line.key == "scene" && matches!(line.value.parse(), Ok(Choice::Model(_)));
            if is_model || line.key == "texture" {
                line.value = path.with_file_name(&line.value).display().to_string();
            }
        }
        Ok(Self { path: path.to_owned(), lines })
    }

    pub fn options(&self) -> Result<Options> {
        self.options_without(None)
    }

    /// Adds the line that is to blame to an error that arose from this file, if one is: the line
    /// that it names, or one without which `attempt` goes differently.
    pub fn blame(
        &self,
        error: anyhow::Error,
        attempt: impl Fn(&Options) -> Result<Setup>,
    ) -> anyhow::Error {
        let changes_it = |line: &&Line| {
            let outcome =
                self.options_without(Some(line.number)).and_then(|options| attempt(&options));
            outcome.err().is_none_or(|other| other.to_string() != error.to_string())
        };
        let named = error.downcast_ref::<InvalidValue>().map(InvalidValue::what);
        let suspects = || self.lines.iter().rev().filter(changes_it);
        match suspects().find(|line| Some(line.key.as_str()) == named).or_else(|| suspects().next())
        {
            Some(Line { number, key, .. }) => {
                error.context(format!("{}: line {number}, {key}", self.path.display()))
            }
            None => error,
        }
    }

    fn options_without(&self, skipped: Option<usize>) -> Result<Options> {
        let lines = self.lines.iter().filter(|line| Some(line.number) != skipped);
        Options::from_pairs(lines.map(|line| (line.key.as_str(), line.value.as_str())))
    }
}

pub fn to_toml(setup: &Setup) -> String {
    let mut text = format!(
        "# Each key is an option of `lamplighter --help`. Angles are in degrees.\nversion = {VERSION}\n"
    );
    for (heading, entries) in describe(setup) {
        write!(text, "\n# {heading}\n").ok();
        for (key, value) in entries {
            writeln!(text, "{key} = {value}").ok();
        }
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    fn load(text: &str) -> Result<Setup> {
        Setup::new(Some(&SettingsFile::parse(text, "saved.toml".as_ref())?), &Options::default())
    }

    const VERSION_1: &str = include_str!("../../../../tests/fixtures/settings-v1.toml");

    #[test]
    fn a_version_1_file_opens_whole() {
        assert_eq!(to_toml(&load(VERSION_1).unwrap()), VERSION_1);
    }

    #[test]
    fn any_offset_that_was_saved_opens() {
        for hours in [5.45, -3.15, 5.3] {
            let mut setup = Setup::of(Default::default());
            setup.site.utc_offset = hours;
            assert_eq!(load(&to_toml(&setup)).unwrap().site.utc_offset, hours);
        }
    }

    #[test]
    fn a_file_may_be_saved_as_people_save_files() {
        let windows = format!("\u{feff}{}", VERSION_1.replace('\n', "\r\n"));
        let by_hand = VERSION_1.replace(".0\n", "\n").replace("lamp-shadows", "Lamp_Shadows");
        for text in [windows, by_hand] {
            assert_eq!(to_toml(&load(&text).unwrap()), VERSION_1);
        }
        assert_eq!(load("fovy = 30").unwrap().lens.fovy, 30f32.to_radians());
    }

    #[test]
    fn a_bad_file_names_the_line_and_the_key() {
        for (text, expected) in [
            ("seed = 2\nfovvy = 30", "line 2, fovvy"),
            ("seed = 2\n\nfovy = 200\nnear = 1", "line 3, fovy"),
            ("near = 5\nfar = 2\nseed = 3", "line 2, far"),
            ("utc-offset = 5.30", "line 1, utc-offset"),
            ("lamps = 1.000", "line 1, lamps"),
            ("haze = 7\nseed = 3", "line 1, haze"),
            ("time = \"25:00\"", "line 1, time"),
            ("fovy = 30\nFOVY = 40", "line 2: fovy is already set on line 1"),
            ("version = 2\nnew-key = 1", "line 1: version is 2"),
            ("seed = 2\nfovy = = 3", "line 2"),
        ] {
            let error = format!("{:#}", load(text).err().unwrap());
            assert!(error.contains(expected), "{error}");
        }
    }
}
