//! `char`, which a kernel holds as a struct around its `u32`, and the ASCII methods that it shares with bytes.

/// `u8` or `char`.
pub trait Ascii {}

impl Ascii for u8 {}
impl Ascii for char {}

#[sycl_macros::library]
mod ascii {
    #[kind(Any, IntegerReceiver)]
    impl<T: Ascii> T {
        pub fn is_ascii(&self) -> bool {
            is_within(*self, 0, 0x7F)
        }

        pub fn is_ascii_uppercase(&self) -> bool {
            is_within(*self, 0x41, 0x5A)
        }

        pub fn is_ascii_lowercase(&self) -> bool {
            is_within(*self, 0x61, 0x7A)
        }

        pub fn is_ascii_alphabetic(&self) -> bool {
            is_within(*self as u32 | 0x20, 0x61, 0x7A)
        }

        pub fn is_ascii_digit(&self) -> bool {
            is_within(*self, 0x30, 0x39)
        }

        pub fn is_ascii_hexdigit(&self) -> bool {
            self.is_ascii_digit() | is_within(*self as u32 | 0x20, 0x61, 0x66)
        }

        pub fn is_ascii_alphanumeric(&self) -> bool {
            self.is_ascii_alphabetic() | self.is_ascii_digit()
        }

        pub fn is_ascii_graphic(&self) -> bool {
            is_within(*self, 0x21, 0x7E)
        }

        pub fn is_ascii_punctuation(&self) -> bool {
            self.is_ascii_graphic() & !self.is_ascii_alphanumeric()
        }

        pub fn is_ascii_whitespace(&self) -> bool {
            matches!(*self as u32, 0x09 | 0x0A | 0x0C | 0x0D | 0x20)
        }

        pub fn is_ascii_control(&self) -> bool {
            is_within(*self, 0, 0x1F) | (*self as u32 == 0x7F)
        }

        pub fn to_ascii_uppercase(&self) -> T {
            flip_case_if(*self, self.is_ascii_lowercase())
        }

        pub fn to_ascii_lowercase(&self) -> T {
            flip_case_if(*self, self.is_ascii_uppercase())
        }

        pub fn make_ascii_uppercase(&mut self) {
            *self = self.to_ascii_uppercase();
        }

        pub fn make_ascii_lowercase(&mut self) {
            *self = self.to_ascii_lowercase();
        }

        pub fn eq_ignore_ascii_case(&self, other: &T) -> bool {
            self.to_ascii_lowercase() == other.to_ascii_lowercase()
        }
    }

    #[kind(Slice)]
    impl [u8] {
        pub fn is_ascii(&self) -> bool {
            self.iter().all(|byte| byte.is_ascii())
        }

        pub fn make_ascii_uppercase(&mut self) {
            self.iter().for_each(|byte| byte.make_ascii_uppercase());
        }

        pub fn make_ascii_lowercase(&mut self) {
            self.iter().for_each(|byte| byte.make_ascii_lowercase());
        }

        pub fn eq_ignore_ascii_case(&self, other: &[u8]) -> bool {
            length(self) == length(other)
                && zip(self, other).all(|(a, b)| a.eq_ignore_ascii_case(b))
        }
    }

    impl char {
        pub fn from_u32(code: u32) -> Option<char> {
            ((code <= 0x10_FFFF) & !is_within(code, 0xD800, 0xDFFF)).then_some(Char(code))
        }

        pub fn from_digit(digit: u32, radix: u32) -> Option<char> {
            assert!(radix <= 36, "from_digit: radix is too high (maximum 36)");
            (digit < radix).then_some(Char(select(digit < 10, digit + 0x30, digit - 10 + 0x61)))
        }

        pub fn to_digit(self, radix: u32) -> Option<u32> {
            assert!(
                is_within(radix, 2, 36),
                "to_digit: invalid radix -- radix must be in the range 2 to 36 inclusive"
            );
            let digit = select(self.is_ascii_digit(), self.0 - 0x30, (self.0 | 0x20) - 0x61 + 10);
            (self.is_ascii_alphanumeric() & (digit < radix)).then_some(digit)
        }

        pub fn is_digit(self, radix: u32) -> bool {
            self.to_digit(radix).is_some()
        }

        fn from(byte: _) {
            Char(byte as u32)
        }
    }

    fn is_within(code: _, first: _, last: _) {
        code as u32 - first <= last as u32 - first
    }

    fn flip_case_if(letter: _, condition: _) {
        let code = letter as u32 ^ (condition as u32) << 5;
        if is_a(letter, "char") { Char(code) } else { code as u8 }
    }
}
