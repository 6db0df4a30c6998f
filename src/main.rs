//! The `simrun` command.

fn main() -> std::process::ExitCode {
    simrun::command_line()
}
