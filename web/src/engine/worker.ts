// The worker in which one scene runs. It passes requests to the engine, and calls it whenever a frame is due.

import { Engine, initSync } from "../../generated/engine.js";
import { explainCrash, flushLines, post, reportingFailure } from "./host";
import type { WorkerRequest } from "./protocol";

let engine: Engine | undefined;
let timer: ReturnType<typeof setTimeout> | undefined;
let isWakePending = false;
let isSuspended = false;

// A timer of 0 ms can take 4 ms, while a message arrives at once and still lets input in before it.
const alarm = new MessageChannel();
alarm.port1.onmessage = () => {
  isWakePending = false;
  guarded(advance);
};

function wake(): void {
  clearTimeout(timer);
  if (!isWakePending) alarm.port2.postMessage(null);
  isWakePending = true;
}

function advance(): void {
  if (isSuspended) return;
  const wait = reportingFailure(() => engine?.advance());
  if (wait === 0) wake();
  else if (wait !== undefined) timer = setTimeout(wake, Math.ceil(wait));
}

function guarded(work: () => void): void {
  try {
    work();
    flushLines();
  } catch (cause) {
    engine = undefined;
    flushLines();
    post({ type: "crash", text: explainCrash(cause) });
  }
}

onmessage = ({ data }: MessageEvent<WorkerRequest>) => {
  guarded(() => {
    if (data.type === "start") {
      initSync({ module: data.module });
      engine = reportingFailure(() => new Engine(JSON.stringify(data.start)));
      for (const request of data.requests) engine.handle(JSON.stringify(request));
    } else if (data.type === "suspend" || data.type === "resume") {
      isSuspended = data.type === "suspend";
      if (isSuspended) post({ type: "suspended" });
    } else {
      engine?.handle(JSON.stringify(data));
    }
    wake();
  });
};
