//! WTF-8: UTF-8 that may also hold surrogates, as source text and cooked strings do.

/// The code point that starts at `at`, and its length in bytes. A malformed byte reads as U+FFFD.
pub fn code_point_at(bytes: &[u8], at: usize) -> (u32, usize) {
    let tail = |byte: u8| u32::from(byte & 0x3f);
    match bytes[at..] {
        [a @ 0..0x80, ..] => (a.into(), 1),
        [a @ 0xc2..0xe0, b @ 0x80..0xc0, ..] => (u32::from(a & 0x1f) << 6 | tail(b), 2),
        [a @ 0xe0..0xf0, b @ 0x80..0xc0, c @ 0x80..0xc0, ..] => (u32::from(a & 0xf) << 12 | tail(b) << 6 | tail(c), 3),
        [a @ 0xf0..0xf5, b @ 0x80..0xc0, c @ 0x80..0xc0, d @ 0x80..0xc0, ..] => {
            ((u32::from(a & 7) << 18 | tail(b) << 12 | tail(c) << 6 | tail(d)).min(0x10ffff), 4)
        }
        _ => (0xfffd, 1),
    }
}

pub fn push_code_point(bytes: &mut Vec<u8>, code: u32) {
    match char::from_u32(code) {
        Some(c) => bytes.extend_from_slice(c.encode_utf8(&mut [0; 4]).as_bytes()),
        None => bytes.extend([0xed, 0x80 | (code >> 6 & 0x3f) as u8, 0x80 | (code & 0x3f) as u8]),
    }
}

pub fn to_utf16(bytes: &[u8]) -> Vec<u16> {
    let mut units = Vec::with_capacity(bytes.len());
    let mut at = 0;
    while at < bytes.len() {
        let (code, length) = code_point_at(bytes, at);
        match char::from_u32(code) {
            Some(c) => units.extend_from_slice(c.encode_utf16(&mut [0; 2])),
            None => units.push(code as u16),
        }
        at += length;
    }
    units
}
