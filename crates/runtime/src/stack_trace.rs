//! Walking the frames of both tiers.

use crate::{Attributes, Builtin, Code, Descriptor, FrameVisitor, Gc, JsResult, Obj, Runtime, Value, names};
use kickdown_bytecode::{FunctionKind, Source};
use std::fmt::Write;
use std::ops::ControlFlow;
use std::sync::Arc;

const DEFAULT_FRAME_LIMIT: usize = 10;
/// A longer expression is no help in a message.
const MAX_SUBJECT_LENGTH: usize = 80;

/// A place in a script.
#[derive(Clone, Debug)]
pub struct Location {
    pub source: Arc<Source>,
    pub at: u32,
}

impl Location {
    pub fn of(code: Gc<Code>, pc: u32) -> Location {
        let at = code.linked().bytecode.position_at(pc).map_or(code.info.span.start, |position| position.at);
        Location { source: code.info.source.clone(), at }
    }
}

impl std::fmt::Display for Location {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let (line, column) = self.source.line_and_column(self.at);
        write!(f, "{}:{line}:{column}", self.source.name)
    }
}

impl Runtime {
    /// Visits the running script functions, innermost first.
    pub fn walk_stack(&self, visit: FrameVisitor) -> ControlFlow<()> {
        let (mut frame, mut activation, mut exit_stack) = (self.frames.top, self.activation, self.exit_stack);
        loop {
            // SAFETY: frames and activations are unlinked before they end.
            let (interpreted, entry) = unsafe { (frame.as_ref(), activation.as_ref()) };
            match (interpreted, entry, self.jit_hooks) {
                (_, Some(entry), Some(jit)) if entry.frame == frame => {
                    (jit.walk_frames)(self, exit_stack, visit)?;
                    (activation, exit_stack) = (entry.previous, entry.exit_stack);
                    frame = interpreted.filter(|_| entry.replaces_frame).map_or(frame, |replaced| replaced.caller);
                }
                (Some(interpreted), ..) => {
                    visit(interpreted.code, interpreted.offset())?;
                    frame = interpreted.caller;
                }
                _ => return ControlFlow::Continue(()),
            }
        }
    }

    /// The innermost script function, and the offset of its running instruction.
    pub fn current_instruction(&self) -> Option<(Gc<Code>, u32)> {
        let mut innermost = None;
        let _ = self.walk_stack(&mut |code, pc| {
            innermost = Some((code, pc));
            ControlFlow::Break(())
        });
        innermost
    }

    /// The text of the expression that the running instruction is about.
    pub(crate) fn current_subject(&self) -> Option<String> {
        let (code, pc) = self.current_instruction()?;
        let subject = &code.linked().bytecode.position_at(pc)?.subject;
        let text = code.info.source.text.get(subject.start as usize..subject.end as usize)?;
        let is_helpful = (1..=MAX_SUBJECT_LENGTH).contains(&text.len()) && !text.contains(&b'\n');
        is_helpful.then(|| String::from_utf8_lossy(text).into_owned())
    }

    /// Gives an object its `stack`. Frames down to that of `skip_through`, if it is running, are left out.
    pub fn capture_stack(&mut self, object: Obj, skip_through: Option<Gc<Code>>) -> JsResult<()> {
        let limit = match self.existing_builtin(Builtin::Error) {
            Some(error) => self
                .own_data(error, names::STACK_TRACE_LIMIT)
                .and_then(Value::as_number)
                .map_or(0, |limit| limit as usize),
            None => DEFAULT_FRAME_LIMIT,
        };
        let mut text = self.describe_error(object);
        let mut skipped = skip_through.filter(|&skipped| {
            self.walk_stack(&mut |code, _| {
                if code == skipped { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
            })
            .is_break()
        });
        let mut count = 0;
        let _ = self.walk_stack(&mut |code, pc| {
            if skipped.is_some() {
                skipped.take_if(|skipped| *skipped == code);
                return ControlFlow::Continue(());
            } else if count == limit {
                return ControlFlow::Break(());
            }
            count += 1;
            let (name, location) = (code.info.name.to_string(), Location::of(code, pc));
            let _ = if name.is_empty() || code.info.kind == FunctionKind::TopLevel {
                write!(text, "\n    at {location}")
            } else {
                write!(text, "\n    at {name} ({location})")
            };
            ControlFlow::Continue(())
        });
        let stack = self.new_string(&text).into();
        self.define_property_or_throw(object, names::STACK, &Descriptor::new(stack, Attributes::HIDDEN))
    }
}
