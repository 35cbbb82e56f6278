//! What follows a backslash, and group names, which share its Unicode escapes.

use icu_properties::CodePointSetData;
use icu_properties::props::{IdContinue, IdStart};

use super::class::ClassSet;
use super::{Goal, Parser, Result, syntax};
use crate::char_set::CharSet;
use crate::properties::Property;
use crate::text::{CODE_POINTS_END, is_lead, is_trail, join_pair};
use crate::tree::{Node, NodeId};
use crate::{Error, Flags, case};

impl Parser<'_> {
    pub(super) fn atom_escape(&mut self) -> Result<NodeId> {
        if let Some(set) = self.class_escape("Invalid property name")? {
            return Ok(self.class_node(set));
        }
        if let Some(group) = self.attempt(Self::group_number) {
            return Ok(self.back_reference(vec![group]));
        }
        if (self.unicode() || self.has_names) && self.eat("\\k") {
            if !self.eat("<") {
                return syntax("Invalid named reference");
            }
            let name = self.group_name()?;
            let node = self.back_reference(Vec::new());
            self.named_references.push((node, name));
            return Ok(node);
        }
        let code = self.character_escape(false)?;
        Ok(self.tree.character(code, self.folds_case()))
    }

    fn group_number(&mut self) -> Option<u32> {
        self.position += 1;
        if self.sees("0") {
            return None;
        }
        u32::try_from(self.number(10, usize::MAX)?).ok().filter(|&group| group <= self.total_groups)
    }

    fn back_reference(&mut self, groups: Vec<u32>) -> NodeId {
        self.tree.has_back_references = true;
        self.tree.add(Node::BackReference { groups, ignore_case: self.folds_case() })
    }

    /// `\d`, `\s`, `\w`, `\p{…}` or a negation of one, if that comes next.
    pub(super) fn class_escape(&mut self, bad_property: &'static str) -> Result<Option<ClassSet>> {
        let (Some(b'\\'), Some(letter)) = (self.peek(), self.peek_at(1)) else { return Ok(None) };
        let negated = letter.is_ascii_uppercase();
        let set = match letter.to_ascii_lowercase() {
            b'd' => CharSet::digits(),
            b's' => CharSet::white_space(),
            b'w' => CharSet::word(self.unicode() && self.folds_case()),
            b'p' if self.unicode() => {
                self.position += 2;
                let allows_strings = !negated && self.flags.contains(Flags::UNICODE_SETS);
                let property = self.property().filter(|property| allows_strings || !property.has_strings());
                let set = self.property_set(property.ok_or(Error::Syntax(bad_property))?, negated);
                self.range_count += set.characters.boundaries().len() / 2 + set.strings.len();
                return self.check_size().map(|()| Some(set));
            }
            _ => return Ok(None),
        };
        self.position += 2;
        Ok(Some(ClassSet::from(if negated { set.complement() } else { set })))
    }

    fn property(&mut self) -> Option<Property> {
        self.eat("{").then_some(())?;
        let mut name = String::new();
        while !self.eat("}") {
            name.push(self.peek().filter(u8::is_ascii)?.into());
            self.position += 1;
        }
        Property::named(&name)
    }

    fn property_set(&self, property: Property, negated: bool) -> ClassSet {
        let mut set = ClassSet { may_have_strings: property.has_strings(), ..ClassSet::default() };
        if self.goal == Goal::Compile {
            let members = property.code_points();
            // `v` folds case before it negates, and `u` after.
            set.characters = match (negated, self.flags.contains(Flags::UNICODE_SETS)) {
                (false, _) => self.with_case_variants(members),
                (true, true) => self.with_case_variants(members).complement(),
                (true, false) => self.with_case_variants(members.complement()),
            };
            set.strings = property.strings().map(|text| self.canonical_string(text.chars().map(u32::from))).collect();
        }
        set
    }

    pub(super) fn with_case_variants(&self, set: CharSet) -> CharSet {
        if self.folds_case() { case::close(&set, self.unicode()) } else { set }
    }

    pub(super) fn canonical_string(&self, codes: impl IntoIterator<Item = u32>) -> Vec<u32> {
        codes.into_iter().map(|code| if self.folds_case() { case::canonicalize(code, true) } else { code }).collect()
    }

    /// An escape that stands for one character, from its backslash on.
    pub(super) fn character_escape(&mut self, in_class: bool) -> Result<u32> {
        self.position += 1;
        let Some(letter) = self.peek() else { return syntax("\\ at end of pattern") };
        let (code, length) = match (letter, self.peek_at(1)) {
            (b'b', _) if in_class => (0x08, 1),
            (b't', _) => (0x09, 1),
            (b'n', _) => (0x0a, 1),
            (b'v', _) => (0x0b, 1),
            (b'f', _) => (0x0c, 1),
            (b'r', _) => (0x0d, 1),
            (b'c', Some(control @ (b'a'..=b'z' | b'A'..=b'Z'))) => (control % 32, 2),
            (b'c', _) if self.unicode() => return syntax("Invalid Unicode escape"),
            (b'c', Some(control @ (b'0'..=b'9' | b'_'))) if in_class => (control % 32, 2),
            (b'c', _) => (b'\\', 0),
            (b'0', next) if !next.is_some_and(|next| next.is_ascii_digit()) => (0, 1),
            (b'0'..=b'7', _) if !self.unicode() => {
                let value = self.number(8, if letter <= b'3' { 3 } else { 2 });
                return Ok(value.expect("an octal digit is next") as u32);
            }
            (b'0', _) => return syntax("Invalid decimal escape"),
            _ => return self.hex_or_identity_escape(letter, in_class),
        };
        self.position += length;
        Ok(code.into())
    }

    fn hex_or_identity_escape(&mut self, letter: u8, in_class: bool) -> Result<u32> {
        let unicode = self.unicode();
        let hex = self.attempt(|parser| if parser.eat("x") { parser.hex(2) } else { parser.unicode_escape(unicode) });
        if let Some(code) = hex {
            return Ok(code);
        }
        let is_allowed = match unicode {
            true => b"^$\\.*+?()[]{}|/".contains(&letter) || (in_class && letter == b'-'),
            false => letter != b'k' || !self.has_names,
        };
        if !is_allowed {
            return syntax(if letter == b'u' { "Invalid Unicode escape" } else { "Invalid escape" });
        }
        Ok(self.next_character().expect("the letter is next"))
    }

    fn hex(&mut self, digits: usize) -> Option<u32> {
        let end = self.position + digits;
        self.number(16, digits).filter(|_| self.position == end).map(|value| value as u32)
    }

    /// `uXXXX`, and with `unicode` also `u{X}` and an escaped surrogate pair.
    fn unicode_escape(&mut self, unicode: bool) -> Option<u32> {
        if unicode && self.eat("u{") {
            let code = self.number(16, usize::MAX).filter(|&code| code < CODE_POINTS_END.into())?;
            return self.eat("}").then_some(code as u32);
        }
        self.eat("u").then_some(())?;
        let unit = self.hex(4)?;
        let trail = self.attempt(|parser| {
            (unicode && is_lead(unit) && parser.eat("\\u")).then_some(())?;
            parser.hex(4).filter(|&trail| is_trail(trail))
        });
        Some(trail.map_or(unit, |trail| join_pair(unit, trail)))
    }

    /// A name and its closing `>`.
    pub(super) fn group_name(&mut self) -> Result<Vec<u16>> {
        let mut name = Vec::new();
        while name.is_empty() || !self.eat(">") {
            let code = match self.eat("\\") {
                true => Some(self.unicode_escape(true).ok_or(Error::Syntax("Invalid Unicode escape"))?),
                false => self.next_code_point(),
            };
            let is_allowed = |&character: &char| match character {
                '$' | '_' => true,
                _ if name.is_empty() => CodePointSetData::new::<IdStart>().contains(character),
                '\u{200c}' | '\u{200d}' => true,
                _ => CodePointSetData::new::<IdContinue>().contains(character),
            };
            let Some(character) = code.and_then(char::from_u32).filter(is_allowed) else {
                return syntax("Invalid capture group name");
            };
            name.extend_from_slice(character.encode_utf16(&mut [0; 2]));
        }
        Ok(name)
    }
}
