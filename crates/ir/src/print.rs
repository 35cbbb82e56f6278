//! The graph as text, for dumps and tests. Operators have the names that they have in [`Op`].

use crate::{Graph, Kinds, OnThrow, Op, Rep, StateId, Type, Value, tagged};
use std::fmt::{Display, Formatter, Result};

const KIND_NAMES: [(Kinds, &str); 21] = [
    (Kinds::ANY, "any"),
    (Kinds::VALUE, "value"),
    (Kinds::CELL, "cell"),
    (Kinds::OBJECT, "object"),
    (Kinds::NUMBER, "number"),
    (Kinds::BOOLEAN, "boolean"),
    (Kinds::UNDEFINED, "undefined"),
    (Kinds::NULL, "null"),
    (Kinds::FALSE, "false"),
    (Kinds::TRUE, "true"),
    (Kinds::HOLE, "hole"),
    (Kinds::INTEGER, "integer"),
    (Kinds::FRACTION, "fraction"),
    (Kinds::MINUS_ZERO, "-0"),
    (Kinds::NAN, "nan"),
    (Kinds::STRING, "string"),
    (Kinds::SYMBOL, "symbol"),
    (Kinds::BIGINT, "bigint"),
    (Kinds::CALLABLE, "callable"),
    (Kinds::OTHER_OBJECT, "other-object"),
    (Kinds::INTERNAL, "internal"),
];

impl Display for Kinds {
    fn fmt(&self, f: &mut Formatter) -> Result {
        let mut rest = *self;
        for (kinds, name) in KIND_NAMES {
            if kinds.is(rest) {
                write!(f, "{}{name}", if rest == *self { "" } else { "|" })?;
                rest = rest.without(kinds);
            }
        }
        if *self == Kinds::NONE { f.write_str("none") } else { Ok(()) }
    }
}

impl Display for Type {
    fn fmt(&self, f: &mut Formatter) -> Result {
        match *self {
            Type::INT32 => f.write_str("int32"),
            Type::UINT32 => f.write_str("uint32"),
            ty if ty == Type::of(ty.kinds) => ty.kinds.fmt(f),
            Type { kinds, min, max } => write!(f, "{kinds}[{min:?}, {max:?}]"),
        }
    }
}

impl Display for Graph {
    fn fmt(&self, f: &mut Formatter) -> Result {
        let mut shown = vec![false; self.states.len()];
        for &id in &self.order {
            let block = &self[id];
            write!(f, "b{}", id.0)?;
            block.predecessors.iter().try_for_each(|from| write!(f, " <b{}", from.0))?;
            let (looping, cold) =
                (block.header.as_ref().map_or("", |_| " loop"), if block.cold { " cold" } else { "" });
            writeln!(f, "{looping}{cold}:")?;
            for &value in block.phis.iter().chain(&block.nodes) {
                let mut next = self[value].state;
                while let Some(state) = next.filter(|state| !std::mem::replace(&mut shown[state.index()], true)) {
                    self.write_state(f, state)?;
                    next = self[state].parent;
                }
                self.write_node(f, value)?;
                if Some(&value) == block.nodes.last() {
                    block.successors.iter().try_for_each(|to| write!(f, " >b{}", to.0))?;
                }
                writeln!(f)?;
            }
        }
        Ok(())
    }
}

impl Graph {
    fn write_node(&self, f: &mut Formatter, value: Value) -> Result {
        let node = &self[value];
        write!(f, "  v{} = ", value.0)?;
        self.write_op(f, node.op)?;
        for &input in &node.inputs {
            f.write_str(" ")?;
            self.write_input(f, input, true)?;
        }
        if !node.ty.is_none() {
            write!(f, " : {}", node.ty)?;
        }
        if node.rep != Rep::None {
            write!(f, " {:?}", node.rep)?;
        }
        if let Some(state) = node.state {
            write!(f, " @s{}{}", state.0, if node.hoisted { " hoisted" } else { "" })?;
        }
        if node.on_throw == OnThrow::Unwind { Ok(()) } else { write!(f, " on-throw={:?}", node.on_throw) }
    }

    fn write_op(&self, f: &mut Formatter, op: Op) -> Result {
        let mut access = |name, field: crate::Field, barrier| {
            let barrier = if barrier { " barrier" } else { "" };
            write!(f, "{name}({:?} +{} class {}{barrier})", field.memory, field.offset, field.class.0)
        };
        match op {
            Op::Load(field) => access("Load", field, false),
            Op::LoadElement(field) => access("LoadElement", field, false),
            Op::Store { field, barrier } => access("Store", field, barrier),
            Op::StoreElement { field, barrier } => access("StoreElement", field, barrier),
            Op::Machine(op) => write!(f, "{op:?}"),
            Op::Generic(op, _) => write!(f, "Generic({op:?})"),
            Op::CallRuntime(function) => write!(f, "CallRuntime({})", self[function].name),
            Op::CallScript(crate::Callee::Known { .. }) => f.write_str("CallScript(Known)"),
            Op::IsKind(kinds) => write!(f, "IsKind({kinds})"),
            Op::CheckKind(kinds) => write!(f, "CheckKind({kinds})"),
            Op::HasShape(set) => write!(f, "HasShape({:?})", self[set].shapes),
            Op::CheckShape(set) => write!(f, "CheckShape({:?})", self[set].shapes),
            Op::Refine(Some(set)) => write!(f, "Refine({:?})", self[set].shapes),
            Op::Refine(None) => f.write_str("Refine"),
            Op::Allocate(allocation) => write!(f, "Allocate({} bytes)", self[allocation].size),
            Op::VirtualCell { identity, .. } => write!(f, "VirtualCell(#{identity})"),
            _ => write!(f, "{op:?}"),
        }
    }

    fn write_input(&self, f: &mut Formatter, value: Value, expand: bool) -> Result {
        let node = &self[value];
        match (node.op, self.as_number(value)) {
            (_, Some(number)) => write!(f, "{number}"),
            (Op::Constant(bits), _) if node.rep == Rep::Bool || bits != 0 && bits <= tagged::HOLE => node.ty.fmt(f),
            (Op::Constant(bits), _) => write!(f, "{bits:#x}"),
            (Op::Runtime, _) => f.write_str("Runtime"),
            (op, _) if op.is_virtual() => {
                self.write_op(f, op)?;
                for (index, &input) in node.inputs.iter().enumerate().filter(|_| expand) {
                    f.write_str(if index == 0 { "[" } else { " " })?;
                    self.write_input(f, input, false)?;
                }
                f.write_str(if expand && !node.inputs.is_empty() { "]" } else { "" })
            }
            _ => write!(f, "v{}", value.0),
        }
    }

    fn write_state(&self, f: &mut Formatter, id: StateId) -> Result {
        let state = &self[id];
        write!(f, "    s{} {:?} {}:{}", id.0, state.resume, state.origin.frame, state.origin.pc)?;
        if let Some(parent) = state.parent {
            write!(f, " in s{}", parent.0)?;
        }
        for &(register, value) in &state.values {
            write!(f, " r{register}=")?;
            self.write_input(f, value, true)?;
        }
        writeln!(f)
    }
}
