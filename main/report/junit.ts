import { markup } from './markup'

export interface TestCase {
  name: string
  ms?: number
  /** Absent when it passed. */
  outcome?: 'failure' | 'error' | 'skipped'
  lines?: string[]
}

export function junitXml(suites: Array<{ name: string; cases: TestCase[] }>): string {
  const seconds = (ms = 0): string => (ms / 1000).toFixed(3)
  const totals = (cases: TestCase[]): ReturnType<typeof markup> => {
    const count = (kind: string): number => cases.filter(({ outcome }) => outcome === kind).length
    const time = seconds(cases.reduce((sum, { ms = 0 }) => sum + ms, 0))
    return markup`tests="${cases.length}" failures="${count('failure')}" errors="${count('error')}" skipped="${count('skipped')}" time="${time}"`
  }
  const written = suites.map(({ name: suite, cases }) => {
    const rows = cases.map(({ name, ms, outcome, lines = [] }) => {
      const body = outcome && markup`<${outcome} message="${lines[0]}">${lines.join('\n')}</${outcome}>`
      return markup`    <testcase classname="${suite}" name="${name}" time="${seconds(ms)}">${body}</testcase>\n`
    })
    return markup`  <testsuite name="${suite}" ${totals(cases)}>\n${rows}  </testsuite>\n`
  })
  const all = totals(suites.flatMap(({ cases }) => cases))
  return markup`<?xml version="1.0" encoding="UTF-8"?>\n<testsuites name="wirescope" ${all}>\n${written}</testsuites>\n`
    .text
}
