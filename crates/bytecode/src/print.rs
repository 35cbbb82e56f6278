//! The listing that `--dump=bytecode` and the tests show.

use crate::instructions::decode_all;
use crate::{Bytecode, Constant, Instruction, Role, Text};
use std::fmt;

impl fmt::Display for Text {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Text::Latin1(units) => f.write_str(&units.iter().map(|&unit| char::from(unit)).collect::<String>()),
            Text::Utf16(units) => f.write_str(&String::from_utf16_lossy(units)),
        }
    }
}

impl fmt::Display for Constant {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Constant::Undefined => f.write_str("undefined"),
            Constant::Null => f.write_str("null"),
            Constant::Boolean(value) => value.fmt(f),
            Constant::Number(value) => value.fmt(f),
            Constant::String(text) => write!(f, "{:?}", text.to_string()),
            Constant::BigInt { digits, radix } => write!(f, "{digits}n (base {radix})"),
        }
    }
}

impl Bytecode {
    /// The constant that an instruction names, directly or through its site.
    fn named_constant(&self, instruction: &Instruction) -> Option<&Constant> {
        let index = match *instruction {
            Instruction::LoadConstant { constant, .. } => constant,
            Instruction::CheckInitialized { name, .. } => name,
            Instruction::LoadGlobal { site, .. }
            | Instruction::StoreGlobal { site, .. }
            | Instruction::GetNamed { site, .. }
            | Instruction::SetNamed { site, .. }
            | Instruction::DefineNamed { site, .. } => self.named_sites[site as usize],
            _ => return None,
        };
        Some(&self.constants[index as usize])
    }
}

impl fmt::Display for Bytecode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (pc, instruction) in decode_all(&self.code) {
            let mut operands = Vec::new();
            instruction.for_each_operand(|name, role, value| {
                operands.push(match role {
                    Role::Jump(distance) => format!("@{}", pc.wrapping_add_signed(distance as isize)),
                    Role::Other => format!("{name}={value:?}"),
                    _ => format!("{value:?}"),
                });
            });
            write!(f, "{pc:5}  {:?} {}", instruction.opcode(), operands.join(", "))?;
            if let Some(constant) = self.named_constant(&instruction) {
                write!(f, "  ; {constant}")?;
            }
            if let Instruction::SwitchInt { table, .. } = instruction {
                let table = &self.switch_tables[table as usize];
                write!(f, "  ; from {}: {:?}", table.first_case, table.targets)?;
            }
            writeln!(f)?;
        }
        for handler in &self.handlers {
            writeln!(f, "  catch {:?} in {:?} at @{}", handler.covers, handler.exception, handler.target)?;
        }
        Ok(())
    }
}
