import { setTimeout as sleep } from "node:timers/promises";
import { url } from "./baton.mjs";

const headers = { Accept: "text/event-stream" };
let refusal;
while (!refusal) {
  try {
    const reply = await fetch(`${url}/v1/topics/orders/records`, { headers });
    if (reply.ok) await read(reply.body.pipeThrough(new TextDecoderStream()));
    else if (![429, 502, 503, 504].includes(reply.status)) refusal = await reply.text();
  } catch (broken) {
    console.error(broken.message);
  }
  await sleep(500);
}
throw new Error(refusal);

async function read(stream) {
  let rest = "";
  for await (const chunk of stream) {
    const events = (rest + chunk).split("\n\n");
    rest = events.pop();
    for (const text of events) {
      const event = { data: "" };
      for (const [, name, value] of text.matchAll(/(?:^|\n)(\w+): ?([^\n]*)/g)) {
        event[name] = (event[name] ?? "") + value;
      }
      if (event.event === "problem") refusal = JSON.parse(event.data).retryable ? undefined : event.data;
      else if (event.data) console.log(JSON.stringify(JSON.parse(event.data).value));
      if (event.id) headers["Last-Event-ID"] = event.id;
    }
  }
}
