//! Which values are masked: the credentials that oarlock was started with, and a call's own.

use super::Engine;

use crate::store::mask::{Secrets, is_credential, secret_parts};

impl Engine {
    pub(crate) fn secrets(&self) -> &Secrets {
        let key = self.config.ask.api_key.iter();
        let key = key.flat_map(|key| secret_parts(&key.0, true));
        self.secrets
            .get_or_init(|| match self.config.masks_secrets {
                true => Secrets::new(values_of(self.environment().all()).chain(key)),
                false => Secrets::default(),
            })
    }
}

pub fn values_of<'a>(
    variables: impl Iterator<Item = (&'a String, &'a String)>,
) -> impl Iterator<Item = String> {
    variables.flat_map(|(name, value)| {
        // These hold the names of git's settings.
        secret_parts(
            value,
            is_credential(name) && !name.starts_with("GIT_CONFIG_KEY_"),
        )
    })
}

/// The values that may be masked in a call's own text. Others could hide what it does.
pub fn words_of<'a>(
    variables: impl Iterator<Item = &'a (String, String)>,
) -> impl Iterator<Item = String> {
    values_of(variables.map(|(name, value)| (name, value))).filter(|it| is_word(it))
}

pub fn is_word(value: &str) -> bool {
    !value.contains(|c: char| c.is_whitespace() || ";|&<>`(".contains(c))
}
