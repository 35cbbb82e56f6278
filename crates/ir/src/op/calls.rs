//! Parameters and calls.

use super::{AliasClass, Rep};

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Parameter {
    /// For code entered in mid-loop, the address of the interpreter's registers instead.
    Callee,
    This,
    /// `I32`
    ArgumentCount,
    /// `undefined` if the caller passed too few.
    Argument(u16),
    /// A `Word`: the address of all the actual arguments, in order.
    Arguments,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Callee {
    /// Any value.
    Unknown,
    /// A closure whose code is known. `entry` is the address of the word that holds its entry point past the arity
    /// check, so the caller fills the argument registers up to `parameter_count` with `undefined`.
    Known { entry: usize, parameter_count: u16 },
}

/// What a node that can throw does then.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Default)]
pub enum OnThrow {
    /// Returns the sentinel to the caller.
    #[default]
    Unwind,
    /// Leaves through its `After` state, so that the interpreter finds the handler.
    Exit,
    /// Goes on: an `Op::Threw` tests it.
    Branch,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum CallEffects {
    /// The result depends only on the inputs, so calls may be merged, moved or dropped.
    Pure,
    /// Reads any memory and writes none that existed, so an unused call may be dropped unless it can fail.
    Reads,
    /// Reads any memory and writes these classes.
    Writes(&'static [AliasClass]),
    /// May run script code, and so write anything and invalidate this code.
    Anything,
}

/// What a zero result means.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Failure {
    Never,
    /// The routine threw. The call has an `After` state.
    Throws,
    /// The routine did nothing. The call is a guard.
    Exits(crate::ExitReason),
}

/// A routine of the runtime, with the System V C convention. Every routine may collect garbage unless it is
/// without `takes_runtime`.
#[derive(Clone, Debug)]
pub struct RuntimeFunction {
    pub name: &'static str,
    pub address: usize,
    /// The runtime's address goes before the parameters.
    pub takes_runtime: bool,
    /// All of them fit in registers.
    pub parameters: &'static [Rep],
    /// Further inputs, all `Tagged`, are passed as an address and a count after the parameters.
    pub variadic: bool,
    /// `Bool` is returned as a 32-bit 0 or 1.
    pub result: Rep,
    pub effects: CallEffects,
    pub failure: Failure,
}
