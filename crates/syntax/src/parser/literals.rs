//! Numbers, strings, templates, regular expressions, arrays and objects.

use super::*;
use crate::lexer::literals;

/// What precedes a property's value, in an object literal or a class.
pub(super) struct PropertyHead<'a> {
    pub key: Key<'a>,
    /// The token that starts the key.
    pub token: Token,
    /// Present if the property must be a method or an accessor.
    pub method: Option<Signature>,
}

impl<'a> Parser<'a, '_, '_> {
    pub(super) fn numeric_literal(&mut self) -> Result<ExprKind<'a>> {
        if self.lexer.token.irregular && self.context.is_strict {
            return self.fail("Numbers with a leading zero are not allowed in strict mode", self.start());
        }
        let text = self.token_text();
        let kind = match self.kind() {
            Kind::BigInt => ExprKind::BigInt(&text[..text.len() - 1]),
            _ => ExprKind::Number(if self.keeps_tree { literals::number(text) } else { 0.0 }),
        };
        self.advance();
        Ok(kind)
    }

    pub(super) fn string_literal(&mut self) -> Result<&'a [u8]> {
        let quoted = self.token_text();
        let mut value = &quoted[1..quoted.len() - 1];
        if self.lexer.token.irregular {
            let cooked = literals::cook(value, !self.context.is_strict).or_else(|why| self.fail(why, self.start()))?;
            value = self.arena.alloc_slice_copy(&cooked);
        }
        self.advance();
        Ok(value)
    }

    pub(super) fn string_as_name(&mut self) -> Result<Name> {
        if self.kind() != Kind::String {
            return self.unexpected();
        }
        let value = self.string_literal()?;
        Ok(self.lexer.names.intern(value))
    }

    pub(super) fn regexp_literal(&mut self) -> Result<ExprKind<'a>> {
        let start = self.start();
        let Some((pattern, flags)) = self.lexer.rescan_regexp() else {
            return self.fail("Invalid regular expression: missing /", start);
        };
        let is_bad = |(index, flag)| !b"dgimsuvy".contains(flag) || flags[..index].contains(flag);
        if flags.iter().enumerate().any(is_bad) || flags.contains(&b'u') && flags.contains(&b'v') {
            return self.fail("Invalid regular expression flags", start);
        }
        (self.shared.options.validate_regexp)(pattern, &String::from_utf8_lossy(flags))
            .or_else(|why| self.fail(&why, start))?;
        self.advance();
        Ok(ExprKind::RegExp(self.arena.alloc(RegExp { pattern, flags })))
    }

    pub(super) fn template(&mut self, is_tagged: bool) -> Result<&'a Template<'a>> {
        let (mut parts, mut substitutions) = (self.list(), self.list());
        loop {
            let Some((text, is_last)) = self.lexer.rescan_template() else {
                return self.fail("Unterminated template", self.start());
            };
            let mut part = TemplatePart { raw: text, cooked: Some(text) };
            if memchr::memchr2(b'\\', b'\r', text).is_some() {
                part.raw = self.arena.alloc_slice_copy(&literals::raw(text));
                part.cooked = match literals::cook(text, false) {
                    Ok(cooked) => Some(self.arena.alloc_slice_copy(&cooked)),
                    Err(_) if is_tagged => None,
                    Err(why) => return self.fail(why, self.start()),
                };
            }
            parts.push(part);
            self.advance();
            if is_last {
                let (parts, substitutions) = (parts.into_bump_slice(), substitutions.into_bump_slice());
                return Ok(self.arena.alloc(Template { parts, substitutions }));
            }
            substitutions.push(self.expression(true)?);
            if self.kind() != Kind::RightBrace {
                return self.unexpected();
            }
        }
    }

    pub(super) fn array_literal(&mut self) -> Result<ExprKind<'a>> {
        self.array_of(|parser, _| parser.assignment_or_pattern(true))
    }

    /// Brackets around elisions and what `element` parses, which is told if it follows `...`.
    pub(super) fn array_of(&mut self, element: impl Fn(&mut Self, bool) -> Result<Expr<'a>>) -> Result<ExprKind<'a>> {
        self.advance();
        let mut elements = self.list();
        let mut trailing_comma = false;
        while self.kind() != Kind::RightBracket {
            let start = self.start();
            elements.push(if self.kind() == Kind::Comma {
                self.node(start, ExprKind::Hole)
            } else if self.eat(Kind::Ellipsis) {
                let operand = element(self, true)?;
                self.node(start, ExprKind::Spread(operand))
            } else {
                element(self, false)?
            });
            trailing_comma = self.eat(Kind::Comma);
            if !trailing_comma {
                break;
            }
        }
        self.expect(Kind::RightBracket)?;
        Ok(ExprKind::Array { elements: elements.into_bump_slice(), trailing_comma })
    }

    /// Braces around what `property` parses.
    pub(super) fn object_of(
        &mut self,
        mut property: impl FnMut(&mut Self) -> Result<Property<'a>>,
    ) -> Result<ExprKind<'a>> {
        self.advance();
        let mut properties = self.list();
        let mut trailing_comma = false;
        while self.kind() != Kind::RightBrace {
            properties.push(property(self)?);
            trailing_comma = self.eat(Kind::Comma);
            if !trailing_comma {
                break;
            }
        }
        self.expect(Kind::RightBrace)?;
        Ok(ExprKind::Object { properties: properties.into_bump_slice(), trailing_comma })
    }

    pub(super) fn object_literal(&mut self) -> Result<ExprKind<'a>> {
        let mut has_prototype = false;
        self.object_of(|parser| parser.property(&mut has_prototype))
    }

    fn property(&mut self, has_prototype: &mut bool) -> Result<Property<'a>> {
        if self.eat(Kind::Ellipsis) {
            return Ok(Property::Spread(self.assignment_or_pattern(true)?));
        }
        let PropertyHead { key, token, method } = self.property_head()?;
        if let Key::Private(name) = key {
            return self.fail_on_name("Unexpected identifier '{}'", name, token.start);
        }
        if let Some(signature) = method {
            return Ok(Property::Method(key, self.function(signature, None, false)?));
        }
        if self.eat(Kind::Colon) {
            let value = self.assignment_or_pattern(true)?;
            if !matches!(key, Key::Name(Name::PROTO)) {
                return Ok(Property::Value(key, value));
            }
            if std::mem::replace(has_prototype, true) {
                self.pattern_only.get_or_insert(("Duplicate __proto__ fields are not allowed", token.start));
            }
            return Ok(Property::Prototype(value));
        }
        if token.kind != Kind::Identifier {
            return self.unexpected();
        }
        let target = self.identifier_reference(token.name, token.start)?;
        if self.kind() == Kind::Assign {
            let at = self.start();
            self.pattern_only.get_or_insert(("Invalid shorthand property initializer", at));
        }
        Ok(Property::Value(key, self.with_default(target)?))
    }

    pub(super) fn property_key(&mut self) -> Result<Key<'a>> {
        let Token { kind, name, start, .. } = self.lexer.token;
        match kind {
            Kind::String => Ok(Key::Name(self.string_as_name()?)),
            Kind::Number | Kind::BigInt => {
                let number = self.numeric_literal()?;
                Ok(Key::Computed(self.node(start, number)))
            }
            Kind::LeftBracket => {
                self.advance();
                let key = self.assignment(true)?;
                self.expect(Kind::RightBracket)?;
                Ok(Key::Computed(key))
            }
            _ if kind.is_identifier_name() || kind == Kind::PrivateName => {
                self.advance();
                Ok(if kind == Kind::PrivateName { Key::Private(name) } else { Key::Name(name) })
            }
            _ => self.unexpected(),
        }
    }

    pub(super) fn property_head(&mut self) -> Result<PropertyHead<'a>> {
        let start = self.start();
        let (mut kind, mut is_async) = (FunctionKind::Method, false);
        if self.at_word(Name::ASYNC) {
            let next = self.lexer.peek();
            is_async =
                !next.after_newline && (starts_key(next.kind) || next.kind == Kind::Star) && self.eat_word(Name::ASYNC);
        } else if (self.at_word(Name::GET) || self.at_word(Name::SET)) && starts_key(self.lexer.peek().kind) {
            kind = if self.at_word(Name::GET) { FunctionKind::Getter } else { FunctionKind::Setter };
            self.advance();
        }
        let is_generator = self.eat(Kind::Star);
        let token = self.lexer.token;
        let key = self.property_key()?;
        let is_method = token.start != start || self.kind() == Kind::LeftParen;
        let method = is_method.then(|| Signature { is_async, is_generator, ..self.signature(kind, start) });
        Ok(PropertyHead { key, token, method })
    }
}

pub(super) fn starts_key(kind: Kind) -> bool {
    kind.is_identifier_name()
        || matches!(kind, Kind::String | Kind::Number | Kind::BigInt | Kind::LeftBracket | Kind::PrivateName)
}
