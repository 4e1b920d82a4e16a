/** Tests one tool with generated inputs: a control call, the schema's edge cases, then random inputs. */
import { UserError } from '@shared/errors'
import { countOf } from '@shared/format'
import type { TestedTool } from '@shared/generate'
import type { Watch } from '@shared/ipc/jobs'
import { type JsonObject, printJson } from '@shared/json/value'
import type { Caller } from './caller'
import { withValue } from './changes'
import { edgeInputs, type Input } from './inputs'
import { argumentsOf, type Fault, reproduce } from './reproduce'
import { isSame } from './shrink'
import { isAlike, isFatal, isSymptom, type Reaction, saidIn, type Symptom, wordsOf } from './symptoms'
import { isUnrelated } from './syntax-errors'
import type { Tool } from './tool'

export interface ToolReport extends Omit<TestedTool, 'tool' | 'control' | 'faults'> {
  tool: Tool
  /** After how long a silent call counted as a hang. */
  timeoutSeconds: number
  faults: Fault[]
}

export interface GenerateOptions extends Watch {
  seed: number
  /** The most inputs to generate for a tool. */
  runs: number
}

/** Unless the server has a timeout of its own, a hang is a silence this long, and this many times the control's. */
const HANG = { seconds: 5, times: 10 }
/** The share of a run that edge cases may take. */
const EDGE_SHARE = 0.75
/** A schema with few values runs out of new ones. */
const MOST_FRUITLESS_DRAWS = 100
const MOST_FAULTS = 20
/** After this many calls have met one crash or hang, its arguments are left alone. */
const MOST_HITS: Record<string, number | undefined> = { crash: 8, hang: 2 }
const CLOSING_TRIES = 5

/** A fault, and the arguments in which it differs from the control. */
interface Known {
  fault: Fault
  keys: string[]
  hits: number
}

export class ToolTest {
  private readonly report: ToolReport
  private readonly known: Known[] = []
  private readonly control: Input
  private readonly seen = new Set<string>()
  private investigations = 0
  private unjudged = 0

  constructor(
    private readonly caller: Caller,
    private readonly tool: Tool,
    private readonly options: GenerateOptions,
  ) {
    const sent = { valid: 0, invalid: 0, doubtful: 0 }
    const timeoutSeconds = caller.connection.timeoutMs / 1000
    this.report = { tool, outcome: 'not-tested', notes: [], sent, accepted: 0, timeoutSeconds, faults: [] }
    this.control = { args: tool.control, validity: 'valid' }
  }

  async run(): Promise<ToolReport> {
    const { report } = this
    let hasBegun = false
    try {
      await this.callControl()
      hasBegun = true
      await this.explore()
    } catch (error) {
      if (!(error instanceof UserError)) throw error
      report.problem = error.message
    }
    if (this.unjudged > 0)
      report.problem ??= `${countOf(this.unjudged, 'call')} could not be judged: turned away, cancelled while still working, or with a result that could not be validated.`
    if (hasBegun && report.faults.length > 0) report.outcome = 'failed'
    else if (!report.problem) report.outcome = 'passed'
    return report
  }

  private get sentCount(): number {
    const { valid, invalid, doubtful } = this.report.sent
    return valid + invalid + doubtful
  }

  private call(input: Input): ReturnType<Caller['call']> {
    return this.caller.call(this.tool, input, this.report.timeoutSeconds * 1000)
  }

  private async callControl(): Promise<void> {
    const { caller, control, report, tool } = this
    report.hasBadControl = tool.problem !== undefined
    if (tool.problem) throw new UserError(tool.problem)
    // What another tool's inputs left behind would be missing from this one's scenarios.
    caller.forget()
    const { reaction, result } = await this.call(control)
    if (result.status !== 'result' || result.isError) {
      report.hasBadControl = true
      if (isFatal(reaction)) report.faults.push(await reproduce(caller, tool, reaction, report.timeoutSeconds * 1000))
      throw new UserError(`The control call failed, so a refusal would prove nothing. ${wordsOf(result)}`)
    }
    if (reaction === 'unjudged')
      throw new UserError('Its outputSchema cannot be applied to the result of the control call.')
    if (caller.connection.server.timeoutSeconds === undefined)
      report.timeoutSeconds = Math.max(HANG.seconds, Math.ceil((result.tookMs * HANG.times) / 1000))
    this.isNew(control)
    if (isSymptom(reaction)) await this.investigate(control, reaction)
  }

  private async explore(): Promise<void> {
    const { report, tool } = this
    const { runs, seed } = this.options
    const edges = edgeInputs(tool)
    const random = (await import('./random')).randomInputs(tool, seed)
    const sendEdges = async (until: number): Promise<void> => {
      while (this.sentCount < until) {
        const edge = edges.next()
        if (edge.done) return
        await this.send(edge.value)
      }
    }
    await sendEdges(runs * EDGE_SHARE)
    for (let fruitless = 0; this.sentCount < runs && fruitless < MOST_FRUITLESS_DRAWS;) {
      const input = random.next().value
      fruitless = input && (await this.send(input)) ? 0 : fruitless + 1
    }
    await sendEdges(runs)
    if (!edges.next().done) report.notes.push('There were more edge cases than runs. More runs would reach the rest.')
    if (this.sentCount === 0) report.notes.push('Its schema names nothing to vary, so it got only the control call.')
    await this.close(random)
  }

  /** A last valid call shows a late crash, and a tool that has begun to refuse everything, as at a rate limit. */
  private async close(random: Iterator<Input | undefined, never>): Promise<void> {
    const { reaction, result } = await this.call(this.control)
    if (isSymptom(reaction)) return this.investigate(this.control, reaction)
    if (reaction === 'accepted' || this.report.faults.length > 0) return
    // A tool that creates something may refuse only to create it twice.
    for (let draws = 0, tries = 0; draws < MOST_FRUITLESS_DRAWS && tries < CLOSING_TRIES; draws++) {
      const input = random.next().value
      if (input?.validity !== 'valid' || !this.isNew(input)) continue
      tries++
      const { reaction: other } = await this.call(input)
      if (isSymptom(other)) return this.investigate(input, other)
      if (other === 'accepted') return
    }
    throw new UserError(
      `The control call failed when made again at the end, so the refusals prove nothing. ${wordsOf(result)}`,
    )
  }

  /** Remembers an input, and says whether it is new. */
  private isNew({ args }: Input): boolean {
    const text = printJson(args)
    if (this.seen.has(text)) return false
    this.seen.add(text)
    return true
  }

  /** Resolves with whether the input was worth sending. */
  private async send(given: Input): Promise<boolean> {
    const spent = this.known.filter(({ fault, hits }) => hits >= (MOST_HITS[fault.symptom.kind] ?? Infinity))
    let input: Input | undefined = given
    for (const known of spent) if (input && this.mayMeet(input, known)) input = this.without(input, known)
    if (!input || !this.isNew(input)) return false
    const reaction = await this.reactionTo(input)
    this.report.sent[input.validity]++
    this.options.onProgress?.(this.sentCount / this.options.runs)
    if (reaction === 'accepted' && input.validity === 'valid') this.report.accepted++
    if (reaction === 'unjudged') this.unjudged++
    if (isSymptom(reaction)) await this.investigate(input, reaction)
    return true
  }

  /** A syntax error counts only if the same call without its signs does not get it too. */
  private async reactionTo(input: Input): Promise<Reaction> {
    const { reaction, result } = await this.call(input)
    const breakage = isSymptom(reaction) ? reaction.breakage : undefined
    if (!breakage || this.known.some(({ fault }) => isAlike(reaction, fault.symptom))) return reaction
    const { result: other } = await this.call({ args: breakage.harmless, validity: 'doubtful' })
    const isError = result.status !== 'result' || result.isError
    if (isUnrelated(breakage, saidIn(result), saidIn(other), isError)) this.tool.excused.add(breakage.language.name)
    // A fault is looked into from the last call, so that must be this input's.
    return (await this.call(input)).reaction
  }

  private differences(args: JsonObject): string[] {
    const { control } = this.tool
    return [...new Set([...args.keys(), ...control.keys()])].filter((key) => !isSame(args.get(key), control.get(key)))
  }

  /** A fault of valid inputs and one of invalid inputs are mended in different places, so they are kept apart. */
  private mayMeet({ args, validity }: Input, { fault, keys }: Known): boolean {
    const differences = this.differences(args)
    const isValid = fault.inputs.every((input) => input.validity === 'valid')
    return (isValid || validity !== 'valid') && keys.every((key) => differences.includes(key))
  }

  /** The input with the arguments of a known fault as the control has them. */
  private without(input: Input, { keys }: Known): Input | undefined {
    const args = keys.reduce((whole, key) => withValue(whole, [key], this.tool.control.get(key)), input.args)
    const { validity } = this.tool.judge(args)
    if (validity === 'valid') return { args, validity }
    const isStillBroken = input.change && validity === 'invalid' && !keys.includes(String(input.change.path[0]))
    return isStillBroken ? { ...input, args } : undefined
  }

  private async investigate(first: Input, symptom: Symptom): Promise<void> {
    const { caller, report } = this
    let input = first
    for (const known of this.known.filter(({ fault }) => fault.isReproduced && isAlike(symptom, fault.symptom))) {
      if (symptom.kind === 'invalid-accepted') return
      if (!this.mayMeet(input, known)) continue
      // If it fails without the known cause too, there is another.
      const rest = known.keys.length > 0 ? this.without(input, known) : undefined
      if (!rest || !isAlike((await this.call(rest)).reaction, symptom)) return this.hit(known)
      input = rest
    }

    const fault = await reproduce(caller, this.tool, symptom, report.timeoutSeconds * 1000)
    const keys = fault.isReproduced ? [...new Set(fault.inputs.flatMap(({ args }) => this.differences(args)))] : []
    const textOf = ({ inputs, isReproduced }: Fault): string => (isReproduced ? argumentsOf(inputs) : '')
    const same = this.known.find(
      (known) => isAlike(symptom, known.fault.symptom) && textOf(known.fault) === textOf(fault),
    )
    if (same) this.hit(same)
    else {
      this.known.push({ fault, keys, hits: 1 })
      report.faults.push(fault)
    }
    if (++this.investigations >= MOST_FAULTS)
      throw new UserError(
        `It was stopped after ${MOST_FAULTS} faulty calls had been looked into. Mend these, and run it again.`,
      )
  }

  private hit(known: Known): void {
    const { kind } = known.fault.symptom
    if (++known.hits !== MOST_HITS[kind] || known.keys.length === 0) return
    const names = known.keys.map((key) => `"${key}"`).join(' with ')
    this.report.notes.push(`After ${known.hits} calls had met one ${kind}, ${names} was no longer varied in that way.`)
  }
}
