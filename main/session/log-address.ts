/** A session is of one server, so `mcp.log#weather` stands for that server's part of a log that several share. */
import { existsSync } from 'node:fs'

export function splitAddress(address: string): { path: string; server?: string } {
  if (!address.includes('#') || existsSync(address)) return { path: address }
  // A folder's name may have the mark in it, and so may a server's.
  for (let at = address.lastIndexOf('#'); at > 0; at = address.lastIndexOf('#', at - 1)) {
    const path = address.slice(0, at)
    if (existsSync(path)) return { path, server: address.slice(at + 1) }
  }
  return { path: address }
}

export const fileOf = (address: string): string => splitAddress(address).path

export const addressOf = (path: string, server: string): string => `${path}#${server}`
