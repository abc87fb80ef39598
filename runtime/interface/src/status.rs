//! The status buffer, through which a shader reports panics and prints.
//!
//! It is an `array<atomic<u32>>`:
//! - Word 0 counts the words that `println!` has asked for, and may pass [`LOG_WORDS`].
//! - The next [`LOG_WORDS`] words are the log. An entry is the launch's record index, a [`Site`]'s
//!   index, and that site's words. One that does not fit whole is not written.
//! - Records of [`RECORD_WORDS`] zeroed words follow, one for each launch. The first thread to panic
//!   sets the [`CLAIM_WORD`], and writes its site's index plus one, its global index, and the site's
//!   words.

/// Words in the log.
pub const LOG_WORDS: u32 = 1 << 16;

/// Words in a launch's record.
pub const RECORD_WORDS: u32 = 16;

/// The index of the first record.
pub const FIRST_RECORD: u32 = (1 + LOG_WORDS).next_multiple_of(RECORD_WORDS);

/// The word of a record that is 1 once a thread has the right to fill it in.
pub const CLAIM_WORD: u32 = RECORD_WORDS - 1;

/// In place of a record's site: the driver has left some loop early.
pub const LOOPS_CUT: u32 = u32::MAX;

/// The buffer's binding. It follows the argument block and the kernel's buffers and textures.
pub fn binding(resources: usize) -> u32 {
    1 + resources as u32
}

/// A place in the Rust source.
///
/// `Str` is `String` in the compiler and `&'static str` in the runtime. `Text` is each side's form
/// of a message that is put together from recorded words.
#[derive(Debug, PartialEq)]
pub struct Site<Str, Text> {
    /// As `file!()` gives it.
    pub file: Str,
    /// From 1.
    pub line: u32,
    /// What a shader reports from there.
    pub event: Event<Str, Text>,
}

/// What a shader reports from a [`Site`].
#[derive(Clone, Debug, PartialEq)]
pub enum Event<Str, Text> {
    /// Nothing: the site only locates lines of WGSL.
    None,
    /// An index out of bounds. Its words are the index and the length.
    Index,
    /// Any other panic.
    Panic(Text),
    /// A loop that was stopped after 2^32 iterations.
    EndlessLoop,
    /// A proof needs this condition, which only the kernel can check, and it is false.
    Precondition(Str),
    /// Text for standard output, with its own line end.
    Print(Text),
    /// Text for standard error, with its own line end.
    PrintError(Text),
}
