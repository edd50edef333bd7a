// The page's entry point: joins its controls to the gallery.
import type { Policy } from "../library/index.js";
import { byId, collectionDialog, policyMenu, rateMenu, setText, stageCanvas, tokenField } from "./elements.js";
import { Gallery } from "./gallery.js";
import { showNotice } from "./panels.js";

declare global {
  interface Window {
    /** For the console, and for scripts that drive the page. */
    gallery: Gallery;
  }
}

const COPIED_NOTE_MS = 2000;

function showStreamingPanel(isOpen: boolean): void {
  byId("streaming").hidden = !isOpen;
  byId("open-streaming").setAttribute("aria-expanded", String(isOpen));
}

async function share(gallery: Gallery): Promise<void> {
  gallery.updateLink();
  try {
    await navigator.clipboard.writeText(location.href);
    setText("share-label", "Copied");
    setTimeout(() => setText("share-label", "Link"), COPIED_NOTE_MS);
  } catch {
    prompt("This link restores the view:", location.href); // a page on plain HTTP has no clipboard
  }
}

function connectControls(gallery: Gallery): void {
  const actions: Record<string, () => unknown> = {
    "open-collection": () => gallery.openCollection(),
    "open-streaming": () => showStreamingPanel(byId("streaming").hidden !== false),
    "try-again": () => gallery.followLink(),
    reset: () => gallery.stage.showWhole(),
    upright: () => gallery.turnUpright(),
    wireframe: () => gallery.configure({ wireframe: !gallery.visit.wireframe }),
    saliency: () => gallery.configure({ saliency: !gallery.visit.saliency }),
    share: () => share(gallery),
    replay: () => {
      showStreamingPanel(false);
      gallery.stream();
    },
  };
  for (const [id, action] of Object.entries(actions)) byId(id).onclick = action;
  policyMenu.onchange = () => gallery.configure({ policy: policyMenu.value as Policy });
  rateMenu.onchange = () => gallery.configure({ bitsPerSecond: Number(rateMenu.value) });
  stageCanvas.addEventListener("pointerdown", () => showStreamingPanel(false));
  collectionDialog.onclick = ({ target }) => {
    if (target === collectionDialog) collectionDialog.close();
  };
  byId("token-form").onsubmit = (event) => {
    event.preventDefault();
    gallery.token = tokenField.value.trim();
    void gallery.followLink();
  };
  window.onhashchange = () => gallery.followLink();
}

function start(): void {
  try {
    window.gallery = new Gallery();
  } catch {
    showNotice("This browser cannot draw 3D graphics. Turn on WebGL, or try another browser.");
    return;
  }
  connectControls(window.gallery);
  void window.gallery.followLink();
}

start();
