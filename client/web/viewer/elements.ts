function element<T extends HTMLElement>(id: string, type: new () => T): T {
  const found = document.getElementById(id);
  if (found instanceof type) return found;
  throw new Error(`the page has no ${type.name} called ${id}`);
}

export const byId = (id: string) => element(id, HTMLElement);

export const stageCanvas = element("stage", HTMLCanvasElement);
export const plotCanvas = element("plot", HTMLCanvasElement);
export const progressBar = element("progress", HTMLProgressElement);
export const policyMenu = element("policy", HTMLSelectElement);
export const rateMenu = element("rate", HTMLSelectElement);
export const tokenField = element("token", HTMLInputElement);
export const collectionDialog = element("collection", HTMLDialogElement);

/** Names and messages come from servers and links, so they only ever enter the page as text. */
export function setText(id: string, text: string): void {
  const target = byId(id);
  if (target.textContent !== text) target.textContent = text;
}
