// The C client, compiled to WebAssembly. wasm/exports.c is the other half.
import type { Opening } from "./messages.js";
import type { ExtractedMesh, Vector, View } from "./types.js";

interface Exports {
  memory: WebAssembly.Memory;
  _initialize(): void;
  room(size: number): number;
  error(): number;
  create(model: number, token: number, geometryOnly: boolean): number;
  connect(now: number): void;
  receive(bytes: number, size: number, now: number): number;
  send(bytes: number, capacity: number, now: number): number;
  setCamera(vectors: number, fov: number, width: number, height: number): number;
  setPolicy(name: number): number;
  setRate(bitsPerSecond: number): void;
  setBudget(triangles: number): void;
  requestSaliency(): void;
  saliency(values: number): number;
  estimatedRms(): number;
  status(): number;
  update(): number;
  extract(): number;
  freeExtracted(): void;
}

/** In the order of salmesh_state. No byte limit is ever set here. */
const STATES = ["waiting", "refining", "budgetFull", "budgetFull", "complete", "failed"] as const;
/** libc's formatting refers to standard error, which the core never writes to. */
const noFile = () => 8; // WASI's "bad descriptor"
const IMPORTS = { wasi_snapshot_preview1: { fd_close: noFile, fd_seek: noFile, fd_write: noFile } };
const SEND_CAPACITY = 4096;
const UINT32_MAX = 2 ** 32 - 1;

/** Views into the core's memory, which any further call may move. Ranges are pairs of first and count. */
export interface Buffers {
  positions: Float32Array;
  normals: Float32Array;
  colours: Uint8Array | undefined;
  indices: Uint32Array;
  changedVertices: Uint32Array;
  changedTriangles: Uint32Array;
  saliency: Uint8Array | undefined;
}

export type CoreStatus = ReturnType<Core["status"]>;

export const seconds = () => performance.now() / 1000;

export class Core {
  private constructor(private readonly wasm: Exports) {}

  static async load({ model, token, geometryOnly }: Opening): Promise<Core> {
    const response = await fetch(new URL("./core.wasm", import.meta.url));
    const { instance } = await WebAssembly.instantiate(await response.arrayBuffer(), IMPORTS);
    const core = new Core(instance.exports as unknown as Exports);
    core.wasm._initialize();
    const encoder = new TextEncoder();
    const names = core.lend(encoder.encode(`${model}\0${token}\0`));
    core.check(core.wasm.create(names, names + encoder.encode(model).length + 1, geometryOnly));
    return core;
  }

  get error(): string {
    const text = new Uint8Array(this.memory, this.wasm.error());
    return new TextDecoder().decode(text.subarray(0, text.indexOf(0)));
  }

  connect(): void {
    this.wasm.connect(seconds());
  }

  /** False once the client has failed; see `error`. */
  receive(bytes: Uint8Array): boolean {
    return this.wasm.receive(this.lend(bytes), bytes.length, seconds()) !== 0;
  }

  /** Empty when there is nothing more to send. */
  send(): Uint8Array<ArrayBuffer> {
    const room = this.room(SEND_CAPACITY);
    const size = this.wasm.send(room, SEND_CAPACITY, seconds());
    return new Uint8Array(this.memory, room, size).slice();
  }

  /** A camera that cannot be used, such as one of a hidden canvas, is ignored. */
  setView({ eye, target, up, fov, width, height }: View): void {
    const vectors = new Float64Array([...eye, ...target, ...up]);
    this.wasm.setCamera(this.lend(new Uint8Array(vectors.buffer)), fov, width, height);
  }

  setPolicy(name: string): void {
    this.check(this.wasm.setPolicy(this.lend(new TextEncoder().encode(`${name}\0`))));
  }

  setLimits(bitsPerSecond: number, triangles: number): void {
    this.wasm.setRate(Math.min(bitsPerSecond, UINT32_MAX));
    this.wasm.setBudget(Math.min(triangles, UINT32_MAX));
  }

  requestSaliency(): void {
    this.wasm.requestSaliency();
  }

  estimatedRms(): number {
    return this.wasm.estimatedRms();
  }

  status() {
    const [state, sharp, mayRetry, bytes, triangles, progress, saliencyMaps, deadline, scale, x, y, z] = this.results(
      this.wasm.status(),
    );
    const origin: Vector = [x, y, z];
    const figures = { bytes, triangles, progress, viewIsSharp: sharp !== 0 };
    return { state: STATES[state], figures, mayRetry: mayRetry !== 0, saliencyMaps, deadline, origin, scale };
  }

  update(withSaliency: boolean): Buffers {
    const [vertices, triangles, positions, normals, colours, indices, ...changes] = this.results(this.wasm.update());
    const saliency = this.room(withSaliency ? vertices : 0);
    const hasSaliency = withSaliency && this.wasm.saliency(saliency) !== 0;
    return {
      positions: new Float32Array(this.memory, positions, 3 * vertices),
      normals: new Float32Array(this.memory, normals, 3 * vertices),
      colours: colours ? new Uint8Array(this.memory, colours, 4 * vertices) : undefined,
      indices: new Uint32Array(this.memory, indices, 3 * triangles),
      changedVertices: new Uint32Array(this.memory, changes[0], 2 * changes[1]),
      changedTriangles: new Uint32Array(this.memory, changes[2], 2 * changes[3]),
      saliency: hasSaliency ? new Uint8Array(this.memory, saliency, vertices) : undefined,
    };
  }

  extract(): ExtractedMesh {
    const [vertices, triangles, positions, colours, indices, x, y, z] = this.results(this.wasm.extract());
    const mesh: ExtractedMesh = {
      origin: [x, y, z],
      positions: new Float32Array(this.memory, positions, 3 * vertices).slice(),
      colours: colours ? new Uint8Array(this.memory, colours, 3 * vertices).slice() : undefined,
      indices: new Uint32Array(this.memory, indices, 3 * triangles).slice(),
    };
    this.wasm.freeExtracted();
    return mesh;
  }

  private get memory(): ArrayBuffer {
    return this.wasm.memory.buffer;
  }

  private check(result: number): void {
    if (!result) throw new Error(this.error);
  }

  private results(address: number): Float64Array {
    this.check(address);
    return new Float64Array(this.memory, address, 16).slice();
  }

  private room(size: number): number {
    const address = this.wasm.room(size) >>> 0;
    if (!address) throw new Error("out of memory");
    return address;
  }

  private lend(bytes: Uint8Array): number {
    const address = this.room(bytes.length);
    new Uint8Array(this.memory).set(bytes, address);
    return address;
  }
}
