// A link carries a scene in its fragment, which a browser never sends to the server: `v1=`, and then the scene's JSON,
// deflated, in Base64 for URLs.

import { fromBase64, toBase64 } from "./bytes";
import { toScene, type Scene } from "./scene";

const LINK_VERSION = 1;
/** A few bytes can inflate to gigabytes, so a link's scene may have no more than this. */
const MAX_SCENE_BYTES = 1_000_000;
const TOO_LARGE = "the scene and its files take more than 1 MB";

export async function toFragment(scene: Scene): Promise<string> {
  const json = new Blob([JSON.stringify(scene)]);
  if (json.size > MAX_SCENE_BYTES) throw new Error(TOO_LARGE);
  const deflated = await new Response(json.stream().pipeThrough(new CompressionStream("deflate"))).blob();
  return `v${LINK_VERSION}=${(await toBase64(deflated)).replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "")}`;
}

export function isLink(fragment: string): boolean {
  return /^v\d+=/.test(fragment);
}

export async function fromFragment(fragment: string): Promise<Scene> {
  const [version, base64 = ""] = fragment.split("=");
  if (version !== `v${LINK_VERSION}`) throw new Error("it was made by a newer simrun");
  let size = 0;
  const limit = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, controller) {
      size += chunk.length;
      if (size > MAX_SCENE_BYTES) controller.error();
      else controller.enqueue(chunk);
    },
  });
  const inflate = async (): Promise<unknown> => {
    const deflated = new Blob([fromBase64(base64.replaceAll("-", "+").replaceAll("_", "/"))]);
    return new Response(deflated.stream().pipeThrough(new DecompressionStream("deflate")).pipeThrough(limit)).json();
  };
  const stored = await inflate().catch(() => {
    throw new Error(size > MAX_SCENE_BYTES ? TOO_LARGE : "it is damaged, or was cut short on its way");
  });
  return toScene(stored);
}
