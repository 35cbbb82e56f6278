//! The names inside `\p{…}`.

use std::ops::RangeInclusive;

use icu_properties::props::{BasicEmoji, GeneralCategory, GeneralCategoryGroup, Script};
use icu_properties::script::ScriptWithExtensions;
use icu_properties::{CodePointMapData, CodePointSetData, CodePointSetDataBorrowed, EmojiSetData, PropertyParser};

use crate::char_set::CharSet;

const EMOJI: &str = include_str!(concat!(env!("OUT_DIR"), "/emoji.txt"));

#[derive(Clone, Copy)]
pub enum Property {
    Any,
    Ascii,
    Binary(CodePointSetDataBorrowed<'static>),
    Category(GeneralCategoryGroup),
    Script(Script),
    ScriptExtensions(Script),
    /// A property of strings. `None` is all kinds of emoji.
    Emoji(Option<EmojiKind>),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum EmojiKind {
    Basic,
    Keycap,
    Modifier,
    Flag,
    Tag,
    Joined,
}

impl EmojiKind {
    fn of(sequence: &str) -> EmojiKind {
        match sequence.chars().next_back() {
            _ if sequence.contains('\u{200d}') => EmojiKind::Joined,
            Some('\u{20e3}') => EmojiKind::Keycap,
            Some('\u{1f3fb}'..='\u{1f3ff}') => EmojiKind::Modifier,
            Some('\u{1f1e6}'..='\u{1f1ff}') => EmojiKind::Flag,
            Some('\u{e007f}') => EmojiKind::Tag,
            _ => EmojiKind::Basic,
        }
    }
}

impl Property {
    /// Looks up `Name=Value`, or a lone name or general category.
    pub fn named(text: &str) -> Option<Property> {
        let category = |name| PropertyParser::<GeneralCategoryGroup>::new().get_strict(name).map(Property::Category);
        // ICU also knows script codes that Unicode gives to no character.
        let is_used = |&script: &Script| CodePointMapData::new().iter_ranges_for_value(script).next().is_some();
        let script = |name| PropertyParser::<Script>::new().get_strict(name).filter(is_used);
        match text.split_once('=') {
            Some(("General_Category" | "gc", value)) => category(value),
            Some(("Script" | "sc", value)) => script(value).map(Property::Script),
            Some(("Script_Extensions" | "scx", value)) => script(value).map(Property::ScriptExtensions),
            Some(_) => None,
            None => category(text).or_else(|| Property::binary(text)),
        }
    }

    fn binary(name: &str) -> Option<Property> {
        Some(match name {
            "Any" => Property::Any,
            "ASCII" => Property::Ascii,
            "Assigned" => Property::Category(GeneralCategoryGroup::Unassigned.complement()),
            "space" => return Property::binary("White_Space"),
            "RGI_Emoji" => Property::Emoji(None),
            "Basic_Emoji" => Property::Emoji(Some(EmojiKind::Basic)),
            "Emoji_Keycap_Sequence" => Property::Emoji(Some(EmojiKind::Keycap)),
            "RGI_Emoji_Modifier_Sequence" => Property::Emoji(Some(EmojiKind::Modifier)),
            "RGI_Emoji_Flag_Sequence" => Property::Emoji(Some(EmojiKind::Flag)),
            "RGI_Emoji_Tag_Sequence" => Property::Emoji(Some(EmojiKind::Tag)),
            "RGI_Emoji_ZWJ_Sequence" => Property::Emoji(Some(EmojiKind::Joined)),
            _ => Property::Binary(CodePointSetData::new_for_ecma262(name.as_bytes())?),
        })
    }

    pub fn has_strings(self) -> bool {
        matches!(self, Property::Emoji(_))
    }

    pub fn code_points(self) -> CharSet {
        fn collect(ranges: impl Iterator<Item = RangeInclusive<u32>>) -> CharSet {
            ranges.map(|range| *range.start()..*range.end() + 1).collect()
        }
        match self {
            Property::Any => CharSet::all(),
            Property::Ascii => CharSet::range(0..0x80),
            Property::Binary(set) => collect(set.iter_ranges()),
            Property::Category(group) => {
                collect(CodePointMapData::<GeneralCategory>::new().iter_ranges_for_group(group))
            }
            Property::Script(script) => collect(CodePointMapData::new().iter_ranges_for_value(script)),
            Property::ScriptExtensions(script) => {
                collect(ScriptWithExtensions::new().get_script_extensions_ranges(script))
            }
            Property::Emoji(None | Some(EmojiKind::Basic)) => {
                let basic = EmojiSetData::new::<BasicEmoji>().static_to_owned();
                collect(basic.to_code_point_inversion_list_string_list().code_points().iter_ranges())
            }
            Property::Emoji(_) => CharSet::default(),
        }
    }

    /// The members of more than one code point.
    pub fn strings(self) -> impl Iterator<Item = &'static str> {
        let (list, wanted) = if let Property::Emoji(kind) = self { (EMOJI, kind) } else { ("", None) };
        list.lines()
            .filter(move |text| text.chars().count() > 1 && wanted.is_none_or(|kind| kind == EmojiKind::of(text)))
    }
}
