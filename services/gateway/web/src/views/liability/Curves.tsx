import { Button, Divider, Group, NativeSelect, NumberInput, Table, Text, TextInput } from "@mantine/core";
import { useState } from "react";
import { api, type Schemas } from "@/api/client";
import { useStartJob } from "@/api/jobs";
import type { StoredFile } from "@/api/upload";
import { withUnit } from "@/format";
import { FileDrop } from "@/parts/FileDrop";
import { JobTable } from "@/parts/JobTable";
import { May, Panel } from "@/parts/layout";
import { ErrorState } from "@/parts/states";
import { asLoadLog, TablePreview } from "@/parts/TablePreview";
import { useCurveWords } from "./curveWords";
import { SYMBOLS } from "./indices";
import { uploadRows } from "./lists";
import { useWords } from "./words";

type Listed = { file: StoredFile; group: string; index: string };

async function submit(curves: Listed[], first: Schemas["TableRef"], shape: Schemas["Shape"]) {
  const curve = asLoadLog(first);
  if (curves.length === 1) return api.POST("/v1/liability/indices", { body: { curve, shape } });
  // Two files may share a name, so the list gives each its place too.
  const named = curves.map(({ file }, at) => ({ file_id: file.id, name: `${at + 1}/${file.name}` }));
  const rows = curves.map(({ file, group, index }, at) => ({
    specimen: file.name,
    curve: named[at]!.name,
    group,
    index,
  }));
  const table = { file_id: (await uploadRows(rows, "curves.csv")).id };
  return api.POST("/v1/liability/group-indices", {
    body: { table, curves: named, by: "group", shape, options: curve.options },
  });
}

function CurveForm({ files, onLeave }: { files: StoredFile[]; onLeave: () => void }) {
  const [w, own] = [useWords(), useCurveWords()];
  const [curves, setCurves] = useState(files.map((file): Listed => ({ file, group: "A", index: "" })));
  const [first, setFirst] = useState<Schemas["TableRef"]>({ file_id: files[0]!.id });
  const [sizes, setSizes] = useState<Record<string, string | number>>({});
  const shape = Object.fromEntries(
    Object.entries(sizes).map(([key, size]) => [key, size === "" ? null : Number(size)]),
  );
  const computing = useStartJob(() => submit(curves, first, shape));
  const purposes = [{ value: "", label: own.any }, ...Object.values(SYMBOLS), "KE, RC"];
  return (
    <Panel
      title={files.length > 1 ? own.title : files[0]!.name}
      hint={own.sizeHint}
      actions={
        <Button variant="default" size="xs" onClick={onLeave}>
          {w.otherFile}
        </Button>
      }
    >
      <Group align="flex-end" gap="sm">
        {Object.entries(own.sizes).map(([key, label]) => (
          <NumberInput
            key={key}
            size="xs"
            w={150}
            min={0}
            label={withUnit(label, "mm")}
            value={sizes[key] ?? ""}
            onChange={(size) => setSizes({ ...sizes, [key]: size })}
          />
        ))}
        <Button size="xs" loading={computing.isPending} onClick={() => computing.mutate()}>
          {own.compute}
        </Button>
      </Group>
      <ErrorState error={computing.error} />
      {curves.length > 1 && (
        <>
          <Table maw={720} verticalSpacing={3}>
            <Table.Thead>
              <Table.Tr>
                {[own.curve, w.group, own.testedFor].map((header) => (
                  <Table.Th key={header}>{header}</Table.Th>
                ))}
              </Table.Tr>
            </Table.Thead>
            <Table.Tbody>
              {curves.map((curve, at) => (
                <Table.Tr key={at}>
                  <Table.Td className="wraps">{curve.file.name}</Table.Td>
                  <Table.Td>
                    <TextInput
                      size="xs"
                      aria-label={`${w.group}: ${curve.file.name}`}
                      value={curve.group}
                      onChange={({ target }) => setCurves(curves.with(at, { ...curve, group: target.value }))}
                    />
                  </Table.Td>
                  <Table.Td>
                    <NativeSelect
                      size="xs"
                      aria-label={`${own.testedFor}: ${curve.file.name}`}
                      data={purposes}
                      value={curve.index}
                      onChange={({ target }) => setCurves(curves.with(at, { ...curve, index: target.value }))}
                    />
                  </Table.Td>
                </Table.Tr>
              ))}
            </Table.Tbody>
          </Table>
          <Text size="sm" c="dimmed">
            {own.firstOnly(files[0]!.name)}
          </Text>
        </>
      )}
      <Divider />
      <TablePreview layout="load-log" table={first} onChange={setFirst} />
    </Panel>
  );
}

export default function Curves() {
  const own = useCurveWords();
  const [files, setFiles] = useState<StoredFile[]>();
  if (files) return <CurveForm files={files} onLeave={() => setFiles(undefined)} />;
  return (
    <>
      <May explain>
        <Panel title={own.title} hint={own.hint}>
          <FileDrop multiple label={own.drop} hint={own.formats} onFiles={setFiles} />
        </Panel>
      </May>
      <Panel title={own.ofOne}>
        <JobTable kind="liability.indices" />
      </Panel>
      <Panel title={own.ofGroups}>
        <JobTable kind="liability.groups" />
      </Panel>
    </>
  );
}
