//! The `simrun` command.

/// Pictures come and go by the megabyte, and the system's allocator would hand each back to the kernel.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    simrun::command_line()
}

/// Takes the place of the system's `pow`, which Rhai's `**` calls and no script function can replace. The system's differs
/// from this one in the last digit of some results, so the command would not print what a web page does.
#[cfg(unix)]
#[expect(unsafe_code, reason = "only the linker can redirect the call, and the signature is that of C's function")]
#[unsafe(no_mangle)]
extern "C" fn pow(base: f64, exponent: f64) -> f64 {
    libm::pow(base, exponent)
}
