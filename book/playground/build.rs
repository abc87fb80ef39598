//! The compiler and naga recurse deeply, and a module's stack is only 1 MiB by default.

const STACK_BYTES: usize = 16 << 20;

fn main() {
    if std::env::var("CARGO_CFG_TARGET_ARCH").is_ok_and(|it| it == "wasm32") {
        println!("cargo::rustc-link-arg=-zstack-size={STACK_BYTES}");
    }
}
