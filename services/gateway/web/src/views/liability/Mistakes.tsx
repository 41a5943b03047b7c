import { SimpleGrid } from "@mantine/core";
import type { Schemas } from "@/api/client";
import { wordFor } from "@/language";
import { DataTable } from "@/parts/DataTable";
import { useModelWords } from "./modelWords";
import { useWords } from "./words";

/** Which grades and which rows a method gets wrong when they are held out. */
export function Mistakes({ method, scores }: { method: string; scores: Schemas["Training"]["validation"] }) {
  const [w, own] = [useWords(), useModelWords()];
  const grades = scores.classes.map((grade) => wordFor(w.grades, grade));
  return (
    <SimpleGrid cols={{ base: 1, md: 2 }}>
      <DataTable
        name={own.confusion(method)}
        rows={grades.map((_, known) => known)}
        columns={[
          { header: own.known, value: (known) => grades[known] },
          ...grades.map((grade, called) => ({
            header: own.called(grade),
            decimals: 0,
            value: (known: number) => scores.confusion[known]?.[called],
          })),
        ]}
      />
      <DataTable
        name={own.misses}
        rows={scores.misses}
        height={200}
        columns={[
          { header: own.file, width: 120, value: (miss) => miss.file },
          { header: w.row, width: 50, decimals: 0, value: (miss) => miss.row },
          { header: own.known, width: 80, value: (miss) => wordFor(w.grades, miss.grade) },
          { header: own.missed, width: 70, decimals: 0, value: (miss) => miss.missed },
          { header: own.unflagged, width: 90, decimals: 0, value: (miss) => miss.unflagged },
        ]}
      />
    </SimpleGrid>
  );
}
