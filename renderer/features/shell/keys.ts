import { useEffect } from 'react'
import { on } from '../../bridge'
import { isTyping, useCommandKey } from '../../ui/use-key'
import { editServer } from '../config/editor'
import { findServers, pickFiles } from '../import/open'
import { showSettings } from '../settings/dialog'
import { showKeys } from './keys-dialog'
import { showNotices } from './notices-dialog'
import { showPalette } from './palette'

export function useWindowKeys(): void {
  useCommandKey('k', showPalette)
  useCommandKey(',', () => void showSettings())
  useCommandKey('o', () => void pickFiles())
  useEffect(() => {
    const listener = (event: KeyboardEvent): void =>
      void (event.key === '?' && !isTyping(event) && !document.querySelector('.dialog') && showKeys())
    window.addEventListener('keydown', listener)
    return () => window.removeEventListener('keydown', listener)
  }, [])
}

on(
  'menu.chosen',
  (choice) =>
    void {
      open: pickFiles,
      'add-server': editServer,
      'find-servers': findServers,
      keys: showKeys,
      notices: showNotices,
      settings: showSettings,
    }[choice](),
)
