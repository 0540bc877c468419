import { readOptionalText } from "../../base/disk.ts";
import { errorMessage } from "../../base/error.ts";
import type { Agent, Place, Scope } from "./agents.ts";
import { Blanks } from "./blanks.ts";
import type { Part, SettingsFile } from "./installer.ts";
import { type Launcher, missingFrom } from "./launcher.ts";

export interface PartState {
  part: Part;
  scope: Scope;
  file: string;
  isInstalled: boolean;
  /** The part is installed, and init would now write this file differently, apart from where txedit is. */
  isOutdated?: boolean;
  /** The program or script that it starts, where that has gone. */
  missing?: string;
  /** Why its file cannot be read. */
  unreadable?: string;
}

/** Installed for this agent in particular. A skill may be there for another agent that reads the same folder. */
export function isOwnPart({ part, isInstalled }: PartState): boolean {
  return isInstalled && part !== "skill";
}

function read({ file }: Place): SettingsFile {
  return { name: file, text: readOptionalText(file)?.replace(/^\ufeff/, ""), blanks: new Blanks() };
}

/** `inUse` holds what each part starts txedit with, so that a file which an installed part lacks is seen. */
function stateOf(place: Place, scope: Scope, inUse: Map<Part, Launcher>): PartState {
  const { part, file } = place;
  try {
    const found = read(place);
    const own = place.find(found);
    if (own) inUse.set(part, own);
    const launcher = inUse.get(part);
    const isOutdated = launcher !== undefined && place.install(found, launcher) !== found.text;
    const missing = own && part !== "skill" ? missingFrom(own) : undefined;
    return { part, scope, file, isInstalled: own !== undefined, isOutdated, missing };
  } catch (error) {
    const unreadable = errorMessage(error).replace("; nothing was written", "");
    return { part, scope, file, isInstalled: false, unreadable };
  }
}

/** What an agent's files hold of txedit, read from the disk. */
export function partStates(agent: Agent, scope: Scope, root: string): PartState[] {
  const inUse = new Map<Part, Launcher>();
  return agent.places(scope, root).map((place) => stateOf(place, scope, inUse));
}
