//! Array, object, template, BigInt and regular expression literals.

use super::Argument::{Flag, Reg as R};
use super::builder::add;
use super::functions::FunctionName;
use super::operators::fold;
use super::references::{PropertyKey, is_named};
use super::scopes::Environment;
use super::*;
use crate::{MAX_LITERAL_VALUES, RegExpLiteral};
use kickdown_syntax::ast::{Function, FunctionKind, Key, Property, RegExp, Template};

fn constant_of(expression: Expr) -> Option<Constant> {
    match expression.kind {
        ExprKind::Null => Some(Constant::Null),
        ExprKind::Boolean(value) => Some(Constant::Boolean(value)),
        ExprKind::String(text) => Some(Constant::String(Text::from_wtf8(text))),
        _ => fold(expression).map(Constant::Number),
    }
}

impl<'a> Emitter<'a> {
    pub(super) fn bigint(&mut self, dst: Reg, text: &[u8]) {
        let radix = kickdown_syntax::radix_of(text);
        let digits = text[if radix == 10 { 0 } else { 2 }..].iter().filter(|&&byte| byte != b'_');
        let constant =
            self.out.constant(Constant::BigInt { digits: digits.map(|&byte| char::from(byte)).collect(), radix });
        self.emit(I::LoadConstant { dst, constant });
    }

    pub(super) fn regexp(&mut self, dst: Reg, RegExp { pattern, flags }: &RegExp) {
        let literal = RegExpLiteral { pattern: Text::from_wtf8(pattern), flags: String::from_utf8_lossy(flags).into() };
        let regexp = add(&mut self.out.regexps, literal);
        self.emit(I::NewRegExp { dst, regexp });
    }

    pub(super) fn template(&mut self, dst: Reg, template: &Template<'a>) {
        let (result, piece) = (self.out.scratch(dst), self.out.temporary());
        let mut is_first = true;
        let mut append = |this: &mut Self, write: &dyn Fn(&mut Self, Reg)| {
            if std::mem::take(&mut is_first) {
                return write(this, result);
            }
            write(this, piece);
            this.emit(I::Add { dst: result, lhs: result, rhs: piece });
        };
        for (index, part) in template.parts.iter().enumerate() {
            let text = part.cooked.unwrap_or_default();
            if !text.is_empty() || template.substitutions.is_empty() {
                append(self, &|this, dst| this.load_text(dst, text));
            }
            if let Some(substitution) = template.substitutions.get(index) {
                append(self, &|this, dst| {
                    let src = this.value_in(substitution, Some(dst));
                    this.emit_at(substitution.start, I::ToString { dst, src });
                });
            }
        }
        self.copy(dst, result);
    }

    /// Puts the values in consecutive registers. Variables that already lie so are used in place.
    pub(super) fn consecutive(&mut self, items: &[Expr<'a>]) -> Uses {
        if let [only] = items {
            return Uses { first: self.value(only), count: 1 };
        }
        if let Some(first) = items.first().and_then(|item| self.existing_register(item))
            && items.iter().zip(first.0..u16::MAX).all(|(item, reg)| self.existing_register(item) == Some(Reg(reg)))
        {
            return Uses { first, count: items.len() as u16 };
        }
        let registers = self.out.temporaries(items.len());
        items.iter().zip(registers.iter()).for_each(|(item, dst)| self.value_into(item, dst));
        registers
    }

    pub(super) fn array(&mut self, dst: Reg, elements: &[Expr<'a>]) {
        let site = self.out.array_site();
        if let Some(constants) = elements.iter().map(|element| constant_of(element)).collect::<Option<Box<_>>>()
            && !constants.is_empty()
        {
            let elements = add(&mut self.out.constant_arrays, constants);
            return self.emit(I::NewConstantArray { dst, elements, site });
        }
        let count = elements.iter().take(MAX_LITERAL_VALUES).take_while(|element| !element.is_spread()).count();
        let (leading, rest) = elements.split_at(count);
        let array = if rest.is_empty() { dst } else { self.out.scratch(dst) };
        let values = self.with_temporaries(|this| this.consecutive(leading));
        self.emit(I::NewArray { dst: array, values, site });
        for element in rest {
            self.with_temporaries(|this| {
                let ExprKind::Spread(iterable) = element.kind else {
                    let value = this.value(element);
                    return this.emit(I::Append { array, value });
                };
                let args = this.out.temporaries(2);
                let dst = args.first;
                this.copy(dst, array);
                this.value_into(iterable, Reg(dst.0 + 1));
                this.emit_about(
                    iterable.start,
                    iterable,
                    I::CallIntrinsic { dst, args, intrinsic: Intrinsic::AppendSpread },
                );
            });
        }
        self.copy(dst, array);
    }

    /// The keys of the leading properties that `NewObject` can take.
    fn leading_keys(&self, properties: &[Property<'a>]) -> Vec<Name> {
        let mut keys = Vec::new();
        for property in properties.iter().take(MAX_LITERAL_VALUES) {
            let name = match *property {
                Property::Value(Key::Name(name), _) => name,
                Property::Method(Key::Name(name), Function { signature, .. })
                    if signature.kind == FunctionKind::Method && !signature.uses_home_object =>
                {
                    name
                }
                _ => break,
            };
            if !is_named(self.text(name)) || keys.contains(&name) {
                break;
            }
            keys.push(name);
        }
        keys
    }

    pub(super) fn object(&mut self, dst: Reg, properties: &[Property<'a>]) {
        let keys = self.leading_keys(properties);
        let rest = &properties[keys.len()..];
        let object = if rest.is_empty() { dst } else { self.out.scratch(dst) };
        self.with_temporaries(|this| {
            let values = this.out.temporaries(keys.len());
            for ((property, &key), dst) in properties.iter().zip(&keys).zip(values.iter()) {
                let name = FunctionName::Text(this.text(key));
                match *property {
                    Property::Method(_, method) => this.closure(dst, method, name, None),
                    Property::Value(_, value) | Property::Prototype(value) | Property::Spread(value) => {
                        this.named_into(value, name, dst);
                    }
                }
            }
            let keys = keys.iter().map(|&key| this.out.string(this.text(key))).collect();
            let literal = add(&mut this.out.object_literals, keys);
            this.emit(I::NewObject { dst: object, values, literal });
        });
        let needs_home =
            rest.iter().any(|p| matches!(p, Property::Method(_, method) if method.signature.uses_home_object));
        let home = needs_home.then(|| self.home_scope(&[Name::HOME_OBJECT], 0, false));
        if let Some(home) = &home {
            self.emit(I::InitSlot { context: home.context, slot: 0, value: object });
        }
        for property in rest {
            self.with_temporaries(|this| this.property(object, property, home.as_ref()));
        }
        self.copy(dst, object);
    }

    /// Evaluates and converts a key, to be used up to the source position `until`.
    pub(super) fn property_key(&mut self, key: Key<'a>, until: u32) -> PropertyKey<'a> {
        match key {
            Key::Name(name) => self.text_key(self.text(name)),
            Key::Private(name) => PropertyKey::Keyed(self.implicit_value(name)),
            Key::Computed(key) => self.computed_key(key, None, until, true),
        }
    }

    /// The name that a function gets as the value of a property.
    pub(super) fn name_for(&self, key: Key<'a>, evaluated: PropertyKey<'a>) -> FunctionName<'a> {
        match (key, evaluated) {
            (Key::Name(name) | Key::Private(name), _) => FunctionName::Text(self.text(name)),
            (_, PropertyKey::Named(text)) => FunctionName::Text(text),
            (_, PropertyKey::Keyed(reg)) => FunctionName::Computed(reg),
        }
    }

    fn property(&mut self, object: Reg, property: &Property<'a>, home: Option<&Environment>) {
        match *property {
            Property::Value(key, value) => {
                let evaluated = self.property_key(key, value.end);
                let value = self.named_value(value, self.name_for(key, evaluated));
                self.define(object, evaluated, value);
            }
            Property::Method(key, method) => self.define_method(object, key, method, home, true),
            Property::Prototype(value) => {
                let value = self.value(value);
                self.intrinsic(Intrinsic::SetLiteralPrototype, &[R(object), R(value)]);
            }
            Property::Spread(source) => {
                let source = self.value(source);
                self.intrinsic(Intrinsic::CopyDataProperties, &[R(object), R(source)]);
            }
        }
    }

    pub(super) fn define_method(
        &mut self,
        object: Reg,
        key: Key<'a>,
        method: &Function<'a>,
        home: Option<&Environment>,
        is_enumerable: bool,
    ) {
        let (evaluated, function) = (self.property_key(key, 0), self.out.temporary());
        self.closure(
            function,
            method,
            self.name_for(key, evaluated),
            home.filter(|_| method.signature.uses_home_object),
        );
        let intrinsic = match method.signature.kind {
            FunctionKind::Getter => Intrinsic::DefineGetter,
            FunctionKind::Setter => Intrinsic::DefineSetter,
            _ if is_enumerable => return self.define(object, evaluated, function),
            _ => Intrinsic::DefineMethod,
        };
        let key = self.key_register(evaluated);
        self.intrinsic(intrinsic, &[R(object), R(key), R(function), Flag(is_enumerable)]);
    }
}
