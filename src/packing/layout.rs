//! Bit fields that are stated once, for Rust and for WGSL.

/// How a number is stored, and in how many bits.
#[derive(Clone, Copy)]
pub(crate) enum Code {
    /// A whole number.
    Uint(u32),
    /// From 0 to 1.
    Unorm(u32),
    /// From -1 to 1.
    Snorm(u32),
    /// The top bits of an `f32`, after its sign: eight of exponent, and the rest of precision.
    Positive(u32),
    /// An `f32`.
    Float,
}

/// The next free bit of a layout. All of this is inlined, and folds into a shift and a mask.
#[derive(Default)]
pub(crate) struct Cursor(u32);

impl Cursor {
    /// The word, shift and mask of the next field. None lies across two words.
    #[inline(always)]
    pub fn next(&mut self, code: Code) -> (usize, u32, u32) {
        let bits = match code {
            Code::Uint(bits) | Code::Unorm(bits) | Code::Snorm(bits) | Code::Positive(bits) => bits,
            Code::Float => 32,
        };
        let at = if self.0 % 32 + bits > 32 { self.0.next_multiple_of(32) } else { self.0 };
        self.0 = at + bits;
        (at as usize / 32, at % 32, u32::MAX >> (32 - bits))
    }

    #[inline(always)]
    pub fn write(&mut self, words: &mut [u32], code: Code, value: f64) {
        let ((word, shift, mask), float) = (self.next(code), value as f32);
        let raw = match code {
            Code::Uint(_) => value as u32,
            Code::Unorm(_) => (float * mask as f32 + 0.5) as u32,
            Code::Snorm(_) => (float * (mask / 2) as f32 + 0.5f32.copysign(float)) as i32 as u32,
            Code::Positive(bits) => (float.to_bits() + (1 << (30 - bits))) >> (31 - bits),
            Code::Float => float.to_bits(),
        };
        words[word] = words[word] & !(mask << shift) | (raw & mask) << shift;
    }

    #[inline(always)]
    pub fn read(&mut self, words: &[u32], code: Code) -> f64 {
        let (word, shift, mask) = self.next(code);
        let raw = words[word] >> shift & mask;
        f64::from(match code {
            Code::Uint(_) => return raw.into(),
            Code::Unorm(_) => raw as f32 / mask as f32,
            Code::Snorm(bits) => {
                ((raw << (32 - bits)) as i32 >> (32 - bits)) as f32 / (mask / 2) as f32
            }
            Code::Positive(bits) => f32::from_bits(raw << (31 - bits)),
            Code::Float => f32::from_bits(raw),
        })
    }

    /// The WGSL that reads the next field from the texels `a`, `b` and so on.
    pub fn wgsl(&mut self, code: Code, kind: &str) -> String {
        let (word, shift, mask) = self.next(code);
        let word = format!("{}[{}]", char::from(b'a' + word as u8 / 4), word % 4);
        let raw = format!("(({word} >> {shift}u) & {mask}u)");
        match code {
            Code::Uint(_) if kind == "u32" => raw,
            // Signed conversion is one instruction everywhere, which unsigned is not.
            Code::Uint(_) => format!("f32(i32{raw})"),
            Code::Unorm(_) => format!("f32(i32{raw}) * (1.0 / {mask}.0)"),
            Code::Snorm(bits) => {
                let (up, down, one) = (32 - bits - shift, 32 - bits, mask / 2);
                format!("f32(bitcast<i32>({word} << {up}u) >> {down}u) * (1.0 / {one}.0)")
            }
            Code::Positive(bits) => format!("bitcast<f32>({raw} << {}u)", 31 - bits),
            Code::Float => format!("bitcast<f32>({word})"),
        }
    }
}

/// Declares a struct of `f32`s and `u32`s, with `pack`, `unpack` and `wgsl`. That gives WGSL the same
/// struct, and a function `unpack_Name` of its texels.
macro_rules! layout {
    ($(#[$doc:meta])* $vis:vis struct $name:ident: [u32; $words:literal] {
        $($(#[$field_doc:meta])* $field_vis:vis $field:ident: $kind:ident = $code:expr,)*
    }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq)]
        $vis struct $name {
            $($(#[$field_doc])* $field_vis $field: $kind,)*
        }

        #[allow(dead_code, reason = "some layouts are read by shaders alone")]
        impl $name {
            #[inline(always)]
            pub fn pack(&self) -> [u32; $words] {
                self.repack([0; $words])
            }

            /// Packs it over the words that it was unpacked from. Inlined, this costs only the
            /// fields that may have changed.
            #[inline(always)]
            pub fn repack(&self, mut words: [u32; $words]) -> [u32; $words] {
                use $crate::packing::{Code::*, Cursor};
                let (old, mut cursor) = (Self::unpack(words), Cursor::default());
                $(match self.$field.to_ne_bytes() == old.$field.to_ne_bytes() {
                    true => _ = cursor.next($code),
                    false => cursor.write(&mut words, $code, self.$field.into()),
                })*
                words
            }

            #[inline(always)]
            pub fn unpack(words: [u32; $words]) -> Self {
                use $crate::packing::{Code::*, Cursor};
                let mut cursor = Cursor::default();
                Self { $($field: cursor.read(&words, $code) as $kind,)* }
            }

            pub fn wgsl() -> String {
                use $crate::packing::{Code::*, Cursor};
                let (name, mut cursor) = (stringify!($name), Cursor::default());
                let fields = stringify!($($field: $kind,)*);
                let texels = ('a'..='z').take(usize::div_ceil($words, 4));
                let texels: String = texels.map(|texel| format!("{texel}: vec4<u32>,")).collect();
                let values = [$(cursor.wgsl($code, stringify!($kind))),*].join(", ");
                format!("struct {name} {{ {fields} }}\nfn unpack_{name}({texels}) -> {name} {{ return {name}({values}); }}\n")
            }
        }
    };
}
pub(crate) use layout;

#[cfg(test)]
mod tests {
    layout! {
        struct Sample: [u32; 3] {
            whole: u32 = Uint(20),
            share: f32 = Unorm(4),
            axis: f32 = Snorm(9),
            size: f32 = Positive(15),
            exact: f32 = Float,
        }
    }

    #[test]
    fn fields_go_from_the_low_bits_up_and_round_to_the_nearest() {
        let sample = Sample { whole: 0xabcde, share: 0.33, axis: -1.0, size: 1.006, exact: -2.0 };
        // 5 fifteenths; -255 in nine bits; the exponent 127 over one 128th.
        assert_eq!(sample.pack(), [0x5abcde, 0x101 | (127 << 7 | 1) << 9, 0xc000_0000]);
        let rounded = Sample { share: 5.0 / 15.0, size: 1.0 + 1.0 / 128.0, ..sample };
        assert_eq!(Sample::unpack(sample.pack()), rounded);
        let edited = Sample { axis: 1.0, ..rounded }.repack(sample.pack());
        assert_eq!(edited, [0x5abcde, 0xff | (127 << 7 | 1) << 9, 0xc000_0000]);
    }
}
