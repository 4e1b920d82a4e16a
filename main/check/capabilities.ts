/** What `check` declares, so that a server shows it what it shows to a host. */
import { APP_MIME_TYPE, UI_EXTENSION } from '@shared/apps'

/**
 * Sampling, elicitation and roots are left out. They make a server offer more tools too, but it would then ask for
 * things that `check` cannot give, and roots would change which files a probe may reach.
 */
export const CHECK_CAPABILITIES = JSON.stringify({ extensions: { [UI_EXTENSION]: { mimeTypes: [APP_MIME_TYPE] } } })
