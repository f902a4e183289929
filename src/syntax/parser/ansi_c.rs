//! The escapes of `$'…'`.

/// Returns the bytes that `text` stands for in a UTF-8 locale. A NUL ends them.
pub(super) fn decode(text: &str) -> Vec<u8> {
    let mut decoded = Vec::with_capacity(text.len());
    let mut rest = text.as_bytes();
    while let Some(byte) = next(&mut rest) {
        match byte {
            b'\\' => escape(&mut rest, &mut decoded),
            _ => decoded.push(byte),
        }
    }
    if let Some(end) = decoded.iter().position(|&byte| byte == 0) {
        decoded.truncate(end);
    }
    decoded
}

fn next(rest: &mut &[u8]) -> Option<u8> {
    rest.split_off_first().copied()
}

fn eat(rest: &mut &[u8], byte: u8) -> bool {
    rest.first() == Some(&byte) && next(rest).is_some()
}

fn escape(rest: &mut &[u8], decoded: &mut Vec<u8>) {
    if let Some(value) = number(rest, 8, 3) {
        return decoded.push(value as u8);
    }
    let Some(letter) = next(rest) else {
        return decoded.push(b'\\');
    };
    let byte = match letter {
        b'a' => Some(7),
        b'b' => Some(8),
        b'e' | b'E' => Some(27),
        b'f' => Some(12),
        b'n' => Some(b'\n'),
        b'r' => Some(b'\r'),
        b't' => Some(b'\t'),
        b'v' => Some(11),
        b'\\' | b'\'' | b'"' | b'?' => Some(letter),
        b'c' => next(rest).map(|control| {
            if control == b'\\' {
                eat(rest, b'\\');
            }
            if control == b'?' { 127 } else { control & 31 }
        }),
        b'x' if eat(rest, b'{') => {
            let value = number(rest, 16, usize::MAX).unwrap_or(0);
            eat(rest, b'}');
            Some(value as u8)
        }
        b'x' => number(rest, 16, 2).map(|value| value as u8),
        b'u' | b'U' => match number(rest, 16, if letter == b'u' { 4 } else { 8 }) {
            // Bash writes nothing for these.
            Some(0x8000_0000..) => return,
            Some(value) => match char::from_u32(value) {
                Some(character) => {
                    return decoded.extend(character.encode_utf8(&mut [0; 4]).bytes());
                }
                None => Some(0xff),
            },
            None => None,
        },
        _ => None,
    };
    match byte {
        Some(byte) => decoded.push(byte),
        None => decoded.extend([b'\\', letter]),
    }
}

fn number(rest: &mut &[u8], radix: u32, most_digits: usize) -> Option<u32> {
    let mut value = None;
    for _ in 0..most_digits {
        let Some(digit) = (rest.first()).and_then(|&byte| char::from(byte).to_digit(radix)) else {
            break;
        };
        value = Some(value.unwrap_or(0u32).wrapping_mul(radix) | digit);
        next(rest);
    }
    value
}
