import { type ReactNode, useState } from 'react'
import { countOf } from '@shared/format'
import type { RunRequest } from '@shared/ipc/replay'
import { describeRule } from '@shared/replay'
import { call } from '../../bridge'
import { closeDialog, Dialog, showDialog } from '../../ui/dialog'
import { Notice } from '../../ui/notice'
import { useLoaded } from '../../ui/use-loaded'
import { goTo } from '../shell/place'
import { changeRules, showTab } from './store'

export const learnRules = (request: RunRequest): void => showDialog(<LearnDialog request={request} />)

function LearnDialog({ request }: { request: RunRequest }): ReactNode {
  const { path } = request
  const { value: rules, error, isCurrent } = useLoaded(path, () => call('replay.learn', request))
  const [leftOut, setLeftOut] = useState<ReadonlySet<number>>(new Set())
  const taken = rules?.filter((_, at) => !leftOut.has(at)) ?? []
  const add = async (): Promise<void> => {
    await changeRules(path, { addRules: taken })
    showTab(path, 'Rules')
    goTo({ kind: 'session', path })
  }
  const close = (): void => {
    if (!isCurrent) void call('replay.resume', path, 'stop')
    closeDialog()
  }
  return (
    <Dialog
      title="Learn what varies"
      width={680}
      onClose={close}
      submit={
        rules?.length
          ? { label: `Add ${countOf(taken.length, 'rule')}`, run: add, isDisabled: taken.length === 0 }
          : undefined
      }
    >
      {!isCurrent && (
        <p className="row">
          <progress aria-label="Learning" /> Running the session twice against {request.server.name}…
        </p>
      )}
      {error && <Notice tone="bad">{error}</Notice>}
      {rules && (
        <p>
          {rules.length > 0
            ? 'These values changed between two runs, or are clocks. What both runs agree on is a real change, and gets no rule.'
            : 'Nothing varies by itself, so no rule is needed.'}
        </p>
      )}
      {rules?.slice(0, 500).map((rule, at) => (
        <label key={at} className="row">
          <input
            type="checkbox"
            checked={!leftOut.has(at)}
            onChange={() => setLeftOut(leftOut.symmetricDifference(new Set([at])))}
          />
          <pre>{describeRule(rule)}</pre>
        </label>
      ))}
    </Dialog>
  )
}
