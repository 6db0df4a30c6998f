//! The `simrun` command.

/// Pictures come and go by the megabyte, and the system's allocator would hand each back to the kernel.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    simrun::command_line()
}
