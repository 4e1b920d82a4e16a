import { claudeDesktop } from './claude-desktop'
import type { LogFormat } from './format'
import { har } from './har'
import { httpCassette } from './http-cassette'
import { inspectorHistory, inspectorNetwork } from './inspector'
import { agentVcr, mcpRecorder, messageCassette } from './mcp-cassettes'
import { mcpsnoopExport, mcpsnoopHar, mcpsnoopSession } from './mcpsnoop'
import { plainLines } from './plain-lines'
import { vsCode } from './vscode'

/** The first that recognises a file reads it, so those that are harder to mistake come first. */
const FORMATS: LogFormat[] = [
  mcpsnoopHar,
  har,
  mcpsnoopSession,
  mcpsnoopExport,
  mcpRecorder,
  agentVcr,
  messageCassette,
  httpCassette,
  inspectorNetwork,
  inspectorHistory,
  vsCode,
  claudeDesktop,
  plainLines,
]

export function formatOf(start: string, fileName: string): LogFormat | undefined {
  // A README may quote a log beside the config that it is opened for.
  const isMarkdown = /^#{1,6} /m.test(start) && /^```/m.test(start) && !/\.log$/i.test(fileName)
  return isMarkdown ? undefined : FORMATS.find((format) => format.recognises(start, fileName))
}
