//! Every instruction form is decoded by iced-x86 and compared with what was asked for.

use iced_x86::{Decoder, DecoderOptions, Instruction, OpKind, Register};

use super::Precision::{F32, F64};
use super::Size::{S8, S16, S32, S64};
use super::*;

const SIZES: [Size; 4] = [S8, S16, S32, S64];
const IMMEDIATES: [i32; 9] = [0, 1, -1, 127, 128, -128, -129, i32::MAX, i32::MIN];
const CONDITIONS: [&str; 16] = ["o", "no", "b", "ae", "e", "ne", "be", "a", "s", "ns", "p", "np", "l", "ge", "le", "g"];

#[derive(Clone, Copy, Debug, PartialEq)]
enum Operand {
    Reg(Register),
    Mem { base: Register, index: Register, scale: u32, disp: i64, bytes: usize },
    Imm(u64),
}

fn register(first: Register, number: u8) -> Register {
    Register::try_from(first as usize + usize::from(number)).unwrap()
}

fn gpr_name(size: Size, Gpr(number): Gpr) -> Register {
    match size {
        S8 if number >= 4 => register(Register::SPL, number - 4),
        _ => register([Register::AL, Register::AX, Register::EAX, Register::RAX][size as usize], number),
    }
}

fn memory(bytes: usize, mem: Mem) -> Operand {
    let base = match mem.base {
        Base::None => Register::None,
        Base::Register(base) => gpr_name(S64, base),
        Base::Label(_) => Register::RIP,
    };
    let index = mem.index.map_or(Register::None, |index| gpr_name(S64, index));
    Operand::Mem { base, index, scale: 1 << mem.scale_log2, disp: mem.disp.into(), bytes }
}

fn int(size: Size, operand: impl Into<GprOrMem>) -> Operand {
    match operand.into() {
        RegOrMem::Reg(gpr) => Operand::Reg(gpr_name(size, gpr)),
        RegOrMem::Mem(mem) => memory(size.bytes(), mem),
    }
}

fn float(bytes: usize, operand: impl Into<XmmOrMem>) -> Operand {
    match operand.into() {
        RegOrMem::Reg(xmm) => Operand::Reg(register(if bytes == 32 { Register::YMM0 } else { Register::XMM0 }, xmm.0)),
        RegOrMem::Mem(mem) => memory(bytes, mem),
    }
}

fn imm(size: Size, value: i32) -> Operand {
    Operand::Imm(value as u64 & (u64::MAX >> (64 - 8 * size.bytes())))
}

fn decoded_operand(instruction: &Instruction, position: u32) -> Operand {
    match instruction.op_kind(position) {
        OpKind::Register => Operand::Reg(instruction.op_register(position)),
        OpKind::Memory => Operand::Mem {
            base: instruction.memory_base(),
            index: instruction.memory_index(),
            scale: instruction.memory_index_scale(),
            disp: instruction.memory_displacement64() as i64,
            bytes: instruction.memory_size().size(),
        },
        OpKind::Immediate8to16 => imm(S16, instruction.immediate(position) as i32),
        OpKind::Immediate8to32 => imm(S32, instruction.immediate(position) as i32),
        _ => Operand::Imm(instruction.immediate(position)),
    }
}

fn decode(code: &[u8]) -> Vec<Instruction> {
    Decoder::new(64, code, DecoderOptions::NONE).into_iter().collect()
}

/// Checks one instruction, assembled at label 0, and returns its length.
#[track_caller]
fn check(mnemonic: &str, operands: &[Operand], emit: impl FnOnce(&mut Assembler)) -> usize {
    let mut asm = Assembler::new();
    asm.here();
    emit(&mut asm);
    let code = asm.finish();
    let instruction = Decoder::new(64, &code, DecoderOptions::NONE).decode();
    let decoded: Vec<_> = (0..instruction.op_count()).map(|position| decoded_operand(&instruction, position)).collect();
    assert_eq!(
        (format!("{:?}", instruction.mnemonic()).to_lowercase(), &decoded[..], instruction.len()),
        (mnemonic.to_lowercase(), operands, code.len()),
        "{code:02x?}"
    );
    code.len()
}

/// One address of each shape, for the instructions that are not run over all of them.
fn addresses() -> [Mem; 5] {
    let label = Mem::label(Label(0)).offset(40);
    [Mem::base(RSP, 0), Mem::base(R13, 0), Mem::indexed(RAX, R12, 4, -300), Mem::scaled(RBP, 8, 1), label]
}

/// Every register beside every register or sample address.
fn pairs<R: Copy>(make: fn(u8) -> R) -> impl Iterator<Item = (R, RegOrMem<R>)> {
    (0..16).flat_map(move |reg| operands(make).map(move |rm| (make(reg), rm)))
}

fn operands<R>(make: fn(u8) -> R) -> impl Iterator<Item = RegOrMem<R>> {
    (0..16).map(move |number| RegOrMem::Reg(make(number))).chain(addresses().map(RegOrMem::Mem))
}

#[test]
fn every_addressing_form() {
    for disp in IMMEDIATES {
        let mut all: Vec<_> = (0..16).map(|base| Mem::base(Gpr(base), disp)).collect();
        for (index, scale) in (0..16).filter(|&index| index != 4).flat_map(|index| [1, 2, 4, 8].map(|s| (index, s))) {
            all.push(Mem::scaled(Gpr(index), scale, disp));
            all.extend((0..16).map(|base| Mem::indexed(Gpr(base), Gpr(index), scale, disp)));
        }
        for mem in all {
            for n in [1, 9] {
                check("mov", &[int(S32, Gpr(n)), int(S32, mem)], |a| a.mov(S32, Gpr(n), mem));
                check("vmovsd", &[float(8, Xmm(n)), float(8, mem)], |a| a.load_float(F64, Xmm(n), mem));
            }
        }
    }
}

#[test]
fn two_operand_integer_forms() {
    use Alu::*;
    for (size, (reg, rm)) in SIZES.into_iter().flat_map(|size| pairs(Gpr).map(move |pair| (size, pair))) {
        let (forward, reverse) = ([int(size, reg), int(size, rm)], [int(size, rm), int(size, reg)]);
        check("mov", &forward, |a| a.mov(size, reg, rm));
        check("test", &reverse, |a| a.test(size, rm, reg));
        for op in [Add, Or, Adc, Sbb, And, Sub, Xor, Cmp] {
            check(&format!("{op:?}"), &forward, |a| a.alu(op, size, reg, rm));
            if let RegOrMem::Mem(mem) = rm {
                check(&format!("{op:?}"), &reverse, |a| a.alu_mem(op, size, mem, reg));
            }
        }
        match rm {
            RegOrMem::Mem(mem) => {
                check("lea", &[int(S64, reg), memory(0, mem)], |a| a.lea(S64, reg, mem));
                check("mov", &reverse, |a| a.store(size, mem, reg))
            }
            RegOrMem::Reg(other) => check("xchg", &forward, |a| a.xchg(size, reg, other)),
        };
        for from in SIZES.into_iter().filter(|&from| from < size) {
            let name = if from == S32 { "movsxd" } else { "movsx" };
            check(name, &[int(size, reg), int(from, rm)], |a| a.movsx(size, from, reg, rm));
        }
        if size <= S16 {
            check("movzx", &[int(S32, reg), int(size, rm)], |a| a.movzx(size, reg, rm));
        }
        if size >= S16 {
            check("imul", &forward, |a| a.imul(size, reg, rm));
            check("bt", &reverse, |a| a.bt(size, rm, reg));
            for value in IMMEDIATES {
                check("imul", &[forward[0], forward[1], imm(size, value)], |a| a.imul_imm(size, reg, rm, value));
            }
            for op in [BitCount::Bsf, BitCount::Bsr, BitCount::Tzcnt, BitCount::Lzcnt, BitCount::Popcnt] {
                check(&format!("{op:?}"), &forward, |a| a.bit_count(op, size, reg, rm));
            }
            for (cond, name) in Cond::ALL.into_iter().zip(CONDITIONS) {
                check(&format!("cmov{name}"), &forward, |a| a.cmov(cond, size, reg, rm));
            }
        }
        if size >= S32 {
            check("rorx", &[forward[0], forward[1], imm(S8, 7)], |a| a.rorx(size, reg, rm, 7));
            let count = Gpr(15 - reg.0);
            for op in [Shift::Shl, Shift::Shr, Shift::Sar] {
                let expected = [forward[0], forward[1], int(size, count)];
                check(&format!("{op:?}x"), &expected, |a| a.shiftx(op, size, reg, rm, count));
            }
        }
    }
}

#[test]
fn one_operand_integer_forms() {
    for rm in operands(Gpr) {
        for size in SIZES {
            let target = int(size, rm);
            for value in IMMEDIATES {
                let expected = [target, imm(size, value)];
                check("sub", &expected, |a| a.alu_imm(Alu::Sub, size, rm, value));
                check("cmp", &expected, |a| a.cmp_imm(size, rm, value));
                check("test", &expected, |a| a.test_imm(size, rm, value));
                if let RegOrMem::Mem(mem) = rm {
                    check("mov", &expected, |a| a.store_imm(size, mem, value));
                }
            }
            for op in [Unary::Not, Unary::Neg, Unary::Mul, Unary::Imul, Unary::Div, Unary::Idiv] {
                check(&format!("{op:?}"), &[target], |a| a.unary(op, size, rm));
            }
            for op in [Shift::Rol, Shift::Ror, Shift::Shl, Shift::Shr, Shift::Sar] {
                check(&format!("{op:?}"), &[target, imm(S8, 3)], |a| a.shift_imm(op, size, rm, 3));
                check(&format!("{op:?}"), &[target, int(S8, RCX)], |a| a.shift_cl(op, size, rm));
            }
        }
        for (cond, name) in Cond::ALL.into_iter().zip(CONDITIONS) {
            check(&format!("set{name}"), &[int(S8, rm)], |a| a.setcc(cond, rm));
        }
        check("bt", &[int(S64, rm), imm(S8, 40)], |a| a.bt_imm(S64, rm, 40));
        check("push", &[int(S64, rm)], |a| a.push(rm));
        check("pop", &[int(S64, rm)], |a| a.pop(rm));
        check("jmp", &[int(S64, rm)], |a| a.jmp_indirect(rm));
        check("call", &[int(S64, rm)], |a| a.call_indirect(rm));
    }
    for value in IMMEDIATES {
        check("push", &[imm(S64, value)], |a| a.push_imm(value));
    }
    check("cdq", &[], Assembler::cdq);
    check("cqo", &[], Assembler::cqo);
    check("ret", &[], Assembler::ret);
    check("ud2", &[], Assembler::ud2);
    check("vzeroupper", &[], Assembler::vzeroupper);
}

#[test]
fn constants_take_the_shortest_form() {
    for reg in (0..16).map(Gpr) {
        let short = 5 + usize::from(reg.0 >= 8);
        for (value, size, length) in [(0, S32, short), (0xffff_ffff, S32, short), (!0, S64, 7), (1 << 32, S64, 10)] {
            assert_eq!(check("mov", &[int(size, reg), Operand::Imm(value)], |a| a.mov_imm(reg, value)), length);
        }
    }
}

#[test]
fn float_forms() {
    use FloatOp::*;
    for (dst, rm) in pairs(Xmm) {
        let left = Xmm(15 - dst.0);
        let three = |bytes| [float(bytes, dst), float(bytes, left), float(bytes, rm)];
        let gpr = Gpr(dst.0);
        let integer = match rm {
            RegOrMem::Reg(xmm) => GprOrMem::Reg(Gpr(xmm.0)),
            RegOrMem::Mem(mem) => mem.into(),
        };
        for (precision, bytes, suffix) in [(F32, 4, "ss"), (F64, 8, "sd")] {
            let [d, l, r] = three(bytes);
            for op in [Add, Mul, Sub, Min, Div, Max] {
                check(&format!("v{op:?}{suffix}"), &[d, l, r], |a| a.float_op(op, precision, dst, left, rm));
            }
            check(&format!("vsqrt{suffix}"), &[d, l, r], |a| a.sqrt(precision, dst, left, rm));
            check(&format!("vround{suffix}"), &[d, l, r, imm(S8, 10)], |a| {
                a.round(Rounding::Up, precision, dst, left, rm)
            });
            check(&format!("vucomi{suffix}"), &[d, r], |a| a.ucomis(precision, dst, rm));
            for size in [S32, S64] {
                check(&format!("vcvtsi2{suffix}"), &[d, l, int(size, integer)], |a| {
                    a.int_to_float(precision, size, dst, left, integer)
                });
                let expected = [int(size, gpr), r];
                check(&format!("vcvtt{suffix}2si"), &expected, |a| a.truncate_to_int(size, precision, gpr, rm));
                check(&format!("vcvt{suffix}2si"), &expected, |a| a.round_to_int(size, precision, gpr, rm));
            }
            if let RegOrMem::Mem(mem) = rm {
                check(&format!("vmov{suffix}"), &[d, r], |a| a.load_float(precision, dst, mem));
                check(&format!("vmov{suffix}"), &[r, d], |a| a.store_float(precision, mem, dst));
                check("vmovups", &[float(16, mem), d], |a| a.store_xmm(mem, dst));
            }
        }
        for (size, name) in [(S32, "vmovd"), (S64, "vmovq")] {
            check(name, &[float(16, dst), int(size, integer)], |a| a.mov_to_xmm(size, dst, integer));
            check(name, &[int(size, integer), float(16, dst)], |a| a.mov_from_xmm(size, integer, dst));
        }
        let logic = [FloatLogic::And, FloatLogic::AndNot, FloatLogic::Or, FloatLogic::Xor];
        for (op, name) in logic.into_iter().zip(["vandps", "vandnps", "vorps", "vxorps"]) {
            check(name, &three(16), |a| a.float_logic(op, dst, left, rm));
        }
        check("vcvtss2sd", &three(4), |a| a.f32_to_f64(dst, left, rm));
        check("vcvtsd2ss", &three(8), |a| a.f64_to_f32(dst, left, rm));
        check("vmovups", &[float(16, dst), float(16, rm)], |a| a.mov_xmm(dst, rm));
        let fused = Vex::new(Prefix::P66, Map::M0F38, 0xb8).w(true).ymm();
        check("vfmadd231pd", &three(32), |a| a.vex(fused, dst.0, left.0, rm.raw(), None));
    }
}

#[test]
fn branches_reach_their_labels() {
    for gap in 0..140 {
        for (cond, name) in Cond::ALL.into_iter().zip(CONDITIONS) {
            let mut asm = Assembler::new();
            let (start, end) = (asm.here(), asm.new_label());
            asm.nop(gap);
            for target in [start, end] {
                asm.jcc(cond, target);
                asm.jmp(target);
                asm.call(target);
            }
            asm.align(32);
            asm.bind(end);
            let code = asm.finish();
            assert_eq!(code.len() % 32, 0);
            let mut branches = decode(&code);
            branches.retain(|instruction| instruction.mnemonic() != iced_x86::Mnemonic::Nop);
            let end = code.len() as u64;
            assert_eq!(Vec::from_iter(branches.iter().map(Instruction::near_branch_target)), [0, 0, 0, end, end, end]);
            assert_eq!(branches[0].len(), if gap <= 126 { 2 } else { 6 });
            for branch in [branches[0], branches[3]] {
                assert_eq!(format!("{:?}", branch.mnemonic()), format!("J{name}"));
            }
        }
    }
}

#[test]
fn jump_tables_hold_distances_from_the_table() {
    let mut asm = Assembler::new();
    let (before, table, after) = (asm.here(), asm.new_label(), asm.new_label());
    asm.jmp_through_table(table, RDI, RAX);
    asm.jump_table(table, &[before, after]);
    asm.bind(after);
    let code = asm.finish();
    let text = "     0  lea rax, [0x10]\n     7  movsxd rdi, [rax+rdi*4]\n     b  add rax, rdi\n     e  jmp rax\n";
    assert_eq!(crate::x64::disassemble(&code[..16], 0), text);
    assert_eq!(code[16..], [(-16i32).to_le_bytes(), 8i32.to_le_bytes()].concat());
}
