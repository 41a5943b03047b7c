import { IconGavel } from "@tabler/icons-react";
import { useMemo, useState } from "react";
import type { Schemas } from "@/api/client";
import { formatTime } from "@/format";
import { defineWords } from "@/language";
import { DataTable } from "@/parts/DataTable";
import { Panel } from "@/parts/layout";
import { Empty, Loaded } from "@/parts/states";
import { GradeBadge } from "./GradeBadge";
import { indexColumns } from "./indices";
import { RulingNote } from "./RulingNote";
import { latestRulings, useRulings } from "./rulings";
import { useWords } from "./words";

const useOwnWords = defineWords({
  title: ["Rulings", "裁定记录"],
  stands: ["Stands", "现行有效"],
  when: ["Ruled at", "裁定时间"],
  none: ["No rulings yet", "暂无裁定"],
  hint: [
    "Choose a row in a result to rule on it. A ruling stands beside the model's grade for as long as the row's indices stay the same.",
    "在判定结果中选择一行即可作出裁定。只要该行指数不变，裁定就会与模型等级并列显示。",
  ],
});

function Listed({ stored }: { stored: Schemas["StoredRuling"][] }) {
  const [w, own] = [useWords(), useOwnWords()];
  const rulings = useMemo(() => stored.map(({ ruling }) => ruling), [stored]);
  const standing = useMemo(() => new Set(latestRulings(stored).values()), [stored]);
  const [clicked, setClicked] = useState<Schemas["Ruling"]>();
  const chosen = clicked ?? rulings[0]!;
  return (
    <>
      <DataTable
        name={own.title}
        rows={rulings}
        onRowClick={setClicked}
        isSelected={(each) => each === chosen}
        columns={[
          { header: w.sample, value: (each) => each.key },
          ...indexColumns((each: Schemas["Ruling"]) => each),
          {
            header: w.modelGrade,
            value: (each) => each.model_grade && w.grades[each.model_grade],
            render: (each) => <GradeBadge grade={each.model_grade} />,
          },
          {
            header: w.ruling,
            value: (each) => w.grades[each.grade],
            render: (each) => <GradeBadge grade={each.grade} />,
          },
          { header: own.stands, width: 68, value: (each) => standing.has(each) },
          { header: w.reason, width: 200, value: (each) => each.reason },
          { header: w.ruledBy, value: (each) => each.ruled_by },
          { header: own.when, width: 156, value: (each) => formatTime(each.ruled_at) },
        ]}
      />
      <RulingNote ruling={chosen} name={chosen.key} />
    </>
  );
}

export default function RulingList() {
  const own = useOwnWords();
  return (
    <Panel>
      <Loaded query={useRulings()} empty={<Empty icon={IconGavel} title={own.none} hint={own.hint} />}>
        {(stored) => <Listed stored={stored} />}
      </Loaded>
    </Panel>
  );
}
