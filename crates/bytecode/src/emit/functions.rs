//! Closures, and what a function does before and after its statements.

use super::Argument::{Reg as R, Text as T};
use super::builder::add;
use super::patterns::Mode;
use super::scopes::{Environment, Location, Plan, State};
use super::*;
use crate::compile::Body;
use crate::{FunctionInfo, FunctionKind};
use kickdown_syntax::ast::{self, ArgumentsUse, Code, Function, Scope, Signature, Statement, VariableKind};
use rustc_hash::FxHashMap;
use std::ops::Range;

/// The name that an anonymous function gets from where it stands.
#[derive(Clone, Copy)]
pub(super) enum FunctionName<'a> {
    Text(&'a [u8]),
    /// A property key.
    Computed(Reg),
}

pub(crate) fn lazy_function(unit: Unit, outer: Option<ScopeLink>, name: &Text) -> Result<Bytecode> {
    let Some(signature) = &unit.tree.signature else { unreachable!("the tree is a function's") };
    emit_function(unit, outer, signature, &unit.tree.code, name)
}

fn emit_function<'a>(
    unit: Unit<'a>,
    outer: Option<ScopeLink>,
    signature: &Signature,
    code: &Code<'a>,
    name: &Text,
) -> Result<Bytecode> {
    let mut emitter = Emitter::new(unit, outer, signature.is_strict);
    emitter.out.position = signature.start;
    emitter.function(signature, code, name);
    emitter.finish()
}

fn kind_of(signature: &Signature) -> FunctionKind {
    match signature.kind {
        ast::FunctionKind::Declaration | ast::FunctionKind::Expression => FunctionKind::Normal,
        ast::FunctionKind::Arrow => FunctionKind::Arrow,
        ast::FunctionKind::Method | ast::FunctionKind::Getter | ast::FunctionKind::Setter => FunctionKind::Method,
        ast::FunctionKind::BaseConstructor => FunctionKind::BaseConstructor,
        ast::FunctionKind::DerivedConstructor => FunctionKind::DerivedConstructor,
    }
}

/// The name of a parameter that is one, with or without a default.
fn plain_parameter(parameter: Expr) -> Option<Name> {
    let target = if let ExprKind::Assign { target, .. } = parameter.kind { target } else { parameter };
    if let ExprKind::Identifier(name) = target.kind { Some(name) } else { None }
}

fn is_super_call(statement: &Statement) -> bool {
    matches!(statement, Statement::Expression(ast::Expression { kind: ExprKind::Call { callee, .. }, .. })
        if matches!(callee.kind, ExprKind::Super))
}

/// What a function's first instructions have loaded.
struct Incoming {
    parameters: Uses,
    new_target: Option<Reg>,
    arguments: Option<Reg>,
    rest: Option<Reg>,
}

impl Unit<'_> {
    /// Describes a function that the emitter makes up.
    pub(super) fn synthetic(
        self,
        kind: FunctionKind,
        span: Range<u32>,
        is_strict: bool,
        bytecode: Bytecode,
    ) -> FunctionInfo {
        let (source, name, body) = (self.source.clone(), Text::from_wtf8(b""), Body::Compiled(Arc::new(bytecode)));
        FunctionInfo { source, span, name, length: 0, kind, is_strict, is_async: false, is_generator: false, body }
    }
}

impl<'a> Emitter<'a> {
    /// The name that a binding gives to a function.
    pub(super) fn binding_text(&self, name: Name) -> &'a [u8] {
        if name == Name::DEFAULT_EXPORT { b"default" } else { self.text(name) }
    }

    /// As `value_into`, but an anonymous function or class gets `name`.
    pub(super) fn named_into(&mut self, expression: Expr<'a>, name: FunctionName<'a>, dst: Reg) {
        match expression.kind {
            ExprKind::Function(function) => self.closure(dst, function, name, None),
            ExprKind::Class(class) if !self.has_failed() => self.with_temporaries(|this| this.class(dst, class, name)),
            _ => self.value_into(expression, dst),
        }
    }

    pub(super) fn named_value(&mut self, expression: Expr<'a>, name: FunctionName<'a>) -> Reg {
        self.existing_register(expression).unwrap_or_else(|| {
            let dst = self.out.temporary();
            self.named_into(expression, name, dst);
            dst
        })
    }

    /// Keeps the error from emitting an inner function.
    pub(super) fn or_fail(&mut self, result: Result<Bytecode>) -> Bytecode {
        result.unwrap_or_else(|error| {
            self.error.get_or_insert(error);
            Bytecode::default()
        })
    }

    pub(super) fn function_info(
        &mut self,
        function: &Function<'a>,
        name: Text,
        environment: &Environment,
    ) -> FunctionInfo {
        let (signature, outer) = (&function.signature, self.scopes.link(environment));
        let Signature { start, end, parameters_start, is_strict, is_async, is_generator, .. } = *signature;
        let body = match function.code {
            Some(code) if !self.has_failed() => {
                Body::Compiled(Arc::new(self.or_fail(emit_function(self.unit, outer, signature, code, &name))))
            }
            _ => Body::Lazy {
                outline: self.unit.tree.outline.clone(),
                parameters_start,
                outer,
                compiled: Default::default(),
            },
        };
        let (source, length) = (self.unit.source.clone(), signature.length.try_into().unwrap_or(u16::MAX));
        FunctionInfo {
            source,
            span: start..end,
            name,
            length,
            kind: kind_of(signature),
            is_strict,
            is_async,
            is_generator,
            body,
        }
    }

    pub(super) fn new_closure(&mut self, dst: Reg, info: FunctionInfo, context: Reg) {
        let function = add(&mut self.out.functions, Arc::new(info));
        self.emit(I::NewClosure { dst, context, function });
    }

    /// Makes a closure over `home`, or else the current scope.
    pub(super) fn closure(
        &mut self,
        dst: Reg,
        function: &Function<'a>,
        name: FunctionName<'a>,
        home: Option<&Environment>,
    ) {
        let name = function.signature.name.map_or(name, |own| FunctionName::Text(self.text(own)));
        let prefix: &[u8] = match function.signature.kind {
            ast::FunctionKind::Getter => b"get ",
            ast::FunctionKind::Setter => b"set ",
            _ => b"",
        };
        let text = match name {
            FunctionName::Text(text) if prefix.is_empty() => Text::from_wtf8(text),
            FunctionName::Text(text) => Text::from_wtf8(&[prefix, text].concat()),
            FunctionName::Computed(_) => Text::from_wtf8(b""),
        };
        let environment = home.cloned().unwrap_or_else(|| self.scopes.environment());
        let info = self.function_info(function, text, &environment);
        self.new_closure(dst, info, environment.context);
        if let FunctionName::Computed(key) = name {
            self.intrinsic(Intrinsic::SetFunctionName, &[R(dst), R(key), T(prefix)]);
        }
    }

    pub(super) fn load_new_target(&mut self) -> Reg {
        self.out.header.reads_new_target = true;
        self.produce(|dst| I::LoadNewTarget { dst })
    }

    pub(super) fn require_new(&mut self, new_target: Reg, class_name: &Text) {
        let is_new = self.out.label();
        self.out.jump_if_undefined(new_target, false, is_new);
        self.throw_error(
            Intrinsic::ThrowTypeError,
            &format!("Class constructor {class_name} cannot be invoked without 'new'"),
        );
        self.out.bind(is_new);
    }

    fn load_incoming(&mut self, signature: &Signature, code: &Code<'a>) -> Incoming {
        let has_rest = code.parameters.last().is_some_and(|last| last.is_spread());
        let parameters = self.out.temporaries(code.parameters.len() - usize::from(has_rest));
        self.out.header.parameter_count = parameters.count;
        let declares = |name| code.scope.variables.iter().any(|v| v.name == name && v.kind == VariableKind::Implicit);
        let mut new_target = None;
        if signature.is_async || signature.is_generator {
            self.enter_coroutine(signature.is_async, signature.is_generator);
        } else if declares(Name::NEW_TARGET) {
            new_target = Some(self.load_new_target());
        }
        let mapped = !signature.is_strict && code.body_scope.is_none();
        let arguments = declares(Name::ARGUMENTS).then(|| self.produce(|dst| I::CreateArguments { dst, mapped }));
        // A suspended function keeps the object, but not the arguments that it was called with.
        self.out.header.only_reads_arguments = code.arguments == ArgumentsUse::OnlyRead && self.coroutine.is_none();
        let rest = has_rest.then(|| self.produce(|dst| I::CreateRest { dst, first: parameters.count }));
        Incoming { parameters, new_target, arguments, rest }
    }

    fn function(&mut self, signature: &Signature, code: &Code<'a>, name: &Text) {
        let incoming = self.load_incoming(signature, code);
        let kind = kind_of(signature);
        if let (FunctionKind::BaseConstructor | FunctionKind::DerivedConstructor, Some(new_target)) =
            (kind, incoming.new_target)
        {
            self.require_new(new_target, name);
        }
        let whole = |this: &mut Self| {
            this.enter_function_scope(kind, code, &incoming);
            if kind == FunctionKind::BaseConstructor {
                this.initialize_fields(Reg::THIS);
            }
            this.bind_parameters(code, &incoming);
            if let Some(scope) = &code.body_scope {
                this.enter_var_scope(scope, scope.variables.iter().map(Plan::of).collect());
            }
            this.hoist_functions(code.body);
            if signature.is_generator {
                this.start_generator();
            }
            if kind == FunctionKind::DerivedConstructor {
                return this.derived_constructor_body(code.body);
            }
            this.statements(code.body);
            this.return_statement(None);
        };
        if signature.is_async && !signature.is_generator { self.async_function_body(whole) } else { whole(self) }
    }

    /// Opens a scope that holds `var`s, and gives them their first values.
    pub(super) fn enter_var_scope(&mut self, scope: &Scope<'a>, plans: Vec<Plan>) {
        let index = self.scopes.depth();
        let parameter_scope = self.scopes.var_scope.replace(index);
        self.scopes.block_functions = scope.block_functions;
        let variables: Vec<_> = plans.iter().map(|plan| plan.variable).collect();
        self.enter_planned_scope(plans, false);
        for variable in variables {
            self.with_temporaries(|this| {
                if variable.name == Name::EVAL_VARIABLES {
                    let (object, null) = (this.out.temporary(), this.produce(|dst| I::LoadNull { dst }));
                    this.object(object, &[]);
                    this.intrinsic(Intrinsic::SetLiteralPrototype, &[R(object), R(null)]);
                    this.initialize(variable.name, object);
                } else if variable.kind == VariableKind::Var {
                    let binding = this.binding(variable.name);
                    let parameter = parameter_scope.and_then(|scope| this.scopes.binding_in(scope, variable.name));
                    if let Some(parameter) = parameter.filter(|parameter| parameter.kind != VariableKind::OwnName) {
                        let value = this.variable_value(parameter, None);
                        this.write(binding, value);
                    } else if let (Location::Register(dst), false) = (binding.location, variable.is_written_first) {
                        this.emit(I::LoadUndefined { dst });
                    }
                }
            });
        }
    }

    fn enter_function_scope(&mut self, kind: FunctionKind, code: &Code<'a>, incoming: &Incoming) {
        let named = code.parameters.iter().zip(incoming.parameters.iter());
        let mut registers: FxHashMap<_, _> =
            named.filter_map(|(parameter, reg)| Some((plain_parameter(parameter)?, reg))).collect();
        if let (Some(ExprKind::Spread(rest)), Some(reg)) = (code.parameters.last().map(|last| last.kind), incoming.rest)
        {
            registers.extend(plain_parameter(rest).map(|name| (name, reg)));
        }
        let (is_derived, is_simple) = (kind == FunctionKind::DerivedConstructor, code.body_scope.is_none());
        let mut plans: Vec<_> = code.scope.variables.iter().map(Plan::of).collect();
        let mut implicit = Vec::new();
        for plan in &mut plans {
            let name = plan.variable.name;
            match (plan.variable.kind, name) {
                (VariableKind::Parameter, _) => {
                    (plan.register, plan.starts_as_hole, plan.is_lexical) =
                        (registers.get(&name).copied(), !is_simple, !is_simple);
                    continue;
                }
                (VariableKind::Implicit, Name::THIS) if is_derived => plan.starts_as_hole = true,
                (VariableKind::Implicit, Name::THIS) => {
                    if !self.is_strict {
                        self.emit(I::CoerceThis { dst: Reg::THIS, src: Reg::THIS });
                    }
                    plan.register = Some(Reg::THIS);
                }
                (VariableKind::Implicit, Name::NEW_TARGET) => {
                    plan.register =
                        Some(incoming.new_target.unwrap_or_else(|| self.produce(|dst| I::LoadUndefined { dst })));
                }
                (VariableKind::Implicit, Name::ARGUMENTS) => {
                    (plan.register, plan.is_lexical) = (incoming.arguments, !is_simple)
                }
                (VariableKind::Implicit, Name::CALLEE) | (VariableKind::OwnName, _) => {
                    plan.register = Some(Reg::CALLEE)
                }
                _ => {}
            }
            implicit.extend(plan.register.map(|reg| (name, reg)));
        }
        self.enter_var_scope(&code.scope, plans);
        for (name, value) in implicit {
            self.initialize(name, value);
        }
    }

    fn bind_parameters(&mut self, code: &Code<'a>, incoming: &Incoming) {
        let parameters = code.parameters.iter().zip(incoming.parameters.iter().chain(incoming.rest));
        if code.body_scope.is_some() {
            return parameters.for_each(|(parameter, value)| self.bind(parameter, value, Mode::Initialize));
        }
        // Of the parameters that share a name, the last one has it.
        let last: FxHashMap<_, _> =
            parameters.clone().map(|(parameter, reg)| (plain_parameter(parameter), reg)).collect();
        let mut slots = Vec::new();
        for (parameter, reg) in parameters {
            let name = plain_parameter(parameter).filter(|&name| last[&Some(name)] == reg);
            if let Some(name) = name {
                self.initialize(name, reg);
            }
            if code.arguments == ArgumentsUse::Aliased {
                let location = name.map(|name| self.binding(name).location);
                slots.push(Constant::Number(if let Some(Location::Slot(slot)) = location {
                    slot.slot.into()
                } else {
                    -1.0
                }));
            }
        }
        if let Some(arguments) = incoming.arguments.filter(|_| !slots.is_empty()) {
            let (elements, site) = (add(&mut self.out.constant_arrays, slots.into()), self.out.array_site());
            let slots = self.produce(|dst| I::NewConstantArray { dst, elements, site });
            self.intrinsic(Intrinsic::MapArguments, &[R(arguments), R(self.scopes.environment().context), R(slots)]);
        }
    }

    fn derived_constructor_body(&mut self, body: &[Statement<'a>]) {
        let (result, unsure) = (self.out.temporary(), self.binding(Name::THIS));
        let uses = |statement: &Statement| matches!(statement, Statement::Declaration(declaration) if declaration.kind.is_using());
        let exits = self.intercept_exits(result, |this| {
            match body.iter().position(is_super_call).filter(|&index| !body[..index].iter().any(uses)) {
                Some(index) => {
                    this.statements(&body[..=index]);
                    this.mark_initialized(Name::THIS);
                    this.statements(&body[index + 1..]);
                }
                None => this.statements(body),
            }
            let src = this.implicit_value(Name::THIS);
            this.emit(I::Return { src });
        });
        // The checks of a returned value stand outside every `try` in the body.
        for (_, label) in exits {
            let [is_object, is_undefined] = [(); 2].map(|()| self.out.label());
            self.out.bind(label);
            self.out.jump_if_object(result, true, is_object);
            self.out.jump_if_undefined(result, true, is_undefined);
            self.throw_error(Intrinsic::ThrowTypeError, "Derived constructors may only return an object or undefined");
            self.out.bind(is_undefined);
            self.load_variable(result, scopes::Binding { state: State::MaybeHole, ..unsure }, false);
            self.out.bind(is_object);
            self.emit(I::Return { src: result });
        }
    }
}
