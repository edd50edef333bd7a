// Runs the salmesh program named by $SALMESH, and the Chromium named by $CHROMIUM or found on the PATH.
import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { type Browser, chromium, type Page } from "playwright-core";
import type { State } from "../library/index.js";

const PROGRAM = process.env.SALMESH ?? "salmesh";

/** WebGL in software on a busy machine is slow. */
export const PATIENCE_MS = 120_000;

const scratchFolder = mkdtempSync(join(tmpdir(), "salmesh-web-"));
const running = new Set<ChildProcess>();
process.on("exit", () => {
  for (const child of running) child.kill();
  rmSync(scratchFolder, { recursive: true });
});

export const scratch = (name: string) => join(scratchFolder, name);

export const salmesh = (...words: string[]) => execFileSync(PROGRAM, words, { encoding: "utf8", stdio: "pipe" });

export interface Server {
  url: string;
  stop(signal?: NodeJS.Signals): Promise<void>;
}

export async function serve(words: string[], http = "127.0.0.1:0"): Promise<Server> {
  const child = spawn(PROGRAM, ["serve", ...words, "--listen", "127.0.0.1:0", "--http", http], {
    stdio: ["ignore", "pipe", "ignore"],
  });
  running.add(child);
  const stop = async (signal?: NodeJS.Signals) => {
    if (running.delete(child) && child.kill(signal)) await once(child, "exit");
  };
  for await (const line of createInterface(child.stdout)) {
    const url = /http:\S+/.exec(line)?.[0];
    if (url) return { url, stop };
  }
  throw new Error("the server did not start");
}

export function launchBrowser(): Promise<Browser> {
  const executablePath =
    process.env.CHROMIUM ?? execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim();
  // Unless it also composites on the software GPU, Chromium reads each frame back on the page's thread.
  const softwareGpu = [
    "--enable-gpu",
    "--ignore-gpu-blocklist",
    "--use-angle=swiftshader",
    "--enable-unsafe-swiftshader",
  ];
  return chromium.launch({ executablePath, args: ["--disable-quic", ...softwareGpu] });
}

/** Playwright's waitForFunction needs eval, which the page's content security policy forbids. */
export async function until(page: Page, condition: (least: number) => unknown, least = 0): Promise<void> {
  for (const deadline = Date.now() + PATIENCE_MS; !(await page.evaluate(condition, least)); ) {
    if (Date.now() > deadline)
      throw new Error(`still false: ${condition}; the page says: ${await page.innerText("body")}`);
    await page.waitForTimeout(200);
  }
}

export const untilBytes = (page: Page, bytes: number) =>
  until(page, (least) => (window.gallery?.model?.stream.status.bytes ?? 0) >= least, bytes);

export async function waitForState(page: Page, state: State): Promise<void> {
  await page.waitForSelector(`#state[data-state="${state}"]`, { timeout: PATIENCE_MS });
}
