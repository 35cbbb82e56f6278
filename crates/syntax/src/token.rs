use crate::names::Name;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[rustfmt::skip]
pub(crate) enum Kind {
    End,
    /// Malformed text; the lexer holds the reason.
    Invalid,
    Number, BigInt, String, Backtick, PrivateName,
    LeftBrace, RightBrace, LeftParen, RightParen, LeftBracket, RightBracket,
    Dot, Ellipsis, Semicolon, Comma, Colon, Question, QuestionDot, Arrow,
    Not, Tilde, PlusPlus, MinusMinus,
    Less, Greater, LessEqual, GreaterEqual, Equal, NotEqual, StrictEqual, StrictNotEqual,
    Plus, Minus, Star, Slash, Percent, StarStar, ShiftLeft, ShiftRight, ShiftRightUnsigned,
    Ampersand, Bar, Caret, AndAnd, OrOr, Coalesce,
    Assign, PlusAssign, MinusAssign, StarAssign, SlashAssign, PercentAssign, StarStarAssign,
    ShiftLeftAssign, ShiftRightAssign, ShiftRightUnsignedAssign,
    AmpersandAssign, BarAssign, CaretAssign, AndAndAssign, OrOrAssign, CoalesceAssign,
    // Everything from here on is an IdentifierName.
    Identifier,
    /// A reserved word written with escapes, which can only name a property.
    EscapedKeyword,
    Break, Case, Catch, Class, Const, Continue, Debugger, Default, Delete, Do, Else, Enum, Export, Extends,
    False, Finally, For, Function, If, Import, In, Instanceof, New, Null, Return, Super, Switch, This, Throw,
    True, Try, Typeof, Var, Void, While, With,
}

impl Kind {
    pub fn is_identifier_name(self) -> bool {
        self >= Kind::Identifier
    }

    pub fn is_assignment(self) -> bool {
        (Kind::Assign..=Kind::CoalesceAssign).contains(&self)
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Token {
    pub kind: Kind,
    pub after_newline: bool,
    /// A name or string holds a backslash, or a number has a legacy leading zero.
    pub irregular: bool,
    pub name: Name,
    pub start: u32,
    pub end: u32,
}
