import { Button, Divider, Group, NativeSelect } from "@mantine/core";
import { useEffect, useState } from "react";
import { createSearchParams, Link, NavigationType, useNavigate, useNavigationType } from "react-router";
import { $api, api, type Schemas } from "@/api/client";
import { useStartJob } from "@/api/jobs";
import { defineWords } from "@/language";
import { Panel } from "@/parts/layout";
import { ErrorState } from "@/parts/states";
import { TablePreview, usePreview } from "@/parts/TablePreview";
import { ModelChoice } from "./ModelChoice";
import { useWords } from "./words";

const useOwnWords = defineWords({
  by: ["Grade", "判定对象"],
  eachRow: ["Each row", "每一行"],
  meansOf: (header: string) => [`The means of each “${header}”`, `按“${header}”分组的均值`],
  grade: ["Grade the table", "开始判定"],
});

export type TableRequest = Schemas["TableGradesRequest"];

/** The address holds the file and every correction, so a reload or the back button loses none. */
export const tableAddress = (request: TableRequest) =>
  `/liability?${createSearchParams({ table: JSON.stringify(request) })}`;

export function TableGrading({ addressed }: { addressed: string }) {
  const [w, own] = [useWords(), useOwnWords()];
  const navigate = useNavigate();
  // Corrections can come faster than the address changes, so it only follows them, unless the user changed it.
  const [request, setRequest] = useState<TableRequest>(() => JSON.parse(addressed));
  const following = useNavigationType() === NavigationType.Replace;
  useEffect(() => void (following || setRequest(JSON.parse(addressed))), [following, addressed]);
  function change(changed: Partial<TableRequest>) {
    setRequest({ ...request, ...changed });
    void navigate(tableAddress({ ...request, ...changed }), { replace: true });
  }
  const file = $api.useQuery("get", "/v1/files/{file_id}", {
    params: { path: { file_id: request.table.file_id } },
  }).data;
  const preview = usePreview(request.table, "indices");
  const grading = useStartJob(() => api.POST("/v1/liability/table-grades", { body: request }));
  const named =
    preview.data?.columns.filter(({ key }) => key === "seam" || key === "sample").map(({ header }) => header) ?? [];
  const groupings = [...named, ...(preview.data?.other_columns ?? [])].map((header) => ({
    value: header,
    label: own.meansOf(header),
  }));
  return (
    <Panel
      title={file?.name ?? "…"}
      actions={
        <Button component={Link} to="/liability" variant="default" size="xs">
          {w.otherFile}
        </Button>
      }
    >
      <Group align="flex-end" gap="sm">
        <NativeSelect
          size="xs"
          maw={280}
          label={own.by}
          value={request.settings?.by ?? ""}
          data={[{ value: "", label: own.eachRow }, ...groupings]}
          onChange={({ target }) => change({ settings: { ...request.settings, by: target.value || null } })}
        />
        <ModelChoice value={request.model_id} onChange={(model_id) => change({ model_id })} />
        <Button size="xs" disabled={!preview.data} loading={grading.isPending} onClick={() => grading.mutate()}>
          {own.grade}
        </Button>
      </Group>
      <ErrorState error={grading.error} />
      <Divider />
      <TablePreview layout="indices" table={request.table} onChange={(table) => change({ table })} />
    </Panel>
  );
}
