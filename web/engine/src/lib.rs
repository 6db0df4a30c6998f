//! Exports `simrun::page` to JavaScript. The functions that it imports are all that a scene can reach.

#![cfg(target_family = "wasm")]

use simrun::page;
use wasm_bindgen::prelude::wasm_bindgen;

/// The linker gives the module no more than this; see `web/toolchain.sh`.
const MEMORY_LIMIT: u64 = 1 << 30;
const WASM_PAGE_BYTES: u64 = 1 << 16;

#[wasm_bindgen(module = "simrun-host")]
extern "C" {
    fn now() -> f64;
    fn sleep(milliseconds: f64);
    fn send(event: &str, bytes: &[u8]);
    #[wasm_bindgen(js_name = notePanic)]
    fn note_panic(message: &str);
}

fn memory_in_use() -> u64 {
    std::arch::wasm32::memory_size::<0>() as u64 * WASM_PAGE_BYTES
}

#[wasm_bindgen]
pub struct Engine(page::Engine);

#[wasm_bindgen]
impl Engine {
    #[wasm_bindgen(constructor)]
    pub fn start(start: &str) -> Result<Self, String> {
        // A panic cannot be caught here. It ends the module, and the hook is the only chance to learn its cause.
        std::panic::set_hook(Box::new(|panic| note_panic(panic.payload_as_str().unwrap_or_default())));
        let browser = page::Browser { now, sleep, send, memory_in_use, memory_limit: MEMORY_LIMIT };
        page::Engine::start(browser, start).map(Self)
    }

    pub fn handle(&mut self, request: &str) {
        self.0.handle(request);
    }

    pub fn advance(&mut self) -> Option<f64> {
        self.0.advance()
    }
}

#[wasm_bindgen]
pub fn highlight(text: &str) -> String {
    page::highlight(text)
}

#[wasm_bindgen]
pub fn complete(line: &str, script: &str) -> String {
    page::complete(line, script)
}

#[wasm_bindgen]
pub fn help(topic: &str) -> String {
    page::help(topic)
}

#[wasm_bindgen(js_name = isIncomplete)]
pub fn is_incomplete(text: &str) -> bool {
    page::is_incomplete(text)
}
