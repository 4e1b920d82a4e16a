/** A build entry of its own, so that only those who open a YAML cassette pay for loading the parser. */
import type { Scalar } from 'yaml'
import { SyntaxFault } from '@shared/errors'
import { type JsonText, quote } from '@shared/json/text'
import { isJsonObject, type Json, printJson } from '@shared/json/value'
import { numbersAsSpelt, Yaml } from '../util/yaml'

/** Python tags bytes as `!!binary` and Ruby as `!binary`. Both become what Ruby writes in a JSON cassette. */
const scalarOf = (node: Scalar): Json =>
  node.tag?.endsWith('binary') ? new Map([['base64_string', node.source ?? '']]) : numbersAsSpelt(node)

/** Two cassettes in one file repeat the key of their lists, and one list would be lost. */
function refuseRepeatedKey(key: string, line: number): never {
  throw new SyntaxFault(`"${key}" is given a second time. Give each cassette a file of its own.`, line, 1)
}

/** The document as JSON, with each mapping on the line that it had. */
export function jsonOfYaml(source: string): JsonText {
  const yaml = new Yaml(source, { scalarOf, onRepeatedKey: refuseRepeatedKey })
  let line = 1
  function print(value: Json): JsonText {
    if (Array.isArray(value)) return `[${value.map(print).join(',')}]`
    if (!isJsonObject(value)) return printJson(value)
    const feeds = Math.max(0, yaml.lineOf(value) - line)
    line += feeds
    return `${'\n'.repeat(feeds)}{${Array.from(value, ([key, item]) => `${quote(key)}:${print(item)}`).join(',')}}`
  }
  return print(yaml.root)
}
