import { UserError } from '../errors'
import type { TrafficRow } from '../traffic'

/** What a filter can ask of a row. `texts` is called only when a text term needs it. */
export interface Subject extends Pick<TrafficRow, 'method' | 'tool' | 'from' | 'tookMs' | 'size' | 'isError'> {
  isPending: boolean
  isMalformed: boolean
  isFlagged: boolean
  isAside?: boolean
  server?: string
  caller?: string
  texts(): string[]
  /** The row as it is shown. It costs the most to get. */
  summary?(): string
}

export type Test = (subject: Subject) => boolean

/** A field's syntax, help and suggestions, in one place. */
interface Field {
  /** As it is offered: the name and its usual operator. */
  opening: string
  help: string
  /** Values to suggest, beside those seen in the traffic. */
  values: string[]
  compile(operator: string, value: string): Test
}

/** A pattern matches whole segments between slashes, so `progress` finds `notifications/progress`; `*` stands for any run. */
function nameMatcher(pattern: string): (name: string) => boolean {
  const parts = `/${pattern.toLowerCase().replace(/^\/|\/$/g, '')}/`.split('*')
  return (name) => {
    const segments = `/${name.toLowerCase()}/`
    let at = 0
    return parts.every((part) => {
      const found = segments.indexOf(part, at)
      at = found + part.length
      return found !== -1
    })
  }
}

function nameField(name: string, help: string, read: (subject: Subject) => string | undefined): Field {
  const compile = (_operator: string, value: string): Test => {
    const matchers = [...new Set([value, ...value.split('|')])].map(nameMatcher)
    return (subject) => {
      const found = read(subject)
      return found !== undefined && matchers.some((matches) => matches(found))
    }
  }
  return { opening: `${name}:`, help, values: [], compile }
}

function choiceField(name: string, help: string, choices: Record<string, Test>): Field {
  const values = Object.keys(choices)
  const known = new Map(Object.entries(choices))
  const compile = (_operator: string, value: string): Test => {
    const tests = value.split('|').map((choice) => {
      const test = known.get(choice.toLowerCase())
      if (!test) throw new UserError(`"${name}:${choice}" is not known. Use ${values.join(', ')}.`)
      return test
    })
    return (subject) => tests.some((test) => test(subject))
  }
  return { opening: `${name}:`, help, values, compile }
}

function amountField(
  name: string,
  help: string,
  values: string[],
  units: Record<string, number>,
  read: (subject: Subject) => number | undefined,
): Field {
  const known = new Map(Object.entries(units))
  const compile = (operator: string, value: string): Test => {
    const [, digits, unit = ''] = /^(\d+(?:\.\d*)?|\.\d+)([a-z]*)$/i.exec(value) ?? []
    const bound = Number(digits) * (known.get(unit.toLowerCase()) ?? NaN)
    if (Number.isNaN(bound) || operator === ':') {
      const examples = values.map((example) => `${name}>${example}`).join(' or ')
      throw new UserError(`"${name}${operator}${value}" is not a comparison. Write it like ${examples}.`)
    }
    return (subject) => {
      const amount = read(subject)
      if (amount === undefined) return false
      if (amount === bound) return operator.endsWith('=')
      return operator.startsWith(amount > bound ? '>' : '<')
    }
  }
  return { opening: `${name}>`, help, values, compile }
}

const MILLISECONDS = { '': 1, ms: 1, s: 1000, m: 60_000, min: 60_000 }
const BYTES = { '': 1, b: 1, k: 1e3, kb: 1e3, m: 1e6, mb: 1e6, gb: 1e9, kib: 2 ** 10, mib: 2 ** 20, gib: 2 ** 30 }

function compileTrace(_operator: string, value: string): Test {
  // A whole traceparent may be pasted.
  const id =
    /^(?:[\da-f]{2}-(?=[\da-f]{32}))?([\da-f]{1,32})(?:-.*)?$/i.exec(value)?.[1] ?? (value === '*' ? '' : undefined)
  if (id === undefined) throw new UserError(`"trace:${value}" is no trace id. Give its hex digits, or * for any.`)
  const pattern = new RegExp(`"traceparent"\\s*:\\s*"[\\da-f]{2}-${id}`, 'i')
  return (subject) => subject.texts().some((text) => pattern.test(text))
}

const ALL_FIELDS: Field[] = [
  nameField('method', 'JSON-RPC method, or a part between slashes', (row) => row.method),
  nameField('tool', 'calls of this tool', (row) => row.tool),
  nameField('server', 'the server’s name', (row) => row.server),
  nameField('caller', 'the host or the gateway client', (row) => row.caller),
  choiceField('from', 'who began the row', {
    client: (row) => row.from === 'client',
    server: (row) => row.from === 'server',
    stderr: (row) => row.from === 'stderr',
  }),
  choiceField('is', 'error, pending, malformed, flagged, or aside: sent by Wirescope itself', {
    error: (row) => row.isError,
    pending: (row) => row.isPending,
    malformed: (row) => row.isMalformed,
    flagged: (row) => row.isFlagged,
    aside: (row) => row.isAside === true,
  }),
  { opening: 'trace:', help: 'the trace id in a traceparent, or its start', values: ['*'], compile: compileTrace },
  amountField('took', 'time to the answer', ['200', '1.5s'], MILLISECONDS, (row) => row.tookMs),
  amountField('size', 'bytes, request and answer together', ['10kb', '1mb'], BYTES, (row) => row.size),
]

/** By name, which is a field's opening without its operator. */
export const FIELDS = new Map(ALL_FIELDS.map((field) => [field.opening.slice(0, -1), field]))
