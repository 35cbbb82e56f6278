//! Statements other than loops and `try`.

use super::Argument::Reg as R;
use super::control::{Control, Exit};
use super::functions::FunctionName;
use super::operators::int_literal;
use super::patterns::Mode;
use super::scopes::Plan;
use super::*;
use kickdown_syntax::ast::{Block, Declaration, DeclarationKind, Statement, Switch};

/// A `switch` gets a table from this many cases on, if at least one entry in `MAX_TABLE_SPARSENESS` is a case.
const MIN_TABLE_CASES: usize = 3;
const MAX_TABLE_SPARSENESS: usize = 10;

/// The value of each case that is not `default`, if they suit a table.
fn table_cases(switch: &Switch) -> Option<Vec<i32>> {
    let values: Vec<_> = switch.cases.iter().filter_map(|case| case.0).map(int_literal).collect::<Option<_>>()?;
    let range = values.iter().max()?.abs_diff(*values.iter().min()?) as usize;
    (values.len() >= MIN_TABLE_CASES && range < values.len() * MAX_TABLE_SPARSENESS).then_some(values)
}

impl<'a> Emitter<'a> {
    pub(super) fn statements(&mut self, list: &[Statement<'a>]) {
        for (index, statement) in list.iter().enumerate() {
            match *statement {
                Statement::Declaration(declaration) if declaration.kind.is_using() => {
                    return self.using_declaration(declaration, &mut |this| this.statements(&list[index + 1..]));
                }
                _ => self.statement(statement),
            }
        }
    }

    /// Emits a `using` declaration around `rest`.
    pub(super) fn using_declaration(
        &mut self,
        Declaration { kind, declarators }: Declaration<'a>,
        rest: &mut dyn FnMut(&mut Self),
    ) {
        let [(target, Some(value)), ref declarators @ ..] = *declarators else { return rest(self) };
        if self.has_failed() {
            return;
        }
        self.with_temporaries(|this| {
            let resource = this.out.temporary();
            this.assigned_into(target, value, resource);
            let rest = &mut |this: &mut Self| this.using_declaration(Declaration { kind, declarators }, rest);
            this.using(target, resource, kind == DeclarationKind::AwaitUsing, rest);
        });
    }

    pub(super) fn statement(&mut self, statement: &Statement<'a>) {
        self.labeled_statement(statement, Vec::new());
    }

    pub(super) fn clear_completion(&mut self) {
        if let Some(dst) = self.completion {
            self.emit(I::LoadUndefined { dst });
        }
    }

    fn labeled_statement(&mut self, statement: &Statement<'a>, mut names: Vec<Name>) {
        if self.has_failed() || !self.out.is_reachable {
            return;
        }
        if let Statement::Labeled(name, body) = *statement {
            names.push(name);
            return self.labeled_statement(body, names);
        }
        let takes_unnamed = matches!(
            statement,
            Statement::For(_) | Statement::ForEach(_) | Statement::DoWhile { .. } | Statement::Switch(_)
        );
        if takes_unnamed || matches!(statement, Statement::If { .. } | Statement::Try { .. } | Statement::With { .. }) {
            self.clear_completion();
        }
        if !takes_unnamed && names.is_empty() {
            return self.with_temporaries(|this| this.bare_statement(statement, names));
        }
        let label = self.out.label();
        self.controls.push(Control::Break { names: names.clone(), label, takes_unnamed });
        self.with_temporaries(|this| this.bare_statement(statement, names));
        self.controls.pop();
        self.out.bind(label);
    }

    fn bare_statement(&mut self, statement: &Statement<'a>, names: Vec<Name>) {
        match *statement {
            Statement::Empty | Statement::Labeled(..) => {}
            Statement::Expression(expression) => match self.completion {
                Some(dst) => self.value_into(expression, dst),
                None => self.effect(expression),
            },
            Statement::Declaration(Declaration { kind, declarators }) => {
                for &(target, value) in declarators {
                    self.with_temporaries(|this| this.declarator(kind, target, value));
                }
            }
            Statement::Function(name, function) => {
                self.export_block_function(name, function.signature.parameters_start)
            }
            Statement::Block(block) => self.block(block),
            Statement::If { arms, otherwise } => self.if_statement(arms, otherwise),
            Statement::For(head) => self.for_statement(head, names),
            Statement::DoWhile { body, test, suspends } => self.do_statement(body, test, suspends, names),
            Statement::ForEach(head) => self.for_each(head, names),
            Statement::Switch(switch) => self.switch_statement(switch),
            Statement::Break(name) => self.jump_statement(true, name),
            Statement::Continue(name) => self.jump_statement(false, name),
            Statement::Return(value) => self.return_statement(value),
            Statement::Throw { value, at } => {
                let src = self.value(value);
                self.emit_at(at, I::Throw { src });
            }
            Statement::Try { block, catch, finally } => self.try_statement(block, catch, finally),
            Statement::With { object, scope, body } => {
                let value = self.value(object);
                let object = self.intrinsic_value(Intrinsic::ToObject, &[R(value)]);
                self.enter_scope(scope);
                self.initialize(Name::WITH_OBJECT, object);
                self.statement(body);
                self.leave_scope();
            }
        }
    }

    pub(super) fn return_statement(&mut self, value: Option<Expr<'a>>) {
        let Some(value) = value else {
            let result = self.produce(|dst| I::LoadUndefined { dst });
            return self.exit(Exit::Return, result);
        };
        let mut result = self.value(value);
        if self.coroutine.as_ref().is_some_and(|coroutine| coroutine.is_async && coroutine.is_generator) {
            let awaited = self.out.scratch(result);
            self.await_into(awaited, result);
            result = awaited;
        }
        self.exit(Exit::Return, result);
    }

    fn declarator(&mut self, kind: DeclarationKind, target: Expr<'a>, value: Option<Expr<'a>>) {
        match (kind, target.kind, value) {
            (DeclarationKind::Var, _, None) => {}
            (DeclarationKind::Var, _, Some(value)) => self.assignment(None, None, target, value),
            (_, ExprKind::Identifier(name), _) => {
                let own = self.unwritten_register(target);
                let result = match (own, value) {
                    (None, Some(value)) => self.assigned_value(target, value, None),
                    (Some(dst), Some(value)) => {
                        // Until it is initialized, nothing can read the variable's register.
                        self.out.set_owner(dst, None);
                        self.assigned_into(target, value, dst);
                        self.out.set_owner(dst, Some(name));
                        dst
                    }
                    (_, None) => {
                        let dst = own.unwrap_or_else(|| self.out.temporary());
                        self.emit(I::LoadUndefined { dst });
                        dst
                    }
                };
                self.initialize(name, result);
            }
            (_, _, Some(value)) => {
                let source = self.value(value);
                let source = self.preserve(source, target.start, target.end);
                self.destructure(target, source, Mode::Initialize, value);
            }
            (_, _, None) => unreachable!("a pattern has an initializer"),
        }
    }

    pub(super) fn block(&mut self, block: &Block<'a>) {
        self.enter_scope(&block.scope);
        self.hoist_functions(block.body);
        self.statements(block.body);
        self.leave_scope();
    }

    /// Initializes the functions that a list of statements declares in the current scope.
    pub(super) fn hoist_functions(&mut self, list: &[Statement<'a>]) {
        for statement in list {
            let Statement::Function(name, function) = *statement else { continue };
            self.with_temporaries(|this| {
                let binding = this.binding(name);
                let dst =
                    if let scopes::Location::Register(reg) = binding.location { reg } else { this.out.temporary() };
                this.closure(dst, function, FunctionName::Text(this.binding_text(name)), None);
                match this.scopes.is_assigned(name) {
                    true => this.write(binding, dst),
                    false => this.initialize(name, dst),
                }
                this.mark_initialized(name);
            });
        }
    }

    fn if_statement(&mut self, arms: &[(Expr<'a>, Statement<'a>)], otherwise: Option<&Statement<'a>>) {
        let end = self.out.label();
        for (index, (test, body)) in arms.iter().enumerate() {
            if let Some(label) = self.direct_jump(body) {
                self.branch(test, true, label);
                continue;
            }
            let next = self.out.label();
            self.branch(test, false, next);
            self.statement(body);
            if index + 1 < arms.len() || otherwise.is_some() {
                self.out.jump(end);
            }
            self.out.bind(next);
        }
        if let Some(otherwise) = otherwise {
            self.statement(otherwise);
        }
        self.out.bind(end);
    }

    fn switch_statement(&mut self, switch: &Switch<'a>) {
        let until = switch.cases.iter().rev().find_map(|case| case.0).map_or(0, |test| test.end);
        let lhs = self.operand(switch.discriminant, until, None);
        self.enter_planned_scope(switch.scope.variables.iter().map(Plan::of).collect(), true);
        switch.cases.iter().for_each(|case| self.hoist_functions(case.1));

        let labels: Vec<_> = switch.cases.iter().map(|_| self.out.label()).collect();
        let tests = switch.cases.iter().zip(&labels).filter_map(|(case, &label)| Some((case.0?, label)));
        if let Some(values) = table_cases(switch) {
            let table = self.out.switch(lhs);
            values.into_iter().zip(tests).for_each(|(value, (_, label))| self.out.add_case(table, value, label));
        } else {
            for (test, label) in tests {
                let rhs = self.with_temporaries(|this| this.value(test));
                self.out.jump_with(label, I::JumpIfStrictEqual { lhs, rhs, sense: true, target: 0 });
            }
        }
        let end = self.out.label();
        self.out.jump(switch.cases.iter().position(|case| case.0.is_none()).map_or(end, |index| labels[index]));
        for (case, label) in switch.cases.iter().zip(labels) {
            self.out.bind(label);
            self.statements(case.1);
            self.forget_case_initializations();
        }
        self.out.bind(end);
        self.leave_scope();
    }
}
