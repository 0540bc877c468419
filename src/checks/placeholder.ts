// A placeholder is a remark that stands where code went, and speaks of that code instead of saying something itself.
import { extensionOf, languageOf } from "../language/registry.ts";

/** "likely" is a wording that a real comment may have too, so it counts only where it introduces no new code. */
export type Certainty = "sure" | "likely";

/** A placeholder is a short remark. The bound also keeps the patterns below quick on minified files. */
const MAX_REMARK_LENGTH = 160;
const COMMENT = /^(?:\/\/+|#+(?![\w[!])|\{?\/\*+|\* |<!--|\{#|--(?!\w)|;+|%+|"""|''')(.*)$/;
const COMMENT_IN_BRACKETS = /[{([]\s*\/\*(.*?)\*\/\s*[})\]]/;
const ASIDE = /^[[(<]?(?:\.\.\.|…)(?![\w$([{])|^[[(<][a-z]+(?: [a-z.…]+)+[\])>]$/i;
const BARE_ELLIPSIS = /^(?:\.\.\.|…)[,;]?$/;
const ELLIPSIS = /\.\.\.|…/;
const ELLIPSIS_APART = /^\W*(?:\.\.\.|…)|\s(?:\.\.\.|…)\W*$/;

// The three parts of "the rest | of the code | stays the same".
const REST = "rest|remaining|remainder|existing|previous|prior|original|old|other|more|same|everything else|unchanged";
const CODE =
  "code|logic|implementation|body|contents?|file|lines|functions?|methods?|class|component|module|imports|config\\w*|" +
  "cases|tests|fields|properties|props|handlers|routes|steps|setup|stuff";
const STAYS =
  "unchanged|unmodified|untouched|omitted|elided|truncated|snip(?:ped)?|not shown|for brevity|no changes?(?: needed)?|" +
  "(?:stays?|remains?|is|are) the same|as (?:before|above|is|it was|they were|previously)|(?:goes|go|stays?) here|" +
  "etc|and so on|continues?(?: here| below)?";
const OPENS_WITH_REST = new RegExp(`^(?:(?:keep|leave|insert|and|all|the|your) )*(?:${REST})\\b`);
const ENDS_WITH_CODE = new RegExp(`\\b(?:${CODE})(?: here| above| below| follows?| remains?| stays?)?$`);
const ENDS_WITH_STAYS = new RegExp(`\\b(?:${STAYS})(?: here| above| below)?$`);
const ONLY_STAYS = new RegExp(`^(?:(?:${CODE}|same) )?(?:${STAYS})(?: here| above| below)?$`);
const CODE_HERE = new RegExp(`\\b(?:${CODE}) here$`);
const MENTIONS_REST = new RegExp(`\\b(?:${REST}|${STAYS})\\b`);
/** Words with which a comment gives a reason, a condition or a new home. */
const EXPLAINS =
  /\b(?:because|since|so that|if|when|unless|but|by|now|no longer|must|may|should|(?:re)?moved|see|todo)\b/;
const MAX_PHRASE_WORDS = 4;
const MAX_SENTENCE_WORDS = 10;

export function isRemark(line: string): boolean {
  return COMMENT.test(line) || ASIDE.test(line);
}

function judgeWords(remark: string): Certainty | undefined {
  const words = remark.toLowerCase().match(/[\p{L}\p{N}_']+/gu) ?? [];
  const phrase = words.join(" ");
  const hasEllipsis = ELLIPSIS.test(remark);
  if (words.length === 0) return hasEllipsis ? "sure" : undefined;
  if (ELLIPSIS_APART.test(remark) && MENTIONS_REST.test(phrase)) return "sure";
  if (EXPLAINS.test(phrase) || words.length > MAX_SENTENCE_WORDS) return undefined;
  const opensWithRest = OPENS_WITH_REST.test(phrase);
  const endsWithStays = ENDS_WITH_STAYS.test(phrase);
  if (opensWithRest && (hasEllipsis || endsWithStays || ENDS_WITH_CODE.test(phrase))) return "sure";
  if (ONLY_STAYS.test(phrase) && !phrase.startsWith("continue")) return "sure";
  // "other shapes" is a label for what is missing. "Others are ignored." is a sentence.
  const isLabel = words.length <= MAX_PHRASE_WORDS && !/\b(?:is|are|was|were)\b|\w\.\W*$/.test(remark);
  const isLikely = (opensWithRest && isLabel) || endsWithStays || CODE_HERE.test(phrase) || ELLIPSIS_APART.test(remark);
  return isLikely ? "likely" : undefined;
}

/** Whether a trimmed line reads as a placeholder, wherever it stands. */
export function judgeRemark(path: string, line: string): Certainty | undefined {
  if (line.length >= MAX_REMARK_LENGTH) return undefined;
  const remark =
    COMMENT.exec(line)?.[1] ?? COMMENT_IN_BRACKETS.exec(line)?.[1] ?? (ASIDE.test(line) ? line : undefined);
  const certainty = remark === undefined ? undefined : judgeWords(remark);
  if (!certainty) return undefined;
  const language = languageOf(path);
  // A bare ellipsis is at home in prose, in YAML and in a Python stub.
  const holdsCode = language !== undefined && !language.holdsNoCode;
  if (BARE_ELLIPSIS.test(line)) return holdsCode && extensionOf(path) !== ".pyi" ? "sure" : undefined;
  const isHeadingOrItem = language?.holdsNoCode && !language.checker && /^[#*]/.test(line);
  return isHeadingOrItem && !ELLIPSIS.test(line) ? undefined : certainty;
}
