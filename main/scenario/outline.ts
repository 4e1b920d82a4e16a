/** A scenario file as the window lists it. */
import { describeTarget, setupLine } from '@shared/command-line'
import { messageOf, UserError } from '@shared/errors'
import { countOf, oneLine } from '@shared/format'
import type { Outline, StepOutline } from '@shared/ipc/scenarios'
import { asArray, asObject, isJsonObject, type Json, type JsonObject, printJson } from '@shared/json/value'
import type { Rule } from '@shared/replay'
import { describeRule } from '@shared/replay-words'
import type { Server } from '@shared/server'
import { listServers } from '../config/servers'
import { onOneLine } from '../run/scenario-text'
import { readTextFile } from '../util/text-file'
import { type Matcher, MATCHERS } from './file/matchers'
import type { Expectation, ScenarioFile, WrittenStep } from './file/model'
import { readScenario } from './file/read'
import { readExpectations } from './file/read-expectations'
import { ScenarioFault, Source } from './file/source'
import { asText } from './file/variables'
import { titleOf } from './select'
import { describeServerToApprove, serverOfFile } from './server-of-file'

const MOST_EXCEPTED = 12

/** A rule under `except` was checked when its file was read. Its variables stay as they are written. */
const describeExcepted = (rule: Json): string =>
  describeRule(JSON.parse(printJson(rule)) as Rule).replace(/^\p{Lu}/u, (first) => first.toLowerCase())

function describe(expectation: Expectation): string {
  const { kind, operand, isNegated } = expectation
  const matchers: Partial<Record<string, Matcher>> = MATCHERS
  if (kind === 'equals' && !isNegated && expectation.path === '$.rest')
    return 'the rest of the answer as the file has it'
  const json = Array.isArray(operand) || isJsonObject(operand) ? onOneLine(operand) : printJson(operand)
  // Bounds that hold a variable are not known until the run.
  const inWords = json.includes('${') ? undefined : matchers[kind]?.describe?.(operand)
  const shown = kind === 'outcome' || kind === 'type' ? asText(operand) : (inWords ?? json)
  const words = ['path' in expectation && expectation.path, isNegated && 'not', kind, shown, kind === 'within' && 'ms']
  const excepted = ('except' in expectation && expectation.except) || []
  const lines = excepted.slice(0, MOST_EXCEPTED).map((rule) => `  but ${oneLine(describeExcepted(rule))}`)
  if (excepted.length > MOST_EXCEPTED) lines.push(`  and ${countOf(excepted.length - MOST_EXCEPTED, 'more rule')}`)
  return [oneLine(words.filter(Boolean).join(' ')), ...lines].join('\n')
}

function outlineOfStep(step: WrittenStep, source: Source, json: JsonObject, unknown: Iterable<string>): StepOutline {
  const describeEntry = (entry: Json): string =>
    readExpectations(source, new Map([['expect', entry]]), step.action === 'ask')
      .map(describe)
      .join(', and ')
  return {
    number: step.number,
    line: step.line,
    title: oneLine(titleOf(step)),
    json: printJson(json),
    isFinally: step.isFinally,
    rows: step.rows?.count,
    each: step.each,
    expectations: [json.get('expect') ?? []].flat().map(describeEntry),
    saves: step.save.map(({ name, path }) => ({ name, path })),
    unknown: [...unknown],
  }
}

async function outlineOfServer(file: ScenarioFile): Promise<Outline['server']> {
  const own = await serverOfFile(file)
  if (!own) return undefined
  const { server, isAgreed } = own
  const isSame = (other: Server): boolean =>
    other.name === server.name && describeTarget(other) === describeTarget(server)
  const savedId = (await listServers().catch(() => [])).find(isSame)?.id
  return { name: server.name, asks: isAgreed ? undefined : describeServerToApprove(server), savedId }
}

export async function outlineOf(path: string): Promise<Outline> {
  const outline: Outline = { text: await readTextFile(path), vars: [], steps: [] }
  try {
    const unknown = new Map<number, Set<string>>()
    const file = await readScenario(path, [], outline.text, undefined, (name, step) =>
      unknown.set(step, (unknown.get(step) ?? new Set<string>()).add(name)),
    )
    const source = new Source(path, outline.text)
    const written = ['steps', 'finally'].flatMap((part) => asArray(asObject(source.root).get(part)))
    outline.name = file.name
    outline.setup = file.setup && setupLine(file.setup)
    outline.vars = [...file.vars.keys()]
    outline.steps = file.steps.map((step, at) =>
      outlineOfStep(step, source, asObject(written[at]), unknown.get(step.number) ?? []),
    )
    try {
      outline.server = await outlineOfServer(file)
    } catch (error) {
      outline.serverProblem = messageOf(error)
    }
  } catch (error) {
    if (!(error instanceof UserError)) throw error
    outline.problem = error.message
    if (error instanceof ScenarioFault && error.file === path)
      outline.problem = error.line ? `Line ${error.line}: ${error.reason}` : error.reason
  }
  return outline
}
