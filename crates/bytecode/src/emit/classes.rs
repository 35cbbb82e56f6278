//! Classes.
//!
//! Each side of a class, instance and static, may have a small context of its own. It holds the home object, the
//! function that initializes fields, and what that function needs: computed keys and private methods. Only the
//! functions that use these close over it.

use super::Argument::{Reg as R, Text as T};
use super::builder::add;
use super::calls::Arguments;
use super::functions::FunctionName;
use super::references::PropertyKey;
use super::scopes::{Environment, Location, Plan};
use super::*;
use crate::{ContextLayout, FunctionInfo, FunctionKind};
use kickdown_syntax::ast::{self, Class, Key, Member, MemberKind, Scope};
use rustc_hash::FxHashMap;

const HOME_SLOT: u32 = 0;
const INITIALIZER_SLOT: u32 = 1;
const FIRST_MEMBER_SLOT: u32 = 2;

/// Whether the member leaves something in its side's context for the initializer.
fn has_slot(member: &Member) -> bool {
    matches!(member.kind, MemberKind::Field(Key::Computed(_), _) | MemberKind::Method(Key::Private(_), _))
}

fn needs_initializer(member: &Member) -> bool {
    has_slot(member) || !matches!(member.kind, MemberKind::Method(..))
}

struct Side<'a> {
    members: Vec<&'a Member<'a>>,
    environment: Environment,
    has_home: bool,
    has_initializer: bool,
    next_slot: u32,
}

impl<'a> Emitter<'a> {
    /// A scope for some closures alone, with a slot for each name and `unnamed` more.
    pub(super) fn home_scope(&mut self, names: &[Name], unnamed: u32, is_class: bool) -> Environment {
        let (mut scope, mut context) = (self.scopes.new_saved_scope(), self.scopes.environment().context);
        for &name in names {
            scope.add(self.text(name), &Plan::hidden(name));
        }
        scope.slot_count += unnamed;
        scope.is_class = is_class;
        if scope.slot_count > 0 {
            let layout = add(&mut self.out.contexts, ContextLayout { slot_count: scope.slot_count, lexical_count: 0 });
            context = self.produce(|dst| I::NewContext { dst, parent: context, layout });
        }
        Environment { scope: Some(Arc::new(scope)), context }
    }

    fn side(&mut self, class: &Class<'a>, is_static: bool) -> Side<'a> {
        let members: Vec<_> = class.members.iter().filter(|member| member.is_static == is_static).collect();
        let has_initializer = members.iter().any(|member| needs_initializer(member));
        let methods =
            members.iter().filter_map(|m| if let MemberKind::Method(_, method) = m.kind { Some(method) } else { None });
        let mut functions = methods.chain(class.constructor.filter(|_| !is_static));
        let has_home = has_initializer || functions.any(|function| function.signature.uses_home_object);
        let names = &[Name::HOME_OBJECT, Name::INITIALIZER][..usize::from(has_home) + usize::from(has_initializer)];
        let environment = self.home_scope(names, members.iter().filter(|member| has_slot(member)).count() as u32, true);
        Side { members, environment, has_home, has_initializer, next_slot: FIRST_MEMBER_SLOT }
    }

    pub(super) fn class(&mut self, dst: Reg, class: &Class<'a>, name: FunctionName<'a>) {
        let constructor = self.out.scratch(dst);
        let was_strict = std::mem::replace(&mut self.is_strict, true);
        self.enter_scope(&class.scope);
        let prototype = self.out.temporary();
        match class.heritage {
            Some(heritage) => self.value_into(heritage, prototype),
            None => self.emit(I::LoadHole { dst: prototype }),
        }
        self.enter_scope(&class.private_scope);
        for variable in class.private_scope.variables {
            let key = self.with_temporaries(|this| {
                this.intrinsic_value(Intrinsic::NewPrivateName, &[T(this.text(variable.name))])
            });
            self.initialize(variable.name, key);
        }
        // Without computed keys, nothing can run a method before the class is complete.
        let is_computed = |m: &Member| {
            matches!(m.kind, MemberKind::Method(Key::Computed(_), _) | MemberKind::Field(Key::Computed(_), _))
        };
        if let Some(own) = class.name.filter(|_| !class.members.iter().any(is_computed)) {
            self.mark_initialized(own);
        }

        let mut sides = [self.side(class, false), self.side(class, true)];
        self.class_constructor(constructor, class, name, &sides[0].environment);
        self.out.position = class.heritage.map_or(class.start, |heritage| heritage.start);
        self.intrinsic_into(prototype, Intrinsic::DefineClass, &[R(constructor), R(prototype)]);
        let homes = [prototype, constructor];
        for (side, value) in sides.iter().zip(homes).filter(|(side, _)| side.has_home) {
            self.emit(I::InitSlot { context: side.environment.context, slot: HOME_SLOT, value });
        }
        for member in class.members {
            let index = usize::from(member.is_static);
            self.with_temporaries(|this| this.class_member(member, &mut sides[index], homes[index]));
        }
        if let Some(own) = class.name {
            self.initialize(own, constructor);
        }
        for (side, is_static) in sides.iter().zip([false, true]).filter(|(side, _)| side.has_initializer) {
            let (info, context) = (self.initializer(side, class), side.environment.context);
            self.new_closure(prototype, info, context);
            match is_static {
                true => self.call_method(prototype, prototype, constructor, Uses::NONE),
                false => self.emit(I::InitSlot { context, slot: INITIALIZER_SLOT, value: prototype }),
            }
        }
        self.leave_scope();
        self.leave_scope();
        self.is_strict = was_strict;
        self.copy(dst, constructor);
    }

    fn class_constructor(&mut self, dst: Reg, class: &Class<'a>, name: FunctionName<'a>, environment: &Environment) {
        let name = class.name.map_or(name, |own| FunctionName::Text(self.text(own)));
        let text = Text::from_wtf8(if let FunctionName::Text(text) = name { text } else { b"" });
        let span = class.start..class.end;
        let info = match class.constructor {
            Some(function) => FunctionInfo { span, ..self.function_info(function, text, environment) },
            None => {
                let kind = if class.heritage.is_some() {
                    FunctionKind::DerivedConstructor
                } else {
                    FunctionKind::BaseConstructor
                };
                let mut inner = Emitter::new(self.unit, self.scopes.link(environment), true);
                inner.out.position = class.start;
                inner.default_constructor(kind, &text);
                FunctionInfo { name: text, ..self.unit.synthetic(kind, span, true, self.or_fail(inner.finish())) }
            }
        };
        self.new_closure(dst, info, environment.context);
        if let FunctionName::Computed(key) = name {
            self.intrinsic(Intrinsic::SetFunctionName, &[R(dst), R(key), T(b"")]);
        }
    }

    fn default_constructor(&mut self, kind: FunctionKind, name: &Text) {
        let new_target = self.load_new_target();
        let rest =
            (kind == FunctionKind::DerivedConstructor).then(|| self.produce(|dst| I::CreateRest { dst, first: 0 }));
        self.require_new(new_target, name);
        let src =
            rest.map_or(Reg::THIS, |rest| self.construct_parent(Reg::CALLEE, new_target, |_| Arguments::Array(rest)));
        self.initialize_fields(src);
        self.emit(I::Return { src });
    }

    /// Runs the enclosing class's initializer, if it has one, on a new instance.
    pub(super) fn initialize_fields(&mut self, instance: Reg) {
        if self.binding(Name::INITIALIZER).location != Location::Global {
            self.with_temporaries(|this| {
                let initializer = this.implicit_value(Name::INITIALIZER);
                this.call_method(initializer, initializer, instance, Uses::NONE);
            });
        }
    }

    fn class_member(&mut self, member: &Member<'a>, side: &mut Side<'a>, home: Reg) {
        let value = match member.kind {
            MemberKind::Method(Key::Private(name), method) => {
                let (dst, environment) = (self.out.temporary(), Some(&side.environment));
                self.closure(
                    dst,
                    method,
                    FunctionName::Text(self.text(name)),
                    environment.filter(|_| method.signature.uses_home_object),
                );
                dst
            }
            MemberKind::Method(key, method) => {
                return self.define_method(home, key, method, Some(&side.environment), false);
            }
            MemberKind::Field(key @ Key::Computed(_), _) => {
                let key = self.property_key(key, 0);
                self.key_register(key)
            }
            MemberKind::Field(..) | MemberKind::StaticBlock(..) => return,
        };
        self.emit(I::InitSlot { context: side.environment.context, slot: side.next_slot, value });
        side.next_slot += 1;
    }

    /// The method that adds one side's private methods and fields to its receiver, and runs its static blocks.
    fn initializer(&mut self, side: &Side<'a>, class: &Class<'a>) -> FunctionInfo {
        let mut inner = Emitter::new(self.unit, self.scopes.link(&side.environment), true);
        inner.out.position = class.start;
        inner.out.set_owner(Reg::THIS, Some(Name::THIS));
        let mut slots = FIRST_MEMBER_SLOT..;
        let members: Vec<_> =
            side.members.iter().map(|m| (m.kind, if has_slot(m) { slots.next() } else { None })).collect();
        inner.add_private_methods(&members);
        for &(member, slot) in &members {
            inner.with_temporaries(|this| match member {
                MemberKind::Field(key, value) => this.field(key, slot, value),
                MemberKind::StaticBlock(scope, body) => this.in_initializer_scope(&scope, |this| {
                    this.hoist_functions(body);
                    this.statements(body);
                }),
                MemberKind::Method(..) => {}
            });
        }
        inner.return_statement(None);
        self.unit.synthetic(FunctionKind::Method, class.start..class.end, true, self.or_fail(inner.finish()))
    }

    /// The value in a slot of the initializer's context, or `undefined`.
    fn member_slot(&mut self, slot: Option<u32>) -> Reg {
        self.produce(|dst| {
            slot.map_or(I::LoadUndefined { dst }, |slot| I::LoadSlot { dst, context: Reg::CONTEXT, depth: 0, slot })
        })
    }

    fn add_private_methods(&mut self, members: &[(MemberKind<'a>, Option<u32>)]) {
        let methods = members.iter().filter_map(|&(member, slot)| match member {
            MemberKind::Method(Key::Private(name), method) => Some((name, method.signature.kind, slot)),
            _ => None,
        });
        let mut accessors = FxHashMap::<Name, [Option<u32>; 2]>::default();
        for (name, kind, slot) in methods.clone().filter(|method| method.1 != ast::FunctionKind::Method) {
            accessors.entry(name).or_default()[usize::from(kind == ast::FunctionKind::Setter)] = slot;
        }
        for (name, kind, slot) in methods {
            self.with_temporaries(|this| {
                if kind == ast::FunctionKind::Method {
                    let (key, method) = (this.implicit_value(name), this.member_slot(slot));
                    this.intrinsic(Intrinsic::AddPrivateMethod, &[R(Reg::THIS), R(key), R(method)]);
                } else if let Some(pair) = accessors.remove(&name) {
                    let (key, [getter, setter]) = (this.implicit_value(name), pair.map(|slot| this.member_slot(slot)));
                    this.intrinsic(Intrinsic::AddPrivateAccessor, &[R(Reg::THIS), R(key), R(getter), R(setter)]);
                }
            });
        }
    }

    fn field(&mut self, key: Key<'a>, slot: Option<u32>, value: Option<(Scope<'a>, Expr<'a>)>) {
        let evaluated =
            if slot.is_some() { PropertyKey::Keyed(self.member_slot(slot)) } else { self.property_key(key, 0) };
        let dst = self.out.temporary();
        match value {
            Some((scope, value)) => {
                self.in_initializer_scope(&scope, |this| this.named_into(value, this.name_for(key, evaluated), dst))
            }
            None => self.emit(I::LoadUndefined { dst }),
        }
        self.define(Reg::THIS, evaluated, dst);
    }

    fn in_initializer_scope(&mut self, scope: &Scope<'a>, body: impl FnOnce(&mut Self)) {
        let plan = |variable: &ast::Variable| Plan {
            register: (variable.name == Name::THIS).then_some(Reg::THIS),
            ..Plan::of(variable)
        };
        self.scopes.var_scope = None;
        self.enter_var_scope(scope, scope.variables.iter().map(plan).collect());
        for variable in scope.variables.iter().filter(|variable| variable.kind == ast::VariableKind::Implicit) {
            let value =
                if variable.name == Name::THIS { Reg::THIS } else { self.produce(|dst| I::LoadUndefined { dst }) };
            self.initialize(variable.name, value);
        }
        body(self);
        self.leave_scope();
    }
}
