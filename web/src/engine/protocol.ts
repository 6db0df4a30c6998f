// The messages between the page and an engine. `src/page/protocol.rs` describes the same types for Rust.

import type { Scene } from "../stored/scene";

export interface Start {
  scene: Scene;
  sliders: [string, number][];
  width: number;
  height: number;
}

export type Request =
  | { type: "key"; name: string; isDown: boolean; isRepeat: boolean; withControl: boolean }
  | { type: "pointer"; x: number; y: number }
  | { type: "button"; isLeft: boolean; isDown: boolean }
  | { type: "wheel"; notches: number }
  | { type: "resize"; width: number; height: number }
  | { type: "pause"; isPaused: boolean }
  | { type: "slide"; name: string; value: number }
  | { type: "evaluate"; code: string }
  | { type: "recordFilm"; isRecording: boolean }
  | { type: "saveFile"; path: string }
  | { type: "step" | "continue" | "savePicture" | "saveTraces" };

export interface Slider {
  name: string;
  value: number;
  min: number;
  max: number;
  isWhole: boolean;
  isLive: boolean;
}

export interface Status {
  frames: number;
  time: number;
  isPaused: boolean;
  hasEnded: boolean;
  canContinue: boolean;
  hasTraces: boolean;
  isRecording: boolean;
  sliders: Slider[];
  keys: string[];
  written: string[];
}

export interface Line {
  type: "print" | "warning" | "error";
  text: string;
}

export interface Frame {
  type: "frame";
  width: number;
  height: number;
  bytes: ArrayBuffer;
}

/** What the engine itself sends. */
export type EngineEvent =
  | Line
  | Frame
  | ({ type: "status" } & Status)
  | { type: "file"; name: string; bytes: ArrayBuffer }
  | { type: "restart" };

/** The worker sends lines in batches. It tells when it is suspended, the script has failed, or the engine has died. */
export type WorkerEvent =
  | Exclude<EngineEvent, Line>
  | { type: "lines"; lines: Line[] }
  | { type: "suspended" | "failure" }
  | { type: "crash"; text: string };

/** The `requests` of a start are carried out before its first frame. */
export type WorkerRequest =
  | Request
  | { type: "start"; module: WebAssembly.Module; start: Start; requests: Request[] }
  | { type: "suspend" }
  | { type: "resume" };

/** The output keeps this many lines, so the worker need hold back no more. */
export const MAX_LINES = 2000;
