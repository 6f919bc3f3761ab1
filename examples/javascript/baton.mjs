import { setTimeout as sleep } from "node:timers/promises";

export const url = process.env.BATON_URL ?? "http://127.0.0.1:8080";

export async function post(path, body, headers = {}) {
  let failure;
  for (let attempt = 0; attempt < 10; attempt++) {
    try {
      const signal = AbortSignal.timeout(70_000);
      const reply = await fetch(url + path, { method: "POST", body: JSON.stringify(body), headers, signal });
      if (reply.ok) return await reply.json();
      failure = new Error(await reply.text());
      if (![429, 502, 503, 504].includes(reply.status)) break;
    } catch (noAnswer) {
      failure = noAnswer;
    }
    await sleep(100 * 2 ** attempt);
  }
  throw failure;
}
