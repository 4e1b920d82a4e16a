/** A saved server's secrets and remembered answers, in its editor. Changes wait for Save, like all else there. */
import type { ReactNode } from 'react'
import type { KeptSecret, SecretChanges } from '@shared/ipc/servers'
import type { SavedServer } from '@shared/server'
import { call } from '../../bridge'
import { Button } from '../../ui/button'
import type { Bound } from '../../ui/fields'
import { Truncated } from '../../ui/layout'
import { Notice } from '../../ui/notice'
import { useLoaded } from '../../ui/use-loaded'
import { SecretInput } from '../secrets/secret-input'

const PLACES: Record<KeptSecret['where'], string> = {
  keychain: 'encrypted, under a key in the keychain',
  file: 'unencrypted, in secrets.json',
  memory: 'in memory, until Wirescope quits',
  config: 'not stored: read from the config file',
  locked: 'encrypted, but the keychain does not give the key',
  nowhere: 'not stored: asked for when connecting',
}

type SecretListProps = Bound<SecretChanges> & { server: SavedServer }

export function SecretList({ server, value: changes, onChange }: SecretListProps): ReactNode {
  const { value: secrets = [], error } = useLoaded(server.id, () => call('secrets.list', server.id))
  if (error) return <Notice tone="bad">{error}</Notice>
  if (secrets.length === 0) return null
  return (
    <div className="stack gap-4 secret-list" role="group" aria-label="Secrets">
      <div className="row">
        <span className="field-title">Secrets and remembered values</span>
      </div>
      {secrets.map(({ variable, where }) => {
        const { [variable]: change, ...others } = changes
        const action = (word: string, next: SecretChanges): ReactNode => (
          <Button look="quiet" aria-label={`${word} ${variable}`} onClick={() => onChange(next)}>
            {word}
          </Button>
        )
        return (
          <div key={variable} className="row" role="group" aria-label={variable}>
            <Truncated as="code" className="pair-name" text={variable} />
            {typeof change === 'string' ? (
              <SecretInput
                autoFocus
                isSecret
                label={`New value of ${variable}`}
                placeholder="new value"
                value={change}
                onChange={(value) => onChange({ ...others, [variable]: value })}
              />
            ) : (
              <small className="muted spacer" title={where === 'config' ? server.source?.path : undefined}>
                {change === null ? 'will be forgotten when you save' : PLACES[where]}
              </small>
            )}
            {change === undefined ? action('Change', { ...others, [variable]: '' }) : action('Undo', others)}
            {change === undefined && where !== 'nowhere' && action('Forget', { ...others, [variable]: null })}
          </div>
        )
      })}
    </div>
  )
}
