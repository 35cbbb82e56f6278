//! Calls of every kind.

use super::Argument::{Int, Reg as R};
use super::builder::add;
use super::references::{PropertyKey, Reference, position_of};
use super::*;
use crate::TemplateString;
use kickdown_syntax::ast::{Context, Template, applies_arguments};

/// A call with more arguments passes them in an array.
const MAX_REGISTER_ARGUMENTS: usize = 1024;

#[derive(Clone, Copy)]
struct Callee {
    function: Reg,
    receiver: Option<Reg>,
}

#[derive(Clone, Copy)]
pub(super) enum Arguments {
    Registers(Uses),
    Array(Reg),
}

impl<'a> Emitter<'a> {
    fn callee(&mut self, expression: Expr<'a>, until: u32, spare: Option<Reg>) -> Callee {
        match expression.kind {
            ExprKind::Member { .. } | ExprKind::Index { .. } => {
                let reference = self.reference(expression, until, false, spare);
                let function = self.out.temporary();
                self.load(function, reference, position_of(expression));
                let receiver = match reference {
                    Reference::Property { object, .. } | Reference::Super { receiver: object, .. } => Some(object),
                    _ => None,
                };
                Callee { function, receiver }
            }
            ExprKind::Identifier(name) if self.resolve(name).objects.iter().any(|&(_, is_with)| is_with) => {
                let (function, receiver) = (self.out.temporary(), Some(self.out.temporary()));
                let reference = self.name_reference(name, receiver);
                self.load(function, reference, expression.start);
                Callee { function, receiver }
            }
            ExprKind::Optional(inner) => {
                let callee = self.callee(inner, until, spare);
                self.leave_chain_if_nullish(callee.function);
                callee
            }
            ExprKind::Chain(inner) if matches!(inner.kind, ExprKind::Member { .. } | ExprKind::Index { .. }) => {
                let (function, receiver) = (self.out.temporary(), self.out.temporary());
                let complete = |this: &mut Self| {
                    let callee = this.callee(inner, until, None);
                    this.copy(function, callee.function);
                    this.copy(receiver, callee.receiver.unwrap_or(function));
                };
                self.chain(complete, |this| {
                    [function, receiver].into_iter().for_each(|dst| this.emit(I::LoadUndefined { dst }))
                });
                Callee { function, receiver: Some(receiver) }
            }
            _ => Callee { function: self.operand(expression, until, spare), receiver: None },
        }
    }

    fn arguments(&mut self, arguments: &[Expr<'a>]) -> Arguments {
        if arguments.len() <= MAX_REGISTER_ARGUMENTS && !arguments.iter().any(|argument| argument.is_spread()) {
            return Arguments::Registers(self.consecutive(arguments));
        }
        let array = self.out.temporary();
        self.array(array, arguments);
        Arguments::Array(array)
    }

    fn invoke(&mut self, dst: Reg, Callee { function: callee, receiver }: Callee, arguments: Arguments, subject: Expr) {
        self.out.position = position_of(subject);
        self.out.subject = subject.start..subject.end;
        match (arguments, receiver) {
            (Arguments::Registers(args), Some(receiver)) => self.call_method(dst, callee, receiver, args),
            (Arguments::Registers(args), None) => {
                let site = self.out.call_site();
                self.emit(I::Call { dst, callee, args, site });
            }
            (Arguments::Array(array), _) => {
                let receiver = receiver.unwrap_or_else(|| self.produce(|dst| I::LoadUndefined { dst }));
                self.intrinsic_into(dst, Intrinsic::CallSpread, &[R(callee), R(receiver), R(array)]);
            }
        }
        self.out.subject = 0..0;
    }

    pub(super) fn call_method(&mut self, dst: Reg, callee: Reg, receiver: Reg, args: Uses) {
        let site = self.out.call_site();
        self.emit(I::CallMethod { dst, callee, receiver, args, site });
    }

    pub(super) fn call(&mut self, dst: Reg, subject: Expr<'a>, arguments: &[Expr<'a>], end: u32) {
        if let ExprKind::Super = subject.kind {
            return self.super_call(dst, subject.start, |this| this.arguments(arguments));
        }
        let callee = self.callee(subject, end, Some(dst));
        if self.out.header.only_reads_arguments
            && applies_arguments(subject, arguments)
            && self.binding(Name::ARGUMENTS).kind == kickdown_syntax::ast::VariableKind::Implicit
            && let (Some(function), Some(list)) = (callee.receiver, self.existing_register(arguments[1]))
        {
            let (receiver, site) = (self.value(arguments[0]), self.out.call_site());
            let call = I::CallApply { dst, apply: callee.function, function, receiver, arguments: list, site };
            return self.emit_about(position_of(subject), subject, call);
        }
        let arguments = self.arguments(arguments);
        self.invoke(dst, callee, arguments, subject);
    }

    pub(super) fn eval_call(&mut self, dst: Reg, call: Expr<'a>, context: Context) {
        let ExprKind::Call { callee: subject, arguments } = call.kind else { return self.value_into(call, dst) };
        let (callee, arguments) = (self.callee(subject, call.end, None), self.arguments(arguments));
        let (ordinary, end) = (self.out.label(), self.out.label());
        self.out.position = call.start;
        let source = self.intrinsic_value(Intrinsic::IsEval, &[R(callee.function)]);
        self.out.jump_if_truthy(source, false, ordinary);
        match arguments {
            Arguments::Registers(Uses { count: 0, .. }) => self.emit(I::LoadUndefined { dst: source }),
            Arguments::Registers(args) => self.copy(source, args.first),
            Arguments::Array(array) => {
                self.emit(I::LoadInt { dst: source, value: 0 });
                self.get(source, array, PropertyKey::Keyed(source));
            }
        }
        let environment = self.scopes.environment();
        let site = add(&mut self.out.eval_sites, EvalSite { outer: self.scopes.link(&environment), context });
        self.intrinsic_into(
            dst,
            Intrinsic::DirectEval,
            &[R(Reg::CALLEE), R(environment.context), Int(site), R(source)],
        );
        self.out.jump(end);
        self.out.bind(ordinary);
        self.invoke(dst, callee, arguments, subject);
        self.out.bind(end);
    }

    fn construct(&mut self, dst: Reg, callee: Reg, new_target: Reg, arguments: Arguments) {
        match arguments {
            Arguments::Registers(args) => {
                let site = self.out.call_site();
                self.emit(I::Construct { dst, callee, new_target, args, site });
            }
            Arguments::Array(array) => {
                self.intrinsic_into(dst, Intrinsic::ConstructSpread, &[R(callee), R(new_target), R(array)]);
            }
        }
    }

    pub(super) fn new_expression(&mut self, dst: Reg, whole: Expr<'a>, subject: Expr<'a>, arguments: &[Expr<'a>]) {
        let (callee, arguments) = (self.operand(subject, whole.end, Some(dst)), self.arguments(arguments));
        (self.out.position, self.out.subject) = (whole.start, subject.start..subject.end);
        self.construct(dst, callee, callee, arguments);
        self.out.subject = 0..0;
    }

    /// Constructs with the parent of the class constructor `constructor`.
    pub(super) fn construct_parent(
        &mut self,
        constructor: Reg,
        new_target: Reg,
        arguments: impl FnOnce(&mut Self) -> Arguments,
    ) -> Reg {
        let at = self.out.position;
        let parent = self.intrinsic_value(Intrinsic::GetPrototypeOf, &[R(constructor)]);
        let arguments = arguments(self);
        self.out.position = at;
        self.construct(parent, parent, new_target, arguments);
        parent
    }

    fn super_call(&mut self, dst: Reg, at: u32, arguments: impl FnOnce(&mut Self) -> Arguments) {
        self.out.position = at;
        let (constructor, new_target) = (self.implicit_value(Name::CALLEE), self.implicit_value(Name::NEW_TARGET));
        let object = self.construct_parent(constructor, new_target, arguments);
        let (this, previous, is_first) = (self.binding(Name::THIS), self.out.temporary(), self.out.label());
        self.load_unchecked(previous, this);
        self.out.jump_if_hole(previous, true, is_first);
        self.throw_error(Intrinsic::ThrowReferenceError, "Super constructor may only be called once");
        self.out.bind(is_first);
        self.write(this, object);
        self.initialize_fields(object);
        self.copy(dst, object);
    }

    pub(super) fn tagged_template(&mut self, dst: Reg, tag: Expr<'a>, template: &Template<'a>, end: u32) {
        let callee = self.callee(tag, end, Some(dst));
        let strings = template
            .parts
            .iter()
            .map(|part| TemplateString { cooked: part.cooked.map(Text::from_wtf8), raw: Text::from_wtf8(part.raw) });
        let index = add(&mut self.out.templates, strings.collect());
        let args = self.out.temporaries(template.parts.len());
        self.intrinsic_into(args.first, Intrinsic::TemplateObject, &[R(Reg::CALLEE), Int(index)]);
        template.substitutions.iter().zip(args.iter().skip(1)).for_each(|(item, dst)| self.value_into(item, dst));
        self.invoke(dst, callee, Arguments::Registers(args), tag);
    }

    pub(super) fn dynamic_import(&mut self, dst: Reg, specifier: Expr<'a>, options: Option<Expr<'a>>) {
        let specifier = self.operand(specifier, options.map_or(0, |options| options.end), None);
        let options = match options {
            Some(options) => self.value(options),
            None => self.produce(|dst| I::LoadUndefined { dst }),
        };
        self.intrinsic_into(dst, Intrinsic::DynamicImport, &[R(Reg::CALLEE), R(specifier), R(options)]);
    }
}
