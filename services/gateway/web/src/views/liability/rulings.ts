import { useMemo } from "react";
import { api, type Schemas } from "@/api/client";
import { useList, useWhole } from "@/api/queries";
import { INDICES, type Measured, type Row } from "./indices";

/** All of them, newest first. */
export const useRulings = () =>
  useWhole(useList(["rulings"], (query) => api.GET("/v1/liability/rulings", { params: { query } })));

const subject = (key: string, row: Measured) =>
  JSON.stringify([key, ...INDICES.map((index) => row[index]), row.bounds]);

/** The rulings that stand, by what they are on. */
export const latestRulings = (stored: Schemas["StoredRuling"][] = []) =>
  new Map(stored.toReversed().map(({ ruling }) => [subject(ruling.key, ruling), ruling]));

/** A result never changes, so rulings made after it are matched here: by key and indices, as the server does. */
export function useRulingOn<R extends Row>(keyOf: (row: R) => string | null) {
  const { data } = useRulings();
  return useMemo(() => {
    const keys = new Set(data?.map(({ ruling }) => ruling.key));
    const latest = latestRulings(data);
    return (row: R): Row["ruling"] => {
      const key = keys.size ? keyOf(row) : null;
      return (key !== null && keys.has(key) && latest.get(subject(key, row))) || row.ruling;
    };
  }, [data, keyOf]);
}
