//! `Uint8Array` to and from base64 and hexadecimal. <https://tc39.es/ecma262/#sec-uint8array>

use super::create::allocate;
use super::valid_length;
use crate::prelude::*;

const ALPHABETS: [&[u8; 64]; 2] = [
    b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/",
    b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_",
];

/// For each alphabet, the digit of each ASCII character.
static DIGITS: [[Option<u8>; 128]; 2] = {
    let (mut digits, mut index) = ([[None; 128]; 2], 0);
    while index < 128 {
        digits[index / 64][ALPHABETS[index / 64][index % 64] as usize] = Some(index as u8 % 64);
        index += 1;
    }
    digits
};

fn alphabet(rt: &mut Runtime, options: Value) -> JsResult<usize> {
    read_option(rt, options, "alphabet").and_then(|name| choose(rt, name, &["base64", "base64url"]))
}

fn this_bytes(rt: &mut Runtime, call: &Call) -> JsResult<Gc<TypedArray>> {
    let array = call.this.to::<TypedArray>().filter(|array| array.element_type == ElementType::Uint8);
    array.ok_or_else(|| incompatible_receiver(rt, call, "Uint8Array"))
}

/// The text of the bytes, from an encoder that writes `OUT` characters for each `IN` bytes, or for the last few.
fn encode<const IN: usize, const OUT: usize>(
    rt: &mut Runtime,
    array: Gc<TypedArray>,
    encoder: impl Fn(&[u8]) -> [u8; OUT],
) -> JsResult<Vec<u8>> {
    if valid_length(rt, array)?.div_ceil(IN) * OUT > JsString::MAX_LENGTH {
        return Err(rt.string_too_long());
    }
    Ok(array.bytes_mut(rt).chunks(IN).map(encoder).collect::<Vec<_>>().into_flattened())
}

/// <https://tc39.es/ecma262/#sec-uint8array.prototype.tobase64>
pub fn to_base64(rt: &mut Runtime, call: &Call) -> JsResult {
    let (array, alphabet) = (this_bytes(rt, call)?, ALPHABETS[alphabet(rt, call.arg(0))?]);
    let omits_padding = read_option(rt, call.arg(0), "omitPadding")?.is_truthy();
    let mut text = encode::<3, 4>(rt, array, |chunk| {
        let bits = chunk.iter().zip([16, 8, 0]).fold(0, |bits, (&byte, shift)| bits | usize::from(byte) << shift);
        std::array::from_fn(|index| if index > chunk.len() { b'=' } else { alphabet[bits >> (18 - 6 * index) & 63] })
    })?;
    while text.pop_if(|last| omits_padding && *last == b'=').is_some() {}
    Ok(rt.string_from_units(Units::Latin1(&text)).into())
}

/// <https://tc39.es/ecma262/#sec-uint8array.prototype.tohex>
pub fn to_hex(rt: &mut Runtime, call: &Call) -> JsResult {
    let array = this_bytes(rt, call)?;
    let text = encode::<1, 2>(rt, array, |byte| {
        [byte[0] >> 4, byte[0] & 15].map(|digit| b"0123456789abcdef"[usize::from(digit)])
    })?;
    Ok(rt.string_from_units(Units::Latin1(&text)).into())
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum LastChunk {
    Loose,
    Strict,
    StopBeforePartial,
}

/// Text to decode, and what has come of it.
struct Decoder {
    text: Str,
    /// The alphabet and the treatment of the last chunk, or `None` for hexadecimal.
    base64: Option<(usize, LastChunk)>,
    bytes: Vec<u8>,
    read: usize,
}

impl Decoder {
    fn new(rt: &mut Runtime, call: &Call, is_base64: bool) -> JsResult<Decoder> {
        let (text, mut base64) =
            (call.arg(0).as_string().ok_or_else(|| rt.value_is_not(call.arg(0), "a string"))?, None);
        if is_base64 {
            let (alphabet, last) = (alphabet(rt, call.arg(1))?, read_option(rt, call.arg(1), "lastChunkHandling")?);
            let last = choose(rt, last, &["loose", "strict", "stop-before-partial"])?;
            base64 = Some((alphabet, [LastChunk::Loose, LastChunk::Strict, LastChunk::StopBeforePartial][last]));
        }
        Ok(Decoder { text, base64, bytes: Vec::new(), read: 0 })
    }

    /// Decodes at most `limit` bytes. After an error, those before it remain.
    fn run(&mut self, rt: &mut Runtime, limit: usize) -> JsResult<()> {
        let units = self.text.units(rt);
        match self.base64 {
            Some((alphabet, last)) => {
                self.base64(units, &DIGITS[alphabet], last, limit).ok_or_else(|| rt.syntax_error("Invalid base64 text"))
            }
            None => self.hex(units, limit).ok_or_else(|| rt.syntax_error("Invalid hexadecimal text")),
        }
    }

    /// <https://tc39.es/ecma262/#sec-fromhex>
    fn hex(&mut self, units: Units, limit: usize) -> Option<()> {
        let digit = |index| char::from_u32(units.at(index).into())?.to_digit(16);
        units.len().is_multiple_of(2).then_some(())?;
        while self.read < units.len() && self.bytes.len() < limit {
            self.bytes.push((digit(self.read)? << 4 | digit(self.read + 1)?) as u8);
            self.read += 2;
        }
        Some(())
    }

    /// <https://tc39.es/ecma262/#sec-frombase64>
    fn base64(&mut self, units: Units, digits: &[Option<u8>; 128], last: LastChunk, limit: usize) -> Option<()> {
        let mut rest = units.iter().enumerate().filter(|&(_, unit)| !matches!(unit, 9 | 10 | 12 | 13 | 32));
        let (mut bits, mut count, mut padding) = (0_u32, 0_usize, 0);
        while self.bytes.len() < limit {
            let Some((index, unit)) = rest.next() else {
                let is_partial = count > 0 && count + padding < 4;
                if is_partial && last == LastChunk::StopBeforePartial {
                    return Some(());
                }
                let [_, bytes @ ..] = (bits << (24 - 6 * count)).to_be_bytes();
                let (kept, extra) = bytes.split_at(count.saturating_sub(1));
                let is_sloppy = is_partial || extra.iter().any(|&byte| byte != 0);
                (count != 1 && !(is_partial && padding > 0) && !(is_sloppy && last == LastChunk::Strict))
                    .then_some(())?;
                self.bytes.extend_from_slice(kept);
                self.read = units.len();
                break;
            };
            if unit == u16::from(b'=') && count >= 2 && count + padding < 4 {
                padding += 1;
                continue;
            }
            let digit = digits.get(usize::from(unit))?.filter(|_| padding == 0)?;
            if count > limit - self.bytes.len() {
                break;
            }
            (bits, count) = (bits << 6 | u32::from(digit), count + 1);
            if count == 4 {
                self.bytes.extend_from_slice(&bits.to_be_bytes()[1..]);
                (bits, count, self.read) = (0, 0, index + 1);
            }
        }
        Some(())
    }
}

/// <https://tc39.es/ecma262/#sec-uint8array.frombase64>, <https://tc39.es/ecma262/#sec-uint8array.fromhex>
pub fn from<const BASE64: bool>(rt: &mut Runtime, call: &Call) -> JsResult {
    let mut decoder = Decoder::new(rt, call, BASE64)?;
    decoder.run(rt, usize::MAX)?;
    let array = allocate(rt, ElementType::Uint8, decoder.bytes.len())?;
    array.bytes_mut(rt).copy_from_slice(&decoder.bytes);
    Ok(array.into())
}

/// <https://tc39.es/ecma262/#sec-uint8array.prototype.setfrombase64>, and `setFromHex`.
pub fn set_from<const BASE64: bool>(rt: &mut Runtime, call: &Call) -> JsResult {
    let (array, mut decoder) = (this_bytes(rt, call)?, Decoder::new(rt, call, BASE64)?);
    let outcome = valid_length(rt, array).and_then(|limit| decoder.run(rt, limit));
    array.bytes_mut(rt)[..decoder.bytes.len()].copy_from_slice(&decoder.bytes);
    let properties = [(rt.key("read"), decoder.read.into()), (rt.key("written"), decoder.bytes.len().into())];
    outcome.and_then(|()| new_record(rt, &properties))
}
