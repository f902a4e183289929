//! Hanzo's two settings, from its environment variables or from VS Code's `settings.json`.

use std::path::Path;
use std::time::Duration;

use jsonc_parser::ast::Value;
use jsonc_parser::common::Ranged;
use jsonc_parser::{CollectOptions, ParseOptions, parse_to_ast};

use super::parse::mistake;
use super::{Config, ConfigError, Seconds, file, variable};

pub(super) const PROFILE: &str = "hanzo";

const WAIT_VARIABLE: &str = "HANZO_AUTO_BACKGROUND_TIMEOUT";
/// Hanzo documents the first variable, and reads the second.
const SHELL_VARIABLES: [&str; 2] = ["HANZO_DEFAULT_SHELL", "HANZO_MCP_SHELL"];
const WAIT_KEY: &str = "hanzo.mcp.commandTimeout";
const SHELL_KEY: &str = "hanzo.mcp.defaultShell";

pub(super) fn apply_variables(config: &mut Config) -> Result<(), ConfigError> {
    if let Some(value) = variable(WAIT_VARIABLE) {
        set_wait(config, &value).map_err(|problem| ConfigError::Variable {
            name: WAIT_VARIABLE,
            value,
            problem,
        })?;
    }
    if let Some(shell) = SHELL_VARIABLES.into_iter().find_map(variable) {
        config.shell.default = Some(shell);
    }
    Ok(())
}

pub(super) fn is_editor_settings(path: &Path) -> bool {
    let ending = path.extension().unwrap_or_default();
    ending.eq_ignore_ascii_case("json") || ending.eq_ignore_ascii_case("jsonc")
}

/// The file is the editor's, so its other keys are no mistake.
pub(super) fn apply_editor_settings(path: &Path, config: &mut Config) -> Result<(), ConfigError> {
    let text = file::read_text(path)?;
    let text = text.trim_start_matches('\u{feff}');
    let mistake = |offset, problem: &str| mistake(path, text, offset, problem);
    let parsed = parse_to_ast(text, &CollectOptions::default(), &ParseOptions::default())
        .map_err(|error| mistake(error.range().start, &error.kind().to_string()))?;
    let settings = match parsed.value {
        None => return Ok(()),
        Some(Value::Object(settings)) => settings.properties,
        Some(other) => return Err(mistake(other.start(), "expected an object of settings")),
    };
    for setting in &settings {
        let key = setting.name.as_str();
        let is = |name: &str| key.eq_ignore_ascii_case(name);
        let applied = match &setting.value {
            Value::NullKeyword(_) => Ok(()),
            Value::StringLit(text) if is(WAIT_KEY) => set_wait(config, text.value.trim()),
            other if is(WAIT_KEY) => set_wait(config, other.text(text)),
            Value::StringLit(shell) if is(SHELL_KEY) => {
                let shell = Some(shell.value.trim()).filter(|shell| !shell.is_empty());
                file::set(&mut config.shell.default, shell.map(str::to_owned));
                Ok(())
            }
            _ if is(SHELL_KEY) => Err("expected a shell's name or path, in quotes".to_owned()),
            _ => Ok(()),
        };
        applied.map_err(|problem| mistake(setting.start(), &format!("`{key}`: {problem}")))?;
    }
    Ok(())
}

/// To Hanzo, 0 means never to go to the background.
fn set_wait(config: &mut Config, seconds: &str) -> Result<(), String> {
    let wait = Duration::from(seconds.parse::<Seconds<true>>()?);
    config.jobs.backgrounds_unasked = !wait.is_zero();
    if !wait.is_zero() {
        config.jobs.wait = wait;
    }
    Ok(())
}
