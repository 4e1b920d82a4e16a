/** Asks for the variables that a step needs and the environment lacks, so that none has to be typed into each step. */
import type { JsonText } from '@shared/json/text'
import { isSecretName } from '@shared/secrets'
import type { Question } from '@shared/server'
import { fill } from '@shared/variables'
import type { Ask } from '../config/variables'
import { marksIn, variableOfMark } from '../redact/marks'
import { notesPath } from '../session/notes'
import type { Step } from '../session/step'
import type { Marks } from './redacted'

export class MissingVariables {
  /** What was not given is not asked for again in this run. */
  private readonly asked = new Set<string>()

  constructor(
    private readonly session: string,
    private readonly ask: Ask | undefined,
  ) {}

  /** `given` are the step's arguments in the rules file. `marks` is absent for a session that has none. */
  of(step: Step, given: JsonText | undefined, marks: Marks | undefined, env: NodeJS.ProcessEnv): Question[] {
    const names = new Set<string>()
    fill(given ?? '', (variable, fallback) => {
      if (variable.startsWith('env:') && fallback === undefined) names.add(variable.slice(4))
      return undefined
    })
    for (const { mark } of marks ? marksIn(marks.fill(given ?? step.params ?? '{}', env)) : [])
      if (!marks?.missed.has(mark)) names.add(variableOfMark(mark))
    return [...names]
      .filter((name) => env[name] === undefined && !this.asked.has(name))
      .map((name) => ({
        variable: `env:${name}`,
        description: `Step ${step.number}, ${step.name ?? step.method}, sends it, and the file does not hold it.`,
        secret: isSecretName(name),
        file: notesPath(this.session),
      }))
  }

  /** Gives the values by name. With no one to ask there are none, and the step then says what it lacks. */
  async askFor(questions: Question[]): Promise<Record<string, string>> {
    for (const { variable } of questions) this.asked.add(variable.slice(4))
    const { values = {} } = (await this.ask?.(questions).catch(() => undefined)) ?? {}
    return Object.fromEntries(Object.entries(values).map(([variable, value]) => [variable.slice(4), value]))
  }
}
