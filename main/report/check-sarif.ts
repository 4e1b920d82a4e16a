/** Findings in SARIF 2.1.0. Code scanning knows an alert again by its path and its fingerprint, so both are stable. */
import { createHash } from 'node:crypto'
import { statSync } from 'node:fs'
import { isAbsolute, relative } from 'node:path'
import type { CheckReport, CheckResults } from '@shared/checks'
import { version } from '../../package.json'
import { fileOf } from '../session/log-address'
import { readSessionHeader } from '../session/reader'
import { dataPath } from '../util/paths'

interface Origin {
  /** The user gave the session's file. A connection's own session has a new name each time. */
  isFromFile: boolean
  config?: string
}

const isBelow = (folder: string, path: string): boolean => {
  const way = relative(folder, path)
  return !/^\.\.(?:[\\/]|$)/.test(way) && !isAbsolute(way)
}

/** The address of a file of the project, which is the current folder. */
function uriInProject(path: string | undefined): string | undefined {
  try {
    if (!path || !isBelow('.', path) || isBelow(dataPath('sessions'), path) || !statSync(path).isFile())
      return undefined
  } catch {
    return undefined // a word that is no path
  }
  return relative('.', path).split(/[\\/]/).map(encodeURIComponent).join('/')
}

/** Brackets would make a link of what a server said. */
const sarifMessage = (text: string): { text: string } => ({ text: text.replace(/[\\[\]]/g, '\\$&') })

/** A finding is placed in the session that the user gave, or else in a file that starts the server. */
function resultsOf({ session, findings, server }: CheckReport, { isFromFile, config }: Origin, lead: string): object[] {
  const { command, args = [] } = readSessionHeader(session).server
  const sessionUri = isFromFile ? uriInProject(fileOf(session)) : undefined
  const sourceUri = [config, ...args, command].map(uriInProject).find(Boolean)
  const uri = sessionUri ?? sourceUri ?? `mcp-servers/${encodeURIComponent(server)}`
  return findings.map(({ rule, subject, severity, message, count, line = 1, host, fix, link }) => {
    const fingerprint = createHash('sha256')
      .update(JSON.stringify([server, rule, subject]))
      .digest('hex')
      .slice(0, 32)
    return {
      ruleId: rule,
      level: severity,
      message: sarifMessage(lead + (host ? `${message} ${fix} ${link}` : message)),
      occurrenceCount: count,
      locations: [{ physicalLocation: { artifactLocation: { uri }, region: { startLine: sessionUri ? line : 1 } } }],
      // GitHub reads only the second.
      partialFingerprints: { 'wirescopeFinding/v1': fingerprint, primaryLocationLineHash: `${fingerprint}:1` },
    }
  })
}

/** Several servers are one run, since code scanning takes one run of a tool from each file. */
export function checkSarif(checked: CheckReport | CheckResults, origin: Origin): string {
  const { findings, verdict } = checked
  const results =
    'servers' in checked
      ? checked.servers.flatMap((report) => resultsOf(report, origin, `${report.server}: `))
      : resultsOf(checked, origin, '')
  const rules = [...new Map(findings.map((finding) => [finding.rule, finding])).values()].map(
    ({ rule, consequence, fix, link, host }) => ({
      id: rule,
      shortDescription: { text: consequence },
      // Each of a host's limits has its own fix and source, which its results give.
      ...(!host && { help: { text: fix }, helpUri: link }),
    }),
  )
  // A run that has findings still succeeded. One that could not look at everything did not.
  const gaps = verdict.unexamined
  const invocation = {
    executionSuccessful: gaps.length === 0,
    toolExecutionNotifications: [
      ...gaps.map((gap) => ({ level: 'error', message: sarifMessage(gap) })),
      ...verdict.remarks.map((remark) => ({ level: 'note', message: sarifMessage(remark) })),
    ],
  }
  const runs = [{ tool: { driver: { name: 'Wirescope', version, rules } }, invocations: [invocation], results }]
  return `${JSON.stringify({ $schema: 'https://json.schemastore.org/sarif-2.1.0.json', version: '2.1.0', runs }, null, 2)}\n`
}
