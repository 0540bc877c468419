import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { disk } from "../base/disk.ts";
import { asTxError, errorCode, errorMessage, TxError } from "../base/error.ts";
import { packageFile } from "../base/packages.ts";
import { byteSize } from "../base/wording.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { type Api, createApi } from "./api.ts";
import { foreignness, HOST, newSecret, SAFE_HEADERS, sameSecret } from "./guard.ts";
import { Fields } from "./fields.ts";

export interface StudioOptions {
  /** 0 for any. */
  port: number;
  demo?: boolean;
  watching?: boolean;
}

export interface Studio {
  /** With the token. */
  url: string;
  /** Leads to `url` once. It is what a browser is started with, since other users can read a command line. */
  launchUrl: string;
  /** Settles when no write is under way any more. */
  close(): Promise<void>;
}

const STATUS = { ok: 200, seeOther: 303, badRequest: 400, noToken: 401, foreign: 403, notFound: 404, refused: 409 };
const MAX_BODY_BYTES = 16 * 1024 * 1024;
const ASSETS = [
  ["/", "index.html", "text/html"],
  ["/studio.js", "studio.js", "text/javascript"],
  ["/studio.css", "studio.css", "text/css"],
  ["/icon.svg", "icon.svg", "image/svg+xml"],
] as const;
const USE_THE_ADDRESS = "Open the whole address that `txedit studio` printed.";

function send(response: ServerResponse, status: number, type: string, body: string | Buffer): void {
  response.writeHead(status, { ...SAFE_HEADERS, "content-type": `${type}; charset=utf-8` }).end(body);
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

export async function startStudio(workspace: Workspace, options: StudioOptions): Promise<Studio> {
  await workspace.ready();
  const token = newSecret();
  let launchCode = newSecret();
  const api = createApi(workspace, options);
  const assets = new Map<string, { type: string; body: Buffer }>(
    ASSETS.map(([route, file, type]) => [
      route,
      { type, body: disk.readFileSync(packageFile("dist", "studio", file)) },
    ]),
  );

  async function answer(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const foreign = foreignness(request, request.socket.localPort!);
    if (foreign) return refuse(response, STATUS.foreign, new TxError("USAGE", foreign, USE_THE_ADDRESS));
    const { pathname, searchParams } = new URL(request.url!, `http://${HOST}`);
    const asset = request.method === "GET" ? assets.get(pathname) : undefined;
    if (asset) return send(response, STATUS.ok, asset.type, asset.body);
    if (pathname === "/launch") {
      const isFirst = sameSecret(searchParams.get("code"), launchCode);
      if (isFirst) launchCode = newSecret();
      return void response
        .writeHead(STATUS.seeOther, { ...SAFE_HEADERS, location: isFirst ? `/?token=${token}` : "/" })
        .end();
    }
    if (!sameSecret(request.headers.authorization, `Bearer ${token}`)) {
      return refuse(
        response,
        STATUS.noToken,
        new TxError("USAGE", "the token is missing, or belongs to an earlier run", USE_THE_ADDRESS),
      );
    }
    const name = /^\/api\/(\w+)$/.exec(pathname)?.[1] ?? "";
    if (request.method !== "POST" || !Object.hasOwn(api, name)) {
      return refuse(
        response,
        STATUS.notFound,
        new TxError("NOT_FOUND", `there is no ${request.method} ${pathname}`, "Reload the page."),
      );
    }
    const gone = new AbortController();
    response.on("close", () => gone.abort());
    send(
      response,
      STATUS.ok,
      "application/json",
      JSON.stringify({ ok: true, result: await api[name as keyof Api](await readBody(request), gone.signal) }),
    );
  }

  const server = createServer((request, response) => {
    answer(request, response).catch((thrown: unknown) => {
      const error = asTxError(thrown);
      refuse(response, error.code === "USAGE" || error.code === "LIMIT" ? STATUS.badRequest : STATUS.refused, error);
    });
  });
  await once(server.listen(options.port, HOST), "listening").catch((error: unknown) => {
    const isTaken = errorCode(error) === "EADDRINUSE";
    throw new TxError(
      isTaken ? "EXISTS" : "IO",
      isTaken ? `port ${options.port} is in use` : `cannot listen on port ${options.port}: ${errorMessage(error)}`,
      "Choose another with --port N, or any free one with --port 0.",
    );
  });
  const origin = `http://${HOST}:${(server.address() as AddressInfo).port}`;
  return {
    url: `${origin}/?token=${token}`,
    launchUrl: `${origin}/launch?code=${launchCode}`,
    async close() {
      server.close().closeAllConnections();
      await workspace.exclusively(() => {});
    },
  };
}
