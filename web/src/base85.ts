// Base85 spends five letters on four bytes, which makes a page a sixteenth smaller than Base64 would. Its digits are the letters
// from `(` on, but `~` stands for `<`, which could end the element that holds them. The last letter counts the padding.

const FIRST_DIGIT = "(".charCodeAt(0);
const [OPENING, STAND_IN] = ["<".charCodeAt(0), "~".charCodeAt(0)];

export function toBase85(bytes: Uint8Array): string {
  const padded = new Uint8Array(4 * Math.ceil(bytes.length / 4));
  padded.set(bytes);
  const words = new DataView(padded.buffer);
  const letters = new Uint8Array((padded.length / 4) * 5).map((_, index) => {
    const word = words.getUint32(4 * Math.floor(index / 5));
    const letter = FIRST_DIGIT + (Math.floor(word / 85 ** (4 - (index % 5))) % 85);
    return letter === OPENING ? STAND_IN : letter;
  });
  return new TextDecoder().decode(letters) + String(padded.length - bytes.length);
}

export function fromBase85(text: string): Uint8Array<ArrayBuffer> {
  const words = new DataView(new ArrayBuffer(4 * Math.floor(text.length / 5)));
  for (let group = 0; 4 * group < words.byteLength; group++) {
    let word = 0;
    for (let index = 5 * group; index < 5 * group + 5; index++) {
      const letter = text.charCodeAt(index);
      word = 85 * word + (letter === STAND_IN ? OPENING : letter) - FIRST_DIGIT;
    }
    words.setUint32(4 * group, word);
  }
  return new Uint8Array(words.buffer, 0, words.byteLength - Number(text.at(-1)));
}
