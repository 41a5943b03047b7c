import { Text } from "@mantine/core";
import { useMemo, useState } from "react";
import { api, type Schemas } from "@/api/client";
import { useList } from "@/api/queries";
import { DownloadMenu } from "@/parts/ExportMenu";
import { saveReply } from "@/parts/save";
import { ErrorState, Loading } from "@/parts/states";
import { useCommonWords } from "@/parts/words";
import { GradedRows } from "./GradedRows";
import { useSourceWords } from "./sourceWords";
import { useWords } from "./words";

const keyOf = (row: Schemas["BatchRow"]) => row.key;
const NONE: never[] = [];

/** One batch's results, or else each key's newest as of the batch `asOf`. */
export function SourceRows({ sourceId, batchId, asOf }: { sourceId: string; batchId?: string; asOf?: string }) {
  const [w, common] = [useSourceWords(), useCommonWords()];
  const { reconstruction } = useWords();
  const [onlyReview, setOnlyReview] = useState(false);
  const path = { source_id: sourceId };
  const filter = { batch_id: batchId, review: onlyReview || undefined };
  const rows = useList(["source rows", sourceId, filter, asOf], (page) =>
    api.GET("/v1/liability/sources/{source_id}/results", { params: { path, query: { ...page, ...filter } } }),
  );
  const naming = useMemo(() => [{ header: w.key, value: keyOf }], [w]);
  const choices = (["xlsx", "csv"] as const).map((format) => [
    common.formats[format],
    () =>
      saveReply(
        api.GET("/v1/liability/sources/{source_id}/export", {
          params: { path, query: { ...filter, format } },
          parseAs: "blob",
        }),
        `results.${format}`,
      ),
  ]);
  return (
    <>
      <ErrorState error={rows.error} retry={rows.refetch} />
      <GradedRows
        name={batchId ? w.ofBatch : w.newest}
        rows={rows.data ?? NONE}
        more={rows.more}
        naming={naming}
        keyOf={keyOf}
        modelOf={(row) => row.model_id}
        onOnlyReview={setOnlyReview}
        actions={
          <DownloadMenu size="compact-xs" choices={Object.fromEntries(choices)}>
            {w.exportAll}
          </DownloadMenu>
        }
      />
      {!rows.data && !rows.error && <Loading height={60} />}
      <Text size="xs" c="dimmed">
        {reconstruction}
      </Text>
    </>
  );
}
