import { type ReactNode, useState } from 'react'
import { call } from '../../bridge'
import { Notice } from '../../ui/notice'
import { useLoaded } from '../../ui/use-loaded'

const UNSTORED = 'Do not store them: read them from the config file, or ask, when connecting'
/** For values that were typed, which no config file holds. */
export const UNTIL_QUIT = 'Do not store them: keep them until Wirescope quits, then ask again'
const IN_A_FILE = 'Store them unencrypted, in a file that only I can read'

/** Says where secrets will go. With no keychain it offers the choice, which `commit` makes. */
export function useSecretStorage(
  hasSecrets: boolean,
  unstored = UNSTORED,
): { notice: ReactNode; commit(): Promise<void> } {
  const { value: storage, isCurrent } = useLoaded(String(hasSecrets), () =>
    hasSecrets ? call('secrets.keeping') : undefined,
  )
  const [picked, setPicked] = useState<'file' | 'none'>()
  const choice = picked ?? (storage === 'file' ? 'file' : 'none')
  const isKnown = hasSecrets && isCurrent
  const mustChoose = isKnown && storage !== 'keychain'
  const commit = async (): Promise<void> => (mustChoose ? call('secrets.choose', choice) : undefined)
  const choices = (
    <Notice tone="warn">
      <div role="radiogroup" aria-label="Where to keep secrets">
        There are secrets here, and this computer has no keychain to keep them in.
        {(['none', 'file'] as const).map((value) => (
          <label key={value} className="row">
            <input type="radio" checked={choice === value} onChange={() => setPicked(value)} />
            {value === 'none' ? unstored : IN_A_FILE}
          </label>
        ))}
      </div>
    </Notice>
  )
  const inKeychain = <small className="muted">Secrets are kept under a key in your system’s keychain.</small>
  return { commit, notice: isKnown && (mustChoose ? choices : inKeychain) }
}
