//! A caller's or a job's text, made safe to show on one line.

const SUMMARY_CHARS: usize = 100;

/// The start of `text` as one line that cannot drive a terminal.
pub fn summarize(text: &str) -> String {
    let words = text.split(|c: char| c.is_whitespace() || c.is_control());
    let words = words.filter(|word| !word.is_empty());
    let mut characters = words
        .flat_map(|word| " ".chars().chain(word.chars()))
        .skip(1);
    let mut summary: String = characters.by_ref().take(SUMMARY_CHARS).collect();
    summary.extend(characters.next().map(|_| '…'));
    summary
}

/// Spells out line ends, other control characters, and those that are invisible or reorder text.
pub fn visible(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for character in text.chars() {
        let is_unseen = matches!(
            character,
            '\u{ad}' | '\u{61c}' | '\u{180e}' | '\u{200b}'..='\u{200f}' | '\u{2060}'..='\u{206f}'
                | '\u{202a}'..='\u{202e}' | '\u{feff}' | '\u{e0000}'..='\u{e007f}'
        );
        if is_unseen || character.is_control() || (character.is_whitespace() && character != ' ') {
            shown.extend(character.escape_default());
        } else {
            shown.push(character);
        }
    }
    shown
}
