import { type ReactNode, useState } from 'react'
import { contentBlocks } from '@shared/content'
import { syntaxProblem } from '@shared/form/draft'
import { sampleOf } from '@shared/form/sample'
import { compactJson, prettyJson } from '@shared/json/format'
import { elements, type JsonText, member, objectText, quote, stringAt, withMembers } from '@shared/json/text'
import { printJson, tryParseJson } from '@shared/json/value'
import { call } from '../../bridge'
import { Button } from '../../ui/button'
import { askForText } from '../../ui/dialog'
import { TextArea } from '../../ui/inputs'
import { JsonTree } from '../../ui/json-tree'
import { Menu, type MenuItem } from '../../ui/menu'
import { useLoaded } from '../../ui/use-loaded'
import { useSettings } from '../settings/store'
import type { AnsweringProps } from './answering'

const SUBJECT = 'sampling'
const REJECTION = '{"code":-1,"message":"User rejected sampling request"}'

const resultOf = (content: JsonText, stopReason: string): JsonText =>
  objectText({ role: quote('assistant'), content, model: quote('wirescope'), stopReason: quote(stopReason) })

const BLANK_RESULT = prettyJson(resultOf(objectText({ type: quote('text'), text: quote('') }), 'endTurn'))

function toolUse(tool: JsonText): JsonText {
  const input = printJson(sampleOf(tryParseJson(member(tool, 'inputSchema') ?? '{}') ?? true))
  return resultOf(
    `[${objectText({ type: quote('tool_use'), id: quote(`call_${crypto.randomUUID().slice(0, 8)}`), name: member(tool, 'name'), input })}]`,
    'toolUse',
  )
}

export function Sampling({ serverId, params, answer }: AnsweringProps): ReactNode {
  /** Both views edit this one text, so neither loses what was typed in the other. */
  const [result, setResult] = useState(BLANK_RESULT)
  const [wantsJson, setWantsJson] = useState(false)
  const setJson = (json: string): void => {
    setResult(json)
    setWantsJson(true)
  }
  const [saves, setSaves] = useState(0)
  const { value: memory } = useLoaded(String(saves), () => call('memory.read', serverId, SUBJECT))
  const problem = syntaxProblem(result)
  const text = problem ? undefined : stringAt(result, 'content', 'text')
  const isJson = wantsJson || text === undefined
  const setText = (next: string): void => {
    const content = withMembers(member(result, 'content') ?? '{}', { text: quote(next) })
    setResult(prettyJson(withMembers(result, { content })))
  }
  const tools = elements(member(params, 'tools')).slice(0, 200)
  const system = stringAt(params, 'systemPrompt')
  const model = useSettings(({ settings }) => settings?.model)
  const [isAsking, setAsking] = useState(false)
  const askModel = async (): Promise<void> => {
    setAsking(true)
    setJson(prettyJson(await call('model.sample', params ?? '{}').finally(() => setAsking(false))))
  }
  const keep = async (name: string): Promise<void> => {
    await call('memory.change', serverId, SUBJECT, { save: name, text: compactJson(result) })
    setSaves(saves + 1)
  }
  const draftItem = (label: string, draft: () => JsonText): MenuItem => ({
    label,
    run: () => setJson(prettyJson(draft())),
  })
  const toolItems = tools.map((tool) => draftItem(stringAt(tool, 'name') ?? '', () => toolUse(tool)))
  const savedItems = (memory?.saved ?? []).map((saved) => draftItem(saved.name, () => saved.text))
  const askForName = (): void => askForText({ title: 'Save this answer', label: 'Name', action: 'Save', run: keep })
  const saveItem = { label: 'Save this answer…', isDisabled: problem !== undefined, run: askForName }
  return (
    <>
      <div className="scroll padded stack blocks" tabIndex={0}>
        {system && <Turn who="system" blocks={[objectText({ text: quote(system) })]} />}
        {elements(member(params, 'messages'))
          .slice(-50)
          .map((message, at) => (
            <Turn key={at} who={stringAt(message, 'role') ?? ''} blocks={contentBlocks(message)} />
          ))}
        <details>
          <summary>Settings{tools.length > 0 && ' and tools'}</summary>
          <JsonTree text={withMembers(params, { messages: undefined, systemPrompt: undefined })} />
        </details>
      </div>
      <div className="padded">
        <TextArea
          label={isJson ? 'The whole result' : 'Answer as the model'}
          hint={problem}
          style={{ minHeight: 64, maxHeight: 150 }}
          aria-invalid={problem !== undefined}
          value={isJson ? result : text}
          onChange={isJson ? setJson : setText}
        />
      </div>
      <div className="bar footer wrap">
        <Button look="primary" disabled={problem !== undefined} onClick={() => answer({ result: compactJson(result) })}>
          Answer
        </Button>
        <Button onClick={() => answer({ error: REJECTION })}>Reject</Button>
        {model && (
          <Button disabled={isAsking} title={`${model.name} drafts the answer. You still send it.`} onClick={askModel}>
            {isAsking ? 'Asking…' : 'Ask the model'}
          </Button>
        )}
        <span className="spacer" />
        {tools.length > 0 && <Menu look="quiet" label="Use a tool" items={toolItems} />}
        <Button
          look="quiet"
          aria-pressed={isJson}
          disabled={text === undefined}
          title={text === undefined ? 'Only a result with one text block can be shown as plain text.' : undefined}
          onClick={() => setWantsJson(!isJson)}
        >
          JSON
        </Button>
        <Menu look="quiet" label="Saved answers" items={[...savedItems, saveItem]} />
      </div>
    </>
  )
}

function Turn({ who, blocks }: { who: string; blocks: JsonText[] }): ReactNode {
  return (
    <div className="stack block">
      <small className="muted">{who.slice(0, 40)}</small>
      {blocks.slice(0, 50).map((part, at) => {
        const [text, data, mimeType = ''] = ['text', 'data', 'mimeType'].map((key) => stringAt(part, key))
        if (text !== undefined) return <pre key={at}>{text.slice(0, 20_000)}</pre>
        if (data !== undefined && /^image\/[\w+.-]+$/.test(mimeType))
          return <img key={at} src={`data:${mimeType};base64,${data}`} alt="The server’s image" />
        return <JsonTree key={at} text={withMembers(part, { data: data && '"…"' })} />
      })}
    </div>
  )
}
