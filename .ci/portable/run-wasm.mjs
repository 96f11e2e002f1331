// Runs a program built for wasm32-unknown-unknown. A panic traps, which makes node fail.
import { readFileSync } from "node:fs";

const host = {
    print_error(address, length) {
        console.error(Buffer.from(instance.exports.memory.buffer, address, length).toString());
    },
};
const { instance } = await WebAssembly.instantiate(readFileSync(process.argv[2]), { host });
process.exitCode = instance.exports.main(0, 0);
