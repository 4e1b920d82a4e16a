import { type ReactNode, useEffect, useState } from 'react'
import { countOf } from '@shared/format'
import type { RunRequest } from '@shared/ipc/replay'
import { CONNECTION_STEP } from '@shared/replay'
import { CONNECTION_TITLE, describePlace, describeRule, describeUnlinked } from '@shared/replay-words'
import { call } from '../../bridge'
import { closeDialog, Dialog, showDialog } from '../../ui/dialog'
import { toggled } from '../../ui/fields'
import { Checkbox } from '../../ui/inputs'
import { Notice } from '../../ui/notice'
import { goTo } from '../../ui/place'
import { useLoaded } from '../../ui/use-loaded'
import { changeRules, showTab } from './store'

export const learnRules = (request: RunRequest): void => showDialog(<LearnDialog request={request} />)

const stepName = (step: number): string => (step === CONNECTION_STEP ? CONNECTION_TITLE : `step ${step}`)

function LearnDialog({ request }: { request: RunRequest }): ReactNode {
  const { path } = request
  const { value: learned, error, isCurrent } = useLoaded(path, () => call('replay.learn', request))
  const { rules, runs = 0, changed = [] } = learned ?? {}
  const [leftOut, setLeftOut] = useState<number[]>([])
  const taken = rules?.filter((_, at) => !leftOut.includes(at)) ?? []
  const differing = changed.slice(0, 20).map(stepName).join(', ')
  const add = async (): Promise<void> => {
    await changeRules(path, { addRules: taken, learned: true })
    showTab(path, 'Rules')
    goTo({ kind: 'session', path })
  }
  // With no rule to accept or decline, the session is marked as learned at once.
  const needsNone = rules?.length === 0
  useEffect(() => {
    if (needsNone) void changeRules(path, { addRules: [], learned: true })
  }, [needsNone, path])
  const close = (): void => {
    if (!isCurrent) void call('replay.resume', path, 'stop')
    closeDialog()
  }
  return (
    <Dialog
      title="Learn what varies"
      width={680}
      onClose={close}
      submit={rules && { label: taken.length > 0 ? `Add ${countOf(taken.length, 'rule')}` : 'Done', run: add }}
    >
      {!isCurrent && (
        <p className="row">
          <progress aria-label="Learning" /> Running the session at least twice against {request.server.name}…
        </p>
      )}
      {error && <Notice tone="bad">{error}</Notice>}
      {rules && (
        <p>
          {rules.length > 0
            ? `These varied between ${runs} runs, or follow the clock. All else in the same texts is still compared.`
            : `Nothing new varied between ${runs} runs, so no rule is needed.`}{' '}
          From now on, no id is taken on trust.
        </p>
      )}
      {changed.length > 0 && (
        <Notice tone="warn">These still differ from the session, and no rule excuses them: {differing}.</Notice>
      )}
      {rules?.slice(0, 500).map((rule, at) => (
        <Checkbox key={at} checked={!leftOut.includes(at)} onChange={() => setLeftOut(toggled(leftOut, at))}>
          <pre>
            {describeRule(rule)}
            {rule.rule === 'link' && (
              <span className="muted">{rule.to?.slice(0, 10).map((place) => `\n  ${describePlace(place)}`)}</span>
            )}
          </pre>
        </Checkbox>
      ))}
      {learned && learned.unlinked.length > 0 && <pre className="muted">{describeUnlinked(learned).join('\n')}</pre>}
    </Dialog>
  )
}
