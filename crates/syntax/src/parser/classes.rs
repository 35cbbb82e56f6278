use super::literals::{PropertyHead, starts_key};
use super::*;

impl<'a> Parser<'a, '_, '_> {
    pub(super) fn class(&mut self, needs_name: bool) -> Result<Expr<'a>> {
        let start = self.start();
        let was_strict = std::mem::replace(&mut self.context.is_strict, true);
        self.advance();
        self.open_scope(ScopeKind::Block);
        let name_start = self.start();
        let name = if needs_name || self.kind() == Kind::Identifier { Some(self.binding_name()?) } else { None };
        if let Some(name) = name {
            self.declare(name, VariableKind::Const, name_start)?;
        }
        let mut heritage = None;
        if self.eat(Kind::Extends) {
            let outer = self.pattern_only.take();
            heritage = Some(self.left_hand_side()?);
            self.reject_pattern_only(outer)?;
        }

        self.open_scope(ScopeKind::Block);
        self.expect(Kind::LeftBrace)?;
        let (mut members, mut constructor) = (self.list(), None);
        while self.kind() != Kind::RightBrace {
            if !self.eat(Kind::Semicolon) {
                members.extend(self.class_member(heritage.is_some(), &mut constructor)?);
            }
        }
        self.context.is_strict = was_strict;
        self.advance();
        // The functions that initialize fields use private names without spelling them.
        self.scopes.variables().for_each(|private_name| private_name.is_captured = true);
        let private_scope = self.scopes.close(self.arena);
        let scope = self.scopes.close(self.arena);
        let (members, end) = (members.into_bump_slice(), self.previous_end);
        let class = Class { name, scope, heritage, private_scope, constructor, members, start, end };
        Ok(self.node(start, ExprKind::Class(self.arena.alloc(class))))
    }

    /// Parses one member, and gives it unless it is the constructor.
    fn class_member(
        &mut self,
        is_derived: bool,
        constructor: &mut Option<&'a Function<'a>>,
    ) -> Result<Option<Member<'a>>> {
        let is_static = self.at_word(Name::STATIC) && {
            let next = self.lexer.peek().kind;
            (starts_key(next) || matches!(next, Kind::Star | Kind::LeftBrace)) && self.eat_word(Name::STATIC)
        };
        if is_static && self.eat(Kind::LeftBrace) {
            let (scope, body) = self.class_initializer(true, |inner| inner.statements_until(Kind::RightBrace))?;
            self.advance();
            return Ok(Some(Member { is_static, kind: MemberKind::StaticBlock(scope, body) }));
        }
        let PropertyHead { key, token, method } = self.property_head()?;
        match (key, method) {
            (Key::Name(Name::CONSTRUCTOR), Some(signature)) if !is_static => {
                if signature.kind != FunctionKind::Method || signature.is_async || signature.is_generator {
                    return self.fail("A class constructor must be a plain method", token.start);
                }
                let kind = if is_derived { FunctionKind::DerivedConstructor } else { FunctionKind::BaseConstructor };
                return match constructor.replace(self.function(Signature { kind, ..signature }, None, false)?) {
                    Some(_) => self.fail("A class may only have one constructor", token.start),
                    None => Ok(None),
                };
            }
            (Key::Name(name @ Name::CONSTRUCTOR), None) | (Key::Private(name @ Name::PRIVATE_CONSTRUCTOR), _) => {
                return self.fail_on_name("Classes may not have a field named '{}'", name, token.start);
            }
            (Key::Name(Name::PROTOTYPE), _) if is_static => {
                return self.fail("Classes may not have a static property named 'prototype'", token.start);
            }
            (Key::Private(name), _) => {
                let accessor = method.map(|method| method.kind).filter(|&kind| kind != FunctionKind::Method);
                self.declare_private_name(name, accessor, is_static, token.start)?;
            }
            _ => {}
        }
        let kind = if let Some(signature) = method {
            MemberKind::Method(key, self.function(signature, None, false)?)
        } else {
            let has_value = self.eat(Kind::Assign);
            let value = has_value.then(|| self.class_initializer(false, |inner| inner.assignment(true))).transpose()?;
            self.semicolon()?;
            MemberKind::Field(key, value)
        };
        Ok(Some(Member { is_static, kind }))
    }

    fn declare_private_name(
        &mut self,
        name: Name,
        accessor: Option<FunctionKind>,
        is_static: bool,
        at: u32,
    ) -> Result<()> {
        if let Some(Variable { kind: VariableKind::Private { lone_accessor, is_static: other_is_static }, .. }) =
            self.scopes.own(name)
            && lone_accessor.zip(accessor).is_some_and(|(first, second)| first != second)
            && *other_is_static == is_static
        {
            *lone_accessor = None;
            return Ok(());
        }
        self.declare(name, VariableKind::Private { lone_accessor: accessor, is_static }, at)
    }
}
