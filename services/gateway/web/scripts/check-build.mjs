// Builds in memory, and fails if the committed build differs by a byte.
import { readdirSync, readFileSync } from "node:fs";
import { join, relative, sep } from "node:path";
import { build } from "vite";

const folder = "../static";
const { output } = await build({ logLevel: "warn", build: { write: false } });
const built = new Map(output.map((file) => [file.fileName, Buffer.from(file.code ?? file.source)]));
const committed = readdirSync(folder, { recursive: true, withFileTypes: true })
  .filter((entry) => entry.isFile())
  .map((entry) => relative(folder, join(entry.parentPath, entry.name)).replaceAll(sep, "/"));

const stale = [
  ...committed.filter((name) => !built.get(name)?.equals(readFileSync(join(folder, name)))),
  ...[...built.keys()].filter((name) => !committed.includes(name)),
];
if (stale.length) {
  console.error(`The committed build is out of date (${stale.length} files, such as ${stale[0]}).`);
  console.error("Run `npm run build` in services/gateway/web, and commit services/gateway/static.");
  process.exit(1);
}
