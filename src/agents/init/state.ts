import { readOptionalText } from "../../base/disk.ts";
import { errorMessage } from "../../base/error.ts";
import { type Agent, type Part, PARTS, type Scope } from "./agents.ts";
import { Blanks } from "./blanks.ts";
import { missingFrom } from "./launcher.ts";
import { INSTALLERS } from "./parts.ts";

export interface PartState {
  part: Part;
  scope: Scope;
  file: string;
  isInstalled: boolean;
  /** The program or script that it starts, where that has gone. */
  missing?: string;
  /** Why its file cannot be read. */
  unreadable?: string;
}

/** Installed for this agent in particular. A skill may be there for another agent that reads the same folder. */
export function isOwnPart({ part, isInstalled }: PartState): boolean {
  return isInstalled && part !== "skill";
}

/** What an agent's files hold of txedit, read from the disk. */
export function partStates(agent: Agent, scope: Scope, root: string): PartState[] {
  const places = agent.places(scope, root);
  return PARTS.flatMap((part): PartState[] => {
    const file = places[part];
    if (file === undefined) return [];
    try {
      const text = readOptionalText(file)?.replace(/^\ufeff/, "");
      const launcher = INSTALLERS[part].find({ name: file, text, blanks: new Blanks() });
      return [{ part, scope, file, isInstalled: launcher !== undefined, missing: launcher && missingFrom(launcher) }];
    } catch (error) {
      const unreadable = errorMessage(error).replace("; nothing was written", "");
      return [{ part, scope, file, isInstalled: false, unreadable }];
    }
  });
}
