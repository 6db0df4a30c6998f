// The functions that the WebAssembly module imports. They are all that a scene can reach.

import { MAX_LINES, type EngineEvent, type Line, type WorkerEvent } from "./protocol";

/** A script that prints in an endless loop must not bury the page in messages, so only a burst goes out line by line. */
const BURST_LINES = 100;
const BATCH_MILLISECONDS = 100;
const MAX_LINE_LENGTH = 10_000;

let held: Line[] = [];
let burstStart = 0;
let burstLines = 0;
let errorCount = 0;
let panicMessage: string | undefined;
let sleepCell: Int32Array | undefined;

export function now(): number {
  return performance.now();
}

export function sleep(milliseconds: number): void {
  flushLines();
  // A page from a disk may not name SharedArrayBuffer, but a shared memory still has one.
  sleepCell ??= new Int32Array(new WebAssembly.Memory({ initial: 1, maximum: 1, shared: true }).buffer);
  Atomics.wait(sleepCell, 0, 0, milliseconds);
}

export function post(event: WorkerEvent): void {
  postMessage(event, { transfer: "bytes" in event ? [event.bytes] : [] });
}

export function flushLines(): void {
  if (held.length > 0) post({ type: "lines", lines: held.slice(-MAX_LINES) });
  held = [];
}

function addLine({ type, text }: Line): void {
  if (type === "error") errorCount++;
  held.push({ type, text: text.length > MAX_LINE_LENGTH ? `${text.slice(0, MAX_LINE_LENGTH)}…` : text });
  if (held.length > 2 * MAX_LINES) held = held.slice(-MAX_LINES);
  if (now() - burstStart > BATCH_MILLISECONDS) [burstStart, burstLines] = [now(), 0];
  if (burstLines++ < BURST_LINES || type === "error") flushLines();
}

/** Runs a part of the script, and tells the page if that ends in an error. */
export function reportingFailure<T>(work: () => T): T {
  const errorsBefore = errorCount;
  const result = work();
  if (errorCount > errorsBefore) post({ type: "failure" });
  return result;
}

export function send(json: string, bytes: Uint8Array): void {
  const event = JSON.parse(json) as EngineEvent;
  switch (event.type) {
    case "frame":
    case "file":
      return post({ ...event, bytes: bytes.slice().buffer });
    case "status":
      flushLines();
      return post(event);
    case "restart":
      return post(event);
    default:
      addLine(event);
  }
}

export function notePanic(message: string): void {
  panicMessage = message;
}

/** Puts into words what the module has thrown. */
export function explainCrash(cause: unknown): string {
  if (typeof cause === "string") return cause;
  const message = cause instanceof Error ? cause.message : "";
  if (/call stack|recursion|out of bounds/.test(message)) {
    return "calls or values are nested too deeply for a web page; does a function call itself without end?";
  }
  // Rust ends a module without a panic only when an allocation fails.
  if (panicMessage === undefined ? /unreachable/i.test(message) : panicMessage.includes("capacity overflow")) {
    return "the script has run out of memory: a web page has 1 GiB for it";
  }
  return `the engine has stopped: ${panicMessage ?? message}`;
}
