//! A Windows program that gives HLSL to FXC or DXC, optimising, as wgpu does. It needs no SDK to link.
//!
//! Each request on standard input is two little-endian words, 1 for DXC and the length, and then the
//! source. Each answer is `+`, or `-` and the compiler's complaint, and ends with a zero byte.

#![no_std]
#![no_main]

use core::ffi::{c_char, c_void};
use core::ptr::null_mut;

type Handle = *mut c_void;
type Status = i32;
type Guid = u128;

/// A COM object: a pointer to its table of methods.
#[derive(Clone, Copy)]
#[repr(transparent)]
struct Object(*const *const *const c_void);

const NO_OBJECT: Object = Object(core::ptr::null());

#[link(name = "kernel32", kind = "raw-dylib")]
unsafe extern "system" {
    safe fn GetStdHandle(which: i32) -> Handle;
    safe fn GetProcessHeap() -> Handle;
    safe fn ExitProcess(status: u32) -> !;
    fn HeapAlloc(heap: Handle, flags: u32, bytes: usize) -> *mut u8;
    fn ReadFile(file: Handle, to: *mut u8, most: u32, done: &mut u32, later: Handle) -> i32;
    fn WriteFile(file: Handle, from: *const u8, len: u32, done: &mut u32, later: Handle) -> i32;
}

// The compiler calls these by itself.
#[link(name = "msvcrt", kind = "raw-dylib")]
#[allow(dead_code)]
unsafe extern "C" {
    fn memcpy(to: Handle, from: Handle, len: usize) -> Handle;
    fn memset(to: Handle, byte: i32, len: usize) -> Handle;
    fn memcmp(a: Handle, b: Handle, len: usize) -> i32;
    fn strlen(text: *const c_char) -> usize;
    fn __CxxFrameHandler3();
}

#[unsafe(export_name = "_fltused")]
static USES_FLOATS: i32 = 0;

#[link(name = "d3dcompiler_47", kind = "raw-dylib")]
unsafe extern "system" {
    fn D3DCompile(
        source: *const u8,
        len: usize,
        name: Handle,
        defines: Handle,
        includes: Handle,
        entry: *const c_char,
        profile: *const c_char,
        flags: u32,
        effect_flags: u32,
        code: &mut Object,
        errors: &mut Object,
    ) -> Status;
}

#[link(name = "dxcompiler", kind = "raw-dylib")]
unsafe extern "system" {
    fn DxcCreateInstance(class: &Guid, interface: &Guid, object: &mut Object) -> Status;
}

const fn guid(a: u32, b: u16, c: u16, d: u64) -> Guid {
    a as u128 | (b as u128) << 32 | (c as u128) << 48 | (d.swap_bytes() as u128) << 64
}

const DXC_CLASS: Guid = guid(0x73e2_2d93, 0xe6ce, 0x47f3, 0xb5bf_f066_4f39_c1b0);
const DXC_COMPILER_3: Guid = guid(0x228b_4687, 0x5a6a, 0x4730, 0x900c_9702_b220_3f54);
const DXC_RESULT: Guid = guid(0x5834_6cda, 0xdde7, 0x4497, 0x9461_6f87_af5e_0659);
const DXC_ARGUMENTS: &str = "-E main -T cs_6_6 -HV 2018 -no-warnings -Ges -enable-16bit-types ";
const FXC_STRICT: u32 = 1 << 11;
const UTF_8: u32 = 65001;
const MOST_SOURCE_BYTES: usize = 64 << 20;

#[repr(C)]
struct DxcSource(*const u8, usize, u32);

impl Object {
    /// # Safety
    ///
    /// The object must be live, and `F` the type of the method that comes `nth` after `IUnknown`'s.
    unsafe fn method<F: Copy>(self, nth: usize) -> F {
        // SAFETY: as the caller promises.
        unsafe { (*self.0).add(3 + nth).cast::<F>().read() }
    }
}

/// The blob of errors, if the source is refused.
fn fxc(source: &[u8]) -> Option<Object> {
    let (mut code, mut errors, none) = (NO_OBJECT, NO_OBJECT, null_mut());
    let (text, entry, profile) = (source.as_ptr(), c"main".as_ptr(), c"cs_5_1".as_ptr());
    // SAFETY: the pointers are good for the call, and the null ones are optional.
    let status = unsafe {
        D3DCompile(
            text,
            source.len(),
            none,
            none,
            none,
            entry,
            profile,
            FXC_STRICT,
            0,
            &mut code,
            &mut errors,
        )
    };
    (status < 0).then_some(errors)
}

fn dxc(source: &[u8]) -> Option<Object> {
    type Compile = extern "system" fn(
        Object,
        &DxcSource,
        *const *const u16,
        u32,
        Handle,
        &Guid,
        &mut Object,
    ) -> Status;
    type Get<T> = extern "system" fn(Object, &mut T) -> Status;

    let mut wide = [0u16; DXC_ARGUMENTS.len()];
    let letters = wide.iter_mut().zip(DXC_ARGUMENTS.bytes()).filter(|pair| pair.1 != b' ');
    letters.for_each(|(to, letter)| *to = letter.into());
    let mut words = wide.split_inclusive(|&letter| letter == 0).map(<[u16]>::as_ptr);
    let arguments: [_; 9] = core::array::from_fn(|_| words.next().unwrap_or_default());
    let source = DxcSource(source.as_ptr(), source.len(), UTF_8);
    let ([mut compiler, mut result, mut errors], mut status) = ([NO_OBJECT; 3], -1);
    // SAFETY: these are `IDxcCompiler3::Compile`, and `GetStatus` and `GetErrorBuffer` of its result.
    // Each object is used only if the call that makes it has succeeded.
    unsafe {
        if DxcCreateInstance(&DXC_CLASS, &DXC_COMPILER_3, &mut compiler) >= 0
            && compiler.method::<Compile>(0)(
                compiler,
                &source,
                arguments.as_ptr(),
                9,
                null_mut(),
                &DXC_RESULT,
                &mut result,
            ) >= 0
        {
            result.method::<Get<Status>>(0)(result, &mut status);
            result.method::<Get<Object>>(2)(result, &mut errors);
        }
    }
    (status < 0).then_some(errors)
}

/// Ends the program at the end of the input.
fn read(mut into: &mut [u8]) {
    while !into.is_empty() {
        let mut done = 0;
        // SAFETY: the slice has room for as many bytes as are asked for.
        unsafe {
            ReadFile(GetStdHandle(-10), into.as_mut_ptr(), into.len() as u32, &mut done, null_mut())
        };
        if done == 0 {
            ExitProcess(0);
        }
        into = &mut into[done as usize..];
    }
}

fn write(bytes: &[u8]) {
    // SAFETY: the slice has as many bytes as are written.
    unsafe { WriteFile(GetStdHandle(-11), bytes.as_ptr(), bytes.len() as u32, &mut 0, null_mut()) };
}

#[unsafe(no_mangle)]
extern "system" fn serve() -> ! {
    const ZEROED: u32 = 8;
    // SAFETY: the memory is fresh and zeroed, and is never freed. Without it, the first read crashes.
    let room = unsafe {
        core::slice::from_raw_parts_mut(
            HeapAlloc(GetProcessHeap(), ZEROED, MOST_SOURCE_BYTES),
            MOST_SOURCE_BYTES,
        )
    };
    loop {
        let mut header = [[0; 4]; 2];
        read(header.as_flattened_mut());
        let [is_for_dxc, len] = header.map(u32::from_le_bytes);
        let source = &mut room[..len as usize];
        read(source);
        let errors = if is_for_dxc == 1 { dxc(source) } else { fxc(source) };
        write(if errors.is_some() { b"-" } else { b"+" });
        if let Some(blob) = errors.filter(|blob| !blob.0.is_null()) {
            // SAFETY: these are a blob's `GetBufferPointer` and `GetBufferSize`, and it is never released.
            let text = unsafe {
                let start = blob.method::<extern "system" fn(Object) -> *const u8>(0)(blob);
                core::slice::from_raw_parts(
                    start,
                    blob.method::<extern "system" fn(Object) -> usize>(1)(blob),
                )
            };
            text.split(|&byte| byte == 0).for_each(write);
        }
        write(b"\0");
    }
}

#[panic_handler]
fn stop(_: &core::panic::PanicInfo<'_>) -> ! {
    ExitProcess(2)
}
