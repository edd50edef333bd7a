// The worker's entry point. An exception here reaches the page as the worker's error event.
import { Core } from "./core.js";
import type { FromWorker, ToWorker } from "./messages.js";
import { Session } from "./session.js";

const post = (message: FromWorker, transfer: Transferable[]) => self.postMessage(message, { transfer });

function extract(core: Core): void {
  try {
    const mesh = core.extract();
    post({ kind: "extracted", mesh, problem: "" }, [mesh.positions.buffer, mesh.indices.buffer]);
  } catch (error) {
    post({ kind: "extracted", mesh: undefined, problem: (error as Error).message }, []);
  }
}

function obey(core: Core, session: Session, message: ToWorker): void {
  if (message.kind === "settings") session.configure(message.settings);
  if (message.kind === "view") session.setView(message.view);
  if (message.kind === "reportTaken") session.reportTaken();
  if (message.kind === "extract") extract(core);
}

async function open({ opening, settings }: Extract<ToWorker, { kind: "open" }>): Promise<void> {
  const early: ToWorker[] = [];
  self.onmessage = ({ data }) => early.push(data);
  const core = await Core.load(opening);
  const session = new Session(core, opening.socketUrl, settings, post);
  self.onmessage = ({ data }) => obey(core, session, data);
  for (const message of early) obey(core, session, message);
}

self.onmessage = ({ data }) => open(data).catch(reportError);
