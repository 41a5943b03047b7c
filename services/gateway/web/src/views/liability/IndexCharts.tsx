import { SimpleGrid } from "@mantine/core";
import { useMemo } from "react";
import { formatNumber } from "@/format";
import { defineWords } from "@/language";
import { axis, Chart, COLOURS, type EChartsOption } from "@/parts/Chart";
import { GRADES, labelOf, SYMBOLS, UNITS, type Index, type Row } from "./indices";
import { useWords } from "./words";

const useOwnWords = defineWords({
  against: (y: string, x: string) => [`${y} against ${x}, with the limits`, `${y} 与 ${x} 的分布及界限`],
});

const LIMITS = { dt_ms: [50, 500], wet: [2, 5], ke: [1.5, 5], rc_mpa: [7, 14] };
const LOOKS = { strong: [COLOURS.red, "triangle"], weak: [COLOURS.amber, "diamond"], none: [COLOURS.green, "circle"] };

type Props = { rows: readonly Row[]; nameOf: (row: Row) => string | null };

function Scatter({ rows, nameOf, x, y }: Props & { x: Index; y: Index }) {
  const [w, own] = [useWords(), useOwnWords()];
  const option = useMemo((): EChartsOption => {
    const drawn = rows.filter((row) => row[x] && row[y]);
    const logAxis = (index: Index) => ({
      ...axis(SYMBOLS[index], UNITS[index]),
      type: "log" as const,
      splitLine: { show: false },
      min: ({ min }: { min: number }) => 10 ** Math.floor(Math.log10(Math.min(min || Infinity, LIMITS[index][0]!))),
      max: ({ max }: { max: number }) => 10 ** Math.ceil(Math.log10(Math.max(max || 0, LIMITS[index][1]!))),
    });
    const byGrade = GRADES.map((grade) => drawn.filter((row) => row.grade === grade));
    return {
      legend: { data: GRADES.map((grade) => w.grades[grade]) },
      grid: { left: 56, right: 36, top: 48, bottom: 44 },
      xAxis: logAxis(x),
      yAxis: logAxis(y),
      tooltip: {
        formatter(point) {
          const row = Array.isArray(point) ? undefined : byGrade[point.seriesIndex!]?.[point.dataIndex];
          return row
            ? `${nameOf(row) ?? row.row}\n${labelOf(x)}: ${formatNumber(row[x])}\n${labelOf(y)}: ${formatNumber(row[y])}`
            : "";
        },
      },
      series: [
        ...GRADES.map((grade, at) => ({
          type: "scatter" as const,
          name: w.grades[grade],
          color: LOOKS[grade][0],
          symbol: LOOKS[grade][1],
          symbolSize: drawn.length > 2000 ? 3 : 10,
          large: true,
          data: byGrade[at]!.map((row) => [row[x]!, row[y]!]),
        })),
        {
          type: "scatter",
          markLine: {
            silent: true,
            symbol: "none",
            lineStyle: { color: COLOURS.grey },
            data: [...LIMITS[x].map((xAxis) => ({ xAxis })), ...LIMITS[y].map((yAxis) => ({ yAxis }))],
          },
        },
      ],
    };
  }, [rows, nameOf, x, y, w]);
  return <Chart name={own.against(SYMBOLS[y], SYMBOLS[x])} option={option} />;
}

export function IndexCharts(props: Props) {
  return (
    <SimpleGrid cols={{ base: 1, sm: 2 }} spacing="xl">
      <Scatter {...props} x="dt_ms" y="rc_mpa" />
      <Scatter {...props} x="wet" y="ke" />
    </SimpleGrid>
  );
}
