/** All that can be done on the screen as it stands, for the command palette. */
import { useEffect } from 'react'

export interface Action {
  label: string
  /** Other names that find this action. */
  names?: string
  hint: string
  run: () => unknown
}

const offers = new Set<Action[]>()

/** Offers actions that are not on screen as buttons, such as those in a closed menu. */
export function usePaletteActions(actions: Action[]): void {
  useEffect(() => {
    offers.add(actions)
    return () => {
      offers.delete(actions)
    }
  }, [actions])
}

const CONTROLS = '#root :is(.button:not([aria-haspopup]), .link, .starts button, [role=tab], .check input):enabled'

function actionOf(control: HTMLElement): Action {
  const isTab = control.role === 'tab'
  const otherHint = control instanceof HTMLInputElement ? 'switch' : 'action'
  const words = (control.closest('label') ?? control).innerText.replace(/\s*(?:Ctrl|⌘) ↵$|\n[^]*/, '')
  return {
    label: control.ariaLabel ?? words.trim(),
    hint: isTab ? 'tab' : otherHint,
    // A tab is chosen by taking the focus.
    run: () => (isTab ? control.focus() : control.click()),
  }
}

/** A label that several controls share, as in the rows of a list, would not say which is meant, so it is left out. */
export function screenActions(): Action[] {
  const controls = [...document.querySelectorAll<HTMLElement>(CONTROLS)].filter((control) => control.checkVisibility())
  const byLabel = Map.groupBy(controls.map(actionOf), ({ label, hint }) => `${label} ${hint}`)
  return [...[...byLabel.values()].filter(({ length }) => length <= 2).map(([first]) => first!), ...[...offers].flat()]
}
