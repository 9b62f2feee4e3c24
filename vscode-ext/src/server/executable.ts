import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import * as path from "node:path";
import { promisify } from "node:util";

export interface Installation {
  /** The value of `wikic.server.path`. */
  setting: string;
  trusted: boolean;
  extensionFolder: string;
  workspaceFolder: string | undefined;
}

/** The program to run: the setting, else the bundled one, else `wikic` on the PATH. */
export function chooseExecutable(installation: Installation): string {
  const setting = installation.trusted ? installation.setting.trim() : "";
  if (/^~[/\\]/.test(setting)) return path.join(homedir(), setting.slice(2));
  if (/[/\\]/.test(setting)) return path.resolve(installation.workspaceFolder ?? "", setting);
  if (setting) return setting;
  const name = process.platform === "win32" ? "wikic.exe" : "wikic";
  const bundled = path.join(installation.extensionFolder, "bin", name);
  return existsSync(bundled) ? bundled : name;
}

/** Runs the program once, so that a wrong one is explained instead of crashing five times. */
export async function readVersion(executable: string): Promise<string> {
  let output: string;
  try {
    // Windows looks for a bare name in the working folder, so that must not be the workspace.
    const options = { timeout: 20_000, cwd: homedir() };
    output = (await promisify(execFile)(executable, ["--version"], options)).stdout.trim();
  } catch (error) {
    throw new Error(`${executable} ${explain(error as NodeJS.ErrnoException)}`, { cause: error });
  }
  if (!output.startsWith("wikic ")) throw new Error(`${executable} is not wikic`);
  return output.slice("wikic ".length);
}

function explain(error: NodeJS.ErrnoException): string {
  if (error.code === "ENOENT") return "was not found";
  if (error.code === "EACCES") return "is not executable";
  return `does not run (${error.message.trim()})`;
}
