// The scene, the camera and its controls. It draws only when something has changed.
import { type Box3, PerspectiveCamera, Quaternion, Raycaster, Scene, Vector2, Vector3, WebGLRenderer } from "three";
import { OrbitControls } from "three/examples/jsm/controls/OrbitControls.js";
import type { SalmeshModel } from "../library/index.js";
import type { Pose, UpAxis } from "./link.js";

const FOV = 32;
/** More pixels than this sharpen little, and cost both frames and bytes. */
const MAX_PIXEL_RATIO = 2;
/** Room round the whole model, for the title and the controls. */
const FRAMING = 1.42;
const KEY_TURN = Math.PI / 24;
const KEY_ZOOM = 0.85;

/** Models are scaled to a diagonal of 1 round the origin. */
export class Stage {
  readonly camera = new PerspectiveCamera(FOV);
  private readonly scene = new Scene();
  private readonly renderer: WebGLRenderer;
  private readonly controls: OrbitControls;
  private model: SalmeshModel | undefined;
  private readonly size = new Vector3();
  private isFrameDue = false;

  constructor(canvas: HTMLCanvasElement, onMove: () => void) {
    this.renderer = new WebGLRenderer({ canvas, antialias: true, alpha: true });
    // The check waits for each shader to compile, on this thread.
    this.renderer.debug.checkShaderErrors = false;
    this.controls = new OrbitControls(this.camera, canvas);
    const enableDamping = !matchMedia("(prefers-reduced-motion: reduce)").matches;
    Object.assign(this.controls, {
      enableDamping,
      dampingFactor: 0.16,
      zoomToCursor: true,
      minDistance: 0.005,
      maxDistance: 12,
    });
    this.controls.addEventListener("change", () => {
      this.redraw();
      onMove();
    });
    canvas.addEventListener("dblclick", (event) => this.approach(event));
    canvas.addEventListener("keydown", ({ key }) => this.obeyKey(key));
    canvas.addEventListener("webglcontextrestored", () => this.redraw());
    this.resize();
    new ResizeObserver(() => this.resize()).observe(canvas);
  }

  /** The model stays hidden until it is placed. */
  show(model: SalmeshModel): void {
    this.model?.removeFromParent();
    this.model = model;
    model.visible = false;
    this.scene.add(model);
    this.redraw();
  }

  /** `box` is in the original's coordinates. Without a pose it shows the whole model. */
  place(box: Box3, up: UpAxis, pose: Pose | undefined): void {
    const { model } = this;
    if (!model) return;
    const axis = new Vector3().setComponent("xyz".indexOf(up.slice(-1)), up.startsWith("-") ? -1 : 1);
    const turn = new Quaternion().setFromUnitVectors(axis, this.camera.up);
    const scale = 1 / (box.getSize(this.size).length() || 1);
    this.size.multiplyScalar(scale).applyQuaternion(turn);
    model.quaternion.copy(turn);
    model.scale.setScalar(scale);
    box.getCenter(model.position).applyQuaternion(turn).multiplyScalar(-scale);
    model.visible = true;
    if (pose) this.look(model.localToWorld(new Vector3(...pose.eye)), model.localToWorld(new Vector3(...pose.target)));
    else this.showWhole();
  }

  get pose(): Pose | undefined {
    const { model } = this;
    if (!model?.visible) return undefined;
    const [eye, target] = [this.camera.position, this.controls.target].map((point) =>
      model.worldToLocal(point.clone()),
    );
    return { eye: eye.toArray(), target: target.toArray() };
  }

  showWhole(): void {
    const [width, height, depth] = this.size.toArray().map(Math.abs);
    const extent = Math.max(height, (0.85 * Math.hypot(width, depth / 2)) / this.camera.aspect, depth / 2);
    const distance = (FRAMING * extent) / 2 / Math.tan((FOV * Math.PI) / 360) + depth / 4;
    // A flat thing, such as terrain, is seen from above.
    const rise = height < 0.25 * Math.min(width, depth) ? 0.9 : 0.06;
    this.look(new Vector3(0.12, rise, 1).setLength(distance), new Vector3());
  }

  redraw(): void {
    if (this.isFrameDue) return;
    this.isFrameDue = true;
    requestAnimationFrame(() => {
      this.isFrameDue = false;
      this.controls.update();
      const distance = this.camera.position.length();
      this.camera.near = Math.max(distance - 0.6, this.controls.getDistance() / 50);
      this.camera.far = Math.max(distance + 0.6, 2 * this.camera.near);
      this.camera.updateProjectionMatrix();
      this.renderer.render(this.scene, this.camera);
    });
  }

  private look(eye: Vector3, target: Vector3): void {
    this.camera.position.copy(eye);
    this.controls.target.copy(target);
    this.controls.update();
    this.redraw();
  }

  private resize(): void {
    const { clientWidth, clientHeight } = this.renderer.domElement;
    this.renderer.setDrawingBufferSize(clientWidth, clientHeight, Math.min(devicePixelRatio, MAX_PIXEL_RATIO));
    this.camera.aspect = clientWidth / Math.max(clientHeight, 1);
    this.redraw();
  }

  /** Goes half the way to the point under the pointer, and turns round that from now on. */
  private approach({ offsetX, offsetY }: MouseEvent): void {
    const { clientWidth, clientHeight } = this.renderer.domElement;
    const ray = new Raycaster();
    ray.setFromCamera(new Vector2((2 * offsetX) / clientWidth - 1, 1 - (2 * offsetY) / clientHeight), this.camera);
    const [hit] = ray.intersectObject(this.scene);
    if (hit) this.look(hit.point.clone().lerp(this.camera.position, 0.5), hit.point);
  }

  private obeyKey(key: string): void {
    if (key === "ArrowLeft" || key === "ArrowRight")
      this.controls.rotateLeft(key === "ArrowLeft" ? -KEY_TURN : KEY_TURN);
    if (key === "ArrowUp" || key === "ArrowDown") this.controls.rotateUp(key === "ArrowUp" ? -KEY_TURN : KEY_TURN);
    if (key === "+" || key === "=") this.controls.dollyIn(KEY_ZOOM);
    if (key === "-") this.controls.dollyOut(KEY_ZOOM);
  }
}
