//! The `laneguard-check` command.

fn main() -> std::process::ExitCode {
    laneguard_check::cli::main()
}
