//! Rust types, as far as kernels have them.
//!
//! Lifetimes and the mutability of references are left out: rustc checks those, and they do not
//! change what a kernel computes. Closures, functions and function pointers are one type too, as
//! every call is inlined.

use std::rc::Rc;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Scalar {
    Bool,
    U8,
    U16,
    U32,
    U64,
    Usize,
    I8,
    I16,
    I32,
    I64,
    Isize,
    F16,
    F32,
    F64,
}

impl Scalar {
    const NAMES: [(Self, &'static str); 14] = [
        (Self::U32, "u32"),
        (Self::Usize, "usize"),
        (Self::F32, "f32"),
        (Self::I32, "i32"),
        (Self::Bool, "bool"),
        (Self::U8, "u8"),
        (Self::U16, "u16"),
        (Self::U64, "u64"),
        (Self::I8, "i8"),
        (Self::I16, "i16"),
        (Self::I64, "i64"),
        (Self::Isize, "isize"),
        (Self::F16, "f16"),
        (Self::F64, "f64"),
    ];

    pub fn all() -> impl Iterator<Item = Self> {
        Self::NAMES.into_iter().map(|entry| entry.0)
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::NAMES.iter().find(|entry| entry.1 == name).map(|entry| entry.0)
    }

    pub fn name(self) -> &'static str {
        Self::NAMES.iter().find(|entry| entry.0 == self).map_or("", |entry| entry.1)
    }

    pub fn bits(self) -> u32 {
        match self {
            Self::Bool | Self::U8 | Self::I8 => 8,
            Self::U16 | Self::I16 | Self::F16 => 16,
            Self::U64 | Self::I64 | Self::F64 => 64,
            Self::U32 | Self::I32 | Self::Usize | Self::Isize | Self::F32 => 32,
        }
    }

    pub fn is_float(self) -> bool {
        matches!(self, Self::F16 | Self::F32 | Self::F64)
    }

    pub fn is_integer(self) -> bool {
        !self.is_float() && self != Self::Bool
    }

    pub fn is_signed(self) -> bool {
        matches!(self, Self::I8 | Self::I16 | Self::I32 | Self::I64 | Self::Isize)
    }

    /// An integer that the GPU holds in more bits than it has.
    pub fn is_narrow(self) -> bool {
        self.is_integer() && self.bits() < 32
    }

    /// The least and the greatest value of an integer type.
    pub fn bounds(self) -> (i128, i128) {
        let count = 1i128 << self.bits();
        if self.is_signed() { (-count / 2, count / 2 - 1) } else { (0, count - 1) }
    }

    pub fn naga(self) -> naga::Scalar {
        match self {
            Self::Bool => naga::Scalar::BOOL,
            Self::U8 | Self::U16 | Self::U32 | Self::Usize => naga::Scalar::U32,
            Self::I8 | Self::I16 | Self::I32 | Self::Isize => naga::Scalar::I32,
            Self::U64 => naga::Scalar::U64,
            Self::I64 => naga::Scalar::I64,
            Self::F16 => naga::Scalar::F16,
            Self::F32 => naga::Scalar::F32,
            Self::F64 => naga::Scalar::F64,
        }
    }
}

/// A struct or an enum of the program.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct AdtId(pub usize);

/// The bounds of one type parameter, in the function that is being inferred.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct BoundsId(pub usize);

/// The outermost part of a type. Each says what its arguments are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Head {
    Scalar(Scalar),
    /// The fields.
    Tuple,
    /// The element and the length.
    Array,
    /// The element.
    Slice,
    /// The referent.
    Ref,
    /// The generic arguments.
    Adt(AdtId),
    /// The result, then the parameters.
    Function,
    /// The value of a const parameter or an array's length.
    Const(i128),
    Str,
    Never,
    /// Stands where an error has been reported, and agrees with everything.
    Error,
    /// Not inferred yet.
    Var(usize),
    /// A parameter of an `impl`, in its header.
    Parameter(usize),
    /// The type that a type parameter stands for. It is that type in all but method lookup, where
    /// rustc sees only the parameter's traits.
    Generic(BoundsId),
}

/// A type: a [`Head`] and its arguments, cheap to clone and compared by structure.
///
/// One that is not settled means something only with the table of the function that it is from.
/// Lowering sees only settled types. Asking for a part that a type lacks gives an error type.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Ty(Rc<Parts>);

#[derive(Debug, PartialEq, Eq, Hash)]
struct Parts {
    head: Head,
    arguments: Vec<Ty>,
    settled: bool,
    size: usize,
}

impl Ty {
    /// The most parts that a type may have. Beyond it, a type is an error.
    const SIZE_LIMIT: usize = 2000;

    pub fn new(head: Head, arguments: Vec<Ty>) -> Self {
        let open = matches!(head, Head::Var(_) | Head::Parameter(_) | Head::Generic(_));
        let settled = !open && arguments.iter().all(Ty::is_settled);
        let size = 1 + arguments.iter().map(|argument| argument.0.size).sum::<usize>();
        if size > Self::SIZE_LIMIT {
            return Self::error();
        }
        Self(Rc::new(Parts { head, arguments, settled, size }))
    }

    pub fn plain(head: Head) -> Self {
        Self::new(head, Vec::new())
    }

    pub fn error() -> Self {
        Self::plain(Head::Error)
    }

    pub fn unit() -> Self {
        Self::plain(Head::Tuple)
    }

    pub fn never() -> Self {
        Self::plain(Head::Never)
    }

    pub fn constant(value: i128) -> Self {
        Self::plain(Head::Const(value))
    }

    pub fn tuple(fields: impl IntoIterator<Item = Ty>) -> Self {
        Self::new(Head::Tuple, fields.into_iter().collect())
    }

    pub fn array(&self, length: i128) -> Self {
        Self::new(Head::Array, vec![self.clone(), Self::constant(length)])
    }

    pub fn function(result: Ty, parameters: impl IntoIterator<Item = Ty>) -> Self {
        Self::new(Head::Function, std::iter::once(result).chain(parameters).collect())
    }

    pub fn reference(&self) -> Self {
        Self::new(Head::Ref, vec![self.clone()])
    }

    pub fn slice(&self) -> Self {
        Self::new(Head::Slice, vec![self.clone()])
    }

    pub fn head(&self) -> Head {
        self.0.head
    }

    pub fn arguments(&self) -> &[Ty] {
        &self.0.arguments
    }

    pub fn argument(&self, index: usize) -> Ty {
        self.0.arguments.get(index).cloned().unwrap_or_else(Self::error)
    }

    /// Whether nothing in it is left to infer or substitute.
    pub fn is_settled(&self) -> bool {
        self.0.settled
    }

    /// Whether an error has been reported for some part of it.
    pub fn has_error(&self) -> bool {
        self.head() == Head::Error || self.arguments().iter().any(Ty::has_error)
    }

    pub fn scalar(&self) -> Option<Scalar> {
        if let Head::Scalar(scalar) = self.head() { Some(scalar) } else { None }
    }

    /// The length of an array, a vector or a matrix.
    pub fn length(&self) -> u32 {
        let Head::Const(length) = self.argument(1).head() else { return 0 };
        length.clamp(0, i32::MAX.into()) as u32
    }

    pub fn substitute(&self, parameters: &[Ty]) -> Self {
        match self.head() {
            _ if self.is_settled() => self.clone(),
            Head::Parameter(index) => parameters.get(index).cloned().unwrap_or_else(Self::error),
            head => Self::new(
                head,
                self.arguments().iter().map(|ty| ty.substitute(parameters)).collect(),
            ),
        }
    }
}

impl From<Scalar> for Ty {
    fn from(scalar: Scalar) -> Self {
        Self::plain(Head::Scalar(scalar))
    }
}
