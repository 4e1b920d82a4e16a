import type { editor } from 'monaco-editor/editor'
import { type ReactNode, useEffect, useEffectEvent, useRef } from 'react'
import { create } from 'zustand'
import type { JsonText } from '@shared/json/text'
import type * as Monaco from './monaco'

const useLibrary = create<{ monaco?: typeof Monaco }>(() => ({}))

function useMonaco(): typeof Monaco | undefined {
  useEffect(() => {
    void import('./monaco').then((monaco) => useLibrary.setState({ monaco }))
  }, [])
  return useLibrary((state) => state.monaco)
}

interface EditorProps {
  label: string
  text: string
  language?: Monaco.Language
  /** A JSON Schema, for completion and hints. */
  schema?: JsonText
  /** Without `onChange`, the text is read-only. */
  onChange?: (text: string) => void
}

/** Fills the free space of a flex column. */
export function Editor({ label, text, language = 'json', schema, onChange }: EditorProps): ReactNode {
  const monaco = useMonaco()
  const host = useRef<HTMLDivElement>(null)
  const model = useRef<editor.ITextModel>(undefined)
  const isReplacing = useRef(false)
  const readOnly = onChange === undefined
  const currentText = useEffectEvent(() => text)
  const report = useEffectEvent((typed: string) => onChange?.(typed))

  useEffect(() => {
    if (!monaco || !host.current) return
    const lent = monaco.borrowEditor(host.current, {
      ariaLabel: label,
      readOnly,
      tabFocusMode: true,
      lineNumbers: language === 'yaml' ? 'on' : 'off',
    })
    const created = monaco.createModel(currentText(), language, schema)
    created.onDidChangeContent(() => isReplacing.current || report(created.getValue()))
    lent.setModel(created)
    model.current = created
    return () => {
      monaco.returnEditor(lent)
      created.dispose()
      model.current = undefined
    }
  }, [monaco, label, language, readOnly, schema])

  useEffect(() => {
    if (!monaco || !model.current || model.current.getValue() === text) return
    isReplacing.current = true
    if (readOnly) model.current.setValue(text)
    else monaco.replaceText(model.current, text)
    isReplacing.current = false
  }, [monaco, readOnly, text])

  return <div ref={host} className="editor" role="group" aria-label={label} />
}

export function DiffEditor({ before, after }: { before: JsonText; after: JsonText }): ReactNode {
  const monaco = useMonaco()
  const host = useRef<HTMLDivElement>(null)

  useEffect(() => {
    if (!monaco || !host.current) return
    const diff = monaco.placeDiffEditor(host.current)
    const original = monaco.createModel(before, 'json')
    const modified = monaco.createModel(after, 'json')
    diff.setModel({ original, modified })
    diff.revealFirstDiff()
    return () => {
      diff.setModel(null)
      original.dispose()
      modified.dispose()
    }
  }, [monaco, before, after])

  return <div ref={host} className="editor" role="group" aria-label="Differences" />
}
