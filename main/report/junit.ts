import { eachAs, type Markup, markup } from './markup'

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
  /** They are gone through more than once. */
  cases: Iterable<TestCase>
  properties?: Record<string, number>
}

type Totals = Record<NonNullable<TestCase['outcome']> | 'tests' | 'ms', number>

const seconds = (ms = 0): string => (ms / 1000).toFixed(3)

function totalsOf(cases: Iterable<TestCase>): Totals {
  const totals = { tests: 0, failure: 0, error: 0, skipped: 0, ms: 0 }
  for (const { outcome, ms = 0 } of cases) {
    totals.tests++
    totals.ms += ms
    if (outcome) totals[outcome]++
  }
  return totals
}

function attributesOf(totals: Totals[]): Markup {
  const sum = (key: keyof Totals): number => totals.reduce((sofar, own) => sofar + own[key], 0)
  return markup`tests="${sum('tests')}" failures="${sum('failure')}" errors="${sum('error')}" skipped="${sum('skipped')}" time="${seconds(sum('ms'))}"`
}

const systemOut = (output?: string[]): Markup | undefined =>
  output && markup`<system-out>${output.join('\n')}</system-out>`

export function junitXml(suites: TestSuite[]): Iterable<string> {
  const totals = suites.map(({ cases }) => totalsOf(cases))
  const written = suites.map(({ name: suite, cases, properties, output: summary }, at) => {
    const rows = eachAs(cases, ({ name, ms, outcome, lines = [], output }) => {
      const body = outcome && markup`<${outcome} message="${lines[0]}">${lines.join('\n')}</${outcome}>`
      return markup`    <testcase classname="${suite}" name="${name}" time="${seconds(ms)}">${body}${systemOut(output)}</testcase>\n`
    })
    const facts = Object.entries(properties ?? {}).map(
      ([name, value]) => markup`<property name="${name}" value="${value}"/>`,
    )
    const head = properties && markup`    <properties>${facts}</properties>\n`
    const foot = summary && markup`    ${systemOut(summary)}\n`
    return markup`  <testsuite name="${suite}" ${attributesOf([totals[at]!])}>\n${head}${rows}${foot}  </testsuite>\n`
  })
  return markup`<?xml version="1.0" encoding="UTF-8"?>\n<testsuites name="wirescope" ${attributesOf(totals)}>\n${written}</testsuites>\n`.pieces()
}
