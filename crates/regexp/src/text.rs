//! Code units and surrogate pairs.

pub const LEAD_START: u32 = 0xd800;
pub const TRAIL_START: u32 = 0xdc00;
pub const SURROGATES_END: u32 = 0xe000;
pub const ASTRAL_START: u32 = 0x1_0000;
pub const CODE_POINTS_END: u32 = 0x11_0000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Width {
    Latin1,
    Utf16,
}

impl Width {
    pub fn bytes(self) -> usize {
        self as usize + 1
    }

    /// One past the largest unit.
    pub fn units_end(self) -> u32 {
        1 << (8 * self.bytes())
    }
}

pub trait Unit: Copy + Eq + Into<u32> {
    const WIDTH: Width;

    fn as_latin1(text: &[Self]) -> Option<&[u8]>;
}

impl Unit for u8 {
    const WIDTH: Width = Width::Latin1;

    fn as_latin1(text: &[u8]) -> Option<&[u8]> {
        Some(text)
    }
}

impl Unit for u16 {
    const WIDTH: Width = Width::Utf16;

    fn as_latin1(_: &[u16]) -> Option<&[u8]> {
        None
    }
}

pub fn is_lead(unit: u32) -> bool {
    (LEAD_START..TRAIL_START).contains(&unit)
}

pub fn is_trail(unit: u32) -> bool {
    (TRAIL_START..SURROGATES_END).contains(&unit)
}

pub fn join_pair(lead: u32, trail: u32) -> u32 {
    ASTRAL_START + ((lead - LEAD_START) << 10) + (trail - TRAIL_START)
}

pub fn split_pair(code: u32) -> [u32; 2] {
    [LEAD_START + ((code - ASTRAL_START) >> 10), TRAIL_START + (code & 0x3ff)]
}

/// Whether `position` lies between the halves of a surrogate pair.
pub fn is_inside_pair<U: Unit>(text: &[U], position: usize) -> bool {
    position > 0 && text.get(position).is_some_and(|&unit| is_trail(unit.into())) && is_lead(text[position - 1].into())
}

/// The code point that starts at `position`, and where it ends.
pub fn code_point_at<U: Unit>(text: &[U], position: usize) -> Option<(u32, usize)> {
    let unit = (*text.get(position)?).into();
    Some(match is_inside_pair(text, position + 1) {
        true => (join_pair(unit, text[position + 1].into()), position + 2),
        false => (unit, position + 1),
    })
}

/// The code point that ends at `position`, and where it starts.
pub fn code_point_before<U: Unit>(text: &[U], position: usize) -> Option<(u32, usize)> {
    let last = position.checked_sub(1)?;
    let start = last - usize::from(is_inside_pair(text, last));
    Some((code_point_at(&text[..position], start)?.0, start))
}
