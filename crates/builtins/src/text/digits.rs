//! Writing finite numbers in other ways than the default.

use smallvec::SmallVec;

/// A number in scientific notation.
pub struct Decimal {
    sign: &'static str,
    digits: String,
    /// The power of ten of the first digit.
    pub exponent: i32,
}

impl Decimal {
    /// With `count` digits, rounding ties away from zero; or else with as few as identify the number.
    pub fn new(number: f64, count: Option<usize>) -> Decimal {
        /// No double has more.
        const ALL_DIGITS: usize = 768;
        let Some(count) = count else { return Decimal::shortest(number) };
        let with_digits = |count: usize| Decimal::parse(number, &format!("{:.*e}", count - 1, number.abs()));
        // One more digit decides the rounding, unless it is a 5, which may itself have been rounded up.
        let mut decimal = with_digits(count + 1);
        if decimal.digits.ends_with('5') {
            decimal = with_digits(ALL_DIGITS);
        }
        let rounds_up = decimal.digits.as_bytes()[count] >= b'5';
        decimal.digits.truncate(count);
        if rounds_up {
            decimal.digits.truncate(decimal.digits.trim_end_matches('9').len());
            let last = decimal.digits.pop();
            decimal.exponent += i32::from(last.is_none());
            decimal.digits.push(last.map_or('1', |digit| char::from(digit as u8 + 1)));
            decimal.digits = format!("{:0<count$}", decimal.digits);
        }
        decimal
    }

    /// The digits that `toString` gives. Rust's own shortest form breaks ties otherwise.
    fn shortest(number: f64) -> Decimal {
        let mut decimal = Decimal::parse(number, &format!("{:e}", number.abs()));
        if number != 0.0 {
            let mantissa = ryu_js::Buffer::new().format(number.abs()).split('e').take(1).collect::<String>();
            decimal.digits = mantissa.replace('.', "").trim_matches('0').into();
        }
        decimal
    }

    fn parse(number: f64, magnitude: &str) -> Decimal {
        let (digits, exponent) = magnitude.split_once('e').expect("the notation has an exponent");
        let sign = if number < 0.0 { "-" } else { "" };
        Decimal {
            sign,
            digits: digits.replace('.', ""),
            exponent: exponent.parse().expect("an exponent is an integer"),
        }
    }

    fn with_point_after(&self, count: usize) -> String {
        let (whole, fraction) = self.digits.split_at(count);
        [self.sign, whole, if fraction.is_empty() { "" } else { "." }, fraction].concat()
    }

    pub fn exponential(&self) -> String {
        format!("{}e{:+}", self.with_point_after(1), self.exponent)
    }

    /// The exponent is less than the number of digits.
    pub fn positional(&self) -> String {
        match usize::try_from(self.exponent) {
            Ok(exponent) => self.with_point_after(exponent + 1),
            Err(_) => [self.sign, "0.", &"0".repeat((-self.exponent - 1) as usize), &self.digits].concat(),
        }
    }
}

/// Puts commas between the thousands of a decimal number.
pub fn grouped(number: &str) -> String {
    let (first, end) = (usize::from(number.starts_with('-')), number.find('.').unwrap_or(number.len()));
    let mut text = String::with_capacity(number.len() / 3 * 4 + 3);
    for (index, character) in number.char_indices() {
        if first < index && index < end && (end - index) % 3 == 0 {
            text.push(',');
        }
        text.push(character);
    }
    text
}

/// The digits in a radix, with as many after the point as tell the number from its neighbours.
pub fn in_radix(number: f64, radix: u32) -> SmallVec<[u8; 64]> {
    const DIGITS: &[u8; 36] = b"0123456789abcdefghijklmnopqrstuvwxyz";
    let (magnitude, base) = (number.abs(), f64::from(radix));
    let mut text = SmallVec::<[u8; 64]>::new();

    let mut whole = magnitude;
    // Digits below the number's precision are written as zeros.
    while whole >= 2f64.powi(64) {
        whole /= base;
        text.push(b'0');
    }
    let (fraction, carry) = fraction_digits(magnitude, magnitude - magnitude.trunc(), radix);
    let mut whole = whole as u64 + u64::from(carry);
    loop {
        text.push(DIGITS[(whole % u64::from(radix)) as usize]);
        whole /= u64::from(radix);
        if whole == 0 {
            break;
        }
    }
    text.extend((number < 0.0).then_some(b'-'));
    text.reverse();
    text.extend((!fraction.is_empty()).then_some(b'.'));
    text.extend(fraction.iter().map(|&digit| DIGITS[usize::from(digit)]));
    text
}

/// The digits' values, and whether rounding them carried into the whole part.
fn fraction_digits(magnitude: f64, mut rest: f64, radix: u32) -> (SmallVec<[u8; 64]>, bool) {
    let mut tolerance = ((magnitude.next_up() - magnitude) / 2.0).max(f64::from_bits(1));
    let mut digits = SmallVec::<[u8; 64]>::new();
    while rest >= tolerance {
        (rest, tolerance) = (rest * f64::from(radix), tolerance * f64::from(radix));
        let digit = rest as u8;
        digits.push(digit);
        rest -= f64::from(digit);
        if (rest > 0.5 || rest == 0.5 && digit % 2 == 1) && rest + tolerance > 1.0 {
            while let Some(last) = digits.pop() {
                if u32::from(last) + 1 < radix {
                    digits.push(last + 1);
                    return (digits, false);
                }
            }
            return (digits, true);
        }
    }
    (digits, false)
}
