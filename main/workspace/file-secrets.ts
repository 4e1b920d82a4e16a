/** Keeps secrets out of what the window writes into a project's scenarios. */
import { type JsonText, quote } from '@shared/json/text'
import { asObject, type JsonObject } from '@shared/json/value'
import { literal } from '@shared/scenario'
import { describeKept, keepVariables, keptVariables } from '../config/file-variables'
import { knownSecrets } from '../config/known-secrets'
import type { Redactor } from '../redact/redactor'

/** The members of a step that go to the server. */
const SENT = ['read', 'args', 'each', 'answers']

export async function redactorForTyped(secrets: string[] = []): Promise<Redactor> {
  const { Redactor } = await import('../redact/redactor')
  return Redactor.create({ secrets: [...secrets, ...(await knownSecrets())], tokens: true, paths: [] })
}

/** The step with a variable for each secret that it sends. The values are kept for the scenario at `path`. */
export async function stepWithoutSecrets(
  step: JsonObject,
  path: string,
): Promise<{ step: JsonObject; remark?: string }> {
  const { replaceSecrets, variableFor } = await import('../redact/for-file')
  const variables = new Map(Object.entries(await keptVariables(path)))
  const used: Record<string, string> = {}
  const sent = new Map([...step].filter(([key]) => SENT.includes(key)))
  const safe = replaceSecrets(sent, await redactorForTyped(), (secret, key) => {
    // A variable that an earlier step saves may stand under a secret's name.
    if (/(?<!\$)\$\{/.test(secret)) return undefined
    const plain = secret.replaceAll('$${', () => '${')
    const name = variableFor(plain, SENT.includes(key) ? '' : key, variables)
    used[name] = plain
    return `\${env:${name}}`
  })
  if (Object.keys(used).length === 0) return { step }
  await keepVariables(path, used)
  return { step: new Map([...step, ...asObject(safe)]), remark: await describeKept(Object.keys(used)) }
}

/** Steps of the file at `path`, with the secrets that this machine has kept for it put back. */
export async function withKeptSecrets(steps: JsonText[], path: string): Promise<JsonText[]> {
  const kept = await keptVariables(path)
  const valueOf = (whole: string, name: string): string =>
    Object.hasOwn(kept, name) ? quote(literal(kept[name]!)).slice(1, -1) : whole
  return steps.map((step) => step.replace(/(?<!\$)\$\{env:(\w+)\}/g, valueOf))
}
