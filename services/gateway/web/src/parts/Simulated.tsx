import { Badge } from "@mantine/core";
import { IconFlask } from "@tabler/icons-react";
import { createContext } from "react";
import { useCommonWords } from "@/parts/words";

/** Every chart and table inside `<SimulatedData value>` is marked, on the page and in its exports. */
export const SimulatedData = createContext(false);

export function Simulated({ when = true }: { when?: boolean }) {
  const w = useCommonWords();
  if (!when) return null;
  return (
    <Badge color="yellow.3" c="dark.9" leftSection={<IconFlask size={12} />} title={w.simulatedHint} flex="none">
      {w.simulated}
    </Badge>
  );
}
