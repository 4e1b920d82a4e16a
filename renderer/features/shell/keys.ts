import { on } from '../../bridge'
import { isTyping, useCommandKey, useWindowEvent } from '../../ui/use-key'
import { editServer } from '../config/editor'
import { findServers, pickFiles } from '../import/open'
import { showSettings } from '../settings/dialog'
import { showKeys } from './keys-dialog'
import { showNotices } from './notices-dialog'
import { showPalette } from './palette'

export function useWindowKeys(): void {
  useCommandKey('k', showPalette)
  useCommandKey(',', showSettings)
  useCommandKey('o', () => pickFiles())
  useWindowEvent('keydown', (event) => {
    if (event.key === '?' && !isTyping(event) && !document.querySelector('.dialog')) showKeys()
  })
}

const MENU_ACTIONS = {
  open: pickFiles,
  'add-server': editServer,
  'find-servers': findServers,
  keys: showKeys,
  notices: showNotices,
  settings: showSettings,
}

on('menu.chosen', (choice) => MENU_ACTIONS[choice]())
