//! Which module of `core`, glam or Laneguard has each public item of the library.
//!
//! The library is one namespace, and rustc checks any path that names an item in it. A glob names
//! nothing, so only this table keeps it from hiding the user's own items.

const OPERATORS: &str = "Add AddAssign Sub SubAssign Mul MulAssign Div DivAssign Rem RemAssign \
    BitAnd BitAndAssign BitOr BitOrAssign BitXor BitXorAssign Shl ShlAssign Shr ShrAssign Neg Not \
    Index IndexMut Deref DerefMut Fn FnMut FnOnce Range RangeInclusive RangeFrom RangeTo \
    RangeToInclusive RangeFull";

const ITERATORS: &str = "Iterator IntoIterator DoubleEndedIterator ExactSizeIterator FusedIterator \
    Sum Product Enumerate Zip Chain Rev Take Skip StepBy Fuse Peekable Cycle Once Repeat once empty \
    repeat repeat_n repeat_with from_fn successors zip";

/// By the last segment of a module of `core`.
const CORE: &[(&str, &str)] = &[
    ("array", "from_fn IntoIter TryFromSliceError"),
    ("clone", "Clone"),
    (
        "cmp",
        "Ordering PartialEq Eq PartialOrd Ord Reverse min max min_by max_by min_by_key max_by_key",
    ),
    ("convert", "From Into TryFrom TryInto AsRef AsMut identity"),
    ("default", "Default"),
    ("fmt", "Debug"),
    ("hint", "black_box"),
    ("iter", ITERATORS),
    ("marker", "Copy Sized Send Sync PhantomData"),
    ("mem", "size_of drop swap replace take"),
    ("num", "Wrapping FpCategory TryFromIntError"),
    ("ops", OPERATORS),
    ("option", "Option"),
    ("result", "Result"),
    ("slice", "Iter IterMut Chunks RChunks Split ChunkBy"),
];

const STD_PRELUDE: &str = "Option Some None Result Ok Err AsMut AsRef Clone Copy Default Eq Fn FnMut \
    FnOnce From Into TryFrom TryInto IntoIterator Iterator DoubleEndedIterator ExactSizeIterator \
    Ord PartialEq PartialOrd Send Sized Sync drop size_of";

const DEVICE_TYPES: &str =
    "Thread Dim3 AtomicU32 AtomicI32 AtomicF32 AtomicU64 AtomicI64 Append Tensor";

const CONTAINERS: &str = "AtomicMap Offset Offsets";

const TEXTURES: &str = "Texture Texture3d TextureArray";

const SAMPLING: &str = "Sampler FilterMode AddressMode";

/// What `f32::consts` has. The type's other constants are in the module `f32` itself.
const MATHEMATICAL: &str = "PI TAU E GOLDEN_RATIO EULER_GAMMA FRAC_PI_2 FRAC_PI_3 FRAC_PI_4 \
    FRAC_PI_6 FRAC_PI_8 FRAC_1_PI FRAC_2_PI FRAC_2_SQRT_PI SQRT_2 FRAC_1_SQRT_2 LN_2 LN_10 LOG2_E \
    LOG2_10 LOG10_E LOG10_2";

/// A module of `core`, glam or Laneguard.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum LibraryModule {
    /// `core` or `std`, or a module of theirs with nothing for kernels.
    Core,
    /// A row of [`CORE`].
    InCore(usize),
    StdPrelude,
    /// `f32::consts` or `f64::consts`.
    Constants(crate::ty::Scalar),
    Glam,
    Half,
    Bytemuck,
    Laneguard,
    Prelude,
    Device,
    Textures,
}

fn lists(list: &str, name: &str) -> bool {
    // Most lookups are of a local variable's name, which this settles at once.
    list.contains(name) && list.split(' ').any(|word| word == name)
}

/// Whether `f32::consts` has a constant of this name.
pub fn is_mathematical(name: &str) -> bool {
    lists(MATHEMATICAL, name)
}

/// Whether a name is that of a sampler or of one of its modes.
pub fn is_for_sampling(name: &str) -> bool {
    lists(SAMPLING, name)
}

/// The module of `core` that has an item.
pub fn home_in_core(name: &str) -> Option<&'static str> {
    CORE.iter().find(|(_, names)| lists(names, name)).map(|(module, _)| *module)
}

impl LibraryModule {
    /// The crate of this name, where the user's manifest calls Laneguard `crate_name`.
    pub fn of_crate(name: &str, crate_name: &str) -> Option<Self> {
        Some(match name {
            "core" | "std" => Self::Core,
            "glam" => Self::Glam,
            "half" => Self::Half,
            "bytemuck" => Self::Bytemuck,
            _ if ["laneguard", "$crate", crate_name].contains(&name) => Self::Laneguard,
            _ => return None,
        })
    }

    /// A module in this one. Any name will do, as rustc checks the path.
    pub fn inner(self, name: &str) -> Self {
        let in_core = CORE.iter().position(|(module, _)| *module == name);
        match (self, name) {
            (Self::Core, "prelude") => Self::StdPrelude,
            (Self::Core, _) => in_core.map_or(Self::Core, Self::InCore),
            (Self::Laneguard, "prelude") => Self::Prelude,
            (Self::Laneguard, "device") => Self::Device,
            (Self::Laneguard, "texture") => Self::Textures,
            (Self::Laneguard, _) => Self::of_crate(name, "").unwrap_or(Self::Core),
            (other, _) => other,
        }
    }

    pub fn is_iter(self) -> bool {
        matches!(self, Self::InCore(row) if CORE[row].0 == "iter")
    }

    /// Whether a glob of this module brings a name, unless that is glam's.
    pub fn exports(self, name: &str) -> bool {
        let any = |all: &[&str]| all.iter().any(|list| lists(list, name));
        let is_format = || crate::interface::TextureFormat::named(name).is_some();
        match self {
            Self::Core | Self::Glam => false,
            Self::InCore(row) => any(&[CORE[row].1]),
            Self::StdPrelude => any(&[STD_PRELUDE]),
            Self::Constants(_) => is_mathematical(name),
            Self::Half => any(&["f16 bf16"]),
            Self::Bytemuck => any(&["Pod Zeroable cast"]),
            Self::Laneguard => any(&[DEVICE_TYPES, TEXTURES]),
            Self::Prelude => any(&[DEVICE_TYPES, CONTAINERS, TEXTURES]) || is_format(),
            Self::Device => any(&[
                DEVICE_TYPES,
                CONTAINERS,
                "MapFull get_or_allocate allocate_once meet pack_key unpack_key",
            ]),
            Self::Textures => any(&[TEXTURES, SAMPLING, "Format Filterable"]) || is_format(),
        }
    }
}
