/** Where a connection's transport delivers: into the session first, and then to all that read it live. */
import { envelopesOf, markedEnvelopesOf } from '@shared/envelope'
import { describeEvent } from '../session/events'
import type { SessionWriter } from '../session/writer'
import type { Loss, Wire } from '../transport/transport'
import type { DebuggerWatch } from './debugger'
import type { ConnectionOptions } from './options'
import type { Peer } from './peer'

interface Readers {
  session: SessionWriter
  peer: Peer
  options: Pick<ConnectionOptions, 'onFrame' | 'onOutput' | 'onExit' | 'pace'>
}

export function recordingWire(
  { session, peer, options }: Readers,
  debuggerWatch: DebuggerWatch,
  onLost: (loss: Loss) => void,
): Wire {
  /** The body of an HTTP refusal is no stray output. The failure quotes it. */
  const refusals = new Set<number | undefined>()
  return {
    frames: (frames) => {
      const scanned = frames.map((frame) => {
        const envelopes = envelopesOf(frame.bytes)
        session.frame(frame, envelopes !== undefined)
        return frame.from === 'stderr' ? undefined : (envelopes ?? markedEnvelopesOf(frame.bytes))
      })
      frames.forEach((frame, at) => {
        options.onFrame?.(frame)
        debuggerWatch.frame(frame)
        const isMessage = peer.take(frame, scanned[at])
        if (!isMessage && frame.from !== 'client' && !refusals.has(frame.http)) options.onOutput?.(frame)
      })
    },
    event: (event) => {
      peer.record(event)
      debuggerWatch.event(event)
      if (event.event === 'http-response' && event.status >= 400) refusals.add(event.http)
      else if (event.event === 'http-response' || event.event === 'http-end') refusals.delete(event.http)
      if (event.event === 'exit') options.onExit?.(event.code)
      // Over HTTP, the exchange that breaks off names the request.
      const isLostAnswer = event.event === 'oversize' && event.from === 'server' && event.http === undefined
      if (isLostAnswer) peer.abandonOnly(describeEvent(event))
    },
    // The server's stderr goes on into reports and errors, so its secrets are taken out here, once.
    lost: (loss) => onLost({ ...loss, stderr: loss.stderr && session.masker.text(loss.stderr) }),
    pace: options.pace,
  }
}
