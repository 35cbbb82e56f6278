//! A recursive-descent parser. It never backtracks: what may turn out to be a pattern or the parameters of an arrow
//! function is parsed as an expression and checked afterwards.

mod classes;
mod expressions;
mod functions;
mod literals;
mod modules;
mod patterns;
mod statements;

use crate::ast::*;
use crate::lexer::Lexer;
use crate::scopes::{ScopeKind, Scopes};
use crate::token::{Kind, Token};
use crate::{Error, Name, NameTexts, Outline, Result};
use bumpalo::Bump;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;

/// Checks a regular expression's WTF-8 pattern and its flags, which are valid, and says what is wrong.
pub type RegExpValidator<'v> = &'v dyn Fn(&[u8], &str) -> std::result::Result<(), String>;

#[derive(Clone, Copy)]
pub struct Options<'v> {
    /// The lowest address that the native stack may reach. Another thread can raise it to stop the work.
    pub stack_limit: &'v AtomicUsize,
    /// The most bytes that the tree of one function may take.
    pub memory_limit: usize,
    pub validate_regexp: RegExpValidator<'v>,
}

#[derive(Clone, Copy)]
pub enum Goal<'g> {
    Script,
    Module,
    /// Code for `eval`, with the context of a direct call or else the default one.
    Eval {
        context: Context,
        has_private_name: &'g dyn Fn(&[u8]) -> bool,
    },
    /// The text that `Function(…)` assembles, whose parameters must close at this position. The tree is a script
    /// that evaluates to the function.
    Function {
        parameters_end: u32,
    },
}

pub struct Tree<'a> {
    pub code: Code<'a>,
    pub is_strict: bool,
    /// The signature, if this is the tree of a function.
    pub signature: Option<Signature>,
    pub module: ModuleInterface,
    pub names: NameTexts,
    pub outline: Arc<Outline>,
    /// Each assignment to a name in the tree, with its position, sorted.
    pub assignments: Vec<(Name, u32)>,
}

/// What the parsers of all the functions in one parse share.
struct Shared<'s> {
    options: Options<'s>,
    /// The first parse's outline, when parsing a function again.
    known: Option<&'s Outline>,
    outline: Outline,
    assignments: Vec<(Name, u32)>,
    spare_arenas: Vec<crate::Arena>,
    /// Where the parameters that `Function(…)` was given start and end.
    dynamic_parameters: Option<(u32, u32)>,
}

/// The parser of one function. An inner function gets another, so that it can have an arena of its own.
struct Parser<'a, 'p, 's: 'a> {
    arena: &'a Bump,
    lexer: &'p mut Lexer<'s>,
    scopes: &'p mut Scopes,
    shared: &'p mut Shared<'s>,
    stack_limit: &'s AtomicUsize,
    /// False if the tree is built only to find errors and free names.
    keeps_tree: bool,
    context: Context,
    previous_end: u32,
    /// A function that starts here is likely to be called at once.
    eager_start: u32,
    /// Why the literal being parsed is valid only as a pattern.
    pattern_only: Option<(&'static str, u32)>,
    /// The latest `yield` or `await` expression, which parameters may not contain.
    last_suspension: Option<u32>,
    last_await_name: Option<u32>,
    /// Uses of `arguments` that do more than read it.
    arguments_escapes: u32,
    allows_return: bool,
    in_loop: bool,
    in_breakable: bool,
    /// How many statements enclose the current one.
    nesting: u32,
    labels: Vec<statements::Label>,
}

/// Parses a whole source.
pub fn parse<'a>(arena: &'a Bump, source: &'a [u8], goal: Goal, options: Options<'a>) -> Result<Tree<'a>> {
    if source.len() > i32::MAX as usize {
        return Err(Error::syntax("The source is longer than 2 GiB", 0, 0));
    }
    let mut lexer = Lexer::new(source, 0, !matches!(goal, Goal::Module));
    let (mut scopes, mut shared) = (Scopes::default(), Shared::new(options, None));
    let mut parser = Parser::new(arena, &mut lexer, &mut scopes, &mut shared, Context::default(), true);
    let mut module = ModuleInterface::default();
    let code = parser.program(goal, &mut module)?;
    let is_strict = parser.context.is_strict;

    let Shared { mut outline, mut assignments, .. } = shared;
    let names = lexer.names.texts;
    if !outline.functions.is_empty() {
        outline.functions.sort_by_key(|function| function.signature.parameters_start);
        outline.functions.shrink_to_fit();
        outline.free_names.shrink_to_fit();
        outline.names = names.clone();
    }
    assignments.sort_unstable();
    Ok(Tree { code, is_strict, signature: None, module, names, outline: Arc::new(outline), assignments })
}

/// Parses the function of `source` whose signature has this `parameters_start`.
pub fn parse_function<'a>(
    arena: &'a Bump,
    source: &'a [u8],
    outline: &'a Arc<Outline>,
    parameters_start: u32,
    stack_limit: &'a AtomicUsize,
) -> Result<Tree<'a>> {
    let missing = || Error::syntax("No function starts here", parameters_start, parameters_start);
    let (mut signature, _) = outline.find(parameters_start).ok_or_else(missing)?;
    let mut lexer = Lexer::new(source, parameters_start, !signature.outer.in_module);
    signature.name = signature.name.map(|name| lexer.names.intern(outline.names.text(name)));
    // It has been parsed once, within the limit and with no error.
    let options = Options { stack_limit, memory_limit: usize::MAX, validate_regexp: &|_, _| Ok(()) };
    let (mut scopes, mut shared) = (Scopes::default(), Shared::new(options, Some(outline)));
    let mut parser = Parser::new(arena, &mut lexer, &mut scopes, &mut shared, signature.inner_context(), true);
    parser.advance();
    let code = parser.function_code(&mut signature, None)?;
    shared.assignments.sort_unstable();
    Ok(Tree {
        code,
        is_strict: signature.is_strict,
        signature: Some(signature),
        module: ModuleInterface::default(),
        names: lexer.names.texts,
        outline: outline.clone(),
        assignments: shared.assignments,
    })
}

impl<'s> Shared<'s> {
    fn new(options: Options<'s>, known: Option<&'s Outline>) -> Shared<'s> {
        let outline = Outline::default();
        Shared { options, known, outline, assignments: Vec::new(), spare_arenas: Vec::new(), dynamic_parameters: None }
    }
}

type List<'a, T> = bumpalo::collections::Vec<'a, T>;

impl<'a, 'p, 's> Parser<'a, 'p, 's> {
    fn new(
        arena: &'a Bump,
        lexer: &'p mut Lexer<'s>,
        scopes: &'p mut Scopes,
        shared: &'p mut Shared<'s>,
        context: Context,
        keeps_tree: bool,
    ) -> Self {
        Parser {
            arena,
            stack_limit: shared.options.stack_limit,
            lexer,
            scopes,
            shared,
            keeps_tree,
            context,
            previous_end: 0,
            eager_start: u32::MAX,
            pattern_only: None,
            last_suspension: None,
            last_await_name: None,
            arguments_escapes: 0,
            allows_return: false,
            in_loop: false,
            in_breakable: false,
            nesting: 0,
            labels: Vec::new(),
        }
    }

    fn program(&mut self, goal: Goal, module: &mut ModuleInterface) -> Result<Code<'a>> {
        self.advance();
        self.open_scope(if matches!(goal, Goal::Module) { ScopeKind::Function } else { ScopeKind::Program });
        let body = match goal {
            Goal::Script => self.body(Kind::End, true)?,
            Goal::Module => self.module(module)?,
            Goal::Eval { context, .. } => {
                let (allows_yield, allows_await, reserves_await, in_module) = Default::default();
                self.context = Context { allows_yield, allows_await, reserves_await, in_module, ..context };
                self.body(Kind::End, true)?
            }
            Goal::Function { parameters_end } => {
                let opening = self.lexer.source.iter().position(|&byte| byte == b'(').unwrap_or(0);
                self.shared.dynamic_parameters = Some((opening as u32, parameters_end));
                let signature = self.function_head(FunctionKind::Declaration)?;
                let function = self.function(signature, None, true)?;
                let function = self.node(signature.start, ExprKind::Function(function));
                self.expect(Kind::End)?;
                std::slice::from_ref(self.arena.alloc(Statement::Expression(function)))
            }
        };
        let scope = self.scopes.close(self.arena);
        for reference in &self.scopes.references {
            let text = self.lexer.names.texts.text(reference.name);
            let is_known = || matches!(goal, Goal::Eval { has_private_name, .. } if has_private_name(text));
            if text.starts_with(b"#") && !is_known() {
                return self.fail_on_name(
                    "Private field '{}' must be declared in an enclosing class",
                    reference.name,
                    reference.at,
                );
            }
        }
        Ok(Code { scope, parameters: &[], body_scope: None, body, arguments: ArgumentsUse::Unaliased })
    }

    #[inline(always)]
    fn kind(&self) -> Kind {
        self.lexer.token.kind
    }

    #[inline(always)]
    fn start(&self) -> u32 {
        self.lexer.token.start
    }

    #[inline(always)]
    fn advance(&mut self) {
        self.previous_end = self.lexer.token.end;
        self.lexer.advance();
    }

    #[inline(always)]
    fn eat(&mut self, kind: Kind) -> bool {
        let found = self.kind() == kind;
        if found {
            self.advance();
        }
        found
    }

    #[inline(always)]
    fn expect(&mut self, kind: Kind) -> Result<()> {
        if self.eat(kind) { Ok(()) } else { self.unexpected() }
    }

    /// Whether the token is this contextual keyword.
    #[inline(always)]
    fn at_word(&self, word: Name) -> bool {
        is_word(self.lexer.token, word)
    }

    fn eat_word(&mut self, word: Name) -> bool {
        self.at_word(word) && self.eat(Kind::Identifier)
    }

    fn expect_word(&mut self, word: Name) -> Result<()> {
        if self.eat_word(word) { Ok(()) } else { self.unexpected() }
    }

    fn can_insert_semicolon(&self) -> bool {
        self.lexer.token.after_newline || matches!(self.kind(), Kind::RightBrace | Kind::End)
    }

    fn semicolon(&mut self) -> Result<()> {
        if self.eat(Kind::Semicolon) || self.can_insert_semicolon() { Ok(()) } else { self.unexpected() }
    }

    fn token_text(&self) -> &'a [u8] {
        &self.lexer.source[self.start() as usize..self.lexer.token.end as usize]
    }

    #[inline(always)]
    fn check_stack(&self) -> Result<()> {
        if self.arena.allocated_bytes() > self.shared.options.memory_limit {
            return Err(Error::too_large(self.start()));
        }
        crate::check_stack(self.stack_limit, self.start())
    }

    fn list<T>(&self) -> List<'a, T> {
        List::new_in(self.arena)
    }

    /// An expression that ends with the previous token.
    #[inline(always)]
    fn node(&self, start: u32, kind: ExprKind<'a>) -> Expr<'a> {
        self.arena.alloc(Expression { kind, start, end: self.previous_end, parenthesized: false.into() })
    }

    fn open_scope(&mut self, kind: ScopeKind) {
        self.scopes.open(kind, self.lexer.token.start, self.scopes.references.len());
    }

    #[cold]
    fn fail<T>(&self, message: &str, at: u32) -> Result<T> {
        let end = if at == self.start() { self.lexer.token.end } else { at + 1 };
        Err(Error::syntax(message, at, end))
    }

    #[cold]
    fn fail_on<T>(&self, message: &str, expression: Expr) -> Result<T> {
        Err(Error::syntax(message, expression.start, expression.end))
    }

    /// Fails with the name in place of the message's `{}`.
    #[cold]
    fn fail_on_name<T>(&self, message: &str, name: Name, at: u32) -> Result<T> {
        let texts = &self.lexer.names.texts;
        Err(Error::syntax(message.replace("{}", &texts.display(name)), at, at + texts.text(name).len() as u32))
    }

    #[cold]
    fn unexpected<T>(&self) -> Result<T> {
        let text = String::from_utf8_lossy(self.token_text());
        let message = match self.kind() {
            Kind::Invalid => self.lexer.problem.into(),
            Kind::End => "Unexpected end of input".into(),
            Kind::Number | Kind::BigInt => "Unexpected number".into(),
            Kind::String => "Unexpected string".into(),
            Kind::Backtick => "Unexpected template string".into(),
            Kind::EscapedKeyword => "Keyword must not contain escaped characters".into(),
            Kind::Identifier | Kind::PrivateName => format!("Unexpected identifier '{text}'"),
            _ => format!("Unexpected token '{text}'"),
        };
        self.fail(&message, self.start())
    }
}

#[inline(always)]
fn is_word(token: Token, word: Name) -> bool {
    token.kind == Kind::Identifier && token.name == word && !token.irregular
}
