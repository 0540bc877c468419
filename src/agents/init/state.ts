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

/** What an agent's files hold of txedit, read from the disk. */
export function partStates(agent: Agent, scope: Scope, root: string): PartState[] {
  const places = agent.places(scope, root);
  return PARTS.flatMap((part): PartState[] => {
    const file = places[part];
    if (file === undefined) return [];
    try {
      const launcher = INSTALLERS[part].find(
        { name: file, text: readOptionalText(file)?.replace(/^\ufeff/, ""), blanks: new Blanks() },
        agent,
      );
      return [{ part, scope, file, isInstalled: launcher !== undefined, missing: launcher && missingFrom(launcher) }];
    } catch (error) {
      return [
        { part, scope, file, isInstalled: false, unreadable: errorMessage(error).replace("; nothing was written", "") },
      ];
    }
  });
}
