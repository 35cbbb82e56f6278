//! Reading, writing and deleting variables and properties.

use super::Argument::{Flag, Reg as R, Text as T};
use super::operators::is_primitive;
use super::scopes::{Binding, Location, Resolution, Slot, State};
use super::*;
use kickdown_syntax::ast::VariableKind;

/// A property key that is ready for use.
#[derive(Clone, Copy)]
pub(super) enum PropertyKey<'a> {
    Named(&'a [u8]),
    Keyed(Reg),
}

/// Something assignable, whose subexpressions have been evaluated.
#[derive(Clone, Copy)]
pub(super) enum Reference<'a> {
    Variable(Binding),
    /// A property of `base`, or the variable if `base` is undefined.
    Dynamic {
        base: Reg,
        binding: Binding,
    },
    Property {
        object: Reg,
        key: PropertyKey<'a>,
    },
    Super {
        base: Reg,
        key: Reg,
        receiver: Reg,
    },
}

/// Whether a string can go in a named site: it is surely not a number's canonical form.
pub(super) fn is_named(key: &[u8]) -> bool {
    !matches!(key, [b'0'..=b'9' | b'-', ..])
}

/// Where errors about a reference point.
pub(super) fn position_of(expression: Expr) -> u32 {
    match expression.kind {
        ExprKind::Member { at, .. } => at,
        ExprKind::Index { object, .. } => object.end,
        _ => expression.start,
    }
}

impl<'a> Emitter<'a> {
    pub(super) fn load_slot(&mut self, dst: Reg, Slot { context, depth, slot }: Slot) {
        self.emit(I::LoadSlot { dst, context, depth, slot });
    }

    /// The slot that holds the value of a module's binding.
    fn cell(&mut self, holder: Slot) -> Slot {
        let context = self.out.temporary();
        self.load_slot(context, holder);
        Slot { context, depth: 0, slot: 0 }
    }

    /// Loads a variable's value or hole.
    pub(super) fn load_unchecked(&mut self, dst: Reg, binding: Binding) {
        match binding.location {
            Location::Register(_) if binding.state == State::Unwritten => self.emit(I::LoadHole { dst }),
            Location::Register(src) => self.copy(dst, src),
            Location::Slot(slot) => self.load_slot(dst, slot),
            Location::Cell(holder) => self.with_temporaries(|this| {
                let slot = this.cell(holder);
                this.load_slot(dst, slot);
            }),
            Location::Global if binding.name == Name::UNDEFINED => self.emit(I::LoadUndefined { dst }),
            Location::Global if binding.name == Name::THIS => self.intrinsic_into(dst, Intrinsic::GlobalThis, &[]),
            Location::Global => self.load_global(dst, binding.name, false),
        }
    }

    fn load_global(&mut self, dst: Reg, name: Name, for_typeof: bool) {
        let site = self.out.named_site(self.text(name));
        self.emit(I::LoadGlobal { dst, site, for_typeof });
    }

    /// A variable's value: in its own register, else in `spare` or a new one.
    pub(super) fn variable_value(&mut self, binding: Binding, spare: Option<Reg>) -> Reg {
        let src = match (binding.location, spare) {
            (Location::Register(reg), _) if binding.state != State::Unwritten => reg,
            (_, Some(spare)) => self.out.scratch(spare),
            (_, None) => self.out.temporary(),
        };
        self.load_unchecked(src, binding);
        if binding.state != State::Initialized {
            let name = self.out.string(if binding.name == Name::THIS { b"this" } else { self.text(binding.name) });
            self.emit(I::CheckInitialized { src, name });
        }
        src
    }

    /// The value of `this`, of a private name, or of another variable that no object can hide.
    pub(super) fn implicit_value(&mut self, name: Name) -> Reg {
        let binding = self.binding(name);
        self.variable_value(binding, None)
    }

    pub(super) fn load_variable(&mut self, dst: Reg, binding: Binding, for_typeof: bool) {
        if for_typeof && binding.location == Location::Global {
            self.load_global(dst, binding.name, true);
        } else if binding.state == State::Initialized {
            self.load_unchecked(dst, binding);
        } else {
            let src = self.variable_value(binding, Some(dst));
            self.copy(dst, src);
        }
    }

    /// A class's heritage and keys are strict code, but the store instructions are as strict as their function.
    fn is_in_sloppy_function_class(&self) -> bool {
        self.is_strict && !self.is_function_strict
    }

    /// Writes a variable without checks.
    pub(super) fn write(&mut self, binding: Binding, value: Reg) {
        self.with_temporaries(|this| {
            let Slot { context, depth, slot } = match binding.location {
                Location::Register(dst) => return this.copy(dst, value),
                Location::Slot(slot) => slot,
                Location::Cell(holder) => this.cell(holder),
                Location::Global if this.is_in_sloppy_function_class() => {
                    return this.intrinsic(Intrinsic::StoreGlobalStrictly, &[T(this.text(binding.name)), R(value)]);
                }
                Location::Global => {
                    let site = this.out.named_site(this.text(binding.name));
                    return this.emit(I::StoreGlobal { site, value });
                }
            };
            this.emit(I::StoreSlot { context, depth, slot, value });
        });
    }

    /// A variable's first write.
    pub(super) fn initialize(&mut self, name: Name, value: Reg) {
        let binding = self.binding(name);
        self.with_temporaries(|this| match binding.location {
            Location::Global => this.intrinsic(Intrinsic::InitGlobalLexical, &[T(this.text(name)), R(value)]),
            Location::Slot(Slot { context, depth: 0, slot }) => this.emit(I::InitSlot { context, slot, value }),
            Location::Cell(holder) => {
                let Slot { context, slot, .. } = this.cell(holder);
                this.emit(I::InitSlot { context, slot, value });
            }
            _ => this.write(binding, value),
        });
        self.mark_initialized(name);
    }

    fn assign(&mut self, binding: Binding, value: Reg) {
        if binding.state != State::Initialized && binding.kind != VariableKind::Import {
            self.with_temporaries(|this| this.variable_value(binding, None));
        }
        match binding.kind {
            VariableKind::OwnName if !self.is_strict => {}
            VariableKind::Const | VariableKind::Import | VariableKind::OwnName => {
                self.throw_error(Intrinsic::ThrowTypeError, "Assignment to constant variable.");
            }
            _ => self.write(binding, value),
        }
    }

    /// A reference to a name. A `receiver` gets the object of the `with` that has the name, or `undefined`.
    pub(super) fn name_reference(&mut self, name: Name, receiver: Option<Reg>) -> Reference<'a> {
        let Resolution { objects, binding } = self.resolve(name);
        if objects.is_empty() {
            return Reference::Variable(binding);
        }
        let (base, found) = (self.out.temporary(), self.out.label());
        let set_receiver = |this: &mut Self, is_with: bool| match receiver {
            Some(dst) if is_with => this.copy(dst, base),
            Some(dst) => this.emit(I::LoadUndefined { dst }),
            None => {}
        };
        for (slot, is_with) in objects {
            self.load_slot(base, slot);
            set_receiver(self, is_with);
            self.with_temporaries(|this| {
                let has = this.intrinsic_value(Intrinsic::HasBinding, &[R(base), T(this.text(name)), Flag(is_with)]);
                this.out.jump_if_truthy(has, true, found);
            });
        }
        self.emit(I::LoadUndefined { dst: base });
        set_receiver(self, false);
        self.out.bind(found);
        Reference::Dynamic { base, binding }
    }

    fn on_base(&mut self, base: Reg, on_object: impl FnOnce(&mut Self), on_variable: impl FnOnce(&mut Self)) {
        let (variable, end) = (self.out.label(), self.out.label());
        self.out.jump_if_undefined(base, true, variable);
        on_object(self);
        self.out.jump(end);
        self.out.bind(variable);
        on_variable(self);
        self.out.bind(end);
    }

    pub(super) fn text_key(&mut self, text: &'a [u8]) -> PropertyKey<'a> {
        if is_named(text) {
            PropertyKey::Named(text)
        } else {
            PropertyKey::Keyed(self.key_register(PropertyKey::Named(text)))
        }
    }

    pub(super) fn key_register(&mut self, key: PropertyKey<'a>) -> Reg {
        match key {
            PropertyKey::Keyed(reg) => reg,
            PropertyKey::Named(text) => {
                let constant = self.out.string(text);
                self.produce(|dst| I::LoadConstant { dst, constant })
            }
        }
    }

    /// Evaluates a key. With `converts`, its conversion happens now and only once. A reference has an `object`.
    pub(super) fn computed_key(
        &mut self,
        key: Expr<'a>,
        object: Option<Reg>,
        until: u32,
        converts: bool,
    ) -> PropertyKey<'a> {
        if let ExprKind::String(text) = key.kind {
            return self.text_key(text);
        }
        if !converts || is_primitive(key) {
            return PropertyKey::Keyed(self.operand(key, until, None));
        }
        let dst = self.out.temporary();
        let src = self.value_in(key, Some(dst));
        self.emit_at(key.start, I::ToPropertyKey { dst, src, object: object.unwrap_or(src) });
        PropertyKey::Keyed(dst)
    }

    /// Evaluates the parts of a name or a member expression, to be used up to the source position `until`.
    /// `is_reused` says that it will be both read and written. The object may be put in `spare`.
    pub(super) fn reference(
        &mut self,
        target: Expr<'a>,
        until: u32,
        is_reused: bool,
        spare: Option<Reg>,
    ) -> Reference<'a> {
        let (object, key) = match target.kind {
            ExprKind::Identifier(name) => return self.name_reference(name, None),
            ExprKind::Member { object, name, .. } => (object, Ok(name)),
            ExprKind::Index { object, key } => (object, Err(key)),
            _ => {
                let object = self.value(target);
                self.throw_error(Intrinsic::ThrowReferenceError, "Invalid left-hand side in assignment");
                return Reference::Property { object, key: PropertyKey::Keyed(object) };
            }
        };
        let is_super = matches!(object.kind, ExprKind::Super);
        self.out.position = target.start;
        let object = if is_super { self.implicit_value(Name::THIS) } else { self.operand(object, until, spare) };
        let key = match key {
            Ok(name) => PropertyKey::Named(self.text(name)),
            Err(key) => self.computed_key(key, Some(object), until, is_reused && !is_super),
        };
        if !is_super {
            return Reference::Property { object, key };
        }
        let (mut key, home) = (self.key_register(key), self.implicit_value(Name::HOME_OBJECT));
        let base = self.intrinsic_value(Intrinsic::GetPrototypeOf, &[R(home)]);
        if is_reused {
            key = self.produce(|dst| I::ToPropertyKey { dst, src: key, object: base });
        }
        Reference::Super { base, key, receiver: object }
    }

    pub(super) fn get(&mut self, dst: Reg, object: Reg, key: PropertyKey<'a>) {
        let instruction = match key {
            PropertyKey::Named(name) => I::GetNamed { dst, object, site: self.out.named_site(name) },
            PropertyKey::Keyed(key) => I::GetKeyed { dst, object, key, site: self.out.keyed_site() },
        };
        self.emit(instruction);
    }

    pub(super) fn get_named(&mut self, object: Reg, name: &'a [u8]) -> Reg {
        let dst = self.out.temporary();
        self.get(dst, object, PropertyKey::Named(name));
        dst
    }

    pub(super) fn define(&mut self, object: Reg, key: PropertyKey<'a>, value: Reg) {
        let instruction = match key {
            PropertyKey::Named(name) => I::DefineNamed { object, site: self.out.named_site(name), value },
            PropertyKey::Keyed(key) => I::DefineKeyed { object, key, site: self.out.keyed_site(), value },
        };
        self.emit(instruction);
    }

    pub(super) fn load(&mut self, dst: Reg, reference: Reference<'a>, at: u32) {
        self.out.position = at;
        self.load_for(dst, reference, false);
    }

    pub(super) fn load_for(&mut self, dst: Reg, reference: Reference<'a>, for_typeof: bool) {
        match reference {
            Reference::Variable(binding) => self.load_variable(dst, binding, for_typeof),
            Reference::Dynamic { base, binding } => {
                let arguments = [R(base), T(self.text(binding.name)), Flag(self.is_strict)];
                self.on_base(
                    base,
                    |this| this.intrinsic_into(dst, Intrinsic::GetBinding, &arguments),
                    |this| this.load_variable(dst, binding, for_typeof),
                );
            }
            Reference::Property { object, key } => self.get(dst, object, key),
            Reference::Super { base, key, receiver } => {
                self.intrinsic_into(dst, Intrinsic::GetSuper, &[R(base), R(key), R(receiver)]);
            }
        }
    }

    pub(super) fn store(&mut self, reference: Reference<'a>, value: Reg, at: u32) {
        self.out.position = at;
        let strict = Flag(self.is_strict);
        match reference {
            Reference::Variable(binding) => self.assign(binding, value),
            Reference::Dynamic { base, binding } => {
                let arguments = [R(base), T(self.text(binding.name)), R(value), strict];
                self.on_base(
                    base,
                    |this| this.intrinsic(Intrinsic::SetBinding, &arguments),
                    |this| this.assign(binding, value),
                );
            }
            Reference::Property { object, key } if self.is_in_sloppy_function_class() => {
                let key = self.key_register(key);
                self.intrinsic(Intrinsic::SetStrictly, &[R(object), R(key), R(value)]);
            }
            Reference::Property { object, key: PropertyKey::Named(name) } => {
                let site = self.out.named_site(name);
                self.emit(I::SetNamed { object, site, value });
            }
            Reference::Property { object, key: PropertyKey::Keyed(key) } => {
                let site = self.out.keyed_site();
                self.emit(I::SetKeyed { object, key, site, value });
            }
            Reference::Super { base, key, receiver } => {
                self.intrinsic(Intrinsic::SetSuper, &[R(base), R(key), R(receiver), R(value), strict]);
            }
        }
    }

    pub(super) fn delete(&mut self, dst: Reg, operand: Expr<'a>) {
        let reference = match operand.kind {
            ExprKind::Identifier(_) | ExprKind::Member { .. } | ExprKind::Index { .. } => {
                self.reference(operand, operand.end, false, None)
            }
            ExprKind::Chain(inner) => {
                return self
                    .chain(|this| this.delete(dst, inner), |this| this.emit(I::LoadBoolean { dst, value: true }));
            }
            _ => {
                self.effect(operand);
                return self.emit(I::LoadBoolean { dst, value: true });
            }
        };
        self.out.position = operand.start;
        let delete_variable = |this: &mut Self, binding: Binding| match binding.location {
            Location::Global => this.intrinsic_into(dst, Intrinsic::DeleteGlobal, &[T(this.text(binding.name))]),
            _ => this.emit(I::LoadBoolean { dst, value: false }),
        };
        match reference {
            Reference::Variable(binding) => delete_variable(self, binding),
            Reference::Dynamic { base, binding } => {
                let arguments = [R(base), T(self.text(binding.name)), Flag(false)];
                let delete_property = |this: &mut Self| this.intrinsic_into(dst, Intrinsic::Delete, &arguments);
                self.on_base(base, delete_property, |this| delete_variable(this, binding));
            }
            Reference::Property { object, key } => {
                let key = self.key_register(key);
                self.intrinsic_into(dst, Intrinsic::Delete, &[R(object), R(key), Flag(self.is_strict)]);
            }
            Reference::Super { .. } => {
                self.throw_error(Intrinsic::ThrowReferenceError, "Unsupported reference to 'super'")
            }
        }
    }
}

impl Reference<'_> {
    /// The register of a variable that can be read and assigned with no checks.
    pub(super) fn plain_register(self) -> Option<Reg> {
        match self {
            Reference::Variable(binding @ Binding { location: Location::Register(reg), .. }) if binding.is_plain() => {
                Some(reg)
            }
            _ => None,
        }
    }
}

impl Binding {
    /// Whether assigning it is only a write.
    pub(super) fn is_plain(self) -> bool {
        self.state == State::Initialized
            && self.location != Location::Global
            && !matches!(self.kind, VariableKind::Const | VariableKind::Import | VariableKind::OwnName)
    }
}
