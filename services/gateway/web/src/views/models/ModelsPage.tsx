import { Anchor, Button, Group } from "@mantine/core";
import { IconBrain } from "@tabler/icons-react";
import type { ReactNode } from "react";
import { Link, Route, Routes, useNavigate } from "react-router";
import { api, binary, body } from "@/api/client";
import { useAction } from "@/api/queries";
import { formatTime } from "@/format";
import { wordFor } from "@/language";
import { DataTable, type Column } from "@/parts/DataTable";
import { DropArea } from "@/parts/DropArea";
import { AddressTabs, May, Page, Panel } from "@/parts/layout";
import { Empty, ErrorState, Loaded, Loading } from "@/parts/states";
import { useCommonWords } from "@/parts/words";
import { Comparison } from "./Comparison";
import { useModels, type Model } from "./data";
import { DefaultButton, DownloadButton, Marks, ModelPage } from "./ModelPage";
import { TrainingForm } from "./TrainingForm";
import { useWords } from "./words";

function Import() {
  const w = useWords();
  const navigate = useNavigate();
  const send = (file: File) => {
    const query = { name: file.name.replace(/(?<=.)\.model$/i, "") };
    return body(api.POST("/v1/models", { params: { query }, ...binary(file) }));
  };
  const importing = useAction((files: File[]) => Promise.all(files.map(send)), {
    inline: true,
    onSuccess: (models) => models.length === 1 && navigate(`/models/${models[0]!.id}`),
  });
  return (
    <Panel>
      {importing.isPending ? (
        <Loading height={112} />
      ) : (
        <DropArea label={w.importModel} hint={w.importHint} multiple onDrop={importing.mutate} />
      )}
      <ErrorState error={importing.error} />
    </Panel>
  );
}

function AllModels() {
  const [w, common] = [useWords(), useCommonWords()];
  const models = useModels();
  const columns: Column<Model>[] = [
    {
      header: common.name,
      width: 130,
      value: (model) => model.name,
      render: (model) => (
        <Anchor component={Link} to={`/models/${model.id}`} inherit>
          {model.name}
        </Anchor>
      ),
    },
    { header: w.task, width: 128, value: (model) => w.tasks[model.task] },
    { header: w.recipe, width: 80, value: (model) => wordFor(w.terms, model.recipe) },
    {
      header: w.status,
      width: 128,
      value: (model) => (model.simulated ? common.simulated : model.is_default ? w.isDefault : null),
      render: (model) => <Marks model={model} />,
    },
    {
      header: w.added,
      width: 96,
      value: (model) => formatTime(model.created_at),
      render: (model) => formatTime(model.created_at).slice(0, 10),
    },
    {
      header: "",
      width: 184,
      render: (model) => (
        <Group gap={6} wrap="nowrap" justify="flex-end">
          <DefaultButton model={model} size="compact-xs" />
          <DownloadButton model={model} size="compact-xs" />
        </Group>
      ),
    },
  ];
  const none = (
    <Empty icon={IconBrain} title={w.none} hint={w.noneHint}>
      <May>
        <Button component={Link} to="/models/train">
          {w.train.how}
        </Button>
      </May>
    </Empty>
  );
  return (
    <>
      <Panel>
        <Loaded query={models} empty={none}>
          {(rows) => <DataTable name={w.title} rows={rows} columns={columns} more={models.more} />}
        </Loaded>
      </Panel>
      <May>
        <Import />
      </May>
    </>
  );
}

export default function ModelsPage() {
  const w = useWords();
  const tabs = { "/models": w.tabs.all, "/models/train": w.tabs.train, "/models/compare": w.tabs.compare };
  const tabbed = (content: ReactNode) => (
    <Page title={w.title} hint={w.hint}>
      <AddressTabs tabs={tabs}>{content}</AddressTabs>
    </Page>
  );
  return (
    <Routes>
      <Route index element={tabbed(<AllModels />)} />
      <Route path="train" element={tabbed(<TrainingForm />)} />
      <Route path="compare" element={tabbed(<Comparison />)} />
      <Route path=":id" element={<ModelPage />} />
    </Routes>
  );
}
