/**
 * A request's id may be used only once on a connection. So an id that was filled into the raw console is replaced, in
 * the editor, by an unused one. An id that the user types is theirs, and is left alone.
 */
import { findNodeAtLocation, parseTree } from 'jsonc-parser'
import { useEffect, useEffectEvent } from 'react'
import { create } from 'zustand'
import { type JsonText, member } from '@shared/json/text'
import { call } from '../../bridge'

/** For each server, the id that Wirescope filled in and may replace, and the session in which it is still unused. */
const useOwnIds = create<Partial<Record<string, { id: JsonText; unusedIn?: string }>>>(() => ({}))

/** Any other id, such as null or 1.5, is there to test the server, and is never replaced. */
const USUAL_ID = /^(?:\d{1,15}$|")/

export function adoptId(serverId: string, frame: string): void {
  const id = member(frame, 'id') ?? ''
  useOwnIds.setState({ [serverId]: member(frame, 'method') && USUAL_ID.test(id) ? { id } : undefined })
}

/** Keeps the frame's id unused while `session` is connected. Call what it returns once the frame has been sent. */
export function useFreshId(
  serverId: string,
  session: string | undefined,
  frame: JsonText | undefined,
  onChange: (frame: JsonText) => void,
): () => void {
  const own = useOwnIds((ids) => ids[serverId])
  const isOurs = own !== undefined && member(frame, 'id') === own.id
  const isStale = isOurs && session !== undefined && own.unusedIn !== session
  const replace = useEffectEvent((id: JsonText | undefined) => {
    const tree = isStale && frame ? parseTree(frame) : undefined
    const node = tree && findNodeAtLocation(tree, ['id'])
    if (!node || !frame || id === undefined) return
    useOwnIds.setState({ [serverId]: { id, unusedIn: session } })
    onChange(frame.slice(0, node.offset) + id + frame.slice(node.offset + node.length))
  })
  useEffect(() => {
    if (isStale) void call('connections.draft', serverId, 'ping', undefined).then((ping) => replace(member(ping, 'id')))
  }, [isStale, serverId])
  return () => isOurs && useOwnIds.setState({ [serverId]: { id: own.id } })
}
