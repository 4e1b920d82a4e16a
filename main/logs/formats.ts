import { claudeCodeDebug, claudeCodeRecords } from './claude-code'
import { claudeDesktop } from './claude-desktop'
import { cursor } from './cursor'
import type { LogFormat } from './format'
import { har } from './har'
import { httpCassette } from './http-cassette'
import { inspectorHistory, inspectorNetwork } from './inspector'
import { agentVcr, mcpRecorder, messageCassette } from './mcp-cassettes'
import { mcpsnoopExport, mcpsnoopHar, mcpsnoopSession } from './mcpsnoop'
import { plainLines } from './plain-lines'
import { vsCode } from './vscode'
import { wrappedLines } from './wrapped-lines'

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
  claudeCodeRecords,
  cursor,
  vsCode,
  claudeDesktop,
  claudeCodeDebug,
  wrappedLines,
  plainLines,
]

export const KNOWN_FORMATS =
  'Wirescope also reads the logs of Claude Desktop, Claude Code, Cursor and VS Code, HAR files, exports of the Inspector and of mcpsnoop, cassettes (VCR, mcp-recorder, Agent VCR, mcp-cassette, mcp-vcr), and JSON-RPC lines.'

const isMarkdown = (start: string, fileName: string): boolean =>
  /^#{1,6} /m.test(start) && /^```/m.test(start) && !/\.log$/i.test(fileName)

/** A bug report quotes a host's log, while the messages in a README are examples. */
export function formatOf(start: string, fileName: string): LogFormat | undefined {
  const formats = isMarkdown(start, fileName) ? FORMATS.filter((format) => 'host' in format) : FORMATS
  return formats.find((format) => format.recognises(start, fileName))
}

/** A README may quote a log beside the config that it is opened for. */
export const isReadmeWithConfig = (start: string, fileName: string): boolean =>
  isMarkdown(start, fileName) && /"(?:mcpServers|servers|command)"\s*:|\bmcp add\b/.test(start)
