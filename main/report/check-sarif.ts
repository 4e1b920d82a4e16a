/** Findings in SARIF 2.1.0. Code scanning knows an alert again by its path and its fingerprint, so both are stable. */
import { createHash } from 'node:crypto'
import { statSync } from 'node:fs'
import { isAbsolute, relative } from 'node:path'
import type { CheckReport } from '@shared/checks'
import { version } from '../../package.json'
import { dataPath } from '../util/paths'

export interface SarifPlaces {
  /** The session file, when the user gave one. */
  session?: string
  /** Words that may name a file of the server's: its config, its script. */
  sources?: Array<string | undefined>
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

export function checkSarif({ findings, server }: CheckReport, { session, sources = [] }: SarifPlaces): string {
  const sessionUri = uriInProject(session)
  const uri = sessionUri ?? sources.map(uriInProject).find(Boolean) ?? `mcp-servers/${encodeURIComponent(server)}`
  const rules = [...new Map(findings.map((finding) => [finding.rule, finding])).values()].map(
    ({ rule, consequence, fix, link, host }) => ({
      id: rule,
      shortDescription: { text: consequence },
      // Each of a host's limits has its own fix and source, which its results give.
      ...(!host && { help: { text: fix }, helpUri: link }),
    }),
  )
  const results = findings.map(({ rule, subject, severity, message, count, line = 1, host, fix, link }) => {
    const fingerprint = createHash('sha256')
      .update(JSON.stringify([server, rule, subject]))
      .digest('hex')
      .slice(0, 32)
    return {
      ruleId: rule,
      level: severity,
      // Brackets would make a link of what a server said.
      message: { text: (host ? `${message} ${fix} ${link}` : message).replace(/[\\[\]]/g, '\\$&') },
      occurrenceCount: count,
      locations: [{ physicalLocation: { artifactLocation: { uri }, region: { startLine: sessionUri ? line : 1 } } }],
      // GitHub reads only the second.
      partialFingerprints: { 'wirescopeFinding/v1': fingerprint, primaryLocationLineHash: `${fingerprint}:1` },
    }
  })
  const runs = [{ tool: { driver: { name: 'Wirescope', version, rules } }, results }]
  return `${JSON.stringify({ $schema: 'https://json.schemastore.org/sarif-2.1.0.json', version: '2.1.0', runs }, null, 2)}\n`
}
