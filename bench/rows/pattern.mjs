import { peerFile } from "../lib/peers.mjs";
import { node, txedit } from "../lib/processes.mjs";
import { count } from "../lib/report.mjs";
import { NEW_NAME, OLD_NAME, Tree } from "../lib/tree.mjs";

export const size = 10_000;
export const runs = 3;
export const growthRuns = 1;

const [PATTERN, TEMPLATE] = [OLD_NAME, NEW_NAME].map((name) => `${name}($A, $B)`);
const TRANSFORM = `module.exports = ({ source }, { jscodeshift: j }) => {
  if (!source.includes("${OLD_NAME}")) return null;
  const root = j(source);
  const calls = root.find(j.CallExpression, { callee: { name: "${OLD_NAME}" }, arguments: { length: 2 } });
  calls.forEach((call) => { call.node.callee.name = "${NEW_NAME}"; });
  return calls.length > 0 ? root.toSource() : null;
};`;

export async function measure(trial) {
  const tree = new Tree(trial);
  const { ours, astGrep, jscodeshift } = await trial.race({
    ours: tree.renaming({ command: txedit("-e", `tx.rewrite("src/**/*.ts", "${PATTERN}", "${TEMPLATE}")`, "--apply") }),
    astGrep: tree.renaming({
      peer: true,
      command: () => ({
        argv: [
          peerFile("@ast-grep/cli", "ast-grep"),
          "run",
          "--lang",
          "ts",
          "--pattern",
          PATTERN,
          "--rewrite",
          TEMPLATE,
          "--update-all",
          "src",
        ],
      }),
    }),
    jscodeshift: tree.renaming({
      peer: true,
      once: true,
      command: () =>
        node(
          peerFile("jscodeshift", "bin/jscodeshift.js"),
          "--transform",
          trial.aside("transform.cjs", TRANSFORM),
          "--no-babel",
          "--parser=ts",
          "--extensions=ts",
          "src",
        ),
    }),
  });
  const work = `rewrite a code pattern in ${count(tree.callers.length)} of ${count(trial.size)} files`;
  const lines = [{ work, ours, against: "ast-grep", theirs: astGrep, limit: 1, aim: 1 / 2 }];
  return jscodeshift
    ? [...lines, { work: "the same", ours, against: "jscodeshift", theirs: jscodeshift, limit: 1 / 8, aim: 1 / 15 }]
    : lines;
}
