// Importing this module lazily, in place of the library, leaves the library's other hashes out of the build.
export { createSHA256 } from "hash-wasm";
