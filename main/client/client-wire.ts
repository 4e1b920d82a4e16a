/** Where a connection's transport delivers: into the session first, and then to all that read it live. */
import { envelopesOf, markedEnvelopesOf } from '@shared/envelope'
import { describeEvent } from '../session/events'
import type { SessionWriter } from '../session/writer'
import type { Wire } from '../transport/transport'
import type { DebuggerWatch } from './debugger'
import type { ConnectionOptions } from './options'
import type { Peer } from './peer'

export function clientWire(
  session: SessionWriter,
  peer: Peer,
  debug: DebuggerWatch,
  options: ConnectionOptions,
  lost: Wire['lost'],
): Wire {
  return {
    frames: (frames) => {
      const scanned = frames.map((frame) => {
        const envelopes = envelopesOf(frame.bytes)
        session.frame(frame, envelopes !== undefined)
        return frame.from === 'stderr' ? undefined : (envelopes ?? markedEnvelopesOf(frame.bytes))
      })
      frames.forEach((frame, at) => {
        options.onFrame?.(frame)
        debug.frame(frame)
        const isMessage = peer.take(frame, scanned[at])
        if (!isMessage && frame.from !== 'client') options.onOutput?.(frame)
      })
    },
    event: (event) => {
      peer.record(event)
      debug.event(event)
      // Over HTTP, the exchange that breaks off names the request.
      const isLostAnswer = event.event === 'oversize' && event.from === 'server' && event.http === undefined
      if (isLostAnswer) peer.abandonOnly(describeEvent(event))
    },
    lost,
    pace: options.pace,
  }
}
