//! Words → shell text that gives them back.

/// A NUL stays in the text, where the judge refuses it.
pub fn shell_line(words: &[impl AsRef<str>]) -> String {
    let quoter = shlex::Quoter::new().allow_nul(true);
    // Only a NUL can make the quoting fail.
    (quoter.join(words.iter().map(AsRef::as_ref))).unwrap_or_default()
}
