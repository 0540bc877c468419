import type { VNode } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { count } from "../../base/wording.ts";
import type { Action, Performed } from "../../workspace/land/forecast.ts";
import { ACTION_WORDS } from "../../present/view/wording.ts";
import { type Answer, call, type Failure, type Loaded, useCall } from "./calls.ts";
import { type Choices, Conflicts } from "./conflicts.tsx";
import { useFiles } from "./counted-files.ts";
import { DiffList } from "./diff-list.tsx";
import { Findings } from "./findings.tsx";
import { Button, Empty, FailureCallout, Modal } from "./parts.tsx";

export interface Request {
  action: Action;
  title: string;
}

interface PreviewProps {
  loaded: Loaded<Answer<"forecast">>;
  isSplit: boolean;
}

function Preview({ loaded: { value: forecast, failure }, isSplit }: PreviewProps): VNode {
  const files = useFiles(forecast);
  if (!forecast) return <Empty title={failure ? "No preview" : "Comparing with the disk…"} />;
  if (files.length === 0) {
    return (
      <Empty title="Nothing to write">
        {forecast.isClean && <p>The files are already as this would leave them.</p>}
      </Empty>
    );
  }
  const conflictTag = ({ path }: { path: string }): VNode | false =>
    forecast.conflicts.some((each) => each.path === path && !each.mergeable) && (
      <span class="tag deleted">conflict</span>
    );
  return <DiffList key={forecast.key} comparison={forecast} files={files} isSplit={isSplit} trailing={conflictTag} />;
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
  const [choices, setChoices] = useState<Choices>(new Map());
  const [force, setForce] = useState(false);
  const [{ refused, refusal, isWriting }, write] = useWrite(onDone);
  const confirm = useRef<HTMLButtonElement>(null);
  const action = { ...request.action, choices: Object.fromEntries(choices) };
  const loaded = useCall("forecast", { ...action, attempt: refused });
  const forecast = loaded.value;
  const isSettled = forecast?.conflicts.every(({ mergeable }) => mergeable) ?? false;
  const wouldWrite = forecast !== undefined && forecast.writes > 0 && !forecast.isBlocked;
  const isReady = wouldWrite && loaded.isCurrent && !isWriting && (force || !forecast.needsForce);
  useEffect(() => {
    if (isReady && choices.size === 0 && !force && refused === 0) confirm.current!.focus();
  }, [isReady]);
  const onConfirm = (): void => write({ ...action, force, key: forecast!.key, fingerprint: forecast!.fingerprint });
  return (
    <Modal title={request.title} wide onClose={onClose}>
      <div class="callouts">
        <FailureCallout failure={loaded.failure ?? refusal} />
        <Conflicts
          conflicts={forecast?.contested ?? []}
          isSettled={isSettled}
          choices={choices}
          onChoose={setChoices}
        />
      </div>
      <div class="callouts">{forecast && <Findings forecast={forecast} />}</div>
      <Preview loaded={loaded} isSplit={isSplit} />
      <footer>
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
          {forecast && wouldWrite && ` ${count(forecast.writes, "file")}`}
        </button>
      </footer>
    </Modal>
  );
}
