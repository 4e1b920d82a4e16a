import type { ReactNode } from 'react'
import { Button } from '../../ui/button'
import { Notice } from '../../ui/notice'
import { useServers } from '../client/store'
import { findServers } from '../import/open'
import { showTapDialog } from '../tap/tap-dialog'

/** A tap changes the config that a server came from, so a server that is not yet imported has to be found first. */
export function TapOffer({ sentence, serverName }: { sentence: string; serverName: string }): ReactNode {
  const server = useServers(({ saved }) => saved?.find(({ source }) => source?.name === serverName))
  const button = server ? (
    <Button onClick={() => showTapDialog(server)}>Tap it in its host…</Button>
  ) : (
    <Button onClick={findServers}>Find the server to tap…</Button>
  )
  return (
    <Notice tone="warn" action={button}>
      {sentence} A tap records every byte.
    </Notice>
  )
}
