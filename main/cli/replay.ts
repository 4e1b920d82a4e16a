import { readdir, stat } from 'node:fs/promises'
import { join, resolve } from 'node:path'
import { describeTarget } from '@shared/command-line'
import { UserError } from '@shared/errors'
import { countOf } from '@shared/format'
import { describeRule, type Report } from '@shared/replay'
import type { Server } from '@shared/server'
import { ConnectFailure } from '../client/connection'
import { htmlReport } from '../report/replay-html'
import { junitReport } from '../report/replay-junit'
import { textReport } from '../report/replay-text'
import { conclude } from '../scenario/conclude'
import { Run, type RunOptions } from '../scenario/run'
import { changeNotes, notesPath, readNotes } from '../session/notes'
import { readSteps } from '../session/steps'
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

  const passed = reports.filter((report) => report.passed).length
  if (options.json) await print(`${JSON.stringify({ passed: passed === files.length, sessions: reports }, null, 2)}\n`)
  else if (files.length > 1) await print(`\n${passed} of ${countOf(files.length, 'session')} passed.\n`)
  if (options.junit) await writeReport(options.junit, junitReport(reports))
  if (options.html) await writeReport(options.html, htmlReport(reports))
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
    const recording = await readSteps(file, runOptions)
    let notes = await readNotes(file)
    if (options.learn) {
      say(`Running ${file} twice, to learn what varies…`)
      const rules = await (await import('../scenario/baseline')).learnRules(recording, notes, server, runOptions)
      if (rules.length > 0) notes = await changeNotes(file, { addRules: rules })
      say(
        [
          `Added ${countOf(rules.length, 'rule')} to ${notesPath(file)}.`,
          ...rules.map((rule) => `  ${describeRule(rule)}`),
        ].join('\n'),
      )
    }

    let done = 0
    const ticker = setInterval(() => say(`${file}: ${done} of ${countOf(recording.steps.length, 'step')}`), PROGRESS_MS)
    const run = new Run(recording, notes, server, sessionFor(server, options, { kind: 'replay' }), {
      ...runOptions,
      onResult: () => done++,
    })
    report = await run.start().finally(() => clearInterval(ticker))
    if (!options.update) return { report, code: report.passed ? EXIT.fine : EXIT.failed }
    await (await import('../scenario/baseline')).acceptRun(run, report)
    return { report, code: EXIT.fine, message: `Updated ${file}: this run is the new baseline.` }
  } catch (error) {
    if (!(error instanceof UserError)) throw error
    const isServersFault = report !== undefined || (error instanceof ConnectFailure && error.wasReached)
    report ??= conclude(file, describeTarget(server).split(' ')[0] ?? '', [], {
      problems: ['The replay could not begin.', error.message],
    })
    return { report, code: isServersFault ? EXIT.failed : EXIT.couldNotBegin, message: error.message }
  }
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
  return { has: (step) => ranges.some(([first, last]) => step >= first && step <= last) }
}
