import { perform } from '../operations'
import { contextOf } from './context'
import { collectSooner } from './heap'
import { exitCodeOf, type ExitCode } from './output'
import { printReport, type ReportOptions, writeReports } from './reports'
import { foldersIn, type SurroundingsOptions } from './surroundings'

interface Options extends ReportOptions, Pick<SurroundingsOptions, 'mapFolder'> {
  notifications?: boolean
}

export async function diff(before: string, after: string, options: Options): Promise<ExitCode> {
  collectSooner()
  const { notifications } = options
  const report = await perform('diff', { before, after, notifications, folders: foldersIn(options) }, contextOf())
  await printReport(report, options)
  await writeReports([report], report.verdict, options)
  return exitCodeOf(report.verdict)
}
