/** What `check` declares, so that a server shows it what it shows to a host. */
import { APP_MIME_TYPE, UI_EXTENSION } from '@shared/apps'

export const CHECK_CAPABILITIES = JSON.stringify({ extensions: { [UI_EXTENSION]: { mimeTypes: [APP_MIME_TYPE] } } })
