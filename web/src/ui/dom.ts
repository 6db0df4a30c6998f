// Finds and makes elements. Text from a scene only ever goes in as text.

export function byId<T extends HTMLElement = HTMLElement>(id: string): T {
  const element = document.getElementById(id);
  if (!element) throw new Error(`the page has no element #${id}`);
  return element as T;
}

export function make<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<HTMLElementTagNameMap[Tag]> = {},
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/** Fills an element anew, but only if `content` has changed, so that a control in use keeps its focus. */
export function refill(element: HTMLElement, content: unknown, children: () => Node[]): void {
  const key = JSON.stringify(content);
  if (filledWith.get(element) !== key) element.replaceChildren(...children());
  filledWith.set(element, key);
}

const filledWith = new WeakMap<HTMLElement, string>();

export function download(name: string, content: BlobPart): void {
  const href = URL.createObjectURL(new Blob([content], { type: "application/octet-stream" }));
  make("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

export function messageOf(cause: unknown): string {
  return cause instanceof Error ? cause.message : String(cause);
}
