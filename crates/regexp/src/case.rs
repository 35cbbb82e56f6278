//! Which characters are the same under the `i` flag.

use std::ops::Range;

use icu_casemap::{CaseMapper, ClosureSink};
use icu_properties::CodePointSetData;
use icu_properties::props::ChangesWhenCasemapped;

use crate::char_set::CharSet;
use crate::text::{ASTRAL_START, Unit, code_point_at};

/// <https://tc39.es/ecma262/#sec-runtime-semantics-canonicalize-ch>
pub fn canonicalize(code: u32, unicode: bool) -> u32 {
    let Some(character) = char::from_u32(code) else { return code };
    match (character.is_ascii(), unicode) {
        (true, true) => character.to_ascii_lowercase().into(),
        (true, false) => character.to_ascii_uppercase().into(),
        (false, true) => CaseMapper::new().simple_fold(character).into(),
        (false, false) => {
            let mut upper = character.to_uppercase().map(u32::from);
            match (upper.next(), upper.next()) {
                (Some(upper), None) if (0x80..ASTRAL_START).contains(&upper) => upper,
                _ => code,
            }
        }
    }
}

/// Adds the other characters with the same canonical form as `code`.
fn add_variants(code: u32, unicode: bool, ranges: &mut Vec<Range<u32>>) {
    struct Sink<F>(F);

    impl<F: FnMut(u32)> ClosureSink for Sink<F> {
        fn add_char(&mut self, character: char) {
            self.0(character.into());
        }

        fn add_string(&mut self, _: &str) {}
    }

    let Some(character) = char::from_u32(code) else { return };
    let canonical = canonicalize(code, unicode);
    let mut sink = Sink(|other| {
        if canonicalize(other, unicode) == canonical {
            ranges.push(other..other + 1);
        }
    });
    CaseMapper::new().add_case_closure_to(character, &mut sink);
}

/// Every character that matches some member of `set` when case is ignored.
pub fn close(set: &CharSet, unicode: bool) -> CharSet {
    const FEW: usize = 128;
    let mut ranges = Vec::from_iter(set.ranges());
    if ranges.iter().map(Range::len).sum::<usize>() <= FEW {
        set.ranges().flatten().for_each(|code| add_variants(code, unicode, &mut ranges));
    } else {
        for cased in CodePointSetData::new::<ChangesWhenCasemapped>().iter_ranges() {
            let members = set.ranges_within(*cased.start()..*cased.end() + 1).flatten();
            members.for_each(|code| add_variants(code, unicode, &mut ranges));
        }
    }
    ranges.into_iter().collect()
}

/// Compares two texts of one length. Case variants always have as many units as each other.
pub fn equal_ignoring_case<U: Unit>(left: &[U], right: &[U], unicode: bool) -> bool {
    let read = |text: &[U], position| match unicode {
        true => code_point_at(text, position),
        false => text.get(position).map(|&unit| (unit.into(), position + 1)),
    };
    let mut position = 0;
    while let (Some((a, next)), Some((b, _))) = (read(left, position), read(right, position)) {
        if a != b && canonicalize(a, unicode) != canonicalize(b, unicode) {
            return false;
        }
        position = next;
    }
    true
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn closure_finds_exactly_the_characters_with_one_canonical_form() {
        let cased = CodePointSetData::new::<ChangesWhenCasemapped>();
        for (unicode, end) in [(false, ASTRAL_START), (true, 0x2_0000)] {
            let mut codes = Vec::from_iter((0..end).map(|code| (canonicalize(code, unicode), code)));
            codes.sort_unstable();
            for class in codes.chunk_by(|a, b| a.0 == b.0) {
                let expected = CharSet::from_iter(class.iter().map(|&(_, code)| code..code + 1));
                for &(canonical, code) in class {
                    assert_eq!(close(&CharSet::single(code), unicode), expected, "{code:x}");
                    assert_eq!(canonicalize(canonical, unicode), canonical);
                    assert!(class.len() == 1 || cased.contains32(code), "{code:x}");
                }
            }
        }
    }
}
