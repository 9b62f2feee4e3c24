import { defineConfig } from "eslint/config";
import typescript from "typescript-eslint";

const testRunner = { from: "package", package: "node:test", name: ["test"] };

export default defineConfig(
  { ignores: ["eslint.config.mjs"] },
  typescript.configs.strictTypeChecked,
  {
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      "@typescript-eslint/no-floating-promises": [
        "error",
        { allowForKnownSafeCalls: [testRunner] },
      ],
    },
  },
);
