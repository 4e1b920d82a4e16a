import type { CallToolResult } from '@modelcontextprotocol/server'

export const textResult = (text: string): CallToolResult => ({ content: [{ type: 'text', text }] })

export function structuredResult(structuredContent: Record<string, unknown>): CallToolResult {
  return { ...textResult(JSON.stringify(structuredContent)), structuredContent }
}
