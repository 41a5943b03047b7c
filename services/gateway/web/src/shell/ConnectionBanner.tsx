import { IconPlugConnectedX } from "@tabler/icons-react";
import { useEffect } from "react";
import { connected } from "@/api/client";
import { useShellWords } from "@/shell/words";

const EVERY_MS = 1000;
const PATIENCE_MS = 4000;

/** A pulled cable fails no request for minutes, so the page keeps asking, with little patience. */
function watchConnection() {
  let timer: number | undefined;
  let stopped = false;
  async function ask() {
    const reply = await fetch("/healthz", { cache: "no-store", signal: AbortSignal.timeout(PATIENCE_MS) }).catch(
      () => null,
    );
    connected.set(reply?.ok ?? false);
    if (!stopped) timer = window.setTimeout(ask, EVERY_MS);
  }
  timer = window.setTimeout(ask, EVERY_MS);
  return () => {
    stopped = true;
    clearTimeout(timer);
  };
}

export function ConnectionBanner() {
  const w = useShellWords();
  useEffect(watchConnection, []);
  if (connected.use()) return null;
  return (
    <div role="alert" className="connection-lost">
      <IconPlugConnectedX size={20} /> {w.lost}
    </div>
  );
}
