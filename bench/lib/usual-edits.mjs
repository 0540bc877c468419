// A dozen edits of the usual kinds to rxjs's source, each as txedit and as the shortest shell command that we know.
// The shell's line numbers are taken as known, and both start in src/internal.
const NEW_FILE = `export function clamp(n: number, low: number, high: number) {
  return Math.min(Math.max(n, low), high);
}
`;
const NEW_BODY = `export function popNumber(args: any[], defaultValue: number): number {
  const isGiven = Number.isFinite(last(args));
  return isGiven ? args.pop()! : defaultValue;
}
`;
const blocks = (text) => `txedit -y <<'T'\n${text}T`;

export const USUAL_EDITS = [
  {
    kind: "a text everywhere",
    ours: "txedit sub -y https://rxjs.dev https://rxjs.org",
    shell: String.raw`git grep -l rxjs.dev|xargs sed -i 's,https://rxjs\.dev,https://rxjs.org,g'`,
  },
  {
    kind: "a name everywhere",
    ours: "txedit sub -yw isFunction isCallable",
    shell: String.raw`git grep -l isFunction|xargs sed -i 's/\bisFunction\b/isCallable/g'`,
  },
  {
    kind: "a RegExp in a folder",
    ours: String.raw`txedit sub -yE 'removed in v(\d)' 'removed in version $1' operators`,
    shell: String.raw`sed -Ei 's/removed in v([0-9])/removed in version \1/g' operators/*`,
  },
  {
    kind: "a part of one line",
    ours: "txedit sub -y 'count <= 0' 'count < 1' operators/take.ts",
    shell: "sed -i 's/count <= 0/count < 1/' operators/take.ts",
  },
  {
    kind: "a call's shape",
    ours: "txedit rewrite -y 'arrRemove($A, $B)' 'arrRemove($B, $A)'",
    shell: String.raw`git grep -l arrRemove|xargs sed -Ei 's/arrRemove\(([^,]+), (\w+)\)/arrRemove(\2, \1)/'`,
  },
  {
    kind: "a new import",
    ours: blocks("@@@ util/pipe.ts after 2\nimport { noop } from './noop';\n"),
    shell: `sed -i "2a import { noop } from './noop';" util/pipe.ts`,
  },
  {
    kind: "a function replaced",
    ours: blocks(`@@@ util/args.ts replace 17-19\n${NEW_BODY}`),
    shell: `sed -i -e '19r/dev/stdin' -e 17,19d util/args.ts <<'T'\n${NEW_BODY}T`,
  },
  {
    kind: "a method deleted",
    ours: "txedit -y -e '@@@ Subject.ts delete 105-108'",
    shell: "sed -i 105,108d Subject.ts",
  },
  {
    kind: "a new file",
    ours: blocks(`@@@ util/clamp.ts write\n${NEW_FILE}`),
    shell: `cat >util/clamp.ts <<'T'\n${NEW_FILE}T`,
  },
  {
    kind: "a file renamed, with its imports",
    ours: "txedit move -y util/noop.ts util/nothing.ts",
    shell: `mv util/noop.ts util/nothing.ts;git grep -l /noop ..|xargs sed -i "s,/noop',/nothing',"`,
  },
  {
    kind: "a key",
    ours: "txedit set -y ../../package.json version 8.0.0",
    shell: `sed -i '/"version"/s/7[.0-9]*/8.0.0/' ../../package.json`,
  },
  {
    kind: "three edits in two files",
    ours: blocks(
      "@@@ util/isDate.ts edit '!isNaN(value as any)' '!isNaN(+value)'\n" +
        "@@@ util/pipe.ts edit 'fns[0]' 'fns.at(0)!'\n@@@ edit piped composed\n",
    ),
    shell: String.raw`sed -i 's/!isNaN(value as any)/!isNaN(+value)/' util/isDate.ts;sed -i 's/fns\[0]/fns.at(0)!/;s/piped/composed/' util/pipe.ts`,
  },
];
