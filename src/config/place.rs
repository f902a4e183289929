//! Where the user's file says something, for a mistake that shows only once the setting is used.

use toml::de::{DeTable, DeValue};

use super::{Config, ConfigError, file, parse};

impl Config {
    /// Gives `problem` its line. `keys` lead there, and the last may be a key's text or a list's
    /// entry. Gives `None` if the setting came from somewhere else, such as a flag.
    pub(crate) fn mistake_at(&self, keys: &[&str], problem: &dyn ToString) -> Option<ConfigError> {
        let path = self.file();
        // A pipe cannot be read again.
        let text = path.is_file().then(|| file::read_text(&path))?.ok()?;
        let root = DeValue::Table(DeTable::parse(&text).ok()?.into_inner());
        let (mut value, mut offset) = (&root, 0);
        for &key in keys {
            let found = match value {
                DeValue::Table(table) => table.get(key)?,
                DeValue::Array(list) => {
                    list.iter().find(|it| it.get_ref().as_str() == Some(key))?
                }
                other if other.as_str() == Some(key) => break,
                _ => return None,
            };
            (value, offset) = (found.get_ref(), found.span().start);
        }
        Some(parse::mistake(&path, &text, offset, &problem.to_string()))
    }
}
