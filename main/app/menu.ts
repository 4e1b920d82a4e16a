import { Menu, type MenuItemConstructorOptions } from 'electron'
import type { Events } from '@shared/ipc'
import { emit } from './window'

/** The page handles the keys itself, so they are only shown here. */
function item(label: string, choice: Events['menu.chosen'], accelerator?: string): MenuItemConstructorOptions {
  return { label, accelerator, registerAccelerator: false, click: () => emit('menu.chosen', choice) }
}

export function setMenu(): void {
  const isMac = process.platform === 'darwin'
  const file: MenuItemConstructorOptions[] = [
    item('Open Config or Session…', 'open', 'CmdOrCtrl+O'),
    item('Add Server…', 'add-server'),
    item('Find My Servers', 'find-servers'),
    { type: 'separator' },
    item('Settings…', 'settings', 'CmdOrCtrl+,'),
    { type: 'separator' },
    { role: isMac ? 'close' : 'quit' },
  ]
  Menu.setApplicationMenu(
    Menu.buildFromTemplate([
      ...(isMac ? [{ role: 'appMenu' as const }] : []),
      { label: '&File', submenu: file },
      { role: 'editMenu' },
      { role: 'viewMenu' },
      { role: 'windowMenu' },
      { role: 'help', submenu: [item('Keys', 'keys'), item('Third-Party Notices', 'notices')] },
    ]),
  )
}
