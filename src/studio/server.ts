import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { disk } from "../base/disk.ts";
import { asTxError, errorCode, errorMessage, TxError } from "../base/error.ts";
import { packageFile } from "../base/packages.ts";
import { byteSize } from "../base/wording.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { type Api, type ApiOptions, createApi } from "./api.ts";
import { HOST, newSecret, SAFE_HEADERS, sameSecret, whyForeign } from "./guard.ts";
import { Fields } from "./fields.ts";

export interface StudioOptions extends ApiOptions {
  /** 0 for any. */
  port: number;
}

export interface Studio {
  /** With the token. */
  url: string;
  /** Leads to `url` once. It is what a browser is started with, since other users can read a command line. */
  launchUrl: string;
  /** Settles when no write is under way any more. */
  close(): Promise<void>;
}

/** What one run of the studio serves, and to whom. */
interface Site {
  readonly api: Api;
  /** Each asset's bytes, by its route. */
  readonly bodies: ReadonlyMap<string, Buffer>;
  readonly token: string;
  launchCode: string;
}

const STATUS = { ok: 200, seeOther: 303, badRequest: 400, noToken: 401, foreign: 403, notFound: 404, refused: 409 };
const MAX_BODY_BYTES = 16 * 1024 * 1024;
const ICON_TYPE = "image/svg+xml";
const ASSETS = new Map([
  ["/", { file: "index.html", type: "text/html" }],
  ["/studio.js", { file: "studio.js", type: "text/javascript" }],
  ["/studio.css", { file: "studio.css", type: "text/css" }],
  ["/icon.svg", { file: "icon.svg", type: ICON_TYPE }],
]);
const USE_THE_ADDRESS = "Open the whole address that `txedit studio` printed.";

function send(response: ServerResponse, status: number, type: string, body: string | Buffer): void {
  // A browser asks for the icon again at each change of the address.
  const caching = type === ICON_TYPE ? { "cache-control": "max-age=3600" } : {};
  response.writeHead(status, { ...SAFE_HEADERS, ...caching, "content-type": `${type}; charset=utf-8` }).end(body);
}

function refuse(response: ServerResponse, status: number, error: TxError): void {
  send(response, status, "application/json", JSON.stringify({ ok: false, error }));
}

async function readBody(request: IncomingMessage): Promise<Fields> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of request as AsyncIterable<Buffer>)
    if ((size += chunk.length) <= MAX_BODY_BYTES) chunks.push(chunk);
  if (size > MAX_BODY_BYTES)
    throw new TxError("LIMIT", `the request is over ${byteSize(MAX_BODY_BYTES)}`, "Choose fewer files.");
  return Fields.parse(Buffer.concat(chunks).toString() || "{}");
}

/** Only the first to bring the launch code is given the token. */
function launch(site: Site, code: string | null, response: ServerResponse): void {
  const isFirst = sameSecret(code, site.launchCode);
  if (isFirst) site.launchCode = newSecret();
  response.writeHead(STATUS.seeOther, { ...SAFE_HEADERS, location: isFirst ? `/?token=${site.token}` : "/" }).end();
}

async function answer(site: Site, request: IncomingMessage, response: ServerResponse): Promise<void> {
  const foreign = whyForeign(request, request.socket.localPort!);
  if (foreign) return refuse(response, STATUS.foreign, new TxError("USAGE", foreign, USE_THE_ADDRESS));
  const { pathname, searchParams } = new URL(request.url!, `http://${HOST}`);
  const asset = request.method === "GET" ? ASSETS.get(pathname) : undefined;
  if (asset) return send(response, STATUS.ok, asset.type, site.bodies.get(pathname)!);
  if (pathname === "/launch") return launch(site, searchParams.get("code"), response);
  if (!sameSecret(request.headers.authorization, `Bearer ${site.token}`)) {
    const error = new TxError("USAGE", "the token is missing, or belongs to an earlier run", USE_THE_ADDRESS);
    return refuse(response, STATUS.noToken, error);
  }
  const name = /^\/api\/(\w+)$/.exec(pathname)?.[1] ?? "";
  if (request.method !== "POST" || !Object.hasOwn(site.api, name)) {
    const error = new TxError("NOT_FOUND", `there is no ${request.method} ${pathname}`, "Reload the page.");
    return refuse(response, STATUS.notFound, error);
  }
  const result = await site.api[name as keyof Api](await readBody(request));
  send(response, STATUS.ok, "application/json", JSON.stringify({ ok: true, result }));
}

export async function startStudio(workspace: Workspace, options: StudioOptions): Promise<Studio> {
  await workspace.ready();
  const bodies = new Map<string, Buffer>();
  for (const [route, { file }] of ASSETS) bodies.set(route, disk.readFileSync(packageFile("dist", "studio", file)));
  const site: Site = { api: createApi(workspace, options), bodies, token: newSecret(), launchCode: newSecret() };
  const server = createServer((request, response) => {
    answer(site, request, response).catch((thrown: unknown) => {
      const error = asTxError(thrown);
      refuse(response, error.code === "USAGE" || error.code === "LIMIT" ? STATUS.badRequest : STATUS.refused, error);
    });
  });
  await once(server.listen(options.port, HOST), "listening").catch((error: unknown) => {
    const hint = "Choose another with --port N, or any free one with --port 0.";
    if (errorCode(error) === "EADDRINUSE") throw new TxError("EXISTS", `port ${options.port} is in use`, hint);
    throw new TxError("IO", `cannot listen on port ${options.port}: ${errorMessage(error)}`, hint);
  });
  const origin = `http://${HOST}:${(server.address() as AddressInfo).port}`;
  return {
    url: `${origin}/?token=${site.token}`,
    launchUrl: `${origin}/launch?code=${site.launchCode}`,
    async close() {
      server.close().closeAllConnections();
      await workspace.exclusively(() => {});
    },
  };
}
