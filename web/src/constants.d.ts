// tools/bundle.ts gives these their values.

/** The bundled text of engine/worker.ts. */
declare const WORKER_SOURCE: string;

/** The scripts in the repository's `scripts/`, by their names without the extension. */
declare const EXAMPLES: Record<string, string>;

/** The repository's `docs/reference.md`, as HTML. */
declare const REFERENCE: string;
