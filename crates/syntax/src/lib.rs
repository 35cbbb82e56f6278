//! Lexer, parser, scopes and early errors.
