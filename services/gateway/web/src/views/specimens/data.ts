import { useQueries, useQuery } from "@tanstack/react-query";
import { api, ApiError, body, type Schemas } from "@/api/client";
import { ofJob } from "@/api/jobs";
import { sha256 } from "@/api/upload";
import { useList, useWhole } from "@/api/queries";

export type Specimen = Schemas["Specimen"];
export type Header = Schemas["RecordingHeader"];
export type Load = Schemas["LoadCourse"];

export const ofSpecimen = (id: string) => ({ path: { specimen_id: id } });
export const sameFiles = (a: readonly string[], b: readonly string[]) => a.toSorted().join() === b.toSorted().join();

/** Every specimen. A choice among them must not miss a page. */
export const useSpecimens = () =>
  useWhole(useList(["specimens"], (query) => api.GET("/v1/specimens", { params: { query } })));

export const byName = (a: Specimen, b: Specimen) => a.name.localeCompare(b.name, "en", { numeric: true });

export function changeSpecimen(
  { id, created_at: _, ...specimen }: Specimen,
  changes: Partial<Schemas["SpecimenBody"]>,
) {
  return api.PUT("/v1/specimens/{specimen_id}", { params: ofSpecimen(id), body: { ...specimen, ...changes } });
}

const headerQuery = ({ id, recording }: Specimen) => ({
  queryKey: ["header", recording],
  queryFn: () => body(api.GET("/v1/specimens/{specimen_id}/recording", { params: ofSpecimen(id) })),
  staleTime: "static" as const,
});
export const useHeader = (specimen: Specimen) => useQuery(headerQuery(specimen));
export const useHeaders = (specimens: Specimen[]) => useQueries({ queries: specimens.map(headerQuery) });

export function useLoad(specimen: Specimen | undefined) {
  return useQuery({
    queryKey: ["load", specimen?.load_log, specimen?.recording.file_ids],
    queryFn: () => body(api.GET("/v1/specimens/{specimen_id}/load", { params: ofSpecimen(specimen!.id) })),
    enabled: specimen !== undefined,
    staleTime: "static",
  });
}

/** The offset that the fracture suggests. The same files find the same job again, however often this is asked. */
export function useProposal(specimen: Specimen | undefined, enabled: boolean) {
  const asked = specimen && { name: specimen.name, recording: specimen.recording, load_log: specimen.load_log };
  return useQuery({
    queryKey: ["proposal", asked],
    enabled: enabled && asked !== undefined,
    staleTime: "static",
    async queryFn({ signal }) {
      const header = { "Idempotency-Key": await sha256(new Blob([JSON.stringify(asked)])) };
      let job = await body(api.POST("/v1/failure/alignments", { params: { header }, body: { specimens: [asked!] } }));
      const params = ofJob(job.id);
      if (["cancelled", "failed"].includes(job.status))
        job = await body(api.POST("/v1/jobs/{job_id}/retry", { params }));
      while (!job.finished_at)
        job = await body(api.GET("/v1/jobs/{job_id}", { params: { ...params, query: { wait: 5 } }, signal }));
      if (job.error) throw new ApiError(422, job.error.code, job.error.detail);
      const result = await body(api.GET("/v1/jobs/{job_id}/result", { params }));
      return (result as Schemas["FailureAlignment"]).specimens[0]!;
    },
  });
}

/** The first index at which rising `values` reach `value`. */
export function placeOf(values: readonly number[], value: number) {
  let [low, high] = [0, values.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (values[middle]! < value) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** A logged quantity between its readings, or null outside the log. */
export function valueAt(times: readonly number[], values: readonly number[], time: number) {
  const after = placeOf(times, time);
  if (times[after] === time) return values[after]!;
  if (after === 0 || after === times.length) return null;
  const share = (time - times[after - 1]!) / (times[after]! - times[after - 1]!);
  return values[after - 1]! + share * (values[after]! - values[after - 1]!);
}
