//! Makes a failure readable on WebAssembly, which has no standard error to print to.

// Calling the host is the only way to get text out.
#![allow(unsafe_code)]

#[link(wasm_import_module = "host")]
unsafe extern "C" {
    /// Defined in `.ci/portable/run-wasm.mjs`.
    fn print_error(text: *const u8, length: usize);
}

pub fn show_panics() {
    std::panic::set_hook(Box::new(|panic| {
        let text = panic.to_string();
        // SAFETY: the host only reads these bytes, and `text` outlives the call.
        unsafe { print_error(text.as_ptr(), text.len()) }
    }));
}
