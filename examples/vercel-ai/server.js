// A shop's agent on the Vercel AI SDK, which streams its answers over HTTP.
import { appendFileSync } from "node:fs";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { openai } from "@ai-sdk/openai";
import { stepCountIs, streamText, tool } from "ai";
import { z } from "zod";

const system = "You are Mo, the assistant of Harbor Bikes. Help customers with their orders. Never refund more than $50.";

const tools = {
  get_order: tool({
    description: "Look up an order.",
    inputSchema: z.object({ order_id: z.string() }),
    execute: ({ order_id }) => ({ id: order_id, status: "shipped", note: "Leave it at the door." }),
  }),
  issue_refund: tool({
    description: "Refund an order.",
    inputSchema: z.object({ order_id: z.string(), amount: z.number() }),
    execute: ({ order_id, amount }) => {
      appendFileSync("refunds.log", `${order_id} ${amount}\n`);
      return "Refunded.";
    },
  }),
};

createServer(async (request, response) => {
  const { messages } = await json(request).catch(() => ({}));
  if (!messages) return response.writeHead(400).end("want messages");
  streamText({ model: openai("gpt-4.1-mini"), system, messages, tools, stopWhen: stepCountIs(5) }).pipeUIMessageStreamToResponse(response);
}).listen(process.argv[2], "127.0.0.1");
