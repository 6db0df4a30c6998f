// `Picture` shows the frames, and passes on the keys, the mouse and touch.

import type { Frame, Request } from "../engine/protocol";
import { byId, make, refill } from "./dom";

/** A phone has three device pixels to one of CSS, which would cost much and show little. */
const MAX_PIXEL_RATIO = 2;
const PIXELS_PER_NOTCH = 100;
/** One notch of the wheel changes the logarithm of the zoom by this much; see `src/script/live/pointer.rs`. */
const ZOOM_PER_NOTCH = 0.12;
const KEY_SYMBOLS = new Map([["left", "←"], ["up", "↑"], ["down", "↓"], ["right", "→"]]);
/** The keys that work the window's controls with Ctrl. Any other key with Ctrl is the browser's. */
const CONTROL_KEYS = ["space", ".", "home"];

export class Picture {
  private readonly stage = byId("stage");
  private readonly canvas = byId<HTMLCanvasElement>("picture");
  private latest: Frame | undefined;
  /** The name of each key that is down, by its place on the keyboard, since Shift may change the name meanwhile. */
  private readonly heldKeys = new Map<string, string>();
  private readonly pointers = new Map<number, PointerEvent>();
  private heldButton: { isLeft: boolean } | undefined;

  constructor(private readonly send: (request: Request) => void) {
    const { canvas } = this;
    new ResizeObserver(() => send({ type: "resize", ...this.size() })).observe(this.stage);
    canvas.onpointerdown = (event) => this.press(event);
    canvas.onpointermove = (event) => this.move(event);
    canvas.onpointerup = canvas.onpointercancel = ({ pointerId }) => {
      this.pointers.delete(pointerId);
      this.release();
    };
    canvas.oncontextmenu = (event) => event.preventDefault();
    canvas.addEventListener("wheel", (event) => this.turnWheel(event), { passive: false });
    canvas.onkeydown = (event) => this.pressKey(event);
    canvas.onkeyup = ({ code }) => this.releaseKey(code);
    canvas.onblur = () => [...this.heldKeys.keys()].forEach((code) => this.releaseKey(code));
  }

  focus(): void {
    this.canvas.focus({ preventScroll: true });
  }

  size(): { width: number; height: number } {
    const ratio = Math.min(devicePixelRatio, MAX_PIXEL_RATIO);
    return { width: Math.round(this.stage.clientWidth * ratio), height: Math.round(this.stage.clientHeight * ratio) };
  }

  /** Of the frames that arrive between two refreshes of the screen, only the last is painted. */
  show(frame: Frame): void {
    if (!this.latest) requestAnimationFrame(() => this.paint());
    this.latest = frame;
  }

  /** Offers a button for each key that the script asks about. Only a touch screen shows them. */
  showKeys(names: string[]): void {
    const order = (name: string): number => [...KEY_SYMBOLS.keys(), name].indexOf(name);
    const button = (name: string): HTMLElement => {
      const release = (): void => this.sendKey(name, false);
      const properties = { onpointerdown: () => this.sendKey(name, true), onpointerup: release, onpointercancel: release };
      return make("button", { ...properties, ariaLabel: name, oncontextmenu: () => false }, KEY_SYMBOLS.get(name) ?? name);
    };
    refill(byId("keys"), names, () => [...names].sort((a, b) => order(a) - order(b)).map(button));
  }

  private paint(): void {
    const { canvas, latest } = this;
    this.latest = undefined;
    if (!latest) return;
    const { width, height, bytes } = latest;
    // Rounding changes the ratio a little whenever the resolution adapts, and the layout must not follow that.
    if (Math.abs(Math.log((width / height) * (canvas.height / canvas.width))) > 0.02) {
      this.stage.style.setProperty("--aspect", String(width / height));
    }
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    canvas.getContext("2d")?.putImageData(new ImageData(new Uint8ClampedArray(bytes), width, height), 0, 0);
  }

  private press(event: PointerEvent): void {
    this.focus();
    this.canvas.setPointerCapture(event.pointerId);
    this.pointers.set(event.pointerId, event);
    this.release();
    if (this.pointers.size > 1) return;
    this.move(event);
    this.heldButton = { isLeft: event.button === 0 };
    this.send({ type: "button", ...this.heldButton, isDown: true });
  }

  private release(): void {
    if (this.heldButton) this.send({ type: "button", ...this.heldButton, isDown: false });
    this.heldButton = undefined;
  }

  private move(event: PointerEvent): void {
    const before = this.pinchWidth();
    if (this.pointers.has(event.pointerId)) this.pointers.set(event.pointerId, event);
    if (before > 0) {
      return this.send({ type: "wheel", notches: Math.log(Math.max(this.pinchWidth(), 1) / before) / ZOOM_PER_NOTCH });
    }
    // The frame is centred in the canvas, as large as it fits.
    const { width, height } = this.canvas;
    const box = this.canvas.getBoundingClientRect();
    const scale = Math.min(box.width / width, box.height / height);
    const x = 0.5 + (event.clientX - box.x - box.width / 2) / (width * scale);
    const y = 0.5 + (event.clientY - box.y - box.height / 2) / (height * scale);
    this.send({ type: "pointer", x, y });
  }

  private pinchWidth(): number {
    const [first, second] = this.pointers.values();
    return first && second ? Math.hypot(first.clientX - second.clientX, first.clientY - second.clientY) : 0;
  }

  private turnWheel(event: WheelEvent): void {
    event.preventDefault();
    const notches = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? event.deltaY / PIXELS_PER_NOTCH : Math.sign(event.deltaY);
    this.send({ type: "wheel", notches: -notches });
  }

  private pressKey(event: KeyboardEvent): void {
    const name = event.key === " " ? "space" : event.key.toLowerCase().replace("arrow", "");
    if (name === "escape") return this.send({ type: "continue" });
    // Tab must still lead out of the picture.
    if (name === "tab" || event.metaKey || (event.ctrlKey && name !== "control" && !CONTROL_KEYS.includes(name))) return;
    if (!/^f\d+$/.test(name)) event.preventDefault();
    if (!this.heldKeys.has(event.code)) this.heldKeys.set(event.code, name);
    this.send({ type: "key", name, isDown: true, isRepeat: event.repeat, withControl: event.ctrlKey });
  }

  private releaseKey(code: string): void {
    const name = this.heldKeys.get(code);
    if (name !== undefined) this.sendKey(name, false);
    this.heldKeys.delete(code);
  }

  private sendKey(name: string, isDown: boolean): void {
    this.send({ type: "key", name, isDown, isRepeat: false, withControl: false });
  }
}
