// One model's stream, inside the worker: decodes what comes, and reports to the page no faster than it draws.
import { Connection } from "./connection.js";
import type { Core, CoreStatus } from "./core.js";
import type { FromWorker } from "./messages.js";
import { Patcher } from "./patcher.js";
import type { Patch, Sample, Settings, State, View } from "./types.js";

/** The quality is sampled each time that the bytes grow by this share. */
const SAMPLE_STEP = 1 / 16;
/** A saliency map can cost more than the picture, so it is fetched only for a sharp view that has rested. */
const SALIENCY_REST_MS = 300;

export class Session {
  private readonly connection: Connection;
  private readonly patcher = new Patcher();
  private samples: Sample[] = [];
  private sampledBytes = 0;
  private paintedMap = 0;
  private saliencyTimer: ReturnType<typeof setTimeout> | undefined;
  private reportTimer: ReturnType<typeof setTimeout> | undefined;
  private hasNews = false;
  private pageIsBusy = false;

  constructor(
    private readonly core: Core,
    socketUrl: string,
    private settings: Settings,
    private readonly post: (message: FromWorker, transfer: Transferable[]) => void,
  ) {
    this.connection = new Connection(socketUrl, core, {
      received: (bytes) => this.decode(bytes),
      changed: () => this.noteNews(),
    });
    core.setPolicy(settings.policy);
    this.configure(settings);
    this.refreshSaliency();
    this.connection.open();
  }

  configure(settings: Settings): void {
    const before = this.settings;
    this.settings = settings;
    if (settings.policy !== before.policy) this.core.setPolicy(settings.policy);
    this.core.setLimits(settings.bitsPerSecond, settings.triangleBudget);
    if (settings.saliency !== before.saliency || settings.policy !== before.policy) this.refreshSaliency();
    if (this.core.status().state === "refining") this.connection.open();
    this.connection.flush();
    this.noteNews();
  }

  setView(view: View): void {
    this.core.setView(view);
    this.refreshSaliency();
    this.connection.flush();
    this.noteNews();
  }

  reportTaken(): void {
    this.pageIsBusy = false;
    if (this.hasNews) this.noteNews();
  }

  private refreshSaliency(): void {
    clearTimeout(this.saliencyTimer);
    if (!this.settings.saliency) return;
    this.saliencyTimer = setTimeout(() => {
      const { state, figures } = this.core.status();
      if (!figures.viewIsSharp && state !== "budgetFull") return this.refreshSaliency();
      this.core.requestSaliency();
      this.connection.open();
      this.connection.flush();
    }, SALIENCY_REST_MS);
  }

  private decode(bytes: Uint8Array): void {
    for (let start = 0, alive = true; alive && start < bytes.length; ) {
      const step = 64 + Math.floor(SAMPLE_STEP * this.sampledBytes);
      alive = this.core.receive(bytes.subarray(start, start + step));
      start += step;
      const { bytes: total, triangles } = this.core.status().figures;
      if (!triangles || total < (1 + SAMPLE_STEP) * this.sampledBytes) continue;
      this.samples.push({ bytes: total, estimatedRms: this.core.estimatedRms() });
      this.sampledBytes = total;
    }
  }

  /** The timer lets the bytes that have already arrived be decoded first. */
  private noteNews(): void {
    this.hasNews = true;
    if (this.core.status().state === "complete" && !this.settings.saliency) this.connection.close();
    if (this.pageIsBusy || this.reportTimer !== undefined) return;
    this.reportTimer = setTimeout(() => this.report());
  }

  private nextPatch({ saliencyMaps, origin, scale }: CoreStatus): Patch | undefined {
    const buffers = this.core.update(this.settings.saliency);
    const map = buffers.saliency ? saliencyMaps : 0;
    const patch = this.patcher.next(buffers, this.settings.wireframe, map !== this.paintedMap);
    this.paintedMap = map;
    return patch && { ...patch, origin, scale };
  }

  private stateOf({ state, figures }: CoreStatus): State {
    if (this.connection.problem && state !== "complete") return "reconnecting";
    return figures.bytes ? state : "connecting";
  }

  private report(): void {
    const now = this.core.status();
    const state = this.stateOf(now);
    const problem = state === "failed" ? this.core.error : state === "reconnecting" ? this.connection.problem : "";
    const status = { state, problem, estimatedRms: this.core.estimatedRms(), ...now.figures };
    const patch = this.nextPatch(now);
    const transfer = patch?.layers.map(({ values }) => values.buffer) ?? [];
    this.post({ kind: "report", status, samples: this.samples, patch }, transfer);
    this.samples = [];
    this.reportTimer = undefined;
    this.hasNews = false;
    this.pageIsBusy = true;
  }
}
