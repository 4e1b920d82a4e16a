import { type ReactNode, useEffect, useRef, useState } from 'react'
import Plot from 'uplot'
import 'uplot/dist/uPlot.min.css'
import { onSchemeChange, themeColor } from './color-scheme'

export interface ChartProps {
  label: string
  /** Milliseconds since the epoch if `xLabel` is absent. */
  xs: number[]
  xLabel?: string
  /** Lines differ in their dashes as well as in their colour. */
  lines: Array<{ label: string; color: 'accent' | 'violet' | 'bad'; ys: Array<number | undefined> }>
  format: (value: number) => string
}

const HEIGHT = 150

const colorOf = (name: string) => (): string => themeColor(name)

function optionsOf({ xLabel, lines, format }: ChartProps, width: number): Plot.Options {
  const axis = {
    stroke: colorOf('muted'),
    font: '11px "Inter Variable"',
    grid: { stroke: colorOf('line'), width: 1 },
    ticks: { show: false },
  }
  const clock = (time: number): string => new Date(time).toLocaleTimeString('en-GB')
  const formatX = xLabel ? String : clock
  const shown = (as: (value: number) => string) => (_plot: Plot, value: number | null) =>
    typeof value === 'number' ? as(value) : '–'
  const steps = [1, 2, 5, 10, 30, 60, 300, 900, 3600, 21_600, 86_400]
  return {
    width,
    height: HEIGHT,
    legend: { markers: { stroke: (_plot, at) => `var(--${lines[at - 1]?.color})` } },
    cursor: { y: false, drag: { x: false } },
    scales: {
      x: { time: false, range: (_plot, least, most) => [least - (xLabel ? 0 : 1000), most + (xLabel ? 1 : 1000)] },
      y: { range: (_plot, _least, most) => [0, most * 1.1 || 1] },
    },
    axes: [
      {
        ...axis,
        size: 24,
        space: 80,
        incrs: xLabel ? [1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, 5000] : steps.map((seconds) => seconds * 1000),
        values: (_plot, ticks) => ticks.map(formatX),
      },
      { ...axis, size: 58, values: (_plot, ticks) => ticks.map(format) },
    ],
    series: [
      { label: xLabel ?? 'Time', value: shown(formatX) },
      ...lines.map(({ label, color }, at) => ({
        label,
        stroke: colorOf(color),
        width: 1.5,
        dash: at > 0 ? [4, 3] : undefined,
        points: { fill: colorOf(color) },
        value: shown(format),
      })),
    ],
  }
}

export function Chart(props: ChartProps): ReactNode {
  const { label, xs, lines } = props
  const [first] = useState(props)
  const box = useRef<HTMLDivElement>(null)
  const plot = useRef<Plot>(undefined)
  useEffect(() => {
    const element = box.current!
    const made = new Plot(optionsOf(first, element.clientWidth), undefined, element)
    plot.current = made
    const observer = new ResizeObserver(() => made.setSize({ width: element.clientWidth, height: HEIGHT }))
    observer.observe(element)
    const stopListening = onSchemeChange(() => made.redraw())
    return () => {
      observer.disconnect()
      stopListening()
      made.destroy()
    }
  }, [first])
  useEffect(() => plot.current?.setData([xs, ...lines.map(({ ys }) => ys)]), [xs, lines])
  return (
    <figure className="chart" aria-label={label}>
      <figcaption className="ellipsis">{label}</figcaption>
      <div ref={box} />
    </figure>
  )
}
