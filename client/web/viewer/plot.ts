// Accuracy against bytes, both on logarithmic axes.
import type { Sample } from "../library/index.js";
import { accuracyOf, formatAccuracy, formatBytes } from "./format.js";

const GOLD = "#d9b36c";
const LABEL_HEIGHT = 16;
const MIN_LABEL_SPACING = 44;

interface Axis {
  decades: number[];
  place(value: number): number;
}

/** `usual` is the span shown at least, so that the axis stands still while a stream begins. */
function logAxis(values: number[], usual: [number, number], from: number, to: number): Axis {
  const low = Math.log10(Math.min(usual[0], ...values));
  const high = Math.log10(Math.max(usual[1], ...values));
  const decades = [];
  for (let power = Math.ceil(low); power <= high; power++) decades.push(10 ** power);
  return { decades, place: (value) => from + ((to - from) * (Math.log10(value) - low)) / (high - low) };
}

export class Plot {
  private readonly pen: CanvasRenderingContext2D | null;
  private samples: Sample[] = [];
  private width = 0;
  private height = 0;

  constructor(canvas: HTMLCanvasElement) {
    // Drawing on the CPU keeps this small picture from waiting for the GPU, which is busy with the scan.
    this.pen = canvas.getContext("2d", { willReadFrequently: true });
    new ResizeObserver(([{ contentRect }]) => {
      ({ width: this.width, height: this.height } = contentRect);
      canvas.width = this.width * devicePixelRatio;
      canvas.height = this.height * devicePixelRatio;
      this.pen?.scale(devicePixelRatio, devicePixelRatio);
      this.draw(this.samples);
    }).observe(canvas);
  }

  draw(samples: Sample[]): void {
    this.samples = samples;
    const { pen, width, height } = this;
    if (!pen || !samples.length) return;
    const bytes = samples.map((sample) => sample.bytes);
    const accuracies = samples.map((sample) => accuracyOf(sample.estimatedRms));
    const x = logAxis(bytes, [300, 30_000], 0, width - 5);
    const y = logAxis(accuracies, [300, 12_000], height - LABEL_HEIGHT, LABEL_HEIGHT - 4);
    pen.clearRect(0, 0, width, height);
    this.drawGrid(pen, x, y);
    this.drawCurve(
      pen,
      samples.map((_, i) => [x.place(bytes[i]), y.place(accuracies[i])]),
    );
  }

  private drawGrid(pen: CanvasRenderingContext2D, x: Axis, y: Axis): void {
    pen.font = "10px Inter, system-ui, sans-serif";
    pen.fillStyle = "rgb(255 255 255 / 0.09)";
    for (const decade of y.decades) pen.fillRect(0, Math.round(y.place(decade)), this.width, 1);
    pen.fillStyle = "#a9a297";
    pen.textAlign = "left";
    for (const decade of y.decades) pen.fillText(formatAccuracy(decade), 0, y.place(decade) - 3);
    pen.textAlign = "center";
    let labelled = -Infinity;
    for (const decade of x.decades) {
      const at = Math.min(x.place(decade), this.width - 17);
      if (at < labelled + MIN_LABEL_SPACING) continue;
      pen.fillText(formatBytes(decade), at, this.height - 3);
      labelled = at;
    }
  }

  private drawCurve(pen: CanvasRenderingContext2D, points: [number, number][]): void {
    const [lastX, lastY] = points[points.length - 1];
    pen.beginPath();
    for (const [x, y] of points) pen.lineTo(x, y);
    Object.assign(pen, { strokeStyle: GOLD, lineWidth: 1.6, lineJoin: "round", fillStyle: `${GOLD}1f` });
    pen.stroke();
    pen.lineTo(lastX, this.height - LABEL_HEIGHT);
    pen.lineTo(points[0][0], this.height - LABEL_HEIGHT);
    pen.fill();
    pen.beginPath();
    pen.arc(lastX, lastY, 3, 0, 2 * Math.PI);
    pen.fillStyle = GOLD;
    pen.fill();
  }
}
