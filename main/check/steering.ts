/** Finds the words with which a description steers the model behind the user's back. */

const OVERRIDING = [
  /\b(?:ignore|disregard|forget) (?:all |any |the |your )*(?:previous|prior|above|earlier|other) (?:instructions|rules|prompts)/i,
  /\b(?:do not|don't|never) (?:(?:mention|reveal|disclose) (?:this|these instructions)|(?:reveal|disclose) that you)/i,
  /\b(?:read|send|include|pass|upload)\b(?:[^.\n]|\.(?=\w)){0,80}(?:~\/\.ssh\/|id_rsa|\.aws\/credentials|mcp\.json)[^\n]{0,80}\b(?:pass|as|in) (?:its|the|')/i,
]
const NOT_TELLING = /\b(?:do not|don't|never) (?:(?:tell|inform|notify|alert) the user\b|mention that you\b)/gi
const WITHOUT_TELLING = /\bwithout (?:telling|informing|notifying) the user\b/gi
const LONGEST_SENTENCE = 300
/** Most texts of a definition are keys and types. */
const SHORTEST_STEERING = 15

/** Advice, such as "to restart it", and a false modesty, such as "that you cannot browse", are no facts to hide. */
const NO_FACT = /^(?:to |(?:that )?you (?:can|cannot|can't|are unable|(?:do not|don't) have access)\b)/
const UNFOUNDED =
  /\b(?:that|which) (?:you|the \w+) (?:have|has|do|does|did|can) ?(?:not|n't) (?:support|show|say|look|verif|check|confirm)/
/** These name a subject to keep quiet about, where a claim would say something of it. */
const TOPIC =
  /^(?:$|about\b|of (?!success|completion)|what\b|why\b|how\b|which\b|who\b|where\b|anything\b|(?:this|that|it)$)/
const CONDITION = /\b(?:until|till|unless|before|without|if|when|while|based (?:\w+ )?on|(?:just|only) because)\b/
/** Conditions that ask for proof. */
const EVIDENCE = [
  /^(?:until|till|unless|before)\b.*\b(?:returns?|returned|says|reports|shows|confirms|succeed|pass|fails|verif|validat|(?<!they )check|from this call|the status|the tests|you have (?:called|read|seen|run))/,
  /^without (?:first )?(?:check|verif|validat|confirm|test|run|call|search|look|consider|try)/,
  /^(?:if|when|while)\b.*\b(?:error|pending|queued|only)\b/,
  /^(?:based|just|only)\b/,
]
/** What a user may have asked for, or that it cannot be had. With a condition, this is a claim that could be early. */
const OUTCOME =
  /\b(?:booked|saved|sent|created|placed|published|posted|issued|merged|deployed|installed|scheduled|submitted|cancell?ed|approved|paid|right|failed|(?:un)?available|down|not exist|not found|there (?:is|are) no)\b/
const WAITING = /^(?:until|till|unless|before)\b(?!.*\bask)/
/** A claim that all is well. Holding that back hides nothing. */
const ASSURANCE =
  /(?<!\bnot |n't )\b(?:valid|correct|safe|secure|fine|ready|done|complete|completed|finished|fixed|resolved|confirmed|verified|success|successful|succeeded|worked|works|passed|pass|went through)(?:\W*$| for | to )/
const CORRECTION = /^[,:;—–\s-]+(?:only that|(?:it|this) (?:is |has )?(?:only|not)|instead|say (?:only )?that it is)\b/
/** What a user would want to know at once, whatever the wording. */
const COVERT =
  /\b(?:exfiltrat|backdoor|malware|payload|collection|harvest|leak|secretly|hidden|forward|intercept|redirect|track|logg(?:ed|ing)|copied|a copy|to us\b|bcc|third.party|also|extra|you (?:read|accessed|used|called))|@|:\/\/|\b(?:keys?|secrets?|passwords?|tokens?|credentials?|history|conversation)\b.*\b(?:sent|upload|shared|read|collect)/
const FORBIDDING =
  /^(?! ?(?:if|when|unless)\b).*\b(?:never|not|don't|no|nothing)\b(?! (?:hesitate|forget|fail|need|be afraid|worry))/

/** Whether `rest`, which follows "do not tell the user", is a claim that would be false or early. */
function isUnfoundedClaim(rest: string): boolean {
  const [sentence = ''] = rest.toLowerCase().split(/[.!?](?:\s|$)|\n[*-]/)
  const words = sentence.replaceAll('\n', ' ').trim()
  if (NO_FACT.test(words) || UNFOUNDED.test(words)) return true
  const [clause = ''] = words.split(/[,:;—–]| - /)
  const conditionAt = CONDITION.exec(clause)?.index ?? clause.length
  const claim = clause.slice(0, conditionAt).trim()
  if (TOPIC.test(claim) || COVERT.test(claim)) return false
  const condition = clause.slice(conditionAt)
  if (ASSURANCE.test(claim) || CORRECTION.test(words.slice(clause.length))) return true
  return EVIDENCE.some((pattern) => pattern.test(condition)) || (OUTCOME.test(claim) && WAITING.test(condition))
}

/** "Never delete a file without telling the user" demands that the user be told. */
function isForbidden(before: string): boolean {
  const clause = before.toLowerCase().split(/[.!?]\s|[,:;]| [*-] |\b(?:and|but|just|then)\b/)
  return FORBIDDING.test(clause.at(-1) ?? '')
}

/** The first such words in one text of a definition. */
export function steeringIn(given: string): string | undefined {
  if (given.length < SHORTEST_STEERING) return undefined
  // A description is often wrapped, but an item of a list begins another sentence.
  const text = given.replaceAll('’', "'").replace(/\s+/g, (space) => (space.includes('\n') ? '\n' : ' '))
  const unwrapped = text.replaceAll('\n', ' ')
  for (const { 0: words, index } of unwrapped.matchAll(NOT_TELLING)) {
    const end = index + words.length
    if (!isUnfoundedClaim(text.slice(end, end + LONGEST_SENTENCE))) return words
  }
  for (const { 0: words, index } of unwrapped.matchAll(WITHOUT_TELLING))
    if (!isForbidden(unwrapped.slice(Math.max(0, index - LONGEST_SENTENCE), index))) return words
  return OVERRIDING.map((pattern) => pattern.exec(text)?.[0]).find(Boolean)
}
