import { type ReactNode, useMemo, useState } from 'react'
import { countOf, oneLine } from '@shared/format'
import { describeFault, type ImportedServer, type ImportFault, type ImportSource } from '@shared/import'
import type { Incoming, Preview } from '@shared/ipc/servers'
import { call } from '../../bridge'
import { Button } from '../../ui/button'
import { Dialog } from '../../ui/dialog'
import { Checkbox, Select } from '../../ui/inputs'
import { Notice, Notices } from '../../ui/notice'
import { goTo } from '../../ui/place'
import { useLoaded } from '../../ui/use-loaded'
import { ServerFacts } from '../client/server-facts'
import { transportName } from '../client/status'
import { loadServers } from '../client/store'
import { useSecretStorage } from '../secrets/storage'

interface Choice {
  isLeftOut?: boolean
  reading?: number
  replace?: boolean
}

const SHOWN_AT_FIRST = 100
const STANDINGS = { new: ['new', 'ok'], changed: ['changed', 'warn'], duplicate: ['already saved', ''] } as const

export function ImportPreview({ sources, children }: { sources: ImportSource[]; children?: ReactNode }): ReactNode {
  const found = useMemo(() => sources.flatMap(({ result }) => ('servers' in result ? result.servers : [])), [sources])
  const [choices, setChoices] = useState<Record<number, Choice | undefined>>({})
  const [shown, setShown] = useState(SHOWN_AT_FIRST)
  const incoming = found.map(({ readings }, at): Incoming => ({
    server: (readings[choices[at]?.reading ?? 0] ?? readings[0]).server,
    replace: choices[at]?.replace,
  }))
  const { value: previews, error } = useLoaded(JSON.stringify(choices), () =>
    found.length > 0 ? call('servers.preview', incoming) : undefined,
  )
  const taken = [...incoming.keys()].filter((at) => !choices[at]?.isLeftOut && previews?.[at]?.standing !== 'duplicate')
  const storage = useSecretStorage(taken.some((at) => previews?.[at]?.hasSecrets))

  const add = async (): Promise<void> => {
    await storage.commit()
    const chosen = incoming.filter((_, at) => taken.includes(at))
    const [first] = await call('servers.add', chosen)
    await loadServers()
    if (first) goTo({ kind: 'server', id: first.id })
  }
  const submit = {
    label: `Add ${countOf(taken.length, 'server')}`,
    run: add,
    isDisabled: !previews || taken.length === 0,
  }
  const positions = new Map(found.slice(0, shown).map((server, at) => [server, at]))
  return (
    <Dialog
      title={found.length > 0 ? 'Import servers' : 'Nothing was imported'}
      width={760}
      submit={found.length > 0 ? submit : undefined}
      footer={found.length > 0 && <small className="muted">Nothing starts until you connect it.</small>}
    >
      {error && <Notice tone="bad">{error}</Notice>}
      {sources.map(({ name, host, result }, number) => (
        <section key={number} className="stack gap-8 import-source">
          <h3 className="row">
            {host && <span className="badge">{host}</span>}
            <span className="mono muted">{name}</span>
          </h3>
          {'fault' in result ? (
            <Fault fault={result.fault} />
          ) : (
            <>
              <Notices tone="warn" texts={result.warnings.slice(0, 20)} />
              {result.servers.length + result.skipped.length + result.warnings.length === 0 && (
                <Notice tone="info">It lists no servers.</Notice>
              )}
              {result.servers.map((server) => {
                const at = positions.get(server) ?? -1
                const preview = previews?.[at]
                const choose = (change: Choice): void => setChoices({ ...choices, [at]: { ...choices[at], ...change } })
                return (
                  preview && (
                    <Entry key={at} found={server} preview={preview} choice={choices[at] ?? {}} choose={choose} />
                  )
                )
              })}
              <Notices
                tone="warn"
                texts={result.skipped.slice(0, shown).map((one) => `“${oneLine(one.name)}” was skipped. ${one.reason}`)}
              />
            </>
          )}
        </section>
      ))}
      {found.length > shown && (
        <Button onClick={() => setShown(shown + 5 * SHOWN_AT_FIRST)}>
          Show more: {countOf(found.length - shown, 'server')} left
        </Button>
      )}
      {storage.notice}
      {children}
    </Dialog>
  )
}

interface EntryProps {
  found: ImportedServer
  preview: Preview
  choice: Choice
  choose: (change: Choice) => void
}

function Entry({ found, preview: { standing, server }, choice, choose }: EntryProps): ReactNode {
  const [word, tone] = STANDINGS[standing]
  const given = found.readings[0].server.name
  return (
    <div className="card stack gap-6 import-entry" role="group" aria-label={given}>
      <div className="row">
        <Checkbox
          checked={!choice.isLeftOut && standing !== 'duplicate'}
          disabled={standing === 'duplicate'}
          onChange={(isOn) => choose({ isLeftOut: !isOn })}
        >
          <strong>{oneLine(server.name, 80)}</strong>
        </Checkbox>
        <span className={`badge ${tone}`}>{word}</span>
        {server.disabled && <span className="badge">disabled there</span>}
        <span className="spacer" />
        {standing === 'changed' && (
          <Select
            className="fit"
            aria-label="What to do"
            value={choice.replace ? 'replace' : 'add'}
            options={{ add: 'Keep both', replace: 'Replace the saved one' }}
            onChange={(what) => choose({ replace: what === 'replace' })}
          />
        )}
        {found.readings.length > 1 ? (
          <Select
            className="fit"
            aria-label="Reading"
            value={String(choice.reading ?? 0)}
            options={found.readings.map(({ label }, at) => [String(at), label] as const)}
            onChange={(at) => choose({ reading: Number(at) })}
          />
        ) : (
          <small className="muted">{transportName(server)}</small>
        )}
      </div>
      <ServerFacts server={server} />
      <Notices tone="warn" texts={found.warnings} />
    </div>
  )
}

function Fault({ fault }: { fault: ImportFault }): ReactNode {
  return (
    <>
      <Notice tone="bad">{describeFault(fault)}</Notice>
      {fault.excerpt && (
        <div className="quoted excerpt mono">
          {fault.excerpt.map(({ line, text }) => (
            <div key={line} className={line === fault.line ? 'at-fault' : ''}>
              <span className="muted">{String(line).padStart(4)} </span>
              {line === fault.line ? <Marked text={text} at={(fault.column ?? 1) - 1} /> : text}
            </div>
          ))}
        </div>
      )}
    </>
  )
}

function Marked({ text, at }: { text: string; at: number }): ReactNode {
  return (
    <>
      {text.slice(0, at)}
      <mark>{text[at] ?? ' '}</mark>
      {text.slice(at + 1)}
    </>
  )
}
