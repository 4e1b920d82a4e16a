import { type ReactNode, useState } from 'react'
import { defaultsOf } from '@shared/form/sample'
import { type JsonText, member, objectText, quote, stringAt } from '@shared/json/text'
import { isWebUrl } from '@shared/url'
import { call } from '../../bridge'
import { Button } from '../../ui/button'
import { Notice } from '../../ui/notice'
import { Tabs } from '../../ui/tabs'
import { entryOfJson } from '../form/entry'
import { FORM_VIEWS, type FormView, SchemaForm, useForm } from '../form/schema-form'
import type { AnsweringProps } from './answering'

export function Elicitation({ params, answer }: AnsweringProps): ReactNode {
  const reply = (action: string, content?: JsonText): void =>
    answer({ result: objectText({ action: quote(action), content }) })
  const message = <p className="description">{stringAt(params, 'message')?.slice(0, 10_000)}</p>
  const refusals = (
    <>
      <Button onClick={() => reply('decline')}>Decline</Button>
      <Button onClick={() => reply('cancel')}>Cancel</Button>
    </>
  )
  if (stringAt(params, 'mode') !== 'url') {
    const schema = member(params, 'requestedSchema') ?? '{}'
    return (
      <FormMode schema={schema} message={message} refusals={refusals} accept={(content) => reply('accept', content)} />
    )
  }
  const url = stringAt(params, 'url') ?? ''
  const host = isWebUrl(url) ? new URL(url).host : undefined
  return (
    <>
      <div className="scroll padded stack">
        {message}
        <pre className="quoted">{url.slice(0, 4000)}</pre>
        {host ? (
          <p>
            This opens <strong>{host}</strong> in your browser.
          </p>
        ) : (
          <Notice tone="warn">This is no http or https address, so it is not opened.</Notice>
        )}
        {host?.includes('xn--') && (
          <Notice tone="warn">The host has non-ASCII letters, which can imitate another name.</Notice>
        )}
      </div>
      <div className="bar footer wrap">
        <Button look="primary" disabled={!host} onClick={() => call('links.open', url).then(() => reply('accept'))}>
          Open and accept
        </Button>
        <Button onClick={() => reply('accept')}>Accept only</Button>
        {refusals}
      </div>
    </>
  )
}

interface FormModeProps {
  schema: JsonText
  message: ReactNode
  refusals: ReactNode
  accept: (content: JsonText) => void
}

function FormMode({ schema, message, refusals, accept }: FormModeProps): ReactNode {
  const [entry, setEntry] = useState(() => entryOfJson(defaultsOf(schema)))
  const [view, setView] = useState<FormView>('Form')
  const form = useForm(schema, entry)
  const submit = async (anyway?: boolean): Promise<void> => {
    const text = await form.submit(anyway)
    if (text !== undefined) accept(text)
  }
  return (
    <>
      <SchemaForm form={form} view={view} onChange={setEntry}>
        {message}
      </SchemaForm>
      <div className="bar footer">
        <Button look="primary" onClick={() => submit()}>
          Accept
        </Button>
        {form.isRefused && <Button onClick={() => submit(true)}>Send anyway</Button>}
        {refusals}
        <span className="spacer" />
        <Tabs label="Answer" tabs={FORM_VIEWS} value={view} onChange={setView} />
      </div>
    </>
  )
}
