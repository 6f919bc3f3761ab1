import { createInterface } from "node:readline";
import { post } from "./baton.mjs";

for await (const line of createInterface({ input: process.stdin })) {
  const order = JSON.parse(line);
  const record = { key: order.customer, value: order };
  const reply = await post("/v1/topics/orders/records", record, { "Idempotency-Key": `order-${order.id}` });
  console.log(JSON.stringify(reply.records[0]));
}
