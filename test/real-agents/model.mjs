// A scripted model on loopback: it answers each request with the next tool call, and keeps what it was sent.
import { once } from "node:events";
import http from "node:http";
import { text } from "node:stream/consumers";

/**
 * `agent.isStep(url, body)` tells a request for the next step from the agent's side questions, and
 * `agent.reply(call, number)` gives the server-sent events for one call, or for the last words when `call` is undefined.
 */
export async function startModel(agent, calls) {
  const requests = [];
  const server = http.createServer(async (request, response) => {
    const body = await text(request);
    const isStep = agent.isStep(request.url, body);
    if (isStep) requests.push(body);
    const events = agent.reply(isStep ? calls[requests.length - 1] : undefined, requests.length);
    response.writeHead(200, { "content-type": "text/event-stream" });
    response.end(
      events.map((event) => `data: ${typeof event === "string" ? event : JSON.stringify(event)}\n\n`).join(""),
    );
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    requests,
    close: () => server.close().closeAllConnections(),
  };
}
