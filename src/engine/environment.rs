//! The variables that a command starts with: an allowlist without credentials, unless
//! `environment.inherit` is set.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ffi::OsStr;

use super::login;
use crate::catalog::{self, Names};
use crate::config::EnvironmentConfig;
use crate::os::DEFAULT_PATH;
use crate::os::{FAMILY, Family};
use crate::policy::{Sharing, Variables};
use crate::store::mask::is_credential;
use crate::supervisor::process::ExactValues;

/// These variables belong to no one program. The catalog has each toolchain's.
#[rustfmt::skip]
const NAMES: Names = &[
    "PATH", "HOME", "USER", "LOGNAME", "SHELL", "TERM", "COLORTERM", "TMPDIR", "TMP", "TEMP", "TZ",
    "LANG", "LANGUAGE", "HOSTNAME", "CI", "NO_COLOR", "HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY",
    "FTP_PROXY", "NO_PROXY", "SSL_CERT_FILE", "SSL_CERT_DIR", "LD_LIBRARY_PATH", "MANPATH",
    "INFOPATH", "SOURCE_DATE_EPOCH", "LOCALE_ARCHIVE", "TERMINFO", "TERMINFO_DIRS",
];

/// Without these, programs on Windows find neither the system, their settings nor a compiler.
#[rustfmt::skip]
const WINDOWS_NAMES: Names = &[
    "PATHEXT", "USERPROFILE", "HOMEDRIVE", "HOMEPATH", "SYSTEMROOT", "SYSTEMDRIVE", "WINDIR",
    "COMSPEC", "USERNAME", "USERDOMAIN", "COMPUTERNAME", "APPDATA", "LOCALAPPDATA", "PROGRAMDATA",
    "ALLUSERSPROFILE", "PUBLIC", "PROGRAMFILES", "PROGRAMFILES(X86)", "PROGRAMW6432",
    "COMMONPROGRAMFILES", "COMMONPROGRAMFILES(X86)", "COMMONPROGRAMW6432", "OS",
    "NUMBER_OF_PROCESSORS", "PROCESSOR_ARCHITECTURE", "PSMODULEPATH", "MSYSTEM", "MSYS", "INCLUDE",
    "LIB", "LIBPATH", "VCINSTALLDIR", "VSINSTALLDIR", "VCTOOLSINSTALLDIR", "WINDOWSSDKDIR",
    "WINDOWSSDKVERSION", "VSCMD_ARG_TGT_ARCH", "VCPKG_ROOT",
];

const PREFIXES: Names = &["LC_", "XDG_"];

/// Nobody can quit a pager, close an editor or type a password.
const UNATTENDED: [(&str, &str); 11] = [
    ("PAGER", "cat"),
    ("GIT_PAGER", "cat"),
    ("MANPAGER", "cat"),
    ("EDITOR", "true"),
    ("VISUAL", "true"),
    ("GIT_EDITOR", "true"),
    ("GIT_SEQUENCE_EDITOR", "true"),
    ("GIT_TERMINAL_PROMPT", "0"),
    ("GIT_ASKPASS", ""),
    ("GCM_INTERACTIVE", "never"),
    ("DEBIAN_FRONTEND", "noninteractive"),
];

pub struct Environment {
    passed: BTreeMap<String, String>,
    withheld: BTreeMap<String, String>,
    /// The allowlist is the user's own, so no approval passes a credential.
    is_closed: bool,
    pub exact_values: ExactValues,
}

impl Variables for Environment {
    fn get(&self, name: &str) -> Option<(&str, Sharing)> {
        if let Some(value) = self.passed.get(name) {
            return Some((value, Sharing::Passed));
        }
        let value = self.withheld.get(name)?;
        match is_credential(name) {
            true => (!self.is_closed).then_some((value, Sharing::Credential)),
            false => Some((value, Sharing::Withheld)),
        }
    }

    fn exact_search_path(&self) -> Cow<'_, OsStr> {
        self.exact_values.restore("PATH", self.search_path())
    }
}

impl Environment {
    pub fn capture(config: &EnvironmentConfig) -> Self {
        let mut exact_values = ExactValues::default();
        let own = std::env::vars_os().filter_map(|(name, value)| {
            let name = FAMILY.variable_name(name.to_str()?).into_owned();
            let text = exact_values.keep(&name, value);
            Some((name, text))
        });
        let mut all: BTreeMap<String, String> = own.collect();
        // `HOME` is set as Git Bash would set it, so that the judge knows where `~` is.
        if let (Family::Windows, Some(home)) = (FAMILY, all.get("USERPROFILE").cloned()) {
            all.entry("HOME".into()).or_insert(home);
        }
        if config.login {
            all.extend(
                login::capture(&all, &exact_values, config.login_timeout).unwrap_or_default(),
            );
        }
        all.retain(|name, value| !config.erased.covers(name, value));
        if config.inherit {
            return Self {
                passed: all,
                withheld: BTreeMap::new(),
                is_closed: false,
                exact_values,
            };
        }
        let holds =
            |names: &[String], name: &str| names.iter().any(|it| FAMILY.variable_name(it) == name);
        let is_listed = |name: &String| match &config.allowlist {
            Some(names) => holds(names, name),
            None => is_allowed(name),
        };
        let is_withheld =
            |name: &String, _: &mut String| !holds(&config.pass, name) && !is_listed(name);
        let withheld = all.extract_if(.., is_withheld).collect();
        all.entry("PATH".into())
            .or_insert_with(|| DEFAULT_PATH.into());
        let is_closed = config.allowlist.is_some();
        if !is_closed {
            all.extend(UNATTENDED.map(|(name, value)| (name.into(), value.into())));
            // Python holds back what it prints to a pipe, such as a server's ready line.
            all.entry("PYTHONUNBUFFERED".into())
                .or_insert_with(|| "1".into());
        }
        Self {
            passed: all,
            withheld,
            is_closed,
            exact_values,
        }
    }

    /// Gives a variable's value, whether it is passed or not.
    pub fn value(&self, name: &str) -> Option<&String> {
        let name = &*FAMILY.variable_name(name);
        self.passed.get(name).or(self.withheld.get(name))
    }

    /// Gives a value from which to find places. One that is not UTF-8 would name a wrong place,
    /// but the other entries of such a `PATH` are still right.
    pub fn place(&self, name: &str) -> Option<String> {
        let is_usable = name == "PATH" || !self.exact_values.has(name);
        self.value(name).filter(|_| is_usable).cloned()
    }

    /// Where case is ignored, a name is spelled as the variable that it replaces.
    pub fn spelling(&self, name: &str) -> String {
        match self.value(name) {
            Some(_) => FAMILY.variable_name(name).into_owned(),
            None => name.to_owned(),
        }
    }

    pub fn variables(&self) -> Vec<(String, String)> {
        self.passed.clone().into_iter().collect()
    }

    pub fn withheld(&self) -> Vec<(String, String)> {
        self.withheld.clone().into_iter().collect()
    }

    /// Lists both the passed and the withheld variables.
    pub fn all(&self) -> impl Iterator<Item = (&String, &String)> {
        self.passed.iter().chain(&self.withheld)
    }

    pub fn search_path(&self) -> &str {
        self.passed.get("PATH").map_or(DEFAULT_PATH, String::as_str)
    }
}

fn is_allowed(name: &str) -> bool {
    let name = name.to_ascii_uppercase();
    let places = catalog::of_all(|it| it.places).map(|(name, _)| name);
    let mut names = (NAMES.iter().chain(places)).chain(catalog::of_all(|it| it.variables));
    let mut prefixes = PREFIXES
        .iter()
        .chain(catalog::of_all(|it| it.variable_prefixes));
    let is_listed = names.any(|listed| *listed == name)
        || (FAMILY == Family::Windows && WINDOWS_NAMES.contains(&name.as_str()))
        || prefixes.any(|prefix| name.starts_with(prefix));
    is_listed && !is_credential(&name)
}
