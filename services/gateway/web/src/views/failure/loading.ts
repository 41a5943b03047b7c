import { useMemo } from "react";
import type { Schemas } from "@/api/client";
import { useMay } from "@/api/queries";
import { criticalRatio } from "@/views/models/data";
import { sameFiles, useLoad, useProposal, useSpecimens, valueAt } from "@/views/specimens/data";

type Prediction = Schemas["FailurePrediction"];

/** A test's load, on the recording's clock. */
export type Loading = { times: number[]; stress: number[]; critical: number; peak: number; end: number };

/** The load of the specimen that has this recording. Its offset is found as training finds it. */
export function useLoading(recording: Schemas["RecordingRef"], model: Schemas["ModelDetail"] | undefined) {
  const specimens = useSpecimens();
  const specimen = specimens.data?.find((each) => sameFiles(each.recording.file_ids, recording.file_ids));
  const load = useLoad(specimen);
  const stated = specimen?.clock_offset_s ?? (load.data?.shares_clock ? 0 : undefined);
  const proposal = useProposal(specimen, useMay("operator") && load.isSuccess && stated === undefined);
  const proposed = stated === undefined && proposal.data?.sure ? proposal.data.clock_offset_s : undefined;
  const offset = stated ?? proposed;
  const ratio = model && criticalRatio(model);
  const loading = useMemo((): Loading | undefined => {
    if (!load.data || offset === undefined || ratio === undefined) return;
    const [times, stress] = [load.data.time_s.map((time) => time + offset), load.data.stress_state];
    const reaching = (share: number) => times[stress.findIndex((each) => each >= share - 1e-12)]!;
    return { times, stress, critical: reaching(ratio), peak: reaching(1), end: specimen?.end_s ?? Infinity };
  }, [load.data, offset, ratio, specimen?.end_s]);
  const pending = (!specimens.data && !specimens.error) || load.isLoading || proposal.isLoading;
  return {
    specimen,
    loading,
    proposed,
    pending,
    error: specimens.error ?? load.error,
    simulated: load.data?.simulated,
  };
}

export const stressAt = ({ times, stress }: Loading, time: number) => valueAt(times, stress, time);

/** Validation counts both of the first two as false, though the second goes on to warn. */
export function timingOf({ critical, peak }: Loading, { time_s, end_s }: Prediction["alarms"][number], window: number) {
  const [raisedEarly, endedEarly] = [time_s, end_s].map((time) => time - window < critical - 1e-9);
  return endedEarly ? "mistaken" : raisedEarly ? "early" : time_s < peak ? "timely" : "late";
}

/** As validation counts it: from the end of the first window that is under alarm at the critical load or after. */
export function leadTime({ critical, peak, end }: Loading, { windows }: Prediction, window: number) {
  const first = windows.find((each) => each.state === "alarm" && each.time_s >= critical - 1e-9);
  const known = first ? first.time_s + window : Infinity;
  return known < peak && known <= end ? peak - known : null;
}
