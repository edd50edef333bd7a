import { serverUrl } from "./catalogue.js";
import type { FromWorker, ToWorker } from "./messages.js";
import type { ExtractedMesh, Patch, Sample, Settings, Source, Status, View } from "./types.js";

const DEFAULTS: Settings = {
  policy: "saliency",
  bitsPerSecond: 0,
  triangleBudget: 0,
  wireframe: false,
  saliency: false,
};

/** Each camera costs the server a ranking of the model, so a moving one is sent this often at most. */
const VIEW_INTERVAL_MS = 100;

export interface StreamListener {
  /** May take its time: decoding goes on, and the next patch waits. */
  applyPatch(patch: Patch): void | Promise<void>;
  /** The status is new. It is called at most once a frame. */
  onChange(meshChanged: boolean): void;
}

/** Streams one model in a worker, for any renderer. */
export class SalmeshStream {
  status: Status = {
    state: "connecting",
    problem: "",
    viewIsSharp: false,
    bytes: 0,
    triangles: 0,
    progress: 0,
    estimatedRms: Infinity,
  };
  /** Quality against bytes so far, evenly spaced in the logarithm of the bytes. */
  readonly history: Sample[] = [];

  isClosed = false;

  private settings: Settings;
  private readonly worker = new Worker(new URL("./worker.js", import.meta.url), { type: "module" });
  private readonly extractions: { resolve(mesh: ExtractedMesh): void; reject(error: Error): void }[] = [];
  private newestView = "";
  private unsentView: View | undefined;
  private viewTimer: ReturnType<typeof setTimeout> | undefined;

  constructor(
    { server, model, token = "", geometryOnly = false, ...settings }: Source & Partial<Settings>,
    private readonly listener: StreamListener,
  ) {
    this.settings = { ...DEFAULTS, ...settings };
    this.worker.onmessage = ({ data }) => this.take(data);
    this.worker.onerror = ({ message }) => this.fail(`the decoder stopped (${message || "it could not be loaded"})`);
    const socketUrl = serverUrl(server, "stream").href.replace(/^http/, "ws");
    this.post({ kind: "open", opening: { socketUrl, model, token, geometryOnly }, settings: this.settings });
  }

  configure(changes: Partial<Settings>): void {
    this.settings = { ...this.settings, ...changes };
    this.post({ kind: "settings", settings: this.settings });
  }

  /** Call it as often as you like. */
  setView(view: View): void {
    const description = JSON.stringify(view);
    if (description === this.newestView) return;
    this.newestView = description;
    this.unsentView = view;
    if (this.viewTimer === undefined) this.sendView();
  }

  /** The mesh so far, in the original's coordinates. */
  extract(): Promise<ExtractedMesh> {
    if (this.isClosed) return Promise.reject(new Error("the stream is closed"));
    this.post({ kind: "extract" });
    return new Promise((resolve, reject) => this.extractions.push({ resolve, reject }));
  }

  close(): void {
    this.isClosed = true;
    this.worker.onmessage = null;
    this.worker.terminate();
    for (const { reject } of this.extractions.splice(0)) reject(new Error("the stream is closed"));
  }

  private post(message: ToWorker): void {
    this.worker.postMessage(message);
  }

  private sendView(): void {
    this.viewTimer = undefined;
    if (!this.unsentView) return;
    this.post({ kind: "view", view: this.unsentView });
    this.unsentView = undefined;
    this.viewTimer = setTimeout(() => this.sendView(), VIEW_INTERVAL_MS);
  }

  private fail(problem: string): void {
    this.close();
    this.status = { ...this.status, state: "failed", problem };
    this.listener.onChange(false);
  }

  private async take(message: FromWorker): Promise<void> {
    if (message.kind === "extracted") {
      const waiting = this.extractions.shift();
      if (message.mesh) waiting?.resolve(message.mesh);
      else waiting?.reject(new Error(message.problem));
      return;
    }
    if (message.patch) await this.listener.applyPatch(message.patch);
    if (this.isClosed) return;
    this.status = message.status;
    this.history.push(...message.samples);
    requestAnimationFrame(() => this.post({ kind: "reportTaken" }));
    this.listener.onChange(message.patch !== undefined);
  }
}
