//! Binding patterns, and the checks that turn an expression into a target.

use super::*;

const INVALID_TARGET: &str = "Invalid destructuring assignment target";

impl<'a> Parser<'a, '_, '_> {
    pub(super) fn binding_name(&mut self) -> Result<Name> {
        let Token { name, start, .. } = self.lexer.token;
        self.expect(Kind::Identifier)?;
        self.check_binding_name(name, start)?;
        Ok(name)
    }

    #[inline]
    pub(super) fn check_binding_name(&mut self, name: Name, at: u32) -> Result<()> {
        if !name.is_restricted() {
            return Ok(());
        }
        if self.context.is_strict && name.is_eval_or_arguments() {
            return self.fail_on_name("Unexpected eval or arguments in strict mode", name, at);
        }
        self.check_identifier(name, at)
    }

    /// A name or a pattern. Nothing is declared yet.
    pub(super) fn binding_target(&mut self) -> Result<Expr<'a>> {
        self.check_stack()?;
        let start = self.start();
        let kind = match self.kind() {
            Kind::LeftBracket => self
                .array_of(|parser, is_rest| if is_rest { parser.binding_target() } else { parser.binding_element() })?,
            Kind::LeftBrace => self.object_of(Self::binding_property)?,
            _ => ExprKind::Identifier(self.binding_name()?),
        };
        Ok(self.node(start, kind))
    }

    pub(super) fn binding_element(&mut self) -> Result<Expr<'a>> {
        let target = self.binding_target()?;
        self.with_default(target)
    }

    pub(super) fn with_default(&mut self, target: Expr<'a>) -> Result<Expr<'a>> {
        if !self.eat(Kind::Assign) {
            return Ok(target);
        }
        let value = self.assignment(true)?;
        Ok(self.node(target.start, ExprKind::Assign { op: None, target, value }))
    }

    fn binding_property(&mut self) -> Result<Property<'a>> {
        if self.eat(Kind::Ellipsis) {
            return Ok(Property::Spread(self.binding_target()?));
        }
        let token = self.lexer.token;
        if token.kind == Kind::PrivateName {
            return self.unexpected();
        }
        let key = self.property_key()?;
        if self.eat(Kind::Colon) {
            return Ok(Property::Value(key, self.binding_element()?));
        }
        if token.kind != Kind::Identifier {
            return self.unexpected();
        }
        self.check_binding_name(token.name, token.start)?;
        let target = self.node(token.start, ExprKind::Identifier(token.name));
        Ok(Property::Value(key, self.with_default(target)?))
    }

    pub(super) fn check_rest_is_last(&self, elements: &[Expr<'a>], trailing_comma: bool) -> Result<()> {
        let Some(index) = elements.iter().position(|element| element.is_spread()) else { return Ok(()) };
        if index + 1 < elements.len() || trailing_comma {
            return self.fail_on("Rest element must be last element", elements[index]);
        }
        Ok(())
    }

    /// Checks the shape of a pattern or of one of its elements, and visits the targets at its leaves.
    /// With `into_defaults`, it also visits the targets of elements that have defaults, which an assignment
    /// pattern has already checked as assignments.
    pub(super) fn for_each_target(
        &mut self,
        pattern: Expr<'a>,
        into_defaults: bool,
        visit: &mut impl FnMut(&mut Self, Expr<'a>) -> Result<()>,
    ) -> Result<()> {
        self.check_stack()?;
        match pattern.kind {
            _ if pattern.parenthesized.get() => visit(self, pattern),
            ExprKind::Hole => Ok(()),
            ExprKind::Assign { op: None, target, .. } if into_defaults || !target.is_pattern() => {
                self.for_each_target(target, into_defaults, visit)
            }
            ExprKind::Assign { op: None, .. } => Ok(()),
            ExprKind::Spread(rest) if matches!(rest.kind, ExprKind::Assign { .. }) => {
                self.fail_on(INVALID_TARGET, rest)
            }
            ExprKind::Spread(rest) => self.for_each_target(rest, into_defaults, visit),
            ExprKind::Array { elements, trailing_comma } => {
                self.check_rest_is_last(elements, trailing_comma)?;
                elements.iter().try_for_each(|element| self.for_each_target(element, into_defaults, visit))
            }
            ExprKind::Object { properties, trailing_comma } => {
                properties.iter().enumerate().try_for_each(|(index, property)| match *property {
                    Property::Value(_, value) | Property::Prototype(value) => {
                        self.for_each_target(value, into_defaults, visit)
                    }
                    Property::Spread(rest) if index + 1 < properties.len() || trailing_comma => {
                        self.fail_on("Rest element must be last element", rest)
                    }
                    Property::Spread(rest) => visit(self, rest),
                    Property::Method(_, method) => self.fail(INVALID_TARGET, method.signature.start),
                })
            }
            _ => visit(self, pattern),
        }
    }

    /// Visits each name that a binding pattern binds, with its position.
    pub(super) fn for_each_bound_name(
        &mut self,
        pattern: Expr<'a>,
        mut visit: impl FnMut(&mut Self, Name, u32) -> Result<()>,
    ) -> Result<()> {
        self.for_each_target(pattern, true, &mut |parser, target| match target.kind {
            ExprKind::Identifier(name) if !target.parenthesized.get() => visit(parser, name, target.start),
            _ => parser.fail_on(INVALID_TARGET, target),
        })
    }

    pub(super) fn assignment_pattern(&mut self, pattern: Expr<'a>) -> Result<()> {
        self.for_each_target(pattern, false, &mut |parser, target| parser.simple_target(target, false))
    }

    /// Checks the target of an assignment. With `allows_call`, sloppy code may have a call, which throws when run.
    pub(super) fn simple_target(&mut self, target: Expr<'a>, allows_call: bool) -> Result<()> {
        match target.kind {
            ExprKind::Identifier(name) => {
                self.check_binding_name(name, target.start)?;
                self.note_assignment(name, target.start);
            }
            ExprKind::Member { .. } | ExprKind::Index { .. } => self.note_member_escapes(target),
            ExprKind::Call { .. } | ExprKind::EvalCall { .. } if allows_call && !self.context.is_strict => {}
            _ => return self.fail_on("Invalid assignment target", target),
        }
        Ok(())
    }

    pub(super) fn note_assignment(&mut self, name: Name, at: u32) {
        self.scopes.refer(name, at, true);
        if self.keeps_tree {
            self.shared.assignments.push((name, at));
        }
    }

    pub(super) fn declare(&mut self, name: Name, kind: VariableKind, at: u32) -> Result<()> {
        let is_new = match kind.is_var() {
            true => self.scopes.declare_var(name, kind, at),
            false => self.scopes.declare(name, kind, at),
        };
        if is_new { Ok(()) } else { self.fail_on_name("Identifier '{}' has already been declared", name, at) }
    }
}
