import { statSync } from 'node:fs'
import { UserError } from '@shared/errors'
import { countOf } from '@shared/format'
import type { Learned, Report } from '@shared/replay'
import { describeCaveat, describeSessions } from '@shared/replay-words'
import { combine, type Verdict, verdictOf } from '@shared/verdict'
import { type ContextOf, type InputOf, perform } from '../operations'
import type { AnyTarget } from '../operations/target'
import { reportOfFailure } from '../run/failure'
import { filesUnder } from '../scenario/find-files'
import { sessionNamed } from '../session/last'
import { changeNotes, notesPath } from '../session/notes'
import { contextOf, targetInput } from './context'
import { describeLearned } from './learned'
import { collectSooner } from './heap'
import { exitCodeOf, type ExitCode, print, say } from './output'
import { printReport, type ReportOptions, writeReports } from './reports'
import { settle } from './settle'
import { surroundingsInput, type SurroundingsOptions } from './surroundings'
import { hasTarget, type TargetOptions } from './target'
import { Terminal } from './terminal'

interface Options extends TargetOptions, ReportOptions, SurroundingsOptions {
  update?: boolean
  learn?: boolean
  steps?: string
  seed?: number
  timing?: boolean
  notifications?: boolean
}

const PROGRESS_MS = 1000

export async function replay(given: string[], options: Options): Promise<ExitCode> {
  collectSooner()
  if (!hasTarget(options)) {
    throw new UserError(
      'Give a target: -- COMMAND ARG..., --url URL, or --server NAME. The command in a session is never run unasked.',
    )
  }
  const target = await targetInput(options)
  const files = await Promise.all(given.flatMap(sessionsIn).map(sessionNamed))
  if (options.record && files.length > 1) throw new UserError('--record takes the run of one session.')
  const steps = rangesIn(options.steps)
  const context = contextOf(options)

  const reports: Report[] = []
  const verdicts: Verdict[] = []
  for (const file of files) {
    if (context.signal?.aborted) {
      verdicts.push(verdictOf({ unexamined: [`The run was stopped before ${file}.`] }))
      break
    }
    const { report, verdict, message } = await replayOne(file, target, steps, options, context).catch(
      async (error: unknown): Promise<Replayed> => {
        if (!(error instanceof UserError)) throw error
        const failed = await reportOfFailure(file, target.definition, error)
        return { report: failed, verdict: failed.verdict }
      },
    )
    await printReport(report, options, reports.length === 0)
    if (message) say(message)
    reports.push(report)
    verdicts.push(verdict)
  }

  if (!options.json && files.length > 1) await print(`\n${describeSessions(reports, files.length)}\n`)
  // An update succeeds where its run differs, and the reports are about the runs.
  await writeReports(
    reports,
    combine([...reports.map(({ verdict }) => verdict), ...verdicts.slice(reports.length)]),
    options,
  )
  return exitCodeOf(combine(verdicts))
}

interface Replayed {
  report: Report
  verdict: Verdict
  message?: string
}

async function replayOne(
  session: string,
  target: AnyTarget,
  steps: Array<[number, number]> | undefined,
  { learn, update, timing, notifications, ...rest }: Options,
  context: ContextOf<'replay'>,
): Promise<Replayed> {
  const input = { session, target, timing, notifications, ...surroundingsInput(rest) }
  const learned = learn ? await learnAndAsk(input, context) : undefined

  let done = 0
  let total = 0
  const counting: ContextOf<'replay'> = {
    ...context,
    onRun: ({ recording }) => (total = recording.steps.length),
    onResult: () => done++,
  }
  let shown = 0
  const ticker = setInterval(() => {
    if (done > shown) say(`${session}: ${done} of ${countOf(total, 'step')}`)
    shown = done
  }, PROGRESS_MS)
  try {
    if (!update) {
      const report = await perform('replay', { ...input, steps, seed: rest.seed }, counting)
      const unstable = report.passed && learned?.caveats.find(({ kind }) => kind === 'unstable')
      if (!unstable) return { report, verdict: report.verdict }
      const message = `This run passed, but the next may not. ${describeCaveat(unstable)}`
      return { report, verdict: verdictOf({ unexamined: [message] }), message }
    }
    const { report, verdict, changed } = await perform('update', input, counting)
    const success = changed ? `Updated ${session}: this run is the new baseline.` : `${session} was up to date.`
    return { report, verdict, message: verdict.reason ?? success }
  } finally {
    clearInterval(ticker)
  }
}

/** On a terminal, each answer lets Learn send a step that it had to leave out, so it runs again. */
async function learnAndAsk(input: InputOf<'learn'>, context: ContextOf<'learn'>): Promise<Learned> {
  while (true) {
    const learned = await perform('learn', input, context)
    say(describeLearned(notesPath(input.session), learned))
    const terminal = new Terminal()
    if (!terminal.isInteractive) return learned
    const { signal = new AbortController().signal } = context
    const user = { say: terminal.say, ask: (prompt: string) => terminal.ask(prompt, signal) }
    const addRules = await settle(user, learned.questions).finally(() => terminal.close())
    if (addRules.length === 0) return learned
    await changeNotes(input.session, { addRules })
  }
}

function sessionsIn(path: string): string[] {
  if (!statSync(path, { throwIfNoEntry: false })?.isDirectory()) return [path]
  const files = filesUnder(path, /\.jsonl$/i, /^node_modules$/)
  if (files.length === 0) throw new UserError(`${path} holds no session files (.jsonl).`)
  return files
}

function rangesIn(list: string | undefined): Array<[number, number]> | undefined {
  return list?.split(',').map((part) => {
    const [, first, last = first] = /^\s*(\d+)(?:-(\d+))?\s*$/.exec(part) ?? []
    if (first === undefined) throw new UserError(`--steps takes numbers and ranges, such as 1,4-6, and got "${part}".`)
    return [Number(first), Number(last)]
  })
}
