//! The syntax tree, with the result of scope analysis. It lives in an arena and has no destructors.
//!
//! A pattern is the expression that it looks like: `Array`, `Object`, `Assign` for a default, `Spread` for a rest.

use crate::Name;
use std::cell::Cell;

pub type Expr<'a> = &'a Expression<'a>;
pub type Stmt<'a> = &'a Statement<'a>;

pub struct Expression<'a> {
    pub kind: ExprKind<'a>,
    pub start: u32,
    pub end: u32,
    pub parenthesized: Cell<bool>,
}

#[derive(Clone, Copy)]
pub enum ExprKind<'a> {
    Null,
    Boolean(bool),
    Number(f64),
    /// As written, without the `n`.
    BigInt(&'a [u8]),
    String(&'a [u8]),
    RegExp(&'a RegExp<'a>),
    Template(&'a Template<'a>),
    TaggedTemplate {
        tag: Expr<'a>,
        template: &'a Template<'a>,
    },
    Identifier(Name),
    This,
    NewTarget,
    ImportMeta,
    /// Only as the object of a member, or as a callee.
    Super,
    /// Only as the key of an `Index`, or to the left of `in`.
    PrivateName(Name),
    /// An elision in an array.
    Hole,
    Spread(Expr<'a>),
    Array {
        elements: &'a [Expr<'a>],
        trailing_comma: bool,
    },
    Object {
        properties: &'a [Property<'a>],
        trailing_comma: bool,
    },
    Function(&'a Function<'a>),
    Class(&'a Class<'a>),
    Member {
        object: Expr<'a>,
        name: Name,
        at: u32,
    },
    Index {
        object: Expr<'a>,
        key: Expr<'a>,
    },
    Call {
        callee: Expr<'a>,
        arguments: &'a [Expr<'a>],
    },
    /// A call of the name `eval`, which is direct if that holds the realm's `eval`.
    EvalCall {
        call: Expr<'a>,
        context: Context,
    },
    New {
        callee: Expr<'a>,
        arguments: &'a [Expr<'a>],
    },
    Import {
        specifier: Expr<'a>,
        options: Option<Expr<'a>>,
    },
    /// The whole of an optional chain.
    Chain(Expr<'a>),
    /// What stands before a `?.`. If it is nullish, the enclosing `Chain` is `undefined`.
    Optional(Expr<'a>),
    Unary {
        op: UnaryOp,
        operand: Expr<'a>,
    },
    Update {
        increment: bool,
        prefix: bool,
        target: Expr<'a>,
    },
    Binary {
        op: BinaryOp,
        left: Expr<'a>,
        right: Expr<'a>,
        at: u32,
    },
    Assign {
        op: Option<BinaryOp>,
        target: Expr<'a>,
        value: Expr<'a>,
    },
    Conditional {
        test: Expr<'a>,
        then: Expr<'a>,
        otherwise: Expr<'a>,
    },
    Sequence(&'a [Expr<'a>]),
    Yield {
        operand: Option<Expr<'a>>,
        delegate: bool,
    },
    Await(Expr<'a>),
}

const _: () = assert!(size_of::<Expression>() <= 48);

impl Expression<'_> {
    pub fn is_identifier(&self, name: Name) -> bool {
        matches!(self.kind, ExprKind::Identifier(own) if own == name)
    }

    pub fn is_pattern(&self) -> bool {
        matches!(self.kind, ExprKind::Array { .. } | ExprKind::Object { .. }) && !self.parenthesized.get()
    }

    pub fn is_spread(&self) -> bool {
        matches!(self.kind, ExprKind::Spread(_))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[rustfmt::skip]
pub enum UnaryOp { Negate, Plus, Not, BitNot, TypeOf, Void, Delete }

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[rustfmt::skip]
pub enum BinaryOp {
    Add, Sub, Mul, Div, Mod, Pow, BitAnd, BitOr, BitXor, Shl, Sar, Shr,
    Less, LessEqual, Greater, GreaterEqual, Equal, NotEqual, StrictEqual, StrictNotEqual, In, InstanceOf,
    And, Or, Coalesce,
}

impl BinaryOp {
    pub fn is_logical(self) -> bool {
        matches!(self, BinaryOp::And | BinaryOp::Or | BinaryOp::Coalesce)
    }
}

pub struct RegExp<'a> {
    pub pattern: &'a [u8],
    pub flags: &'a [u8],
}

pub struct Template<'a> {
    /// One more than there are substitutions.
    pub parts: &'a [TemplatePart<'a>],
    pub substitutions: &'a [Expr<'a>],
}

pub struct TemplatePart<'a> {
    pub raw: &'a [u8],
    /// Missing when a tagged template has a bad escape.
    pub cooked: Option<&'a [u8]>,
}

#[derive(Clone, Copy)]
pub enum Key<'a> {
    /// An identifier or a string.
    Name(Name),
    Private(Name),
    /// Also a numeric literal.
    Computed(Expr<'a>),
}

#[derive(Clone, Copy)]
pub enum Property<'a> {
    Value(Key<'a>, Expr<'a>),
    /// `__proto__: value`
    Prototype(Expr<'a>),
    /// Also accessors.
    Method(Key<'a>, &'a Function<'a>),
    Spread(Expr<'a>),
}

/// What the surroundings of some code allow in it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Context {
    pub is_strict: bool,
    pub(crate) in_module: bool,
    pub(crate) allows_yield: bool,
    pub(crate) allows_await: bool,
    pub(crate) reserves_await: bool,
    pub(crate) allows_new_target: bool,
    pub(crate) allows_super_call: bool,
    pub(crate) allows_super_property: bool,
    pub(crate) forbids_arguments: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FunctionKind {
    Declaration,
    Expression,
    Arrow,
    Method,
    Getter,
    Setter,
    BaseConstructor,
    DerivedConstructor,
}

/// What is known of a function whether or not its tree is kept.
#[derive(Clone, Copy, Debug)]
pub struct Signature {
    pub kind: FunctionKind,
    pub name: Option<Name>,
    pub start: u32,
    pub end: u32,
    /// Identifies the function in an `Outline`.
    pub parameters_start: u32,
    /// The number of parameters before the first default or rest.
    pub length: u32,
    pub is_async: bool,
    pub is_generator: bool,
    pub is_strict: bool,
    /// The function expects `Name::HOME_OBJECT` in a scope around it.
    pub uses_home_object: bool,
    pub(crate) allows_in: bool,
    pub(crate) outer: Context,
}

pub struct Function<'a> {
    pub signature: Signature,
    /// Present for a function that is likely to be called at once.
    pub code: Option<&'a Code<'a>>,
}

/// The inside of a function, of a class initializer, or of a whole source.
#[derive(Clone, Copy)]
pub struct Code<'a> {
    pub scope: Scope<'a>,
    pub parameters: &'a [Expr<'a>],
    /// Where the body's variables are, when the parameters are more than plain names.
    pub body_scope: Option<Scope<'a>>,
    pub body: &'a [Statement<'a>],
    pub arguments: ArgumentsUse,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ArgumentsUse {
    /// Only `arguments.length`, `arguments[key]` and `f.apply(x, arguments)` are read, and no alias could be seen.
    OnlyRead,
    Unaliased,
    /// The elements alias the parameters, which are all captured.
    Aliased,
}

pub struct Class<'a> {
    pub name: Option<Name>,
    /// Holds the name.
    pub scope: Scope<'a>,
    pub heritage: Option<Expr<'a>>,
    pub private_scope: Scope<'a>,
    pub constructor: Option<&'a Function<'a>>,
    pub members: &'a [Member<'a>],
    pub start: u32,
    pub end: u32,
}

pub struct Member<'a> {
    pub is_static: bool,
    pub kind: MemberKind<'a>,
}

#[derive(Clone, Copy)]
pub enum MemberKind<'a> {
    Method(Key<'a>, &'a Function<'a>),
    /// An initializer has a scope of its own, as a method would.
    Field(Key<'a>, Option<(Scope<'a>, Expr<'a>)>),
    StaticBlock(Scope<'a>, &'a [Statement<'a>]),
}

#[derive(Clone, Copy)]
pub enum Statement<'a> {
    Empty,
    Expression(Expr<'a>),
    Declaration(Declaration<'a>),
    Function(Name, &'a Function<'a>),
    Block(&'a Block<'a>),
    /// An `if` with all its `else if`s.
    If {
        arms: &'a [(Expr<'a>, Statement<'a>)],
        otherwise: Option<Stmt<'a>>,
    },
    /// Also `while`.
    For(&'a For<'a>),
    DoWhile {
        body: Stmt<'a>,
        test: Expr<'a>,
        suspends: bool,
    },
    ForEach(&'a ForEach<'a>),
    Switch(&'a Switch<'a>),
    Labeled(Name, Stmt<'a>),
    Break(Option<Name>),
    Continue(Option<Name>),
    Return(Option<Expr<'a>>),
    Throw {
        value: Expr<'a>,
        at: u32,
    },
    Try {
        block: &'a Block<'a>,
        catch: Option<&'a Catch<'a>>,
        finally: Option<&'a Block<'a>>,
    },
    With {
        object: Expr<'a>,
        scope: &'a Scope<'a>,
        body: Stmt<'a>,
    },
}

/// Also a class declaration and `export default expression`, which are as `let` is.
#[derive(Clone, Copy)]
pub struct Declaration<'a> {
    pub kind: DeclarationKind,
    pub declarators: &'a [(Expr<'a>, Option<Expr<'a>>)],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[rustfmt::skip]
pub enum DeclarationKind { Var, Let, Const, Using, AwaitUsing }

impl DeclarationKind {
    pub fn is_using(self) -> bool {
        matches!(self, DeclarationKind::Using | DeclarationKind::AwaitUsing)
    }
}

pub struct Block<'a> {
    pub scope: Scope<'a>,
    pub body: &'a [Statement<'a>],
}

pub struct For<'a> {
    pub scope: Scope<'a>,
    pub init: Statement<'a>,
    pub test: Option<Expr<'a>>,
    pub update: Option<Expr<'a>>,
    /// The loop may hold a `yield` or an `await`.
    pub suspends: bool,
    pub body: Statement<'a>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[rustfmt::skip]
pub enum Iteration { In, Of, AwaitOf }

pub struct ForEach<'a> {
    pub iteration: Iteration,
    pub scope: Scope<'a>,
    pub declares: Option<DeclarationKind>,
    pub target: Expr<'a>,
    /// The legacy `for (var name = initializer in source)`.
    pub initializer: Option<Expr<'a>>,
    pub source: Expr<'a>,
    pub suspends: bool,
    pub body: Statement<'a>,
}

pub struct Switch<'a> {
    pub discriminant: Expr<'a>,
    pub scope: Scope<'a>,
    /// `default` has no test.
    pub cases: &'a [(Option<Expr<'a>>, &'a [Statement<'a>])],
}

pub struct Catch<'a> {
    pub scope: Scope<'a>,
    pub parameter: Option<Expr<'a>>,
    pub block: &'a Block<'a>,
}

#[derive(Clone, Copy, Default)]
pub struct Scope<'a> {
    pub variables: &'a [Variable],
    /// The sloppy functions in blocks that also assign a `var` of this scope, in order of `parameters_start`.
    pub block_functions: &'a [(Name, u32)],
}

#[derive(Clone, Copy, Debug)]
pub struct Variable {
    pub name: Name,
    pub kind: VariableKind,
    pub position: u32,
    /// An inner function or `eval` can reach it.
    pub is_captured: bool,
    /// Something writes it other than its initialization. A `var`'s initializer counts.
    pub is_assigned: bool,
    /// A `var` whose initializer runs before anything in its own function reads it.
    pub is_written_first: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum VariableKind {
    Var,
    /// Declared directly in a function, script or `eval`, where it is as `var` is.
    Function,
    Parameter,
    Let,
    Const,
    /// A plain function declared in a block. Sloppy code may repeat it.
    BlockFunction,
    /// A `catch` parameter that is a plain name, which `var` may repeat.
    CatchParameter,
    /// A function expression's own name.
    OwnName,
    Import,
    /// A private name. A lone accessor can still be joined by its other half.
    Private {
        lone_accessor: Option<FunctionKind>,
        is_static: bool,
    },
    /// `arguments`, or a variable that source text cannot spell.
    Implicit,
}

impl VariableKind {
    pub fn is_var(self) -> bool {
        matches!(self, VariableKind::Var | VariableKind::Function)
    }
}

/// A module's imports and exports.
#[derive(Clone, Debug, Default)]
pub struct ModuleInterface {
    pub requests: Vec<Request>,
    /// Each local name and what it imports.
    pub imports: Vec<(Name, Import)>,
    /// Each exported name and its local name.
    pub local_exports: Vec<(Name, Name)>,
    /// Each exported name and what it passes on.
    pub indirect_exports: Vec<(Name, Import)>,
    /// The requests of each `export * from`.
    pub star_exports: Vec<u32>,
    pub has_top_level_await: bool,
}

#[derive(Clone, Debug)]
pub struct Request {
    pub specifier: Name,
    pub attributes: Vec<(Name, Name)>,
    pub at: u32,
}

#[derive(Clone, Copy, Debug)]
pub struct Import {
    pub request: u32,
    /// `None` for the namespace.
    pub name: Option<Name>,
    pub at: u32,
}

/// Whether a call is exactly `function.apply(receiver, arguments)`.
pub fn applies_arguments(callee: Expr, arguments: &[Expr]) -> bool {
    matches!(callee.kind, ExprKind::Member { object, name: Name::APPLY, .. } if !matches!(object.kind, ExprKind::Super))
        && matches!(arguments, [receiver, list] if !receiver.is_spread() && list.is_identifier(Name::ARGUMENTS))
}
