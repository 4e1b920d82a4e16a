import { type Markup, markup } from './markup'

export interface TestCase {
  name: string
  ms?: number
  /** A case that passed has none. */
  outcome?: 'failure' | 'error' | 'skipped'
  lines?: string[]
  /** These lines are written whatever the outcome. */
  output?: string[]
}

export interface TestSuite extends Pick<TestCase, 'name' | 'output'> {
  cases: TestCase[]
  properties?: Record<string, number>
}

export function junitXml(suites: TestSuite[]): Iterable<string> {
  const seconds = (ms = 0): string => (ms / 1000).toFixed(3)
  const totals = (cases: TestCase[]): Markup => {
    const count = (kind: string): number => cases.filter(({ outcome }) => outcome === kind).length
    const time = seconds(cases.reduce((sum, { ms = 0 }) => sum + ms, 0))
    return markup`tests="${cases.length}" failures="${count('failure')}" errors="${count('error')}" skipped="${count('skipped')}" time="${time}"`
  }
  const systemOut = (output?: string[]): Markup | undefined =>
    output && markup`<system-out>${output.join('\n')}</system-out>`
  const written = suites.map(({ name: suite, cases, properties, output: summary }) => {
    const rows = cases.map(({ name, ms, outcome, lines = [], output }) => () => {
      const body = outcome && markup`<${outcome} message="${lines[0]}">${lines.join('\n')}</${outcome}>`
      return markup`    <testcase classname="${suite}" name="${name}" time="${seconds(ms)}">${body}${systemOut(output)}</testcase>\n`
    })
    const facts = Object.entries(properties ?? {}).map(
      ([name, value]) => markup`<property name="${name}" value="${value}"/>`,
    )
    const head = properties && markup`    <properties>${facts}</properties>\n`
    const foot = summary && markup`    ${systemOut(summary)}\n`
    return markup`  <testsuite name="${suite}" ${totals(cases)}>\n${head}${rows}${foot}  </testsuite>\n`
  })
  const all = totals(suites.flatMap(({ cases }) => cases))
  return markup`<?xml version="1.0" encoding="UTF-8"?>\n<testsuites name="wirescope" ${all}>\n${written}</testsuites>\n`.pieces()
}
