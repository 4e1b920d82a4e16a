import { X } from 'lucide-react'
import { Dialog as Radix } from 'radix-ui'
import { Fragment, type ReactNode, useState } from 'react'
import { create } from 'zustand'
import { messageOf } from '@shared/errors'
import { Button, IconButton } from './button'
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
  /** More for the footer, on its left. */
  footer?: ReactNode
  onClose?: () => void
  children: ReactNode
}

export function Dialog({
  title,
  width = 560,
  submit,
  footer,
  onClose = closeDialog,
  children,
}: DialogProps): ReactNode {
  const [error, setError] = useState<string>()
  const [isBusy, setBusy] = useState(false)
  const run = async (): Promise<void> => {
    if (!submit || submit.isDisabled || isBusy) return
    const { count } = useDialog.getState()
    setBusy(true)
    try {
      await submit.run()
      // It may have opened the next dialog.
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
          onInteractOutside={(event) => submit && event.preventDefault()}
        >
          <form
            className="dialog"
            style={{ width }}
            onSubmit={(event) => (event.preventDefault(), void run())}
            onKeyDown={(event) =>
              event.key === 'Enter' && (event.ctrlKey || event.metaKey) && (event.preventDefault(), void run())
            }
          >
            <Radix.Title className="ellipsis">{title}</Radix.Title>
            <div className="dialog-body stack">{children}</div>
            {error && <Notice tone="bad">{error}</Notice>}
            <div className="row">
              {footer}
              <span className="spacer" />
              <Button onClick={onClose}>{submit ? 'Cancel' : 'Close'}</Button>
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

function AskForText({ title, label, hint, initial = '', action, run }: TextQuestion): ReactNode {
  const [text, setText] = useState(initial)
  return (
    <Dialog
      title={title}
      width={460}
      submit={{ label: action, run: () => run(text.trim()), isDisabled: text.trim() === '' }}
    >
      <Labelled label={label} hint={hint}>
        <input className="input" value={text} onChange={(event) => setText(event.target.value)} />
      </Labelled>
    </Dialog>
  )
}

export const askForText = (question: TextQuestion): void => showDialog(<AskForText {...question} />)

export function Labelled({ label, hint, children }: { label: string; hint?: string; children: ReactNode }): ReactNode {
  return (
    <div className="labelled">
      <label>
        <span>{label}</span>
        {children}
      </label>
      {hint && <small className="muted">{hint}</small>}
    </div>
  )
}
