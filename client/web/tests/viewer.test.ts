import assert from "node:assert/strict";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { after, before, type TestContext, test } from "node:test";
import type { Browser, Page } from "playwright-core";
import type { CatalogueEntry, Vector } from "../library/index.js";
import { launchBrowser, PATIENCE_MS, salmesh, scratch, serve, until, waitForState } from "./harness.js";

const BUNNY = "/usr/share/glmark2/models/bunny.obj";
const HOSTILE_NAME = `<img src=x onerror="alert(1)"> & #1`;
const TETRAHEDRON = "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n";
const VIEWPORT = { width: 400, height: 560 };

let browser: Browser;

before(async () => {
  mkdirSync(scratch("models"));
  salmesh("pack", BUNNY, "-o", scratch("models/bunny.smsh"), "--tolerance", "2");
  writeFileSync(scratch(`models/${HOSTILE_NAME}.obj`), TETRAHEDRON);
  browser = await launchBrowser();
});
after(() => browser.close());

/** Fails the test on an uncaught exception, a dialog, or a request to any other server. */
async function openPage(t: TestContext, url: string): Promise<Page> {
  const page = await browser.newPage({ viewport: VIEWPORT, reducedMotion: "reduce" });
  page.setDefaultTimeout(PATIENCE_MS);
  const faults: string[] = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("dialog", (dialog) => faults.push(dialog.message()) && dialog.dismiss());
  page.on("request", (request) => new URL(request.url()).origin === new URL(url).origin || faults.push(request.url()));
  t.after(async () => {
    await page.close();
    assert.deepEqual(faults, []);
  });
  await page.goto(url);
  return page;
}

async function startServer(t: TestContext, config = {}, http?: string) {
  writeFileSync(scratch("config.json"), JSON.stringify(config));
  const server = await serve(
    [scratch("models"), "--config", scratch("config.json"), "--cache", scratch("cache")],
    http,
  );
  t.after(() => server.stop());
  return server;
}

/** Streams up to a triangle budget, which unlike a delay does not depend on the machine. Gives the drawn vertices. */
async function refineTo(page: Page, triangles: number): Promise<number[]> {
  await page.evaluate((triangleBudget) => window.gallery.configure({ triangleBudget, bitsPerSecond: 8000 }), triangles);
  await until(page, (least) => (window.gallery.model?.stream.status.triangles ?? 0) > least, 0.7 * triangles);
  await waitForState(page, "budgetFull");
  return page.evaluate(() => {
    const geometry = window.gallery.model?.mesh.geometry;
    const used = new Set(geometry?.index?.array.subarray(0, geometry.drawRange.count));
    return [...(geometry?.attributes.position.array.subarray(0, 3 * used.size) ?? [])];
  });
}

/** How far the vertices of the front and of the back have moved, on average. */
function movement(from: number[], to: number[]): { front: number; back: number } {
  const mean = (side: number) => {
    const moves = [];
    for (let i = 0; i < from.length; i += 3) {
      if (side * from[i + 2] > 0.1) moves.push(Math.hypot(...[0, 1, 2].map((k) => to[i + k] - from[i + k])));
    }
    return moves.reduce((sum, move) => sum + move) / moves.length;
  };
  return { front: mean(1), back: mean(-1) };
}

/** How many of the buffers on the GPU equal the arrays that picking reads. */
function matchingGpuBuffers(page: Page): Promise<number> {
  return page.evaluate(() => {
    const gl = document.querySelector("canvas")?.getContext("webgl2");
    const geometry = window.gallery.model?.mesh.geometry;
    if (!gl || !geometry?.index) return 0;
    return [geometry.index, ...Object.values(geometry.attributes)].filter((attribute) => {
      if (!("buffer" in attribute)) return false;
      const onGpu = attribute.array.slice().fill(0);
      gl.bindBuffer(gl.COPY_READ_BUFFER, attribute.buffer as WebGLBuffer);
      gl.getBufferSubData(gl.COPY_READ_BUFFER, 0, onGpu);
      return attribute.array.every((value, i) => value === onGpu[i]);
    }).length;
  });
}

function readPly(path: string) {
  const file = readFileSync(path);
  const body = file.indexOf("end_header\n") + "end_header\n".length;
  const [vertices, faces] = [...file.toString("latin1", 0, body).matchAll(/element \w+ (\d+)/g)].map(([, n]) =>
    Number(n),
  );
  const firstIndex = body + 12 * vertices + 1;
  return {
    positions: Array.from({ length: 3 * vertices }, (_, i) => file.readFloatLE(body + 4 * i)),
    indices: Array.from({ length: 3 * faces }, (_, i) => file.readUInt32LE(firstIndex + 4 * i + Math.floor(i / 3))),
  };
}

/** The sum of the triangles' shadows on the three axis planes: a wrong or missing triangle changes it. */
function fingerprint(positions: number[], indices: number[], scale = 1): number {
  let sum = 0;
  for (let i = 0; i < indices.length; i += 3) {
    const side = (corner: number, axis: number) =>
      scale * (positions[3 * indices[i + corner] + axis] - positions[3 * indices[i] + axis]);
    for (const [u, v] of [
      [0, 1],
      [1, 2],
      [2, 0],
    ])
      sum += Math.abs(side(1, u) * side(2, v) - side(1, v) * side(2, u));
  }
  return sum;
}

test("a model sharpens where the camera turns, survives a restart and ends as the native mesh", async (t) => {
  let server = await startServer(t);
  const page = await openPage(t, `${server.url}#model=bunny&eye=0,0,3&target=0,0,0&rate=1000`);
  const [{ triangles }] = JSON.parse(salmesh("list", server.url, "--json")).models.filter(
    ({ name }: CatalogueEntry) => name === "bunny",
  );
  await waitForState(page, "refining");
  const atTurn = await refineTo(page, triangles / 4);

  await page.mouse.move(50, VIEWPORT.height / 2);
  await page.mouse.down();
  await page.mouse.move(50 + VIEWPORT.height / 2, VIEWPORT.height / 2); // half a turn
  await page.mouse.up();
  await until(page, () => /eye=[^,]*,[^,]*,-/.test(location.hash));
  await page.evaluate(() => new Promise((drawn) => requestAnimationFrame(() => setTimeout(drawn, 300))));
  const moved = movement(atTurn, await refineTo(page, (2 * triangles) / 3));
  t.diagnostic(`after the turn, the back moved ${(moved.back / moved.front).toFixed(1)} times as far as the front`);
  assert.ok(moved.back > 1.5 * moved.front, JSON.stringify(moved));

  await server.stop("SIGKILL");
  await waitForState(page, "reconnecting");
  assert.match(await page.innerText("#state"), /connection was lost/);
  server = await startServer(t, {}, new URL(server.url).host);
  await page.click("#open-streaming");
  await page.selectOption("#policy", "view");
  await page.selectOption("#rate", "0");
  await page.evaluate(() => window.gallery.configure({ triangleBudget: 0 }));
  await waitForState(page, "complete");

  const nativeBytes = Number.parseInt(salmesh("fetch", `${server.url}bunny`, "-o", scratch("native.ply")), 10);
  const bytes = await page.evaluate(() => window.gallery.model?.stream.status.bytes ?? Infinity);
  assert.ok(bytes < 1.2 * nativeBytes, "bytes were sent twice");
  assert.equal(await matchingGpuBuffers(page), 3);
  const native = readPly(scratch("native.ply"));
  const { extracted, drawn, scale } = await page.evaluate(async () => {
    const { model } = window.gallery;
    if (!model) throw new Error("no model");
    const { positions, indices } = await model.stream.extract();
    const { attributes, index, drawRange } = model.mesh.geometry;
    return {
      extracted: JSON.stringify({ positions: [...positions], indices: [...indices] }),
      drawn: JSON.stringify([[...attributes.position.array], [...(index?.array.subarray(0, drawRange.count) ?? [])]]),
      scale: model.mesh.scale.x,
    };
  });
  assert.ok(extracted === JSON.stringify(native), "the browser decoded other bits");
  const [positions, indices] = JSON.parse(drawn);
  assert.equal(indices.length, native.indices.length);
  assert.ok(
    Math.abs(fingerprint(positions, indices, scale) / fingerprint(native.positions, native.indices) - 1) < 1e-6,
  );
});

test("names stay text, overlays come on request, and the link restores the view", async (t) => {
  const server = await startServer(t);
  const page = await openPage(t, `${server.url}#model=missing`);
  assert.match(await page.locator("#notice:visible").innerText(), /missing/);
  await page.click("#open-collection");
  await page.getByRole("button", { name: HOSTILE_NAME }).click();
  await waitForState(page, "complete");
  assert.equal(await page.textContent("#title"), HOSTILE_NAME);
  assert.equal(await page.locator("img").count(), 0);

  await page.press("#stage", "ArrowLeft");
  await page.press("#stage", "+");
  const eye = () => page.evaluate(() => window.gallery.stage.camera.position.toArray());
  await page.click("#wireframe");
  await page.click("#saliency");
  const overlaysAreShown = () =>
    window.gallery?.model?.wireframe.visible && window.gallery.model.mesh.geometry.hasAttribute("color");
  await until(page, overlaysAreShown);
  const chosen = await eye();
  await page.reload();
  await until(page, overlaysAreShown);
  for (const [axis, value] of (await eye()).entries()) assert.ok(Math.abs(value - chosen[axis]) < 1e-3);
});

test("a pinch zooms, and the mesh outlives a lost graphics context", async (t) => {
  const server = await startServer(t);
  const page = await openPage(t, `${server.url}#model=${encodeURIComponent(HOSTILE_NAME)}`);
  await waitForState(page, "complete");
  const distance = () => page.evaluate(() => window.gallery.stage.camera.position.length());
  const unpinched = await distance();
  const devtools = await page.context().newCDPSession(page);
  const fingers = (spread: number) => [-spread, spread].map((offset, id) => ({ id, x: 200 + offset, y: 250 }));
  await devtools.send("Input.dispatchTouchEvent", { type: "touchStart", touchPoints: fingers(40) });
  await devtools.send("Input.dispatchTouchEvent", { type: "touchMove", touchPoints: fingers(80) });
  await devtools.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
  await until(page, (far) => window.gallery.stage.camera.position.length() < 0.7 * far, unpinched);

  const centreAlpha = await page.evaluate(async () => {
    const gl = document.querySelector("canvas")?.getContext("webgl2");
    const control = gl?.getExtension("WEBGL_lose_context");
    if (!gl || !control) return 0;
    gl.canvas.addEventListener("webglcontextlost", () => setTimeout(() => control.restoreContext()));
    control.loseContext();
    await new Promise((resolve) => gl.canvas.addEventListener("webglcontextrestored", resolve));
    window.gallery.stage.showWhole();
    await new Promise(requestAnimationFrame);
    const pixel = new Uint8Array(4);
    gl.readPixels(gl.canvas.width * 0.4, gl.canvas.height * 0.45, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, pixel);
    return pixel[3];
  });
  assert.equal(centreAlpha, 255);
});

test("a guarded server asks for its token", async (t) => {
  writeFileSync(scratch("tokens"), "sesame\n");
  const server = await startServer(t, { tokens_file: "tokens" });
  const page = await openPage(t, `${server.url}#model=bunny&rate=1000`);
  await page.fill("#token", "sesame");
  await page.press("#token", "Enter");
  await waitForState(page, "refining");
  assert.doesNotMatch(page.url(), /sesame/);
});

declare global {
  interface Window {
    embed(server: string): Promise<{ state: string; hit: Vector | undefined }>;
  }
}

test("the package drops into another site's scene, if the server allows that site", async (t) => {
  const site = createServer((request, response) => {
    const name = /^\/(\w+\.(js|wasm))$/.exec(request.url ?? "")?.[1];
    response.setHeader("Content-Type", name ? "text/javascript" : "text/html");
    response.end(
      name
        ? readFileSync(`${process.env.EMBEDDING_SITE}/${name}`)
        : '<script type="module" src="embedding.js"></script>',
    );
  }).listen(0, "127.0.0.1");
  t.after(() => site.close());
  await new Promise((resolve) => site.on("listening", resolve));
  const origin = `http://127.0.0.1:${(site.address() as AddressInfo).port}`;
  const page = await openPage(t, origin);
  const embed = ({ url }: { url: string }) => page.evaluate((server) => window.embed(server), url);

  assert.deepEqual(await embed(await startServer(t)), { state: "reconnecting", hit: undefined });
  const { state, hit } = await embed(await startServer(t, { origins: [origin] }));
  assert.equal(state, "budgetFull");
  // Scaled by 2 and moved to x = 10, the bunny's flank is about here.
  assert.ok(hit && Math.abs(hit[0] - 10) < 1e-6 && hit[2] > 0.8 && hit[2] < 1.6, String(hit));
});
