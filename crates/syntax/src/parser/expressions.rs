//! Operators, calls and primary expressions.

use super::*;

const EXPONENT_PRECEDENCE: u8 = 12;
const RELATIONAL_PRECEDENCE: u8 = 8;

#[inline(always)]
fn binary_operator(kind: Kind) -> Option<(BinaryOp, u8)> {
    Some(match kind {
        Kind::Coalesce => (BinaryOp::Coalesce, 1),
        Kind::OrOr => (BinaryOp::Or, 2),
        Kind::AndAnd => (BinaryOp::And, 3),
        Kind::Bar => (BinaryOp::BitOr, 4),
        Kind::Caret => (BinaryOp::BitXor, 5),
        Kind::Ampersand => (BinaryOp::BitAnd, 6),
        Kind::Equal => (BinaryOp::Equal, 7),
        Kind::NotEqual => (BinaryOp::NotEqual, 7),
        Kind::StrictEqual => (BinaryOp::StrictEqual, 7),
        Kind::StrictNotEqual => (BinaryOp::StrictNotEqual, 7),
        Kind::Less => (BinaryOp::Less, RELATIONAL_PRECEDENCE),
        Kind::Greater => (BinaryOp::Greater, RELATIONAL_PRECEDENCE),
        Kind::LessEqual => (BinaryOp::LessEqual, RELATIONAL_PRECEDENCE),
        Kind::GreaterEqual => (BinaryOp::GreaterEqual, RELATIONAL_PRECEDENCE),
        Kind::In => (BinaryOp::In, RELATIONAL_PRECEDENCE),
        Kind::Instanceof => (BinaryOp::InstanceOf, RELATIONAL_PRECEDENCE),
        Kind::ShiftLeft => (BinaryOp::Shl, 9),
        Kind::ShiftRight => (BinaryOp::Sar, 9),
        Kind::ShiftRightUnsigned => (BinaryOp::Shr, 9),
        Kind::Plus => (BinaryOp::Add, 10),
        Kind::Minus => (BinaryOp::Sub, 10),
        Kind::Star => (BinaryOp::Mul, 11),
        Kind::Slash => (BinaryOp::Div, 11),
        Kind::Percent => (BinaryOp::Mod, 11),
        Kind::StarStar => (BinaryOp::Pow, EXPONENT_PRECEDENCE),
        _ => return None,
    })
}

fn compound_operator(kind: Kind) -> Option<BinaryOp> {
    Some(match kind {
        Kind::PlusAssign => BinaryOp::Add,
        Kind::MinusAssign => BinaryOp::Sub,
        Kind::StarAssign => BinaryOp::Mul,
        Kind::SlashAssign => BinaryOp::Div,
        Kind::PercentAssign => BinaryOp::Mod,
        Kind::StarStarAssign => BinaryOp::Pow,
        Kind::ShiftLeftAssign => BinaryOp::Shl,
        Kind::ShiftRightAssign => BinaryOp::Sar,
        Kind::ShiftRightUnsignedAssign => BinaryOp::Shr,
        Kind::AmpersandAssign => BinaryOp::BitAnd,
        Kind::BarAssign => BinaryOp::BitOr,
        Kind::CaretAssign => BinaryOp::BitXor,
        Kind::AndAndAssign => BinaryOp::And,
        Kind::OrOrAssign => BinaryOp::Or,
        Kind::CoalesceAssign => BinaryOp::Coalesce,
        _ => return None,
    })
}

/// `??` may not meet `&&` or `||` without parentheses.
fn mixes_with_coalesce(operand: Expr) -> bool {
    matches!(operand.kind, ExprKind::Binary { op: BinaryOp::And | BinaryOp::Or, .. }) && !operand.parenthesized.get()
}

/// Where a possible arrow function starts.
#[derive(Clone, Copy)]
pub(super) struct ArrowStart {
    pub start: u32,
    pub first_reference: usize,
    pub allows_in: bool,
    pub is_eager: bool,
}

impl<'a> Parser<'a, '_, '_> {
    #[inline]
    pub(super) fn expression(&mut self, allows_in: bool) -> Result<Expr<'a>> {
        let start = self.start();
        let first = self.assignment(allows_in)?;
        if self.kind() == Kind::Comma { self.sequence(start, first, allows_in) } else { Ok(first) }
    }

    pub(super) fn sequence(&mut self, start: u32, first: Expr<'a>, allows_in: bool) -> Result<Expr<'a>> {
        let mut items = self.list();
        items.push(first);
        while self.eat(Kind::Comma) {
            items.push(self.assignment(allows_in)?);
        }
        Ok(self.node(start, ExprKind::Sequence(items.into_bump_slice())))
    }

    #[inline]
    pub(super) fn assignment(&mut self, allows_in: bool) -> Result<Expr<'a>> {
        let outer = self.pattern_only.take();
        let expression = self.assignment_or_pattern(allows_in)?;
        self.reject_pattern_only(outer)?;
        Ok(expression)
    }

    /// Fails if what was parsed since `pattern_only` held `outer` is valid only as a pattern.
    #[inline]
    pub(super) fn reject_pattern_only(&mut self, outer: Option<(&'static str, u32)>) -> Result<()> {
        match std::mem::replace(&mut self.pattern_only, outer) {
            Some((message, at)) => self.fail(message, at),
            None => Ok(()),
        }
    }

    /// An assignment expression, or a literal that is valid only if it becomes a pattern.
    pub(super) fn assignment_or_pattern(&mut self, allows_in: bool) -> Result<Expr<'a>> {
        if self.context.allows_yield && self.at_word(Name::YIELD) {
            return self.yield_expression(allows_in);
        }
        let start = self.start();
        let outer = self.pattern_only.take();
        let is_eager = self.eager_start == start;
        let arrow = ArrowStart { start, first_reference: self.scopes.references.len(), allows_in, is_eager };
        let mut left = self.unary(Some(arrow))?;
        if matches!(left.kind, ExprKind::Function(function) if function.signature.kind == FunctionKind::Arrow)
            && !left.parenthesized.get()
        {
            self.pattern_only = outer;
            return Ok(left);
        }
        if binary_operator(self.kind()).is_some() || matches!(left.kind, ExprKind::PrivateName(_)) {
            left = self.binary(start, left, 0, allows_in)?;
        }
        let operator = self.kind();
        if operator == Kind::Assign && left.is_pattern() {
            self.assignment_pattern(left)?;
            self.pattern_only = outer;
        } else if left.is_pattern() && operator != Kind::Question && !operator.is_assignment() {
            self.pattern_only = outer.or(self.pattern_only);
            return Ok(left);
        } else {
            self.reject_pattern_only(outer)?;
            if self.eat(Kind::Question) {
                let then = self.assignment(true)?;
                self.expect(Kind::Colon)?;
                let otherwise = self.assignment(allows_in)?;
                return Ok(self.node(start, ExprKind::Conditional { test: left, then, otherwise }));
            }
            if !operator.is_assignment() {
                return Ok(left);
            }
            self.simple_target(left, !compound_operator(operator).is_some_and(BinaryOp::is_logical))?;
        }
        self.advance();
        let value = self.assignment(allows_in)?;
        Ok(self.node(start, ExprKind::Assign { op: compound_operator(operator), target: left, value }))
    }

    fn yield_expression(&mut self, allows_in: bool) -> Result<Expr<'a>> {
        self.check_stack()?;
        let start = self.start();
        self.last_suspension = Some(start);
        self.advance();
        let delegate = !self.lexer.token.after_newline && self.eat(Kind::Star);
        let is_bare = self.can_insert_semicolon()
            || matches!(
                self.kind(),
                Kind::RightParen | Kind::RightBracket | Kind::Comma | Kind::Semicolon | Kind::Colon | Kind::In
            );
        let operand = if is_bare && !delegate { None } else { Some(self.assignment(allows_in)?) };
        Ok(self.node(start, ExprKind::Yield { operand, delegate }))
    }

    /// Extends `left` with the operators that bind tighter than `minimum`.
    fn binary(&mut self, start: u32, mut left: Expr<'a>, minimum: u8, allows_in: bool) -> Result<Expr<'a>> {
        if matches!(left.kind, ExprKind::PrivateName(_)) && !(allows_in && minimum < RELATIONAL_PRECEDENCE) {
            return self.fail_on("Unexpected private name", left);
        }
        while let Some((op, precedence)) = binary_operator(self.kind())
            && precedence > minimum
            && (allows_in || op != BinaryOp::In)
        {
            let at = self.start();
            if op == BinaryOp::Pow
                && matches!(left.kind, ExprKind::Unary { .. } | ExprKind::Await(_))
                && !left.parenthesized.get()
            {
                return self.fail_on("A unary operand of '**' needs parentheses", left);
            }
            self.advance();
            let right_start = self.start();
            let right = self.unary(None)?;
            let right_minimum = precedence - u8::from(precedence == EXPONENT_PRECEDENCE);
            let right = self.binary(right_start, right, right_minimum, allows_in)?;
            if op == BinaryOp::Coalesce && (mixes_with_coalesce(left) || mixes_with_coalesce(right)) {
                return self.fail("'??' cannot be mixed with '&&' or '||' without parentheses", at);
            }
            left = self.node(start, ExprKind::Binary { op, left, right, at });
        }
        Ok(left)
    }

    fn unary_operand(&mut self) -> Result<Expr<'a>> {
        self.advance();
        if self.kind() == Kind::PrivateName { self.unexpected() } else { self.unary(None) }
    }

    /// With `arrow`, an arrow function may stand here.
    fn unary(&mut self, arrow: Option<ArrowStart>) -> Result<Expr<'a>> {
        self.check_stack()?;
        let start = self.start();
        let op = match self.kind() {
            Kind::Minus => UnaryOp::Negate,
            Kind::Plus => UnaryOp::Plus,
            Kind::Not => {
                self.eager_start = self.lexer.token.end;
                UnaryOp::Not
            }
            Kind::Tilde => UnaryOp::BitNot,
            Kind::Typeof => UnaryOp::TypeOf,
            Kind::Void => UnaryOp::Void,
            Kind::Delete => UnaryOp::Delete,
            kind @ (Kind::PlusPlus | Kind::MinusMinus) => {
                let target = self.unary_operand()?;
                self.simple_target(target, true)?;
                return Ok(
                    self.node(start, ExprKind::Update { increment: kind == Kind::PlusPlus, prefix: true, target })
                );
            }
            Kind::Identifier if self.context.allows_await && self.at_word(Name::AWAIT) => {
                self.last_suspension = Some(start);
                let operand = self.unary_operand()?;
                return Ok(self.node(start, ExprKind::Await(operand)));
            }
            Kind::PrivateName if self.lexer.peek().kind == Kind::In => return Ok(self.private_name()),
            _ => return self.postfix(arrow),
        };
        let operand = self.unary_operand()?;
        if op == UnaryOp::Delete {
            self.check_delete(operand)?;
        }
        Ok(self.node(start, ExprKind::Unary { op, operand }))
    }

    fn check_delete(&mut self, operand: Expr<'a>) -> Result<()> {
        match operand.kind {
            ExprKind::Identifier(_) if self.context.is_strict => {
                self.fail_on("Delete of an unqualified identifier in strict mode", operand)
            }
            ExprKind::Index { key, .. } if matches!(key.kind, ExprKind::PrivateName(_)) => {
                self.fail_on("Private fields cannot be deleted", operand)
            }
            ExprKind::Chain(inner) => self.check_delete(inner),
            _ => {
                self.note_member_escapes(operand);
                Ok(())
            }
        }
    }

    /// Notes that a member expression is used for more than its value.
    pub(super) fn note_member_escapes(&mut self, expression: Expr<'a>) {
        match expression.kind {
            ExprKind::Member { object, .. } | ExprKind::Index { object, .. } => {
                self.arguments_escapes += u32::from(object.is_identifier(Name::ARGUMENTS));
            }
            ExprKind::Optional(inner) => self.note_member_escapes(inner),
            _ => {}
        }
    }

    #[inline(always)]
    fn postfix(&mut self, arrow: Option<ArrowStart>) -> Result<Expr<'a>> {
        let start = self.start();
        let mut expression = self.primary(arrow)?;
        if matches!(expression.kind, ExprKind::Function(function) if function.signature.kind == FunctionKind::Arrow)
            && !expression.parenthesized.get()
        {
            return Ok(expression);
        }
        if matches!(self.kind(), Kind::Dot | Kind::LeftParen | Kind::LeftBracket | Kind::QuestionDot | Kind::Backtick) {
            expression = self.suffixes(start, expression, true)?;
        }
        if matches!(self.kind(), Kind::PlusPlus | Kind::MinusMinus) && !self.lexer.token.after_newline {
            self.simple_target(expression, true)?;
            let increment = self.kind() == Kind::PlusPlus;
            self.advance();
            expression = self.node(start, ExprKind::Update { increment, prefix: false, target: expression });
        }
        Ok(expression)
    }

    pub(super) fn left_hand_side(&mut self) -> Result<Expr<'a>> {
        self.check_stack()?;
        let start = self.start();
        let primary = self.primary(None)?;
        self.suffixes(start, primary, true)
    }

    fn private_name(&mut self) -> Expr<'a> {
        let Token { name, start, .. } = self.lexer.token;
        self.scopes.refer(name, start, false);
        self.advance();
        self.node(start, ExprKind::PrivateName(name))
    }

    /// What follows a `.` or `?.`.
    fn member(&mut self, object: Expr<'a>) -> Result<ExprKind<'a>> {
        let Token { kind, name, start: at, .. } = self.lexer.token;
        if kind == Kind::PrivateName && !matches!(object.kind, ExprKind::Super) {
            return Ok(ExprKind::Index { object, key: self.private_name() });
        }
        if !kind.is_identifier_name() {
            return self.unexpected();
        }
        self.advance();
        if name == Name::LENGTH && object.is_identifier(Name::ARGUMENTS) {
            self.arguments_escapes -= 1;
        }
        Ok(ExprKind::Member { object, name, at })
    }

    fn suffixes(&mut self, start: u32, mut left: Expr<'a>, allows_calls: bool) -> Result<Expr<'a>> {
        let mut is_chain = false;
        loop {
            let kind = match self.kind() {
                Kind::Dot => {
                    self.advance();
                    self.member(left)?
                }
                Kind::LeftBracket => {
                    self.advance();
                    let key = self.expression(true)?;
                    self.expect(Kind::RightBracket)?;
                    self.arguments_escapes -= u32::from(left.is_identifier(Name::ARGUMENTS));
                    ExprKind::Index { object: left, key }
                }
                Kind::LeftParen if allows_calls => {
                    let arguments = self.arguments(false)?.0;
                    self.call(start, left, arguments)
                }
                Kind::QuestionDot if !allows_calls => {
                    return self.fail("Invalid optional chain from new expression", self.start());
                }
                Kind::QuestionDot => {
                    is_chain = true;
                    left = self.node(start, ExprKind::Optional(left));
                    self.advance();
                    if matches!(self.kind(), Kind::LeftParen | Kind::LeftBracket | Kind::Backtick) {
                        continue;
                    }
                    self.member(left)?
                }
                Kind::Backtick if is_chain => {
                    return self.fail("Invalid tagged template on optional chain", self.start());
                }
                Kind::Backtick => {
                    self.note_member_escapes(left);
                    ExprKind::TaggedTemplate { tag: left, template: self.template(true)? }
                }
                _ => return Ok(if is_chain { self.node(start, ExprKind::Chain(left)) } else { left }),
            };
            left = self.node(start, kind);
        }
    }

    fn call(&mut self, start: u32, callee: Expr<'a>, arguments: &'a [Expr<'a>]) -> ExprKind<'a> {
        let call = ExprKind::Call { callee, arguments };
        self.note_member_escapes(callee);
        self.arguments_escapes -= u32::from(applies_arguments(callee, arguments));
        if !callee.is_identifier(Name::EVAL) {
            return call;
        }
        for name in [Name::DIRECT_EVAL, Name::THIS, Name::NEW_TARGET, Name::CALLEE, Name::HOME_OBJECT, Name::ARGUMENTS]
        {
            self.scopes.refer(name, start, false);
        }
        ExprKind::EvalCall { call: self.node(start, call), context: self.context }
    }

    /// A parenthesized list, and whether it has a trailing comma. With `may_be_parameters` it may hold patterns.
    fn arguments(&mut self, may_be_parameters: bool) -> Result<(&'a [Expr<'a>], bool)> {
        self.advance();
        self.argument_list(may_be_parameters)
    }

    fn argument_list(&mut self, may_be_parameters: bool) -> Result<(&'a [Expr<'a>], bool)> {
        let mut items = self.list();
        let mut trailing_comma = false;
        while self.kind() != Kind::RightParen {
            let start = self.start();
            let is_spread = self.eat(Kind::Ellipsis);
            let item = if may_be_parameters { self.assignment_or_pattern(true)? } else { self.assignment(true)? };
            items.push(if is_spread { self.node(start, ExprKind::Spread(item)) } else { item });
            trailing_comma = self.eat(Kind::Comma);
            if !trailing_comma {
                break;
            }
        }
        self.expect(Kind::RightParen)?;
        Ok((items.into_bump_slice(), trailing_comma))
    }

    #[inline(always)]
    fn primary(&mut self, arrow: Option<ArrowStart>) -> Result<Expr<'a>> {
        if self.kind() != Kind::Identifier {
            return self.other_primary(arrow);
        }
        if self.at_word(Name::ASYNC) {
            return self.after_async(arrow);
        }
        self.identifier_or_arrow(arrow)
    }

    #[inline(always)]
    fn identifier_or_arrow(&mut self, arrow: Option<ArrowStart>) -> Result<Expr<'a>> {
        let Token { name, start, .. } = self.lexer.token;
        self.advance();
        let identifier = self.identifier_reference(name, start)?;
        match arrow {
            Some(arrow) if self.kind() == Kind::Arrow => {
                self.arrow_function(arrow, start, std::slice::from_ref(self.arena.alloc(identifier)), false)
            }
            _ => Ok(identifier),
        }
    }

    /// A use of the name that was the previous token.
    #[inline(always)]
    pub(super) fn identifier_reference(&mut self, name: Name, start: u32) -> Result<Expr<'a>> {
        if name.is_restricted() {
            self.check_identifier(name, start)?;
            if name == Name::ARGUMENTS {
                if self.context.forbids_arguments {
                    return self.fail_on_name("'{}' is not allowed in a class initializer", name, start);
                }
                self.arguments_escapes += 1;
            }
        }
        self.scopes.refer(name, start, false);
        Ok(self.node(start, ExprKind::Identifier(name)))
    }

    /// Checks a name that is used as a reference, a binding or a label.
    pub(super) fn check_identifier(&mut self, name: Name, at: u32) -> Result<()> {
        if name == Name::AWAIT {
            self.last_await_name = Some(at);
        }
        if name == Name::AWAIT && self.context.reserves_await || name == Name::YIELD && self.context.allows_yield {
            return self.fail_on_name("Unexpected reserved word '{}'", name, at);
        }
        if self.context.is_strict && name.is_reserved_in_strict_code() {
            return self.fail_on_name("Unexpected strict mode reserved word '{}'", name, at);
        }
        Ok(())
    }

    fn after_async(&mut self, arrow: Option<ArrowStart>) -> Result<Expr<'a>> {
        let (start, next) = (self.start(), self.lexer.peek());
        match (next.kind, arrow) {
            _ if next.after_newline => {}
            (Kind::Function, _) => return self.function_expression(),
            (Kind::Identifier, Some(arrow)) if self.lexer.token_after(next).kind == Kind::Arrow => {
                self.advance();
                self.advance();
                let parameter = self.identifier_reference(next.name, next.start)?;
                return self.arrow_function(arrow, next.start, std::slice::from_ref(self.arena.alloc(parameter)), true);
            }
            (Kind::LeftParen, Some(arrow)) => {
                self.advance();
                let callee = self.node(start, ExprKind::Identifier(Name::ASYNC));
                let (arguments, trailing_comma) = self.arguments(true)?;
                if self.kind() == Kind::Arrow {
                    self.check_rest_is_last(arguments, trailing_comma)?;
                    return self.arrow_function(arrow, next.start, arguments, true);
                }
                self.reject_pattern_only(None)?;
                self.scopes.refer(Name::ASYNC, start, false);
                return Ok(self.node(start, ExprKind::Call { callee, arguments }));
            }
            _ => {}
        }
        self.identifier_or_arrow(arrow)
    }

    fn parenthesized(&mut self, arrow: Option<ArrowStart>) -> Result<Expr<'a>> {
        let start = self.start();
        let outer = self.pattern_only.take();
        self.advance();
        self.eager_start = self.start();
        let (items, trailing_comma) = self.argument_list(true)?;
        if let Some(arrow) = arrow
            && self.kind() == Kind::Arrow
        {
            self.check_rest_is_last(items, trailing_comma)?;
            return self.arrow_function(arrow, start, items, false);
        }
        self.reject_pattern_only(outer)?;
        if let Some(spread) = items.iter().find(|item| item.is_spread()) {
            return self.fail("Unexpected token '...'", spread.start);
        }
        let expression = match *items {
            [only] if !trailing_comma => only,
            [_, _, ..] if !trailing_comma => self.node(start, ExprKind::Sequence(items)),
            _ => return self.fail("Unexpected token ')'", self.previous_end - 1),
        };
        expression.parenthesized.set(true);
        Ok(expression)
    }

    fn other_primary(&mut self, arrow: Option<ArrowStart>) -> Result<Expr<'a>> {
        let start = self.start();
        let kind = match self.kind() {
            Kind::LeftParen => return self.parenthesized(arrow),
            Kind::Function => return self.function_expression(),
            Kind::Class => return self.class(false),
            Kind::LeftBracket => self.array_literal()?,
            Kind::LeftBrace => self.object_literal()?,
            Kind::Number | Kind::BigInt => self.numeric_literal()?,
            Kind::String => ExprKind::String(self.string_literal()?),
            Kind::Slash | Kind::SlashAssign => self.regexp_literal()?,
            Kind::Backtick => ExprKind::Template(self.template(false)?),
            Kind::New => self.new_expression()?,
            Kind::Super => self.super_keyword()?,
            Kind::Import => self.import_expression()?,
            keyword @ (Kind::True | Kind::False | Kind::Null) => {
                self.advance();
                if keyword == Kind::Null { ExprKind::Null } else { ExprKind::Boolean(keyword == Kind::True) }
            }
            Kind::This => {
                self.scopes.refer(Name::THIS, start, false);
                self.advance();
                ExprKind::This
            }
            _ => return self.unexpected(),
        };
        Ok(self.node(start, kind))
    }

    fn new_expression(&mut self) -> Result<ExprKind<'a>> {
        self.check_stack()?;
        let start = self.start();
        self.advance();
        if self.eat(Kind::Dot) {
            self.expect_word(Name::TARGET)?;
            if !self.context.allows_new_target {
                return self.fail("new.target expression is not allowed here", start);
            }
            self.scopes.refer(Name::NEW_TARGET, start, false);
            return Ok(ExprKind::NewTarget);
        }
        let callee_start = self.start();
        if matches!(self.kind(), Kind::Import | Kind::Super) && self.lexer.peek().kind == Kind::LeftParen {
            return self.unexpected();
        }
        let callee = self.primary(None)?;
        let callee = self.suffixes(callee_start, callee, false)?;
        let arguments = if self.kind() == Kind::LeftParen { self.arguments(false)?.0 } else { &[] };
        Ok(ExprKind::New { callee, arguments })
    }

    fn super_keyword(&mut self) -> Result<ExprKind<'a>> {
        let start = self.start();
        self.advance();
        match self.kind() {
            Kind::LeftParen if self.context.allows_super_call => {
                self.scopes.refer(Name::NEW_TARGET, start, false);
                self.scopes.refer(Name::CALLEE, start, false);
            }
            Kind::Dot | Kind::LeftBracket if self.context.allows_super_property => {
                self.scopes.refer(Name::HOME_OBJECT, start, false);
            }
            _ => return self.fail("'super' keyword unexpected here", start),
        }
        self.scopes.refer(Name::THIS, start, false);
        Ok(ExprKind::Super)
    }

    fn import_expression(&mut self) -> Result<ExprKind<'a>> {
        let start = self.start();
        self.advance();
        if self.eat(Kind::Dot) {
            self.expect_word(Name::META)?;
            return match self.context.in_module {
                true => Ok(ExprKind::ImportMeta),
                false => self.fail("Cannot use 'import.meta' outside a module", start),
            };
        }
        if self.kind() != Kind::LeftParen {
            return self.fail("Cannot use import statement outside the top level of a module", start);
        }
        match *self.arguments(false)?.0 {
            [specifier] if !specifier.is_spread() => Ok(ExprKind::Import { specifier, options: None }),
            [specifier, options] if !specifier.is_spread() && !options.is_spread() => {
                Ok(ExprKind::Import { specifier, options: Some(options) })
            }
            _ => self.fail("import() takes a specifier and optional options", start),
        }
    }
}
