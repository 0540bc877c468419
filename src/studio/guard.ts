import { randomBytes, timingSafeEqual } from "node:crypto";
import type { IncomingMessage } from "node:http";

export const HOST = "127.0.0.1";
const SECRET_BYTES = 24;
const HTTP_PORT = 80;

export function newSecret(): string {
  return randomBytes(SECRET_BYTES).toString("base64url");
}

export function sameSecret(given: string | null | undefined, secret: string): boolean {
  const offered = Buffer.from(given ?? "");
  const expected = Buffer.from(secret);
  return offered.length === expected.length && timingSafeEqual(offered, expected);
}

/** Why a request is not from the studio's page: another Host is a rebound name, another Origin another site. */
export function whyForeign({ headers }: IncomingMessage, port: number): string | undefined {
  const hosts = [HOST, "localhost"].map((name) => (port === HTTP_PORT ? name : `${name}:${port}`));
  if (!hosts.includes(headers.host ?? "")) return "the request names another host";
  if (headers.origin !== undefined && headers.origin !== `http://${headers.host}`)
    return "the request comes from another origin";
  return undefined;
}

/** The page may load nothing from elsewhere, run no inline script, turn no string into markup, and not be framed. */
export const SAFE_HEADERS = {
  "content-security-policy":
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'",
  "x-content-type-options": "nosniff",
  "referrer-policy": "same-origin",
  "cross-origin-resource-policy": "same-origin",
  "cache-control": "no-store",
};
