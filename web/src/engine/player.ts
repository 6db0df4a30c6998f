// `Player` runs scenes, each in a worker of its own. A new scene takes over only when it shows its first frame, so
// after an error the last good one plays on.

import type { Scene } from "../stored/scene";
import type { Frame, Line, Request, Status, WorkerEvent, WorkerRequest } from "./protocol";

export interface PlayerView {
  pictureSize(): { width: number; height: number };
  showFrame(frame: Frame): void;
  /** There is no status while no scene plays. */
  showStatus(status: Status | undefined, isStarting: boolean): void;
  showLines(lines: Line[], scene: Scene): void;
  clearOutput(): void;
  saveFile(name: string, bytes: ArrayBuffer): void;
}

/** How long a worker that is being ended has to hand over the GIF that it was recording. */
const FILM_MILLISECONDS = 3000;

/** A scene, with the values to which the user has moved its sliders. */
interface Setup {
  scene: Scene;
  sliders: Map<string, number>;
}

interface Run extends Setup {
  worker: Worker;
  status?: Status;
}

export class Player {
  private readonly workerUrl = URL.createObjectURL(new Blob([WORKER_SOURCE], { type: "text/javascript" }));
  private playing: Run | undefined;
  private starting: Run | undefined;
  /** What Restart runs. It outlives Stop. */
  private latest: Setup | undefined;

  constructor(
    private readonly module: WebAssembly.Module,
    private readonly view: PlayerView,
  ) {}

  get status(): Status | undefined {
    return this.playing?.status;
  }

  /** Runs a scene with its sliders at their defaults. */
  run(scene: Scene): void {
    this.start({ scene, sliders: new Map() }, []);
  }

  /** Runs the scene from its beginning. The sliders stay, and so does a pause. A GIF begins anew. */
  restart(): void {
    const { status, playing, latest } = this;
    const requests: Request[] = [];
    if (status?.isPaused && !status.hasEnded) requests.push({ type: "pause", isPaused: true });
    if (playing && status?.isRecording) {
      requests.push({ type: "recordFilm", isRecording: true });
      playing.worker.terminate();
      this.playing = undefined;
    }
    if (latest) this.start(latest, requests);
  }

  stop(): void {
    for (const run of [this.playing, this.starting]) this.terminate(run);
    this.playing = this.starting = undefined;
    this.showStatus();
  }

  send(request: Request): void {
    if (request.type === "slide") this.playing?.sliders.set(request.name, request.value);
    if (request.type === "resize") this.starting?.worker.postMessage(request);
    this.playing?.worker.postMessage(request);
  }

  /** Runs a line from the prompt, in an empty scene if none is playing. */
  evaluate(code: string, scene: Scene): void {
    if (!this.playing && !this.starting) this.playing = this.launch({ scene: { ...scene, script: "" }, sliders: new Map() }, []);
    (this.starting ?? this.playing)?.worker.postMessage({ type: "evaluate", code } satisfies Request);
  }

  private start(setup: Setup, requests: Request[]): void {
    this.terminate(this.starting);
    this.view.clearOutput();
    this.latest = setup;
    this.starting = this.launch(setup, requests);
    this.showStatus();
  }

  private launch({ scene, sliders }: Setup, requests: Request[]): Run {
    const run = { worker: new Worker(this.workerUrl), scene, sliders };
    run.worker.onmessage = ({ data }: MessageEvent<WorkerEvent>) => this.receive(run, data);
    run.worker.onerror = ({ message }) => this.receive(run, { type: "crash", text: `the engine cannot start: ${message}` });
    const start = { scene, sliders: [...sliders], ...this.view.pictureSize() };
    run.worker.postMessage({ type: "start", module: this.module, start, requests } satisfies WorkerRequest);
    return run;
  }

  private terminate(run: Run | undefined): void {
    if (!run?.status?.isRecording) return run?.worker.terminate();
    run.worker.postMessage({ type: "recordFilm", isRecording: false } satisfies Request);
    setTimeout(() => run.worker.terminate(), FILM_MILLISECONDS);
  }

  private receive(run: Run, event: WorkerEvent): void {
    if (event.type === "file") return this.view.saveFile(event.name, event.bytes);
    if (run !== this.playing && run !== this.starting) return;
    switch (event.type) {
      case "frame":
        if (run === this.starting) this.takeOver(run);
        return this.view.showFrame(event);
      case "status":
        run.status = event;
        return this.showStatus();
      case "lines":
        if (run === (this.starting ?? this.playing)) this.view.showLines(event.lines, run.scene);
        if (run === this.starting && this.playing && event.lines.some(({ type }) => type === "error")) this.end(run);
        return;
      case "crash":
        this.view.showLines([{ type: "error", text: event.text }], run.scene);
        return this.end(run);
      case "restart":
        return this.restart();
    }
  }

  private takeOver(run: Run): void {
    this.terminate(this.playing);
    [this.playing, this.starting] = [run, undefined];
    this.showStatus();
  }

  private end(run: Run): void {
    run.worker.terminate();
    if (run === this.playing) this.playing = undefined;
    else this.starting = undefined;
    if (this.playing?.scene.script) this.latest = this.playing;
    this.showStatus();
  }

  private showStatus(): void {
    const isBusy = this.starting !== undefined || (this.playing !== undefined && !this.playing.status);
    this.view.showStatus(this.status, isBusy);
  }
}
