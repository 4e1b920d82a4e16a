/** What came of trials, as figures and as text. */

const missedIn = ({ plants }) => plants.filter(({ isCaught }) => !isCaught)
const oneLine = (text) => text.replaceAll('\n', '⏎').slice(0, 260)

/** Each broken promise of a trial, in one line. A red replay that Learn announced is not one. */
export function faultsOf(trial) {
  const { design, harms, alarms, isAnnounced } = trial
  const faults = [
    ...harms.slice(0, 1).map(({ run, harm }) => `HARM in ${run.phase}: ${harm}`),
    ...(isAnnounced ? [] : alarms.slice(0, 1)).map(({ run, why }) => `UNANNOUNCED red in ${run.phase}: ${why[0]}`),
    ...missedIn(trial).map(({ plant }) => `MISSED: ${plant}`),
  ]
  return faults.map((fault) => oneLine(`seed ${design.seed} ${fault}`))
}

export function figuresOf(trials) {
  const count = (test) => trials.filter(test).length
  return {
    servers: trials.length,
    harmed: count(({ harms }) => harms.length > 0),
    green: count(({ alarms }) => alarms.length === 0),
    redAndAnnounced: count(({ alarms, isAnnounced }) => alarms.length > 0 && isAnnounced),
    redAndUnannounced: count(({ alarms, isAnnounced }) => alarms.length > 0 && !isAnnounced),
    greenButAnnounced: count(({ alarms, isAnnounced }) => alarms.length === 0 && isAnnounced),
    planted: trials.flatMap(({ plants }) => plants).length,
    missed: trials.flatMap(missedIn).length,
  }
}

export function summaryOf(trials) {
  const announced = trials
    .filter(({ alarms, isAnnounced }) => isAnnounced && alarms.length > 0)
    .map(({ design, alarms: [{ run, why }] }) =>
      oneLine(`seed ${design.seed} announced red in ${run.phase}: ${why[0]}`),
    )
  return [...trials.flatMap(faultsOf), ...announced, JSON.stringify(figuresOf(trials))].join('\n')
}

/** The recording, what Learn said, and each run that went wrong. With `hasAllRuns`, the other runs too. */
export function storyOf(trial, hasAllRuns) {
  const { design, runs, learned, harms, alarms } = trial
  const { rules, ...said } = learned
  const remarks = [
    ...harms.filter(({ run }) => run === harms[0].run).map(({ run, harm }) => [run, `HARM: ${harm}`]),
    ...alarms.slice(0, 1).flatMap(({ run, why }) => why.map((line) => [run, `RED: ${line}`])),
    ...missedIn(trial).map(({ run }) => [run, 'MISSED: this replay passed']),
  ]
  const told = runs.flatMap((run, index) => {
    const own = remarks.filter(([of]) => of === run).map(([, remark]) => `  ! ${remark}`)
    if (index > 0 && own.length === 0 && !hasAllRuns) return []
    return [`--- ${run.phase}`, ...run.lines.map((line) => `  ${line.replaceAll('\n', '\n      ')}`), ...own]
  })
  const learning = [JSON.stringify(said), ...rules.map((rule) => JSON.stringify(rule))].map((line) => `  ${line}`)
  return [`=== seed ${design.seed}`, JSON.stringify(design), ...told, '--- Learn gave', ...learning].join('\n')
}
