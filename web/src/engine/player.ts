// `Player` runs scenes. A new scene takes over when it shows its first frame, and the one before it is suspended.
// Whenever the new one fails, the last good one plays on.

import type { Scene } from "../stored/scene";
import type { Frame, Line, Request, Status, WorkerEvent } from "./protocol";
import { Run, type Setup } from "./run";

export interface PlayerView {
  pictureSize(): { width: number; height: number };
  showFrame(frame: Frame): void;
  /** There is no status while no scene plays. */
  showStatus(status: Status | undefined, isStarting: boolean): void;
  /** Tells whether an earlier scene plays in the place of one that has failed. */
  showFallback(isFallback: boolean): void;
  showLines(lines: Line[], scene: Scene): void;
  clearOutput(): void;
  saveFile(name: string, bytes: ArrayBuffer): void;
}

/** A scene may have been replaced before it reached its error, so several are kept to fall back on. */
const MAX_EARLIER_RUNS = 20;

export class Player {
  private playing: Run | undefined;
  private starting: Run | undefined;
  /** The runs that were replaced without having failed, oldest first. To save memory, only the last keeps its worker. */
  private earlier: Run[] = [];
  /** What Restart runs. It outlives Stop. */
  private latest: Setup | undefined;
  /** The scene that the user ran last. */
  private wanted: Scene | undefined;

  constructor(
    private readonly module: WebAssembly.Module,
    private readonly view: PlayerView,
  ) {}

  get status(): Status | undefined {
    return this.playing?.status;
  }

  /** Runs a scene with its sliders at their defaults. */
  run(scene: Scene): void {
    this.wanted = scene;
    this.start({ scene, sliders: new Map() }, []);
  }

  /** Runs the scene from its beginning. The sliders stay, and so does a pause. A GIF begins anew. */
  restart(): void {
    const { status, playing, latest } = this;
    const requests: Request[] = [];
    if (status?.isPaused && !status.hasEnded) requests.push({ type: "pause", isPaused: true });
    if (playing && status?.isRecording) {
      requests.push({ type: "recordFilm", isRecording: true });
      playing.terminateNow();
      this.playing = undefined;
    }
    if (latest) this.start(latest, requests);
  }

  stop(): void {
    for (const run of [this.playing, this.starting, ...this.earlier]) run?.terminate();
    [this.playing, this.starting, this.earlier] = [undefined, undefined, []];
    this.showStatus();
  }

  send(request: Request): void {
    if (request.type === "slide") this.playing?.setup.sliders.set(request.name, request.value);
    if (request.type === "resize") this.starting?.send(request);
    this.playing?.send(request);
  }

  /** Runs a line from the prompt, in an empty scene if none is playing. */
  evaluate(code: string, scene: Scene): void {
    if (!this.playing && !this.starting) this.playing = this.launch({ scene: { ...scene, script: "" }, sliders: new Map() }, []);
    (this.starting ?? this.playing)?.send({ type: "evaluate", code });
  }

  private start(setup: Setup, requests: Request[]): void {
    this.starting?.terminate();
    // The error stays in sight when the scene that stands in for the failed one is restarted.
    if (setup.scene === this.wanted) this.view.clearOutput();
    this.latest = setup;
    this.starting = this.launch(setup, requests);
    this.showStatus();
  }

  private launch(setup: Setup, requests: Request[]): Run {
    const run = new Run(setup, (run, event) => this.receive(run, event));
    const start = { scene: setup.scene, sliders: [...setup.sliders], ...this.view.pictureSize() };
    run.send({ type: "start", module: this.module, start, requests });
    return run;
  }

  private receive(run: Run, event: WorkerEvent): void {
    if (event.type === "file") return this.view.saveFile(event.name, event.bytes);
    if (run !== this.playing && run !== this.starting) return;
    switch (event.type) {
      case "frame":
        if (run === this.starting) this.takeOver(run);
        return this.view.showFrame(event);
      case "status":
        return this.showStatus();
      case "lines":
        if (run === (this.starting ?? this.playing)) this.view.showLines(event.lines, run.setup.scene);
        return;
      case "failure":
        // With nothing to fall back on, the scene stays paused at its error, where the prompt can examine it.
        if (this.fallbackFor(run)) this.replaceFailed(run);
        return;
      case "crash":
        this.view.showLines([{ type: "error", text: event.text }], run.setup.scene);
        return this.replaceFailed(run);
      case "restart":
        return this.restart();
    }
  }

  private takeOver(run: Run): void {
    const { playing } = this;
    if (playing && !playing.hasFailed && playing.setup.scene.script !== "" && playing.setup.scene !== run.setup.scene) {
      this.earlier.at(-1)?.terminate();
      this.earlier = [...this.earlier, playing].slice(-MAX_EARLIER_RUNS);
      playing.suspend();
    } else {
      playing?.terminate();
    }
    [this.playing, this.starting] = [run, undefined];
    this.showStatus();
  }

  /** Returns the last run without an error from before `failed`. */
  private fallbackFor(failed: Run): Run | undefined {
    const runs = [...this.earlier, this.playing].reverse();
    return runs.find((run) => run !== undefined && run !== failed && !run.hasFailed);
  }

  /** Ends a run, and lets the last good one play on. If that has lost its worker, it starts from its beginning. */
  private replaceFailed(failed: Run): void {
    const fallback = this.fallbackFor(failed);
    failed.terminate();
    if (failed === this.playing) this.playing = undefined;
    else this.starting = undefined;
    if (fallback && fallback !== this.playing) {
      this.earlier = this.earlier.filter((run) => run !== fallback);
      if (!fallback.isTerminated) this.resume(fallback);
      else if (this.starting) this.earlier.push(fallback);
      else this.starting = this.launch(fallback.setup, []);
    }
    const current = this.starting ?? this.playing;
    if (current?.setup.scene.script) this.latest = current.setup;
    this.showStatus();
  }

  private resume(run: Run): void {
    this.playing?.terminate();
    this.playing = run;
    run.send({ type: "resize", ...this.view.pictureSize() });
    run.resume();
    if (run.lastFrame) this.view.showFrame(run.lastFrame);
  }

  private showStatus(): void {
    const isBusy = this.starting !== undefined || (this.playing !== undefined && !this.playing.status);
    this.view.showStatus(this.status, isBusy);
    const current = this.starting ?? this.playing;
    const scene = current && !current.hasFailed ? current.setup.scene : undefined;
    this.view.showFallback(scene !== undefined && scene !== this.wanted && scene.script !== "");
  }
}
