import type { VNode } from "preact";
import { count, printable, printableLines } from "../../base/wording.ts";
import type { Conflict, ConflictPolicy } from "../../land/prepare.ts";
import type { ConflictRegion } from "../../merge/merge-entries.ts";
import { Callout } from "./parts.tsx";

/** What to do with each file in conflict, by its path. */
export type Choices = ReadonlyMap<string, ConflictPolicy>;

interface Props {
  conflicts: readonly Conflict[];
  choices: Choices;
  onChoose(choices: Choices): void;
}

const LABELS: Record<ConflictPolicy, string> = {
  refuse: "Choose…",
  merge: "Merge by syntax",
  skip: "Skip, and keep what is on disk",
  markers: "Write conflict markers",
  overwrite: "Overwrite the later changes",
};
const SHOWN = { files: 50, regions: 20, lines: 200 };

function Side({ name, lines }: { name: string; lines: string[] }): VNode {
  const hidden = lines.length - SHOWN.lines;
  return (
    <figure>
      <figcaption class="faint">{name}</figcaption>
      <pre>{printableLines(lines.slice(0, SHOWN.lines).join("\n"))}</pre>
      {lines.length === 0 && <span class="faint">no lines</span>}
      {hidden > 0 && <span class="faint">and {count(hidden, "more line")}</span>}
    </figure>
  );
}

function Regions({ regions }: { regions: readonly ConflictRegion[] }): VNode {
  const hidden = regions.length - SHOWN.regions;
  return (
    <>
      {regions.slice(0, SHOWN.regions).map(({ line, ours, theirs }) => (
        <div key={line} class="sides">
          <Side name={`On disk, at line ${line}`} lines={ours} />
          <Side name="This change" lines={theirs} />
        </div>
      ))}
      {hidden > 0 && <span>and {count(hidden, "more place")}</span>}
    </>
  );
}

/** A file that has a merged result gets it unless something else is chosen. Any other waits for a choice. */
function optionsFor({ mergeable, policies, regions }: Conflict): [ConflictPolicy, string][] {
  const others = policies.filter((policy) => policy !== "merge");
  const labelled = others.map((policy): [ConflictPolicy, string] => [policy, LABELS[policy]]);
  if (!mergeable) return [["refuse", LABELS.refuse], ...labelled];
  const merge = policies.includes("merge") ? "merge" : "refuse";
  return [[merge, regions ? LABELS.merge : "Keep both, as merged below"], ...labelled];
}

interface ChoiceProps {
  label: string;
  options: [ConflictPolicy, string][];
  value: ConflictPolicy | undefined;
  onChange(policy: ConflictPolicy): void;
}

function Choice({ label, options, value, onChange }: ChoiceProps): VNode {
  const chosen = options.find(([policy]) => policy === value) ?? options[0]!;
  return (
    <select
      aria-label={label}
      value={chosen[0]}
      onChange={(event) => onChange(event.currentTarget.value as ConflictPolicy)}
    >
      {options.map(([policy, words]) => (
        <option key={policy} value={policy}>
          {words}
        </option>
      ))}
    </select>
  );
}

function ConflictFile({ conflict, choices, onChoose }: Omit<Props, "conflicts"> & { conflict: Conflict }): VNode {
  const { path, reason, regions } = conflict;
  return (
    <div class="conflict" role="group" aria-label={`Conflict in ${printable(path)}`}>
      <div class="line">
        <code class="title">{printable(path)}</code>
        <Choice
          label={`On conflict in ${printable(path)}`}
          options={optionsFor(conflict)}
          value={choices.get(path)}
          onChange={(policy) => onChoose(new Map(choices).set(path, policy))}
        />
      </div>
      {regions?.length ? <Regions regions={regions} /> : printableLines(reason)}
    </div>
  );
}

/** One choice for every file that it can settle. */
function ChoiceForAll({ conflicts, choices, onChoose }: Props): VNode {
  const offered = new Set<ConflictPolicy>(["refuse", ...conflicts.flatMap(({ policies }) => policies)]);
  const chosen = new Set(conflicts.map(({ path }) => choices.get(path)));
  const choose = (policy: ConflictPolicy): void => {
    const next = new Map(choices);
    for (const { path, policies } of conflicts)
      if (policy === "refuse" || policies.includes(policy)) next.set(path, policy);
    onChoose(next);
  };
  return (
    <div class="line">
      <span class="title">All of them</span>
      <Choice
        label="For all files in conflict"
        options={[...offered].map((policy) => [policy, LABELS[policy]])}
        value={chosen.size === 1 ? [...chosen][0] : undefined}
        onChange={choose}
      />
    </div>
  );
}

function Files({ conflicts, ...choosing }: Props): VNode {
  const hidden = conflicts.length - SHOWN.files;
  return (
    <>
      {conflicts.slice(0, SHOWN.files).map((conflict) => (
        <ConflictFile key={conflict.path} conflict={conflict} {...choosing} />
      ))}
      {hidden > 0 && <span>and {count(hidden, "more file")}</span>}
    </>
  );
}

/** The files that have changed on disk too. They stay in sight once a choice is made. */
export function Conflicts({ conflicts, isSettled, ...choosing }: Props & { isSettled: boolean }): VNode {
  const blocking = conflicts.filter(({ mergeable }) => !mergeable);
  const merged = conflicts.filter(({ mergeable }) => mergeable);
  return (
    <>
      {blocking.length > 0 && (
        <Callout
          tone={isSettled ? "warn" : "bad"}
          title={`${count(blocking.length, "file")} in conflict with later changes`}
        >
          {blocking.length > 1 && <ChoiceForAll conflicts={blocking} {...choosing} />}
          <Files conflicts={blocking} {...choosing} />
        </Callout>
      )}
      {merged.length > 0 && (
        <Callout tone="warn" title={`Check the merge of ${count(merged.length, "file")} below`}>
          <Files conflicts={merged} {...choosing} />
        </Callout>
      )}
    </>
  );
}
