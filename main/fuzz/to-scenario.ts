/** Writes a fault that generated inputs found as a scenario, which fails until the server is mended. */
import { createHash } from 'node:crypto'
import { lstat } from 'node:fs/promises'
import { join } from 'node:path'
import type { FaultKind } from '@shared/generate'
import { type Json, type JsonObject, printJson } from '@shared/json/value'
import type { GivenSecrets } from './given-secrets'
import type { Input } from './inputs'
import { jsonNumber } from './numbers'
import type { Fault } from './reproduce'
import type { Symptom } from './symptoms'
import type { ToolReport } from './test-tool'
import { writeWholeFile } from '../util/write-file'
import { asLiteral } from '@shared/scenario'
import { objectOf, scenarioText } from '../run/scenario-text'

export interface FaultFile {
  path: string
  /** False when the fault already had a file, which was left as it was. */
  isNew: boolean
}

const REFUSED = ['tool-error', 'error']
const ANSWERED = ['ok', ...REFUSED]

const PROMISES: Record<FaultKind, string> = {
  crash: 'does not crash the server',
  hang: 'answers',
  'internal-error': 'has no internal error',
  injection: 'escapes what it puts into',
  'invalid-accepted': 'refuses a call with',
  'bad-output': 'keeps to its outputSchema',
}

/** The server may be mended by doing the work or by refusing it, so no more is expected than that the fault is gone. */
function expectationsOf({ validity }: Input, { kind, code, words }: Symptom): Json[] {
  const sign = (path: string, exists: boolean): Json[] => [objectOf({ path, exists })]
  const outcome = objectOf({ outcome: validity === 'invalid' ? REFUSED : ANSWERED })
  if (code !== undefined) return [outcome, ...sign(`$[?@.code == ${code}]`, false)]
  if (words !== undefined) return [outcome, ...sign(`$..[?search(@, '${words.replace(/[^\w :-]/g, '.')}')]`, false)]
  // What is left of internal errors is an HTTP failure with no JSON-RPC answer.
  return kind === 'internal-error' ? [outcome, ...sign('$[?@.content || @.code]', true)] : [outcome]
}

function stepsOf({ tool, timeoutSeconds }: ToolReport, { inputs, symptom }: Fault, written: Json[]): JsonObject[] {
  return inputs.map((input, at) =>
    objectOf({
      call: asLiteral(tool.name),
      args: written[at],
      timeout: symptom.kind === 'hang' ? jsonNumber(timeoutSeconds) : undefined,
      expect: at === inputs.length - 1 ? expectationsOf(input, symptom) : [objectOf({ outcome: ANSWERED })],
    }),
  )
}

/** A file is named after its calls, so a fault that is found again finds its file, and nothing is ever written over. */
export async function writeFault(
  folder: string,
  report: ToolReport,
  fault: Fault,
  secrets: GivenSecrets,
  server?: JsonObject,
): Promise<FaultFile> {
  const { name } = report.tool
  const { kind, detail } = fault.symptom
  const hidden = fault.inputs.map(({ args }) => secrets.hide(args))
  const calls = printJson([name, detail, ...hidden])
  const variables = [...secrets.variables.keys()].filter((variable) => calls.includes(`\${env:${variable}}`))
  const digest = createHash('sha256').update(calls).digest('hex').slice(0, 8)
  const words = name.replace(/[^\w-]+/g, '-').replace(/^-+|-+$/g, '')
  const slug = words.slice(0, 60) || 'tool'
  const path = join(folder, `${slug}-${kind}-${digest}.wirescope.yaml`)
  if (await lstat(path).catch(() => undefined)) return { path, isNew: false }

  const title = [name, PROMISES[kind], ...(kind === 'invalid-accepted' || kind === 'injection' ? [detail] : [])].join(
    ' ',
  )
  const comments = [
    'Found by wirescope test --generate, which never changes this file again.',
    fault.isReproduced
      ? 'It fails until the server is mended.'
      : 'The fault was not seen a second time, so this may pass although the server still has it.',
  ]
  if (variables.length > 0)
    comments.push(`Variables stand for the secrets in its arguments. To run it, set ${variables.join(', ')}.`)
  const written = fault.inputs.map(({ args }) => secrets.hide(asLiteral(args)))
  const text = scenarioText(objectOf({ name: title, server }), stepsOf(report, fault, written), comments)
  await writeWholeFile(path, text, { folderMode: 0o777 })
  return { path, isNew: true }
}
