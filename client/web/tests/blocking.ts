// blocking MODEL.smsh [BITS_PER_SECOND]: the longest tasks on the page's main thread while a model refines.
import { basename } from "node:path";
import { launchBrowser, serve, until, untilBytes } from "./harness.js";

interface TraceEvent {
  name: string;
  pid: number;
  tid: number;
  dur?: number;
  tdur?: number;
  args?: { name?: string };
}

const [path, rate = "0"] = process.argv.slice(2);
const server = await serve([path]);
const browser = await launchBrowser();
const page = await browser.newPage({ viewport: { width: 800, height: 600 } });
await page.goto(`${server.url}#model=${encodeURIComponent(basename(path, ".smsh"))}&rate=4000`);
// The first frame compiles the shaders, which is not refining.
await untilBytes(page, 1500);
await browser.startTracing(page, { categories: ["toplevel", "__metadata"] });
await page.evaluate((bitsPerSecond) => window.gallery.configure({ bitsPerSecond }), Number(rate));
await until(page, () => window.gallery.model?.stream.status.state === "complete");
await page.waitForTimeout(1000);
const events: TraceEvent[] = JSON.parse((await browser.stopTracing()).toString()).traceEvents;

const mainThreads = new Set(events.filter(({ args }) => args?.name === "CrRendererMain").map(({ tid }) => tid));
const tasks = events.filter(({ name, tid }) => name.endsWith("RunTask") && mainThreads.has(tid));
const longest = (key: "dur" | "tdur") => (Math.max(...tasks.map((task) => task[key] ?? 0)) / 1000).toFixed(1);
console.log(`${await page.textContent("#triangles")} triangles, ${tasks.length} tasks`);
console.log(`longest: ${longest("tdur")} ms of CPU, ${longest("dur")} ms of wall time`);
await browser.close();
await server.stop();
