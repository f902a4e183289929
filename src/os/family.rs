//! How systems differ in the way that they name things.

use std::borrow::Cow;

/// The system's family is a value rather than a `cfg`, so that what each family does can be tested
/// anywhere.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    Unix,
    /// macOS is a Unix, but a program is found in any letter case.
    MacOs,
    Windows,
}

pub const FAMILY: Family = match cfg!(windows) {
    true => Family::Windows,
    false if cfg!(target_os = "macos") => Family::MacOs,
    false => Family::Unix,
};

/// Endings that a shell on Windows lets a program's name go without.
const PROGRAM_ENDINGS: [&str; 5] = [".exe", ".com", ".cmd", ".bat", ".ps1"];

impl Family {
    pub fn has_sandbox(self) -> bool {
        self != Self::Windows
    }

    /// Gives the one name that all spellings of a program's path share.
    pub fn program_name(self, path: &str) -> Cow<'_, str> {
        let file = path.rsplit('/').next().unwrap_or(path);
        let file = match self {
            Self::Unix => return file.into(),
            // Through upper case, since its file system also takes `ſ` for `s`.
            Self::MacOs => return file.to_uppercase().to_lowercase().into(),
            Self::Windows => file.rsplit('\\').next().unwrap_or(file),
        };
        // `C:git` is in that drive's current directory.
        let file = match file.as_bytes() {
            [drive, b':', _, ..] if drive.is_ascii_alphabetic() => &file[2..],
            _ => file,
        };
        // Windows drops dots and spaces from the end of a name.
        let name = match file.trim_end_matches(['.', ' ']) {
            "" => file.to_owned(),
            name => name.to_lowercase(),
        };
        let mut stems = PROGRAM_ENDINGS
            .iter()
            .filter_map(|it| name.strip_suffix(it));
        stems.next().unwrap_or(&name).to_owned().into()
    }

    /// Gives the one name that all spellings of a variable share.
    pub fn variable_name(self, name: &str) -> Cow<'_, str> {
        match self {
            Self::Unix | Self::MacOs => name.into(),
            Self::Windows => name.to_ascii_uppercase().into(),
        }
    }

    /// Spells a path as the system reads it. To Git Bash, `/c/Users` is `C:/Users`.
    pub fn native_path(self, path: &str) -> Cow<'_, str> {
        match (self, path.as_bytes()) {
            (Self::Windows, [b'/', drive] | [b'/', drive, b'/', ..])
                if drive.is_ascii_alphabetic() =>
            {
                let drive = char::from(drive.to_ascii_uppercase());
                format!("{drive}:/{}", path.get(3..).unwrap_or_default()).into()
            }
            _ => path.into(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Family::{MacOs, Unix, Windows};

    #[test]
    fn a_program_has_one_name_on_windows() {
        for path in [
            "git",
            "GIT",
            "Git.EXE",
            "git.cmd",
            "git.exe. .",
            "C:git",
            r"C:\Program Files\Git\cmd\git.exe",
            "/c/tools/git.bat",
        ] {
            assert_eq!(Windows.program_name(path), "git", "{path}");
        }
        for name in [".", ":", "[", "python3.12"] {
            assert_eq!(Windows.program_name(name), name);
        }
        assert_eq!(Unix.program_name(r"/bin/a\Git.exe"), r"a\Git.exe");
    }

    #[test]
    fn only_programs_lose_their_letter_case_on_macos() {
        for path in ["ssh", "SSH", "/usr/BIN/Ssh", "ſsh"] {
            assert_eq!(MacOs.program_name(path), "ssh", "{path}");
        }
        assert_eq!(MacOs.program_name(r"a\Git.exe"), r"a\git.exe");
        assert_eq!(MacOs.variable_name("Path"), "Path");
    }

    #[test]
    fn git_bash_names_a_drive_by_its_letter() {
        assert_eq!(Windows.native_path("/c/Users/me"), "C:/Users/me");
        assert_eq!(Windows.native_path("/d"), "D:/");
        assert_eq!(Windows.native_path("/cd/x"), "/cd/x");
        assert_eq!(Unix.native_path("/c/Users"), "/c/Users");
    }
}
