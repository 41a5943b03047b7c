import { Box, Button, Checkbox, Group, Kbd, NativeSelect } from "@mantine/core";
import { useHotkeys } from "@mantine/hooks";
import { IconPlayerPlay } from "@tabler/icons-react";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useMemo, useRef, useState } from "react";
import { $api, api, body, type Schemas } from "@/api/client";
import { defineWords } from "@/language";
import { axis, Chart, COLOURS, type EChartsOption } from "@/parts/Chart";
import { useBlobAddress } from "@/parts/JobOutputs";
import { ErrorState, Loaded } from "@/parts/states";
import "./clip.css";
import { Spectrogram } from "./Spectrogram";
import { useTerms } from "./terms";

const useWords = defineWords({
  spectrogram: ["Spectrogram", "声谱图"],
  waveform: ["Waveform", "波形"],
  amplitude: ["Amplitude", "幅值"],
  play: ["Hear it", "播放"],
  each: ["Play each event", "自动播放"],
  speed: ["Speed of playing", "播放速度"],
  slowed: (by: number) => [by > 1 ? `${by} times slower` : "True speed", by > 1 ? `放慢 ${by} 倍` : "原速"],
});

type Which = Schemas["ClipViewRequest"];
/** Browsers play these sample rates. At the usual one, the whole band is within hearing. */
const [LOWEST_HZ, USUAL_HZ, HIGHEST_HZ] = [3000, 24_000, 192_000];
const SLOWINGS = Array.from({ length: 14 }, (_, power) => 2 ** power);

/** Nothing plays by itself until the user has `picked` an event. */
export function Hearing({ which, rateHz, picked }: { which: Which; rateHz: number; picked: boolean }) {
  const w = useWords();
  const slowings = SLOWINGS.filter((by) => (by === 1 || rateHz / by >= LOWEST_HZ) && rateHz / by <= HIGHEST_HZ);
  const [slowed_by, setSlowing] = useState(slowings.find((by) => rateHz / by <= USUAL_HZ) ?? 1);
  const [each, setEach] = useState(true);
  const sound = useQuery({
    queryKey: ["crack sound", which, slowed_by],
    queryFn: ({ signal }) => {
      const params = { query: { slowed_by, normalise: true } };
      return body(api.POST("/v1/crack/clips/sound", { body: which, params, parseAs: "blob", signal }));
    },
    staleTime: "static",
  });
  const address = useBlobAddress(sound.data);
  const player = useRef<HTMLAudioElement>(null);
  // Moving on to the next event cuts the sound short, which the browser reports as a failure.
  const play = () => void player.current?.play().catch(() => {});
  useHotkeys([["p", play]]);
  return (
    <>
      <Group gap="xs">
        {address && <audio ref={player} key={address} src={address} autoPlay={each && picked} />}
        <Button
          variant="default"
          size="xs"
          leftSection={<IconPlayerPlay size={14} />}
          rightSection={<Kbd size="xs">P</Kbd>}
          onClick={play}
        >
          {w.play}
        </Button>
        <NativeSelect
          size="xs"
          aria-label={w.speed}
          value={slowed_by}
          data={slowings.map((by) => ({ value: String(by), label: w.slowed(by) }))}
          onChange={({ target }) => setSlowing(Number(target.value))}
        />
        <Checkbox size="xs" label={w.each} checked={each} onChange={({ target }) => setEach(target.checked)} />
      </Group>
      <ErrorState error={sound.error} retry={sound.refetch} />
    </>
  );
}

function Waveform({ view }: { view: Schemas["ClipView"] }) {
  const [w, terms] = [useWords(), useTerms()];
  const option = useMemo((): EChartsOption => {
    const { clip_ms } = view.spectrogram;
    const data = view.waveform.map((value, at) => [(at * clip_ms) / view.waveform.length, value]);
    return {
      grid: { left: 52, right: 64, top: 8, bottom: 44 },
      xAxis: { ...axis(terms.time, "ms"), max: clip_ms, axisLabel: { showMaxLabel: false } },
      yAxis: { ...axis(w.amplitude, terms.unitName(view.unit)), splitNumber: 2 },
      series: { type: "line", name: w.waveform, data, symbol: "none", color: COLOURS.ink, lineStyle: { width: 0.7 } },
    };
  }, [view, w, terms]);
  return <Chart name={w.waveform} option={option} height={165} />;
}

/** The last clip stays, faded, until the next has come, so that stepping through events does not shake the page. */
export function ClipPictures({ which }: { which: Which }) {
  const w = useWords();
  const options = { staleTime: "static", placeholderData: keepPreviousData } as const;
  const view = $api.useQuery("post", "/v1/crack/clips/view", { body: which }, options);
  return (
    <Box mih={430} className="clip" aria-busy={view.isPlaceholderData}>
      <Loaded query={view}>
        {(view) => (
          <>
            <Spectrogram name={w.spectrogram} spectrogram={view.spectrogram} />
            <Waveform view={view} />
          </>
        )}
      </Loaded>
    </Box>
  );
}
