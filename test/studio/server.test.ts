import fs from "node:fs";
import http from "node:http";
import path from "node:path";
import { expect, test } from "vitest";
import { dryRun, json } from "../support/command.ts";
import { makeTree, readTree } from "../support/tree.ts";
import { serve } from "./support.ts";

/** Unlike fetch, this lets the test choose the Host header. It always connects to the studio under test. */
function statusOf({ origin }, route, headers, body = "{}", method = "POST") {
  return new Promise((resolve, reject) => {
    http
      .request(origin + route, { method, headers }, (response) => resolve(response.resume().statusCode))
      .on("error", reject)
      .end(method === "POST" ? body : undefined);
  });
}

test("a write needs the token, this host and this origin", async () => {
  const root = makeTree({ "a.txt": "one\n" });
  const action = { kind: "apply", id: dryRun(root, `tx.write("a.txt", "two\\n")`).id };
  const studio = await serve(root);
  const { authorization, origin } = studio;
  const body = JSON.stringify({ ...action, fingerprint: (await studio.call("forecast", action)).result.fingerprint });
  const attempt = (headers) => statusOf(studio, "/api/perform", headers, body);
  expect(origin).toMatch(/^http:\/\/127\.0\.0\.1:\d+$/);
  expect(await attempt({})).toBe(401);
  expect(await attempt({ authorization: authorization.replace(/.$/, "!") })).toBe(401);
  expect(await attempt({ authorization, origin: "http://other.test" })).toBe(403);
  expect(await attempt({ authorization, origin: "null" })).toBe(403);
  expect(await attempt({ authorization, origin: "http://127.0.0.1" })).toBe(403);
  expect(await attempt({ authorization, host: `other.test:${new URL(origin).port}` })).toBe(403);
  expect(await statusOf(studio, "/api/timeline", {})).toBe(401);
  expect(await statusOf(studio, "/", { host: "other.test" }, "", "GET")).toBe(403);
  expect(readTree(root)).toEqual({ "a.txt": "one\n" });
  expect(await attempt({ authorization, origin })).toBe(200);
  expect(readTree(root)).toEqual({ "a.txt": "two\n" });
});

test("bad requests get an error, and the studio goes on", async () => {
  const studio = await serve(makeTree({ "a.txt": "" }));
  const { authorization } = studio;
  for (const body of ["{", "null", '{"id":1}', "{}"])
    expect(await statusOf(studio, "/api/compare", { authorization }, body)).toBe(400);
  for (const route of ["/api/constructor", "/a.txt"])
    expect(await statusOf(studio, route, { authorization })).toBe(404);
  expect((await studio.call("forecast", { kind: "erase", id: "1" })).error.code).toBe("USAGE");
  expect((await studio.call("compare", { id: "abcdef12" })).error.code).toBe("UNKNOWN_ID");
  expect((await studio.call("timeline", {})).result.moments).toEqual([]);
});

test("a port that is taken or impossible is refused with the way out", async () => {
  const root = makeTree({ "a.txt": "" });
  const { port } = new URL((await serve(root)).origin);
  expect(json(root, ["studio", "--no-open", "--port", port]).error).toMatchObject({
    message: `port ${port} is in use`,
    hint: expect.stringContaining("--port 0"),
  });
  expect(json(root, ["studio", "--no-open", "--port", "70000"]).exit).toBe(2);
});

test("the browser is started with an address that gives the token once", async () => {
  const tools = makeTree({
    browser: { content: '#!/bin/sh\necho "$1" > "$0.tmp" && mv "$0.tmp" "$0.opened"\n', mode: 0o755 },
  });
  const studio = await serve(makeTree({ "a.txt": "" }), [], { env: { BROWSER: path.join(tools, "browser") } });
  await expect.poll(() => fs.existsSync(path.join(tools, "browser.opened")), { timeout: 60_000 }).toBe(true);
  const opened = readTree(tools)["browser.opened"].trim();
  expect(opened).not.toContain(new URL(studio.url).searchParams.get("token"));
  expect((await fetch(opened)).url).toBe(studio.url);
  expect((await fetch(opened)).url).toBe(`${studio.origin}/`);
});
