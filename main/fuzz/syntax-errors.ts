/**
 * Tells when a tool has pasted an argument into a query, a command or a pattern. The sign is that language's own
 * syntax error, in answer to a character that means something in it.
 */
import { type Address, eachLeaf, printPath, valueAt } from '@shared/diff/path'
import { shapeOf } from '@shared/form/shape'
import { asObject, asString, type JsonObject } from '@shared/json/value'
import { withValue } from './changes'
import type { Tool } from './tool'

export interface Language {
  /** As it stands in a sentence. */
  name: string
  /** The words of its parsers. Each is sure enough to be taken alone. */
  error: RegExp
  /** The characters that break it. */
  signs: RegExp
  /** An argument is meant to be in this language if it has such a name, description or sample. */
  meant: { name: RegExp; description: RegExp; sample?: RegExp }
}

const anyOf = (...patterns: RegExp[]): RegExp => new RegExp(patterns.map(({ source }) => source).join('|'), 'i')

const LANGUAGES: Language[] = [
  {
    name: 'a database query',
    error: anyOf(
      // SQLite, also in its full-text search.
      /(?<=near \\{0,3}["'].{0,200}["']): syntax error|unrecognized token:|fts5: syntax error|malformed MATCH expression/,
      /(?<=(?:SQLITE_ERROR|Sqlite ?Error|OperationalError|SQL logic error).{0,40})(?:incomplete input|unterminated string)/,
      // PostgreSQL, and those that speak like it: DuckDB, CockroachDB and Redshift.
      /syntax error at (?:or near|end of input)|(?<!Syntax error: )unterminated (?:quoted (?:string|identifier)|dollar-quoted)/,
      /syntax error in tsquery|(?<=(?:SQLSTATE|code)\W{1,6})42601\b|Syntax error or access violation: 1064/,
      // MySQL and MariaDB, SQL Server and Access, Oracle and Db2.
      /error in your SQL syntax|ER_PARSE_ERROR|Unclosed quotation mark|Incorrect syntax near|in query expression/,
      /ORA-0(?:0907|0911|0917|0923|0933|0936|1740|1756|3405)|quoted string not properly terminated|SQL0?0(?:104|010)N|SQLCODE=-(?:104|10)\b/,
      // JDBC, H2, Snowflake, BigQuery, ClickHouse, Trino and Spark, Cassandra, and Neo4j.
      /SQL ?Syntax ?Error|SQLGrammarException|bad SQL grammar|Syntax error in SQL statement/,
      /syntax error line \d+ at position|Unclosed string literal at|Single quoted string is not closed|Syntax error: failed at position/,
      /PARSE_SYNTAX_ERROR|(?<=line \d+:\d+:? )(?:mismatched (?:input|character)|no viable alternative)|Statement\.SyntaxError/,
    ),
    signs: /['"\\()]/,
    meant: {
      name: /(?:^|_)(?:sql|cql|cypher|statements?|stmt|where|having|clause)(?:_|$)/,
      description: anyOf(
        /\b(?:\w*SQL\w*|CQL|Cypher|FTS\d?|SELECT|INSERT|UPDATE|DELETE|DDL)(?: [A-Z]+)? (?:quer|statement|expression|clause|fragment|condition|predicate|filter|syntax|code|script|command|to\b)/,
        /\b(?:WHERE|ORDER BY) (?:clause|condition)|\b(?:raw|valid|in) SQL\b(?! (?:server|database|table))|^\W*(?:the )?SQL\W*$/,
      ),
      sample:
        /^\s*(?:select\s|with\s.{1,200}\sas\s|insert\s+into\s|update\s+\S+\s+set\s|delete\s+from\s|(?:create|drop|alter)\s+(?:table|index|view)\s|pragma\s|match\s*\()|^[\w.]+\s*(?:[<>!]?=|[<>]|\slike\s)\s*['\d]/i,
    },
  },
  {
    name: 'a shell command',
    error: anyOf(
      /unexpected EOF while looking for matching|syntax error near unexpected token|Unterminated quoted string/,
      /(?<=sh: (?:\d+: )?)Syntax error:|(?<=zsh:(?:\d+:)? )unmatched|string is missing the terminator|No closing quotation/,
    ),
    signs: /['"\\()<\n]/,
    meant: {
      name: /(?:^|_)(?:commands?|cmd|cmdline|script|shell|args|argv|flags)(?:_|$)/,
      description:
        /\b(?:shell|bash|PowerShell) (?:command|script|code|syntax)|command[ -]line|command to (?:run|execute)/i,
    },
  },
  {
    name: 'a regular expression',
    error: anyOf(
      /Invalid regular expression|PatternSyntaxException|RegexParseException|error parsing regexp|regex parse error/,
      /(?:unterminated (?:character set|subpattern)|unbalanced parenthesis|nothing to repeat|bad escape.{0,20}) at position/,
      /Unclosed (?:character class|group) near index|Compilation failed: missing|premature end of char-class|grep: Unmatched/,
    ),
    signs: /[\\()[\]{}+*?]/,
    meant: { name: /regex|pattern|(?:^|_)re(?:_|$)/, description: /regex|regular expression/i },
  },
  {
    name: 'an XPath expression',
    error:
      /XPath(?:Eval|Syntax)Error|XPath(?:Expression)?Exception|XPath (?:parse )?error|XPST0003|not a valid XPath expression/i,
    signs: /['"()[\]]/,
    meant: { name: /xpath|selector|expr/, description: /XPath/i, sample: /^\.?\// },
  },
  {
    name: 'a template',
    error:
      /TemplateSyntaxError|Liquid syntax error|Twig.Error.SyntaxError|Unclosed tag at|Could not find matching close tag|Missing end of comment tag/i,
    signs: /[{}%#<]/,
    meant: { name: /template/, description: /template|Jinja|Liquid|Mustache|Handlebars/i, sample: /\{[{%]/ },
  },
]

/** A longer answer is data, and an error would be at its start. */
const LONGEST_SEARCHED = 20_000
/** Such a name says nothing, so the tool's own description says what language the argument is in. */
const VAGUE = /^(?:q|query|search|text|input|expression|filter|code|source)$/

const errorWords = ({ error }: Language, said: string): string | undefined =>
  error.exec(said.slice(0, LONGEST_SEARCHED))?.[0]

const withoutSigns = (text: string): string => text.replace(/\W/g, 'x')

function isMeantAs({ meant }: Language, tool: Tool, address: Address): boolean {
  let schema = shapeOf(tool.schema, tool.schema)
  let description = ''
  const names = address.filter((key) => typeof key === 'string')
  for (const key of names) {
    schema = shapeOf(asObject(schema.keywords.get('properties')).get(key), tool.schema)
    description = asString(schema.keywords.get('description')) ?? description
    if (schema.kind === 'list') schema = shapeOf(schema.keywords.get('items'), tool.schema)
  }
  const name = (names.at(-1) ?? '').replace(/(?<=[a-z])(?=[A-Z])|\W/g, '_').toLowerCase()
  const sample = asString(valueAt(tool.control, address))
  if (
    meant.name.test(name) ||
    meant.description.test(`${asString(schema.keywords.get('format')) ?? ''} ${description}`)
  )
    return true
  if (sample !== undefined && meant.sample) return meant.sample.test(sample)
  return VAGUE.test(name) && meant.description.test(tool.description)
}

export interface Breakage {
  language: Language
  /** What the answer has of that language's error. */
  words: string
  /** The arguments that may have caused it, as paths. */
  places: string[]
  texts: string[]
  /** The same arguments, with letters for their signs. */
  harmless: JsonObject
}

/** The language whose syntax error an answer has, if the call broke it with an argument that is meant as plain text. */
export function breakageIn(said: string, tool: Tool, args: JsonObject): Breakage | undefined {
  for (const language of LANGUAGES) {
    const words = errorWords(language, said)
    if (words === undefined || tool.excused.has(language.name)) continue
    const changed: Array<{ address: Address; text: string }> = []
    let isExplained = false
    eachLeaf(args, (leaf, address) => {
      const text = asString(leaf)
      // The answer may only repeat what it was sent.
      isExplained ||= text?.includes(words) === true
      if (text === undefined || text === valueAt(tool.control, address)) return
      if (isMeantAs(language, tool, address)) isExplained = true
      else if (language.signs.test(text)) changed.push({ address: [...address], text })
    })
    if (isExplained || changed.length === 0) continue
    const harmless = changed.reduce((all, { address, text }) => withValue(all, address, withoutSigns(text)), args)
    const places = changed.map(({ address }) => printPath(address).replace(/^\$\.?/, ''))
    return { language, words, places, texts: changed.map(({ text }) => text), harmless }
  }
  return undefined
}

/**
 * Whether the answer to the harmless call shows that the signs were not the cause. A result may be data that speaks of
 * such errors. An error is only unrelated if it is the same, since a bare word can break a query too.
 */
export function isUnrelated({ language, texts }: Breakage, said: string, other: string, isError: boolean): boolean {
  if (errorWords(language, other) === undefined) return false
  const gist = (answer: string, sent: string[]): string =>
    sent.reduce((rest, text) => rest.replaceAll(text, ''), answer).replace(/\d[\w-]*/g, '')
  return !isError || gist(said, texts) === gist(other, texts.map(withoutSigns))
}
