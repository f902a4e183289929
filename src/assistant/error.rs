//! Why a question got no whole answer.

use std::io;
use std::path::PathBuf;

use crate::engine;
use crate::tools::RegistryError;

#[derive(Debug, thiserror::Error)]
pub(crate) enum AskError {
    #[error(
        "`ask` needs a server and a model. Set {missing}, or write them in {file:?}:\n  \
         [ask]\n  base_url = \"http://localhost:11434/v1\"\n  model = \"NAME\"\n\
         If the server wants a key, set OARLOCK_API_KEY"
    )]
    Unset { missing: String, file: PathBuf },
    #[error(
        "the base URL must look like https://HOST/v1 or http://HOST:PORT/v1, with no user or password"
    )]
    BadUrl,
    #[error("`ask.api_key_env` must name a variable that is set, and that holds the key")]
    KeyVariableUnset,
    #[error("the key must be one word of ASCII letters, digits and punctuation")]
    BadKey,
    #[error(
        "commands could read `ask.api_key` in {0:?}, because no sandbox hides that file. Move the \
         key to OARLOCK_API_KEY, or confine them with --sandbox required"
    )]
    KeyExposed(PathBuf),
    #[error(transparent)]
    Tools(#[from] RegistryError),
    #[error(transparent)]
    Engine(#[from] engine::Error),
    #[error("cannot reach {server}: {cause}. Check the base URL, and that the server is running")]
    Unreachable { server: String, cause: String },
    #[error(
        "no secure connection was made: {0}. Check that the server speaks https, and that the \
         system or SSL_CERT_FILE has its certificate's issuer"
    )]
    Tls(String),
    #[error("the server answered {status}: {message}{}", advice(*.status))]
    Status { status: u16, message: String },
    #[error(
        "the server redirects to {0:?}. No redirect is followed, so that the key stays with this \
         server; correct the base URL"
    )]
    Redirected(String),
    #[error("the server asks for a wait of {0} s, which is too long to sit out. Try again then")]
    LongWait(u64),
    #[error("the server reported an error: {0}")]
    Reported(String),
    #[error("the connection ended before the reply did, so the reply is incomplete: {0}")]
    Dropped(String),
    #[error("the server sent nothing for {0} s. If it is only slow, raise `ask.silence_seconds`")]
    Silent(f64),
    #[error("the reply did not end within {0} minutes")]
    Endless(u64),
    #[error("the server's reply is not a chat completion: {0}. Check the base URL")]
    Malformed(String),
    #[error("the reply is larger than `ask.reply_bytes` allows ({0} bytes)")]
    TooLarge(usize),
    #[error("the reply has more than {0} tool calls, so none was run")]
    TooManyCalls(usize),
    #[error("the server cut the reply short ({0}), so it is incomplete and no call in it was run")]
    CutShort(String),
    #[error("the model's reply is empty")]
    Empty,
    #[error(
        "the model still called tools after {0} turns, and its last calls were not run. Ask for \
         less, or raise `ask.max_turns`"
    )]
    TooManyTurns(usize),
    #[error("cannot start a thread for the request: {0}")]
    Thread(io::Error),
    #[error("cannot write to standard output: {0}")]
    Output(io::Error),
    #[error("interrupted")]
    Interrupted,
}

fn advice(status: u16) -> &'static str {
    match status {
        401 | 403 => "\nCheck the key: OARLOCK_API_KEY, `ask.api_key_env` or `ask.api_key`",
        404 => "\nCheck the model's name, and the base URL, which usually ends in /v1",
        _ => "",
    }
}

impl AskError {
    /// Tells whether the mistake is in the configuration.
    pub fn is_usage(&self) -> bool {
        match self {
            Self::Engine(error) => error.is_bad_call(),
            Self::Unset { .. }
            | Self::BadUrl
            | Self::KeyVariableUnset
            | Self::BadKey
            | Self::KeyExposed(_)
            | Self::Tools(_) => true,
            _ => false,
        }
    }
}
