import { X } from 'lucide-react'
import { Dialog as Radix } from 'radix-ui'
import { Fragment, type ReactNode, type SyntheticEvent, useState } from 'react'
import { create } from 'zustand'
import { messageOf } from '@shared/errors'
import { Button, IconButton } from './button'
import { TextInput } from './inputs'
import type { MenuItem } from './menu'
import { Notice } from './notice'

const useDialog = create<{ node?: ReactNode; count: number }>(() => ({ count: 0 }))

/** One dialog is open at a time. */
export const showDialog = (node: ReactNode): void => useDialog.setState(({ count }) => ({ node, count: count + 1 }))
export const closeDialog = (): void => useDialog.setState({ node: undefined })

export function DialogHost(): ReactNode {
  const { node, count } = useDialog()
  return <Fragment key={count}>{node}</Fragment>
}

interface DialogProps {
  title: string
  width?: number
  /** Enter submits. The dialog closes when `run` resolves, and shows the error when it rejects. */
  submit?: { label: string; run: () => unknown; isDisabled?: boolean; isDangerous?: boolean }
  /** Shown at the left of the footer. */
  footer?: ReactNode
  /** Buttons in the place of `submit`, for a dialog that closes itself. */
  actions?: ReactNode
  closeLabel?: string
  onClose?: () => void
  children: ReactNode
}

export function Dialog(props: DialogProps): ReactNode {
  const { title, width = 560, submit, footer, actions, closeLabel, onClose = closeDialog, children } = props
  const [error, setError] = useState<string>()
  const [isBusy, setBusy] = useState(false)
  const run = async (event: SyntheticEvent): Promise<void> => {
    event.preventDefault()
    if (!submit || submit.isDisabled || isBusy) return
    const { count } = useDialog.getState()
    setBusy(true)
    try {
      await submit.run()
      // The action may have opened another dialog, which must stay open.
      if (useDialog.getState().count === count) onClose()
    } catch (cause) {
      setError(messageOf(cause))
    }
    setBusy(false)
  }
  return (
    <Radix.Root open onOpenChange={onClose}>
      <Radix.Portal>
        <Radix.Overlay className="overlay" />
        <Radix.Content
          asChild
          aria-describedby={undefined}
          onInteractOutside={(event) => (submit || actions) && event.preventDefault()}
        >
          <form
            className="stack dialog"
            style={{ width }}
            onSubmit={run}
            onKeyDown={(event) => event.key === 'Enter' && (event.ctrlKey || event.metaKey) && run(event)}
          >
            <Radix.Title className="ellipsis">{title}</Radix.Title>
            <div className="dialog-body stack">{children}</div>
            {error && <Notice tone="bad">{error}</Notice>}
            <div className="row">
              {footer}
              <span className="spacer" />
              <Button onClick={onClose}>{closeLabel ?? (submit ? 'Cancel' : 'Close')}</Button>
              {actions}
              {submit && (
                <Button
                  type="submit"
                  look={submit.isDangerous ? 'danger' : 'primary'}
                  disabled={submit.isDisabled || isBusy}
                >
                  {submit.label}
                </Button>
              )}
            </div>
            <IconButton icon={X} label="Close dialog" className="icon dialog-close" tabIndex={-1} onClick={onClose} />
          </form>
        </Radix.Content>
      </Radix.Portal>
    </Radix.Root>
  )
}

export function confirm(title: string, message: string, label: string, run: () => unknown): void {
  showDialog(
    <Dialog title={title} width={440} submit={{ label, run, isDangerous: true }}>
      <p>{message}</p>
    </Dialog>,
  )
}

interface TextQuestion {
  title: string
  label: string
  hint?: string
  initial?: string
  action: string
  run: (text: string) => unknown
}

export function AskForText({ title, label, hint, initial = '', action, run }: TextQuestion): ReactNode {
  const [text, setText] = useState(initial)
  return (
    <Dialog
      title={title}
      width={460}
      submit={{ label: action, run: () => run(text.trim()), isDisabled: text.trim() === '' }}
    >
      <TextInput label={label} hint={hint} value={text} onChange={setText} />
    </Dialog>
  )
}

export const askForText = (question: TextQuestion): void => showDialog(<AskForText {...question} />)

/** A menu item that asks for a text before it acts. */
export const askingItem = (label: string, question: TextQuestion): MenuItem => ({
  label,
  run: () => askForText(question),
})
