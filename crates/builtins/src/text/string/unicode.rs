//! The methods that need to know of code points: case, normal forms and collation.

use super::this_string;
use crate::prelude::*;
use icu_collator::CollatorBorrowed;
use icu_collator::options::{CollatorOptions, Strength};
use icu_collator::preferences::CollationNumericOrdering;
use icu_normalizer::{ComposingNormalizerBorrowed, DecomposingNormalizerBorrowed};
use smallvec::SmallVec;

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
    let (mut stretch, mut out) = (String::with_capacity(units.len()), StringBuilder::default());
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
        units => map_text(rt, units, if UPPER { str::to_uppercase } else { str::to_lowercase }),
    }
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

/// <https://tc39.es/ecma262/#sec-string.prototype.localecompare>, with ECMA-402's locale, `numeric` and `sensitivity`.
pub fn locale_compare(rt: &mut Runtime, call: &Call) -> JsResult {
    let (left, right) = (this_string(rt, call)?.units(rt), rt.to_string(call.arg(0))?.units(rt));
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
