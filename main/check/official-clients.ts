/** The two official TypeScript clients. Most hosts are built on one of them, so what they refuse, hosts refuse. */
import { isModern } from '@shared/revisions'

export type OfficialClient = 'sdk' | 'client'

export const OFFICIAL_CLIENTS: OfficialClient[] = ['sdk', 'client']

/** The versions are those that the differential test holds the checks against. */
const NAMES: Record<OfficialClient, string> = {
  sdk: '@modelcontextprotocol/sdk 1.32',
  client: '@modelcontextprotocol/client 2.6',
}

export const clientsSpeaking = (revision: string | undefined): OfficialClient[] =>
  isModern(revision ?? '') ? ['client'] : OFFICIAL_CLIENTS

/** A sentence to follow a finding's first, such as " Hosts on … refuse the result." It is empty if no client refuses. */
export function hostsOn(clients: OfficialClient[], effect: string): string {
  return clients.length === 0 ? '' : ` Hosts on ${clients.map((client) => NAMES[client]).join(' or ')} ${effect}.`
}
