/** What a run sends, before any link: the session's text, with edited arguments, variables and secrets filled in. */
import { UserError } from '@shared/errors'
import { type JsonText, quote, withMembers } from '@shared/json/text'
import type { SessionNotes } from '@shared/replay'
import { isSecretName } from '@shared/secrets'
import type { Question } from '@shared/server'
import { fill } from '@shared/variables'
import { keptVariables } from '../config/file-variables'
import type { Ask } from '../config/variables'
import type { Reply } from '../protocol/reply'
import type { Masker } from '../secrets/mask'
import { marksIn, variableOfMark } from '../redact/marks'
import type { Fresh } from '../run/fresh'
import { notesPath } from '../session/notes'
import type { SessionSteps, Step } from '../session/step'
import { loginEnvironment } from '../transport/launch'
import type { Seen } from './document'
import { withFreshValues } from './fresh-arguments'
import { MissingVariables } from './missing-variables'
import type { Marks } from './redacted'

type Filled = Pick<Seen, 'params' | 'fresh'>

export class Requests {
  private env: NodeJS.ProcessEnv = {}
  private readonly missing: MissingVariables

  constructor(
    private readonly recording: SessionSteps,
    private readonly settings: SessionNotes['steps'],
    private readonly fresh: Fresh,
    private readonly masker: Masker,
    ask: Ask | undefined,
  ) {
    this.missing = new MissingVariables(recording.path, ask)
  }

  async loadVariables(): Promise<void> {
    const { header, path } = this.recording
    const hasVariables = header.redaction || Object.values(this.settings).some((one) => one?.arguments)
    const kept = hasVariables ? await keptVariables(notesPath(path)) : {}
    this.masker.learn(Object.values(kept))
    this.env = { ...kept, ...(await loginEnvironment()) }
  }

  missingIn(step: Step, marks: Marks): Question[] {
    const given = this.settings[step.number]?.arguments
    return this.missing.of(step, given, this.hasMarks(step) ? marks : undefined, this.env)
  }

  async askFor(missing: Question[]): Promise<void> {
    const given = await this.missing.askFor(missing)
    this.masker.learn(Object.entries(given).flatMap(([name, value]) => (isSecretName(name) ? value : [])))
    Object.assign(this.env, given)
  }

  paramsOf(step: Step, marks: Marks): Filled {
    const { params, fresh } = this.edited(step)
    return { params: params !== undefined && this.hasMarks(step) ? this.revealed(params, marks) : params, fresh }
  }

  /** `marks` is absent until the server is connected. */
  withSecrets(reply: Reply, marks: Marks | undefined): Reply {
    const hasMarks = 'result' in reply && this.recording.header.redaction && marks
    return hasMarks ? { result: marks.fill(reply.result, this.env) } : reply
  }

  private hasMarks(step: Step): boolean {
    return Boolean(step.isRedacted || this.recording.header.redaction)
  }

  /** What a step sends, with this run's value for each mark of an export. */
  private revealed(json: JsonText, marks: Marks): JsonText {
    const filled = marks.fill(json, this.env)
    const [open] = marksIn(filled)
    if (!open) return filled
    if (marks.missed.has(open.mark))
      throw new UserError(`It sends ${open.mark}, for which an earlier step gave no fitting value.`)
    throw new UserError(
      `Its arguments were redacted. Set ${variableOfMark(open.mark)}, or give them in the rules file.`,
    )
  }

  private edited(step: Step): Filled {
    const given = this.settings[step.number]?.arguments
    if (given === undefined) return { params: step.params }
    const { filled: drawn, fresh } = withFreshValues(step, given, this.fresh.at(`step ${step.number}`))
    const filled = fill(drawn, (variable, fallback) => {
      if (!variable.startsWith('env:')) return undefined
      const value = this.env[variable.slice(4)]
      if (value && isSecretName(variable)) this.masker.learn([value])
      if (value === undefined && fallback === undefined)
        throw new UserError(`The rules file uses ${variable.slice(4)}, which is not set.`)
      return value === undefined ? fallback : quote(value).slice(1, -1)
    })
    return { params: withMembers(step.params ?? '{}', { arguments: filled }), fresh }
  }
}
