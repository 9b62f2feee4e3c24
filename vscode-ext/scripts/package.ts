// Builds wikic.vsix with this platform's `wikic` inside.
// `--binary FILE` packs a program that is already built; `--target` names its platform.

import { createVSIX } from "@vscode/vsce";
import { build } from "esbuild";
import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import * as path from "node:path";
import { parseArgs } from "node:util";

const extension = path.resolve(__dirname, "..");
const repository = path.dirname(extension);

async function main(): Promise<void> {
  const { values } = parseArgs({
    options: {
      binary: { type: "string" },
      target: { type: "string", default: `${process.platform}-${process.arch}` },
    },
  });
  // npm runs scripts in the package's folder, but the path was typed somewhere else.
  const binary = values.binary
    ? path.resolve(process.env.INIT_CWD ?? "", values.binary)
    : compile();
  if (!fs.existsSync(binary)) throw new Error(`${binary} does not exist`);

  process.chdir(extension);
  for (const folder of ["bin", "dist"]) fs.rmSync(folder, { recursive: true, force: true });
  fs.cpSync(binary, values.target.startsWith("win32") ? "bin/wikic.exe" : "bin/wikic", {
    dereference: true,
  });
  await bundle();
  await createVSIX({
    packagePath: "wikic.vsix",
    target: values.target,
    dependencies: false,
    allowMissingRepository: true,
    skipLicense: true,
  });
}

/** Cargo says where the program is, which depends on the platform and on its settings. */
function compile(): string {
  const args = ["build", "--release", "--locked", "--message-format=json-render-diagnostics"];
  const output = execFileSync("cargo", args, {
    cwd: repository,
    encoding: "utf8",
    maxBuffer: Infinity,
    stdio: ["ignore", "pipe", "inherit"],
  });
  const messages = output.trim().split("\n");
  const built = messages.map((line) => (JSON.parse(line) as { executable?: string }).executable);
  const binary = built.findLast(Boolean);
  if (!binary) throw new Error("cargo built no program");
  return binary;
}

async function bundle(): Promise<void> {
  const shared = { bundle: true, minify: true, outdir: "dist", metafile: true } as const;
  const results = await Promise.all([
    build({ ...shared, entryPoints: ["src/extension.ts"], platform: "node", external: ["vscode"] }),
    build({
      ...shared,
      entryPoints: ["webview/graph.ts", "webview/query.ts", "webview/preview.css"],
    }),
  ]);
  const inputs = results.flatMap((result) => Object.keys(result.metafile.inputs));
  const packages = inputs.flatMap(
    (file) => /.*node_modules\/(@[^/]+\/)?[^/]+/.exec(file)?.[0] ?? [],
  );
  const licences = [repository, ...new Set(packages)].map(licenceOf);
  fs.writeFileSync("dist/LICENSES.txt", licences.join("\n\n"));
}

function licenceOf(folder: string): string {
  const file = fs.readdirSync(folder).find((name) => /^licen[cs]e/i.test(name));
  if (!file) throw new Error(`${folder} is bundled but has no licence file`);
  const name = folder === repository ? "wikic" : path.basename(folder);
  return `== ${name} ==\n\n${fs.readFileSync(path.join(folder, file), "utf8")}`;
}

main().catch((error: unknown) => {
  console.error(`error: ${error instanceof Error ? error.message : String(error)}`);
  process.exitCode = 1;
});
