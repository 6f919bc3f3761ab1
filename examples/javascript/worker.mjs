import { post } from "./baton.mjs";

const poll = { topics: ["orders"], member: process.argv[2], wait: "20s" };
for (;;) {
  const page = await post("/v1/groups/billing/poll", poll);
  for (const error of page.errors) console.error(error.detail);
  for (const record of page.records) {
    if (record.attempt > 3) {
      const key = `billing-${record.partition}-${record.offset}`;
      await post("/v1/topics/orders-failed/records", record, { "Idempotency-Key": key });
    } else {
      console.log(`order ${record.value.id}: ${BigInt(record.value.total) + 5n} with postage`);
    }
  }
  poll.commit = page.receipt;
}
