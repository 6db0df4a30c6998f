//! `simrun-bindgen MODULE FOLDER` does the work of the `wasm-bindgen` command. That command must have exactly the
//! version of the crate in the module, which sharing one lock file ensures.

use anyhow::Context;
use walrus::ir::UnaryOp;
use walrus::{FunctionKind, Module};
use wasm_bindgen_cli_support::Bindgen;

fn main() -> anyhow::Result<()> {
    let mut arguments = std::env::args_os().skip(1);
    let (module, folder) = arguments.next().zip(arguments.next()).context("usage: simrun-bindgen MODULE FOLDER")?;
    let mut module = Module::from_file(module)?;
    use_square_root_instructions(&mut module);
    Bindgen::new()
        .input_bytes("engine", module.emit_wasm())
        .web(true)?
        .typescript(true)
        .omit_default_module_path(true)
        .remove_producers_section(true)
        .remove_name_section(true)
        .generate(folder)
}

/// On stable Rust, the crate libm takes square roots in software, which is a seventh of the time of a scene with many
/// collisions. WebAssembly's instructions are exactly rounded too, so no result changes.
fn use_square_root_instructions(module: &mut Module) {
    for function in module.funcs.iter_mut() {
        let operation = match function.name.as_deref() {
            Some(name) if name.contains("4libm4math4sqrt4sqrt") => UnaryOp::F64Sqrt,
            Some(name) if name.contains("4libm4math4sqrt5sqrtf") => UnaryOp::F32Sqrt,
            _ => continue,
        };
        if let FunctionKind::Local(local) = &mut function.kind
            && let [argument] = local.args[..]
        {
            let mut body = local.builder_mut().func_body();
            body.instrs_mut().clear();
            body.local_get(argument).unop(operation);
        }
    }
}
