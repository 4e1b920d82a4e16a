/**
 * A session as a saved test and as a scenario, each held against the answers of a run without a server. `failures`
 * gives the first step that fails, if any. It may be given a change: a step's number, and what is seen there instead.
 */
import { readFileSync } from 'node:fs'
import { exportSession } from '@main/export/export'
import { readBaseline } from '@main/replay/baseline'
import { Comparer } from '@main/replay/compare'
import { stepsOfSession } from '@main/replay/to-scenario'
import { scenarioText } from '@main/run/scenario-text'
import { judgeStep } from '@main/scenario/file/judge'
import { readScenario } from '@main/scenario/file/read'
import { Values } from '@main/scenario/file/values'
import { viewsOfCall } from '@main/scenario/file/views'
import { notesPath } from '@main/session/notes'
import { printJson } from '@shared/json/value'

const seenAt = (run, number, change) => (number === change?.number ? change.seen : run.answers.get(number))

export async function asTest(path, run) {
  const target = path.replace('.jsonl', '-test.jsonl')
  const redaction = { secrets: [], tokens: true, paths: [] }
  await exportSession({ path, target, format: 'session', redaction, test: { servers: [] } })
  const { recording, notes } = await readBaseline(target)
  const failures = (change) => {
    const comparer = new Comparer(recording, notes, recording.revision)
    for (const step of recording.steps) {
      // CI is given the secrets that the session was recorded with.
      const params = notes.steps[step.number]?.arguments && run.recording.steps[step.number - 1].params
      const { verdict, differences, values } = comparer.judge(step, { ...seenAt(run, step.number, change), params })
      if (verdict !== 'same' || values.trusted > 0) return [{ step: step.number, differences }]
    }
    return []
  }
  return { text: readFileSync(target, 'utf8') + readFileSync(notesPath(target), 'utf8'), failures }
}

/** What the environment must hold for these arguments to be the recorded ones. */
function variablesIn(written, recorded) {
  if (written && typeof written === 'object')
    return Object.entries(written).flatMap(([key, item]) => variablesIn(item, recorded?.[key]))
  const [, head, name, tail] = /^(.*?)\$\{(env:\w+)\}(.*)$/s.exec(written) ?? []
  return name ? [[name, String(recorded).slice(head.length, String(recorded).length - tail.length)]] : []
}

export async function asScenario(path, run) {
  const { steps, comments } = await stepsOfSession(path)
  const text = scenarioText(new Map(), steps, comments)
  const file = await readScenario(path.replace('.jsonl', '.wirescope.yaml'), [], text)
  const recorded = run.recording.steps
  const outside = file.steps.flatMap(({ args }, at) =>
    variablesIn(JSON.parse(printJson(args ?? null)), JSON.parse(recorded[at].params ?? '{}').arguments),
  )
  const failures = (change) => {
    const values = new Values(file, new Map(), new Map(outside))
    for (const step of file.steps) {
      const { answer, period } = seenAt(run, step.number, change)
      const views = viewsOfCall(recorded[step.number - 1].method, answer, [], [])
      const outcome = JSON.parse(answer.result).isError === true ? 'tool-error' : 'ok'
      const { differences, save } = judgeStep(step, { views, outcome, ms: 0, period }, values.lookUp, values)
      if (differences.length > 0) return [{ step: step.number, differences }]
      for (const [name, value] of save) values.save(name, value)
    }
    return []
  }
  return { text, failures }
}
