/** Proposes rules for what varies by itself, and only for that: a change that both new runs agree on is a real one. */
import type { Difference } from '@shared/diff/diff'
import { printPath, type Segment } from '@shared/diff/path'
import { CLOCKS, SHAPES } from '@shared/diff/shapes'
import { isJsonNumber, kindOfJson } from '@shared/json/value'
import type { Rule, RuleScope } from '@shared/replay'
import type { SessionSteps, Step } from '../session/step'
import type { Sides } from './compare'

const DAY_MS = 86_400_000
/** Longer texts are data, and not worth searching for a pattern. */
const LONGEST_TEXT = 20_000

type Proposal =
  { rule: 'ignore' | 'type' | 'unordered'; path: Segment[] } | { rule: 'regex'; path: Segment[]; pattern: string }

/** The fewest of these shapes that explain all that differs. */
function explaining(shapes: string[], before: string, after: string): string | undefined {
  const explains = (some: string[]): boolean => {
    const pattern = new RegExp(some.join('|'), 'g')
    return some.length > 0 && before.replace(pattern, '\0') === after.replace(pattern, '\0')
  }
  if (Math.max(before.length, after.length) > LONGEST_TEXT || !explains(shapes)) return undefined
  // Every clock in a text that varies will vary too, if only tomorrow.
  const isKept = (shape: string): boolean => CLOCKS.includes(shape) && new RegExp(shape).test(before)
  const needed = shapes.reduceRight((kept, shape) => {
    const without = kept.filter((other) => other !== shape)
    return !isKept(shape) && explains(without) ? without : kept
  }, shapes)
  return needed.join('|')
}

function forVariation({ kind, path, before = null, after = null }: Difference): Proposal {
  if (kind === 'reordered') return { rule: 'unordered', path }
  if (kind !== 'changed')
    return typeof path.at(-1) === 'string' ? { rule: 'ignore', path } : { rule: 'type', path: path.slice(0, -1) }
  const pattern =
    typeof before === 'string' && typeof after === 'string' ? explaining(SHAPES, before, after) : undefined
  if (pattern) return { rule: 'regex', path, pattern }
  return { rule: kindOfJson(before) === kindOfJson(after) ? 'type' : 'ignore', path }
}

/** Two runs in one second agree on the time of day, so a clock is known by its look. */
function forClock({ path, before, after }: Difference, recordedAt: number): Proposal | undefined {
  if (typeof before === 'string' && typeof after === 'string') {
    const pattern = explaining(CLOCKS, before, after)
    const dates = after.match(new RegExp(CLOCKS.slice(0, 2).join('|'), 'g')) ?? []
    const oldDates = new Set(before.match(new RegExp(CLOCKS.slice(0, 2).join('|'), 'g')))
    const isNow = dates.every((date) => oldDates.has(date) || Math.abs(Date.parse(date) - Date.now()) < DAY_MS)
    return pattern && isNow ? { rule: 'regex', path, pattern } : undefined
  }
  if (!isJsonNumber(before) || !isJsonNumber(after)) return undefined
  const isNear = (value: string, time: number, unit: number): boolean => Math.abs(Number(value) * unit - time) < DAY_MS
  return [1, 1000].some((unit) => isNear(before.number, recordedAt, unit) && isNear(after.number, Date.now(), unit))
    ? { rule: 'type', path }
    : undefined
}

/** `againstRecording` is the first new run; `betweenRuns` is the second held against the first. */
export function proposeRules(
  recording: SessionSteps,
  againstRecording: Map<number, Sides>,
  betweenRuns: Map<number, Sides>,
): Rule[] {
  const recordedAt = Date.parse(recording.header.startedAt)
  const groups = new Map<string, { proposal: Proposal; steps: Step[] }>()
  const family = ({ method, name }: Step): string => `${method} ${method === 'tools/call' ? name : ''}`
  const sizes = new Map<string, number>()

  for (const step of recording.steps) {
    sizes.set(family(step), (sizes.get(family(step)) ?? 0) + 1)
    const varying = (betweenRuns.get(step.number)?.differences ?? [])
      .filter(({ path }) => path.length > 1)
      .map(forVariation)
    const known = new Set(varying.map(({ path }) => printPath(path)))
    const clocks = (againstRecording.get(step.number)?.differences ?? []).flatMap((difference) =>
      known.has(printPath(difference.path)) ? [] : (forClock(difference, recordedAt) ?? []),
    )
    for (const proposal of generalised([...varying, ...clocks].filter(({ path }) => path.length > 1))) {
      const key = `${family(step)} ${JSON.stringify(proposal)}`
      groups
        .set(key, groups.get(key) ?? { proposal, steps: [] })
        .get(key)
        ?.steps.push(step)
    }
  }

  return [...groups.values()].flatMap(({ proposal, steps }) => {
    const [first] = steps
    // A rule covers a whole tool only when every call of that tool needed it.
    const isWhole =
      first !== undefined &&
      steps.length === sizes.get(family(first)) &&
      (first.method === 'tools/call' || first.name === undefined)
    const scopes: RuleScope[] = isWhole
      ? [first.method === 'tools/call' ? { tool: first.name } : { method: first.method }]
      : steps.map(({ number }) => ({ step: number }))
    return scopes.map((scope): Rule => ({ ...proposal, path: printPath(proposal.path), ...scope }))
  })
}

/** What varies in several items of a list gets one rule for them all. Content blocks are no such list. */
function generalised(proposals: Proposal[]): Proposal[] {
  const groups = new Map<string, Proposal[]>()
  for (const proposal of proposals) {
    const path = proposal.path.map((segment, at) =>
      typeof segment === 'number' && proposal.path[at - 1] !== 'content' ? -1 : segment,
    )
    const key = JSON.stringify({ ...proposal, path })
    groups.set(key, [...(groups.get(key)?.slice(0, 1) ?? []), proposal])
  }
  return [...groups].flatMap(([key, alike]) => (alike.length > 1 ? (JSON.parse(key) as Proposal) : alike))
}
