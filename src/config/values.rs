//! Values that are checked as they are read, so that a mistake keeps its line and key.

use std::fmt;
use std::marker::PhantomData;
use std::str::FromStr;
use std::time::Duration;

use serde::de::value::MapAccessDeserializer;
use serde::de::{self, Deserialize, Deserializer, MapAccess, Unexpected, Visitor};

/// Ten years is longer than any use, and short enough to add to a clock without overflow.
const MAX_SECONDS: f64 = 315_360_000.0;

/// Gives an environment variable's value. A blank one counts as unset.
pub(crate) fn variable(name: &str) -> Option<String> {
    let value = std::env::var_os(name)?.to_string_lossy().trim().to_owned();
    Some(value).filter(|value| !value.is_empty())
}

/// A length of time is written as seconds, with or without a fraction. `ZERO` says if 0 is allowed.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Seconds<const ZERO: bool = false>(Duration);

impl<const ZERO: bool> Seconds<ZERO> {
    const EXPECTED: &str = if ZERO {
        "a number of seconds, from 0 up to ten years"
    } else {
        "a number of seconds, above 0 and up to ten years"
    };

    fn new(seconds: f64) -> Option<Self> {
        let is_valid = (0.0..=MAX_SECONDS).contains(&seconds) && (ZERO || seconds > 0.0);
        is_valid.then(|| Self(Duration::from_secs_f64(seconds)))
    }
}

impl<const ZERO: bool> From<Seconds<ZERO>> for Duration {
    fn from(seconds: Seconds<ZERO>) -> Self {
        seconds.0
    }
}

impl<const ZERO: bool> FromStr for Seconds<ZERO> {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let seconds = text.parse().ok().and_then(Self::new);
        seconds.ok_or_else(|| format!("expected {}", Self::EXPECTED))
    }
}

impl<'de, const ZERO: bool> Deserialize<'de> for Seconds<ZERO> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_f64(SecondsVisitor)
    }
}

struct SecondsVisitor<const ZERO: bool>;

impl<const ZERO: bool> Visitor<'_> for SecondsVisitor<ZERO> {
    type Value = Seconds<ZERO>;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(Seconds::<ZERO>::EXPECTED)
    }

    fn visit_i64<E: de::Error>(self, value: i64) -> Result<Self::Value, E> {
        Seconds::new(value as f64).ok_or_else(|| E::invalid_value(Unexpected::Signed(value), &self))
    }

    fn visit_f64<E: de::Error>(self, value: f64) -> Result<Self::Value, E> {
        Seconds::new(value).ok_or_else(|| E::invalid_value(Unexpected::Float(value), &self))
    }
}

/// This is a whole number of at least `MIN`.
#[derive(Clone, Copy, Debug)]
pub(super) struct AtLeast<const MIN: u64>(u64);

impl<const MIN: u64> From<AtLeast<MIN>> for u64 {
    fn from(number: AtLeast<MIN>) -> Self {
        number.0
    }
}

impl<const MIN: u64> From<AtLeast<MIN>> for usize {
    fn from(number: AtLeast<MIN>) -> Self {
        Self::try_from(number.0).unwrap_or(Self::MAX)
    }
}

impl<'de, const MIN: u64> Deserialize<'de> for AtLeast<MIN> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_i64(AtLeastVisitor)
    }
}

struct AtLeastVisitor<const MIN: u64>;

impl<const MIN: u64> Visitor<'_> for AtLeastVisitor<MIN> {
    type Value = AtLeast<MIN>;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "a whole number, at least {MIN}")
    }

    fn visit_i64<E: de::Error>(self, value: i64) -> Result<Self::Value, E> {
        let number = u64::try_from(value).ok().filter(|&number| number >= MIN);
        number
            .map(AtLeast)
            .ok_or_else(|| E::invalid_value(Unexpected::Signed(value), &self))
    }
}

/// Reads a struct from a table only. Left alone, serde would also fill its fields from a list.
pub(super) fn table<'de, D, T>(deserializer: D) -> Result<T, D::Error>
where
    D: Deserializer<'de>,
    T: Deserialize<'de>,
{
    deserializer.deserialize_map(TableVisitor(PhantomData))
}

struct TableVisitor<T>(PhantomData<T>);

impl<'de, T: Deserialize<'de>> Visitor<'de> for TableVisitor<T> {
    type Value = T;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a table: its [name] on one line, then its keys")
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<T, A::Error> {
        T::deserialize(MapAccessDeserializer::new(map))
    }
}

/// This is one of an enum's names. A value of another type is told the names too.
pub(super) struct Choice<T>(pub T);

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Choice<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let name = match toml::Value::deserialize(deserializer)? {
            toml::Value::String(name) => name,
            other => other.to_string(),
        };
        T::deserialize(de::value::StringDeserializer::new(name)).map(Self)
    }
}
