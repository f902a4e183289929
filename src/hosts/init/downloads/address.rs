//! Takes the host from a URL or a git remote. Nothing else of it is kept, since it may hold a password.

use std::sync::LazyLock;

use regex::Regex;

use super::managers::pattern;

pub struct Address {
    pub name: String,
    pub port: Option<u16>,
    pub is_ssh: bool,
}

/// A list may have commas or bars between its URLs, and a password may hold them too.
static URL: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r#"([a-z][a-z0-9+]*)://((?:[^\s/"<>]*@)?[^\s/"'<>,|;()?#]*)([^\s"'<>,|;]*)"#)
});
static SHORT_REMOTE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^(?:[^/\s]*@)?(\[[0-9a-f:]+\]|[\w.-]{2,}):(?:[^:]|$)"));

/// Lists the addresses of the URLs in a text, or of the text itself if it is `USER@HOST:PATH`.
pub fn all_in(text: &str) -> Vec<Address> {
    if !text.contains("://") {
        let has_user = text.split(':').next().is_some_and(|it| it.contains('@'));
        return Vec::from_iter(of_remote(text.trim()).filter(|_| has_user));
    }
    let urls = URL.captures_iter(text);
    urls.filter_map(|url| of_url(url.extract().1)).collect()
}

pub fn of_remote(remote: &str) -> Option<Address> {
    if let Some(url) = URL.captures(remote) {
        return of_url(url.extract().1);
    }
    Some(Address {
        name: SHORT_REMOTE.captures(remote)?[1].to_owned(),
        port: None,
        is_ssh: true,
    })
}

fn of_url([scheme, authority, rest]: [&str; 3]) -> Option<Address> {
    let scheme = scheme.to_ascii_lowercase();
    let is_ssh = scheme.split('+').any(|it| it == "ssh");
    let is_remote = is_ssh || matches!(scheme.rsplit('+').next(), Some("http" | "https" | "git"));
    // Cargo names a registry so even where it never contacts that host. Its settings name the real one.
    if !is_remote || scheme.starts_with("registry+") {
        return None;
    }
    let host = authority.rsplit('@').next()?;
    let (name, port) = match host.rsplit_once(':').filter(|_| !host.ends_with(']')) {
        // npm writes `git+ssh://git@HOST:PATH`.
        Some((name, port)) if is_ssh => (name, port.parse().ok()),
        Some((name, port)) => (name, Some(port.parse().ok()?)),
        None => (host, None),
    };
    // A slash in a password makes its start look like the host.
    let may_be_secret = !is_ssh && !name.contains('.') && rest.replace("/@", "").contains('@');
    (!may_be_secret).then(|| Address {
        name: name.to_owned(),
        port,
        is_ssh,
    })
}
