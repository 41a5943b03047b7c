// Importing this module lazily, in place of the library, leaves the library's other hashes out of the build.
export { sha256 } from "hash-wasm";
