//! Functions: their parameters, their scopes, and the choice to keep, drop or skip their trees.

use super::expressions::ArrowStart;
use super::*;
use crate::outline::Summary;
use crate::scopes::Reference;

/// An arrow function's parameters, which were parsed as expressions.
#[derive(Clone, Copy)]
pub(super) struct ParsedParameters<'a> {
    list: &'a [Expr<'a>],
    first_reference: usize,
}

impl Signature {
    pub(super) fn inner_context(&self) -> Context {
        let outer = self.outer;
        let context = Context { allows_yield: self.is_generator, allows_await: self.is_async, ..outer };
        let reserves_await = self.is_async || outer.in_module;
        match self.kind {
            FunctionKind::Arrow => Context { reserves_await, ..context },
            kind => Context {
                reserves_await,
                allows_new_target: true,
                allows_super_call: kind == FunctionKind::DerivedConstructor,
                allows_super_property: !matches!(kind, FunctionKind::Declaration | FunctionKind::Expression),
                forbids_arguments: false,
                ..context
            },
        }
    }
}

impl<'a, 's> Parser<'a, '_, 's> {
    /// The signature of a function whose parameters start at the current token.
    pub(super) fn signature(&self, kind: FunctionKind, start: u32) -> Signature {
        Signature {
            kind,
            name: None,
            start,
            end: start,
            parameters_start: self.start(),
            length: 0,
            is_async: false,
            is_generator: false,
            is_strict: false,
            uses_home_object: false,
            allows_in: true,
            outer: self.context,
        }
    }

    /// From `async` or `function` through the name, if there is one.
    pub(super) fn function_head(&mut self, kind: FunctionKind) -> Result<Signature> {
        let start = self.start();
        let is_async = self.eat_word(Name::ASYNC);
        self.expect(Kind::Function)?;
        let is_generator = self.eat(Kind::Star);
        let mut signature = Signature { is_async, is_generator, ..self.signature(kind, start) };
        if self.kind() != Kind::LeftParen {
            let last_await_name = self.last_await_name;
            if kind == FunctionKind::Expression {
                self.context = signature.inner_context();
            }
            signature.name = Some(self.binding_name()?);
            (self.context, self.last_await_name) = (signature.outer, last_await_name);
            signature.parameters_start = self.start();
        }
        Ok(signature)
    }

    pub(super) fn function_expression(&mut self) -> Result<Expr<'a>> {
        let is_eager = self.eager_start == self.start();
        let signature = self.function_head(FunctionKind::Expression)?;
        let function = self.function(signature, None, is_eager)?;
        Ok(self.node(signature.start, ExprKind::Function(function)))
    }

    /// The rest of an arrow function, from its `=>`.
    pub(super) fn arrow_function(
        &mut self,
        arrow: ArrowStart,
        parameters_start: u32,
        list: &'a [Expr<'a>],
        is_async: bool,
    ) -> Result<Expr<'a>> {
        let ArrowStart { start, first_reference, allows_in, is_eager } = arrow;
        if self.lexer.token.after_newline {
            return self.unexpected();
        }
        self.check_no_suspension(start)?;
        if let Some(at) = self.last_await_name.filter(|&at| is_async && at >= start) {
            return self.fail_on_name("Unexpected reserved word '{}'", Name::AWAIT, at);
        }
        let signature =
            Signature { parameters_start, is_async, allows_in, ..self.signature(FunctionKind::Arrow, start) };
        let function = self.function(signature, Some(ParsedParameters { list, first_reference }), is_eager)?;
        Ok(self.node(start, ExprKind::Function(function)))
    }

    fn check_no_suspension(&self, parameters_start: u32) -> Result<()> {
        match self.last_suspension {
            Some(at) if at >= parameters_start => self.fail("Parameters cannot contain 'yield' or 'await'", at),
            _ => Ok(()),
        }
    }

    /// Runs `parse` on a parser for an inner function.
    pub(super) fn nested<'b, T>(
        &mut self,
        arena: &'b Bump,
        context: Context,
        keeps_tree: bool,
        parse: impl FnOnce(&mut Parser<'b, '_, 's>) -> Result<T>,
    ) -> Result<T>
    where
        's: 'b,
    {
        let mut inner = Parser::new(arena, self.lexer, self.scopes, self.shared, context, keeps_tree);
        let result = parse(&mut inner)?;
        self.previous_end = inner.previous_end;
        Ok(result)
    }

    /// A function from its parameters on. Its tree is kept only if it `is_eager`.
    pub(super) fn function(
        &mut self,
        mut signature: Signature,
        parsed: Option<ParsedParameters<'a>>,
        is_eager: bool,
    ) -> Result<&'a Function<'a>> {
        self.check_stack()?;
        let context = signature.inner_context();
        let mut code = None;
        if is_eager && self.keeps_tree {
            let tree = self.nested(self.arena, context, true, |inner| inner.function_code(&mut signature, parsed))?;
            code = Some(&*self.arena.alloc(tree));
        } else if !self.skip_function(&mut signature, parsed) {
            let mut scratch = self.shared.spare_arenas.pop().unwrap_or_default();
            self.nested(&scratch, context, false, |inner| inner.function_code(&mut signature, parsed).map(drop))?;
            scratch.reset();
            self.shared.spare_arenas.push(scratch);
        }
        Ok(self.arena.alloc(Function { signature, code }))
    }

    /// Steps over a function that an earlier parse outlined.
    fn skip_function(&mut self, signature: &mut Signature, parsed: Option<ParsedParameters>) -> bool {
        let Some(outline) = self.shared.known else { return false };
        let Some((known, free_names)) = outline.find(signature.parameters_start) else { return false };
        *signature = Signature { name: signature.name, ..known };
        if let Some(parsed) = parsed {
            self.scopes.references.truncate(parsed.first_reference);
        }
        self.scopes.references.extend(free_names.iter().map(|free| Reference {
            name: self.lexer.names.intern(outline.names.text(free.name)),
            at: known.start,
            assigns: free.is_assigned,
            from_inner_function: true,
        }));
        self.lexer.token.end = known.end;
        self.advance();
        true
    }

    fn formal_parameters(&mut self, signature: &Signature) -> Result<&'a [Expr<'a>]> {
        let mut list = self.list();
        if signature.kind == FunctionKind::Arrow && self.kind() != Kind::LeftParen {
            list.push(self.binding_target()?);
            return Ok(list.into_bump_slice());
        }
        self.expect(Kind::LeftParen)?;
        while self.kind() != Kind::RightParen {
            let start = self.start();
            if self.eat(Kind::Ellipsis) {
                let rest = self.binding_target()?;
                list.push(self.node(start, ExprKind::Spread(rest)));
                break;
            }
            list.push(self.binding_element()?);
            if !self.eat(Kind::Comma) {
                break;
            }
        }
        if self
            .shared
            .dynamic_parameters
            .is_some_and(|(open, close)| open == signature.parameters_start && close != self.start())
        {
            return self.fail("The parameters do not end where their text does", self.start());
        }
        self.expect(Kind::RightParen)?;
        self.check_no_suspension(signature.parameters_start)?;
        match (signature.kind, list.as_slice()) {
            (FunctionKind::Getter, [_, ..]) => {
                self.fail("A getter must have no parameters", signature.parameters_start)
            }
            (FunctionKind::Setter, list) if list.len() != 1 || list[0].is_spread() => {
                self.fail("A setter must have exactly one parameter", signature.parameters_start)
            }
            _ => Ok(list.into_bump_slice()),
        }
    }

    /// Parses parameters and body on the function's own parser, and completes `signature`.
    pub(super) fn function_code(
        &mut self,
        signature: &mut Signature,
        parsed: Option<ParsedParameters<'a>>,
    ) -> Result<Code<'a>> {
        let first_reference = parsed.map_or(self.scopes.references.len(), |parsed| parsed.first_reference);
        self.scopes.open(ScopeKind::Function, signature.parameters_start, first_reference);
        let parameters = match parsed {
            Some(parsed) => parsed.list,
            None => self.formal_parameters(signature)?,
        };
        let mut duplicate = None;
        for parameter in parameters {
            self.for_each_bound_name(parameter, |parser, name, at| {
                if !parser.scopes.declare(name, VariableKind::Parameter, at) {
                    duplicate = Some((name, at));
                }
                Ok(())
            })?;
        }
        let is_simple = parameters.iter().all(|parameter| matches!(parameter.kind, ExprKind::Identifier(_)));
        let is_required = |parameter: &&Expr| !matches!(parameter.kind, ExprKind::Assign { .. } | ExprKind::Spread(_));
        signature.length = parameters.iter().take_while(is_required).count() as u32;

        if !is_simple {
            self.open_scope(ScopeKind::Body);
        }
        self.allows_return = true;
        if signature.kind == FunctionKind::Arrow {
            self.expect(Kind::Arrow)?;
        }
        let body = if signature.kind == FunctionKind::Arrow && self.kind() != Kind::LeftBrace {
            let value = self.assignment(signature.allows_in)?;
            std::slice::from_ref(self.arena.alloc(Statement::Return(Some(value))))
        } else {
            self.expect(Kind::LeftBrace)?;
            let body = self.body(Kind::RightBrace, is_simple)?;
            self.advance();
            body
        };
        signature.end = self.previous_end;
        signature.is_strict = self.context.is_strict;
        let body_scope = (!is_simple).then(|| self.close_body_scope(signature.kind));

        let is_legacy = matches!(signature.kind, FunctionKind::Declaration | FunctionKind::Expression);
        if let Some((name, at)) = duplicate
            && (signature.is_strict || !is_simple || !is_legacy)
        {
            return self.fail_on_name("Duplicate parameter name not allowed in this context", name, at);
        }
        if signature.is_strict {
            self.check_strict_names(signature)?;
        }
        let may_alias = is_simple && !signature.is_strict && !parameters.is_empty();
        let (scope, arguments) = self.close_function_scope(signature, may_alias);
        Ok(Code { scope, parameters, body_scope, body, arguments })
    }

    /// A function's name and parameters are parsed before a directive can make them strict.
    fn check_strict_names(&mut self, signature: &Signature) -> Result<()> {
        let is_bad = |name: Name| name.is_reserved_in_strict_code() || name.is_eval_or_arguments();
        let parameter = self.scopes.variables().find(|v| v.kind == VariableKind::Parameter && is_bad(v.name));
        let own_name = signature.name.filter(|&name| is_bad(name)).map(|name| (name, signature.start));
        match parameter.map(|variable| (variable.name, variable.position)).or(own_name) {
            Some((name, at)) => self.fail_on_name("'{}' cannot be bound in strict mode", name, at),
            None => Ok(()),
        }
    }

    /// Gives a scope that a sloppy `eval` runs in the place for that code's `var`s.
    fn declare_eval_variables(&mut self) {
        let is_own_eval = |reference: &Reference| reference.name == Name::DIRECT_EVAL && !reference.from_inner_function;
        if !self.context.is_strict && self.scopes.pending().iter().any(is_own_eval) {
            self.scopes.declare(Name::EVAL_VARIABLES, VariableKind::Implicit, 0);
        }
    }

    fn close_body_scope(&mut self, kind: FunctionKind) -> Scope<'a> {
        self.declare_eval_variables();
        let scope = self.scopes.close(self.arena);
        // A `var arguments` starts as the arguments object.
        if kind != FunctionKind::Arrow && scope.variables.iter().any(|v| v.name == Name::ARGUMENTS && v.kind.is_var()) {
            self.scopes.refer(Name::ARGUMENTS, 0, true);
        }
        scope
    }

    fn close_function_scope(&mut self, signature: &mut Signature, may_alias: bool) -> (Scope<'a>, ArgumentsUse) {
        let block_functions = self.scopes.hoist_block_functions(self.arena);
        self.declare_eval_variables();
        let mut arguments = ArgumentsUse::Unaliased;
        if signature.kind == FunctionKind::Arrow {
            self.scopes.resolve();
            self.scopes.merge_references(|_| false);
        } else {
            if let Some(variable) = self.scopes.own(Name::ARGUMENTS).filter(|v| v.kind == VariableKind::Var) {
                variable.kind = VariableKind::Implicit;
            }
            self.declare_implicit_variables(signature);
            self.scopes.resolve();
            arguments = self.arguments_use(may_alias);
            self.scopes.merge_references(|name| {
                signature.uses_home_object |= name == Name::HOME_OBJECT;
                name == Name::HOME_OBJECT
            });
        }
        if self.shared.known.is_none() {
            let outline = &mut self.shared.outline;
            let first = outline.free_names.len() as u32;
            outline.free_names.extend(self.scopes.free_names());
            outline
                .functions
                .push(Summary { signature: *signature, free_names: first..outline.free_names.len() as u32 });
        }
        (Scope { variables: self.scopes.pop(self.arena), block_functions }, arguments)
    }

    /// Declares those of `this`, `arguments` and the like that the function uses.
    fn declare_implicit_variables(&mut self, signature: &Signature) {
        let own_name = signature.name.filter(|_| signature.kind == FunctionKind::Expression);
        let is_constructor = matches!(signature.kind, FunctionKind::BaseConstructor | FunctionKind::DerivedConstructor);
        let mut used = [is_constructor, is_constructor, false, false];
        let mut uses_own_name = false;
        for reference in self.scopes.pending() {
            match reference.name {
                Name::THIS => used[0] = true,
                Name::NEW_TARGET => used[1] = true,
                Name::CALLEE => used[2] = true,
                Name::ARGUMENTS => used[3] = true,
                name => uses_own_name |= Some(name) == own_name || name == Name::DIRECT_EVAL,
            }
        }
        for (name, is_used) in [Name::THIS, Name::NEW_TARGET, Name::CALLEE, Name::ARGUMENTS].into_iter().zip(used) {
            if is_used {
                self.scopes.declare(name, VariableKind::Implicit, 0);
            }
        }
        if let Some(name) = own_name.filter(|_| uses_own_name) {
            self.scopes.declare(name, VariableKind::OwnName, signature.start);
        }
    }

    fn arguments_use(&mut self, may_alias: bool) -> ArgumentsUse {
        let Some(&mut arguments) = self.scopes.own(Name::ARGUMENTS).filter(|v| v.kind == VariableKind::Implicit) else {
            return ArgumentsUse::Unaliased;
        };
        let is_parameter = |variable: &&mut Variable| variable.kind == VariableKind::Parameter;
        let is_only_read = self.arguments_escapes == 0 && !arguments.is_captured && !arguments.is_assigned;
        if is_only_read && !(may_alias && self.scopes.variables().filter(is_parameter).any(|v| v.is_assigned)) {
            return ArgumentsUse::OnlyRead;
        }
        if !may_alias {
            return ArgumentsUse::Unaliased;
        }
        for parameter in self.scopes.variables().filter(is_parameter) {
            parameter.is_captured = true;
            parameter.is_assigned = true;
        }
        ArgumentsUse::Aliased
    }

    /// A field's initializer or a static block, which is scoped as a method without parameters is.
    pub(super) fn class_initializer<T>(
        &mut self,
        is_block: bool,
        parse: impl FnOnce(&mut Parser<'a, '_, 's>) -> Result<T>,
    ) -> Result<(Scope<'a>, T)> {
        let signature = self.signature(FunctionKind::Method, self.start());
        let reserves_await = is_block || self.context.in_module;
        let context = Context { forbids_arguments: true, reserves_await, ..signature.inner_context() };
        self.open_scope(ScopeKind::Function);
        let result = self.nested(self.arena, context, self.keeps_tree, parse)?;
        self.declare_implicit_variables(&signature);
        self.scopes.resolve();
        self.scopes.merge_references(|name| name == Name::HOME_OBJECT);
        Ok((Scope { variables: self.scopes.pop(self.arena), block_functions: &[] }, result))
    }
}
