import type { VNode } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { count, printable } from "../../base/wording.ts";
import type { ConflictPolicy } from "../../land/prepare.ts";
import type { Action, Performed } from "../../workspace/land/forecast.ts";
import { ACTION_WORDS } from "../../present/view/wording.ts";
import { type Answer, call, type Failure, type Loaded, useCall } from "./calls.ts";
import { useFiles } from "./counted-files.ts";
import { DiffList } from "./diff-list.tsx";
import { Button, Callout, Empty, FailureCallout, Modal, Notes } from "./parts.tsx";

export interface Request {
  action: Action;
  title: string;
}

const POLICIES: Record<ConflictPolicy, string> = {
  refuse: "Write nothing",
  merge: "Merge by syntax",
  skip: "Skip those files",
  markers: "Write conflict markers",
  overwrite: "Overwrite the later changes",
};
const LISTED = 50;

interface FindingsProps {
  tone: "bad" | "warn";
  title: string;
  rows: [place: string, what: string][];
}

function Findings({ tone, title, rows }: FindingsProps): VNode | null {
  if (rows.length === 0) return null;
  return (
    <Callout tone={tone} title={title}>
      <ul>
        {rows.slice(0, LISTED).map(([place, what], index) => (
          <li key={index}>
            <code>{printable(place)}</code> {printable(what)}
          </li>
        ))}
        {rows.length > LISTED && <li>and {rows.length - LISTED} more</li>}
      </ul>
    </Callout>
  );
}

/** What to know before confirming. */
function Warnings({ forecast }: { forecast: Answer<"forecast"> }): VNode {
  const { conflicts, broken, problems, notes, writes } = forecast;
  const blocking = conflicts.filter(({ mergeable }) => !mergeable);
  const merged = conflicts.filter(({ mergeable }) => mergeable);
  return (
    <>
      <Findings
        tone="bad"
        title={`${count(blocking.length, "file")} in conflict with later changes`}
        rows={blocking.map(({ path, reason }) => [path, reason])}
      />
      <Findings
        tone="warn"
        title={`Check the merge of ${count(merged.length, "file")} below`}
        rows={merged.map(({ path, reason }) => [path, reason])}
      />
      <Findings
        tone="warn"
        title={`${count(broken.length, "import")} would break`}
        rows={broken.map(({ importer, line, symbol, path }) => [
          `${importer}:${line}`,
          symbol === "*" ? `imports ${path}` : `imports ${symbol} from ${path}`,
        ])}
      />
      <Findings
        tone="bad"
        title={count(problems.length, "syntax problem")}
        rows={problems.map(({ path, line, column, message }) => [`${path}:${line}:${column}`, message])}
      />
      {writes > 0 && conflicts.length + broken.length + problems.length === 0 && (
        <Callout tone="good">No conflicts, syntax problems or broken JS/TS imports found.</Callout>
      )}
      <Notes notes={notes} />
    </>
  );
}

interface PreviewProps {
  loaded: Loaded<Answer<"forecast">>;
  onConflict: ConflictPolicy;
  isSplit: boolean;
}

function Preview({ loaded: { value: forecast, failure }, onConflict, isSplit }: PreviewProps): VNode {
  const files = useFiles(forecast);
  if (!forecast) return <Empty title={failure ? "No preview" : "Comparing with the disk…"} />;
  if (files.length === 0) {
    return (
      <Empty title="Nothing to write">
        {onConflict === "refuse" && <p>The files are already as this would leave them.</p>}
      </Empty>
    );
  }
  const conflictTag = ({ path }: { path: string }): VNode | false =>
    forecast.conflicts.some((each) => each.path === path && !each.mergeable) && (
      <span class="tag deleted">conflict</span>
    );
  return <DiffList key={forecast.key} comparison={forecast} files={files} isSplit={isSplit} trailing={conflictTag} />;
}

function PolicyChoice({ value, onChoose }: { value: ConflictPolicy; onChoose(policy: ConflictPolicy): void }): VNode {
  return (
    <label>
      On conflict
      <select value={value} onChange={(event) => onChoose(event.currentTarget.value as ConflictPolicy)}>
        {Object.entries(POLICIES).map(([policy, label]) => (
          <option key={policy} value={policy}>
            {label}
          </option>
        ))}
      </select>
    </label>
  );
}

interface Attempts {
  /** How many writes have been refused. Each refusal asks for a new forecast. */
  refused: number;
  refusal?: Failure;
  isWriting?: boolean;
}

function useWrite(onDone: (done: Performed) => void): [Attempts, write: (fields: object) => void] {
  const [attempts, setAttempts] = useState<Attempts>({ refused: 0 });
  const write = (fields: object): void => {
    setAttempts({ ...attempts, isWriting: true });
    call("perform", fields).then(onDone, (refusal: Failure) => setAttempts({ refused: attempts.refused + 1, refusal }));
  };
  return [attempts, write];
}

interface Props {
  request: Request;
  isSplit: boolean;
  onDone: (done: Performed) => void;
  onClose: () => void;
}

/** Shows exactly what an action would write, and writes it on confirmation. */
export function ActionDialog({ request, isSplit, onDone, onClose }: Props): VNode {
  const [onConflict, setOnConflict] = useState<ConflictPolicy>("refuse");
  const [force, setForce] = useState(false);
  const [{ refused, refusal, isWriting }, write] = useWrite(onDone);
  const confirm = useRef<HTMLButtonElement>(null);
  const action = { ...request.action, onConflict };
  const loaded = useCall("forecast", { ...action, attempt: refused });
  const forecast = loaded.value;
  const isBlocked = forecast?.conflicts.some(({ mergeable }) => !mergeable) ?? false;
  const wouldWrite = forecast !== undefined && forecast.writes > 0 && !isBlocked;
  const isReady = wouldWrite && loaded.isCurrent && !isWriting && (force || !forecast.needsForce);
  useEffect(() => {
    if (isReady && onConflict === "refuse" && !force && refused === 0) confirm.current!.focus();
  }, [isReady]);
  const onConfirm = (): void => write({ ...action, force, fingerprint: forecast!.fingerprint });
  return (
    <Modal title={request.title} wide onClose={onClose}>
      <div class="callouts">
        <FailureCallout failure={loaded.failure ?? refusal} />
        {forecast && <Warnings forecast={forecast} />}
      </div>
      <Preview loaded={loaded} onConflict={onConflict} isSplit={isSplit} />
      <footer>
        {(isBlocked || onConflict !== "refuse") && <PolicyChoice value={onConflict} onChoose={setOnConflict} />}
        {forecast?.needsForce && (
          <label>
            <input type="checkbox" checked={force} onChange={() => setForce(!force)} />
            Apply despite the syntax problems
          </label>
        )}
        <span class="spacer" />
        <Button shortcut="Esc" onClick={onClose}>
          Cancel
        </Button>
        <button type="button" class="primary" ref={confirm} disabled={!isReady} onClick={onConfirm}>
          {ACTION_WORDS[action.kind].verb}
          {wouldWrite && ` ${count(forecast.writes, "file")}`}
        </button>
      </footer>
    </Modal>
  );
}
