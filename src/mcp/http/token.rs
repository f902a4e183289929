//! The bearer token: the user's own, or one that is generated once and kept in our state.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};
use subtle::ConstantTimeEq;

use crate::os::{self, RealPath};

const STORED_NAME: &str = "http-token";
/// The prefix says what a leaked token is, and which version of the format it has.
const GENERATED_PREFIX: &str = "oarlock1_";
const GENERATED_BYTES: usize = 32;
const FEWEST_CHARACTERS: usize = 16;
const MOST_FILE_BYTES: usize = 4096;

pub(crate) struct Token {
    /// Digests have one length, so comparing them tells nothing of the token's.
    digest: [u8; 32],
    path: PathBuf,
}

#[derive(Debug, thiserror::Error)]
#[error("cannot use the token file {path:?}: {problem}")]
pub(crate) struct TokenError {
    path: PathBuf,
    problem: Problem,
}

#[derive(Debug, thiserror::Error)]
enum Problem {
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error("it is not a regular file")]
    NotAFile,
    #[error("it has more than {MOST_FILE_BYTES} bytes, and must hold only the token")]
    TooLong,
    #[error("it is not UTF-8 text; save it as UTF-8")]
    Encoding,
    #[error("it must hold only the token: one word of ASCII letters, digits and punctuation")]
    NotOneWord,
    #[error(
        "a token needs at least {FEWEST_CHARACTERS} characters; `openssl rand -hex 32` makes one"
    )]
    TooShort,
    #[error("it is cut short. Delete it, and give the clients the token that is then generated")]
    CutShort,
}

impl Token {
    pub fn from_file(path: &Path) -> Result<Self, TokenError> {
        Self::load(path, || match os::open_regular(path) {
            Err(error) if error.kind() == io::ErrorKind::InvalidInput => Err(Problem::NotAFile),
            opened => read(&opened?),
        })
    }

    /// The token is the same at every start, so that clients keep working.
    pub fn from_state(state_dir: &Path) -> Result<Self, TokenError> {
        let path = state_dir.join(STORED_NAME);
        Self::load(&path, || {
            os::create_private_dir(state_dir)?;
            let mut file = os::private_file().read(true).write(true).open(&path)?;
            // Servers that start together must agree.
            os::lock(&file)?;
            let mut text = read(&file)?;
            if text.is_empty() {
                text = generate()?;
                file.write_all(text.as_bytes())?;
            }
            if is_cut_short(text.trim()) {
                return Err(Problem::CutShort);
            }
            Ok(text)
        })
    }

    /// Says where the token is kept, with no symlink on the way.
    pub fn path(&self) -> &Path {
        &self.path
    }

    pub(super) fn is(&self, offered: &[u8]) -> bool {
        Sha256::digest(offered)[..].ct_eq(&self.digest).into()
    }

    fn load(
        path: &Path,
        text: impl FnOnce() -> Result<String, Problem>,
    ) -> Result<Self, TokenError> {
        let token = text().and_then(|text| {
            Ok(Self {
                digest: Sha256::digest(only_word(&text)?).into(),
                path: path.real_path()?,
            })
        });
        token.map_err(|problem| TokenError {
            path: path.to_owned(),
            problem,
        })
    }
}

fn read(file: &File) -> Result<String, Problem> {
    let mut bytes = Vec::new();
    file.take(MOST_FILE_BYTES as u64 + 1)
        .read_to_end(&mut bytes)?;
    if bytes.len() > MOST_FILE_BYTES {
        return Err(Problem::TooLong);
    }
    String::from_utf8(bytes).map_err(|_| Problem::Encoding)
}

fn only_word(text: &str) -> Result<&str, Problem> {
    let word = text.trim_start_matches('\u{feff}').trim();
    if !word.bytes().all(|byte| byte.is_ascii_graphic()) {
        Err(Problem::NotOneWord)
    } else if word.len() < FEWEST_CHARACTERS {
        Err(Problem::TooShort)
    } else {
        Ok(word)
    }
}

fn is_cut_short(word: &str) -> bool {
    match word.strip_prefix(GENERATED_PREFIX) {
        Some(digits) => digits.len() < 2 * GENERATED_BYTES,
        None => GENERATED_PREFIX.starts_with(word),
    }
}

fn generate() -> io::Result<String> {
    let mut bytes = [0; GENERATED_BYTES];
    getrandom::fill(&mut bytes).map_err(|error| io::Error::other(error.to_string()))?;
    Ok(format!("{GENERATED_PREFIX}{}\n", hex::encode(bytes)))
}
