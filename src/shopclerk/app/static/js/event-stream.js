/** Reads server-sent events from a fetch, because EventSource can neither POST nor send a token. */

export async function* eventsOf(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = "";
  while (true) {
    const { value, done } = await reader.read();
    if (done) return;
    const blocks = (unfinished + value).split(/\r?\n\r?\n/);
    unfinished = blocks.pop();
    for (const lines of blocks.map((block) => block.split(/\r?\n/))) {
      const data = field(lines, "data");
      if (data) yield { event: field(lines, "event"), data: JSON.parse(data) };
    }
  }
}

function field(lines, name) {
  return lines
    .filter((line) => line.startsWith(`${name}:`))
    .map((line) => line.slice(name.length + 1).trimStart())
    .join("\n");
}
