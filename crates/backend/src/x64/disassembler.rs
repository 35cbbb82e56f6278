//! Machine code as text, for dumps and tests.

use iced_x86::{Decoder, DecoderOptions, Formatter, IntelFormatter};

/// One line for each instruction of `bytes`, which are taken to start at `address`.
pub fn disassemble(bytes: &[u8], address: u64) -> String {
    let mut formatter = IntelFormatter::new();
    let options = formatter.options_mut();
    options.set_hex_prefix("0x");
    options.set_hex_suffix("");
    options.set_uppercase_hex(false);
    options.set_branch_leading_zeros(false);
    options.set_show_branch_size(false);
    options.set_space_after_operand_separator(true);
    let mut text = String::new();
    for instruction in Decoder::with_ip(64, bytes, address, DecoderOptions::NONE) {
        text.push_str(&format!("{:6x}  ", instruction.ip()));
        formatter.format(&instruction, &mut text);
        text.push('\n');
    }
    text
}
