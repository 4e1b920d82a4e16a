/** A tool to make inputs for, and the arguments of its control call. */
import { UserError } from '@shared/errors'
import type { Validity } from '@shared/generate'
import { pointerTo } from '@shared/json/pointer'
import { walkSchema } from '@shared/json/schema'
import { sampleOf } from '@shared/form/sample'
import { shapeOf } from '@shared/form/shape'
import { isObjectText, type JsonText, member, stringAt } from '@shared/json/text'
import { asObject, isJsonNumber, type JsonObject, parseJson, printJson, tryParseJson } from '@shared/json/value'
import type { Validation } from '@shared/presented'
import { validate } from '../schema/validate'
import { changesTo, withValue } from './changes'

type Judgement = Validation & { validity: Validity }

export interface Tool {
  name: string
  description: string
  schema: JsonObject
  outputSchema?: JsonText
  /** What the user gave, over a sample of the required arguments. Other inputs are made from it, and shrunk towards it. */
  control: JsonObject
  /** Has the optional arguments too. */
  sample: JsonObject
  /** The languages whose syntax error it gives for harmless inputs too, so that this shows nothing. */
  excused: Set<string>
  /** Why the control is not known to be valid. */
  problem?: string
  /** Throws a UserError when the schema cannot be applied. */
  judge(args: JsonObject): Judgement
}

const MOST_SAMPLES = 24

export function listedTool(listed: JsonText[], name: string): JsonText {
  const definition = listed.find((json) => stringAt(json, 'name') === name)
  if (!definition) throw new UserError(`The server lists no tool "${name}".`)
  return definition
}

/** Nothing that is generated is taken to be valid or invalid without asking the validator. */
function judgeOf(schema: JsonObject): (args: JsonObject) => Judgement {
  const strict = printJson(schema)
  const copy = asObject(parseJson(strict))
  for (const visit of walkSchema(copy)) visit.schema.delete('format')
  const withoutFormats = printJson(copy)
  return (args) => {
    const value = printJson(args)
    const validation = validate(strict, value)
    if (validation.unchecked) return { ...validation, validity: 'doubtful' }
    if (validation.problems.length === 0) return { ...validation, validity: 'valid' }
    const breaksOnlyFormats = withoutFormats !== strict && validate(withoutFormats, value).problems.length === 0
    return { ...validation, validity: breaksOnlyFormats ? 'doubtful' : 'invalid' }
  }
}

export function toolOf(definition: JsonText, given: JsonObject): Tool {
  const schema = asObject(tryParseJson(member(definition, 'inputSchema') ?? '{}'))
  const output = member(definition, 'outputSchema')
  const judge = judgeOf(schema)
  const tool = {
    name: stringAt(definition, 'name') ?? '',
    description: stringAt(definition, 'description') ?? '',
    excused: new Set<string>(),
    schema,
    outputSchema: isObjectText(output) ? output : undefined,
    judge(args: JsonObject): Judgement {
      const judgement = judge(args)
      if (judgement.unchecked) throw new UserError(`Its inputSchema cannot be applied. ${judgement.unchecked}`)
      return judgement
    },
  }

  const attempts = new Map<string, number>()
  let first: Tool | undefined
  for (let attempt = 1; attempt <= MOST_SAMPLES; attempt++) {
    const sample = withEdges(asObject(sampleOf(schema, attempts)), schema, attempts)
    for (const control of controlsFrom(sample, given, schema)) {
      const { problems, unchecked } = judge(control)
      // A format is only an annotation, and the user knows best what the tool takes.
      const [problem] = problems.filter(
        ({ isFormat, pointer }) => !(isFormat && given.has(pointer.split('/')[1] ?? '')),
      )
      if (!problem) return { ...tool, control, sample, problem: unchecked }
      const words = `The arguments of the control call break its inputSchema at ${problem.pointer || '/'}: ${problem.message}`
      first ??= { ...tool, control, sample, problem: words }
      for (const { pointer } of problems) attempts.set(pointer, attempt)
    }
  }
  return first!
}

/** A sample's numbers are doubles and follow one bound. Where one was refused, the schema's edge cases take turns. */
function withEdges(sample: JsonObject, schema: JsonObject, attempts: Map<string, number>): JsonObject {
  if (attempts.size === 0) return sample
  return changesTo(sample, schema).reduce((args, changes) => {
    const edges = changes.filter(({ breach, value }) => !breach && isJsonNumber(value))
    const edge = edges[(attempts.get(edges[0]?.path.reduce(pointerTo, '') ?? '') ?? 0) - 2]
    return edge ? withValue(args, edge.path, edge.value) : args
  }, sample)
}

/** The required arguments alone; then with one more, and with all, for a schema that wants some of the optional ones. */
function controlsFrom(sample: JsonObject, given: JsonObject, schema: JsonObject): JsonObject[] {
  const outer = shapeOf(schema, schema, new Map([...sample, ...given]))
  const shape = outer.kind === 'union' ? shapeOf(outer.variants[0]?.schema, schema) : outer
  const required = [...sample].filter(([key]) => shape.kind === 'object' && shape.required.has(key))
  const more = [[], ...[...sample].slice(0, 8).map((entry) => [entry]), [...sample]]
  return more.map((entries) => new Map([...required, ...entries, ...given]))
}
