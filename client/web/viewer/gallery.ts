// The visit: which model is on the stage and how it streams, kept in step with the page's address.
import { Box3, Vector3 } from "three";
import { type CatalogueEntry, listModels, SalmeshModel, type Settings, TokenError } from "../library/index.js";
import { collectionDialog, stageCanvas } from "./elements.js";
import { createMaterial, suitMaterial } from "./lighting.js";
import { readLink, UP_AXES, writeLink } from "./link.js";
import { showChoices, showCollection, showNotice, showStatus } from "./panels.js";
import { Stage } from "./stage.js";

const SERVER = new URL(".", location.href);
/** Browsers limit how often a page may rewrite its address. */
const LINK_DELAY_MS = 250;
/** Past this, a large scan would exhaust the decoder's memory, or a phone's. */
const TRIANGLE_BUDGET = matchMedia("(pointer: coarse)").matches ? 1_500_000 : 3_000_000;

export class Gallery {
  visit = readLink(location.hash);
  model: SalmeshModel | undefined;
  readonly stage = new Stage(stageCanvas, () => this.noteMove());
  token = "";
  private catalogue: CatalogueEntry[] = [];
  private box: Box3 | undefined;
  private linkTimer: ReturnType<typeof setTimeout> | undefined;
  private readonly material = createMaterial();

  /** Shows what the address names, or else the first model. */
  async followLink(): Promise<void> {
    clearTimeout(this.linkTimer);
    if (!(await this.loadCatalogue())) return;
    this.visit = readLink(location.hash);
    this.visit.model ||= this.catalogue[0]?.name ?? "";
    if (this.visit.model) this.stream();
    else showNotice("This server has no models yet.", "try-again");
  }

  /** Starts the current model from its first byte. */
  stream(): void {
    const { model: name, policy, bitsPerSecond, wireframe, saliency } = this.visit;
    const settings = { policy, bitsPerSecond, wireframe, saliency, triangleBudget: TRIANGLE_BUDGET };
    this.model?.dispose();
    const model = new SalmeshModel({
      server: SERVER,
      model: name,
      token: this.token,
      material: this.material,
      ...settings,
    });
    model.addEventListener("change", ({ meshChanged }) => {
      showStatus(model.stream);
      if (meshChanged) this.showMesh(model);
    });
    this.model = model;
    this.stage.show(model);
    const entry = this.catalogue.find((candidate) => candidate.name === name);
    this.box =
      entry?.bbox_min && entry.bbox_max && new Box3(new Vector3(...entry.bbox_min), new Vector3(...entry.bbox_max));
    this.place();
    showChoices(this.visit);
    showStatus(model.stream);
  }

  configure(changes: Partial<Settings>): void {
    Object.assign(this.visit, changes);
    this.model?.stream.configure(changes);
    showChoices(this.visit);
    this.updateLink();
  }

  turnUpright(): void {
    this.visit.up = UP_AXES[(UP_AXES.indexOf(this.visit.up) + 1) % UP_AXES.length];
    this.visit.pose = undefined;
    this.place();
    this.noteMove();
  }

  async openCollection(): Promise<void> {
    const list = () =>
      showCollection(this.catalogue, this.visit.model, (model) => {
        location.hash = writeLink({ ...this.visit, model, pose: undefined, up: "y" });
      });
    list();
    collectionDialog.showModal();
    const before = JSON.stringify(this.catalogue);
    this.catalogue = await listModels(SERVER, this.token).catch(() => this.catalogue);
    if (JSON.stringify(this.catalogue) !== before) list();
  }

  updateLink(): void {
    clearTimeout(this.linkTimer);
    history.replaceState(null, "", writeLink(this.visit));
  }

  private async loadCatalogue(): Promise<boolean> {
    try {
      this.catalogue = await listModels(SERVER, this.token);
      return true;
    } catch (error) {
      if (!(error instanceof TokenError))
        showNotice("The server cannot be reached. Check your connection.", "try-again");
      else
        showNotice(
          this.token ? "That token was not accepted." : "This collection needs an access token.",
          "token-form",
        );
      return false;
    }
  }

  private place(): void {
    if (this.box) this.stage.place(this.box, this.visit.up, this.visit.pose);
  }

  private showMesh({ mesh, wireframe }: SalmeshModel): void {
    suitMaterial(this.material, wireframe.visible);
    if (!this.box) {
      mesh.updateMatrix();
      this.box = mesh.geometry.boundingBox?.clone().applyMatrix4(mesh.matrix);
      this.place();
    }
    this.stage.redraw();
  }

  private noteMove(): void {
    if (!this.box) return;
    this.visit.pose = this.stage.pose;
    clearTimeout(this.linkTimer);
    this.linkTimer = setTimeout(() => this.updateLink(), LINK_DELAY_MS);
  }
}
