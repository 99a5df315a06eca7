//! The `gridmill` command.

fn main() -> std::process::ExitCode {
    gridmill::cli::main(std::env::args_os()).into()
}
