/** What a host refuses in answers that Wirescope's own client goes past. */
import { oneLine } from '@shared/format'
import type { HostName } from '@shared/hosts'
import { member, members, stringAt } from '@shared/json/text'
import { isModern } from '@shared/revisions'
import type { Obstacle } from '@shared/trials'
import { offers } from '../../config/allow-list'
import type { Fault, Profile } from '../../config/hosts/profile'
import { obstacleFrom } from '../../config/hosts/reading'
import { hostTable, hostVerdict } from '../hosts'
import type { Prepared } from './prepare'
import type { Run } from './run'
import type { Watcher } from './watcher'

type Found = [cause: string, fix: string] | undefined | false

const WHOLE_ANSWER = 'Give an answer exactly "jsonrpc": "2.0", "id" and "result".'

/** Looks at each result that the host needs before it has the tools. */
function inAnswers(
  { seen }: Run,
  test: (answer: Watcher['answers'][number]) => string | undefined | false,
  fix: string,
): Found {
  for (const answer of seen.answers) {
    const fault = ['initialize', 'tools/list'].includes(answer.method) && member(answer.text, 'result') && test(answer)
    if (fault) return [`The answer to ${answer.method} ${fault}, so the host does not take it.`, fix]
  }
  return undefined
}

const keysOf = (path: ReadonlyArray<PropertyKey | { key: PropertyKey }> = []): string[] =>
  path.map((step) => String(typeof step === 'object' ? step.key : step))

/** Holds a result against the official client's own schema, as a whole or only `within` the members of that name. */
async function misfit(
  run: Run,
  wanted: string,
  type: 'InitializeResult' | 'ListToolsResult' | 'ListPromptsResult' | 'ListResourcesResult',
  { takesNull }: Profile['strictness'],
  within?: string,
): Promise<Found> {
  if (isModern(run.revision ?? '')) return undefined
  const { specTypeSchemas } = await import('@modelcontextprotocol/client')
  for (const { text } of run.seen.answers.filter(({ method }) => method === wanted)) {
    const result = member(text, 'result')
    if (!result) continue
    const value: unknown = JSON.parse(result, takesNull ? (_key, each: unknown) => each ?? undefined : undefined)
    const { issues = [] } = specTypeSchemas[type]['~standard'].validate(value)
    const issue = issues.find(({ path }) => within === undefined || keysOf(path).includes(within))
    if (!issue) continue
    const keys = keysOf(issue.path)
    const place = oneLine(['result', ...keys].join('.'), 200)
    const right = 'expected' in issue ? `of the type ${String(issue.expected)}` : 'as the specification has it'
    return [
      `The host refuses the answer to ${wanted}, because ${place} is missing or not ${right}.`,
      `Make ${place} ${right}, or leave it out if it is optional.`,
    ]
  }
  return undefined
}

/** The 1.x client refuses this too, and the schema that `misfit` uses does not. */
function outputThatIsNoObject({ tools = [] }: Run): Found {
  const tool = tools.find((each) => member(each, 'outputSchema') && stringAt(each, 'outputSchema', 'type') !== 'object')
  return (
    tool !== undefined && [
      `The host refuses the answer to tools/list, because the outputSchema of ${oneLine(stringAt(tool, 'name') ?? 'a tool', 140)} is not of the type object.`,
      'Put the output in an object, and give its schema "type": "object".',
    ]
  )
}

function repeatedCursor({ seen }: Run): Found {
  const cursors = seen.answers.flatMap(({ method, text }) =>
    method === 'tools/list' ? (stringAt(text, 'result', 'nextCursor') ?? []) : [],
  )
  return (
    new Set(cursors).size < cursors.length && [
      'The server gives the same nextCursor twice in tools/list, and the host gives up at that.',
      'Leave nextCursor out of the last page. An empty one is followed like any other.',
    ]
  )
}

/** In the order in which a host would meet them. `what` names the fault in a list. */
export const FAULTS: Record<
  Fault,
  { what: string; find(run: Run, strictness: Profile['strictness']): Found | Promise<Found> }
> = {
  'content-type': {
    what: 'a wrong Content-Type',
    find: ({ seen: { wrongType } }) =>
      wrongType !== undefined && [
        `The host goes by an answer’s Content-Type. ${wrongType}`,
        'Send the Content-Type that the body has.',
      ],
  },
  'foreign-redirect': {
    what: 'a redirect to another origin',
    find: ({ seen: { foreignOrigin } }) =>
      foreignOrigin !== undefined && [
        `The server redirects to ${foreignOrigin}, and the host follows no redirect to another origin.`,
        'Give the host the final address.',
      ],
  },
  'unfinished-event': {
    what: 'an event with no blank line',
    find: ({ seen }) =>
      seen.hasUnfinishedEvent && [
        'An answer comes in an event that no blank line ends, so the host never takes it.',
        'End each event with a blank line.',
      ],
  },
  'answer-in-202': {
    what: 'an answer with HTTP 202',
    find: ({ seen }) =>
      seen.hasAnswerIn202 && [
        'An answer comes with HTTP 202, and the host reads no body after that status.',
        'Answer a request with HTTP 200.',
      ],
  },
  'repeated-answer': {
    what: 'a second answer in the handshake',
    find: ({ seen }) =>
      seen.hasRepeatedAnswer && [
        'The server answers a request of the handshake twice, and the host gives up at that.',
        'Answer each request once.',
      ],
  },
  bom: {
    what: 'a byte order mark on stdout',
    find: (run) =>
      inAnswers(
        run,
        ({ marks }) => marks === 'bom' && 'begins with a byte order mark',
        'Write stdout as UTF-8 without a BOM.',
      ),
  },
  'bad-envelope': {
    what: 'an answer that is not JSON-RPC',
    find: (run) =>
      inAnswers(
        run,
        ({ text, marks }) => {
          if (marks === 'other') return 'has brackets or other characters around its object'
          if (stringAt(text, 'jsonrpc') !== '2.0') return 'lacks "jsonrpc": "2.0"'
          return member(text, 'error') && 'has "error" beside "result"'
        },
        WHOLE_ANSWER,
      ),
  },
  'extra-member': {
    what: 'a member beside "result"',
    find: (run) =>
      inAnswers(
        run,
        ({ text }) => {
          const [extra] = members(text).find(([key]) => !['jsonrpc', 'id', 'result'].includes(key)) ?? []
          return extra !== undefined && `has "${oneLine(extra, 60)}" beside "result"`
        },
        WHOLE_ANSWER,
      ),
  },
  'bad-greeting': {
    what: 'an invalid answer to initialize',
    find: (run, strictness) => misfit(run, 'initialize', 'InitializeResult', strictness),
  },
  'refused-notification': {
    what: 'an HTTP error for a notification',
    find: ({ seen: { notification: { status = 0 } = {} } }) =>
      status >= 400 &&
      status !== 401 && [
        `The server refuses notifications/initialized with HTTP ${status}, and the host gives up there.`,
        'Accept every notification with 202 and no body.',
      ],
  },
  'empty-200': {
    what: 'an empty 200 for a notification',
    find: ({ seen: { notification } }) =>
      notification?.status === 200 &&
      !notification.hasType && [
        'The server gives notifications/initialized an empty 200, and the host looks for a message in it.',
        'Accept every notification with 202 and no body.',
      ],
  },
  'stray-output': {
    what: 'stray output after the greeting',
    find: ({ seen: { stray } }) =>
      stray !== undefined && [
        `The host drops a server that writes anything but the expected messages to stdout while it reads the lists, and this one wrote: ${stray}`,
        'Log to stderr, answer each request once, and answer no notification.',
      ],
  },
  'bad-tools': {
    what: 'an invalid list of tools',
    find: async (run, strictness) =>
      (await misfit(run, 'tools/list', 'ListToolsResult', strictness)) ?? outputThatIsNoObject(run),
  },
  'bad-annotations': {
    what: 'invalid annotations of a tool',
    find: (run, strictness) => misfit(run, 'tools/list', 'ListToolsResult', strictness, 'annotations'),
  },
  'repeated-cursor': { what: 'a cursor that comes twice', find: repeatedCursor },
  'bad-other-list': {
    what: 'an invalid list of prompts or resources',
    find: async (run, strictness) =>
      (await misfit(run, 'prompts/list', 'ListPromptsResult', strictness)) ??
      misfit(run, 'resources/list', 'ListResourcesResult', strictness),
  },
}

/** The first thing at which the host would stop. `toolCount` is how many tools Wirescope got. */
export async function refusalIn(
  run: Run,
  { strictness, requests }: Profile,
  toolCount: number,
): Promise<Obstacle | undefined> {
  const { revisions, refuses } = strictness
  const greeting = run.seen.answers.find(({ method, text }) => method === 'initialize' && member(text, 'result'))
  const chosen = stringAt(greeting?.text, 'result', 'protocolVersion')
  if (chosen !== undefined && revisions?.includes(chosen) === false) {
    return obstacleFrom(strictness, 'host-handshake', {
      name: 'chosen-revision',
      cause: `The server answers initialize with the revision "${oneLine(chosen, 40)}", which the host does not accept.`,
      fix: `Answer with the revision that was asked for, or one of ${revisions.join(', ')}.`,
    })
  }
  for (const [name, { find }] of Object.entries(FAULTS)) {
    const found = refuses.includes(name as Fault) && (await find(run, strictness))
    if (found) return obstacleFrom(strictness, 'host-handshake', { name, cause: found[0], fix: found[1] })
  }
  const unread = unreadPages(run, requests)
  if (unread?.isFatal) return unread
  if (run.failure || run.tools || toolCount === 0) return undefined
  return obstacleFrom(requests, 'host-handshake', {
    name: 'undeclared-tools',
    cause: 'The server does not declare that it has tools, so the host never asks for them.',
    fix: 'Put "tools": {} in its capabilities.',
  })
}

export function unreadPages({ seen, tools }: Run, requests: Profile['requests']): Obstacle | undefined {
  const firstPage = seen.answers.find(({ method }) => method === 'tools/list')
  if (!requests.readsOnePage || !tools || !stringAt(firstPage?.text, 'result', 'nextCursor')) return undefined
  return obstacleFrom(requests, 'host-handshake', {
    name: 'unread-pages',
    cause: `The host reads only the first page of tools/list${tools.length === 0 ? ', which is empty' : ''}.`,
    fix: 'List all the tools on one page.',
    isFatal: tools.length === 0,
  })
}

export function allFiltered(
  { entry }: Profile,
  filters: Prepared['filters'],
  { tools = [] }: Run,
): Obstacle | undefined {
  if (!filters || tools.length === 0 || tools.some((tool) => offers(filters)(stringAt(tool, 'name') ?? '')))
    return undefined
  const told = {
    name: 'switched-off',
    cause: 'The entry’s choice of tools leaves none.',
    fix: 'Hold its lists against the names of the tools.',
  }
  return obstacleFrom(entry, 'host-config', told)
}

/** One tool can make a host refuse them all, or each may be lost for itself. */
export function lossOfAllTools(host: HostName, server: string, { tools = [] }: Run): Obstacle | undefined {
  const listed = tools.flatMap((json) => {
    const fields = new Map(members(json))
    const name = stringAt(fields.get('name'))
    return name === undefined ? [] : { name, json, fields, description: stringAt(fields.get('description')) ?? '' }
  })
  const table = hostTable(server, listed, [host])
  const effect =
    table.effects.find(({ kind }) => kind === 'list-refused') ?? table.effects.find(({ kind }) => kind === 'tool-lost')
  if (!effect || hostVerdict(table, host).lost < listed.length) return undefined
  const isRefusal = effect.kind === 'list-refused'
  const cause = `The host ${isRefusal ? 'refuses all the tools because of' : 'loses every tool, such as'} ${oneLine(effect.tool, 140)}. ${effect.detail}`
  return obstacleFrom(effect, isRefusal ? 'host-list-refused' : 'host-tool-lost', {
    name: effect.limit,
    cause,
    fix: effect.fix,
  })
}
