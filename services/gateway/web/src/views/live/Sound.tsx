import { Alert, Button, Group, Text } from "@mantine/core";
import { IconVolume, IconVolumeOff } from "@tabler/icons-react";
import { useEffect, useState } from "react";
import { defineWords } from "@/language";
import { createStore } from "@/store";

const useWords = defineWords({
  off: ["Sound is off. An alarm will not be heard.", "声音已关闭，报警时不会发声。"],
  on: ["Sound is on while Live is open.", "停留在“实时监测”时，报警会发声。"],
  turnOn: ["Turn sound on", "开启声音"],
  turnOff: ["Turn sound off", "关闭声音"],
  test: ["Try the sound", "试听"],
});

const TEST_MS = 1200;
/** A browser keeps this suspended until someone has clicked on the page, so its state is the truth about sound. */
const speaker = new AudioContext();
const audible = createStore(speaker.state === "running");
speaker.addEventListener("statechange", () => audible.set(speaker.state === "running"));

/** Two tones in turn. They need no timer, which a tab in the background would slow down. */
function ring() {
  const tone = new OscillatorNode(speaker, { type: "square", frequency: 800 });
  const turn = new OscillatorNode(speaker, { type: "square", frequency: 1.5 });
  turn.connect(new GainNode(speaker, { gain: 160 })).connect(tone.frequency);
  tone.connect(new GainNode(speaker, { gain: 0.25 })).connect(speaker.destination);
  [tone, turn].forEach((each) => each.start());
  return () => [tone, turn].forEach((each) => each.stop());
}

/** Sounds while `ringing`, and says whether anyone could hear it. */
export function Sound({ ringing }: { ringing: boolean }) {
  const w = useWords();
  const on = audible.use();
  const [testing, setTesting] = useState(false);
  const sounding = on && (ringing || testing);
  useEffect(() => (sounding ? ring() : undefined), [sounding]);
  const test = () => {
    setTesting(true);
    setTimeout(() => setTesting(false), TEST_MS);
  };
  if (!on) {
    return (
      <Alert color="orange" py={6} px="sm" role="status">
        <Group gap="xs">
          <IconVolumeOff size={20} />
          <Text fw={600}>{w.off}</Text>
          <Button size="xs" onClick={() => void speaker.resume()}>
            {w.turnOn}
          </Button>
        </Group>
      </Alert>
    );
  }
  return (
    <Group gap="xs" mih={44}>
      <IconVolume size={20} />
      <Text size="sm">{w.on}</Text>
      <Button variant="default" size="xs" onClick={test}>
        {w.test}
      </Button>
      <Button variant="default" size="xs" onClick={() => void speaker.suspend()}>
        {w.turnOff}
      </Button>
    </Group>
  );
}
