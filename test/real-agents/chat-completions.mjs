// The model's side of the protocol that pi and opencode both speak.
const chunk = (delta, finish_reason = null) => ({
  id: "reply",
  object: "chat.completion.chunk",
  model: "m",
  choices: [{ index: 0, delta, finish_reason }],
});

export const chatCompletions = {
  /** A request without tools is a side question, such as for the session's title. */
  isStep: (url, body) => url.endsWith("/chat/completions") && JSON.parse(body).tools?.length > 0,
  reply(call, number) {
    if (!call) return [chunk({ role: "assistant", content: "Done." }), chunk({}, "stop"), "[DONE]"];
    const called = { name: call.name, arguments: JSON.stringify(call.args) };
    const tool_calls = [{ index: 0, id: `call-${number}`, type: "function", function: called }];
    return [chunk({ role: "assistant", tool_calls }), chunk({}, "tool_calls"), "[DONE]"];
  },
  lastResult(request) {
    const { messages } = JSON.parse(request);
    return JSON.stringify(messages.slice(messages.findLastIndex(({ role }) => role === "assistant") + 1));
  },
};
