import type { VNode } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { count, printable } from "../../base/wording.ts";
import type { ConflictPolicy } from "../../land/prepare.ts";
import type { Action, Performed } from "../../workspace/land/forecast.ts";
import { ACTION_WORDS } from "../../present/view/wording.ts";
import { type Answer, call, type Failure, useCall } from "./calls.ts";
import { useFiles } from "./counted-files.ts";
import { DiffList } from "./diff-list.tsx";
import { Button, Callout, Empty, FailureCallout, Modal, Prose } from "./parts.tsx";

export interface Request {
  action: Action;
  title: string;
}

const POLICIES: Record<ConflictPolicy, string> = {
  refuse: "Write nothing",
  skip: "Skip those files",
  markers: "Write conflict markers",
  overwrite: "Overwrite the later changes",
};
const LISTED = 50;

function Findings({
  tone,
  title,
  rows,
}: {
  tone: "bad" | "warn";
  title: string;
  rows: [place: string, what: string][];
}): VNode | null {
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

function Outlook({
  forecast: { conflicts, broken, problems, notes, writes },
}: {
  forecast: Answer<"forecast">;
}): VNode {
  const [blocking, merged] = [
    conflicts.filter(({ mergeable }) => !mergeable),
    conflicts.filter(({ mergeable }) => mergeable),
  ];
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
      {notes.map((note) => (
        <Callout key={note} tone="plain">
          <span>
            <Prose text={note} />
          </span>
        </Callout>
      ))}
    </>
  );
}

/** Shows exactly what an action would write, and writes it on confirmation. */
export function ActionDialog({
  request,
  isSplit,
  onDone,
  onClose,
}: {
  request: Request;
  isSplit: boolean;
  onDone: (done: Performed) => void;
  onClose: () => void;
}): VNode {
  const [onConflict, setOnConflict] = useState<ConflictPolicy>("refuse");
  const [force, setForce] = useState(false);
  const [attempt, setAttempt] = useState(0);
  const [refusal, setRefusal] = useState<Failure>();
  const [isWriting, setWriting] = useState(false);
  const confirm = useRef<HTMLButtonElement>(null);
  const action = { ...request.action, onConflict };
  const { value: forecast, failure, isCurrent } = useCall("forecast", { ...action, attempt });
  const files = useFiles(forecast);
  const isBlocked = forecast?.conflicts.some(({ mergeable }) => !mergeable) ?? false;
  const isReady =
    forecast !== undefined &&
    isCurrent &&
    !isWriting &&
    !isBlocked &&
    forecast.writes > 0 &&
    (force || !forecast.needsForce);
  useEffect(() => {
    if (isReady && onConflict === "refuse" && !force && attempt === 0) confirm.current!.focus();
  }, [isReady]);

  function write(): void {
    setWriting(true);
    call("perform", { ...action, force, fingerprint: forecast!.fingerprint }).then(onDone, (error: Failure) => {
      setRefusal(error);
      setWriting(false);
      setAttempt(attempt + 1);
    });
  }

  return (
    <Modal title={request.title} wide onClose={onClose}>
      <div class="callouts">
        {(failure ?? refusal) && <FailureCallout failure={(failure ?? refusal)!} />}
        {forecast && <Outlook forecast={forecast} />}
      </div>
      {forecast && files.length > 0 ? (
        <DiffList
          key={forecast.key}
          viewKey={forecast.key}
          files={files}
          problems={forecast.problems}
          isSplit={isSplit}
          trailing={({ path }) =>
            forecast.conflicts.some((each) => each.path === path && !each.mergeable) && (
              <span class="tag deleted">conflict</span>
            )
          }
        />
      ) : (
        <Empty title={forecast ? "Nothing to write" : failure ? "No preview" : "Comparing with the disk…"}>
          {forecast && onConflict === "refuse" && <p>The files are already as this would leave them.</p>}
        </Empty>
      )}
      <footer>
        {(isBlocked || onConflict !== "refuse") && (
          <label>
            On conflict
            <select value={onConflict} onChange={(event) => setOnConflict(event.currentTarget.value as ConflictPolicy)}>
              {Object.entries(POLICIES).map(([policy, label]) => (
                <option key={policy} value={policy}>
                  {label}
                </option>
              ))}
            </select>
          </label>
        )}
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
        <button type="button" class="primary" ref={confirm} disabled={!isReady} onClick={write}>
          {ACTION_WORDS[action.kind].verb}
          {forecast && forecast.writes > 0 && !isBlocked && ` ${count(forecast.writes, "file")}`}
        </button>
      </footer>
    </Modal>
  );
}
