// The part of a playground link that holds the text: `#v1=`, and the text's UTF-8 bytes after zlib,
// in base64url. People keep links, so a new format needs a new number. book/tools/live.py writes them too.

const LINK = /^#v(\d+)=(.*)$/;

export const holdsText = (fragment) => LINK.test(fragment);

export async function encode(text) {
  const packed = new Blob([text]).stream().pipeThrough(new CompressionStream("deflate"));
  const bytes = new Uint8Array(await new Response(packed).arrayBuffer());
  const base64 = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
  return `#v1=${base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "")}`;
}

/** Stops at `most` characters, as a short link can unpack to gigabytes. */
export async function decode(fragment, most) {
  const [, version, code] = fragment.match(LINK);
  if (version !== "1") throw new Error("it is for a later version of this book");
  let text = "";
  try {
    const bytes = atob(code.replaceAll("-", "+").replaceAll("_", "/"));
    const packed = new Blob([Uint8Array.from(bytes, (byte) => byte.charCodeAt(0))]).stream();
    const unpacked = packed.pipeThrough(new DecompressionStream("deflate"));
    const reader = unpacked.pipeThrough(new TextDecoderStream()).getReader();
    for (let part; text.length <= most && !(part = await reader.read()).done; ) text += part.value;
  } catch {
    throw new Error("it is damaged, or has been cut short");
  }
  if (text.length > most) throw new Error("its text is too long");
  return text;
}
