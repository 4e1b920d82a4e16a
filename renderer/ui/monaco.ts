/** Monaco with JSON and YAML alone. It is large, so only `editor.tsx` imports this, and lazily. */
import { editor, KeyCode, KeyMod, Range, Uri } from 'monaco-editor/editor'
// oxlint-disable-next-line import/default -- the bundler supplies the export
import EditorWorker from 'monaco-editor/editor/editor.worker?worker'
import 'monaco-editor/editor/browser/coreCommands'
import 'monaco-editor/features/bracketMatching/register'
import 'monaco-editor/features/clipboard/register'
import 'monaco-editor/features/codeEditor/register'
import 'monaco-editor/features/codicon/register'
import 'monaco-editor/features/contextmenu/register'
import 'monaco-editor/features/diffEditor/register'
import 'monaco-editor/features/find/register'
import 'monaco-editor/features/folding/register'
import 'monaco-editor/features/format/register'
import 'monaco-editor/features/hover/register'
import 'monaco-editor/features/linesOperations/register'
import 'monaco-editor/features/snippet/register'
import 'monaco-editor/editor/contrib/suggest/browser/suggestController'
import 'monaco-editor/features/toggleTabFocusMode/register'
import 'monaco-editor/features/wordOperations/register'
// oxlint-disable-next-line import/default -- the bundler supplies the export
import JsonWorker from 'monaco-editor/language/json/json.worker?worker'
import { jsonDefaults } from 'monaco-editor/languages/features/json/register'
import 'monaco-editor/languages/definitions/yaml/register'
import type { JsonText } from '@shared/json/text'
import { DARK_SCHEME, onSchemeChange, themeColor } from './color-scheme'

export type Language = 'json' | 'yaml' | 'plaintext'

Object.assign(self, {
  MonacoEnvironment: {
    getWorker: (_id: string, label: string) => new (label === 'json' ? JsonWorker : EditorWorker)(),
  },
})

function applyTheme(): void {
  editor.defineTheme('wirescope', {
    base: DARK_SCHEME.matches ? 'vs-dark' : 'vs',
    inherit: true,
    rules: [
      { token: 'string.key.json', foreground: themeColor('accent') },
      { token: 'string.value.json', foreground: themeColor('ok') },
      { token: 'type.yaml', foreground: themeColor('accent') },
      { token: 'string.yaml', foreground: themeColor('text') },
      { token: 'number.yaml', foreground: themeColor('warn') },
      { token: 'comment.yaml', foreground: themeColor('muted') },
      { token: 'keyword.yaml', foreground: themeColor('violet') },
      { token: 'number.json', foreground: themeColor('warn') },
      { token: 'keyword.json', foreground: themeColor('violet') },
    ],
    colors: {
      'editor.background': themeColor('bg'),
      'editor.foreground': themeColor('text'),
      'editorLineNumber.foreground': themeColor('muted'),
      'editorLineNumber.activeForeground': themeColor('text'),
      'editorLineNumber.dimmedForeground': themeColor('muted'),
      'diffEditor.insertedLineBackground': themeColor('bg-ok'),
      'diffEditor.removedLineBackground': themeColor('bg-bad'),
      'diffEditor.insertedTextBackground': `${themeColor('ok')}19`,
      'diffEditor.removedTextBackground': `${themeColor('bad')}19`,
    },
  })
  editor.setTheme('wirescope')
}
applyTheme()
onSchemeChange(applyTheme)
void document.fonts.load('12px "JetBrains Mono Variable"').then(editor.remeasureFonts)

// These keys belong to the window: run, and the palette.
editor.addKeybindingRules(
  [KeyCode.Enter, KeyCode.KeyK].map((key) => ({ keybinding: KeyMod.CtrlCmd | key, command: null })),
)
jsonDefaults.setModeConfiguration({ ...jsonDefaults.modeConfiguration, colors: false, documentSymbols: false })

const OPTIONS: editor.IEditorOptions = {
  // The editor holds only what the user typed, so it adds no closing bracket or quote.
  autoClosingBrackets: 'never',
  autoClosingQuotes: 'never',
  autoSurround: 'never',
  automaticLayout: true,
  fixedOverflowWidgets: true,
  fontFamily: '"JetBrains Mono Variable", ui-monospace, monospace',
  fontSize: 12,
  guides: { indentation: false },
  lineDecorationsWidth: 2,
  lineHeight: 18,
  lineNumbers: 'off',
  minimap: { enabled: false },
  overviewRulerLanes: 0,
  padding: { top: 8, bottom: 8 },
  quickSuggestions: { other: true, strings: true },
  renderLineHighlight: 'none',
  scrollbar: { alwaysConsumeMouseWheel: false, useShadows: false, verticalScrollbarSize: 10 },
  scrollBeyondLastLine: false,
  stickyScroll: { enabled: false },
  unusualLineTerminators: 'off',
  wordWrap: 'on',
}

const idleEditors: editor.IStandaloneCodeEditor[] = []

/** Editors are slow to create, so they are lent out and taken back. */
export function borrowEditor(parent: HTMLElement, options: editor.IEditorOptions): editor.IStandaloneCodeEditor {
  const lent = idleEditors.pop() ?? editor.create(document.createElement('div'), { ...OPTIONS, model: null })
  parent.append(lent.getContainerDomNode())
  lent.updateOptions(options)
  lent.layout()
  return lent
}

export function returnEditor(lent: editor.IStandaloneCodeEditor): void {
  lent.setModel(null)
  lent.getContainerDomNode().remove()
  idleEditors.push(lent)
}

let diffEditor: editor.IStandaloneDiffEditor | undefined

/** There is one diff editor, shown wherever it was last asked for. */
export function placeDiffEditor(parent: HTMLElement): editor.IStandaloneDiffEditor {
  diffEditor ??= editor.createDiffEditor(document.createElement('div'), {
    ...OPTIONS,
    readOnly: true,
    renderOverviewRuler: false,
    renderGutterMenu: false,
    ignoreTrimWhitespace: false,
    useInlineViewWhenSpaceIsLimited: false,
  })
  parent.append(diffEditor.getContainerDomNode())
  diffEditor.getOriginalEditor().updateOptions({ ariaLabel: 'Before' })
  diffEditor.getModifiedEditor().updateOptions({ ariaLabel: 'After' })
  diffEditor.layout()
  return diffEditor
}

const schemas = new Map<string, unknown>()
let modelCount = 0

function publishSchemas(): void {
  jsonDefaults.setDiagnosticsOptions({
    validate: true,
    comments: 'error',
    enableSchemaRequest: false,
    schemaRequest: 'ignore',
    schemas: Array.from(schemas, ([uri, schema]) => ({ uri: `${uri}.schema`, fileMatch: [uri], schema })),
  })
}
publishSchemas()

export function createModel(text: string, language: Language, schema?: JsonText): editor.ITextModel {
  const uri = Uri.parse(`wirescope://model/${++modelCount}`)
  const model = editor.createModel(text, language, uri)
  model.updateOptions({
    tabSize: 2,
    bracketColorizationOptions: { enabled: false, independentColorPoolPerBracketType: false },
  })
  if (schema !== undefined) {
    // Parsed for hints and squiggles only: nothing from this copy is sent.
    schemas.set(uri.toString(), JSON.parse(schema))
    publishSchemas()
    model.onWillDispose(() => schemas.delete(uri.toString()))
  }
  return model
}

/** Changes only the span that differs, so the cursor stays where it is and the change can be undone. */
export function replaceText(model: editor.ITextModel, text: string): void {
  const old = model.getValue()
  const shorter = Math.min(old.length, text.length)
  let start = 0
  while (start < shorter && old[start] === text[start]) start++
  let tail = 0
  while (tail < shorter - start && old.at(-tail - 1) === text.at(-tail - 1)) tail++
  const range = Range.fromPositions(model.getPositionAt(start), model.getPositionAt(old.length - tail))
  model.pushStackElement()
  model.pushEditOperations(null, [{ range, text: text.slice(start, text.length - tail) }], () => null)
  // An edit cannot split a surrogate pair or change the line endings, so the whole text is set then.
  if (model.getValue() !== text) model.setValue(text)
}
