// Carries the core's bytes over a WebSocket, and reconnects after a drop.
import { type Core, seconds } from "./core.js";

// In seconds.
const FIRST_BACKOFF = 0.2;
const LONGEST_BACKOFF = 5;
const SILENCE_LIMIT = 20;

export interface ConnectionEvents {
  received(bytes: Uint8Array): void;
  changed(): void;
}

export class Connection {
  /** Why there is no connection, from a drop until a server answers again. */
  problem = "";
  private socket: WebSocket | undefined;
  private timer: ReturnType<typeof setTimeout> | undefined;
  private backoff = 0;
  private heardAt = 0;
  private wasAnswered = false;

  constructor(
    private readonly url: string,
    private readonly core: Core,
    private readonly events: ConnectionEvents,
  ) {}

  /** Does nothing while it is open or waiting to try again. */
  open(): void {
    if (this.socket || this.timer !== undefined) return;
    const socket = new WebSocket(this.url);
    socket.binaryType = "arraybuffer";
    socket.onopen = () => {
      this.core.connect();
      this.flush();
    };
    socket.onmessage = ({ data }) => this.take(new Uint8Array(data));
    socket.onclose = () => this.retry(this.wasAnswered ? "the connection was lost" : "the server cannot be reached");
    this.socket = socket;
    this.heardAt = seconds();
    this.flush();
  }

  close(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
    this.problem = "";
    if (!this.socket) return;
    this.socket.onopen = this.socket.onmessage = this.socket.onclose = null;
    this.socket.close();
    this.socket = undefined;
  }

  /** Sends what the core has to say, and keeps watch until its next deadline. */
  flush(): void {
    if (!this.socket) return;
    const isOpen = this.socket.readyState === WebSocket.OPEN;
    for (let bytes: Uint8Array<ArrayBuffer>; isOpen; this.socket.send(bytes)) {
      bytes = this.core.send();
      if (!bytes.length) break;
    }
    const { state, deadline } = this.core.status();
    if (isOpen && (state === "budgetFull" || state === "complete")) this.heardAt = seconds();
    const lostAt = this.heardAt + SILENCE_LIMIT;
    if (seconds() >= lostAt) this.retry("the server does not answer");
    else this.after((isOpen ? Math.min(deadline, lostAt) : lostAt) - seconds(), () => this.flush());
  }

  private take(bytes: Uint8Array): void {
    this.wasAnswered = true;
    this.problem = "";
    this.events.received(bytes);
    this.heardAt = seconds();
    const { state, mayRetry } = this.core.status();
    if (state !== "failed") this.backoff = 0;
    if (mayRetry) this.retry(this.core.error);
    else if (state === "failed") this.close();
    this.flush();
    this.events.changed();
  }

  private retry(problem: string): void {
    this.close();
    this.problem = problem;
    this.backoff = Math.min(Math.max(2 * this.backoff, FIRST_BACKOFF), LONGEST_BACKOFF);
    // Jitter keeps the clients of a restarted server from all returning at once.
    this.after(this.backoff * (0.5 + Math.random() / 2), () => this.open());
    this.events.changed();
  }

  private after(delay: number, action: () => void): void {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => {
      this.timer = undefined;
      action();
    }, 1000 * delay);
  }
}
