//! Imports and exports.

use super::*;
use rustc_hash::FxHashSet;

/// A module's interface while it is being parsed.
struct Interface<'m> {
    module: &'m mut ModuleInterface,
    exported: FxHashSet<Name>,
    /// The local names in export lists, which something must declare.
    listed: Vec<(Name, u32)>,
}

impl<'a> Parser<'a, '_, '_> {
    pub(super) fn module(&mut self, module: &mut ModuleInterface) -> Result<&'a [Statement<'a>]> {
        self.context =
            Context { is_strict: true, in_module: true, allows_await: true, reserves_await: true, ..self.context };
        let mut interface = Interface { module, exported: FxHashSet::default(), listed: Vec::new() };
        let mut body = self.list();
        while self.kind() != Kind::End {
            if self.kind() == Kind::Import && !matches!(self.lexer.peek().kind, Kind::LeftParen | Kind::Dot) {
                self.import_declaration(interface.module)?;
            } else if self.eat(Kind::Export) {
                body.push(self.export_declaration(&mut interface)?);
            } else {
                body.push(self.item()?);
            }
        }
        for &(name, at) in &interface.listed {
            if self.scopes.own(name).is_none() {
                return self.fail_on_name("Export '{}' is not defined in module", name, at);
            }
        }
        module.has_top_level_await = self.last_suspension.is_some();
        Ok(body.into_bump_slice())
    }

    /// A specifier, its attributes and the end of the statement.
    fn request(&mut self, module: &mut ModuleInterface) -> Result<u32> {
        let at = self.start();
        let specifier = self.string_as_name()?;
        let (mut attributes, mut keys) = (Vec::new(), FxHashSet::default());
        if self.eat(Kind::With) {
            self.braced_list(|parser| {
                let at = parser.start();
                let key = parser.export_name()?;
                if !keys.insert(key) {
                    return parser.fail_on_name("Duplicate import attribute '{}'", key, at);
                }
                parser.expect(Kind::Colon)?;
                attributes.push((key, parser.string_as_name()?));
                Ok(())
            })?;
        }
        self.semicolon()?;
        module.requests.push(Request { specifier, attributes, at });
        Ok(module.requests.len() as u32 - 1)
    }

    fn braced_list(&mut self, mut item: impl FnMut(&mut Self) -> Result<()>) -> Result<()> {
        self.expect(Kind::LeftBrace)?;
        while self.kind() != Kind::RightBrace {
            item(self)?;
            if !self.eat(Kind::Comma) {
                break;
            }
        }
        self.expect(Kind::RightBrace)
    }

    /// Any identifier, or a well-formed string.
    fn export_name(&mut self) -> Result<Name> {
        let Token { kind, name, start, .. } = self.lexer.token;
        if kind.is_identifier_name() {
            self.advance();
            return Ok(name);
        }
        let name = self.string_as_name()?;
        match String::from_utf16(&crate::text::to_utf16(self.lexer.names.texts.text(name))) {
            Ok(text) => Ok(self.lexer.names.intern(text.as_bytes())),
            Err(_) => self.fail("Invalid module export name: contains unpaired surrogate", start),
        }
    }

    fn import_binding(&mut self, module: &mut ModuleInterface, name: Option<Name>) -> Result<()> {
        let at = self.start();
        let local = self.binding_name()?;
        module.imports.push((local, Import { request: module.requests.len() as u32, name, at }));
        self.declare(local, VariableKind::Import, at)
    }

    fn import_declaration(&mut self, module: &mut ModuleInterface) -> Result<()> {
        self.advance();
        if self.kind() != Kind::String {
            let has_default = self.kind() == Kind::Identifier;
            if has_default {
                let default = self.lexer.names.intern(b"default");
                self.import_binding(module, Some(default))?;
            }
            if !has_default || self.eat(Kind::Comma) {
                self.import_clause(module)?;
            }
            self.expect_word(Name::FROM)?;
        }
        self.request(module).map(drop)
    }

    fn import_clause(&mut self, module: &mut ModuleInterface) -> Result<()> {
        if self.eat(Kind::Star) {
            self.expect_word(Name::AS)?;
            return self.import_binding(module, None);
        }
        self.braced_list(|parser| {
            let mut name = parser.lexer.token.name;
            if is_word(parser.lexer.peek(), Name::AS) {
                name = parser.export_name()?;
                parser.advance();
            }
            parser.import_binding(module, Some(name))
        })
    }

    fn claim_export(&self, interface: &mut Interface, name: Name, at: u32) -> Result<()> {
        if interface.exported.insert(name) { Ok(()) } else { self.fail_on_name("Duplicate export of '{}'", name, at) }
    }

    fn export_declaration(&mut self, interface: &mut Interface) -> Result<Statement<'a>> {
        let Token { name: word, start, .. } = self.lexer.token;
        let is_default = self.eat(Kind::Default);
        let statement = if is_default {
            self.default_export()?
        } else if self.eat(Kind::Star) {
            let exported = if self.eat_word(Name::AS) { Some(self.export_name()?) } else { None };
            self.expect_word(Name::FROM)?;
            let request = self.request(interface.module)?;
            match exported {
                Some(name) => {
                    self.claim_export(interface, name, start)?;
                    interface.module.indirect_exports.push((name, Import { request, name: None, at: start }));
                }
                None => interface.module.star_exports.push(request),
            }
            Statement::Empty
        } else if self.kind() == Kind::LeftBrace {
            self.export_list(interface)?;
            Statement::Empty
        } else if self.at_function()
            || self.kind() == Kind::Class
            || self.declaration_kind(false).is_some_and(|kind| !kind.is_using())
        {
            self.item()?
        } else {
            return self.unexpected();
        };
        let mut export = |parser: &mut Self, local: Name, at: u32| {
            let name = if is_default { word } else { local };
            interface.module.local_exports.push((name, local));
            parser.claim_export(interface, name, at)
        };
        match statement {
            Statement::Function(name, _) => export(self, name, start)?,
            Statement::Declaration(Declaration { declarators, .. }) => {
                declarators.iter().try_for_each(|(target, _)| self.for_each_bound_name(target, &mut export))?;
            }
            _ => {}
        }
        Ok(statement)
    }

    fn default_export(&mut self) -> Result<Statement<'a>> {
        if self.at_function() {
            return self.function_declaration(Some(Name::DEFAULT_EXPORT));
        }
        let is_class = self.kind() == Kind::Class;
        let value = if is_class { self.class(false)? } else { self.assignment(true)? };
        if !is_class {
            self.semicolon()?;
        }
        self.class_declaration(value)
    }

    fn export_list(&mut self, interface: &mut Interface) -> Result<()> {
        let mut list = Vec::new();
        self.braced_list(|parser| {
            let token = parser.lexer.token;
            let local = parser.export_name()?;
            let exported = if parser.eat_word(Name::AS) { parser.export_name()? } else { local };
            list.push((token, local, exported));
            parser.claim_export(interface, exported, token.start)
        })?;
        if self.eat_word(Name::FROM) {
            let request = self.request(interface.module)?;
            let exports = list
                .iter()
                .map(|&(token, name, exported)| (exported, Import { request, name: Some(name), at: token.start }));
            interface.module.indirect_exports.extend(exports);
            return Ok(());
        }
        for (token, local, exported) in list {
            if token.kind != Kind::Identifier {
                return self.fail("An export without 'from' must name a binding", token.start);
            }
            interface.listed.push((local, token.start));
            interface.module.local_exports.push((exported, local));
        }
        self.semicolon()
    }
}
