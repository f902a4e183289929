//! `[declared.NAME]`: a declared tool as a configuration file writes it.

use std::fmt;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde::de::value::MapAccessDeserializer;
use serde::de::{self, Deserializer, MapAccess, Visitor};

use super::Declaration;
use super::file::set;
use super::lists::{from_home, from_root_or_home};
use super::values::{AtLeast, Seconds, table};

#[derive(Deserialize)]
pub(super) struct ToolTable(#[serde(deserialize_with = "table")] ToolKeys);

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ToolKeys {
    exec: Exec,
    description: Option<String>,
    input_schema: Option<Schema>,
    #[serde(default)]
    fs_path_fields: Vec<String>,
    #[serde(default)]
    fs_roots: Vec<PathBuf>,
    #[serde(default)]
    fs_deny_paths: Vec<PathBuf>,
    timeout_seconds: Option<Seconds>,
    output_limit_bytes: Option<AtLeast<1>>,
    max_concurrency: Option<AtLeast<1>>,
    rate_limit_count: Option<AtLeast<1>>,
    rate_limit_window_seconds: Option<Seconds>,
    task_store_dir: Option<StoreDir>,
    task_ttl_seconds: Option<Seconds>,
    task_poll_interval_seconds: Option<Seconds>,
    inherit_environment: Option<bool>,
    confined: Option<bool>,
}

impl ToolTable {
    /// `directory` holds the configuration file.
    pub fn into_declaration(self, name: String, directory: &Path) -> Declaration {
        let keys = self.0;
        let expand = |paths: Vec<PathBuf>| paths.iter().map(|path| from_home(path)).collect();
        let mut tool = Declaration {
            name,
            description: keys.description,
            // A schema's file is not looked for in the workspace, where a job could loosen it.
            input_schema: keys
                .input_schema
                .map(|schema| match schema.0.strip_prefix('@') {
                    Some(file) => {
                        format!("@{}", directory.join(from_home(file.as_ref())).display())
                    }
                    None => schema.0,
                }),
            exec: keys.exec.0,
            path_fields: keys.fs_path_fields,
            roots: expand(keys.fs_roots),
            deny_paths: expand(keys.fs_deny_paths),
            timeout: keys.timeout_seconds.map(Into::into),
            task_store_dir: keys.task_store_dir.map(|directory| directory.0),
            task_ttl: keys.task_ttl_seconds.map(Into::into),
            task_poll_interval: keys.task_poll_interval_seconds.map(Into::into),
            is_from_file: true,
            ..Declaration::default()
        };
        set(&mut tool.output_limit_bytes, keys.output_limit_bytes);
        set(&mut tool.max_concurrency, keys.max_concurrency);
        set(&mut tool.rate_limit_count, keys.rate_limit_count);
        set(&mut tool.rate_limit_window, keys.rate_limit_window_seconds);
        set(&mut tool.inherits_environment, keys.inherit_environment);
        set(&mut tool.is_confined, keys.confined);
        tool
    }
}

#[derive(Deserialize)]
#[serde(try_from = "toml::Value")]
struct Exec(Vec<String>);

impl TryFrom<toml::Value> for Exec {
    type Error = &'static str;

    fn try_from(value: toml::Value) -> Result<Self, Self::Error> {
        let words = value.try_into().ok();
        let words = words.filter(|words: &Vec<String>| !words.is_empty());
        words.map(Self).ok_or(
            r#"expected a list of strings, the program and then each argument, as in ["wc", "-l", "{path}"]"#,
        )
    }
}

#[derive(Deserialize)]
#[serde(try_from = "PathBuf")]
struct StoreDir(PathBuf);

impl TryFrom<PathBuf> for StoreDir {
    type Error = String;

    fn try_from(path: PathBuf) -> Result<Self, String> {
        from_root_or_home(path).map(Self)
    }
}

/// A schema is JSON text, or `@FILE`.
struct Schema(String);

impl<'de> Deserialize<'de> for Schema {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(SchemaVisitor)
    }
}

struct SchemaVisitor;

impl<'de> Visitor<'de> for SchemaVisitor {
    type Value = Schema;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a JSON Schema, as a table, as JSON text or as \"@FILE\"")
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Schema, E> {
        Ok(Schema(text.to_owned()))
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Schema, A::Error> {
        let schema = serde_json::Value::deserialize(MapAccessDeserializer::new(map))?;
        Ok(Schema(schema.to_string()))
    }
}
