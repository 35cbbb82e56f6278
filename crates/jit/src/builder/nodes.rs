//! Emitting nodes, which are typed and folded as they are made.

use super::{Builder, Built, Dead};
use crate::deoptimize::UNMADE_ARGUMENTS;
use kickdown_ir::{
    ExitReason, Field, Kinds, Node, NumberOp, NumberUnary, Op, Parameter, Relation, Rep, Type, Value, effects,
    infer_type, simplify,
};
use kickdown_runtime::{Kind, Value as JsValue};

/// A context, or `undefined` outside all of them.
pub const CONTEXT: Type = Type::of(Kinds::INTERNAL.or(Kinds::UNDEFINED));
pub const VALUE_OR_HOLE: Type = Type::of(Kinds::VALUE.or(Kinds::HOLE));
pub const PLAIN_OBJECT: Type = Type::of(Kinds::OTHER_OBJECT);
pub const FUNCTION: Type = Type::of(Kinds::CALLABLE);
pub const INDEX: Type = Type::integers(0.0, i32::MAX as f64);

pub fn kinds_of_cell(kind: Kind) -> Kinds {
    match kind {
        Kind::String => Kinds::STRING,
        Kind::Symbol => Kinds::SYMBOL,
        Kind::BigInt => Kinds::BIGINT,
        _ if kind >= Kind::FIRST_CALLABLE => Kinds::CALLABLE,
        _ if kind >= Kind::FIRST_OBJECT => Kinds::OTHER_OBJECT,
        _ => Kinds::INTERNAL,
    }
}

impl Builder<'_> {
    pub(super) fn constant(&mut self, value: impl Into<JsValue>) -> Value {
        let value = value.into();
        if let Some(number) = value.as_number() {
            return self.graph.number(number);
        }
        let kinds = match value {
            JsValue::UNDEFINED => Kinds::UNDEFINED,
            JsValue::NULL => Kinds::NULL,
            JsValue::TRUE => Kinds::TRUE,
            JsValue::FALSE => Kinds::FALSE,
            _ => value.kind().map_or(Kinds::HOLE, kinds_of_cell),
        };
        let count = self.graph.nodes.len();
        let constant = self.graph.constant(value.bits(), Rep::Tagged, Type::of(kinds));
        if value.is_cell() && self.graph.nodes.len() > count {
            self.dependencies.cells.push(value);
        }
        constant
    }

    pub(super) fn undefined(&mut self) -> Value {
        self.constant(JsValue::UNDEFINED)
    }

    pub(super) fn int(&mut self, value: impl Into<i64>) -> Value {
        self.graph.number(value.into() as f64)
    }

    /// An address that stays valid while the code's cells live.
    pub(super) fn address<T: ?Sized>(&mut self, pointer: *const T) -> Value {
        self.graph.constant(pointer.cast::<u8>() as u64, Rep::Word, Type::INTERNAL)
    }

    pub(super) fn runtime_address(&mut self) -> Value {
        self.graph.add_node(Node { rep: Rep::Word, ..Node::new(Op::Runtime, &[], Type::INTERNAL) })
    }

    pub(super) fn as_constant(&self, value: Value) -> Option<JsValue> {
        match self.graph[self.graph.identity(value)] {
            Node { op: Op::Constant(bits), rep: Rep::Tagged, .. } if bits != UNMADE_ARGUMENTS => {
                // SAFETY: any other tagged constant was made from a value, which the dependencies keep alive.
                Some(unsafe { JsValue::from_bits(bits) })
            }
            _ => None,
        }
    }

    pub(super) fn ty(&self, value: Value) -> Type {
        self.graph[value].ty
    }

    pub(super) fn is(&self, value: Value, kinds: Kinds) -> bool {
        self.ty(value).kinds.is(kinds)
    }

    pub(super) fn parameter(&mut self, parameter: Parameter) -> Value {
        *self.parameters.entry(parameter).or_insert_with(|| {
            let (ty, rep) = match parameter {
                Parameter::Callee => (FUNCTION, Rep::Tagged),
                Parameter::This | Parameter::Argument(_) => (Type::VALUE, Rep::Tagged),
                Parameter::ArgumentCount => (INDEX, Rep::I32),
                Parameter::Arguments => (Type::INTERNAL, Rep::Word),
            };
            let value = self.graph.add_node(Node { rep, ..Node::new(Op::Parameter(parameter), &[], ty) });
            self.graph.blocks[0].nodes.insert(0, value);
            value
        })
    }

    /// Appends a node as it is.
    pub(super) fn place(&mut self, node: Node) -> Value {
        let value = self.graph.add_node(Node { origin: self.origin(), ..node });
        let block = self.path().block;
        self.graph[block].nodes.push(value);
        value
    }

    /// Appends a node that calls no script, unless it folds. `declared` bounds its type.
    pub(super) fn emit_typed(&mut self, op: Op, inputs: &[Value], declared: Type) -> Value {
        let mut node = Node::new(op, inputs, declared);
        node.ty = infer_type(&self.graph, &node);
        if let Some(folded) = simplify(&mut self.graph, &node) {
            return folded;
        }
        node.state = effects(&self.graph, &node).exits.then(|| self.state_before());
        self.place(node)
    }

    pub(super) fn emit(&mut self, op: Op, inputs: &[Value]) -> Value {
        self.emit_typed(op, inputs, Type::ANY)
    }

    /// Ends the current path.
    pub(super) fn terminate(&mut self, op: Op, inputs: &[Value]) -> Dead {
        let state = matches!(op, Op::Exit(_)).then(|| self.state_before());
        self.place(Node { state, ..Node::new(op, inputs, Type::NONE) });
        self.path = None;
        Dead
    }

    pub(super) fn exit(&mut self, reason: ExitReason) -> Dead {
        self.mark_cold();
        self.terminate(Op::Exit(reason), &[])
    }

    pub(super) fn load(&mut self, base: Value, field: Field, ty: Type) -> Value {
        self.emit_typed(Op::Load(field), &[base], ty)
    }

    pub(super) fn load_element(&mut self, owner: Value, base: Value, index: Value, field: Field, ty: Type) -> Value {
        self.emit_typed(Op::LoadElement(field), &[owner, base, index], ty)
    }

    /// A store into a cell, which a script can observe.
    pub(super) fn store(&mut self, base: Value, field: Field, value: Value) {
        self.emit(Op::Store { field, barrier: self.needs_barrier(field, value) }, &[base, value]);
        self.note_effect();
    }

    pub(super) fn store_element(&mut self, owner: Value, base: Value, index: Value, field: Field, value: Value) {
        self.emit(Op::StoreElement { field, barrier: self.needs_barrier(field, value) }, &[owner, base, index, value]);
        self.note_effect();
    }

    fn needs_barrier(&self, field: Field, value: Value) -> bool {
        field.memory == kickdown_ir::Memory::Tagged && self.ty(value).may_be(Kinds::CELL)
    }

    pub(super) fn number(&mut self, op: NumberOp, a: Value, b: Value) -> Value {
        self.emit(Op::Number(op), &[a, b])
    }

    pub(super) fn with_int(&mut self, op: NumberOp, a: Value, b: impl Into<i64>) -> Value {
        let b = self.int(b);
        self.number(op, a, b)
    }

    /// `a + b`, for a sum that is known to be an int32.
    pub(super) fn offset(&mut self, a: Value, b: i32) -> Value {
        let sum = self.with_int(NumberOp::Add, a, b);
        if self.ty(sum).is(Type::INT32) { sum } else { self.emit(Op::NumberUnary(NumberUnary::ToInt32), &[sum]) }
    }

    pub(super) fn compare(&mut self, relation: Relation, a: Value, b: Value) -> Value {
        self.emit(Op::NumberCompare(relation), &[a, b])
    }

    pub(super) fn compare_int(&mut self, relation: Relation, a: Value, b: impl Into<i64>) -> Value {
        let b = self.int(b);
        self.compare(relation, a, b)
    }

    /// `0 <= index < length`, for two int32s.
    pub(super) fn is_below(&mut self, index: Value, length: Value) -> Value {
        let unsigned = self.with_int(NumberOp::Shr, index, 0);
        self.compare(Relation::Less, unsigned, length)
    }

    pub(super) fn is_kind(&mut self, value: Value, kinds: Kinds) -> Value {
        self.emit(Op::IsKind(kinds), &[value])
    }

    pub(super) fn is_same(&mut self, value: Value, constant: impl Into<JsValue>) -> Value {
        let constant = self.constant(constant);
        self.emit(Op::SameBits, &[value, constant])
    }

    pub(super) fn not(&mut self, condition: Value) -> Value {
        self.emit(Op::Not, &[condition])
    }

    /// The value, as something that the branches taken so far have shown it to be.
    pub(super) fn refine(&mut self, value: Value, ty: Type) -> Value {
        self.emit_typed(Op::Refine(None), &[value], ty)
    }

    pub(super) fn check_kind(&mut self, value: Value, kinds: Kinds) -> Built {
        if !self.ty(value).may_be(kinds) {
            return Err(self.exit(ExitReason::WrongType));
        }
        Ok(self.emit(Op::CheckKind(kinds), &[value]))
    }

    pub(super) fn check_int32(&mut self, value: Value) -> Built {
        if self.ty(value).intersect(Type::INT32).kinds == Kinds::NONE {
            return Err(self.exit(ExitReason::NotInt32));
        }
        Ok(self.emit(Op::CheckInt32, &[value]))
    }

    pub(super) fn check(&mut self, condition: Value, expected: bool, reason: ExitReason) -> Built<()> {
        match self.as_constant(condition).and_then(JsValue::as_bool) {
            Some(actual) if actual != expected => return Err(self.exit(reason)),
            _ => self.emit(Op::Check { expected, reason }, &[condition]),
        };
        Ok(())
    }

    /// `value`, which has the type `ty` if the condition is as expected.
    pub(super) fn check_that(
        &mut self,
        condition: Value,
        expected: bool,
        reason: ExitReason,
        value: Value,
        ty: Type,
    ) -> Built {
        match self.as_constant(condition).and_then(JsValue::as_bool) {
            Some(actual) if actual != expected => Err(self.exit(reason)),
            _ => Ok(self.emit_typed(Op::Check { expected, reason }, &[condition, value], ty)),
        }
    }

    /// The constant that `value` must be, which is no number.
    pub(super) fn check_value(&mut self, value: Value, expected: JsValue, reason: ExitReason) -> Built {
        let is_same = self.is_same(value, expected);
        self.check(is_same, true, reason)?;
        Ok(self.constant(expected))
    }
}
