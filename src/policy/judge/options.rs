//! Lets the catalog's readers of a command line work on arguments that are known only in part.

use super::value::Value;
use crate::catalog::{self, CommandWord};

pub type Options<'a> = catalog::Options<'a, Value>;

impl CommandWord for Value {
    fn known(text: &str) -> Self {
        Value::known(text)
    }
    fn text(&self) -> Option<&str> {
        Value::text(self)
    }
    fn start(&self) -> &str {
        Value::start(self)
    }
    fn after(&self, bytes: usize) -> Self {
        Value::after(self, bytes)
    }
    fn likely(&self) -> Option<&str> {
        Value::likely(self)
    }
    fn is_one_word(&self) -> bool {
        self.is_one_word
    }
}
