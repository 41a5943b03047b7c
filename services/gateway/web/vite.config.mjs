import react from "@vitejs/plugin-react";
import { defineConfig } from "vite";

const server = process.env.ROCKSENSE_URL ?? "http://127.0.0.1:8000";

export default defineConfig(({ command }) => ({
  base: command === "build" ? "/static/app/" : "/",
  plugins: [react()],
  resolve: { tsconfigPaths: true },
  build: {
    outDir: "../static",
    emptyOutDir: true,
    reportCompressedSize: false,
    chunkSizeWarningLimit: 900,
    // The icons are thousands of modules behind one index. This reads only those in use.
    rolldownOptions: { experimental: { lazyBarrel: true }, checks: { largeBarrelModules: false } },
  },
  server: { proxy: { "/v1": server, "/healthz": server } },
}));
