import { Badge, Group, type BadgeProps } from "@mantine/core";
import { memo } from "react";
import { Stat } from "@/parts/layout";
import { GRADES, type Grade } from "./indices";
import { useWords } from "./words";

const LOOKS = { strong: ["red", "▲"], weak: ["yellow", "◆"], none: ["teal", "●"] } as const;

export const GradeBadge = memo(({ grade, ...rest }: { grade: Grade | null } & BadgeProps) => {
  const w = useWords();
  const [color, sign] = grade ? LOOKS[grade] : ["gray", "?"];
  return (
    <Badge variant="light" color={color} leftSection={<span aria-hidden>{sign}</span>} {...rest}>
      {grade ? w.grades[grade] : w.noGrade}
    </Badge>
  );
});

export function GradeCounts({ counts }: { counts: Record<string, number> }) {
  const w = useWords();
  const count = (name: string) => (counts[name] ?? 0).toLocaleString("en");
  return (
    <Group gap={40} style={{ rowGap: 8 }}>
      {GRADES.map((grade) => (
        <Stat key={grade} label={w.grades[grade]}>
          {count(grade)}
        </Stat>
      ))}
      {!!counts.no_grade && <Stat label={w.noGrade}>{count("no_grade")}</Stat>}
      <Stat label={w.review}>{count("review")}</Stat>
    </Group>
  );
}
