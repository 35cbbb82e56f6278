//! The methods that need to know of code points: case, normal forms and collation.

use super::this_string;
use crate::prelude::*;
use icu_collator::CollatorBorrowed;
use icu_collator::options::{CollatorOptions, Strength};
use icu_collator::preferences::CollationNumericOrdering;
use icu_normalizer::{ComposingNormalizerBorrowed, DecomposingNormalizerBorrowed};
use smallvec::SmallVec;
use std::cmp::Ordering;

/// <https://tc39.es/ecma262/#sec-codepointat>
#[inline]
pub fn code_point_at(units: Units, index: usize) -> u32 {
    let first = u32::from(units.at(index));
    match units.get(index + 1).map(u32::from) {
        Some(trail) if first >> 10 == 0x36 && trail >> 10 == 0x37 => 0x10000 + ((first & 0x3ff) << 10 | trail & 0x3ff),
        _ => first,
    }
}

/// The end of the code point at `index`, which may lie past the text.
#[inline]
pub fn next_boundary(units: Units, index: usize) -> usize {
    index + 1 + usize::from(index < units.len() && code_point_at(units, index) > 0xffff)
}

fn has_lone_surrogate(units: Units) -> bool {
    matches!(units, Units::Utf16(units) if char::decode_utf16(units.iter().copied()).any(|decoded| decoded.is_err()))
}

/// <https://tc39.es/ecma262/#sec-string.prototype.iswellformed>
pub fn is_well_formed(rt: &mut Runtime, call: &Call) -> JsResult {
    Ok((!has_lone_surrogate(this_string(rt, call)?.units(rt))).into())
}

/// <https://tc39.es/ecma262/#sec-string.prototype.towellformed>
pub fn to_well_formed(rt: &mut Runtime, call: &Call) -> JsResult {
    let string = this_string(rt, call)?;
    let units = string.units(rt);
    Ok(if has_lone_surrogate(units) { rt.new_string(&units.to_string()) } else { string }.into())
}

/// Maps each stretch of well-formed text, and keeps the lone surrogates between them.
fn map_text(rt: &mut Runtime, units: Units, map: impl Fn(&str) -> String) -> JsResult {
    let (mut stretch, mut out) = (String::with_capacity(units.len()), StringBuilder::new(rt, 0));
    for decoded in char::decode_utf16(units.iter()) {
        match decoded {
            Ok(character) => stretch.push(character),
            Err(error) => {
                out.push_str(&map(&stretch));
                out.push(error.unpaired_surrogate());
                stretch.clear();
            }
        }
    }
    out.push_str(&map(&stretch));
    out.finish(rt).map(Value::from)
}

/// <https://tc39.es/ecma262/#sec-string.prototype.tolowercase> and
/// <https://tc39.es/ecma262/#sec-string.prototype.touppercase>
pub fn change_case<const UPPER: bool>(rt: &mut Runtime, call: &Call) -> JsResult {
    let string = this_string(rt, call)?;
    match string.units(rt) {
        Units::Latin1(units) if units.is_ascii() => {
            if !units.iter().any(if UPPER { u8::is_ascii_lowercase } else { u8::is_ascii_uppercase }) {
                return Ok(string.into());
            }
            let mut changed = SmallVec::<[u8; 128]>::from_slice(units);
            if UPPER {
                changed.make_ascii_uppercase()
            } else {
                changed.make_ascii_lowercase()
            }
            Ok(rt.string_from_units(Units::Latin1(&changed)).into())
        }
        units => match with_units!(units, |units| change_each_unit::<UPPER>(units)) {
            Some(changed) => Ok(rt.string_from_units(Units::Utf16(&changed)).into()),
            None => map_text(rt, units, if UPPER { str::to_uppercase } else { str::to_lowercase }),
        },
    }
}

/// Gives up on a unit that does not become one unit, whatever its neighbours are.
fn change_each_unit<const UPPER: bool>(units: &[impl Copy + Into<u16>]) -> Option<Vec<u16>> {
    let letters = if UPPER { 0x61..=0x7a } else { 0x41..=0x5a };
    let flip_ascii = |unit: u16| unit ^ u16::from(letters.contains(&unit)) << 5;
    let mut changed: Vec<u16> = units.iter().map(|&unit| flip_ascii(unit.into())).collect();
    for unit in changed.iter_mut().filter(|unit| **unit >= 0x80) {
        fn only(mut mapped: impl ExactSizeIterator<Item = char>) -> Option<u16> {
            u16::try_from(mapped.next().filter(|_| mapped.len() == 0)?).ok()
        }
        let character = char::from_u32((*unit).into()).filter(|&character| UPPER || character != 'Σ')?;
        *unit = if UPPER { only(character.to_uppercase()) } else { only(character.to_lowercase()) }?;
    }
    Some(changed)
}

/// <https://tc39.es/ecma262/#sec-string.prototype.normalize>
pub fn normalize(rt: &mut Runtime, call: &Call) -> JsResult {
    let string = this_string(rt, call)?;
    let form = if call.arg(0).is_undefined() { "NFC".into() } else { rt.to_string(call.arg(0))?.to_rust(rt) };
    let normalize: fn(&str) -> String = match form.as_str() {
        "NFC" => |text| ComposingNormalizerBorrowed::new_nfc().normalize(text).into(),
        "NFD" => |text| DecomposingNormalizerBorrowed::new_nfd().normalize(text).into(),
        "NFKC" => |text| ComposingNormalizerBorrowed::new_nfkc().normalize(text).into(),
        "NFKD" => |text| DecomposingNormalizerBorrowed::new_nfkd().normalize(text).into(),
        _ => return Err(rt.range_error("The normalization form should be one of NFC, NFD, NFKC, NFKD.")),
    };
    match string.units(rt) {
        Units::Latin1(units) if form == "NFC" || units.is_ascii() => Ok(string.into()),
        units => map_text(rt, units, normalize),
    }
}

/// The arguments of `localeCompare` that change the order.
#[derive(Default, PartialEq)]
struct Collation {
    locale: String,
    sensitivity: String,
    is_numeric: bool,
}

/// The collator that was last used.
#[derive(Default)]
pub struct Collators(Option<Box<(Collation, CollatorBorrowed<'static>)>>);

impl Collation {
    fn read(rt: &mut Runtime, mut locale: Value, options: Value) -> JsResult<Collation> {
        let text = |rt: &mut Runtime, value: Value| {
            if value.is_undefined() { Ok(String::new()) } else { Ok(rt.to_string(value)?.to_rust(rt)) }
        };
        if let Some(list) = locale.as_object() {
            locale = rt.get_index(list, 0)?;
        }
        let mut collation = Collation { locale: text(rt, locale)?, ..Default::default() };
        if options.is_object() {
            collation.is_numeric = get_by_name(rt, options, "numeric")?.is_truthy();
            let sensitivity = get_by_name(rt, options, "sensitivity")?;
            collation.sensitivity = text(rt, sensitivity)?;
        }
        Ok(collation)
    }

    fn collator(&self) -> Option<CollatorBorrowed<'static>> {
        let mut preferences = match self.locale.as_str() {
            "" => icu_collator::CollatorPreferences::default(),
            locale => locale.parse::<icu_locale_core::Locale>().ok()?.into(),
        };
        if self.is_numeric {
            preferences.numeric_ordering = Some(CollationNumericOrdering::True);
        }
        let mut options = CollatorOptions::default();
        options.strength = Some(match self.sensitivity.as_str() {
            "base" | "case" => Strength::Primary,
            "accent" => Strength::Secondary,
            "variant" | "" => Strength::Tertiary,
            _ => return None,
        });
        options.case_level = (self.sensitivity == "case").then_some(icu_collator::options::CaseLevel::On);
        CollatorBorrowed::try_new(preferences, options).ok()
    }
}

/// The root collation's order of ASCII. Both cases of a letter have one rank, and most controls have none.
const ASCII_RANKS: [u8; 128] = {
    let order = b"\t\n\x0b\x0c\r _-,;:!?.'\"()[]{}@*/\\&#%`^+<=>|~$0123456789abcdefghijklmnopqrstuvwxyz";
    let (mut ranks, mut index) = ([0; 128], 0);
    while index < order.len() {
        ranks[order[index] as usize] = index as u8 + 1;
        ranks[order[index].to_ascii_uppercase() as usize] = index as u8 + 1;
        index += 1;
    }
    ranks
};

/// The default order, if ASCII alone decides it. Case only breaks ties, with the small letter first.
fn compare_ascii(left: Units, right: Units) -> Option<Ordering> {
    let rank = |unit: Option<u16>| {
        unit.map_or(Some(0), |unit| ASCII_RANKS.get(usize::from(unit)).copied().filter(|&rank| rank != 0))
    };
    let mut by_case = Ordering::Equal;
    for (left, right) in (0..left.len().max(right.len())).map(|index| (left.get(index), right.get(index))) {
        match rank(left)?.cmp(&rank(right)?) {
            Ordering::Equal => by_case = by_case.then(right.cmp(&left)),
            order => return Some(order),
        }
    }
    Some(by_case)
}

/// <https://tc39.es/ecma262/#sec-string.prototype.localecompare>, with ECMA-402's locale, `numeric` and `sensitivity`.
pub fn locale_compare(rt: &mut Runtime, call: &Call) -> JsResult {
    let (left, right) = (this_string(rt, call)?.units(rt), rt.to_string(call.arg(0))?.units(rt));
    let is_default = call.rest(1).iter().all(|option| option.is_undefined());
    if is_default && let Some(order) = compare_ascii(left, right) {
        return Ok(Value::int(order as i32));
    }
    let collation = Collation::read(rt, call.arg(1), call.arg(2))?;
    let last = &mut crate::state::of(rt).text.collators.0;
    if last.as_ref().is_none_or(|last| last.0 != collation) {
        *last = collation.collator().map(|collator| Box::new((collation, collator)));
    }
    let Some((_, collator)) = last.as_deref() else {
        return Err(rt.range_error("Incorrect locale or sensitivity for localeCompare"));
    };
    let order = match (left, right) {
        (Units::Latin1(left), Units::Latin1(right)) => collator.compare_latin1(left, right),
        (Units::Latin1(left), Units::Utf16(right)) => collator.compare_latin1_utf16(left, right),
        (Units::Utf16(left), Units::Latin1(right)) => collator.compare_latin1_utf16(right, left).reverse(),
        (Units::Utf16(left), Units::Utf16(right)) => collator.compare_utf16(left, right),
    };
    Ok(Value::int(order as i32))
}
