// What the page says: the model's state and figures, notices, and the list of models.
import type { CatalogueEntry, SalmeshStream, State, Status } from "../library/index.js";
import { SALIENCY_STOPS } from "../library/palette.js";
import { byId, collectionDialog, plotCanvas, policyMenu, progressBar, rateMenu, setText } from "./elements.js";
import { accuracyOf, asSentence, formatAccuracy, formatBytes, formatCount, formatName } from "./format.js";
import type { Visit } from "./link.js";
import { Plot } from "./plot.js";

const STATE_TEXTS: Record<State, string> = {
  connecting: "Connecting…",
  waiting: "Preparing the model…",
  refining: "Sharpening…",
  budgetFull: "As detailed as this device allows",
  complete: "Complete",
  reconnecting: "Trying again…",
  failed: "Stopped",
};

const plot = new Plot(plotCanvas);

/** An empty text hides it. */
export function showNotice(text: string, wayOut?: "try-again" | "token-form"): void {
  setText("notice-text", text);
  byId("notice").hidden = !text;
  for (const id of ["try-again", "token-form"]) byId(id).hidden = id !== wayOut;
}

function describe({ state, problem, viewIsSharp }: Status): string {
  if (state === "reconnecting") return `${asSentence(problem)} ${STATE_TEXTS[state]}`;
  return state === "refining" && viewIsSharp ? "This view is sharp" : STATE_TEXTS[state];
}

export function showStatus({ status, history }: SalmeshStream): void {
  setText("state", describe(status));
  byId("state").dataset.state = status.state;
  showNotice(status.state === "failed" ? asSentence(status.problem) : "", "try-again");
  progressBar.value = status.progress;
  byId("meter").hidden = !status.triangles;
  if (!status.triangles) return;
  setText("bytes", formatBytes(status.bytes));
  setText("triangles", formatCount(status.triangles));
  setText("accuracy", formatAccuracy(accuracyOf(status.estimatedRms)));
  plot.draw([...history, status]);
}

export function showChoices(visit: Visit): void {
  setText("title", formatName(visit.model));
  document.title = `${formatName(visit.model)} · salmesh`;
  policyMenu.value = visit.policy;
  const rate = String(visit.bitsPerSecond);
  if (![...rateMenu.options].some(({ value }) => value === rate))
    rateMenu.add(new Option(`${visit.bitsPerSecond / 1000} kbit/s`, rate));
  rateMenu.value = rate;
  byId("wireframe").setAttribute("aria-pressed", String(visit.wireframe));
  byId("saliency").setAttribute("aria-pressed", String(visit.saliency));
  byId("legend").hidden = !visit.saliency;
  byId("ramp").style.background = `linear-gradient(90deg, ${SALIENCY_STOPS.map((stop) => `rgb(${stop})`)})`;
}

function caption({ triangles, bytes, colour }: CatalogueEntry): string {
  if (triangles === undefined || bytes === undefined) return "Prepared when first opened";
  return `${formatCount(triangles)} triangles · ${formatBytes(bytes)}${colour ? " · in colour" : ""}`;
}

export function showCollection(models: CatalogueEntry[], current: string, choose: (name: string) => void): void {
  const items = models.map((entry) => {
    const [item, button, name] = ["li", "button", "strong"].map((tag) => document.createElement(tag));
    name.textContent = formatName(entry.name);
    button.append(name, caption(entry));
    button.setAttribute("aria-current", String(entry.name === current));
    button.onclick = () => {
      collectionDialog.close();
      choose(entry.name);
    };
    item.append(button);
    return item;
  });
  byId("models").replaceChildren(...items);
}
