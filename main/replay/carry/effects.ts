/** What a call does to the server's records, as far as its tool's annotations or its name can tell. */
import { type JsonText, member, stringAt } from '@shared/json/text'
import type { Step } from '../../session/step'
import { nounsIn, wordSet, wordsIn } from './names'

type Called = Pick<Step, 'method' | 'name'>

const READING_METHODS = /^(?:resources\/(?:read|subscribe|unsubscribe)|prompts\/get|completion\/complete|.*\/list)$/
const LISTING = wordSet('list search recent browse')
const READING = wordSet('get read show fetch find lookup view describe inspect count list search recent browse')
/** These are verbs wherever they stand in a name. `read` and `list` are not, in `mark_read` and `clear_list`. */
const ONLY_VERBS = wordSet('get show fetch describe lookup')
const CREATING = wordSet('create add new open make insert submit register start begin upload post place book generate')
/** With one of these, a name that has a reading verb says more than that, as `get_or_create` and `list_delete` do. */
const DOING_MORE = wordSet(
  'and or then delete remove drop destroy purge erase clear cancel kill revoke archive close update edit set put ' +
    'replace move rename merge reset pop push lock claim take send mark create add insert append',
)

const DEED =
  /^\W*(?:(?!Matched|Listed|Returned|Retrieved|Fetched)[A-Z][a-z]+ed|Wrote|Made|Sent|Built)\b|^[^\n]*\b(?:created|added|saved|placed|booked|opened|started)\b(?! (?:at|on|by)\b)/

/** A name may begin with a namespace, as `tickets.get` does. */
const verbOf = (name = ''): string => wordsIn(name.split(/[./:]|__/).at(-1))[0] ?? ''

export const creates = ({ method, name }: Called): boolean =>
  method === 'tools/call' && (CREATING.has(verbOf(name)) || wordsIn(name).includes('create'))

/** Such a call is never given the id of the thing in its name, as `start_job` may be. */
export const takesNoOwnId = (step: Called): boolean =>
  lists(step) || (step.method === 'tools/call' && /^(?:create|add|new|insert)$/.test(verbOf(step.name)))

/** An answer such as "Saved draft 7" tells of what the call itself did, whatever its tool is called. */
export const tellsOfDeed = (step: Called, text: string): boolean =>
  !isNamedForReading(step) && DEED.test(text.slice(0, 200))

export const lists = ({ method, name }: Called): boolean => method === 'tools/call' && LISTING.has(verbOf(name))

export function isNamedForReading({ method, name }: Called): boolean {
  if (method !== 'tools/call') return READING_METHODS.test(method)
  const words = wordsIn(name)
  if (words.some((word) => DOING_MORE.has(word))) return false
  return READING.has(verbOf(name)) || words.some((word) => ONLY_VERBS.has(word))
}

/** The tools that a session or a run has listed. */
export class Tools {
  private readonly readOnlyByName = new Map<string, boolean | undefined>()

  get names(): string[] {
    return [...this.readOnlyByName.keys()]
  }

  /** A later list replaces what an earlier one said. */
  add(tools: JsonText[]): void {
    for (const tool of tools) {
      const name = stringAt(tool, 'name') ?? ''
      const hint = member(tool, 'annotations', 'readOnlyHint')
      if (member(tool, 'annotations', 'destructiveHint') === 'true' && hint !== 'true')
        this.readOnlyByName.set(name, false)
      else this.readOnlyByName.set(name, hint === undefined ? undefined : hint === 'true')
    }
  }

  /** A call may change something unless it is known not to. */
  isReadOnly(step: Step): boolean {
    const declared = step.method === 'tools/call' ? this.readOnlyByName.get(step.name ?? '') : undefined
    return declared ?? isNamedForReading(step)
  }
}

/** The things that some tool makes or lists. */
export function entitiesOf(tools: Tools, steps: Step[]): Set<string> {
  const names = new Set(tools.names)
  for (const { method, name } of steps) if (method === 'tools/call' && name) names.add(name)
  const isOfTable = (name: string): boolean => [creates, lists].some((does) => does({ method: 'tools/call', name }))
  return new Set([...names].filter(isOfTable).flatMap((name) => nounsIn(wordsIn(name)).slice(-1)))
}
