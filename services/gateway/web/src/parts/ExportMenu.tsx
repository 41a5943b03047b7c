import { Button, Menu, type ButtonProps } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { IconDownload } from "@tabler/icons-react";
import { useContext } from "react";
import { saveSheet, type Sheet } from "@/parts/save";
import { SimulatedData } from "@/parts/Simulated";
import { notifyError } from "@/parts/states";
import { useCommonWords } from "@/parts/words";

type Choices = Record<string, () => unknown>;

/** `choices` maps each item's label to what it saves. */
export function DownloadMenu({ choices, ...button }: { choices: Choices; "aria-label"?: string } & ButtonProps) {
  const saving = useMutation({ mutationFn: async (save: () => unknown) => save(), onError: notifyError });
  return (
    <Menu position="bottom-end" withInitialFocusPlaceholder={false}>
      <Menu.Target>
        <Button variant="default" leftSection={<IconDownload size={14} />} loading={saving.isPending} {...button} />
      </Menu.Target>
      <Menu.Dropdown>
        {Object.entries(choices).map(([label, save]) => (
          <Menu.Item key={label} onClick={() => saving.mutate(save)}>
            {label}
          </Menu.Item>
        ))}
      </Menu.Dropdown>
    </Menu>
  );
}

/** A chart's or a table's own export. */
export function ExportMenu({ name, sheet, others }: { name: string; sheet: () => Sheet; others?: Choices }) {
  const w = useCommonWords();
  const simulated = useContext(SimulatedData);
  const marked = () => (simulated ? sheet().map((row, at) => [...row, at ? true : w.simulated]) : sheet());
  const choices = {
    ...others,
    [w.formats.xlsx]: () => saveSheet(marked(), name, "xlsx"),
    [w.formats.csv]: () => saveSheet(marked(), name, "csv"),
  };
  return (
    <DownloadMenu choices={choices} size="compact-xs" aria-label={w.exportOf(name)}>
      {w.export}
    </DownloadMenu>
  );
}
