import { Badge, Button, Group, Kbd, Text } from "@mantine/core";
import { useHotkeys } from "@mantine/hooks";
import { IconTag } from "@tabler/icons-react";
import { useMemo, useState } from "react";
import { api, type Schemas } from "@/api/client";
import { useAction, useMay } from "@/api/queries";
import { formatNumber, formatProbability } from "@/format";
import { defineWords } from "@/language";
import type { Column } from "@/parts/DataTable";
import { Panel } from "@/parts/layout";
import { Empty } from "@/parts/states";
import { ClipPictures, Hearing } from "./Clip";
import type { Located, Relabelling, Selection } from "./labels";
import { useTerms, type Labels } from "./terms";

const useWords = defineWords({
  at: (time: string) => [`Event at ${time} s`, `${time} s 处的事件`],
  called: (label: string, chance: string) => [
    `The model says ${label}, at ${chance}`,
    `模型判为${label}，概率 ${chance}`,
  ],
  place: (at: number, count: number) => [`${at} of ${count}`, `第 ${at} / ${count} 个`],
  leastSure: ["Least sure first", "最不确定的优先"],
  byTime: ["By time", "按时间"],
  previous: ["Previous event", "上一个事件"],
  next: ["Next event", "下一个事件"],
  exclude: ["Exclude", "排除"],
  undo: ["Undo", "撤销"],
  relabelled: ["Relabelled", "重新标注"],
  excluded: ["excluded", "已排除"],
  unknown: ["Its recording cannot be told from another of the same name", "其记录与另一同名记录无法区分"],
});

type Given = Map<Located, Relabelling>;

export function useRelabelledColumn(given: Given) {
  const [w, terms] = [useWords(), useTerms()];
  return useMemo((): Column<Located> => {
    const text = (each?: Relabelling) => each && (each.label === null ? w.excluded : terms.label(each.label));
    return { header: w.relabelled, width: 96, value: (sound) => text(given.get(sound)) };
  }, [given, w, terms]);
}

type Props = {
  sounds: readonly Located[];
  /** Indexes of all the sounds, those most worth a look first. */
  doubtful: number[];
  selection: Selection;
  given: Given;
  labels: Labels;
  result: Pick<Schemas["CrackPrediction"], "model" | "settings">;
  /** More about the sound in view, such as its stage. */
  about?: string | null;
};

/** One sound to see, hear and label. A label is stored at once, and the next sound comes up. */
export function Review({ sounds, doubtful, selection, given, labels, result, about }: Props) {
  const [w, terms] = [useWords(), useTerms()];
  const [byTime, setByTime] = useState(false);
  const order = useMemo(() => (byTime ? [...sounds.keys()] : doubtful), [byTime, sounds, doubtful]);
  const [sound, place] = [sounds[selection.index]!, order.indexOf(selection.index)];
  const [{ source, start_s, channel }, mine] = [sound, given.get(sound)];
  const relabelled = useRelabelledColumn(given).value!(sound);
  const step = (by: number) => order[place + by] !== undefined && selection.select(order[place + by]!);

  const storing = useAction((body: Schemas["CrackLabelBody"]) => api.PUT("/v1/crack/labels", { body }));
  const undoing = useAction((label_id: string) =>
    api.DELETE("/v1/crack/labels/{label_id}", { params: { path: { label_id } } }),
  );
  const give = (label: string | null) => () => {
    storing.mutate({ recording: source!, start_s, label });
    step(1);
  };
  const changes =
    useMay("operator") && source
      ? [
          ...labels.map((label, at) => ({ key: String(at + 1), text: terms.label(label), act: give(label) })),
          { key: "X", text: w.exclude, act: give(null) },
          { key: "U", text: w.undo, act: mine && (() => undoing.mutate(mine.id)) },
        ]
      : [];
  // The keys work after a click on a checkbox or a list too. A field keeps those that it has a use for.
  const typing = ({ target, key }: KeyboardEvent) =>
    target instanceof HTMLInputElement &&
    (target.type === "radio" ? key.startsWith("Arrow") : target.type !== "checkbox");
  const bind = (key: string, act?: () => unknown, repeats = false): Parameters<typeof useHotkeys>[0][number] => [
    key,
    (event) => {
      if (typing(event)) return;
      event.preventDefault();
      if (repeats || !event.repeat) act?.();
    },
    { preventDefault: false },
  ];
  useHotkeys(
    [
      bind("ArrowLeft", () => step(-1), true),
      bind("ArrowRight", () => step(1), true),
      ...changes.map(({ key, act }) => bind(key, act)),
    ],
    [],
  );

  const chance = formatProbability(Math.max(sound.probability, 1 - sound.probability));
  const which = source && { recording: source, start_s, channel, model_id: result.model.id };
  return (
    <Panel
      title={w.at(formatNumber(sound.time_s, 4))}
      hint={[w.called(terms.label(sound.label), chance), terms.remarksOn(sound), about].filter(Boolean).join(" · ")}
      actions={
        relabelled && (
          <Badge variant="light" leftSection={<IconTag size={12} />}>
            {w.relabelled}: {relabelled}
          </Badge>
        )
      }
    >
      <Group gap="xs">
        <Button variant="default" size="xs" aria-label={w.previous} onClick={() => step(-1)}>
          ←
        </Button>
        <Text size="sm">{w.place(place + 1, order.length)}</Text>
        <Button variant="default" size="xs" aria-label={w.next} onClick={() => step(1)}>
          →
        </Button>
        <Button.Group ml="auto">
          {[false, true].map((value) => (
            <Button
              key={String(value)}
              size="compact-xs"
              variant={byTime === value ? "filled" : "default"}
              aria-pressed={byTime === value}
              onClick={() => setByTime(value)}
            >
              {value ? w.byTime : w.leastSure}
            </Button>
          ))}
        </Button.Group>
      </Group>
      {changes.length > 0 && (
        <Group gap={6}>
          {changes.map(({ key, text, act }) => (
            <Button
              key={key}
              variant="light"
              size="xs"
              px="xs"
              maw={180}
              rightSection={<Kbd size="xs">{key}</Kbd>}
              aria-keyshortcuts={key}
              disabled={!act}
              onClick={act}
            >
              {text}
            </Button>
          ))}
        </Group>
      )}
      {which ? (
        <>
          <Hearing which={which} rateHz={result.settings.sample_rate_hz as number} picked={selection.picked} />
          <ClipPictures which={which} />
        </>
      ) : (
        <Empty title={w.unknown} />
      )}
    </Panel>
  );
}
