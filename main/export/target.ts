import { realpath } from 'node:fs/promises'
import { extname } from 'node:path'
import { UserError } from '@shared/errors'

const FORMATS = {
  session: { title: 'a session', endings: ['jsonl', 'ndjson'] },
  har: { title: 'a HAR file', endings: ['har', 'json'] },
  spans: { title: 'OpenTelemetry spans', endings: ['json', 'jsonl', 'ndjson'] },
}

/** Any other ending promises nothing about what is in the file. */
const NAMES_A_FORMAT =
  /^(?:jsonl?|ndjson|json[5c]|har|x?html?|[ct]sv|xml|te?xt|pdf|ya?ml|toml|md|sarif|rtf|od[st]|(?:xls|doc|ppt)x?|png|jpe?g|gif|svg|zip|t?gz|tar|bz2|xz|zst|7z|db|sql|sqlite3?|parquet|pcap(?:ng)?|saz|pb|[cm]?[jt]s|py|sh)$/

/** Refuses a target that is the session itself, or whose name says that it holds another format. */
export async function checkTarget(session: string, target: string, format: keyof typeof FORMATS): Promise<void> {
  if ((await realpath(target).catch(() => target)) === (await realpath(session).catch(() => undefined)))
    throw new UserError('A session is never edited. Export it under another name.')
  const { title, endings } = FORMATS[format]
  const ending = extname(target).slice(1).toLowerCase()
  if (NAMES_A_FORMAT.test(ending) && !endings.includes(ending))
    throw new UserError(
      `${target} is named as a .${ending} file, but would hold ${title}. ` +
        'An export is a session (.jsonl), a HAR file (.har), a scenario (.wirescope.yaml), or OpenTelemetry spans (--otlp, as .json).',
    )
}
