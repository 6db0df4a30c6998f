// A `Run` is one scene in a worker of its own, from its start until the worker is ended.

import type { Scene } from "../stored/scene";
import type { Frame, Status, WorkerEvent, WorkerRequest } from "./protocol";

/** How long a worker that is being ended has to hand over the GIF that it was recording. */
const FILM_MILLISECONDS = 3000;
/** A script in a loop hears no requests. If it is not suspended after this long, it is ended to free the processor. */
const SUSPEND_MILLISECONDS = 1000;

const WORKER_URL = URL.createObjectURL(new Blob([WORKER_SOURCE], { type: "text/javascript" }));

/** A scene, with the values to which the user has moved its sliders. */
export interface Setup {
  scene: Scene;
  sliders: Map<string, number>;
}

export class Run {
  status: Status | undefined;
  lastFrame: Frame | undefined;
  /** Whether the script or one of its callbacks has had an error. One at the prompt does not count. */
  hasFailed = false;
  isTerminated = false;
  private readonly worker = new Worker(WORKER_URL);
  private suspendTimer: ReturnType<typeof setTimeout> | undefined;

  constructor(
    readonly setup: Setup,
    receive: (run: Run, event: WorkerEvent) => void,
  ) {
    this.worker.onerror = ({ message }) => receive(this, { type: "crash", text: `the engine cannot start: ${message}` });
    this.worker.onmessage = ({ data }: MessageEvent<WorkerEvent>) => {
      if (data.type === "status") this.status = data;
      if (data.type === "frame") this.lastFrame = data;
      if (data.type === "suspended") clearTimeout(this.suspendTimer);
      if (data.type === "failure" || data.type === "crash") this.hasFailed = true;
      receive(this, data);
    };
  }

  send(request: WorkerRequest): void {
    this.worker.postMessage(request);
  }

  /** Keeps the scene as it is, at no cost in time, until `resume`. */
  suspend(): void {
    const isRecording = this.finishFilm();
    this.send({ type: "suspend" });
    this.suspendTimer = setTimeout(() => this.terminateNow(), isRecording ? FILM_MILLISECONDS : SUSPEND_MILLISECONDS);
  }

  resume(): void {
    clearTimeout(this.suspendTimer);
    this.send({ type: "resume" });
  }

  terminate(): void {
    if (!this.finishFilm()) return this.terminateNow();
    this.isTerminated = true;
    setTimeout(() => this.terminateNow(), FILM_MILLISECONDS);
  }

  /** Ends the worker, and with it a GIF that it was recording. */
  terminateNow(): void {
    this.worker.terminate();
    [this.isTerminated, this.lastFrame] = [true, undefined];
  }

  /** Asks for the GIF that is being recorded, and tells whether there is one. */
  private finishFilm(): boolean {
    const isRecording = this.status?.isRecording === true;
    if (isRecording) this.send({ type: "recordFilm", isRecording: false });
    return isRecording;
  }
}
