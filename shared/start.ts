/** With this switch, the app says on stderr when its window has loaded, so that `open` can tell a start from a death. */
export const ANNOUNCE_SWITCH = 'announce-window'
export const WINDOW_IS_OPEN = 'The window is open.'
