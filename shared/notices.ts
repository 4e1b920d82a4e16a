/** The build writes the licences of all that it bundles here. Each begins with this line, and then its title. */
export const NOTICES_FILE = 'out/THIRD-PARTY-NOTICES.txt'
export const NOTICE_START = `\n${'#'.repeat(100)}\n`
