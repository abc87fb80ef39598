// Numbers as bits and bytes.

// The other types of a number's size.
trait Width {
    type AsUnsigned;
    type AsSigned;
    type Bytes;
}
impl Width for u8 {
    type AsUnsigned = u8;
    type AsSigned = i8;
    type Bytes = [u8; 1];
}
impl Width for i8 {
    type AsUnsigned = u8;
    type AsSigned = i8;
    type Bytes = [u8; 1];
}
impl Width for u16 {
    type AsUnsigned = u16;
    type AsSigned = i16;
    type Bytes = [u8; 2];
}
impl Width for i16 {
    type AsUnsigned = u16;
    type AsSigned = i16;
    type Bytes = [u8; 2];
}
impl Width for u32 {
    type AsUnsigned = u32;
    type AsSigned = i32;
    type Bytes = [u8; 4];
}
impl Width for i32 {
    type AsUnsigned = u32;
    type AsSigned = i32;
    type Bytes = [u8; 4];
}
impl Width for u64 {
    type AsUnsigned = u64;
    type AsSigned = i64;
    type Bytes = [u8; 8];
}
impl Width for i64 {
    type AsUnsigned = u64;
    type AsSigned = i64;
    type Bytes = [u8; 8];
}
impl Width for usize {
    type AsUnsigned = usize;
    type AsSigned = isize;
    type Bytes = [u8; 4];
}
impl Width for isize {
    type AsUnsigned = usize;
    type AsSigned = isize;
    type Bytes = [u8; 4];
}
impl Width for f16 {
    type AsUnsigned = u16;
    type AsSigned = i16;
    type Bytes = [u8; 2];
}
impl Width for f32 {
    type AsUnsigned = u32;
    type AsSigned = i32;
    type Bytes = [u8; 4];
}
impl Width for f64 {
    type AsUnsigned = u64;
    type AsSigned = i64;
    type Bytes = [u8; 8];
}

// The low 32 bits, without sign extension.
fn low_word<T>(x: T) -> u32 {
    if raw_bits::<T>() < 32 { x as u32 & ((1u32 << raw_bits::<T>()) - 1) } else { x as u32 }
}
fn high_word<T>(x: T) -> u32 { (x >> 32u32) as u32 }
fn shift_in_zeros<T>(x: T, distance: u32) -> T { (x as <T as Width>::AsUnsigned >> distance) as T }

impl<T: Int> T {
    pub const BITS: u32 = raw_bits::<T>();

    pub fn count_ones(self) -> u32 {
        let low = raw_count_ones(low_word(self));
        if T::BITS == 64 { low + raw_count_ones(high_word(self)) } else { low }
    }
    pub fn count_zeros(self) -> u32 { (!self).count_ones() }
    pub fn leading_zeros(self) -> u32 {
        let low = raw_leading_zeros(low_word(self));
        if T::BITS == 64 {
            raw_select(high_word(self) == 0, 32 + low, raw_leading_zeros(high_word(self)))
        } else {
            low - (32 - T::BITS)
        }
    }
    pub fn trailing_zeros(self) -> u32 {
        let low = raw_trailing_zeros(low_word(self));
        if T::BITS == 64 {
            raw_select(low_word(self) == 0, 32 + raw_trailing_zeros(high_word(self)), low)
        } else if T::BITS == 32 {
            low
        } else {
            raw_min(low, T::BITS)
        }
    }
    pub fn leading_ones(self) -> u32 { (!self).leading_zeros() }
    pub fn trailing_ones(self) -> u32 { (!self).trailing_zeros() }
    pub fn rotate_left(self, n: u32) -> T { (self << n) | shift_in_zeros(self, T::BITS - n) }
    pub fn rotate_right(self, n: u32) -> T { shift_in_zeros(self, n) | (self << (T::BITS - n)) }
    pub fn reverse_bits(self) -> T {
        let low = raw_reverse_bits(low_word(self));
        if T::BITS == 64 {
            ((low as T) << 32u32) | raw_reverse_bits(high_word(self)) as T
        } else {
            (low >> (32 - T::BITS)) as T
        }
    }
    pub fn swap_bytes(self) -> T { T::from_be_bytes(self.to_le_bytes()) }
    pub fn to_le(self) -> T { self }
    pub fn to_be(self) -> T { self.swap_bytes() }
    pub fn from_le(x: T) -> T { x }
    pub fn from_be(x: T) -> T { x.swap_bytes() }
    pub fn to_le_bytes(self) -> <T as Width>::Bytes { raw_array(|i| (self >> (8 * i)) as u8) }
    pub fn to_be_bytes(self) -> <T as Width>::Bytes {
        raw_array(|i| (self >> (T::BITS as usize - 8 - 8 * i)) as u8)
    }
    pub fn to_ne_bytes(self) -> <T as Width>::Bytes { self.to_le_bytes() }
    pub fn from_le_bytes(bytes: <T as Width>::Bytes) -> T {
        let mut value: T = 0;
        raw_unroll(bytes.len(), |i| value |= (bytes[i] as T) << (8 * i));
        value
    }
    pub fn from_be_bytes(bytes: <T as Width>::Bytes) -> T {
        let mut value: T = 0;
        raw_unroll(bytes.len(), |i| value |= (bytes[i] as T) << (T::BITS as usize - 8 - 8 * i));
        value
    }
    pub fn from_ne_bytes(bytes: <T as Width>::Bytes) -> T { T::from_le_bytes(bytes) }
}

impl<T: Float> T {
    pub fn to_bits(self) -> <T as Width>::AsUnsigned { raw_bitcast(self) }
    pub fn from_bits(bits: <T as Width>::AsUnsigned) -> T { raw_bitcast(bits) }
    pub fn to_le_bytes(self) -> <T as Width>::Bytes { self.to_bits().to_le_bytes() }
    pub fn to_be_bytes(self) -> <T as Width>::Bytes { self.to_bits().to_be_bytes() }
    pub fn to_ne_bytes(self) -> <T as Width>::Bytes { self.to_le_bytes() }
    pub fn from_le_bytes(bytes: <T as Width>::Bytes) -> T {
        T::from_bits(<<T as Width>::AsUnsigned>::from_le_bytes(bytes))
    }
    pub fn from_be_bytes(bytes: <T as Width>::Bytes) -> T {
        T::from_bits(<<T as Width>::AsUnsigned>::from_be_bytes(bytes))
    }
    pub fn from_ne_bytes(bytes: <T as Width>::Bytes) -> T { T::from_le_bytes(bytes) }
}

fn byte_within(byte: u8, low: u8, high: u8) -> bool { (byte >= low) & (byte <= high) }

impl u8 {
    pub fn is_ascii(&self) -> bool { *self < 128 }
    pub fn is_ascii_digit(&self) -> bool { byte_within(*self, b'0', b'9') }
    pub fn is_ascii_lowercase(&self) -> bool { byte_within(*self, b'a', b'z') }
    pub fn is_ascii_uppercase(&self) -> bool { byte_within(*self, b'A', b'Z') }
    pub fn is_ascii_alphabetic(&self) -> bool { byte_within(*self | 32, b'a', b'z') }
    pub fn is_ascii_alphanumeric(&self) -> bool { self.is_ascii_alphabetic() | self.is_ascii_digit() }
    pub fn is_ascii_hexdigit(&self) -> bool { self.is_ascii_digit() | byte_within(*self | 32, b'a', b'f') }
    pub fn is_ascii_graphic(&self) -> bool { byte_within(*self, b'!', b'~') }
    pub fn is_ascii_punctuation(&self) -> bool { self.is_ascii_graphic() & !self.is_ascii_alphanumeric() }
    pub fn is_ascii_control(&self) -> bool { (*self < 32) | (*self == 127) }
    pub fn is_ascii_whitespace(&self) -> bool { (*self == b' ') | (byte_within(*self, 9, 13) & (*self != 11)) }
    pub fn to_ascii_lowercase(&self) -> u8 { raw_select(self.is_ascii_uppercase(), *self | 32, *self) }
    pub fn to_ascii_uppercase(&self) -> u8 { raw_select(self.is_ascii_lowercase(), *self ^ 32, *self) }
    pub fn make_ascii_lowercase(&mut self) { *self = self.to_ascii_lowercase(); }
    pub fn make_ascii_uppercase(&mut self) { *self = self.to_ascii_uppercase(); }
    pub fn eq_ignore_ascii_case(&self, other: &u8) -> bool {
        self.to_ascii_lowercase() == other.to_ascii_lowercase()
    }
}
