//! Statements and declarations.

use super::*;

pub(super) struct Label {
    name: Name,
    start: u32,
    body_start: u32,
    is_loop: bool,
}

impl<'a> Parser<'a, '_, '_> {
    /// Directives and statements, up to `end`.
    pub(super) fn body(&mut self, end: Kind, allows_use_strict: bool) -> Result<&'a [Statement<'a>]> {
        let mut list = self.list();
        let mut octal = None;
        while self.kind() == Kind::String {
            let (token, text) = (self.lexer.token, self.token_text());
            let statement = self.statement()?;
            list.push(statement);
            if !matches!(statement, Statement::Expression(expression) if expression.end == token.end) {
                break;
            }
            let text = &text[1..text.len() - 1];
            if token.irregular && octal.is_none() {
                octal = crate::lexer::literals::cook(text, false).err().map(|why| (why, token.start));
            }
            if text == b"use strict" {
                if !allows_use_strict {
                    return self.fail("'use strict' is not allowed with non-simple parameters", token.start);
                }
                if let Some((why, at)) = octal {
                    return self.fail(why, at);
                }
                self.context.is_strict = true;
            }
        }
        self.finish_statements(list, end)
    }

    pub(super) fn statements_until(&mut self, end: Kind) -> Result<&'a [Statement<'a>]> {
        self.finish_statements(self.list(), end)
    }

    fn finish_statements(&mut self, mut list: List<'a, Statement<'a>>, end: Kind) -> Result<&'a [Statement<'a>]> {
        while self.kind() != end {
            let item = self.item()?;
            if self.keeps_tree {
                list.push(item);
            }
        }
        Ok(list.into_bump_slice())
    }

    pub(super) fn at_function(&mut self) -> bool {
        self.kind() == Kind::Function
            || self.at_word(Name::ASYNC)
                && matches!(self.lexer.peek(), Token { kind: Kind::Function, after_newline: false, .. })
    }

    /// The kind of declaration that starts at the current token, if one does.
    pub(super) fn declaration_kind(&mut self, in_for: bool) -> Option<DeclarationKind> {
        let is_name_on_line = |token: Token| token.kind == Kind::Identifier && !token.after_newline;
        match self.kind() {
            Kind::Var => Some(DeclarationKind::Var),
            Kind::Const => Some(DeclarationKind::Const),
            _ if self.at_word(Name::LET) => {
                let next = self.lexer.peek().kind;
                let declares = matches!(next, Kind::LeftBracket | Kind::LeftBrace)
                    || next.is_identifier_name() && !matches!(next, Kind::In | Kind::Instanceof);
                declares.then_some(DeclarationKind::Let)
            }
            _ if self.at_word(Name::USING) => {
                let next = self.lexer.peek();
                let is_for_of = in_for && is_word(next, Name::OF) && self.lexer.token_after(next).kind != Kind::Assign;
                (is_name_on_line(next) && !is_for_of).then_some(DeclarationKind::Using)
            }
            _ if self.context.allows_await && self.at_word(Name::AWAIT) => {
                let next = self.lexer.peek();
                let declares =
                    is_word(next, Name::USING) && !next.after_newline && is_name_on_line(self.lexer.token_after(next));
                declares.then_some(DeclarationKind::AwaitUsing)
            }
            _ => None,
        }
    }

    /// A statement or a declaration.
    pub(super) fn item(&mut self) -> Result<Statement<'a>> {
        if self.at_function() {
            return self.function_declaration(None);
        }
        if self.kind() == Kind::Class {
            let class = self.class(true)?;
            return self.class_declaration(class);
        }
        let Some(kind) = self.declaration_kind(false) else { return self.statement_or_labeled_function(true) };
        if kind.is_using() && self.scopes.kind() == ScopeKind::Program {
            return self.fail("'using' is not allowed at the top level of a script", self.start());
        }
        self.declaration_statement(kind)
    }

    fn declaration_statement(&mut self, kind: DeclarationKind) -> Result<Statement<'a>> {
        let declaration = self.declaration(kind, false)?;
        self.semicolon()?;
        Ok(Statement::Declaration(declaration))
    }

    /// Binds a class to its name, and any other expression as the default export.
    pub(super) fn class_declaration(&mut self, value: Expr<'a>) -> Result<Statement<'a>> {
        let own_name = if let ExprKind::Class(class) = value.kind { class.name } else { None };
        let name = own_name.filter(|_| !value.parenthesized.get()).unwrap_or(Name::DEFAULT_EXPORT);
        self.declare(name, VariableKind::Let, value.start)?;
        let declarators = self.arena.alloc([(self.node(value.start, ExprKind::Identifier(name)), Some(value))]);
        Ok(Statement::Declaration(Declaration { kind: DeclarationKind::Let, declarators }))
    }

    pub(super) fn function_declaration(&mut self, default_name: Option<Name>) -> Result<Statement<'a>> {
        let signature = self.function_head(FunctionKind::Declaration)?;
        let Some(name) = signature.name.or(default_name) else {
            return self.fail("Function statements require a function name", signature.start);
        };
        let is_legacy = !signature.is_async && !signature.is_generator && !self.context.is_strict;
        let is_module_level = self.context.in_module && !self.context.allows_new_target && !self.allows_return;
        if self.scopes.holds_vars() && !is_module_level {
            self.declare(name, VariableKind::Function, signature.start)?;
        } else if !is_legacy {
            self.declare(name, VariableKind::Let, signature.start)?;
        } else {
            match self.scopes.own(name).filter(|variable| variable.kind == VariableKind::BlockFunction) {
                Some(variable) => variable.is_assigned = true,
                None => self.declare(name, VariableKind::BlockFunction, signature.start)?,
            }
            self.scopes.note_block_function(name, signature.parameters_start);
        }
        Ok(Statement::Function(name, self.function(signature, None, false)?))
    }

    fn declaration(&mut self, kind: DeclarationKind, in_for: bool) -> Result<Declaration<'a>> {
        if kind == DeclarationKind::AwaitUsing {
            self.last_suspension = Some(self.start());
            self.advance();
        }
        self.advance();
        let variable_kind = match kind {
            DeclarationKind::Var => VariableKind::Var,
            DeclarationKind::Let => VariableKind::Let,
            _ => VariableKind::Const,
        };
        let mut declarators = self.list();
        loop {
            if kind.is_using() && self.kind() != Kind::Identifier {
                return self.unexpected();
            }
            let target = self.binding_target()?;
            let value = if self.eat(Kind::Assign) { Some(self.assignment(!in_for)?) } else { None };
            let is_loop_variable = in_for && (self.kind() == Kind::In || self.at_word(Name::OF));
            if value.is_none() && !is_loop_variable && (variable_kind == VariableKind::Const || target.is_pattern()) {
                return self.fail_on("Missing initializer in declaration", target);
            }
            self.for_each_bound_name(target, |parser, name, at| {
                if name == Name::LET && kind != DeclarationKind::Var {
                    return parser.fail_on_name("'{}' cannot be a lexically bound name", name, at);
                }
                parser.declare(name, variable_kind, at)?;
                if kind == DeclarationKind::Var && (value.is_some() || is_loop_variable) {
                    parser.note_assignment(name, parser.previous_end);
                    if value.is_some() && parser.nesting == 0 {
                        parser.scopes.note_initialized(name, parser.previous_end);
                    }
                }
                Ok(())
            })?;
            declarators.push((target, value));
            if !self.eat(Kind::Comma) {
                return Ok(Declaration { kind, declarators: declarators.into_bump_slice() });
            }
        }
    }

    /// A statement inside another.
    fn statement(&mut self) -> Result<Statement<'a>> {
        self.nesting += 1;
        let statement = self.statement_or_labeled_function(false);
        self.nesting -= 1;
        statement
    }

    fn statement_or_labeled_function(&mut self, allows_function: bool) -> Result<Statement<'a>> {
        self.check_stack()?;
        let start = self.start();
        let statement = match self.kind() {
            Kind::LeftBrace => return Ok(Statement::Block(self.block(ScopeKind::Block)?)),
            Kind::Var => return self.declaration_statement(DeclarationKind::Var),
            Kind::If => return self.if_statement(),
            Kind::For => return self.for_statement(),
            Kind::While => return self.while_statement(),
            Kind::Do => return self.do_statement(),
            Kind::Switch => return self.switch_statement(),
            Kind::Try => return self.try_statement(),
            Kind::With => return self.with_statement(),
            Kind::Semicolon => Statement::Empty,
            Kind::Debugger => {
                self.advance();
                Statement::Empty
            }
            Kind::Break | Kind::Continue => self.jump_statement()?,
            Kind::Return if !self.allows_return => return self.fail("Illegal return statement", start),
            Kind::Return => {
                // An async generator awaits what it returns.
                if self.context.allows_yield && self.context.allows_await {
                    self.last_suspension = Some(start);
                }
                self.advance();
                let is_bare = self.kind() == Kind::Semicolon || self.can_insert_semicolon();
                Statement::Return(if is_bare { None } else { Some(self.expression(true)?) })
            }
            Kind::Throw => {
                self.advance();
                if self.lexer.token.after_newline {
                    return self.fail("Illegal newline after throw", start);
                }
                Statement::Throw { value: self.expression(true)?, at: start }
            }
            kind => {
                if kind == Kind::Class
                    || self.at_function()
                    || self.at_word(Name::LET) && self.lexer.peek().kind == Kind::LeftBracket
                {
                    return self.fail("A declaration cannot appear in a single-statement context", start);
                }
                let first_reference = self.scopes.references.len();
                let expression = self.expression(true)?;
                if let ExprKind::Identifier(label) = expression.kind
                    && kind == Kind::Identifier
                    && self.eat(Kind::Colon)
                {
                    self.scopes.references.truncate(first_reference);
                    return self.labeled_statement(label, start, allows_function);
                }
                Statement::Expression(expression)
            }
        };
        self.semicolon()?;
        Ok(statement)
    }

    fn at_legacy_function(&mut self) -> bool {
        self.kind() == Kind::Function && !self.context.is_strict && self.lexer.peek().kind != Kind::Star
    }

    fn labeled_statement(&mut self, label: Name, at: u32, allows_function: bool) -> Result<Statement<'a>> {
        if self.labels.iter().any(|outer| outer.name == label) {
            return self.fail_on_name("Label '{}' has already been declared", label, at);
        }
        if allows_function && self.at_legacy_function() {
            return self.function_declaration(None);
        }
        self.labels.push(Label { name: label, start: at, body_start: self.start(), is_loop: false });
        if matches!(self.kind(), Kind::For | Kind::While | Kind::Do) {
            let mut labeled = self.start();
            for label in self.labels.iter_mut().rev() {
                if label.body_start != labeled {
                    break;
                }
                (label.is_loop, labeled) = (true, label.start);
            }
        }
        self.nesting += 1;
        let body = self.statement_or_labeled_function(allows_function)?;
        self.nesting -= 1;
        self.labels.pop();
        Ok(if let Statement::Function(..) = body { body } else { Statement::Labeled(label, self.arena.alloc(body)) })
    }

    fn jump_statement(&mut self) -> Result<Statement<'a>> {
        let (is_break, start) = (self.kind() == Kind::Break, self.start());
        self.advance();
        let Token { name, start: at, after_newline, .. } = self.lexer.token;
        let label = (!after_newline && self.eat(Kind::Identifier)).then_some(name);
        match label.map(|label| self.labels.iter().find(|outer| outer.name == label)) {
            Some(None) => self.fail_on_name("Undefined label '{}'", name, at),
            Some(Some(Label { is_loop: false, .. })) if !is_break => {
                self.fail_on_name("Label '{}' is not of a loop", name, at)
            }
            None if is_break && !self.in_breakable => self.fail("Illegal break statement", start),
            None if !is_break && !self.in_loop => self.fail("Illegal continue statement", start),
            _ => Ok(if is_break { Statement::Break(label) } else { Statement::Continue(label) }),
        }
    }

    fn block(&mut self, kind: ScopeKind) -> Result<&'a Block<'a>> {
        self.open_scope(kind);
        self.expect(Kind::LeftBrace)?;
        self.nesting += 1;
        let body = self.statements_until(Kind::RightBrace)?;
        self.nesting -= 1;
        self.advance();
        Ok(self.arena.alloc(Block { scope: self.scopes.close(self.arena), body }))
    }

    /// A keyword and the parenthesized expression after it.
    fn condition(&mut self, keyword: Kind) -> Result<Expr<'a>> {
        self.expect(keyword)?;
        self.expect(Kind::LeftParen)?;
        let condition = self.expression(true)?;
        self.expect(Kind::RightParen)?;
        Ok(condition)
    }

    fn if_branch(&mut self) -> Result<Statement<'a>> {
        if !self.at_legacy_function() {
            return self.statement();
        }
        self.open_scope(ScopeKind::Block);
        let body = self.arena.alloc([self.function_declaration(None)?]);
        Ok(Statement::Block(self.arena.alloc(Block { scope: self.scopes.close(self.arena), body })))
    }

    fn if_statement(&mut self) -> Result<Statement<'a>> {
        let mut arms = List::with_capacity_in(1, self.arena);
        let otherwise = loop {
            arms.push((self.condition(Kind::If)?, self.if_branch()?));
            if !self.eat(Kind::Else) {
                break None;
            }
            if self.kind() != Kind::If {
                break Some(&*self.arena.alloc(self.if_branch()?));
            }
        };
        Ok(Statement::If { arms: arms.into_bump_slice(), otherwise })
    }

    fn loop_body(&mut self) -> Result<Statement<'a>> {
        let outer = (self.in_loop, self.in_breakable);
        (self.in_loop, self.in_breakable) = (true, true);
        let body = self.statement();
        (self.in_loop, self.in_breakable) = outer;
        body
    }

    fn suspends_since(&self, start: u32) -> bool {
        self.last_suspension.is_some_and(|at| at >= start)
    }

    fn while_statement(&mut self) -> Result<Statement<'a>> {
        let start = self.start();
        let (test, body) = (Some(self.condition(Kind::While)?), self.loop_body()?);
        let suspends = self.suspends_since(start);
        Ok(Statement::For(self.arena.alloc(For {
            scope: Scope::default(),
            init: Statement::Empty,
            test,
            update: None,
            suspends,
            body,
        })))
    }

    fn do_statement(&mut self) -> Result<Statement<'a>> {
        let start = self.start();
        self.advance();
        let body = self.arena.alloc(self.loop_body()?);
        let test = self.condition(Kind::While)?;
        self.eat(Kind::Semicolon);
        Ok(Statement::DoWhile { body, test, suspends: self.suspends_since(start) })
    }

    fn for_statement(&mut self) -> Result<Statement<'a>> {
        self.advance();
        let is_await = self.context.allows_await && self.eat_word(Name::AWAIT);
        if is_await {
            self.last_suspension = Some(self.start());
        }
        self.open_scope(ScopeKind::Block);
        self.expect(Kind::LeftParen)?;
        let first = self.lexer.token;
        let init = if first.kind == Kind::Semicolon {
            Statement::Empty
        } else if let Some(kind) = self.declaration_kind(true) {
            let declaration = self.declaration(kind, true)?;
            if self.kind() == Kind::In || self.at_word(Name::OF) {
                return self.declaring_for_each(declaration, is_await);
            }
            Statement::Declaration(declaration)
        } else {
            let target = self.assignment_or_pattern(false)?;
            let is_of = self.at_word(Name::OF);
            if is_of || self.kind() == Kind::In {
                let is_async = is_word(first, Name::ASYNC) && first.end == self.previous_end && !is_await;
                if is_of && (is_word(first, Name::LET) || is_async) {
                    return self.fail_on_name(
                        "The left side of for-of may not start with '{}'",
                        first.name,
                        first.start,
                    );
                }
                self.pattern_only = None;
                if target.is_pattern() {
                    self.assignment_pattern(target)?
                } else {
                    self.simple_target(target, true)?
                }
                return self.for_each(None, target, None, is_await);
            }
            self.reject_pattern_only(None)?;
            let is_sequence = self.kind() == Kind::Comma;
            Statement::Expression(if is_sequence { self.sequence(first.start, target, false)? } else { target })
        };
        if is_await {
            return self.unexpected();
        }
        self.expect(Kind::Semicolon)?;
        let test = self.optional_expression(Kind::Semicolon)?;
        let update = self.optional_expression(Kind::RightParen)?;
        let body = self.loop_body()?;
        let suspends = self.suspends_since(first.start);
        Ok(Statement::For(self.arena.alloc(For {
            scope: self.scopes.close(self.arena),
            init,
            test,
            update,
            suspends,
            body,
        })))
    }

    fn optional_expression(&mut self, end: Kind) -> Result<Option<Expr<'a>>> {
        let expression = if self.kind() == end { None } else { Some(self.expression(true)?) };
        self.expect(end)?;
        Ok(expression)
    }

    fn declaring_for_each(&mut self, declaration: Declaration<'a>, is_await: bool) -> Result<Statement<'a>> {
        let Declaration { kind, declarators } = declaration;
        let (target, initializer) = declarators[0];
        let is_in = self.kind() == Kind::In;
        let allows_initializer =
            is_in && kind == DeclarationKind::Var && !self.context.is_strict && !target.is_pattern();
        if declarators.len() > 1 || initializer.is_some() && !allows_initializer || is_in && kind.is_using() {
            return self.fail_on("Invalid loop variable declaration", target);
        }
        self.for_each(Some(kind), target, initializer, is_await)
    }

    /// The rest of a `for…in` or `for…of`, from that word.
    fn for_each(
        &mut self,
        declares: Option<DeclarationKind>,
        target: Expr<'a>,
        initializer: Option<Expr<'a>>,
        is_await: bool,
    ) -> Result<Statement<'a>> {
        let iteration = match (self.kind(), is_await) {
            (Kind::In, true) => return self.unexpected(),
            (Kind::In, false) => Iteration::In,
            (_, true) => Iteration::AwaitOf,
            (_, false) => Iteration::Of,
        };
        self.advance();
        let source = if iteration == Iteration::In { self.expression(true)? } else { self.assignment(true)? };
        self.expect(Kind::RightParen)?;
        let body = self.loop_body()?;
        let scope = self.scopes.close(self.arena);
        let suspends = is_await || declares == Some(DeclarationKind::AwaitUsing) || self.suspends_since(target.start);
        Ok(Statement::ForEach(self.arena.alloc(ForEach {
            iteration,
            scope,
            declares,
            target,
            initializer,
            source,
            suspends,
            body,
        })))
    }

    fn switch_statement(&mut self) -> Result<Statement<'a>> {
        let discriminant = self.condition(Kind::Switch)?;
        self.open_scope(ScopeKind::Block);
        self.expect(Kind::LeftBrace)?;
        let was_breakable = std::mem::replace(&mut self.in_breakable, true);
        self.nesting += 1;
        let (mut cases, mut has_default) = (self.list(), false);
        while !self.eat(Kind::RightBrace) {
            let test = if self.eat(Kind::Case) {
                Some(self.expression(true)?)
            } else if self.kind() == Kind::Default && std::mem::replace(&mut has_default, true) {
                return self.fail("More than one default clause in switch statement", self.start());
            } else {
                self.expect(Kind::Default)?;
                None
            };
            self.expect(Kind::Colon)?;
            let mut body = self.list();
            while !matches!(self.kind(), Kind::Case | Kind::Default | Kind::RightBrace) {
                if self.declaration_kind(false).is_some_and(DeclarationKind::is_using) {
                    return self.fail("'using' is not allowed directly in a switch case", self.start());
                }
                body.push(self.item()?);
            }
            cases.push((test, body.into_bump_slice()));
        }
        self.nesting -= 1;
        self.in_breakable = was_breakable;
        let scope = self.scopes.close(self.arena);
        Ok(Statement::Switch(self.arena.alloc(Switch { discriminant, scope, cases: cases.into_bump_slice() })))
    }

    fn try_statement(&mut self) -> Result<Statement<'a>> {
        self.advance();
        let block = self.block(ScopeKind::Block)?;
        let catch = if self.eat(Kind::Catch) { Some(self.catch_clause()?) } else { None };
        let finally = if self.eat(Kind::Finally) { Some(self.block(ScopeKind::Block)?) } else { None };
        if catch.is_none() && finally.is_none() {
            return self.fail("Missing catch or finally after try", self.start());
        }
        Ok(Statement::Try { block, catch, finally })
    }

    fn catch_clause(&mut self) -> Result<&'a Catch<'a>> {
        self.open_scope(ScopeKind::Block);
        let mut parameter = None;
        if self.eat(Kind::LeftParen) {
            let target = *parameter.insert(self.binding_target()?);
            let kind = if target.is_pattern() { VariableKind::Let } else { VariableKind::CatchParameter };
            self.for_each_bound_name(target, |parser, name, at| parser.declare(name, kind, at))?;
            self.expect(Kind::RightParen)?;
        }
        let block = self.block(ScopeKind::CatchBlock)?;
        Ok(self.arena.alloc(Catch { scope: self.scopes.close(self.arena), parameter, block }))
    }

    fn with_statement(&mut self) -> Result<Statement<'a>> {
        if self.context.is_strict {
            return self.fail("Strict mode code may not include a with statement", self.start());
        }
        let object = self.condition(Kind::With)?;
        self.arguments_escapes += 1;
        self.open_scope(ScopeKind::Block);
        self.declare(Name::WITH_OBJECT, VariableKind::Implicit, object.start)?;
        self.scopes.variables().for_each(|variable| variable.is_captured = true);
        let body = self.arena.alloc(self.statement()?);
        Ok(Statement::With { object, scope: self.arena.alloc(self.scopes.close(self.arena)), body })
    }
}
