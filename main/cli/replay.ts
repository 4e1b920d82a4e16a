import { readdir, stat } from 'node:fs/promises'
import { join, resolve } from 'node:path'
import { describeTarget } from '@shared/command-line'
import { UserError } from '@shared/errors'
import { countOf } from '@shared/format'
import { describeRule, describeSessions, describeUnlinked, type Learned, type Report } from '@shared/replay'
import type { Server } from '@shared/server'
import { ConnectFailure } from '../client/connect-failure'
import { REPORT_FORMATS } from '../report/replay-formats'
import { textReport } from '../report/replay-text'
import { readBaseline } from '../replay/baseline'
import { conclude } from '../run/conclude'
import { publish } from '../replay/publish'
import { Run, type RunOptions } from '../replay/run'
import { secretsOf } from '../secrets/mask'
import { changeNotes, notesPath } from '../session/notes'
import { WriteFailure } from '../util/write-file'
import { browserOf } from './connect'
import { EXIT, type ExitCode, interruption, print, say, writeReport } from './output'
import { askerOf, hasTarget, sessionFor, targetOf, type TargetOptions } from './target'

interface Options extends TargetOptions {
  junit?: string
  html?: string
  json?: boolean
  update?: boolean
  learn?: boolean
  steps?: string
  timing?: boolean
  strict?: boolean
  notifications?: boolean
}

const PROGRESS_MS = 1000

export async function replay(given: string[], options: Options): Promise<ExitCode> {
  if (!hasTarget(options)) {
    throw new UserError(
      'Give a target: -- COMMAND ARG..., --url URL, or --server NAME. The command in a session is never run unasked.',
    )
  }
  const server = await targetOf(options)
  const files = (await Promise.all(given.map(sessionsIn))).flat()
  if (options.record && (files.length > 1 || resolve(options.record) === resolve(files[0] ?? ''))) {
    throw new UserError(
      '--record takes the run of one session, under a name of its own. To replace a baseline, use --update.',
    )
  }
  const signal = interruption()
  const runOptions = {
    only: stepsIn(options.steps),
    isTimed: options.timing,
    isStrict: options.strict && !options.update,
    signal,
    ask: askerOf(options),
    onWarning: say,
    browse: options.signIn ? browserOf(options) : undefined,
  }

  const reports: Report[] = []
  let code: ExitCode = EXIT.fine
  for (const file of files) {
    if (signal.aborted) break
    const outcome = await replayOne(file, server, options, runOptions)
    reports.push(outcome.report)
    if (outcome.code > code) code = outcome.code
    if (!options.json) await print(`${reports.length > 1 ? '\n' : ''}${textReport(outcome.report)}`)
    if (outcome.message) say(outcome.message)
  }

  if (options.json) await print(REPORT_FORMATS.json(reports, files.length))
  else if (files.length > 1) await print(`\n${describeSessions(reports, files.length)}\n`)
  if (options.junit) await writeReport(options.junit, REPORT_FORMATS.junit(reports))
  if (options.html) await writeReport(options.html, REPORT_FORMATS.html(reports))
  return signal.aborted ? EXIT.interrupted : code
}

async function replayOne(
  file: string,
  server: Server,
  options: Options,
  runOptions: RunOptions,
): Promise<{ report: Report; code: ExitCode; message?: string }> {
  let report: Report | undefined
  try {
    const baseline = await readBaseline(file, { ...runOptions, notifications: options.notifications })
    const { recording, notes } = baseline
    if (options.learn) {
      say(`Running ${file} at least twice, to learn what varies…`)
      const learned = await (await import('../replay/learn')).learnRules(baseline, server, runOptions)
      notes.rules = (await changeNotes(file, { addRules: learned.rules, learned: true })).rules
      notes.learned = true
      say(describeLearned(file, learned))
    }

    let done = 0
    const ticker = setInterval(() => say(`${file}: ${done} of ${countOf(recording.steps.length, 'step')}`), PROGRESS_MS)
    const run = new Run(recording, notes, server, sessionFor(server, options, { kind: 'replay', replayOf: file }), {
      ...runOptions,
      onResult: () => done++,
    })
    const whole = await run.start().finally(() => clearInterval(ticker))
    report = await run.publish(whole)
    if (!options.update) return { report, code: report.passed ? EXIT.fine : EXIT.failed }
    const isChanged = await (await import('../replay/update')).acceptRun(run, whole)
    const message = isChanged ? `Updated ${file}: this run is the new baseline.` : `${file} was up to date.`
    return { report: { ...report, updated: isChanged || !report.passed }, code: EXIT.fine, message }
  } catch (error) {
    if (!(error instanceof UserError)) throw error
    const isServersFault = report !== undefined || (error instanceof ConnectFailure && error.wasReached)
    const code = isServersFault && !(error instanceof WriteFailure) ? EXIT.failed : EXIT.couldNotBegin
    if (report) return { report, code, message: error.message }
    const problems = ['The replay could not begin.', error.message]
    const unbegun = conclude(file, describeTarget(server).split(' ')[0] ?? '', [], { problems })
    report = await publish({ report: unbegun, comparer: undefined, secrets: secretsOf(server, process.env) })
    return { report, code, message: report.problems[1] }
  }
}

function describeLearned(file: string, learned: Learned): string {
  const { rules, runs } = learned
  const summary = `Added ${countOf(rules.length, 'rule')} to ${notesPath(file)}, after ${runs} runs.`
  return [summary, ...[...rules.map(describeRule), ...describeUnlinked(learned)].map((line) => `  ${line}`)].join('\n')
}

async function sessionsIn(path: string): Promise<string[]> {
  if (!(await stat(path).catch(() => undefined))?.isDirectory()) return [path]
  const names = (await readdir(path, { recursive: true })).filter(
    (name) => /\.jsonl$/i.test(name) && !name.includes('node_modules'),
  )
  if (names.length === 0) throw new UserError(`${path} holds no session files (.jsonl).`)
  return names.sort().map((name) => join(path, name))
}

function stepsIn(list: string | undefined): RunOptions['only'] {
  if (list === undefined) return undefined
  const ranges = list.split(',').map((part) => {
    const [, first, last = first] = /^\s*(\d+)(?:-(\d+))?\s*$/.exec(part) ?? []
    if (first === undefined) throw new UserError(`--steps takes numbers and ranges, such as 1,4-6, and got "${part}".`)
    return [Number(first), Number(last)] as const
  })
  return {
    has: (step) => ranges.some(([first, last]) => step >= first && step <= last),
    keys: () => ranges.map(([first]) => first),
  }
}
