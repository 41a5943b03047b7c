import { Button, Checkbox, Divider, Group, NativeSelect, NumberInput, SegmentedControl } from "@mantine/core";
import { useState } from "react";
import { $api, api, type Schemas } from "@/api/client";
import { useStartJob } from "@/api/jobs";
import { choicesOf } from "@/language";
import { FileDrop } from "@/parts/FileDrop";
import { FollowJob } from "@/parts/JobProgress";
import { JobTable } from "@/parts/JobTable";
import { May, Panel } from "@/parts/layout";
import { ErrorState } from "@/parts/states";
import { TablePreview } from "@/parts/TablePreview";
import ComparisonResult from "./ComparisonResult";
import { useModelWords } from "./modelWords";
import { useWords } from "./words";

function StudyForm() {
  const [w, own] = [useWords(), useModelWords()];
  const [rows, setRows] = useState("published");
  const [dropped, setDropped] = useState<Schemas["TableRef"]>();
  const [chosen, setChosen] = useState<Schemas["Labels"]>({});
  const [repeats, setRepeats] = useState<string | number>(10);
  const [method, setMethod] = useState<keyof typeof w.methods>("monotone");
  const [table, labels] = rows === "own" ? [dropped, chosen] : [undefined, {}];
  const settings = { ...labels, repeats: Number(repeats) || 10 };
  const studies = {
    compare: () => api.POST("/v1/liability/comparisons", { body: { table, settings } }),
    describe: () => api.POST("/v1/liability/descriptions", { body: { table, settings: labels } }),
    train: () => api.POST("/v1/liability/trainings", { body: { table, settings: { ...settings, method } } }),
  };
  const starting = useStartJob((study: keyof typeof studies) => studies[study]());
  const button = (study: keyof typeof studies, variant = "default") => (
    <Button
      size="xs"
      variant={variant}
      disabled={rows === "own" && !table}
      loading={starting.isPending && starting.variables === study}
      onClick={() => starting.mutate(study)}
    >
      {own[study]}
    </Button>
  );
  return (
    <Panel title={own.title} hint={own.hint}>
      <Group align="flex-end" gap="sm">
        <SegmentedControl
          size="xs"
          value={rows}
          onChange={setRows}
          data={choicesOf({ published: own.published, own: own.own })}
        />
        <NumberInput
          size="xs"
          w={70}
          label={own.repeats}
          min={1}
          max={100}
          allowDecimal={false}
          value={repeats}
          onChange={setRepeats}
        />
        {button("compare", "filled")}
        {button("describe")}
        <Group align="flex-end" gap="xs" ml="auto">
          <NativeSelect
            size="xs"
            label={own.toTrain}
            data={choicesOf(w.methods)}
            value={method}
            onChange={({ target }) => setMethod(target.value as typeof method)}
          />
          {button("train")}
        </Group>
      </Group>
      <ErrorState error={starting.error} />
      {rows === "own" && <FileDrop label={own.drop} onFiles={([file]) => setDropped({ file_id: file!.id })} />}
      {table && (
        <>
          <Group align="flex-end">
            <NativeSelect
              size="xs"
              label={own.numerals}
              data={choicesOf(own.directions)}
              value={chosen.numerals ?? ""}
              onChange={({ target }) =>
                setChosen({ ...chosen, numerals: (target.value || null) as typeof chosen.numerals })
              }
            />
            <Checkbox
              size="xs"
              pb={6}
              label={own.withPublished}
              checked={chosen.with_published ?? false}
              onChange={({ target }) => setChosen({ ...chosen, with_published: target.checked })}
            />
          </Group>
          <Divider />
          <TablePreview layout="indices" table={table} onChange={setDropped} />
        </>
      )}
    </Panel>
  );
}

export default function Comparing() {
  const query = { kind: "liability.compare", status: "succeeded", limit: 1 } as const;
  const newest = $api.useQuery("get", "/v1/jobs", { params: { query } }).data?.items[0];
  return (
    <>
      <May>
        <StudyForm />
      </May>
      <Panel>
        <JobTable kind="liability.compare" height={164} />
      </Panel>
      {newest && (
        <FollowJob<Schemas["Comparison"]> id={newest.id}>
          {(result, job) => <ComparisonResult job={job} result={result} />}
        </FollowJob>
      )}
    </>
  );
}
